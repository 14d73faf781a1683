#pragma once

#include <cstdint>

#include "box.hpp"
#include "cache_hints.hpp"
#include "fill.hpp"

namespace vicinal::detail::scatter {

/// The index, and where it points in the output.
struct Targets {
  enum Track { source_track, out_track, index_track, entry_track };

  Operand index;
  char* out;
  std::int64_t along, groups;
  Status status;

  template <class Integer>
  VICINAL_INLINE std::int64_t group(const Strand& strand, int k) const {
    return load_once<Integer>(index.data + strand.at(index_track, k));
  }

  /// Whether an element has a group. It reports one that should have.
  VICINAL_INLINE bool names_group(std::int64_t group, const Strand& strand, int k) const {
    if (static_cast<std::uint64_t>(group) < static_cast<std::uint64_t>(groups)) return true;
    if (group != -1) status.record_offender(Fault::index_out_of_range, strand.at(entry_track, k));
    return false;
  }

  VICINAL_INLINE std::int64_t offset(std::int64_t group, const Strand& strand, int k) const {
    return strand.at(out_track, k) + group * along;
  }
};

/// Sets the results that have members to the reduction's identity, which tells them from those that keep the fill.
struct MarkTargets {
  Targets targets;
  Pattern identity;

  VICINAL_INLINE bool needed() const { return true; }

  template <class Lanes>
  VICINAL_INLINE void run(const Strand& strand) const {
    identity.with_store([&](const auto& store) VICINAL_HOT {
      with_stored<std::int64_t>(targets.index.storage, [&]<class Integer>(Integer) VICINAL_HOT {
        std::int64_t last = -1;
        for (int k = 0; k < strand.count; ++k) {
          const std::int64_t group = targets.group<Integer>(strand, k);
          if (!targets.names_group(group, strand, k) || targets.offset(group, strand, k) == last) continue;
          last = targets.offset(group, strand, k);
          store(targets.out + last);
        }
      });
    });
  }
};

}  // namespace vicinal::detail::scatter
