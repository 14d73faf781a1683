#include <vicinal/clustering.hpp>
#include <vicinal/sampling.hpp>

#include "geometry.hpp"
#include "plan.hpp"

namespace vicinal::c {
namespace {

PerAxis per_axis(const RealsIn& reals) {
  PerAxis numbers;
  numbers.array = reals.array;
  return numbers;
}

/// The array, or else the number unless it is `absent`.
Count count_from(const Arrays::Any& array, std::int64_t number, bool absent) {
  if (!is_given(array.array)) return absent ? Count() : Count(number);
  if (number != 0) detail::refuse(array.name, " is given beside the number that it replaces; give only one");
  return array;
}

template <class Struct>
PackedEdges edges_from(const Arrays& in, const Struct& given) {
  return {in(given.i, "i"), in(given.j, "j"), in(given.size, "size"), in(given.offsets, "offsets")};
}

}  // namespace
}  // namespace vicinal::c

using namespace vicinal;

vicinal_result vicinal_sample_farthest(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* points,
                                       const vicinal_cell* cell, const vicinal_sampling* sampling) {
  return c::on_plan<FarthestPointSampling>(
      queue, plan, VICINAL_SAMPLING_PLAN, [&](const auto& exec, auto& sample, const c::Arrays& in) {
        const vicinal_sampling given = c::read_struct(sampling, "sampling");
        const SamplingOptions options{
            c::count_from(in(given.counts, "counts"), given.count, given.count == 0 && given.ratio != 0),
            given.ratio != 0 ? std::optional(given.ratio) : std::nullopt,
            c::count_from(in(given.starts, "starts"), given.start, given.start == 0), in(given.seed, "seed"),
            given.plain_product != 0};
        sample(exec, c::points_from(in, points), c::cells_from(in, cell), options,
               SampleList{in(given.indices, "indices"), in(given.distances, "distances"), in(given.offsets, "offsets"),
                          in(given.size, "size")});
      });
}

vicinal_result vicinal_grid_cluster(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* points,
                                    const vicinal_grid* grid) {
  return c::on_plan<GridClustering>(
      queue, plan, VICINAL_GRID_PLAN, [&](const auto& exec, auto& cluster, const c::Arrays& in) {
        const vicinal_grid given = c::read_struct(grid, "grid");
        if (given.voxel_size != 0) c::refuse_if_given(given.voxel_sizes, "voxel_sizes", "a grid with a voxel_size");
        const GridOptions options{
            c::is_given(given.voxel_sizes) ? c::per_axis(in(given.voxel_sizes, "voxel_sizes"))
                                           : PerAxis(given.voxel_size),
            c::per_axis(in(given.start, "start")),
            c::per_axis(in(given.end, "end")),
            given.half_open != 0 ? GridEnd::half_open : GridEnd::closed,
            given.compact != 0 ? VoxelIds::compact : VoxelIds::raw,
            given.in_points_type != 0 ? VoxelArithmetic::in_points_type : VoxelArithmetic::in_double};
        cluster(exec, c::points_from(in, points), options,
                GridOutput{in(given.ids, "ids"), in(given.groups, "groups"), in(given.offsets, "offsets")});
      });
}

vicinal_result vicinal_match_greedily(const vicinal_queue* queue, vicinal_plan* plan,
                                      const vicinal_matching* matching) {
  return c::on_plan<GreedyMatching>(
      queue, plan, VICINAL_MATCHING_PLAN, [&](const auto& exec, auto& match, const c::Arrays& in) {
        const vicinal_matching given = c::read_struct(matching, "matching");
        match(exec, c::edges_from(in, given), in(given.labels, "labels"),
              MatchingOptions{in(given.weights, "weights"), c::count_from(in(given.seed, "seed"), 0, false)});
      });
}

vicinal_result vicinal_walk_randomly(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_walks* walks) {
  return c::on_plan<RandomWalks>(queue, plan, VICINAL_WALK_PLAN,
                                 [&](const auto& exec, auto& walk, const c::Arrays& in) {
                                   const vicinal_walks given = c::read_struct(walks, "walks");
                                   WalkOptions options{given.p != 0 ? given.p : 1, given.q != 0 ? given.q : 1,
                                                       c::count_from(in(given.seed, "seed"), 0, false)};
                                   if (given.points != 0 || !c::is_given(given.offsets)) options.points = given.points;
                                   if (given.sort != 0) options.order = EdgeOrder::any;
                                   if (given.check_visited != 0) options.check = EdgeCheck::visited;
                                   walk(exec, c::edges_from(in, given), in(given.starts, "starts"),
                                        WalkOutput{in(given.nodes, "nodes"), in(given.edges, "edges")}, options);
                                 });
}

vicinal_result vicinal_count_graph_points(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_walks* walks,
                                          int64_t* points) {
  return c::on_plan<RandomWalks>(
      queue, plan, VICINAL_WALK_PLAN, [&](const auto& exec, auto& walk, const c::Arrays& in) {
        c::required(points, "points") = 0;
        const vicinal_walks given = c::read_struct(walks, "walks");
        *points = walk.count_points(exec, c::edges_from(in, given), in(given.starts, "starts"));
      });
}

vicinal_result vicinal_sample_edges(const vicinal_queue* queue, vicinal_plan* plan,
                                    const vicinal_edge_sampling* sampling) {
  return c::on_plan<EdgeSampling>(
      queue, plan, VICINAL_EDGE_SAMPLING_PLAN, [&](const auto& exec, auto& sample, const c::Arrays& in) {
        plan->total = {};
        const vicinal_edge_sampling given = c::read_struct(sampling, "sampling");
        EdgeSamplingOptions options{{}, {}, c::count_from(in(given.seed, "seed"), 0, false)};
        if (given.count != 0 || given.ratio == 0) options.count = given.count;
        if (given.ratio != 0) options.ratio = given.ratio;
        const EdgeSamplingOutput output{in(given.edges, "edges"), in(given.offsets, "offsets"), in(given.size, "size")};
        sample(exec, in(given.row_offsets, "row_offsets"), in(given.starts, "starts"), options, output);
        plan->total = {output.size.array.data, output.size.array.element_size == 8};
      });
}
