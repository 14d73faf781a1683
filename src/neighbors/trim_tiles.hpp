#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/tile_walk.hpp>

#include "list_writer.hpp"

// The consumers that turn a walk over a Verlet list (tile_walk.hpp) into a list of pairs. Both decide in float where
// that is certain. CountPairs counts the pairs of each row. WritePairs lists their slots, and stores each row's piece
// from there, with vectors that it works out from the points' own coordinates as the pair test does.
namespace vicinal::detail {

struct CountPairs {
  using Real = float;
  template <class Lanes>
  using Part = typename Lanes::Part;
  static constexpr TeamSize team = tile_teams.count;
  static constexpr bool stages_more = false;

  template <class Lanes>
  struct Scratch {
    std::int64_t found[Tuning<Lanes>::group];
  };

  Strided counts;
  std::int64_t* sizes;  ///< By live row.
  Status status;

  template <class Lanes>
  VICINAL_INLINE void begin(Scratch<Lanes>& scratch, int row, int /*i*/) const {
    scratch.found[row] = 0;
  }

  template <class Lanes>
  VICINAL_INLINE void take(Scratch<Lanes>& scratch, const WalkPlace& place, int row,
                           const TileRow<Lanes, Real>& entries) const {
    int count = 0;
    if constexpr (Lanes::threads == 1) {
      PairBatch<Real> batch;
      typename TileRow<Lanes, Real>::Offsets offsets;
      entries.template fill<false>(batch, offsets);
      for (int w = 0; w < batch.words(); ++w) count += Kokkos::Experimental::popcount_builtin(batch.pairs[w]);
    } else {
      entries.template each<Part<Lanes>>([&](const TileEntry<Real>& entry) { count += entry.is_pair ? 1 : 0; });
      Part<Lanes>::fold(count, [](int& sum, int other) { sum += other; });
    }
    if (place.live && Part<Lanes>::thread() == 0) scratch.found[row] += count;
  }

  template <class Lanes>
  VICINAL_INLINE void finish(const Scratch<Lanes>& scratch, int row, int i) const {
    ListOutput::put(counts, i, scratch.found[row], status);
    sizes[i] = scratch.found[row];
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t i) const {
    if (Lanes::thread() == 0) ListOutput::put(counts, i, 0, status);
  }
};

/// As TileImages, for a team of warps that has staged each slot's own coordinates and its shift.
template <class Lanes>
struct TeamImages {
  static constexpr int capacity = Tuning<Lanes>::tile;

  struct Memory {
    Anchor anchors[Tuning<Lanes>::group];
    Vector coordinates[capacity];
    Shift shifts[capacity];

    VICINAL_INLINE void set(int slot, const Vector& x, const Shift& shift) {
      coordinates[slot] = x;
      shifts[slot] = shift;
    }
  };

  struct Row {
    const TeamImages& tile;
    const Anchor& anchor;
    const std::uint16_t* slots;

    VICINAL_INLINE bool has_shifts() const { return tile.shifted; }

    template <class Use>
    VICINAL_INLINE void with_shifts(const Use& use) const {
      use([&](int a) VICINAL_HOT {
        return [&, a, own = anchor.image[a]](auto k) VICINAL_HOT { return tile.memory.shifts[slots[k]][a] + own; };
      });
    }

    template <class Use>
    VICINAL_INLINE void with_vectors(const Use& use) const {
      const auto use_with = [&](const auto& offset) VICINAL_HOT {
        use([&](int a) VICINAL_HOT {
          return [&, a, own = anchor.position[a]](auto k) VICINAL_HOT {
            const int slot = slots[k];
            return pair_vector<double>(own, tile.memory.coordinates[slot][a], offset(slot, a));
          };
        });
      };
      if (!has_shifts()) return use_with([](int /*slot*/, int /*a*/) { return 0.0; });
      use_with([&](int slot, int a) VICINAL_HOT {
        const Vector column = {{tile.cell[0][a], tile.cell[1][a], tile.cell[2][a]}};
        return dot(as_vector(tile.memory.shifts[slot] + anchor.image), column);  // One part of combine().
      });
    }
  };

  const Matrix& cell;
  const Memory& memory;
  bool shifted;

  VICINAL_INLINE Row of(int row, const std::uint16_t* slots, int /*size*/) const {
    return {*this, memory.anchors[row], slots};
  }
};

/// `Geometry` adds shifts, vectors and distances.
template <bool Geometry>
class WritePairs : ListWriter {
  template <class Lanes>
  using Images = std::conditional_t<Lanes::threads == 1, CachedImages<Lanes>, TeamImages<Lanes>>;

 public:
  using Real = float;
  template <class Lanes>
  using Part = typename Lanes::Half;
  static constexpr TeamSize team = tile_teams.write;
  static constexpr bool stages_more = Geometry;

  template <class Lanes>
  struct Scratch {
    RowRoom rooms[Tuning<Lanes>::group];
    std::int64_t found[Tuning<Lanes>::group];
    HitLists<Lanes> slots[Lanes::threads == 1 ? 1 : team.members];
    std::conditional_t<Geometry, typename Images<Lanes>::Memory, NoScratch> images;
  };

  WritePairs(const ListOutput& list, const VerletStorage& stored)
      : ListWriter(list, stored.row_scratch, stored.status), systems_(stored.systems) {}

  template <class Lanes>
  VICINAL_INLINE void begin(Scratch<Lanes>& scratch, int row, int i) const {
    scratch.rooms[row] = room_of(i);
    scratch.found[row] = 0;
  }

  template <class Lanes>
  VICINAL_INLINE void stage_slot(Scratch<Lanes>& scratch, int slot, const ListedPoint& point,
                                 const Shift& shift) const {
    scratch.images.set(slot, point.coordinates, shift);
  }

  template <class Lanes>
  VICINAL_INLINE void stage_row(Scratch<Lanes>& scratch, int row, const ListedPoint& point, const Shift& shift) const {
    scratch.images.anchors[row] = {point.index, point.coordinates, Shift{} - shift, true};
  }

  template <class Lanes>
  VICINAL_INLINE void take(Scratch<Lanes>& scratch, const WalkPlace& place, int row,
                           const TileRow<Lanes, Real>& entries) const {
    std::uint16_t* const slots = scratch.slots[place.member].row[Part<Lanes>::part()];
    const int i = entries.index();
    const auto store = [&](int hits, const auto& index) VICINAL_HOT {
      const RowPiece piece =
          piece_of(scratch.rooms[row], scratch.found[row], hits, place.tile.next == TileHeader::no_next);
      if (place.live) {
        store_indices<Part<Lanes>>(piece, i, index);
        if constexpr (Geometry) {
          const Images<Lanes> images{systems_[place.tile.system].vectors, scratch.images, place.has_shifts};
          store_geometry<Part<Lanes>>(piece, i, images.of(row, slots, piece.pairs));
        }
      }
      Lanes::sync();
      if (place.live && Part<Lanes>::thread() == 0) scratch.found[row] += hits;
    };

    if constexpr (Lanes::threads == 1) {
      if (row + 1 < place.tile.rows) prefetch_row<Lanes>(scratch, row + 1);
      int indices[Tuning<Lanes>::tile + 32];
      const int hits = list_on_cpu(entries, indices, slots);
      store(hits, [&](auto k) VICINAL_HOT { return indices[k]; });
    } else {
      int hits = 0;
      entries.template each<Part<Lanes>>([&](const TileEntry<Real>& entry) VICINAL_HOT {
        const Tally tally = Part<Lanes>::tally(entry.is_pair);
        if (entry.is_pair) slots[hits + tally.before] = static_cast<std::uint16_t>(entry.slot);
        hits += tally.total;
      });
      Lanes::sync();
      store(hits, [&](auto k) VICINAL_HOT { return entries.index_in(slots[k]); });
    }
  }

  template <class Lanes>
  VICINAL_INLINE void finish(const Scratch<Lanes>& scratch, int row, int i) const {
    if (row == 0) j_.template finish<Lanes>();
    if (is_padded()) list_.put_length(i, scratch.found[row], status_);
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t i) const {
    store_empty_row<Lanes, Geometry>(i);
  }

 private:
  /// Lists the indices of a row's pairs, and with `Geometry` their slots. Returns how many they are.
  template <class Lanes>
  VICINAL_INLINE static int list_on_cpu(const TileRow<Lanes, Real>& entries, int* indices, std::uint16_t* slots) {
    PairBatch<Real> batch;
    typename TileRow<Lanes, Real>::Offsets offsets;
    entries.template fill<false>(batch, offsets);
    int* end = indices;
    std::uint16_t* slots_end = slots;
    for (int first = 0; first < batch.size; first += 32) {
      const auto word = static_cast<std::uint32_t>(batch.pairs[first / 64] >> first % 64);
      int block[32];
      std::memcpy(block, batch.index + first, sizeof block);
      end = Lanes::list_values(word, block, end);
      if constexpr (Geometry) slots_end = Lanes::list_bits(word, first, slots_end);
    }
    const int hits = static_cast<int>(end - indices);
    if constexpr (Geometry) {
      for (int k = 0; k < hits; ++k) slots[k] = static_cast<std::uint16_t>(offsets.slot(slots[k]));
      std::memset(slots + hits, 0, widest_cpu_pack * sizeof(*slots));
    }
    return hits;
  }

  template <class Lanes>
  VICINAL_INLINE void prefetch_row(const Scratch<Lanes>& scratch, int row) const {
    const RowPiece piece = piece_of(scratch.rooms[row], scratch.found[row], Tuning<Lanes>::tile, true);
    const auto prefetch_all = [&](const auto&... writers)
                                  VICINAL_HOT { (writers.template prefetch_piece<Lanes>(piece), ...); };
    prefetch_all(i_, j_);
    if constexpr (Geometry) prefetch_all(shifts_, vectors_, distances_);
  }

  const SystemCell* systems_;
};

}  // namespace vicinal::detail
