#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "given_index.hpp"
#include "rising_search.hpp"
#include "staging.hpp"

// Gives each entry the value of its group. The kernel runs over the elements of the output (see iteration_space.hpp),
// with the index maps of given_index.hpp, so the work is balanced however long the groups are.
//
// A Finder tells it the group of an element, from a plan, from the caller's index or from the caller's offsets. It has
//   with_reader(elements, f)       calls f(read), where read(k) loads the group of the run's k-th element
//   is_group(group, elements, k)   whether that names a group
//   loads                          the most elements that a GPU's thread should have in flight
namespace vicinal::detail::scatter {

struct FindInPlan {
  static constexpr int loads = gather_loads.in_plan;
  Groups groups;

  template <class F>
  VICINAL_INLINE void with_reader(const StridedRun& elements, const F& f) const {
    f([&](int k) VICINAL_HOT { return groups.group_of[elements.at(entry_number, k)]; });
  }

  VICINAL_INLINE bool is_group(int group, const StridedRun& /*elements*/, int /*k*/) const { return group >= 0; }
};

/// For the backward of a mean, whose values are divided by their group's size. The map in_index leads to the starts of
/// an element's line.
template <class Real>
struct FindShare : FindInPlan {
  Storage storage;

  template <class Word>
  VICINAL_INLINE void divide(Word& word, const StridedRun& elements, int k, int group) const {
    const Position* const range = groups.starts + (elements.at(in_index, k) + group);
    const auto size = static_cast<Real>(range[1] - range[0]);
    with_stored<Real>(storage, [&]<class Stored>(Stored) VICINAL_HOT {
      constexpr int values = int{sizeof(Word)} / int{sizeof(Stored)};
      if constexpr (values >= 1 && values <= 4) {
        auto pack = Kokkos::bit_cast<Pack<Stored, values>>(word);
        VICINAL_UNROLL
        for (int v = 0; v < values; ++v) pack.at[v] = static_cast<Stored>(pack.at[v] / size);
        word = Kokkos::bit_cast<Word>(pack);
      }
    });
  }
};

struct FindInIndex : GivenIndex {
  static constexpr int loads = gather_loads.in_index;

  template <class F>
  VICINAL_INLINE void with_reader(const StridedRun& elements, const F& f) const {
    with_stored<std::int64_t>(storage, [&]<class Integer>(Integer) VICINAL_HOT {
      f([&](int k) VICINAL_HOT { return group<Integer>(elements, k); });
    });
  }
};

/// With bad offsets it gives some valid group, or none.
struct FindInOffsets {
  static constexpr int loads = gather_loads.in_offsets;
  Strided offsets;
  Position groups;

  /// Kept between the runs of a thread, so that a run can continue the search of the one before.
  mutable RisingSearch cursor = {};
  mutable Position entry = 0;

  template <class F>
  VICINAL_INLINE void with_reader(const StridedRun& elements, const F& f) const {
    if (elements.first[entry_number] < entry) cursor = {};
    with_stored<std::int64_t>(
        offsets.wide() ? Storage::int64 : Storage::int32, [&]<class Integer>(Integer) VICINAL_HOT {
          f([&](int k) VICINAL_HOT {
            entry = static_cast<Position>(elements.at(entry_number, k));
            cursor.move_to(entry, groups + 1, [&](Position g) VICINAL_HOT { return *offsets.at<Integer>(g); });
            return cursor.passed - 1;
          });
        });
  }

  VICINAL_INLINE bool is_group(Position group, const StridedRun& /*elements*/, int /*k*/) const {
    return group < groups;
  }
};

/// A Word is the bytes of one value or of a pack of features, so types of one size share a kernel.
template <class Word, class Finder>
struct Gather {
  static constexpr bool planned = std::is_base_of_v<FindInPlan, Finder>,
                        divides = planned && !std::is_same_v<Finder, FindInPlan>;

  Finder finder;
  char *to, *from;
  std::int64_t axis_stride;  ///< In bytes, from one group of `from` to the next.
  Word filler;
  bool fills;  ///< Whether the entries of no group are written.

  VICINAL_INLINE bool needed() const {
    if constexpr (planned) {
      if (!finder.groups.current()) return false;
      if (finder.groups.state->unexpanded != 0) Kokkos::atomic_store(&finder.groups.state->unexpanded, 0);
    }
    return true;
  }

  template <class Lanes>
  VICINAL_INLINE void run(const StridedRun elements) const {
    constexpr int most = loads_in_flight(sizeof(Word) == 16 ? 4 : 1);
    constexpr int together = Lanes::threads == 1 ? 1 : Finder::loads < most ? Finder::loads : most;
    if (elements.count == 0) return;
    finder.with_reader(elements, [&](const auto& read) VICINAL_HOT {
      if (Lanes::threads > 1 || divides || !copy_row(elements, read)) copy<together>(elements, read);
    });
  }

 private:
  /// For a CPU, if the run is the contiguous features of one entry that has a group. Returns whether it is.
  template <class Read>
  VICINAL_INLINE bool copy_row(const StridedRun& elements, const Read& read) const {
    if (elements.step[entry_number] != 0) return false;
    const std::int64_t bytes = elements.count * std::int64_t{sizeof(Word)};
    if constexpr (planned) {
      const int later = finder.groups.group_of[elements.first[entry_number] + scattered_rows_ahead];
      for (int k = 0; k < elements.count; k += 64 / sizeof(Word))
        prefetch(from, elements.at(by_group, k) + later * axis_stride);
    }
    const auto group = read(0);
    if (elements.step[by_group] != sizeof(Word) || elements.step[by_entry] != sizeof(Word) ||
        !finder.is_group(group, elements, 0)) {
      return false;
    }
    read_ahead(to + elements.first[by_entry], bytes);
    std::memcpy(to + elements.first[by_entry], from + elements.first[by_group] + group * axis_stride, bytes);
    return true;
  }

  /// Past the end it loads the last element again, since a branch would make each load wait for the one before.
  template <int Together, class Read>
  VICINAL_INLINE void copy(const StridedRun& elements, const Read& read) const {
    VICINAL_ROLLED
    for (int first = 0; first < elements.count; first += Together) {
      const auto step = [&](int u) VICINAL_HOT { return u == 0 ? first : Kokkos::min(first + u, elements.count - 1); };
      decltype(read(0)) groups[Together];
      Word words[Together];
      bool found[Together];
      VICINAL_UNROLL
      for (int u = 0; u < Together; ++u) groups[u] = read(step(u));
      VICINAL_UNROLL
      for (int u = 0; u < Together; ++u) {
        found[u] = finder.is_group(groups[u], elements, step(u));
        words[u] = filler;  // A choice between the two addresses would move this whole kernel object to memory.
        if (found[u]) words[u] = object_at<Word>(from + elements.at(by_group, step(u)) + groups[u] * axis_stride);
      }
      VICINAL_UNROLL
      for (int u = 0; u < Together; ++u) {
        if (u > 0 && first + u >= elements.count) break;
        if constexpr (divides) {
          if (found[u]) finder.divide(words[u], elements, first + u, groups[u]);
        }
        if (planned || fills || found[u]) store_once(to + elements.at(by_entry, first + u), words[u]);
      }
    }
  }
};

}  // namespace vicinal::detail::scatter
