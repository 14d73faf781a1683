#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include <vicinal/core/detail/scan.hpp>
#include <vicinal/distributed/detail/travellers.hpp>

#include "rank_context.hpp"

// Sends the values of a PairValues along with the points that leave a rank. The receiver appends their rows of records
// to its own last generation (see pair_records.hpp). So the refresh after the rebuild finds them by id, as it finds the
// rows of the points that stayed.
namespace vicinal::detail {

/// One entry in a message. Its value follows it.
struct SentPair {
  std::int64_t row_id;
  std::uint32_t place, length;  ///< In its row, and of that.
  PairRecord record;
};

/// The arguments that the kernels share.
struct HistoryRows {
  PairValueBytes memory;
  Strided ids;
  const int* outgoing;
  std::int64_t leaving;
  std::int64_t* starts;  ///< By point that leaves, and one more: its first entry in the messages.
  char* buffer;

  VICINAL_INLINE std::int64_t entry_bytes() const {
    return std::int64_t{sizeof(SentPair)} + blocks_of(memory.value_size, 8) * 8;
  }
  VICINAL_INLINE SentPair* sent(std::int64_t k) const {
    return reinterpret_cast<SentPair*>(buffer + k * entry_bytes());
  }
  VICINAL_INLINE EntryGeneration& generation() const { return memory.records.follower.state->last_sound(); }

  VICINAL_INLINE char* value(std::int64_t number) const {
    return memory.values + (generation().side * memory.records.follower.entries + number) * memory.value_size;
  }

  VICINAL_INLINE RowOfRecords row_of(std::int64_t k) const {
    return memory.records.row_with_id(generation(), ids.integer(outgoing[k]));
  }
};

/// The Sequence that finds the `starts`.
struct HistoryStarts : HistoryRows {
  using Value = std::int64_t;

  VICINAL_INLINE std::int64_t size() const { return leaving; }
  VICINAL_INLINE std::int64_t read(std::int64_t k) const { return row_of(k).length; }
  VICINAL_INLINE void write(std::int64_t k, std::int64_t sum) const { starts[k] = sum; }
};

/// A thread for each point that leaves.
struct PackHistory : HistoryRows {
  VICINAL_INLINE void operator()(std::int64_t k) const {
    const RowOfRecords row = row_of(k);
    for (std::uint32_t place = 0; place < row.length; ++place) {
      SentPair* const pair = sent(starts[k] + place);
      *pair = {ids.integer(outgoing[k]), place, row.length, row.records[place]};
      memcpy(static_cast<void*>(pair + 1), value(row.records[place].number), memory.value_size);
    }
  }
};

/// A thread for each entry that arrives. Rows take their numbers in any order, which no result depends on.
struct AppendHistory : HistoryRows {
  std::int64_t first_free, arriving;

  VICINAL_INLINE void operator()(std::int64_t k) const {
    const PairRecords& records = memory.records;
    const ListFollower& follower = records.follower;
    EntryGeneration& last = generation();
    const SentPair* const pair = sent(k);
    const auto number = static_cast<std::uint32_t>(first_free + k);
    PairRecord& record = records.records[last.side * follower.entries + number];
    record = pair->record;
    record.number = number;
    memcpy(value(number), pair + 1, memory.value_size);
    if (k == 0) last.entries = first_free + arriving;
    if (pair->place != 0) return;
    const int row = Kokkos::atomic_fetch_add(&last.rows, 1);
    records.ranges[last.side * follower.points + row] = {number, pair->length};
    follower.rows_by_id(last).insert(pair->row_id, row);
  }
};

/// One PairValues in one migration.
template <class Exec>
class HistoryMover {
 public:
  /// Local. Counts the entries of the points that leave, which `outgoing` lists in the order of their ranks.
  HistoryMover(const Exec& exec, RankContext<Exec>& context, const History<Exec>& history, const Scan& scan,
               const Array& ids, const int* outgoing, std::int64_t leaving)
      : context_(context), rows_{history.memory(), ids, outgoing, leaving, nullptr, nullptr}, starts_(leaving + 1) {
    if (leaving > 0) {
      scratch_.reserve(exec, "vicinal::migration::history", starts_.size() * sizeof(std::int64_t));
      rows_.starts = reinterpret_cast<std::int64_t*>(scratch_.data());
      scan(Queue<Exec>{exec}, leaving, HistoryStarts{rows_});
      download(exec, starts_.data(), rows_.starts, leaving + 1);
    }
    last_ = read_value(exec, rows_.memory.records.follower.state).last_sound();
    extremes_ = read_value(exec, rows_.memory.records.extremes);
  }

  /// Which old entry is the same image must not depend on the rank that has it, so all ranks share their extremes.
  void offer_extremes(Agreement& agreement) const {
    agreement.maxima[0] = std::max(agreement.maxima[0], extremes_.longest_square);
    agreement.maxima[1] = std::max(agreement.maxima[1], extremes_.any_shift);
  }

  /// Tells the ranks that get points how many entries come with them.
  void share_counts(std::span<const Peer> to, std::span<const Peer> from) {
    std::vector<int> destinations, sources;
    std::vector<std::int64_t> counts;
    for (const Peer& peer : to) {
      destinations.push_back(peer.rank);
      counts.push_back(starts_[peer.first + peer.rows] - starts_[peer.first]);
      to_.push_back({peer.rank, starts_[peer.first], counts.back()});
    }
    for (const Peer& peer : from) sources.push_back(peer.rank);
    counts.resize(std::max(to.size(), from.size()));
    context_.swap_with(destinations, sources, std::span(counts));
    for (std::size_t k = 0; k < sources.size(); ++k) from_.push_back({sources[k], arriving(), counts[k]});
  }

  std::int64_t message_bytes() const { return std::max(starts_.back(), arriving()) * rows_.entry_bytes(); }

  /// Raises `wanted` to hold the entries of so many arrivals. Returns false if the values are smaller than the list,
  /// or than that.
  bool fits(std::int64_t arrivals, RankCapacity& wanted) const {
    const ListFollower& has = rows_.memory.records.follower;
    const RankCapacity& list = context_.capacity;
    const std::int64_t rows = last_.rows + arrivals, entries = last_.entries + arriving();
    if (has.points >= std::max(rows, +list.points) && has.entries >= std::max(entries, list.points * list.width)) {
      return true;
    }
    wanted.points = std::max<std::int64_t>({wanted.points, rows, 1});
    wanted.width = std::max(+wanted.width, blocks_of(entries, std::max(+wanted.points, +list.points)));
    return false;
  }

  /// `agreed` has the extremes.
  void move(const Exec& exec, const Agreement& agreed) {
    launch(Queue<Exec>{exec}, "vicinal::migration::set_extremes", 1,
           SetAll<PairExtremes>{rows_.memory.records.extremes, {agreed.maxima[0], agreed.maxima[1]}});
    rows_.buffer = context_.send_buffer;
    launch(Queue<Exec>{exec}, "vicinal::migration::pack_history", rows_.leaving, PackHistory{rows_});
    context_.send(exec, to_, from_, rows_.entry_bytes(), 0);
    context_.receive(exec);
    rows_.buffer = context_.receive_buffer;
    launch(Queue<Exec>{exec}, "vicinal::migration::append_history", arriving(),
           AppendHistory{rows_, last_.entries, arriving()});
  }

 private:
  std::int64_t arriving() const { return MessageBuffer{nullptr, from_}.rows(); }

  RankContext<Exec>& context_;
  HistoryRows rows_;
  GrowingBlock<typename Exec::memory_space> scratch_;
  std::vector<std::int64_t> starts_;
  EntryGeneration last_;
  PairExtremes extremes_;
  std::vector<Peer> to_, from_;
};

}  // namespace vicinal::detail
