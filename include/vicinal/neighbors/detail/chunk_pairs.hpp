#pragma once

#include <vicinal/core/detail/lanes_flags.hpp>
#include <vicinal/neighbors/detail/row_block.hpp>

namespace vicinal::detail {

struct StoredPair {
  Vector vector;
  double square;
  int j;
  Shift shift;
};

/// One chunk of a stored row. All entries go through the pair test a pack at a time, as if they had no shift. Those
/// that may have one, or that rules apply to, are then settled one by one.
template <class Lanes, class Scalar>
struct ChunkPairs {
  const StoredRows& stored;
  const RowHead& head;
  const int* words;
  int i;
  int done;  ///< Entries in earlier chunks.
  int size;

  /// Calls use(place, k, pair) for each entry k that is a pair, where `place` counts those. Returns their number.
  template <class Use>
  VICINAL_INLINE int each(const Use& use) const {
    Held held;
    Flags passed, unsettled;
    measure(held, passed, unsettled);
    unsettled.each([&](int /*place*/, int k, int slot) VICINAL_HOT { passed.raise_if(slot, settle(held, k, slot)); });
    return passed.each([&](int place, int k, int slot) VICINAL_HOT {
      use(place, k,
          StoredPair{held.vector(slot),
                     held.square[slot],
                     held.entry[slot] >> 1,
                     {{held.shift[0][slot], held.shift[1][slot], held.shift[2][slot]}}});
    });
  }

 private:
  static constexpr int chunk = RowBlock<Lanes>::chunk;
  using Flags = HeldFlags<Lanes, chunk>;
  using Int = typename Lanes::Int;
  using Double = typename Lanes::Double;

  struct alignas(Double) Held {
    double part[3][Flags::held], square[Flags::held];
    int entry[Flags::held], shift[3][Flags::held];

    VICINAL_INLINE Vector vector(int slot) const { return {{part[0][slot], part[1][slot], part[2][slot]}}; }
  };

  VICINAL_INLINE void measure(Held& held, Flags& passed, Flags& unsettled) const {
    const Triple<Double> origin = {
        {Lanes::splat(head.position[0]), Lanes::splat(head.position[1]), Lanes::splat(head.position[2])}};
    const Double square_cutoff = Lanes::splat(stored.square_cutoff);
    const Int zero = Lanes::splat(0), one = Lanes::splat(1), index_mask = Lanes::splat(head.index_mask);
    const Int base = Lanes::splat(head.base), first = Lanes::splat(head.first_point),
              end = Lanes::splat(head.end_point);
    const Int tag_mask = Lanes::splat(stored.entries.shift_source == ShiftSource::tag ? ~head.index_mask : 0);
    const Int not_plain = Lanes::splat(head.plain ? 0 : 1);
    const auto has_rules = Lanes::splat(stored.rules.any() ? 1 : 0) == one;
    const Snapshot snapshot = stored.snapshot;

    // Two loops, since a CPU cannot overlap the turns of one with so long a chain.
    int points[Flags::held], odd[Flags::held];
    each_held_pack<Lanes, chunk>(size, [&](int at, int slot) VICINAL_HOT {
      const Int word = Lanes::load(words + at + Lanes::thread());
      const Int point = Lanes::where(Lanes::first(size - at), word & index_mask, zero) + base;
      const auto known = Lanes::both(point >= first, point < end);
      Lanes::store(points + slot, Lanes::where(known, point, first));
      Lanes::store(odd + slot, Lanes::where(known, (word & tag_mask) | not_plain, one));
    });
    each_held_pack<Lanes, chunk>(size, [&](int at, int slot) VICINAL_HOT {
      const Sites<Lanes> sites = snapshot.gather<Lanes, Scalar>(points + slot);
      const Triple<Double> v = sites.position - origin;
      const Double square = Lanes::multiply_add(v[2], v[2], Lanes::multiply_add(v[1], v[1], v[0] * v[0]));

      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) {
        Lanes::store(held.part[a] + slot, v[a]);
        Lanes::store(held.shift[a] + slot, zero);
      }
      Lanes::store(held.square + slot, square);
      Lanes::store(held.entry + slot, sites.entry);
      const auto valid = Lanes::first(size - at), near = square < square_cutoff;
      const auto unshifted = (Lanes::load(odd + slot) | (sites.entry & one)) == zero;
      const auto settled = Lanes::unless(unshifted, Lanes::both(near, has_rules));
      passed.set_pack(slot, Lanes::both(valid, Lanes::both(settled, near)));
      unsettled.set_pack(slot, Lanes::unless(valid, settled));
    });
  }

  /// Gives entry k its shift, and returns whether it is a pair.
  VICINAL_INLINE bool settle(Held& held, int k, int slot) const {
    const Entries& entries = stored.entries;
    const int word = words[k], point = (word & head.index_mask) + head.base;
    if (point < head.first_point || point >= head.end_point) {
      const bool padding = word == -1 && !entries.lengths.given() && !entries.offsets.given();
      return padding ? false : reject();
    }

    const SystemCell& cell = stored.snapshot.systems[head.system];
    Vector vector = held.vector(slot);
    Shift shift = head.image - stored.snapshot.image(point, held.entry[slot]);
    if (entries.shift_source == ShiftSource::tag) {
      const auto code = static_cast<int>(static_cast<unsigned>(word) >> index_bits(head.index_mask));
      if (code != 0) shift = shift + entries.grids[head.system].decode(code);
    } else if (entries.shift_source != ShiftSource::none) {
      const bool nearest = entries.shift_source == ShiftSource::nearest;
      const Vector own = nearest ? Vector{} - cell.nearest_shift(vector) : listed_shift(k);
      if (!PointInput::is_valid_image(own, cell.vectors)) return reject();
      shift = shift + as_shift(own);
    }
    if (!shift.is_zero()) vector = vector + combine(shift, cell.vectors);

    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      held.part[a][slot] = vector[a];
      held.shift[a][slot] = shift[a];
    }
    const double square = held.square[slot] = dot(vector, vector);
    if (!stored.rules.any()) return square < stored.square_cutoff;
    return square < stored.square_cutoff && stored.rules.admit(i, held.entry[slot] >> 1, square);
  }

  VICINAL_INLINE Vector listed_shift(int k) const {
    Vector shift = {};
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      if (a < stored.shape.dimensions) shift[a] = double(stored.entries.shifts.integer(i, head.begin + done + k, a));
    }
    return shift;
  }

  VICINAL_INLINE bool reject() const {
    stored.status.record_offender(Fault::bad_neighbor, i);
    return false;
  }
};

}  // namespace vicinal::detail
