#include "build_options.hpp"
#include "distributed.hpp"
#include "plan.hpp"
#include "process.hpp"
#include "reader.hpp"
#include "structs.hpp"

namespace vicinal::python {
namespace {

template <class>
using Dict = nb::handle;

/// Binds function(queue, plan, const Structs*...) as a method that takes a stream and a dict for each struct.
template <class... Structs>
void bind(nb::class_<Plan>& plans, const char* name,
          vicinal_result (*function)(const vicinal_queue*, vicinal_plan*, const Structs*...)) {
  plans.def(
      name,
      [function](Plan& plan, Stream stream, Dict<Structs>... fields) {
        plan.run(stream, function, Given<Structs>(fields, plan.device).get()...);
      },
      nb::arg(), (static_cast<void>(sizeof(Structs)), nb::arg().none())...);
}

/// The same for a function that takes an operation first.
template <class... Structs>
void bind(nb::class_<Plan>& plans, const char* name,
          vicinal_result (*function)(const vicinal_queue*, vicinal_plan*, std::int32_t, const Structs*...)) {
  plans.def(name, [function](Plan& plan, Stream stream, std::int32_t operation, Dict<Structs>... fields) {
    plan.run(stream, function, operation, Given<Structs>(fields, plan.device).get()...);
  });
}

vicinal_result radius_search(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* queries,
                             const vicinal_points* points, const vicinal_cell* cell,
                             const vicinal_radius_options* options, const vicinal_filter* filter,
                             const vicinal_list* list) {
  vicinal_radius_options filtered = *options;
  filtered.filter = filter;
  return vicinal_radius_search(queue, plan, queries, points, cell, &filtered, list);
}

vicinal_result verlet_update(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* points,
                             const vicinal_cell* cell, const vicinal_verlet_options* options,
                             const vicinal_filter* filter) {
  vicinal_verlet_options filtered = *options;
  filtered.filter = filter;
  return vicinal_verlet_update(queue, plan, points, cell, &filtered);
}

/// allocate(bytes) gives the scratch, as an array of the caller's framework.
void scatter_once(Plan& plan, Stream stream, std::int32_t operation, nb::handle grouping_fields,
                  nb::handle array_fields, nb::handle allocate) {
  const Given<vicinal_grouping> grouping(grouping_fields, plan.device);
  const Given<vicinal_scatter_arrays> arrays(array_fields, plan.device);
  std::size_t bytes = 0;
  check(vicinal_scatter_once_bytes(Lease(plan.device, stream).queue, operation, grouping.get(), arrays.get(), &bytes));
  const nb::object scratch = bytes > 0 ? allocate(bytes) : nb::none();
  void* const memory = bytes > 0 ? borrow(scratch, "scratch", Access::write_new, plan.device).data : nullptr;
  plan.run(stream, vicinal_scatter_once, operation, grouping.get(), arrays.get(), memory, bytes);
}

void wrap_points(std::int32_t device, Stream stream, nb::handle cell_fields, nb::handle wrap_fields) {
  const Given<vicinal_cell> cell(cell_fields, device);
  const Given<vicinal_wrap> wrap(wrap_fields, device);
  const Lease lease(device, stream);
  check(without_gil([&] { return vicinal_wrap_points(lease.queue, cell.get(), wrap.get()); }));
}

nb::dict build_info() {
  auto build = VICINAL_NEW(vicinal_build);
  check(vicinal_build_info(&build));
  nb::dict fields;
  fields["kokkos_version"] = build.kokkos_version;
  fields["backends"] = build.backends;
  fields["cpu_target"] = build.cpu_target;
  fields["cpu_lanes"] = build.cpu_lanes;
  fields["compiler"] = build.compiler;
  fields["build_type"] = build.build_type;
  fields["cuda_version"] = build.cuda_version;
  fields["cuda_architecture"] = build.cuda_architecture;
  fields["chemfiles"] = std::string_view(VICINAL_CHEMFILES) == "ON";
  fields["libarchive"] = std::string_view(VICINAL_LIBARCHIVE) == "ON";
  return fields;
}

void bind_plans(nb::module_& module) {
  nb::class_<Plan> plans(module, "Plan");
  plans.def(nb::init<std::int32_t, nb::handle, std::int32_t, Stream, nb::handle>());
  plans.def_static("for_one_call",
                   [](std::int32_t kind, nb::handle capacity, std::int32_t device, Stream stream, nb::handle allocate) {
                     return new Plan(Plan::ForOneCall{}, kind, capacity, device, stream, allocate);
                   });
  plans.def("finish", &Plan::finish);
  for (const auto& [name, read] :
       {std::pair{"verlet_rebuilds", &vicinal_verlet_rebuilds}, {"verlet_revision", &vicinal_verlet_revision}}) {
    plans.def(name, [function = read](Plan& plan, Stream stream) {
      std::int64_t count = 0;
      plan.run(stream, function, &count);
      return count;
    });
  }
  bind(plans, "radius_search", radius_search);
  plans.def("finish_counting", &Plan::finish_counting);
  plans.def("store_counted", [](Plan& plan, Stream stream, nb::handle new_list) {
    plan.run(stream, vicinal_store_counted, Given<vicinal_list>(new_list, plan.device, Access::write_new).get());
  });
  bind(plans, "knn_search", vicinal_knn_search);
  bind(plans, "verlet_update", verlet_update);
  bind(plans, "verlet_trim", vicinal_verlet_trim);
  bind(plans, "verlet_rows", vicinal_verlet_rows);
  bind(plans, "sample_farthest", vicinal_sample_farthest);
  bind(plans, "grid_cluster", vicinal_grid_cluster);
  bind(plans, "match_greedily", vicinal_match_greedily);
  bind(plans, "walk_randomly", vicinal_walk_randomly);
  plans.def("count_graph_points", [](Plan& plan, Stream stream, nb::handle graph) {
    std::int64_t points = 0;
    plan.run(stream, vicinal_count_graph_points, Given<vicinal_walks>(graph, plan.device).get(), &points);
    return points;
  });
  bind(plans, "sample_edges", vicinal_sample_edges);
  bind(plans, "scatter_group", vicinal_scatter_group);
  bind(plans, "scatter_apply", vicinal_scatter_apply);
  bind(plans, "scatter_backward", vicinal_scatter_backward);
  plans.def("scatter_once", scatter_once);
  bind(plans, "harmonics_evaluate", vicinal_harmonics_evaluate);
  bind(plans, "harmonics_backward", vicinal_harmonics_backward);
  bind(plans, "harmonics_sum", vicinal_harmonics_sum);
  bind(plans, "harmonics_sum_backward", vicinal_harmonics_sum_backward);
}

}  // namespace
}  // namespace vicinal::python

NB_MODULE(_core, module) {
  using namespace vicinal::python;
  nb::set_leak_warnings(false);  // Plans may outlive the interpreter.
  translate_failures();
  bind_plans(module);
  bind_process(module);
  bind_reader(module);
#ifdef VICINAL_MPI_LIBRARY
  bind_distributed(module);
#endif
  module.def("wrap_points", wrap_points, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("version", vicinal_version);
  module.def("build_info", build_info);
  module.def("gpu_count", vicinal_gpu_count);
}
