#pragma once

#include <cstdint>
#include <cstring>

#include <vicinal/core/hardware/memory_hints.hpp>
#include "fill.hpp"
#include "iteration_space.hpp"
#include "staging.hpp"
#include "stored.hpp"

// The kernels of a Scatter that need no reduction: gathers, fills, counts, and the backward of min and max. Each is the
// body of a loop over an IterationSpace, and lists its index maps in an enum. Elements are independent of each other.
namespace vicinal::detail::scatter {

/// Gives each entry its group's value, or that divided by the group's size.
template <class Value, int N>
struct GatherValues {
  enum Map { to_map, from_map, entry_map, line_map };

  Groups groups;
  Storage storage;
  char *to, *from;
  std::int64_t axis_stride;  ///< In bytes, from one group of `from` to the next.
  Value fill;
  bool divides;

  VICINAL_INLINE bool needed() const {
    if (!groups.current()) return false;
    if (groups.state->unexpanded != 0) Kokkos::atomic_store(&groups.state->unexpanded, 0);
    return true;
  }

  template <class Lanes>
  VICINAL_INLINE void run(const StridedRun& elements) const {
    with_stored<Value>(storage, [&]<class Stored>(Stored) VICINAL_HOT {
      if (Lanes::threads == 1 && !divides) return copy_on_cpu<Stored>(elements);
      copy<Stored, Lanes::threads == 1 ? 1 : loads_in_flight(N)>(elements);
    });
  }

 private:
  template <class Stored>
  VICINAL_INLINE Pack<Stored, N> fill_pack() const {
    Pack<Stored, N> pack;
    for (Stored& value : pack.at) value = static_cast<Stored>(fill);
    return pack;
  }

  /// The run is either the features of one entry, or goes along the entries.
  template <class Stored>
  VICINAL_INLINE void copy_on_cpu(const StridedRun elements) const {
    using Values = Pack<Stored, N>;
    const Values filler = fill_pack<Stored>();
    const int* const group_of = groups.group_of + elements.first[entry_map];
    const auto copy_one = [&](int k, std::int64_t group) VICINAL_HOT {
      object_at<Values>(to + elements.at(to_map, k)) =
          group < 0 ? filler : object_at<Values>(from + elements.at(from_map, k) + group * axis_stride);
    };
    if (elements.step[entry_map] != 0) {
      for (int k = 0; k < elements.count; ++k) copy_one(k, group_of[k * elements.step[entry_map]]);
    } else if (elements.count > 0) {
      const std::int64_t group = group_of[0],
                         ahead = elements.first[from_map] + group_of[scattered_rows_ahead] * axis_stride;
      for (int k = 0; k < elements.count; k += 64 / sizeof(Values)) prefetch(from, ahead + k * elements.step[from_map]);
      if (group < 0 || elements.step[from_map] != sizeof(Values) || elements.step[to_map] != sizeof(Values)) {
        for (int k = 0; k < elements.count; ++k) copy_one(k, group);
      } else {
        read_ahead(to + elements.first[to_map], elements.count * elements.step[to_map]);
        std::memcpy(to + elements.first[to_map], from + elements.first[from_map] + group * axis_stride,
                    elements.count * sizeof(Values));
      }
    }
  }

  template <class Stored, int Together>
  VICINAL_INLINE void copy(const StridedRun& elements) const {
    const Pack<Stored, N> filler = fill_pack<Stored>();
    VICINAL_ROLLED
    for (int first = 0; first < elements.count; first += Together) {
      int group[Together];
      Pack<Stored, N> packs[Together];
      VICINAL_UNROLL
      for (int u = 0; u < Together; ++u)
        group[u] = groups.group_of[elements.at(entry_map, Kokkos::min(first + u, elements.count - 1))];
      VICINAL_UNROLL
      for (int u = 0; u < Together; ++u) {
        const std::int64_t offset =
            elements.at(from_map, Kokkos::min(first + u, elements.count - 1)) + group[u] * axis_stride;
        packs[u] = group[u] < 0 ? filler : object_at<Pack<Stored, N>>(from + offset);
      }
      VICINAL_UNROLL
      for (int u = 0; u < Together; ++u) {
        if (u > 0 && first + u >= elements.count) break;
        if constexpr (std::is_floating_point_v<Value>) {
          if (divides && group[u] >= 0) {
            const Position size = groups.at(static_cast<Position>(elements.at(line_map, first + u)), group[u]).size;
            for (Stored& value : packs[u].at) value = static_cast<Stored>(value / static_cast<Value>(size));
          }
        }
        store_once(to + elements.at(to_map, first + u), packs[u]);
      }
    }
  }
};

struct FillAll {
  char* out;
  Pattern pattern;

  VICINAL_INLINE bool needed() const { return true; }

  template <class Lanes>
  VICINAL_INLINE void run(const StridedRun& elements) const {
    pattern.with_store([&](const auto& store) VICINAL_HOT {
      for (int k = 0; k < elements.count; ++k) store(out + elements.at(0, k));
    });
  }
};

/// Writes the fill to the entries that belong to no group.
struct FillSkipped {
  enum Map { out_map, entry_map, line_map };

  Groups groups;
  char* out;
  Pattern pattern;

  VICINAL_INLINE Position first_skipped() const { return groups.state->broken != 0 ? 0 : groups.state->first_skipped; }
  VICINAL_INLINE bool needed() const { return groups.current() && first_skipped() != no_position; }

  template <class Lanes>
  VICINAL_INLINE void run(const StridedRun& elements) const {
    if (elements.count == 0 || elements.at(entry_map, elements.count - 1) < first_skipped()) return;
    pattern.with_store([&](const auto& store) VICINAL_HOT {
      for (int k = 0; k < elements.count; ++k) {
        const auto line = static_cast<Position>(elements.at(line_map, k));
        if (groups.skips(line, static_cast<Position>(elements.at(entry_map, k)))) store(out + elements.at(out_map, k));
      }
    });
  }
};

/// The backward of min and max: copies each group's gradient to the entry that its arg names.
struct RouteToWinners {
  enum Map { from_map, arg_map, to_map, group_map };

  Groups groups;
  Operand from, arg, to;

  VICINAL_INLINE bool needed() const { return groups.current(); }

  template <class Lanes>
  VICINAL_INLINE void run(const StridedRun& elements) const {
    const Position length = groups.sizes.length;
    for (int k = 0; k < elements.count; ++k) {
      const auto winner = load_value<std::int64_t>(arg.storage, arg.data + elements.at(arg_map, k));
      const Group group = groups.at(static_cast<Position>(elements.at(group_map, k)));
      if (winner == length) continue;
      if (winner < 0 || winner > length || !groups.holds(group, group.line * length + static_cast<Position>(winner))) {
        groups.status.record_offender(Fault::bad_arg, group.number);
        continue;
      }
      char* const source = from.data + elements.at(from_map, k);
      char* const target = to.data + elements.at(to_map, k) + winner * to.axis_stride;
      if (from.storage == Storage::float64) {
        object_at<double>(target) = object_at<double>(source);
      } else {
        store_value(to.storage, target, load_value<float>(from.storage, source));
      }
    }
  }
};

struct WriteCounts {
  enum Map { out_map, group_map };

  Groups groups;
  Operand out;

  VICINAL_INLINE bool needed() const { return groups.current(); }

  template <class Lanes>
  VICINAL_INLINE void run(const StridedRun& elements) const {
    for (int k = 0; k < elements.count; ++k) {
      const Group group = groups.at(static_cast<Position>(elements.at(group_map, k)));
      store_value<std::int64_t>(out.storage, out.data + elements.at(out_map, k), group.size);
    }
  }
};

}  // namespace vicinal::detail::scatter
