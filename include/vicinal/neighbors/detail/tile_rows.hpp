#pragma once

#include <cstdint>
#include <type_traits>

#include <vicinal/neighbors/detail/pair_batch.hpp>
#include <vicinal/neighbors/detail/staged_tile.hpp>

// Finds the pairs among the entries that one row has in a staged tile. The threads of a part of a warp take the entries
// in turn, and use each at once. A CPU measures them a pack at a time into a PairBatch.
namespace vicinal::detail {

template <class Real>
struct TileEntry {
  bool is_pair;  ///< If not, the rest means nothing.
  int slot, j;
  Kokkos::Array<Real, 3> vector;
  Real square;
  std::int64_t number;
};

template <class Lanes, class Real>
class TileRow {
 public:
  /// A part of a warp that has no row of its own passes any row, with `live` false, and gets no pairs.
  VICINAL_INLINE TileRow(const VerletStorage& list, const StoredTile& tile, const StagedTile<Lanes, Real>& staged,
                         const std::uint8_t* entries, int row, bool live)
      : list_(list),
        tile_(tile),
        staged_(staged),
        row_(row),
        own_(staged.rows[row]),
        size_(live ? own_.span.size : 0),
        entries_(entries + own_.span.begin) {}

  VICINAL_INLINE int index() const { return own_.index; }

  VICINAL_INLINE int index_in(int slot) const {
    Triple<Real> unused;
    return staged_.slots.get(slot, unused);
  }

  /// Calls use(entry) on all lanes together, until each pair has come once, to one thread of the row's Part.
  template <class Part, class Use>
  VICINAL_INLINE void each(const Use& use) const {
    constexpr int together = Tuning<Lanes>::entries_in_flight, step = together * Part::threads;
    const int longest = Lanes::greatest(size_);
    int doubts = list_.has_rules ? 1 : 0;

    // Each step asks for the bytes of the next. Those past the row's end are never used.
    const std::uint8_t* bytes = entries_ + Part::thread();
    int next[together];
    VICINAL_UNROLL
    for (int u = 0; u < together; ++u) next[u] = bytes[u * Part::threads];
    VICINAL_ROLLED
    for (int k = Part::thread(), steps = list_.has_rules ? 0 : unsigned(longest + step - 1) / step; steps > 0;
         --steps, k += step) {
      bytes += step;
      TileEntry<Real> entries[together];
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u) {
        entries[u] = measure(k + u * Part::threads, next[u]);
        next[u] = bytes[u * Part::threads];
      }
      VICINAL_UNROLL
      for (TileEntry<Real>& entry : entries) {
        entry.is_pair = own_.is_certain(entry.square);
        doubts = own_.is_in_doubt(entry.square) ? 1 : doubts;
        use(entry);
      }
    }
    if (!Lanes::any_thread(doubts != 0)) [[likely]] {
      return;
    }
    VICINAL_ROLLED
    for (int first = 0; first < longest; first += Part::threads) {
      const int k = first + Part::thread();
      TileEntry<Real> entry = measure(k, entries_[k]);
      if (k < size_ && own_.is_in_doubt(entry.square)) settle(entry);
      use(entry);
    }
  }

  /// For one thread: four times the slot of each entry, which is where its record starts. The first fills the last
  /// pack.
  struct Offsets {
    static constexpr int block = 32;
    alignas(cache_line) std::uint16_t of[Tuning<Lanes>::tile + block];

    VICINAL_INLINE int slot(std::int64_t k) const { return of[k] / 4; }
  };

  /// For one thread. Without `Geometry`, the batch gets only the pairs' bits and the indices. With it, an entry that is
  /// no pair gets a square just below its cutoff's, up to the end of the last pack.
  template <bool Geometry>
  VICINAL_INLINE void fill(PairBatch<Real>& batch, Offsets& offsets) const {
    list_offsets(offsets);
    batch.size = size_;
    batch.first_entry = tile_.first_entry + own_.span.begin;
    list_.has_rules ? fill_packs<Geometry, true>(batch, offsets) : fill_packs<Geometry, false>(batch, offsets);
  }

 private:
  static constexpr int pages = StagedTile<Lanes, Real>::pages;
  static constexpr bool is_float = std::is_same_v<Real, float>;

  struct Tested {
    Vector vector;
    double square;  ///< Negative for an entry that is no pair.
  };

  VICINAL_INLINE static Tested test(const VerletStorage& list, const StoredTile& tile, int row, int i, int slot) {
    const ExactEntry exact = list.entry(tile, row, slot);
    return {exact.vector, list.is_pair(i, exact.j, exact.square) ? exact.square : -1};
  }

  /// Inlined on a GPU, the test would take the registers that the loop over the certain entries needs.
  VICINAL_OUT_OF_LINE static Tested test_apart(const VerletStorage& list, TileHeader* tile, int row, int i, int slot) {
    return test(list, {*tile, tile}, row, i, slot);
  }

  VICINAL_INLINE TileEntry<Real> measure(int k, int low_byte) const {
    const int slot = k < size_ ? own_.span.template slot<pages>(k, low_byte) : +StagedTile<Lanes, Real>::nowhere;
    Triple<Real> other;
    const int j = staged_.slots.get(slot, other);
    const Triple<Real> v = other - own_.coordinates;
    const Real square = Kokkos::fma(v[2], v[2], Kokkos::fma(v[1], v[1], v[0] * v[0]));
    return {false, slot, j, {v[0], v[1], v[2]}, square, tile_.first_entry + own_.span.begin + k};
  }

  template <bool Geometry, bool Rules>
  VICINAL_INLINE void fill_packs(PairBatch<Real>& batch, const Offsets& offsets) const {
    using Packs = typename Lanes::template Packs<Real>;
    using Pack = typename Packs::Pack;
    constexpr int word_bits = PairBatch<Real>::word_bits;
    alignas(cache_line) Real limits[Rules ? PairBatch<Real>::room : 1];
    if constexpr (Rules) list_limits(limits, offsets, static_cast<int>(blocks_of(size_, Packs::width)) * Packs::width);

    const Real* const records = reinterpret_cast<const Real*>(staged_.slots.records);
    const Pack origin[3] = {own_.coordinates[0], own_.coordinates[1], own_.coordinates[2]};
    const Pack lower = own_.lower, upper = own_.upper, cutoff = static_cast<Real>(list_.square_cutoff);
    const RuleBounds bounds = Rules ? rule_bounds() : RuleBounds{};
    const Pack error = Real(bounds.error), too_near = Real(bounds.too_near), far_enough = Real(bounds.far_enough);
    for (int first = 0; first < size_; first += word_bits) {
      std::uint64_t certain = 0, beyond = 0;
      for (std::int64_t k = first, end = Kokkos::min(size_, first + word_bits); k < end; k += Packs::width) {
        Pack parts[4];
        Packs::load_rows([&](int lane) VICINAL_HOT { return records + offsets.of[k + lane]; }, parts);
        VICINAL_UNROLL
        for (int a = 0; a < 3; ++a) parts[a] = parts[a] - origin[a];
        const Pack square = parts[0] * parts[0] + parts[1] * parts[1] + parts[2] * parts[2];
        const Pack limit = Rules ? Packs::load(limits + k) : cutoff;
        auto inside = Packs::below(square, Rules ? limit - error : lower);
        unsigned outside = Packs::bits_of(Packs::at_least(square, Rules ? limit + error : upper));
        if constexpr (Rules) {
          inside = Packs::choice_of(Packs::bits_of(inside) & Packs::bits_of(Packs::below(far_enough, square)));
          outside |= Packs::bits_of(Packs::below(square, too_near));
        }
        certain |= std::uint64_t{Packs::bits_of(inside)} << (k - first);
        beyond |= std::uint64_t{outside} << (k - first);
        Packs::store(batch.index + k, parts[3]);
        if constexpr (Geometry) {
          VICINAL_UNROLL
          for (int a = 0; a < 3; ++a) Packs::store(batch.vector[a] + k, parts[a]);
          Packs::store(batch.square + k, Packs::where(inside, square, limit * Pack(Real(1 - 0x1p-10))));
        }
      }
      const auto entries = bits_below<std::uint64_t>(size_ - first), doubts = entries & ~(certain | beyond);
      batch.pairs[first / word_bits] = certain & entries;
      if (doubts != 0) [[unlikely]] {
        settle_word(batch, first, doubts);
      }
    }
  }

  /// Lists the squared cutoffs of so many entries.
  VICINAL_INLINE void list_limits(Real* limits, const Offsets& offsets, int count) const {
    // The list's own copies have one layout. Saying so, and which are absent, leaves short loops.
    const auto list = [&](bool has_table, bool has_radii) VICINAL_HOT {
      DistanceRules own = list_.rules;
      own.table = has_table ? Strided{own.table.data, {own.type_count, 1}, sizeof(double)} : Strided{};
      own.row_types = own.types = {own.types.data, {1}, sizeof(int)};
      own.row_radii = own.radii = has_radii ? Strided{own.radii.data, {1}, sizeof(double)} : Strided{};
      const double cutoff = list_.cutoff;
      for (int k = 0; k < count; ++k) {
        const double limit = Kokkos::min(own.upper(own_.index, index_in(offsets.slot(k))), +cutoff);
        limits[k] = static_cast<Real>(limit * limit);
      }
    };
    const bool table = list_.rules.table.given(), radii = list_.rules.radii.given();
    table == radii ? list(table, radii) : table ? list(true, false) : list(false, true);
  }

  /// In 16 bits throughout, so that a block is one or two vectors.
  VICINAL_INLINE void list_offsets(Offsets& offsets) const {
    using Short = std::int16_t;
    const std::uint8_t* const bytes = entries_;
    const RowSpan span = own_.span;
    const auto list = [&](auto... ends) VICINAL_HOT {
      Short start = 0;
      for (std::int64_t first = 0; first < size_; first += Offsets::block, start += Offsets::block) {
        VICINAL_INDEPENDENT
        VICINAL_AS_LOOP
        for (Short lane = 0; lane < Offsets::block; ++lane) {
          const Short page = (Short(lane >= Short(ends - start) ? 4 * RowSpan::page : 0) + ...);
          offsets.of[first + lane] = Short(4 * bytes[first + lane] + page);
        }
      }
    };
    if (tile_.slots <= 2 * RowSpan::page) {
      list(span.end_of_page(0));
    } else {
      list(span.end_of_page(0), span.end_of_page(1), span.end_of_page(2));
    }
    const std::uint16_t padding = size_ > 0 ? offsets.of[0] : 0;
    for (int lane = 0; lane < widest_cpu_pack; ++lane) offsets.of[std::int64_t{size_} + lane] = padding;
  }

  /// With rules, a square is certain if it lies above `far_enough`, and more than `error` below its own limit. One
  /// below `too_near` is certainly no pair. All are NaN if every entry is in doubt.
  struct RuleBounds {
    double error, too_near, far_enough;
  };

  VICINAL_INLINE RuleBounds rule_bounds() const {
    const double error = own_.upper - list_.square_cutoff, lower = list_.rules.lower;
    const double low = lower > 0 ? lower * lower : -HUGE_VAL;
    // A pair that is far shorter than the cutoff may be too short for the floats of its tile.
    const double precise = is_float ? 0x1p28 * error * error / list_.square_cutoff : -HUGE_VAL;
    return {error, low - error, precise > low + error ? precise : low + error};
  }

  /// Decides whether an entry in doubt is a pair. With rules, each() takes all for that at first.
  VICINAL_INLINE void settle(TileEntry<Real>& entry) const {
    if (list_.has_rules) {
      const auto [error, too_near, far_enough] = rule_bounds();
      const double upper = list_.rules.upper(own_.index, entry.j), square = entry.square;
      const double limit = upper < list_.cutoff ? upper * upper : list_.square_cutoff;
      entry.is_pair = square > far_enough && square < limit - error;
      if (entry.is_pair || square < too_near || square > limit + error) return;
    }
    const Tested tested = Lanes::threads > 1 ? test_apart(list_, tile_.home, row_, own_.index, entry.slot)
                                             : test(list_, tile_, row_, own_.index, entry.slot);
    entry.is_pair = tested.square >= 0;
    entry.vector = {Real(tested.vector[0]), Real(tested.vector[1]), Real(tested.vector[2])};
    // A float must not round up to its limit.
    entry.square = static_cast<Real>(tested.square * (is_float ? 1 - 0x1p-22 : 1));
  }

  VICINAL_INLINE void settle_word(PairBatch<Real>& batch, int first, std::uint64_t doubts) const {
    std::uint64_t pairs = 0;
    for (; doubts != 0; doubts &= doubts - 1) {
      const int k = first + lowest_bit(doubts);
      TileEntry<Real> entry = measure(k, entries_[k]);
      settle(entry);
      if (!entry.is_pair) continue;
      pairs |= doubts & -doubts;
      batch.set(k, entry.j, entry.vector, entry.square);
    }
    batch.pairs[first / PairBatch<Real>::word_bits] |= pairs;
  }

  const VerletStorage& list_;
  const StoredTile& tile_;
  const StagedTile<Lanes, Real>& staged_;
  int row_;
  StagedRow<Real> own_;
  int size_;
  const std::uint8_t* entries_;
};

}  // namespace vicinal::detail
