#pragma once

#include <cstdint>

#include <vicinal/core/hardware/lanes_held.hpp>
#include <vicinal/neighbors/detail/stored_rows.hpp>

namespace vicinal::detail {

struct StoredPair {
  int entry;  ///< Its place in the stored row.
  int j;
  Vector vector;
  double square;
  Shift shift;
};

/// Reads one stored row, on one Part of the lanes. Its entries go through the pair test a pack at a time, as if they
/// had no shift. Those that may have one, or that rules apply to, are then retested one by one.
template <class Lanes, class Scalar>
class StoredRow {
 public:
  /// A Part that has no row of its own passes any live row, with `want` false, and gets no entries.
  VICINAL_INLINE StoredRow(const StoredRows& stored, int i, bool want)
      : stored_(stored),
        i_(i),
        site_(stored.snapshot.gather<PortableLanes, Scalar>(&i)),
        system_(stored.snapshot.system_of(i)),
        first_point_(stored.snapshot.systems[system_].first),
        points_(stored.snapshot.systems[system_].size) {
    if (want) find_entries();
    look_ahead();
  }

  VICINAL_INLINE int index() const { return i_; }
  VICINAL_INLINE int length() const { return length_; }

  /// Calls use(pair) for the pairs among the entries [begin, end), spread over the Part.
  template <class Use>
  VICINAL_INLINE void each(int begin, int end, const Use& use) const {
    each_step(begin, end, [&](const Step& step, const Flags& passed) VICINAL_HOT {
      passed.each([&](int slot) VICINAL_HOT { use(step.pair(slot)); });
    });
  }

  /// The same as use(pair, place), with places counted from 0 in the row's order. Returns their number.
  template <class Use>
  VICINAL_INLINE int each_in_order(int begin, int end, const Use& use) const {
    int places = 0;
    each_step(begin, end, [&](const Step& step, const Flags& passed) VICINAL_HOT {
      passed.each_in_order(places, [&](int slot, int place) VICINAL_HOT { use(step.pair(slot), place); });
    });
    return places;
  }

 private:
  static constexpr bool loads_ahead = Lanes::threads > 1;
  static constexpr int slots = Held<Lanes>::slots;
  using Flags = typename Held<Lanes>::Flags;
  using Int = typename Lanes::Int;
  using Double = typename Lanes::Double;

  struct alignas(Double) Step {
    double part[3][slots], square[slots];
    int word[slots], site_entry[slots], shift[3][slots];
    int first;

    VICINAL_INLINE Vector vector(int slot) const { return {{part[0][slot], part[1][slot], part[2][slot]}}; }
    VICINAL_INLINE StoredPair pair(int slot) const {
      return {first + Held<Lanes>::element(slot),
              site_entry[slot] >> 1,
              vector(slot),
              square[slot],
              {{shift[0][slot], shift[1][slot], shift[2][slot]}}};
    }
  };

  /// All lanes take the same steps, up to an `end` that they share.
  template <class Finish>
  VICINAL_INLINE void each_step(int begin, int end, const Finish& finish) const {
    // Each step asks for the next one's entries, so that a GPU waits for them and for its points at once.
    constexpr int size = Held<Lanes>::step;

    const int last = Kokkos::min(length_, end);
    [[maybe_unused]] int next[slots];
    if constexpr (loads_ahead) load(next, begin, last - begin);
    VICINAL_ROLLED
    for (; begin < end; begin += size) {
      const int n = Kokkos::min(last - begin, +size);
      Step step;
      Flags passed, to_retest;
      step.first = begin;
      if constexpr (loads_ahead) {
        VICINAL_UNROLL
        for (int slot = 0; slot < slots; ++slot) step.word[slot] = next[slot];
        load(next, begin + size, last - begin - size);
      } else {
        load(step.word, begin, n);
      }
      measure(step, n, passed, to_retest);
      to_retest.each([&](int slot) VICINAL_HOT { passed.set(slot, retest(step, slot)); });
      finish(step, passed);
    }
  }

  VICINAL_INLINE void find_entries() {
    const Entries& entries = stored_.entries;
    if (entries.chosen != nullptr && !entries.chosen[i_]) return;
    const bool packed = entries.offsets.given();
    const std::int64_t begin = packed ? entries.offsets.integer(i_) : 0;
    const std::int64_t end = packed                    ? entries.offsets.integer(i_ + 1)
                             : entries.lengths.given() ? entries.lengths.integer(i_)
                                                       : entries.extent;
    if (begin < 0 || end < begin || end > entries.extent || end - begin > 1 << 30) {
      return stored_.status.record_offender(Fault::bad_row_length, i_);
    }
    row_ = static_cast<const char*>(entries.neighbors.data) +
           entries.neighbors.offset(i_, begin) * entries.neighbors.element_size;
    length_ = static_cast<int>(end - begin);
  }

  VICINAL_INLINE int index_mask() const {
    return stored_.entries.neighbors.wide() ? -1 : static_cast<int>(stored_.entries.index_mask);
  }

  VICINAL_INLINE void load(int (&words)[slots], int first, int n) const {
    const Entries& entries = stored_.entries;
    const std::int64_t stride = entries.neighbors.stride[1];
    if (entries.neighbors.wide()) {
      return Held<Lanes>::fill(words, n, [&](int k) {
        const std::int64_t entry = static_cast<const std::int64_t*>(row_)[(first + k) * stride];
        const auto index = static_cast<std::uint64_t>(entry & entries.index_mask);
        return entry == -1 ? -1 : static_cast<int>(Kokkos::min<std::uint64_t>(index, INT32_MAX));
      });
    }
    Held<Lanes>::fill(words, n, [&](int k) { return (static_cast<const int*>(row_) + first * stride)[k * stride]; });
  }

  /// Rows are too short for a CPU's own prefetcher, and a GPU has none.
  VICINAL_INLINE void look_ahead() const {
    using Part = typename Lanes::Part;
    constexpr int line = Lanes::threads == 1 ? 16 : 32;
    if (stored_.entries.neighbors.stride[1] != 1) return;
    detail::each<Part, 8>(Kokkos::min((length_ + line - 1) / line, 8), [&](int k) {
      prefetch(row_, stored_.entries.look_ahead + std::int64_t{k} * line * int{sizeof(int)});
    });
  }

  VICINAL_INLINE void measure(Step& step, int n, Flags& passed, Flags& to_retest) const {
    const Int zero = Lanes::splat(0), one = Lanes::splat(1), mask = Lanes::splat(index_mask());
    const Int first = Lanes::splat(first_point_), end = Lanes::splat(first_point_ + points_);
    const Int special_row = Lanes::splat((site_.entry & 1) | (stored_.retests_all ? 1 : 0));

    // Two loops, since the dependency chain of a single one is too long for a CPU to overlap its iterations.
    int points[slots], special[slots];
    Held<Lanes>::each_pack(n, [&](int slot, auto /*valid*/) VICINAL_HOT {
      const Int word = Lanes::load(step.word + slot), index = word & mask;
      const auto known = Lanes::unless(Lanes::both(index >= first, index < end), word == Lanes::splat(-1));
      Lanes::store(points + slot, Lanes::where(known, index, first));
      Lanes::store(special + slot, Lanes::where(known, special_row, one));
    });

    const Vector& x = site_.position;
    const Triple<Double> origin = {{Lanes::splat(x[0]), Lanes::splat(x[1]), Lanes::splat(x[2])}};
    const Double square_cutoff = Lanes::splat(stored_.square_cutoff);

    const Snapshot snapshot = stored_.snapshot;
    Held<Lanes>::each_pack(n, [&](int slot, auto valid) VICINAL_HOT {
      const Sites<Lanes> sites = snapshot.gather<Lanes, Scalar>(points + slot);
      const Triple<Double> v = sites.position - origin;
      const Double square = Lanes::multiply_add(v[2], v[2], Lanes::multiply_add(v[1], v[1], v[0] * v[0]));
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) {
        Lanes::store(step.part[a] + slot, v[a]);
        Lanes::store(step.shift[a] + slot, zero);
      }
      Lanes::store(step.square + slot, square);
      Lanes::store(step.site_entry + slot, sites.entry);

      const auto is_plain = (Lanes::load(special + slot) | (sites.entry & one)) == zero;
      passed.set_pack(slot, Lanes::both(Lanes::both(valid, is_plain), square < square_cutoff));
      to_retest.set_pack(slot, Lanes::unless(valid, is_plain));
    });
  }

  /// Gives an entry its shift, and returns whether it is a pair.
  VICINAL_INLINE bool retest(Step& step, int slot) const {
    const Entries& entries = stored_.entries;
    const SystemCell& cell = stored_.snapshot.systems[system_];
    const int word = step.word[slot], point = word & index_mask();
    Vector vector = step.vector(slot);
    Shift shift = {};
    if (word == -1 || point < first_point_ || point - first_point_ >= points_) {
      const bool padding = word == -1 && !entries.lengths.given() && !entries.offsets.given();
      return padding ? false : reject();
    } else if (site_.entry >> 1 != i_) {
      return reject(Fault::bad_owner);  // The shift would be that of the row's owner.
    } else if (entries.adds_shifts()) {
      const Vector own = entries.nearest ? Vector{} - cell.nearest_shift(vector) : listed_shift(step.pair(slot).entry);
      if (!PointInput::is_valid_image(own, cell.vectors)) return reject();
      shift = as_shift(own);
    }
    shift = shift + stored_.snapshot.image(i_, site_.entry) - stored_.snapshot.image(point, step.site_entry[slot]);
    if (!shift.is_zero()) vector = vector + combine(shift, cell.vectors);

    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      step.part[a][slot] = vector[a];
      step.shift[a][slot] = shift[a];
    }
    const double square = step.square[slot] = dot(vector, vector);
    if (!stored_.has_rules || !(square < stored_.square_cutoff)) return square < stored_.square_cutoff;
    const int j = step.site_entry[slot] >> 1;
    return stored_.rules.admit(i_, j, square);
  }

  VICINAL_INLINE Vector listed_shift(int k) const {
    const Entries& entries = stored_.entries;
    const std::int64_t place = k + (entries.offsets.given() ? entries.offsets.integer(i_) : 0);
    Vector shift = {};
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      if (a < stored_.shape.dimensions) shift[a] = double(entries.shifts.integer(i_, place, a));
    }
    return shift;
  }

  VICINAL_INLINE bool reject(Fault fault = Fault::bad_neighbor) const {
    stored_.status.record_offender(fault, i_);
    return false;
  }

  const StoredRows& stored_;
  int i_;
  Site site_;
  int system_, first_point_, points_;
  int length_ = 0;
  const void* row_ = nullptr;
};

}  // namespace vicinal::detail
