#include <algorithm>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/sampling/farthest_points.hpp>

#include "../geometry/named_inputs.hpp"
#include "../neighbors/packed_list.hpp"
#include "feature_samples.hpp"
#include "take_samples.hpp"

// The host side of farthest-point sampling. It counts each system's samples, scans the counts into offsets, and
// launches a team for each system. Up to three dimensions the team searches trees of bounding boxes (take_samples.hpp),
// and above that it tests every point (feature_samples.hpp).
namespace vicinal::detail {
namespace sampling {
namespace {

BinCapacity sizes_of(const SamplingCapacity& capacity) { return {capacity.points, 0, capacity.systems}; }

/// Whether the systems have at most 128 points on average. One warp then samples each, and can also sort it.
bool has_small_systems(const GeometryInput& input) {
  return input.points.most_live <= std::int64_t{input.systems} << 7;
}

struct Memory {
  BoxForest forest;
  MinDistanceMemory distances;
  std::int64_t* starts;
  Scan scan;

  // Teams of several warps have fewer than 2048 trees in all: see team_bits_for.
  Memory(Arena& memory, const BinCapacity& capacity, bool warp)
      : forest(memory, capacity, warp, warp ? 2048 : 0),
        distances{memory.take<double>(capacity.points), memory.take<Farthest>(forest.all_boxes)},
        starts(memory.take<std::int64_t>(capacity.systems + 1)),
        scan(memory, capacity.systems, warp) {}
};

bool is_given(const Count& number) { return number.on_host || number.array.given(); }

BySystem by_system(const Device& device, const char* name, const Count& number, std::int64_t systems) {
  Array array = number.array;
  if (array.rank > 0 && array.extent[0] != 1) {
    check_optional(device, name, array, {systems}, "(systems)");
  } else {
    check_optional_scalar(device, name, array);
    array.byte_stride[0] = 0;
  }
  return {array, number.on_host.value_or(0)};
}

Request check_request(const Device& device, const SamplingOptions& options, const GeometryInput& input) {
  const bool counted = is_given(options.count) || (input.systems == 0 && options.count.array.rank > 0);
  if (counted == options.ratio.has_value()) refuse("a sampling needs either options.count or options.ratio");
  if (options.ratio && !(*options.ratio >= 0 && *options.ratio <= 1)) {
    refuse("ratio is ", *options.ratio, ", but must lie between 0 and 1, since no point is sampled twice");
  }
  if (is_given(options.start) && is_given(options.seed)) refuse("start and seed are both given; pass one of them");
  check_optional_scalar(device, "seed", options.seed.array);

  const PointInput& set = input.points;
  const Request request{by_system(device, "count", options.count, input.systems),
                        by_system(device, "start", options.start, input.systems),
                        by_system(device, "seed", options.seed, input.systems),
                        options.ratio.value_or(-1),
                        is_given(options.seed),
                        set.batched() && options.count.array.extent[0] == 1,
                        options.plain_product && !set.positions.array.wide(),
                        options.plain_product ? 0 : 0x1p-50};
  const std::int64_t count = request.count.on_host, start = request.start.on_host;
  if (count < 0 || (count > set.most_live && !(set.batched() && set.most_live == 0))) {
    refuse("count is ", count, ", but must lie between 0 and the ", set.most_live, " points");
  }
  if (start < 0 || (start > 0 && start >= set.most_live)) {
    refuse("start is ", start, ", but must be one of the ", set.most_live, " points");
  }
  return request;
}

ListOutput check_list(const Device& device, const SampleList& list, const NamedArrays& inputs, std::int64_t systems,
                      bool only_counts) {
  if (!only_counts) check_required(device, "list.indices", list.indices.array, {any_extent}, "(capacity)");
  const std::int64_t capacity = list.indices.array.extent[0];
  check_optional(device, "list.distances", list.distances.array, {capacity}, "(capacity)");
  check_optional(device, "list.offsets", list.offsets.array, {systems + 1}, "(systems + 1)");
  check_optional_scalar(device, "list.size", list.size.array);
  check_separate_outputs({{"list.indices", list.indices.array},
                          {"list.distances", list.distances.array},
                          {"list.offsets", list.offsets.array},
                          {"list.size", list.size.array}},
                         inputs);

  ListOutput output;
  output.shape = only_counts ? ListShape::counts : ListShape::packed;
  output.j = packed(list.indices.array);
  output.distances = packed(list.distances.array);
  output.offsets = list.offsets.array;
  output.size = list.size.array;
  output.rows = systems;
  output.capacity = only_counts ? INT64_MAX : capacity;
  return output;
}

template <class Exec>
void begin_features(const Queue<Exec>& queue, const SystemRanges& ranges, const PointInput& set, double* distances) {
  launch(queue, "vicinal::farthest_points::begin", 1, BeginRanges<BeginFeatureDistances>{ranges, set, set, INT64_MAX});
  launch(queue, "vicinal::farthest_points::read_systems", ranges.systems, ReadSystems{ranges, set});
  launch(queue, "vicinal::farthest_points::read_points", set.most_live, BeginFeatureDistances{ranges, set, distances});
}

}  // namespace
}  // namespace sampling

template <class Exec>
void CompiledSampling<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  check_capacity(sampling::sizes_of(capacity));
  const sampling::Memory scratch(memory, sampling::sizes_of(capacity), has_warps<Exec>);
}

template <class Exec>
void CompiledSampling<Exec>::prepare(const Exec& exec, Arena memory, const Capacity& capacity) {
  warm_up_this_file(exec);
  warm_up_packed_lists(exec);
  prepare_forest(exec, sampling::Memory(memory, sampling::sizes_of(capacity), has_warps<Exec>).forest);
}

template <class Exec>
void CompiledSampling<Exec>::run(const Exec& exec, const Plan<Exec, CompiledSampling>& plan, const Points& points,
                                 const Cells& cells, const SamplingOptions& options, const SampleList& list,
                                 bool only_counts) {
  Arena arena = memory_for(exec, workspace_of(plan));
  const Device device = device_of(exec);
  const BinCapacity capacity = sampling::sizes_of(plan.capacity());
  if (const Array& x = points.positions.array; x.extent[1] > most_dimensions) {
    refuse("points.positions has shape ", shape_of(x), ", but must be (n, d) with d from 1 to ", most_dimensions);
  }
  if (sampling::is_given(points.owned)) refuse("points.owned is given, but a sampling has no ghosts; set points.count");
  const GeometryInput input = check_sets(device, capacity, nullptr, points, cells, most_dimensions);
  const bool in_space = input.points.positions.dimensions <= 3;
  if (in_space) {
    check_periodicity(input);
  } else {
    check_not_periodic(input);
  }
  const sampling::Request request = sampling::check_request(device, options, input);
  NamedArrays inputs = named_inputs(nullptr, points, cells);
  inputs.add({{"count", options.count.array}, {"start", options.start.array}, {"seed", options.seed.array}});
  const ListOutput output = sampling::check_list(device, list, inputs, input.systems, only_counts);

  const sampling::Memory memory(arena, capacity, has_warps<Exec>);
  BoxForest forest = memory.forest;
  forest.ranges.systems = input.systems;
  forest.ranges.status = plan.status();
  forest.team_bits = team_bits_for(has_warps<Exec>, input.points.most_live, input.systems);
  const Queue<Exec> queue{exec};
  if (in_space) {
    build_forest(exec, forest, input, INT64_MAX, INT32_MAX, has_warps<Exec> && sampling::has_small_systems(input));
  } else {
    sampling::begin_features(queue, forest.ranges, input.points, memory.distances.by_slot);
  }
  launch(queue, "vicinal::farthest_points::count", input.systems,
         sampling::CountSamples{forest.ranges, request, memory.starts});
  launch(queue, "vicinal::farthest_points::systems", 1, sampling::CountSystems{forest.ranges});
  const RowStarts starts{&forest.ranges.state->rows, memory.starts};
  finish_packed_list(queue, output, starts, memory.scan, input.systems, false, plan.status());
  if (only_counts) return;

  const sampling::SampleOutput samples{memory.starts, list.indices.array, list.distances.array, output.capacity};
  const auto take = [&](const auto& kernel) {
    launch_teams(queue, "vicinal::farthest_points::sample", input.systems, 1 << forest.team_bits, kernel);
  };
  if (in_space) return take(sampling::TakeSamples{forest, memory.distances, input.points, request, samples});
  const Positions& x = input.points.positions;
  if (x.array.wide())
    return take(sampling::TakeFeatureSamples<double>{forest.ranges, memory.distances.by_slot, x, request, samples});
  take(sampling::TakeFeatureSamples<float>{forest.ranges, memory.distances.by_slot, x, request, samples});
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledSampling<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
