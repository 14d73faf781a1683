#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/detail/random.hpp>
#include <vicinal/core/detail/workspace.hpp>
#include <vicinal/core/status.hpp>
#include <vicinal/neighbors/verlet_rows.hpp>

// What the plans share that hold something for each entry of a Verlet list, and refresh it when the list is rebuilt.
// An update of such a plan is three kernels:
//   watch   always runs, and opens the first gate if the list was rebuilt or an input has changed;
//   index   puts the rows into a hash table by id, and opens the second gate;
//   fill    reads that table, writes something for each entry, and shuts the first gate.
// There are two gates because a kernel cannot shut the one that its own threads are still reading.
//
// What one refresh writes is a generation. There is room for two, so that a refresh can read the last sound one.
namespace vicinal::detail {

/// Ends a chain of a hash table.
inline constexpr std::uint32_t end_of_chain = UINT32_MAX;

/// There are at most 2^32 buckets.
VICINAL_INLINE std::int64_t bucket_of_id(std::int64_t id, std::int64_t buckets) {
  return static_cast<std::int64_t>((mix_bits(id) >> 32) * buckets >> 32);
}

struct EntryGeneration {
  std::int64_t base = 1, buckets = 1;  ///< Of its RowsById.
  int side = 0;                        ///< Which of the two buffers holds it.
  bool half = false;                   ///< Whether the list was a half list.
  int rows = 0;                        ///< In its RowsById.
  std::int64_t entries = 0;            ///< For an index kernel that hands out room.
};

/// A chained hash table. The head of a bucket holds `base` plus its first row. Each generation has a higher base than
/// all heads before it, so the table never needs clearing.
struct RowsById {
  struct Link {
    std::int64_t id;
    std::uint32_t next;
  };

  std::int64_t* heads;
  Link* links;  ///< By row.
  std::int64_t buckets, base;

  VICINAL_INLINE void insert(std::int64_t id, int row) const {
    links[row] = {id, row_of(Kokkos::atomic_exchange(heads + bucket_of_id(id, buckets), base + row))};
  }

  /// A row other than `except` that has this id, or -1.
  VICINAL_INLINE int find(std::int64_t id, int except = -1) const {
    for (std::uint32_t k = row_of(heads[bucket_of_id(id, buckets)]); k != end_of_chain; k = links[k].next) {
      if (const auto row = static_cast<int>(k); row != except && links[k].id == id) return row;
    }
    return -1;
  }

 private:
  VICINAL_INLINE std::uint32_t row_of(std::int64_t head) const {
    return head >= base ? static_cast<std::uint32_t>(head - base) : end_of_chain;
  }
};

struct EntryRefresh {
  EntryGeneration now, before;  ///< `before` is the latest one that met no fault.
  std::int64_t next_base = 2;
  std::uint64_t list = 0;  ///< Its identity.
  VerletStatistics statistics;
  std::uint64_t settings = 0;  ///< A fingerprint of the host's arguments.
  bool list_failed = false;    ///< Whether the list's rebuild met a fault, so that pairs may be missing.
};

struct FollowerState {
  EntryRefresh done, next;
  std::int64_t faulty_base = 0;  ///< That of the last generation that recorded a fault.
  int index_gate = 0, fill_gate = 0;

  VICINAL_INLINE bool is_faulty() const { return faulty_base == done.now.base; }

  /// The generation that the refresh after a rebuild will read.
  VICINAL_INLINE EntryGeneration& last_sound() { return is_faulty() || done.list_failed ? done.before : done.now; }
};

struct ListFollower {
  std::int64_t points, entries;  ///< The plan's capacity. There is room for at least one point.
  FollowerState* state;
  std::uint64_t* fingerprints;  ///< Of each point's inputs.
  std::int64_t* heads;          ///< (2, points)
  RowsById::Link* links;        ///< (2, points)

  // The arguments of an update.
  VerletRows rows = {};
  const std::uint64_t* list_identity = nullptr;
  const int* list_usable = nullptr;
  Strided ids = {};
  std::int64_t id_count = 0, most_rows = 0;
  bool half = false;
  Status status = {};

  /// Throws InvalidArgument for a capacity past the limits.
  ListFollower(Arena& memory, const VerletCapacity& capacity);

  std::int64_t row_items() const { return most_rows > 0 ? most_rows : 1; }
  static Gate gate(int* flag) { return Gate(Strided{flag, {}, sizeof(int)}); }

  VICINAL_INLINE RowsById rows_by_id(const EntryGeneration& generation) const {
    return {heads + generation.side * points, links + generation.side * points, generation.buckets, generation.base};
  }

  /// Records a fault if the ids end before the point.
  VICINAL_INLINE std::int64_t id_of(int point) const {
    if (!ids.given()) return point;
    if (point < id_count) return ids.integer(point);
    fail_for_need(Fault::too_few_ids, point + 1);
    return INT64_MIN + point;
  }

  /// The first step of the index kernel. Returns whether the item is a live row.
  VICINAL_INLINE bool begin_index(std::int64_t item) const {
    if (item == 0) state->fill_gate = 1;
    if (item >= rows.size()) return false;
    rows_by_id(state->next.now).insert(id_of(static_cast<int>(item)), static_cast<int>(item));
    return true;
  }

  /// The first step of the fill kernel, which likewise returns whether the item is a live row.
  VICINAL_INLINE bool begin_fill(std::int64_t item) const {
    if (item == 0) {
      state->done = state->next;
      state->index_gate = 0;
    }
    return item < rows.size();
  }

  /// In the fill kernel: whether no other row has this one's id. Records a fault if one has.
  VICINAL_INLINE bool check_unique(int i) const {
    const bool unique = rows_by_id(state->next.now).find(id_of(i), i) < 0;
    if (!unique) fail(Fault::duplicate_id, i);
    return unique;
  }

  /// Records a fault. The next update then refreshes again, from the same generation as this one.
  VICINAL_INLINE void fail(Fault fault, int row) const {
    status.record_offender(fault, row);
    Kokkos::atomic_store(&state->faulty_base, state->next.now.base);
  }

  VICINAL_INLINE void fail_for_need(Fault fault, std::int64_t needed) const {
    status.record_need(fault, needed);
    Kokkos::atomic_store(&state->faulty_base, state->next.now.base);
  }
};

}  // namespace vicinal::detail
