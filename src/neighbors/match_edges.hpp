#pragma once

#include <vicinal/geometry/detail/triple.hpp>

#include "incoming_edges.hpp"

// Finds the reverse (j, i, -S) of each edge (i, j, S). Each block of four rows gets a hash table from (i, j, S) to the
// edge, with slots of 32 bits, and the tables lie end to end as the rows do. One kernel fills them, and a second looks
// each edge up in the table that has row j. In both a task takes whole blocks, with threads over a block's edges.
//
// A table consists of lines of 128 bytes, each with four pairs of buckets of four slots. The hash of (j, S) picks the
// line, and with the row the pair. So a point's look-ups in one block share a line, which spares a GPU many requests to
// its L2 cache.
//
// The time is linear in the edges, however long and in whatever order the rows are. Timing decides which slot an edge
// gets, but not what is found.
namespace vicinal::detail {

/// The arguments that both kernels share.
struct EdgeTables : EdgeRows {
  using Index = std::uint32_t;

  /// From the bottom: the edge's place in its block, in as many bits as the block needs; whether the list has the edge
  /// twice (1 bit); and as much of the key's tag as still fits. A bucket fills from its first slot.
  using Slot = std::uint32_t;
  using Bucket = Quad<Slot>;
  static constexpr Slot vacant = UINT32_MAX;
  static constexpr Index rows = 4, line = 2 * rows;  ///< The rows of a block, and the buckets of a line.
  static constexpr int resident = edge_tuning::matching_warps;

  struct alignas(16) Table {
    Index first_edge, first_line, lines;
    Slot repeated;  ///< The bit above the place.

    VICINAL_INLINE Index edge_in(Slot slot) const { return first_edge + (slot & (repeated - 1)); }
  };

  /// The shift is unsigned, so that any can be negated.
  struct Edge {
    Index i;
    std::int64_t j;
    Triple<std::uint64_t> shift;
  };

  /// The tag holds, from the bottom, whether it is partial, the row in the block, and j. It tells the edge without a
  /// look at the list, unless there is a shift or the bits of j that do not fit a slot differ from those of i.
  struct Key {
    Index first_bucket;
    Slot tag;
    bool partial;
  };

  Bucket* buckets;
  Table* tables;
  bool* has_shifts;  ///< By block. Few blocks have any, and only theirs are read a second time.
  Column ends;
  Triple<Column> shifts;

  EdgeTables(Arena& memory, const EdgeCapacity& most)
      : EdgeRows(memory, most),
        buckets(memory.take<Bucket>((most.edges / edge_tuning::line_edges + blocks_of(most.points, rows)) * line)),
        tables(memory.take<Table>(blocks_of(most.points, rows))),
        has_shifts(memory.take<bool>(blocks_of(most.points, rows))) {}

  struct Block {
    Index index, size, bounds[rows];

    /// The last row whose bound is at most `at`. Both are below 2^31.
    VICINAL_INLINE Index row_of(Index at) const {
      Index row = index * rows;
      VICINAL_UNROLL
      for (Index k = 1; k < rows; ++k) row += (bounds[k] - 1 - at) >> 31;
      return row;
    }
  };

  template <class Lanes, class F>
  VICINAL_INLINE void each_block(std::int64_t task, const F& f) const {
    constexpr Index span = edge_tuning::tables_a_task<(Lanes::threads > 1)>;
    const auto n = static_cast<Index>(points), first = static_cast<Index>(task) * span;
    VICINAL_ROLLED
    for (Index index = first; index - first < span && index * rows < n; ++index) {
      const auto bound = [&](Index k) { return static_cast<Index>(start[Kokkos::min(index * rows + k, n)]); };
      f(Block{index, bound(rows) - bound(0), {bound(0), bound(1), bound(2), bound(3)}});
    }
  }

  VICINAL_INLINE Bucket* buckets_of(const Table& table) const {
    return buckets + std::uint64_t{table.first_line} * line;
  }

  VICINAL_INLINE Edge read(Index row, Index at, bool shifted) const {
    const auto of = [at](const Column& c) { return c.wide ? c.at<std::int64_t>(at) : c.at<std::int32_t>(at); };
    const auto axis = [&](int a) { return static_cast<std::uint64_t>(of(shifts[a])); };
    return shifted ? Edge{row, of(ends), {{axis(0), axis(1), axis(2)}}} : Edge{row, of(ends), {}};
  }

  VICINAL_INLINE static void prefetch_edge(const Column& column, Index at) {
    prefetch(column.data, std::int64_t{at} * column.stride);
  }

  /// Asks a GPU for a block's part of an array, which its threads would otherwise wait for step by step.
  template <class Lanes>
  VICINAL_INLINE static void read_ahead(const Column& column, const Block& block) {
    constexpr Index step = edge_tuning::edges_a_prefetch;
    if (Lanes::threads == 1 || column.data == nullptr) return;
    each<Lanes>(static_cast<int>((block.size + step - 1) / step),
                [&](Index k) { prefetch_edge(column, block.bounds[0] + k * step); });
  }

  VICINAL_INLINE static Key key_of(const Edge& edge, const Table& table) {
    const auto end = static_cast<Index>(edge.j), row = edge.i % rows;
    auto hash = static_cast<Index>(edge.j * 0x9e3779b1U + edge.shift[0] * 0x85ebca77U + edge.shift[1] * 0xc2b2ae3dU +
                                   edge.shift[2] * 0x27d4eb2fU);
    hash = (hash ^ hash >> 15) * 0x2c1b3c6dU;
    const bool fits = std::uint64_t{(edge.i ^ end) | 1} * table.repeated <= UINT32_MAX / (4 * rows);
    const bool partial = !fits || (edge.shift[0] | edge.shift[1] | edge.shift[2]) != 0;
    return {static_cast<Index>(std::uint64_t{hash} * Index{table.lines * line} >> 32) ^ 2 * row,
            ((end * rows + row) * 4 + (partial ? 2 : 0)) * table.repeated, partial};
  }

  /// Calls visit(bucket) for the buckets where the edge can be, until the slots that it returns have the edge or a
  /// vacancy. Returns the edge's slot, or `vacant`. Unless `shifted`, none of the table's edges has a shift.
  template <class Visit>
  VICINAL_INLINE Slot probe(const Table& table, const Edge& edge, const Key& key, bool shifted,
                            const Visit& visit) const {
    for (Index at = key.first_bucket;; at ^= 1) {
      Bucket met = visit(at);
      const bool full = met.word[3] != vacant;
      for (Slot slot = with_tag(met, table, key); slot != vacant; slot = with_tag(met, table, key)) {
        if (!key.partial || is_at(edge, table, table.edge_in(slot), shifted)) return slot;
        VICINAL_UNROLL
        for (Slot& other : met.word) other = other == slot ? vacant : other;
      }
      if (!full) return vacant;
      // After both buckets of a pair comes the same pair of the next line, since a line's pairs tend to fill together.
      if (at % 2 != key.first_bucket % 2) at = at / line + 1 < table.lines ? at + line : (at + 2) % line;
    }
  }

 private:
  VICINAL_INLINE static Slot with_tag(const Bucket& bucket, const Table& table, const Key& key) {
    const Slot tag_bits = 0 - 2 * table.repeated;
    Slot found = vacant;
    VICINAL_UNROLL
    for (const Slot slot : bucket.word) found = Kokkos::min(found, ((slot ^ key.tag) & tag_bits) == 0 ? slot : +vacant);
    return found;
  }

  /// Whether the list has the edge at an index whose slot has its tag. Only a huge block leaves no room for the row.
  VICINAL_INLINE bool is_at(const Edge& edge, const Table& table, Index at, bool shifted) const {
    if (table.repeated > UINT32_MAX / (4 * rows) && (at < start[edge.i] || at >= start[edge.i + 1])) return false;
    const Edge listed = read(edge.i, at, shifted);
    const Triple<std::uint64_t> off = listed.shift - edge.shift;
    return (off[0] | off[1] | off[2] | static_cast<std::uint64_t>(listed.j ^ edge.j)) == 0;
  }
};

struct FillEdgeTables : EdgeTables {
  template <class Lanes>
  struct Scratch {
    Bucket buckets[Lanes::threads > 1 ? edge_tuning::staged_buckets : 1];
  };

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    each_block<Lanes>(task, [&](const Block& block) {
      read_ahead<Lanes>(ends, block);
      read_ahead<Lanes>(shifts[0], block);
      const Index begin = block.bounds[0], before = begin / edge_tuning::line_edges;
      const Table table = {begin, before + block.index, (begin + block.size) / edge_tuning::line_edges - before + 1,
                           Slot{1} << Kokkos::Experimental::bit_width_builtin(block.size)};
      const auto size = static_cast<int>(table.lines * line);
      Bucket* const home = buckets_of(table);
      const bool staged = Lanes::threads > 1 && size <= edge_tuning::staged_buckets;
      const bool shifted = staged ? fill<Lanes>(scratch.buckets, table, block) : fill<Lanes>(home, table, block);
      if (staged) each<Lanes>(size, [&](int k) { home[k] = scratch.buckets[k]; });
      if (Lanes::thread() != 0) return;
      tables[block.index] = table;
      has_shifts[block.index] = shifted;
    });
  }

 private:
  /// Returns whether any edge has a shift.
  template <class Lanes>
  VICINAL_INLINE bool fill(Bucket* to, const Table& table, const Block& block) const {
    each<Lanes>(static_cast<int>(table.lines * line), [&](int k) { to[k] = {{vacant, vacant, vacant, vacant}}; });
    Lanes::sync();
    std::uint64_t any_shift = 0;
    VICINAL_ROLLED  // As each_in_step, whose int could overflow here.
    for (Index done = 0; done < block.size; done += Lanes::threads, Lanes::sync()) {
      const Index place = done + Lanes::thread(), at = table.first_edge + place;
      if (place >= block.size) continue;
      const Edge edge = read(block.row_of(at), at, shifts[0].data != nullptr);
      any_shift |= edge.shift[0] | edge.shift[1] | edge.shift[2];
      if (is_point(edge.j)) {
        insert<Lanes>(to, table, edge, place);
      } else if (edge.j != -1) {
        status.record_offender(Fault::bad_edge, at);
      }
    }
    return Lanes::any_thread(any_shift != 0);
  }

  template <class Lanes>
  VICINAL_INLINE void insert(Bucket* to, const Table& table, const Edge& edge, Index place) const {
    const Key key = key_of(edge, table);
    const Slot own = key.tag | place;
    Index last = 0;
    const Slot twin = probe(table, edge, key, shifts[0].data != nullptr, [&](Index at) {
      last = at;
      return claim<Lanes>(to[at], own);
    });
    if (twin == vacant) return;
    // The bucket may now hold both, and a look-up may find either.
    VICINAL_ROLLED
    for (Slot& slot : to[last].word) {
      Kokkos::atomic_compare_exchange(&slot, twin, twin | table.repeated);
      Kokkos::atomic_compare_exchange(&slot, own, own | table.repeated);
    }
    status.record_offender(Fault::bad_edge, Kokkos::min(table.edge_in(own), table.edge_in(twin)));
  }

  /// Adds the entry if the bucket has room. Returns the slots that it held before.
  template <class Lanes>
  VICINAL_INLINE static Bucket claim(Bucket& bucket, Slot entry) {
    Bucket met = Lanes::threads == 1 ? bucket : Bucket{{vacant, vacant, vacant, vacant}};
    if (Lanes::threads == 1 && met.word[3] == vacant) bucket = {{entry, met.word[0], met.word[1], met.word[2]}};
    VICINAL_UNROLL
    for (int k = 0; Lanes::threads > 1 && k < 4; ++k) {
      met.word[k] = Kokkos::atomic_compare_exchange(&bucket.word[k], +vacant, entry);
      if (met.word[k] == vacant) break;
    }
    return met;
  }
};

/// Each task looks up the edges of its blocks, and pads what lies past the list in its share of the output. Nearly all
/// look-ups end in their first bucket. The others are gathered in scratch and finished together, so that they do not
/// hold up each step of a warp.
struct MatchEdges : EdgeTables {
  static constexpr Index batch = edge_tuning::lookup_batch;

  Strided reverse;
  std::int64_t share;

  template <class Lanes>
  struct Scratch {
    Index open[batch];
  };

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    each_block<Lanes>(task, [&](const Block& block) {
      read_ahead<Lanes>(ends, block);
      const bool shifted = has_shifts[block.index];
      VICINAL_ROLLED
      for (Index done = 0; done < block.size; done += batch) {
        const Index first = block.bounds[0] + done, n = Kokkos::min(block.size - done, +batch);
        const int open = shifted ? try_first_buckets<Lanes, true>(block, first, n, scratch.open)
                                 : try_first_buckets<Lanes, false>(block, first, n, scratch.open);
        Lanes::sync();
        each<Lanes>(open, [&](int k) { reverse.set_integer(scratch.open[k], find(block, scratch.open[k], shifted)); });
        Lanes::sync();
      }
    });
    const std::int64_t first = Kokkos::max(stored(), task * share), end = Kokkos::min(capacity, (task + 1) * share);
    if (first < end) each<Lanes>(static_cast<int>(end - first), [&](int k) { reverse.set_integer(first + k, -1); });
  }

 private:
  /// The reverse of an edge, and where to look for it. An edge that ends at no point gets that of an edge to point 0.
  struct Lookup {
    Edge edge;
    Table table;
    Key key;
    bool valid;
  };

  VICINAL_INLINE Lookup lookup_for(const Block& block, Index at, bool shifted) const {
    const Edge own = read(block.row_of(at), at, shifted);
    const bool valid = static_cast<std::uint64_t>(own.j) < static_cast<std::uint64_t>(points);
    const Edge edge = {valid ? static_cast<Index>(own.j) : 0, own.i, Triple<std::uint64_t>{} - own.shift};
    const Table table = tables[edge.i / rows];
    return {edge, table, key_of(edge, table), valid};
  }

  /// Writes the reverses of n edges. Lists the edges for which that may be wrong in `open`, and returns their number.
  template <class Lanes, bool Shifted>
  VICINAL_INLINE int try_first_buckets(const Block& block, Index first, Index n, Index* open) const {
    struct Attempt {
      Bucket bucket;
      Slot tag;
      Index first_edge, places;
      bool sure;  ///< Whether a slot with the tag settles it.
    };
    const auto fetch = [&](Index k) {
      const auto [edge, table, key, valid] = lookup_for(block, first + Kokkos::min(k, n - 1), Shifted);
      return Attempt{buckets_of(table)[key.first_bucket], key.tag, table.first_edge, table.repeated,
                     valid && !key.partial};
    };
    // A CPU would wait for most buckets in turn.
    for (Index k = 0; Lanes::threads == 1 && k < n; ++k) {
      const Lookup lookup = lookup_for(block, first + k, Shifted);
      prefetch(buckets_of(lookup.table) + lookup.key.first_bucket);
    }
    int total = 0;
    const auto whole_steps = static_cast<int>((n + Lanes::threads - 1) / Lanes::threads * Lanes::threads);
    each_fetched<Lanes, edge_tuning::lookups_in_flight<Shifted>>(
        whole_steps, fetch, [&](Index k, const Attempt& attempt) {
          Index place = vacant;  // Removing the tag leaves only the place in the right slot, and more in all others.
          VICINAL_UNROLL
          for (const Slot slot : attempt.bucket.word) place = Kokkos::min(place, slot ^ attempt.tag);
          if (k < n) reverse.set_integer(first + k, attempt.first_edge + place);
          const bool missed = k < n && (place >= attempt.places || !attempt.sure);
          if (Lanes::threads == 1 && Shifted && place < attempt.places && !attempt.sure) {
            prefetch_edge(ends, attempt.first_edge + place);
            prefetch_edge(shifts[0], attempt.first_edge + place);
          }
          const Tally misses = Lanes::tally(missed);
          if (missed) open[total + misses.before] = first + k;
          total += misses.total;
        });
    return total;
  }

  VICINAL_INLINE std::int64_t find(const Block& block, Index at, bool shifted) const {
    const Lookup lookup = lookup_for(block, at, shifted);
    if (!lookup.valid) return -1;
    const Table& table = lookup.table;
    const Slot slot = probe(table, lookup.edge, lookup.key, lookup.key.partial && has_shifts[lookup.edge.i / rows],
                            [&](Index k) { return buckets_of(table)[k]; });
    if (slot == vacant) status.record_offender(Fault::missing_reverse, at);
    return (slot & table.repeated) == 0 ? std::int64_t{table.edge_in(slot)} : -1;
  }
};

}  // namespace vicinal::detail
