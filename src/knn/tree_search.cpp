#include <algorithm>
#include <cmath>

#include <vicinal/core/hardware/spaces.hpp>

#include "group_search.hpp"
#include "row_search.hpp"

// Chooses and launches the kernels that search the trees. For k up to 32, GroupSearch finds most rows in float, and
// DeferredRows then finds the rest in double. For larger k, LongRows finds every row in double.
namespace vicinal::detail::knn {
namespace {

/// Gives each task up to 2^task_bits queries. There is also at least one task for every 256 rows of the output, since
/// the tasks clear the rows that have no query.
TreeJob cut_into_tasks(TreeJob job, int task_bits) {
  job.task_bits = task_bits;
  job.tasks = std::max(job.forest.ranges.tasks(job.queries, task_bits), (job.rows.list.rows >> 8) + 1);
  return job;
}

/// By how much to enlarge the typical square of the k-th neighbour, so that it nearly always holds k points. This adds
/// 2.2 standard deviations of a Poisson count to the volume.
double safety_factor_for(int k) { return std::pow(1 + 2.2 / std::sqrt(k), 2.0 / 3); }

}  // namespace

template <class Exec>
void search_trees(const Exec& exec, TreeJob job) {
  constexpr bool warp = has_warps<Exec>;
  const Queue<Exec> queue{exec};
  const int k = job.criteria.k, queries = job.queries.most_live;
  if (k > DeferredRows::chunk) {
    job = cut_into_tasks(job, long_row_task_bits(warp, queries));
    const LongRows kernel{{job}, safety_factor_for(std::min(k, LongRows::chunk))};
    return launch_lanes(queue, "vicinal::knn::long_rows", job.tasks, kernel);
  }

  job = cut_into_tasks(job, group_task_bits(warp));
  const auto search = [&](const auto& kernel) { launch_lanes(queue, "vicinal::knn::groups", job.tasks, kernel); };
  if (k == 1) {
    search(GroupSearch<1>{job});
  } else if (k <= 8) {
    search(GroupSearch<8>{job});
  } else if (k <= 16) {
    search(GroupSearch<16>{job});
  } else {
    search(GroupSearch<32>{job});
  }
  job.tasks = deferred_tasks(warp, queries);
  launch_lanes(queue, "vicinal::knn::deferred_rows", job.tasks, DeferredRows{{job}});
}

template <class Exec>
void warm_up_tree_search(const Exec& exec) {
  warm_up_this_file(exec);
}

#define VICINAL_INSTANTIATE(Exec)                   \
  template void search_trees(const Exec&, TreeJob); \
  template void warm_up_tree_search(const Exec&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail::knn
