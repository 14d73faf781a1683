#include <vicinal/knn.hpp>
#include <vicinal/neighbors.hpp>

#include "geometry.hpp"
#include "options.hpp"
#include "plan.hpp"

namespace vicinal::c {
namespace {

using detail::AnyOutput;

Metric metric_from(std::int64_t cosine) { return cosine != 0 ? Metric::cosine : Metric::euclidean; }

std::optional<Points> queries_from(const Arrays& in, const vicinal_points* queries) {
  if (queries == nullptr) return std::nullopt;
  return points_from(in, queries, "queries");
}

/// From (rows, ...) to (rows, 1, ...).
void insert_width(vicinal_array& array) {
  if (!is_given(array) || array.rank < 1 || array.rank > 2) return;
  array.shape[2] = std::exchange(array.shape[1], 1);
  array.strides[2] = array.strides[1];
  array.strides[1] = array.strides[0];
  ++array.rank;
}

/// Calls run(exec, output, already_counted), and keeps it for vicinal_store_counted if it only counted.
template <class Exec, class Run>
void put_out(const Exec& exec, vicinal_plan& plan, const AnyOutput& output, const Run& run) {
  run(exec, output, false);
  const auto* const counts = std::get_if<NeighborCounts>(&output);
  if (counts == nullptr || !counts->total.array.given()) return;
  plan.total = {counts->total.array.data, counts->total.array.element_size == 8};
  plan.store_counted = [run](const vicinal_queue& queue, const AnyOutput& list) {
    run(std::get<Exec>(queue.exec), list, true);
  };
}

vicinal_result search_features(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* queries,
                               const vicinal_points* points, const vicinal_cell* cell,
                               const vicinal_radius_options* options, const vicinal_list* list) {
  return on_plan<FeatureRadiusSearch>(
      queue, plan, VICINAL_FEATURE_RADIUS_PLAN, [&]<class Exec>(const Exec& exec, auto& search, const Arrays& in) {
        const vicinal_radius_options given = read_struct(options, "options");
        if (cell != nullptr || given.filter != nullptr || is_given(given.gate)) {
          detail::refuse("a feature search takes no cell, filter or gate; use a VICINAL_RADIUS_PLAN for those");
        }
        const RadiusOptions common = options_from(in, given);
        if (common.order == RowOrder::sorted && common.max_neighbors && common.keep == Keep::nearest) {
          detail::refuse("sorted is set, but a feature search gives truncated rows nearest first");
        }
        const FeatureRadiusOptions wanted{common.cutoff,   metric_from(given.cosine), common.kind,
                                          common.self,     common.max_neighbors,      common.keep,
                                          common.max_pairs};
        const detail::KnnSets sets{queries_from(in, queries), points_from(in, points)};
        put_out(exec, *plan, output_from(in, list),
                [&search, sets, wanted](const Exec& on, const AnyOutput& output, bool counted) {
                  detail::CompiledFeatureRadius<Exec>::run(on, search, sets, wanted, output, counted);
                });
      });
}

}  // namespace
}  // namespace vicinal::c

using namespace vicinal;

vicinal_result vicinal_radius_search(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* queries,
                                     const vicinal_points* points, const vicinal_cell* cell,
                                     const vicinal_radius_options* options, const vicinal_list* list) {
  if (plan != nullptr && plan->kind == VICINAL_FEATURE_RADIUS_PLAN) {
    return c::search_features(queue, plan, queries, points, cell, options, list);
  }
  return c::on_plan<RadiusSearch>(
      queue, plan, VICINAL_RADIUS_PLAN, [&]<class Exec>(const Exec& exec, auto& search, const c::Arrays& in) {
        const vicinal_radius_options given = c::read_struct(options, "options");
        if (given.cosine != 0) detail::refuse("cosine is set, which needs a VICINAL_FEATURE_RADIUS_PLAN");
        const detail::SearchRequest<Exec> request{search, c::queries_from(in, queries), c::points_from(in, points),
                                                  c::cells_from(in, cell), c::options_from(in, given)};
        c::put_out(exec, *plan, c::output_from(in, list),
                   [request](const Exec& on, const c::AnyOutput& output, bool counted) {
                     detail::CompiledSearch<Exec>::run(on, request, output, counted);
                   });
      });
}

vicinal_result vicinal_knn_search(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* queries,
                                  const vicinal_points* points, const vicinal_cell* cell,
                                  const vicinal_knn_options* options, const vicinal_list* list) {
  return c::on_plan<KnnSearch>(
      queue, plan, VICINAL_KNN_PLAN, [&]<class Exec>(const Exec& exec, auto& search, const c::Arrays& in) {
        const vicinal_knn_options given = c::read_struct(options, "options");
        const detail::KnnSets sets{c::queries_from(in, queries), c::points_from(in, points), c::cells_from(in, cell)};
        KnnOptions wanted{given.k, c::self_from(given.include_self), given.max_distance, c::metric_from(given.cosine)};
        if (given.max_distance == 0) wanted.max_distance = KnnOptions{}.max_distance;

        vicinal_list rows = c::read_struct(list, "list");
        rows.struct_size = sizeof(rows);
        if (given.k == 1 && rows.neighbors.rank == 1) {
          for (vicinal_array* array : {&rows.neighbors, &rows.shifts, &rows.vectors, &rows.distances})
            c::insert_width(*array);
        }
        const c::AnyOutput output = c::output_from(in, &rows);
        if (!std::holds_alternative<PaddedList>(output)) detail::refuse("neighbors must have the shape (rows, width)");
        detail::CompiledKnn<Exec>::run(exec, search, sets, wanted, std::get<PaddedList>(output));
      });
}

vicinal_result vicinal_verlet_update(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* points,
                                     const vicinal_cell* cell, const vicinal_verlet_options* options) {
  return c::on_plan<VerletList>(queue, plan, VICINAL_VERLET_PLAN,
                                [&](const auto& exec, auto& verlet, const c::Arrays& in) {
                                  verlet.update(exec, c::points_from(in, points), c::cells_from(in, cell),
                                                c::options_from(in, c::read_struct(options, "options")));
                                });
}

namespace {

/// Runs work(exec, list, arrays) on a Verlet plan's list, or on this rank's part of a distributed one.
template <class Work>
vicinal_result read_verlet(const vicinal_queue* queue, vicinal_plan* plan, const Work& work) {
  if (plan == nullptr || plan->local_list == nullptr)
    return c::on_plan<VerletList>(queue, plan, VICINAL_VERLET_PLAN, work);
  return c::on_queue(queue, [&]<class Exec>(const Exec& exec, const c::Arrays& in) {
    c::check_plan(*queue, plan);
    plan->store_counted = nullptr;
    work(exec, *static_cast<const VerletList<Exec>*>(plan->local_list), in);
  });
}

vicinal_result put_out_verlet(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_list* list, bool skin) {
  return read_verlet(
      queue, plan, [&]<class Exec>(const Exec& exec, const VerletList<Exec>& verlet, const c::Arrays& in) {
        c::put_out(exec, *plan, c::output_from(in, list),
                   [&verlet, skin](const Exec& on, const c::AnyOutput& output, bool counted) {
                     const detail::VerletStorage& stored = stored_rows(on, verlet);
                     detail::CompiledVerlet<Exec>::trim(on, skin ? stored.with_skin() : stored, output, counted);
                   });
      });
}

vicinal_result read_statistic(const vicinal_queue* queue, vicinal_plan* plan, std::int64_t VerletStatistics::* field,
                              std::int64_t* value, const char* name) {
  return read_verlet(queue, plan, [&](const auto& exec, const auto& verlet, const c::Arrays& /*in*/) {
    c::required(value, name) = verlet.statistics(exec).*field;
  });
}

}  // namespace

vicinal_result vicinal_verlet_trim(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_list* list) {
  return put_out_verlet(queue, plan, list, false);
}

vicinal_result vicinal_verlet_rows(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_list* list) {
  return put_out_verlet(queue, plan, list, true);
}

vicinal_result vicinal_verlet_rebuilds(const vicinal_queue* queue, vicinal_plan* plan, int64_t* rebuilds) {
  return read_statistic(queue, plan, &VerletStatistics::rebuilds, rebuilds, "rebuilds");
}

vicinal_result vicinal_verlet_revision(const vicinal_queue* queue, vicinal_plan* plan, int64_t* revision) {
  return read_statistic(queue, plan, &VerletStatistics::revision, revision, "revision");
}

vicinal_result vicinal_trim_list(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* points,
                                 const vicinal_cell* cell, const vicinal_stored_list* stored,
                                 const vicinal_trim_options* options, const vicinal_list* list) {
  return c::on_plan<Trim>(
      queue, plan, VICINAL_TRIM_PLAN, [&]<class Exec>(const Exec& exec, auto& trim, const c::Arrays& in) {
        const vicinal_stored_list rows = c::read_struct(stored, "stored");
        const vicinal_trim_options given = c::read_struct(options, "options");
        const StoredList from{in(rows.neighbors, "stored->neighbors"),
                              in(rows.lengths, "stored->lengths"),
                              in(rows.offsets, "stored->offsets"),
                              in(rows.shifts, "stored->shifts"),
                              in(rows.subset, "subset"),
                              in(rows.subset_size, "subset_size"),
                              rows.index_mask != 0 ? rows.index_mask : -1,
                              in(rows.owners, "owners"),
                              rows.nearest_image_within};
        const auto request =
            trim.pairs(c::points_from(in, points), c::cells_from(in, cell), from,
                       TrimOptions{given.cutoff, c::filter_from(in, given.filter), in(given.entries, "entries")});
        c::put_out(exec, *plan, c::output_from(in, list),
                   [request](const Exec& on, const c::AnyOutput& output, bool counted) {
                     detail::CompiledTrim<Exec>::run(on, request, output, counted);
                   });
      });
}

vicinal_result vicinal_store_counted(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_list* list) {
  return c::on_queue(queue, [&](const auto& /*exec*/, const c::Arrays& in) {
    c::check_has_counted(*queue, plan);
    const c::AnyOutput output = c::output_from(in, list);
    if (!std::holds_alternative<CsrList>(output) && !std::holds_alternative<EdgeList>(output)) {
      detail::refuse("list must be CSR or edges; give it neighbors of rank 1, with offsets or i");
    }
    plan->store_counted(*queue, output);
    plan->store_counted = nullptr;
  });
}
