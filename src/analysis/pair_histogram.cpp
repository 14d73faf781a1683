#include <vicinal/analysis/pair_histogram.hpp>
#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/geometry/detail/capacity.hpp>
#include <vicinal/neighbors/callbacks.hpp>

#include "../core/check_sizes.hpp"
#include "../core/device_memory.hpp"
#include "../core/hardware/edge_tuning.hpp"
#include "../geometry/named_inputs.hpp"
#include "count_distances.hpp"

namespace vicinal::detail {
namespace {

template <class Exec>
std::size_t histogram_search_bytes(const PairHistogramCapacity& capacity) {
  return RadiusSearch<Exec>::bytes_needed({.points = capacity.points});
}

/// Skips the memory of the search, and takes that of the copies.
template <class Exec>
HistogramCopies take_histogram_copies(Arena& memory, const PairHistogramCapacity& capacity) {
  constexpr std::int64_t padding = 16;  // Keeps two copies out of one cache line.
  memory.take<char>(static_cast<std::int64_t>(histogram_search_bytes<Exec>(capacity)));
  const std::int64_t stride = capacity.bins + padding;
  const int copies = CopyChoice<Exec>::copies_within(edge_tuning::histogram_room(has_cpu_threads<Exec>) / stride);
  return {memory.take<std::int64_t>(copies * stride), stride, copies};
}

void check_histogram_points(const Points& points, const Cells& cells) {
  const auto refuse_if_given = [](const char* name, const ArrayArgument& argument, const char* reason) {
    if (argument.array.given()) refuse("points.", name, " is given, but a PairHistogram ", reason);
  };
  refuse_if_given("offsets", points.offsets, "takes one system; call it for each");
  refuse_if_given("batch", points.batch, "takes one system; call it for each");
  refuse_if_given("ids", points.ids, "counts all points alike; leave it out");
  refuse_if_given("types", points.types, "counts all points alike; leave it out");
  refuse_if_given("radii", points.radii, "counts all points alike; leave it out");
  if (const std::int64_t systems = systems_implied(nullptr, points, cells); systems != 1) {
    refuse("cells holds ", systems, " cells, but a PairHistogram takes one system; call it for each");
  }
}

}  // namespace

template <class Exec>
void CompiledPairHistogram<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  check_between("capacity.bins", capacity.bins, 1, most_histogram_bins);
  take_histogram_copies<Exec>(memory, capacity);
}

template <class Exec>
void CompiledPairHistogram<Exec>::prepare(const Exec& exec, Arena memory, const Capacity& capacity) {
  warm_up_this_file(exec);
  const HistogramCopies all = take_histogram_copies<Exec>(memory, capacity);
  launch(Queue<Exec>{exec}, "vicinal::pair_histogram::clear", all.copies * all.stride,
         SetAll<std::int64_t>{all.counts, 0});
}

template <class Exec>
RadiusSearch<Exec> CompiledPairHistogram<Exec>::search_in(const Exec& exec, const Owner& plan) {
  const UnmanagedView<Exec, char*> front(static_cast<char*>(workspace_of(plan).block()),
                                         histogram_search_bytes<Exec>(plan.capacity()));
  return RadiusSearch<Exec>(exec, {.points = plan.capacity().points}, front);
}

template <class Exec>
void CompiledPairHistogram<Exec>::run(const Exec& exec, const Owner& plan, const RadiusSearch<Exec>& search,
                                      const Points& points, const Cells& cells, const PairHistogramOptions& options,
                                      const IntegersOut& counts) {
  Arena memory = memory_for(exec, workspace_of(plan));
  check_histogram_points(points, cells);
  check_required(device_of(exec), "counts", counts.array, {any_extent}, "(bins)");
  if (counts.array.extent[0] < 1) refuse("counts has shape (0), but must have at least one bin");
  check_within_plan("counts", counts.array.extent[0], "bins", plan.capacity().bins);
  check_separate_outputs({{"counts", counts.array}}, named_inputs(nullptr, points, cells));

  // A half list is half the work, but only without ghosts does each of its pairs stand for two.
  const bool has_ghosts = points.owned.on_host || points.owned.array.given();
  const RadiusOptions searching{.cutoff = options.cutoff, .kind = has_ghosts ? ListKind::full : ListKind::half};
  const int bins = static_cast<int>(counts.array.extent[0]);
  const CopyChoice<Exec> choice(exec, take_histogram_copies<Exec>(memory, plan.capacity()));

  for_each_neighbor(exec, search.pairs(points, cells, searching),
                    CountDistance<CopyChoice<Exec>>{choice, bins, options.cutoff});
  launch(Queue<Exec>{exec}, "vicinal::pair_histogram::merge", bins,
         MergeHistogramCopies{choice.used, has_ghosts ? 1 : 2, counts.array, plan.status()});
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledPairHistogram<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
