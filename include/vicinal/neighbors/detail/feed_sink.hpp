#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/exact_images.hpp>
#include <vicinal/neighbors/detail/row_walk.hpp>
#include <vicinal/neighbors/detail/search.hpp>
#include <vicinal/neighbors/detail/sinks.hpp>
#include <vicinal/neighbors/detail/tile_walk.hpp>

// The consumers that feed a Sink, from the bins, from the rows of a StoredList and from the tiles of a Verlet list.
namespace vicinal::detail {

template <class Sink>
struct FeedFromBins {
  template <class Lanes>
  struct Scratch {
    typename Sink::Slot sums[Group<Lanes>::capacity];
  };

  template <class Lanes>
  struct Spare {
    HitLists<Lanes> lists;
    typename TileImages<Lanes>::Memory images;
  };

  template <class Lanes>
  struct RowPairs {
    const Tile<Lanes>& tile;
    typename TileImages<Lanes>::Row images;

    template <class Use>
    VICINAL_INLINE void each(const Use& use) const {
      static_assert(Tile<Lanes>::capacity <= PairBatch<double>::capacity);
      images.with_vectors([&](const auto& along) VICINAL_HOT {
        each_fetched<Lanes>(images.size, all_axes(along), [&](int k, const Vector& v) VICINAL_HOT {
          use(tile[images.slots[k]].j, PublicVector{v[0], v[1], v[2]}, dot(v, v), std::int64_t{});
        });
      });
    }
    VICINAL_INLINE void fill(PairBatch<double>& batch) const { fill_in_turn(batch, *this); }
  };

  Sink sink;

  template <class Lanes>
  VICINAL_INLINE void begin(const Visit<Lanes>& visit, Scratch<Lanes>& scratch) const {
    each<Lanes, Group<Lanes>::capacity>(visit.rows, [&](int row) { sink.start(scratch.sums[row]); });
  }

  template <class Lanes>
  VICINAL_INLINE void add(const Visit<Lanes>& visit, Scratch<Lanes>& scratch, Spare<Lanes>& spare) const {
    const TileImages<Lanes> images(visit, spare.images, true);
    visit.marks.template each_row<Lanes>(visit.tile_size, visit.all_rows(), spare.lists, SlotLabel{},
                                         [&](int row, const std::uint16_t* slots) VICINAL_HOT {
                                           const RowPairs<Lanes> pairs{visit.tile,
                                                                       images.of(row, slots, visit.marks.sizes[row])};
                                           sink.template add<Lanes>(scratch.sums[row], visit.group.index(row), pairs);
                                         });
  }

  template <class Lanes>
  VICINAL_INLINE void finish(const Visit<Lanes>& visit, Scratch<Lanes>& scratch) const {
    each<Lanes, Group<Lanes>::capacity>(visit.rows,
                                        [&](int row) { sink.finish(scratch.sums[row], visit.group.index(row)); });
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t i) const {
    if (Lanes::thread() == 0) sink.skip(i);
  }
};

template <class Sink>
struct FeedFromRows {
  static constexpr int resident = walk_warps.callback;
  template <class Lanes>
  using Scratch = NoScratch;

  template <class Row>
  struct RowPairs {
    const Row& row;
    int begin, end;

    template <class Use>
    VICINAL_INLINE void each(const Use& use) const {
      row.each(begin, end, [&](const StoredPair& pair) VICINAL_HOT {
        use(pair.j, PublicVector{pair.vector[0], pair.vector[1], pair.vector[2]}, pair.square, std::int64_t{});
      });
    }
    VICINAL_INLINE void fill(PairBatch<double>& batch) const { fill_in_turn(batch, *this); }
  };

  Sink sink;

  VICINAL_INLINE int open(int /*i*/) const { return 0; }

  template <class Lanes, class Row>
  VICINAL_INLINE void take(NoScratch& /*scratch*/, int /*opened*/, const Row& row, bool live, int longest) const {
    using Part = typename Lanes::Part;
    typename Sink::Slot sum;
    sink.start(sum);
    VICINAL_ROLLED
    for (int done = 0; done < longest; done += PairBatch<double>::capacity) {
      sink.template add<Part>(sum, row.index(),
                              RowPairs<Row>{row, done, Kokkos::min(done + PairBatch<double>::capacity, longest)});
    }
    if (live && Part::thread() == 0) sink.finish(sum, row.index());
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t i) const {
    if (Lanes::thread() == 0) sink.skip(i);
  }
};

template <class Sink, class StagedReal>
struct FeedFromTiles {
  using Real = StagedReal;
  template <class Lanes>
  using Part = typename Lanes::Part;
  static constexpr TeamSize team = sizeof(Real) == 8 ? tile_teams.in_double : tile_teams.in_float;
  static constexpr bool stages_more = false;

  template <class Lanes>
  struct Scratch {
    typename Sink::Slot sums[Tuning<Lanes>::group];
  };

  template <class Lanes>
  struct RowPairs {
    const TileRow<Lanes, Real>& entries;

    template <class Use>
    VICINAL_INLINE void each(const Use& use) const {
      entries.template each<Part<Lanes>>([&](const TileEntry<Real>& entry) VICINAL_HOT {
        if (entry.is_pair) use(entry.j, entry.vector, entry.square, entry.number);
      });
    }
    VICINAL_INLINE void fill(PairBatch<Real>& batch) const {
      typename TileRow<Lanes, Real>::Offsets offsets;
      entries.template fill<true>(batch, offsets);
    }
  };

  Sink sink;

  template <class Lanes>
  VICINAL_INLINE void begin(Scratch<Lanes>& scratch, int row, int /*i*/) const {
    sink.start(scratch.sums[row]);
  }

  template <class Lanes>
  VICINAL_INLINE void take(Scratch<Lanes>& scratch, const WalkPlace& place, int row,
                           const TileRow<Lanes, Real>& entries) const {
    using RowLanes = std::conditional_t<Lanes::threads == 1, Lanes, Part<Lanes>>;
    sink.template add<RowLanes>(scratch.sums[row], entries.index(), RowPairs<Lanes>{entries}, place.live);
  }

  template <class Lanes>
  VICINAL_INLINE void finish(Scratch<Lanes>& scratch, int row, int i) const {
    sink.finish(scratch.sums[row], i);
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t i) const {
    if (Lanes::thread() == 0) sink.skip(i);
  }
};

/// `output_rows` is negative if the sink has room for any row, and need not hear of those that are not live.
template <class Exec, class Sink>
void feed(const Exec& exec, const Search& search, std::int64_t output_rows, const Sink& sink) {
  // One kernel for searches with rules and without, since a GPU's is compiled with the user's file.
  search.traverse_in(AnyOrder{}, exec, "vicinal::callbacks::bins", output_rows, FeedFromBins<Sink>{sink});
}

template <class Exec, class Sink>
void feed(const Exec& exec, const VerletStorage& list, std::int64_t output_rows, const Sink& sink) {
  walk_tiles(exec, "vicinal::callbacks::tiles", list, output_rows, FeedFromTiles<Sink, double>{sink});
}

template <class Exec, class Sink>
void feed(const Exec& exec, const StoredRows& stored, std::int64_t output_rows, const Sink& sink) {
  walk_rows(exec, "vicinal::callbacks::rows", stored, output_rows, FeedFromRows<Sink>{sink});
}

}  // namespace vicinal::detail
