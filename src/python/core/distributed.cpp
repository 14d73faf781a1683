#include "distributed.hpp"

#include <nanobind/stl/pair.h>

#include "../../pools/ghosts.hpp"
#include "mpi_calls.hpp"
#include "rank_arguments.hpp"

namespace vicinal::python {
namespace {

using Three = std::array<double, 3>;

/// Calls work(queue) without the GIL, since it waits for other ranks.
template <class Work>
vicinal_result on_queue(const RankArguments& given, const Work& work) {
  const Lease lease(given.device, given.stream);
  return without_gil([&] { return work(lease.queue); });
}

class Decomposition {
 public:
  Decomposition(Communicator comm, const RankArguments& given) {
    const auto create = mpi_calls().create_decomposition;
    check_collective(on_queue(given, [&](const vicinal_queue* queue) {
      return create(queue, &comm, given.points.get(), given.cell.get(), given.decomposition.get(), &handle);
    }));
  }
  Decomposition(const Decomposition&) = delete;
  Decomposition& operator=(const Decomposition&) = delete;
  ~Decomposition() { vicinal_decomposition_destroy(handle); }

  vicinal_decomposition* handle = nullptr;
};

/// As a Plan, it has the methods that read a Verlet list.
class RankPlan : public Plan {
 public:
  RankPlan(Communicator comm, std::int32_t kind, nb::handle capacity, const RankArguments& given) : Plan(given.device) {
    const Given<vicinal_rank_capacity> sizes(capacity, device);
    const auto create = mpi_calls().create_plan;
    check_collective(on_queue(given, [&](const vicinal_queue* queue) {
      return create(queue, &comm, kind, sizes.get(), VICINAL_TRANSPORT_AUTOMATIC, &handle);
    }));
  }

  /// Calls function(queue, plan, arguments...).
  template <class Function, class... Arguments>
  vicinal_result call(const RankArguments& given, Function function, const Arguments&... arguments) {
    return on_queue(given, [&](const vicinal_queue* queue) { return function(queue, handle, arguments...); });
  }

  /// Lends the ghosts to PyTorch's operators until withdraw(), and returns their key.
  std::int64_t publish(std::int64_t owned, std::int64_t count, std::int64_t most_row_bytes) {
    const auto exchange = [plan = handle](const vicinal_queue* queue, const vicinal_array& array, bool reverse) {
      return (reverse ? vicinal_ghosts_reverse : vicinal_ghosts_forward)(queue, plan, &array, 1);
    };
    if (!published_)
      published_ = std::make_shared<pools::Ghosts>(pools::Ghosts{owned, count, most_row_bytes, exchange});
    return pools::publish(published_);
  }
  void withdraw() { published_.reset(); }

 private:
  std::shared_ptr<const pools::Ghosts> published_;
};

void bind_decomposition(nb::module_& module) {
  nb::class_<Decomposition>(module, "Decomposition")
      .def(nb::init<Communicator, const RankArguments&>())
      .def(
          "set_cell",
          [](Decomposition& domains, nb::handle cell) {
            check(vicinal_decomposition_set_cell(domains.handle, Given<vicinal_cell>(cell, VICINAL_HOST).get()));
          },
          nb::arg().none())
      .def("set_origin",
           [](Decomposition& domains, const Three& origin) {
             check(vicinal_decomposition_set_origin(domains.handle, origin.data()));
           })
      .def("set_ghost_width", [](Decomposition& domains,
                                 double width) { check(vicinal_decomposition_set_ghost_width(domains.handle, width)); })
      .def("owner",
           [](const Decomposition& domains, const Three& position) {
             std::int32_t rank = 0;
             check(vicinal_decomposition_owner(domains.handle, position.data(), &rank));
             return rank;
           })
      .def("subdomain", [](const Decomposition& domains, std::int32_t rank) {
        std::pair<Three, Three> box;
        check(vicinal_decomposition_subdomain(domains.handle, rank, box.first.data(), box.second.data()));
        return box;
      });
}

void bind_calls_on_points(nb::class_<RankPlan, Plan>& plans) {
  plans.def("grow", [](RankPlan& plan, const RankArguments& given) {
    std::int64_t rows = 0;
    check_collective(plan.call(given, vicinal_rank_plan_grow, &rows));
    return rows;
  });
  plans.def("migrate", [](RankPlan& plan, Decomposition& domains, RankArguments& given) {
    check_collective(plan.call(given, vicinal_migrate, domains.handle, given.rank_points.get(), &given.owned));
  });
  plans.def("build_ghosts", [](RankPlan& plan, Decomposition& domains, RankArguments& given) {
    check_collective(plan.call(given, vicinal_build_ghosts, domains.handle, given.rank_points.get(), given.owned));
  });
  plans.def("search", [](RankPlan& plan, Decomposition& domains, RankArguments& given) {
    std::int64_t needed = 0;
    const vicinal_result result =
        plan.call(given, vicinal_distributed_radius_search, domains.handle, given.rank_points.get(), given.owned,
                  given.radius.get(), given.list.get(), &needed);
    check_collective(result, needed);
  });
  plans.def("update", [](RankPlan& plan, Decomposition& domains, RankArguments& given) {
    std::int32_t rebuilt = 0;
    check_collective(plan.call(given, vicinal_distributed_verlet_update, domains.handle, given.rank_points.get(),
                               &given.owned, given.verlet.get(), given.rebuild.get(), &rebuilt));
    return rebuilt != 0;
  });
}

void bind_ghosts(nb::class_<RankPlan, Plan>& plans) {
  plans.def("count", [](const RankPlan& plan) {
    std::int64_t count = 0;
    check(vicinal_ghosts_count(plan.handle, &count));
    return count;
  });
  plans.def("publish", &RankPlan::publish);
  plans.def("withdraw", &RankPlan::withdraw);
  plans.def("images", [](RankPlan& plan, Stream stream, nb::handle out) {
    const vicinal_array images = borrow(out, "images", Access::write_new, plan.device);
    plan.run(stream, vicinal_ghosts_images, &images);
  });
  for (const auto& [name, exchange] :
       {std::pair{"forward", &vicinal_ghosts_forward}, {"reverse", &vicinal_ghosts_reverse}}) {
    plans.def(name, [function = exchange](RankPlan& plan, const RankArguments& given) {
      check_collective(plan.call(given, function, given.arrays.data(), static_cast<std::int32_t>(given.arrays.size())));
    });
  }
  plans.def("find_rows", [](RankPlan& plan, const RankArguments& given) {
    check_collective(plan.call(given, vicinal_ghosts_find_rows, &given.arrays.at(0), &given.arrays.at(1)));
  });
}

}  // namespace

void bind_distributed(nb::module_& module) {
  module.def("pick_device", [](Communicator comm) {
    std::int32_t device = VICINAL_HOST;
    const auto pick = mpi_calls().pick_device;
    check_collective(without_gil([&] { return pick(&comm, &device); }));
    return device;
  });
  module.def("share_result", [](Communicator comm, vicinal_result result, const std::string& message) {
    const auto share = mpi_calls().share_result;
    check_collective(without_gil([&] { return share(&comm, result, message.c_str()); }));
  });
  nb::class_<RankArguments>(module, "RankArguments")
      .def(nb::init<std::int32_t, Stream, const nb::dict&>())
      .def_ro("owned", &RankArguments::owned);
  bind_decomposition(module);
  nb::class_<RankPlan, Plan> plans(module, "RankPlan");
  plans.def(nb::init<Communicator, std::int32_t, nb::handle, const RankArguments&>());
  bind_calls_on_points(plans);
  bind_ghosts(plans);
}

}  // namespace vicinal::python
