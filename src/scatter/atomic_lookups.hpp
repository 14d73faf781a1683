#pragma once

#include "atomic_targets.hpp"
#include "layout.hpp"

// What the two sources of AtomicScatter share.
namespace vicinal::detail::scatter {

/// The index with the axes of the source.
inline Strides index_strides(const Frame& frame, const Tensor& index) {
  Strides strides = {};
  for (int r = 0; r < frame.rank; ++r) {
    if (r == frame.axis || frame.varies[r]) strides[r] = index.stride[index.rank == 1 ? 0 : r];
  }
  return strides;
}

template <class Exec>
void warm_up_atomic_lookups(const Exec& exec);

}  // namespace vicinal::detail::scatter
