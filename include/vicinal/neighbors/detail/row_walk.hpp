#pragma once

#include <cstdint>

#include <vicinal/core/detail/launch.hpp>
#include <vicinal/neighbors/detail/row_block.hpp>

// The one walk over stored rows. It puts each entry through the pair test and the rules, and hands on those that pass.
//
// A Consumer has
//   Scratch<Lanes>                            its own fast memory
//   begin<Lanes>(scratch, r, i)               on one thread, before row i, which is row r of its block
//   add<Lanes>(scratch, r, i, found, pairs)   on all lanes, for each chunk; calls pairs.each() and returns its result
//   finish<Lanes>(scratch, first, rows, found)   on all lanes, after a block
//   skip<Lanes>(i)                            on all lanes, for a row of the output that is not live
namespace vicinal::detail {

struct StoredPair {
  Vector vector;
  double square;
  int j;
  Shift shift;
};

/// One chunk of a stored row.
template <class Lanes, class Scalar>
struct ChunkPairs {
  const StoredRows& stored;
  const RowHead& head;
  const std::uint32_t* words;
  int i;
  int done;  ///< Entries in earlier chunks.
  int size;

  /// Calls use(place, k, pair) for each entry k that is a pair, where `place` counts those. Returns their number.
  template <class Use>
  VICINAL_INLINE int each(const Use& use) const {
    const Vector origin = head.position;
    const std::uint32_t mask = head.index_mask, first = head.first_point, points = head.system_size;
    const std::uint32_t to_local = head.base - first, not_plain = head.plain ? 0 : 1;
    const std::uint32_t tag_bits = stored.entries.shift_source == ShiftSource::tag ? ~mask : 0;
    const bool has_rules = stored.rules.any();
    const double square_cutoff = stored.square_cutoff;
    const Snapshot snapshot = stored.snapshot;

    struct Fetched {
      std::uint32_t word, local;
      Snapshot::Record<Scalar> record;
    };
    const auto fetch = [&](int k) {
      const std::uint32_t word = words[k], local = (word & mask) + to_local;
      return Fetched{word, local, snapshot.load<Scalar>(first + Kokkos::min(local, points - 1))};
    };
    const auto judge = [&](int k, const Fetched& entry, StoredPair& pair) {
      const Site site = entry.record.site();
      pair = {site.position - origin, 0, site.index(), {}};
      const bool usual = ((entry.word & tag_bits) | ((site.entry | not_plain) & 1)) == 0 && entry.local < points;
      if (!usual && !shift(k, entry.word, entry.local, site, pair)) return false;
      pair.square = dot(pair.vector, pair.vector);
      if (has_rules) return pair.square < square_cutoff && stored.rules.admit(i, pair.j, pair.square);
      return pair.square < square_cutoff;
    };
    return select<Lanes, RowBlock<Lanes>::chunk, StoredPair>(size, fetch, judge, use);
  }

 private:
  /// Gives a pair its shift. Returns false for padding and for a bad entry.
  VICINAL_INLINE bool shift(int k, std::uint32_t word, std::uint32_t local, const Site& site, StoredPair& pair) const {
    const Entries& entries = stored.entries;
    if (local >= static_cast<std::uint32_t>(head.system_size)) {
      const bool padding = word == ~0U && !entries.lengths.given() && !entries.offsets.given();
      return padding ? false : reject();
    }
    const SystemCell& cell = stored.snapshot.systems[head.system];
    Shift& s = pair.shift;
    s = head.image - stored.snapshot.image(head.first_point + static_cast<int>(local), site);
    if (entries.shift_source == ShiftSource::tag) {
      const auto code = static_cast<int>(word >> index_bits(head.system_size));
      if (code != 0) s = s + entries.grids[head.system].decode(code);
    } else if (entries.shift_source != ShiftSource::none) {
      Vector own = {};
      if (entries.shift_source == ShiftSource::nearest) {
        own = own - cell.nearest_shift(pair.vector);
      } else {
        VICINAL_UNROLL
        for (int a = 0; a < 3; ++a) {
          if (a >= stored.shape.dimensions) break;
          own[a] = static_cast<double>(entries.shifts.integer(i, head.begin + done + k, a));
          if (own[a] != 0 && cell.vectors[a].is_zero()) return reject();
        }
      }
      if (!(magnitude(own) <= largest_shift)) return reject();
      s = s + as_shift(own);
    }
    if (!s.is_zero()) pair.vector = pair.vector + combine(s, cell.vectors);
    return true;
  }

  VICINAL_INLINE bool reject() const {
    stored.status.record_offender(Fault::bad_neighbor, i);
    return false;
  }
};

template <class Scalar, class Consumer>
struct RowWalk {
  static constexpr int resident = walk_warps;

  template <class Lanes>
  struct Scratch {
    RowBlock<Lanes> block;
    typename Consumer::template Scratch<Lanes> consumer;
  };

  StoredRows stored;
  Consumer consumer;
  std::int64_t output_rows;  ///< Negative if the consumer has room for any row, and need not hear of those not live.
  int span;                  ///< Rows a task.

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    const std::int64_t first = task * span, last = first + span, rows = live_rows(task == 0 && Lanes::thread() == 0);
    for (std::int64_t i = Kokkos::max(first, rows); i < Kokkos::min(last, output_rows); ++i) {
      consumer.template skip<Lanes>(i);
    }
    const std::int64_t end = Kokkos::min(last, rows);
    for (std::int64_t i = first; i < end; i += RowBlock<Lanes>::rows) {
      walk_block<Lanes>(int(i), int(Kokkos::min<std::int64_t>(end - i, +RowBlock<Lanes>::rows)), scratch);
    }
  }

 private:
  VICINAL_INLINE int live_rows(bool leader) const {
    SnapshotState& state = *stored.snapshot.state;
    const bool stale = state.settings != stored.settings, too_many = output_rows >= 0 && state.rows > output_rows;
    const int rows = stale || too_many ? 0 : state.rows;
    if (leader) {
      if (stale) stored.status.record_offender(Fault::stale_list, 0);
      if (too_many && !stale) stored.status.record_need(Fault::too_few_rows, state.rows);
      state.walked_rows = rows;
    }
    return rows;
  }

  template <class Lanes>
  VICINAL_INLINE void walk_block(int first, int rows, Scratch<Lanes>& scratch) const {
    RowBlock<Lanes>& block = scratch.block;
    each<Lanes, RowBlock<Lanes>::rows>(rows,
                                       [&](int r) { consumer.template begin<Lanes>(scratch.consumer, r, first + r); });
    const int longest = block.open(stored, first, rows);
    for (int done = 0; done < longest; done += RowBlock<Lanes>::chunk) {
      block.load(stored.entries, first, rows, done);
      VICINAL_ROLLED
      for (int r = 0; r < rows; ++r) {
        const ChunkPairs<Lanes, Scalar> pairs{stored,    block.head[r], block.words[r],
                                              first + r, done,          block.size(r, done)};
        if (pairs.size <= 0) continue;
        const std::int64_t found = block.found[r];
        const int more = consumer.template add<Lanes>(scratch.consumer, r, first + r, found, pairs);
        Lanes::sync();
        if (Lanes::thread() == 0) block.found[r] = found + more;
      }
    }
    Lanes::sync();
    consumer.template finish<Lanes>(scratch.consumer, first, rows, block.found);
    Lanes::sync();
  }
};

/// Enqueues the walk. See RowWalk::output_rows.
template <class Exec, class Consumer>
void walk_rows(const Exec& exec, const char* label, const StoredRows& stored, std::int64_t output_rows,
               const Consumer& consumer) {
  const std::int64_t rows = Kokkos::max<std::int64_t>({stored.shape.most_rows, output_rows, 1});
  const int span = walk_span(is_cuda<Exec>, rows);
  const auto start = [&]<class Scalar>(Scalar /*type*/) {
    launch_lanes(Queue<Exec>{exec}, label, blocks_of(rows, span),
                 RowWalk<Scalar, Consumer>{stored, consumer, output_rows, span});
  };
  stored.snapshot.wide ? start(double{}) : start(float{});
}

}  // namespace vicinal::detail
