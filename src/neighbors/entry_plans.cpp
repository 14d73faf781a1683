// PairValues and SpecialPairs. They share a file because they follow a Verlet list in the same way.

#include <algorithm>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/neighbors/pair_values.hpp>
#include <vicinal/neighbors/special_pairs.hpp>

#include "../core/check_sizes.hpp"
#include "classify_pairs.hpp"
#include "follow_list.hpp"

namespace vicinal::detail {
namespace {

std::int64_t checked_entry_count(const VerletCapacity& capacity) {
  check_between("capacity.points", capacity.points, 0, INT32_MAX);
  check_between("capacity.width", capacity.width, 0, INT32_MAX);
  check_between("capacity.points times capacity.width", capacity.points * capacity.width, 0, end_of_chain);
  return capacity.points * capacity.width;
}

/// The index kernel of PairValues. Rows take their room in any order, which no result depends on.
struct RecordPairs {
  PairRecords records;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const ListFollower& follower = records.follower;
    if (!follower.begin_index(item)) return;
    const int i = static_cast<int>(item);
    EntryRefresh& refresh = follower.state->next;
    const std::int64_t length = follower.rows.length(i), first = Kokkos::atomic_fetch_add(&refresh.now.entries, length);
    records.ranges[refresh.now.side * follower.points + i] = {static_cast<std::uint32_t>(first),
                                                              static_cast<std::uint32_t>(length)};
    PairRecord* const row = records.row(refresh.now, i).records;

    std::int64_t count = 0;
    double longest = 0;
    bool shifted = false;
    follower.rows.each(i, [&](const VerletRows::Entry& entry) {
      PairRecord record{
          follower.id_of(entry.j), {}, static_cast<std::uint32_t>(entry.number), end_of_chain, end_of_chain};
      for (int a = 0; a < 3; ++a) {
        record.components[a] = static_cast<float>(entry.vector[a]);
        shifted = shifted || entry.shift[a] != 0;
      }
      row[count++] = record;
      longest = Kokkos::max(longest, entry.square);
    });
    for (std::uint32_t k = 0; k < length; ++k) {
      std::uint32_t& head = row[bucket_of_id(row[k].other_id, length)].head;
      row[k].next = head;
      head = k;
    }
    raise_atomically(&records.extremes->longest_square, Kokkos::bit_cast<std::int64_t>(longest));
    if (shifted) raise_atomically(&records.extremes->any_shift, 1);
  }
};

struct ResetPairExtremes {
  PairExtremes* extremes;
  VICINAL_INLINE void operator()(std::int64_t /*item*/) const { *extremes = {}; }
};

struct CopyPairState {
  PairRecords to, from;

  VICINAL_INLINE void operator()(std::int64_t /*item*/) const {
    *to.follower.state = *from.follower.state;
    to.follower.state->done.settings = 0;  // The fingerprints are not copied, so the next update has to refresh.
    *to.extremes = *from.extremes;
  }
};

struct SpecialMemory {
  ListFollower follower;
  std::uint8_t* classes;

  SpecialMemory(Arena& memory, const VerletCapacity& capacity)
      : follower(memory, capacity), classes(memory.take<std::uint8_t>(follower.entries)) {}
};

struct ResetSpecialClasses {
  std::uint8_t* classes;
  VICINAL_INLINE void operator()(std::int64_t k) const { classes[k] = 0; }
};

}  // namespace

ListFollower::ListFollower(Arena& memory, const VerletCapacity& capacity)
    : points(std::max<std::int64_t>(capacity.points, 1)),
      entries(checked_entry_count(capacity)),
      state(memory.take<FollowerState>(1)),
      fingerprints(memory.take<std::uint64_t>(points)),
      heads(memory.take<std::int64_t>(2 * points)),
      links(memory.take<RowsById::Link>(2 * points)) {}

template <class Exec>
void CompiledPairRecords<Exec>::prepare(const Exec& exec, const PairRecords& records) {
  warm_up_this_file(exec);
  launch(Queue<Exec>{exec}, "vicinal::pair_values::reset_points", records.follower.points,
         ResetFollower{records.follower});
  launch(Queue<Exec>{exec}, "vicinal::pair_values::reset_extremes", 1, ResetPairExtremes{records.extremes});
}

template <class Exec>
void CompiledPairRecords<Exec>::copy(const Exec& exec, const PairRecords& to, const PairRecords& from) {
  const ListFollower &mine = to.follower, &theirs = from.follower;
  if (mine.state == theirs.state) refuse("other is this plan itself; copy from another plan");
  if (theirs.points > mine.points || theirs.entries > mine.entries) {
    refuse("the values have room for ", theirs.points, " points and ", theirs.entries,
           " entries, but the new capacity only for ", mine.points, " and ", mine.entries,
           "; make it at least as large");
  }
  // A generation knows its own number of buckets, so its hash table can be copied as it is.
  const char* const label = "vicinal::pair_values::copy_pairs";
  launch(Queue<Exec>{exec}, label, 1, CopyPairState{to, from});
  copy_both_sides(exec, label, mine.heads, mine.points, theirs.heads, theirs.points);
  copy_both_sides(exec, label, mine.links, mine.points, theirs.links, theirs.points);
  copy_both_sides(exec, label, to.ranges, mine.points, from.ranges, theirs.points);
  copy_both_sides(exec, label, to.records, mine.entries, from.records, theirs.entries);
}

template <class Exec>
void CompiledPairRecords<Exec>::index(const Exec& exec, PairRecords& records, const VerletList<Exec>& list,
                                      const Array& ids, Status status) {
  if (stored_rows(exec, list).migrates) {
    refuse(
        "list belongs to a DistributedVerletList, whose points would leave their values behind; pass the PairValues "
        "among the views of its update instead");
  }
  ListFollower& follower = records.follower;
  attach_list(exec, follower, list, ids, status);
  watch_followed_list(exec, "vicinal::pair_values::watch", follower, OnlyIds{});
  launch(Queue<Exec>{exec, ListFollower::gate(&follower.state->index_gate)}, "vicinal::pair_values::index",
         follower.row_items(), RecordPairs{records});
}

template <class Exec>
void CompiledSpecialPairs<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  const SpecialMemory scratch(memory, capacity);
}

template <class Exec>
void CompiledSpecialPairs<Exec>::prepare(const Exec& exec, Arena memory, const Capacity& capacity) {
  warm_up_this_file(exec);
  const auto [follower, classes] = SpecialMemory(memory, capacity);
  launch(Queue<Exec>{exec}, "vicinal::special_pairs::reset_points", follower.points, ResetFollower{follower});
  launch(Queue<Exec>{exec}, "vicinal::special_pairs::reset_pairs", follower.entries, ResetSpecialClasses{classes});
}

template <class Exec>
void CompiledSpecialPairs<Exec>::update(const Exec& exec, const Owner& plan, const VerletList<Exec>& list,
                                        const SpecialTable& table) {
  Arena arena = memory_for(exec, workspace_of(plan));
  SpecialMemory memory(arena, plan.capacity());
  ListFollower& follower = memory.follower;
  attach_list(exec, follower, list, table.ids.array, plan.status());
  if (table.ids.array.given() && stored_rows(exec, list).splits_ghosts) {
    refuse("table.ids names ghosts, but the half list was updated without them; pass them as Points::ids too");
  }
  const Device device = device_of(exec);
  const Array &partners = table.partners.array, &classes = table.classes.array;
  check_required(device, "table.partners", partners, {any_extent, any_extent}, "(rows, width)");
  check_required(device, "table.classes", classes, {partners.extent[0], partners.extent[1]}, "(rows, width)");
  stored_rows(exec, list).shape.check_room("table.partners", partners.extent[0]);

  const SpecialRows rows{partners, classes, std::min(partners.extent[0], follower.most_rows), partners.extent[1]};
  watch_followed_list(exec, "vicinal::special_pairs::watch", follower, rows);
  launch(Queue<Exec>{exec, ListFollower::gate(&follower.state->index_gate)}, "vicinal::special_pairs::index",
         follower.row_items(), IndexRowIds{follower});
  launch(Queue<Exec>{exec, ListFollower::gate(&follower.state->fill_gate)}, "vicinal::special_pairs::classify",
         follower.row_items(), ClassifyPairs{follower, rows, list.capacity().points, memory.classes});
}

template <class Exec>
SpecialPairsHandle CompiledSpecialPairs<Exec>::handle(const Owner& plan) {
  Arena memory(workspace_of(plan).block());
  memory.take<StatusReport>(1);
  return SpecialPairsHandle(SpecialMemory(memory, plan.capacity()).classes);
}

#define VICINAL_INSTANTIATE(Exec)            \
  template struct CompiledPairRecords<Exec>; \
  template struct CompiledSpecialPairs<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
