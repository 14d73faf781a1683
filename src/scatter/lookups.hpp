#pragma once

#include <cstdint>
#include <cstring>

#include <vicinal/core/hardware/memory_hints.hpp>
#include "box.hpp"
#include "fill.hpp"
#include "staging.hpp"
#include "stored.hpp"

// The kernels that use a grouping without reducing.
namespace vicinal::detail::scatter {

/// Gives each entry its group's value, or that divided by the group's size.
template <class Value, int N>
struct GatherValues {
  enum Track { to_track, from_track, entry_track, line_track };

  Groups groups;
  Storage storage;
  char *to, *from;
  std::int64_t along;  ///< Of `from`.
  Value fill;
  bool divides;

  VICINAL_INLINE bool needed() const {
    if (!groups.current()) return false;
    if (groups.state->unexpanded != 0) Kokkos::atomic_store(&groups.state->unexpanded, 0);
    return true;
  }

  template <class Lanes>
  VICINAL_INLINE void run(const Strand& strand) const {
    with_stored<Value>(storage, [&]<class Stored>(Stored) VICINAL_HOT {
      if (Lanes::threads == 1 && !divides) return copy_on_cpu<Stored>(strand);
      copy<Stored, Lanes::threads == 1 ? 1 : loads_in_flight(N)>(strand);
    });
  }

 private:
  template <class Stored>
  VICINAL_INLINE Pack<Stored, N> fill_pack() const {
    Pack<Stored, N> pack;
    for (Stored& value : pack.at) value = static_cast<Stored>(fill);
    return pack;
  }

  /// A strand is a row of features, or else runs over entries.
  template <class Stored>
  VICINAL_INLINE void copy_on_cpu(const Strand strand) const {
    using Values = Pack<Stored, N>;
    const Values filler = fill_pack<Stored>();
    const int* const group_of = groups.group_of + strand.first[entry_track];
    const auto copy_one = [&](int k, std::int64_t group) VICINAL_HOT {
      object_at<Values>(to + strand.at(to_track, k)) =
          group < 0 ? filler : object_at<Values>(from + strand.at(from_track, k) + group * along);
    };
    if (strand.step[entry_track] != 0) {
      for (int k = 0; k < strand.count; ++k) copy_one(k, group_of[k * strand.step[entry_track]]);
    } else if (strand.count > 0) {
      const std::int64_t group = group_of[0], ahead = strand.first[from_track] + group_of[scattered_rows_ahead] * along;
      for (int k = 0; k < strand.count; k += 64 / sizeof(Values)) prefetch(from, ahead + k * strand.step[from_track]);
      if (group < 0 || strand.step[from_track] != sizeof(Values) || strand.step[to_track] != sizeof(Values)) {
        for (int k = 0; k < strand.count; ++k) copy_one(k, group);
      } else {
        read_ahead(to + strand.first[to_track], strand.count * strand.step[to_track]);
        std::memcpy(to + strand.first[to_track], from + strand.first[from_track] + group * along,
                    strand.count * sizeof(Values));
      }
    }
  }

  template <class Stored, int Together>
  VICINAL_INLINE void copy(const Strand& strand) const {
    const Pack<Stored, N> filler = fill_pack<Stored>();
    VICINAL_ROLLED
    for (int first = 0; first < strand.count; first += Together) {
      int group[Together];
      Pack<Stored, N> packs[Together];
      VICINAL_UNROLL
      for (int u = 0; u < Together; ++u)
        group[u] = groups.group_of[strand.at(entry_track, Kokkos::min(first + u, strand.count - 1))];
      VICINAL_UNROLL
      for (int u = 0; u < Together; ++u) {
        const std::int64_t offset = strand.at(from_track, Kokkos::min(first + u, strand.count - 1)) + group[u] * along;
        packs[u] = group[u] < 0 ? filler : object_at<Pack<Stored, N>>(from + offset);
      }
      VICINAL_UNROLL
      for (int u = 0; u < Together; ++u) {
        if (u > 0 && first + u >= strand.count) break;
        if constexpr (std::is_floating_point_v<Value>) {
          if (divides && group[u] >= 0) {
            const Position size = groups.at(static_cast<Position>(strand.at(line_track, first + u)), group[u]).size;
            for (Stored& value : packs[u].at) value = static_cast<Stored>(value / static_cast<Value>(size));
          }
        }
        store_once(to + strand.at(to_track, first + u), packs[u]);
      }
    }
  }
};

struct FillAll {
  char* out;
  Pattern pattern;

  VICINAL_INLINE bool needed() const { return true; }

  template <class Lanes>
  VICINAL_INLINE void run(const Strand& strand) const {
    pattern.with_store([&](const auto& store) VICINAL_HOT {
      for (int k = 0; k < strand.count; ++k) store(out + strand.at(0, k));
    });
  }
};

struct FillSkipped {
  enum Track { out_track, entry_track, line_track };

  Groups groups;
  char* out;
  Pattern pattern;

  VICINAL_INLINE Position first_skipped() const { return groups.state->broken != 0 ? 0 : groups.state->first_skipped; }
  VICINAL_INLINE bool needed() const { return groups.current() && first_skipped() != no_position; }

  template <class Lanes>
  VICINAL_INLINE void run(const Strand& strand) const {
    if (strand.count == 0 || strand.at(entry_track, strand.count - 1) < first_skipped()) return;
    pattern.with_store([&](const auto& store) VICINAL_HOT {
      for (int k = 0; k < strand.count; ++k) {
        const auto line = static_cast<Position>(strand.at(line_track, k));
        if (groups.skips(line, static_cast<Position>(strand.at(entry_track, k)))) store(out + strand.at(out_track, k));
      }
    });
  }
};

/// Moves each group's value to the entry that its arg names.
struct RouteToWinners {
  enum Track { from_track, arg_track, to_track, group_track };

  Groups groups;
  Operand from, arg, to;

  VICINAL_INLINE bool needed() const { return groups.current(); }

  template <class Lanes>
  VICINAL_INLINE void run(const Strand& strand) const {
    const Position length = groups.sizes.length;
    for (int k = 0; k < strand.count; ++k) {
      const auto winner = load_value<std::int64_t>(arg.storage, arg.data + strand.at(arg_track, k));
      const Group group = groups.at(static_cast<Position>(strand.at(group_track, k)));
      if (winner == length) continue;
      if (winner < 0 || winner > length || !groups.holds(group, group.line * length + static_cast<Position>(winner))) {
        groups.status.record_offender(Fault::bad_arg, group.number);
        continue;
      }
      char* const source = from.data + strand.at(from_track, k);
      char* const target = to.data + strand.at(to_track, k) + winner * to.along;
      if (from.storage == Storage::float64) {
        object_at<double>(target) = object_at<double>(source);
      } else {
        store_value(to.storage, target, load_value<float>(from.storage, source));
      }
    }
  }
};

struct WriteCounts {
  enum Track { out_track, group_track };

  Groups groups;
  Operand out;

  VICINAL_INLINE bool needed() const { return groups.current(); }

  template <class Lanes>
  VICINAL_INLINE void run(const Strand& strand) const {
    for (int k = 0; k < strand.count; ++k) {
      const Group group = groups.at(static_cast<Position>(strand.at(group_track, k)));
      store_value<std::int64_t>(out.storage, out.data + strand.at(out_track, k), group.size);
    }
  }
};

}  // namespace vicinal::detail::scatter
