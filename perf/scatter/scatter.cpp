// Scatter with an int64 index, as BACKEND/scatter/WORKLOAD/OPERATION. Each result is checked on a few groups.
// `floor_bytes` counts each input and output once, and the index only where the operation is given it.

#include <benchmark/benchmark.h>

#include <Kokkos_Core.hpp>
#include <memory>
#include <string>
#include <vector>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/scatter.hpp>

#include "scatter/inputs.hpp"
#include "scatter/run.hpp"
#include "timing.hpp"

namespace vicinal::perf {
namespace {

using ScatterOperations = std::vector<std::string>;

/// The arrays of the workload that ran last. They take longer to make than a case takes to run.
struct LastScatterRun {
  std::string name;
  std::shared_ptr<void> run;
};

template <class Exec, class T>
void register_scatter_workload(LastScatterRun& last, const std::string& workload, const ScatterShape& shape,
                               const ScatterOperations& operations) {
  const std::string prefix = std::string(Exec::name()) + "/scatter/" + workload + "/";
  for (const std::string& operation : operations) {
    const bool needs_order =
        operation == "plan_offsets" || operation == "sum_by_index" || operation.starts_with("segment");
    if (needs_order && !shape.is_sorted()) continue;
    if (operation.starts_with("atomic") && sizeof(T) == 2) continue;
    register_timed(prefix + operation, [&last, prefix, shape, operation](benchmark::State& state) {
      if (last.name != prefix) {
        last.run.reset();
        last.run = std::make_shared<ScatterRun<Exec, T>>(shape);
        last.name = prefix;
      }
      static_cast<ScatterRun<Exec, T>*>(last.run.get())->measure(state, operation);
    });
  }
}

template <class Exec>
void register_scatter_workloads(LastScatterRun& last) {
  const ScatterOperations all = {"plan",          "plan_offsets", "sum",           "sum_by_index",     "mean",
                                 "max",           "variance",     "softmax",       "softmax_backward", "gather",
                                 "atomic_sum",    "atomic_max",   "atomic_gather", "mean_backward",    "segment_sum",
                                 "segment_gather"};
  const ScatterOperations few = {"plan", "sum", "max", "softmax", "gather", "atomic_sum", "segment_sum"};
  const auto narrow = [](IndexOrder order) { return ScatterShape{1 << 25, 1, 1 << 19, order}; };
  const auto wide = [](IndexOrder order, bool left = false) { return ScatterShape{1 << 22, 64, 1 << 17, order, left}; };
  const auto add = &register_scatter_workload<Exec, float>;

  add(last, "narrow_sorted", narrow(IndexOrder::sorted), all);
  add(last, "narrow_random", narrow(IndexOrder::random), all);
  add(last, "narrow_skewed", narrow(IndexOrder::skewed), all);
  add(last, "wide_sorted", wide(IndexOrder::sorted), all);
  add(last, "wide_random", wide(IndexOrder::random), all);
  add(last, "wide_skewed", wide(IndexOrder::skewed), all);

  register_scatter_workload<Exec, BFloat16>(last, "wide_sorted_bfloat16", wide(IndexOrder::sorted), few);
  register_scatter_workload<Exec, double>(last, "wide_sorted_double", wide(IndexOrder::sorted), few);
  add(last, "wide_sorted_left", wide(IndexOrder::sorted, true), few);
  add(last, "vectors_sorted", {1 << 24, 3, 1 << 18, IndexOrder::sorted}, few);
  add(last, "vectors_random", {1 << 24, 3, 1 << 18, IndexOrder::random}, few);
  add(last, "tiny_groups", {1 << 25, 1, 1 << 24, IndexOrder::sorted}, few);
  add(last, "one_group", {1 << 25, 1, 1, IndexOrder::sorted}, few);
  add(last, "four_groups", {1 << 22, 1, 4, IndexOrder::cyclic}, few);
  add(last, "small", {20'000, 128, 1'000, IndexOrder::random}, few);
  add(last, "small_messages", {20'000, 64, 1'000, IndexOrder::random}, few);
  add(last, "small_forces", {500'000, 3, 10'000, IndexOrder::random}, few);
}

}  // namespace

void register_scatter() {
  static LastScatterRun last;
  Kokkos::push_finalize_hook([] { last.run.reset(); });
#define VICINAL_REGISTER_SCATTER(Exec) register_scatter_workloads<Exec>(last);
  VICINAL_FOR_EACH_SPACE(VICINAL_REGISTER_SCATTER)
}

}  // namespace vicinal::perf
