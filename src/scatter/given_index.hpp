#pragma once

#include <cstdint>

#include <vicinal/core/hardware/memory_hints.hpp>

#include "iteration_space.hpp"
#include "stored.hpp"

// The caller's index, for the kernels that use it without sorting. They run over the elements of an array by entry, and
// look up the group of each.
namespace vicinal::detail::scatter {

/// The index maps of those kernels' IterationSpace.
enum IndexMap {
  by_entry,     ///< The offset in the array by entry.
  by_group,     ///< The offset in the array by group, if the element's group were 0.
  in_index,     ///< The offset in the index.
  entry_number  ///< The entry's number, counted through all lines.
};

struct GivenIndex {
  char* data;
  Storage storage;
  std::int64_t groups;
  std::int64_t first_entry;  ///< Added to entry_number, if the kernel covers only a window of the arrays.
  Status status;

  template <class Integer>
  VICINAL_INLINE std::int64_t group(const StridedRun& elements, int k) const {
    return load_once<Integer>(data + elements.at(in_index, k));
  }

  /// Whether the value of the index at this element names a group. Any other value but -1 is reported.
  VICINAL_INLINE bool is_group(std::int64_t value, const StridedRun& elements, int k) const {
    if (static_cast<std::uint64_t>(value) < static_cast<std::uint64_t>(groups)) return true;
    if (value != -1) status.record_offender(Fault::index_out_of_range, first_entry + elements.at(entry_number, k));
    return false;
  }
};

/// The strides of an index along the axes of its source.
inline Strides index_strides(const Frame& frame, const Array& index) {
  Strides strides = {};
  for (int r = 0; r < frame.rank; ++r) {
    if (r == frame.axis || frame.varies[r]) strides[r] = index.byte_stride[index.rank == 1 ? 0 : r];
  }
  return strides;
}

}  // namespace vicinal::detail::scatter
