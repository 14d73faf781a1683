#pragma once

#include <vector>

#include <vicinal/core/detail/radix_sort.hpp>

#include "history_mover.hpp"

namespace vicinal::detail {

/// What a Verlet list adds to a migration.
template <class Exec>
struct ListMigration {
  std::span<const History<Exec>> histories;

  /// If not 0, capacity.bytes_per_point need only be this. Few points migrate, so wider rows count as several.
  std::int64_t bytes_per_point = 0;
};

/// The migration of a Migration or a DistributedVerletList.
template <class Exec>
class Migrator {
 public:
  Migrator(RankContext<Exec>& context, Arena& memory)
      : context_(context),
        destinations_(memory.take<int>(context.capacity.points)),
        holes_(memory.take<int>(context.capacity.points + 1)),
        scan_(memory, context.capacity.points, has_warps<Exec>),
        sort_(memory, context.capacity.points, has_warps<Exec>) {}

  /// Collective.
  void run(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t& owned,
           Fields fields, const ListMigration<Exec>& list = {});

 private:
  /// Sets `leaving_` and the rows for each rank. Returns the points that leave, in the order of their ranks.
  const int* list_outgoing(const Exec& exec, const Domain& domain, const RankPoints& points, std::int64_t owned,
                           std::vector<int>& rows_by_rank);

  RankContext<Exec>& context_;
  int* destinations_;  ///< First the new owner of each point, and later the targets of FillHoles.
  int* holes_;         ///< The number of points that leave, and then those points in rising order.
  Scan scan_;
  RadixSort sort_;
  GrowingBlock<typename Exec::memory_space> tables_;
  int leaving_ = 0;
};

}  // namespace vicinal::detail
