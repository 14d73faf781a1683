// Verlet lists. An operator takes no object, so it finds its list by a key, and makes it at the first call. Unless a
// rebuild is skipped, its pairs follow from the arguments alone, though their order does not. So a saved model needs no
// list, and copies may share one.

#include "verlet.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "../pools/memory.hpp"
#include "geometry.hpp"

namespace vicinal::torch {
namespace {

/// A plan on memory of PyTorch's that outlives the call.
struct KeptPlan {
  KeptPlan(const Call& call, const vicinal_capacity& its_capacity)
      : capacity(its_capacity),
        is_from_capture(call.lease.is_capturing),
        plan(call.lease, VICINAL_VERLET_PLAN, capacity, [&](std::size_t bytes) {
          Output words = call.empty({static_cast<std::int64_t>(bytes / 8 + 1)}, VICINAL_INT64);
          memory = std::move(words.tensor);
          return words.array.data;
        }) {}

  /// A plan from a capture is set up only by a replay, so no later call may count on it.
  bool serves(const Call& call, const vicinal_capacity& wanted) const {
    return !is_from_capture && plan.device == call.lease.device && wanted.systems == capacity.systems &&
           wanted.points <= capacity.points && wanted.width <= capacity.width && wanted.types <= capacity.types;
  }

  vicinal_capacity capacity;
  bool is_from_capture;
  OptionalTensor memory;
  pools::Plan plan;
};

struct KeptList {
  pools::Plan& plan_for(const Call& call, const vicinal_capacity& wanted) {
    if (!current || !current->serves(call, wanted)) {
      current.reset();  // Frees the old memory first.
      current = std::make_shared<KeptPlan>(call, wanted);
    }
    if (call.lease.is_capturing && std::ranges::count(captured, current) == 0) captured.push_back(current);
    return current->plan;
  }

  std::mutex mutex;
  std::int64_t width = 0;  ///< That it has grown to.
  std::shared_ptr<KeptPlan> current;
  std::vector<std::shared_ptr<KeptPlan>> captured;  ///< A graph needs its scratch for as long as the list lives.
};

std::mutex lists_mutex;

/// Never destroyed, since PyTorch may be gone by then.
std::map<std::int64_t, std::shared_ptr<KeptList>>& kept_lists() {
  static auto* const lists = new std::map<std::int64_t, std::shared_ptr<KeptList>>;
  return *lists;
}

std::shared_ptr<KeptList> list_of(const Tensor& key) {
  const std::int64_t number = key.read("key", 0);
  const std::lock_guard lock(lists_mutex);
  std::shared_ptr<KeptList>& list = kept_lists()[number];
  if (!list) list = std::make_shared<KeptList>();
  return list;
}

/// An eager update raises the width as needed, with a quarter to spare.
pools::Plan& update(const Call& call, KeptList& list, const Geometry& geometry, vicinal_capacity capacity,
                    const vicinal_verlet_options& options) {
  while (true) {
    pools::Plan& plan = list.plan_for(call, capacity);
    plan.run(call.lease, vicinal_verlet_update, &geometry.points, geometry.cell(), &options);
    try {
      plan.finish(call.lease);
      list.width = capacity.width;
      return plan;
    } catch (const pools::Failure& fault) {
      if (fault.needed <= capacity.width) throw;
      capacity.width = (fault.needed + fault.needed / 4 + 15) / 8 * 8;
    }
  }
}

/// `lengths` are the cutoff and the skin. As a tensor of the host, they let all lists share one compiled graph.
Results<5> verlet(const Sets& sets, const Tensor& key, const Tensor& lengths, std::int64_t width, bool half,
                  bool include_self, std::int64_t rebuild, const EdgeForm& form, const PointFields& fields,
                  const Filter& filter) {
  Call call(sets.positions);
  form.check(call);
  const Geometry geometry(call, sets, fields);
  const vicinal_array two = lengths.array("lengths", VICINAL_HOST);
  if (two.type != VICINAL_FLOAT64 || two.rank != 1 || two.shape[0] != 2) refuse("lengths must be two float64");
  if (sets.queries) refuse("a Verlet list takes no queries");

  constexpr std::int64_t least_bytes_per_pair = 8;
  const vicinal_filter conditions = filter.for_library(call);
  auto options = VICINAL_NEW(vicinal_verlet_options);
  options.cutoff = static_cast<const double*>(two.data)[0];
  options.skin = static_cast<const double*>(two.data)[two.strides[0]];
  options.half = half;
  options.include_self = include_self;
  options.rebuild = rebuild;
  options.filter = &conditions;
  options.max_pairs = call.lease.is_capturing ? 0 : pools::memory_of(call.lease.device) / least_bytes_per_pair + 1;

  const std::shared_ptr<KeptList> list = list_of(key);
  const std::lock_guard lock(list->mutex);
  vicinal_capacity capacity = geometry.capacity;
  capacity.width = std::max(width, list->width);
  capacity.types = std::max<std::int64_t>(conditions.type_cutoffs.shape[0], 1);
  if (capacity.width == 0 && !list->current) {
    call.lease.need_eager("the list has no width yet; pass width, or call it once before the capture");
  }
  pools::Plan& plan = update(call, *list, geometry, capacity, options);
  return store_edges(call, plan, geometry, form, options.cutoff,
                     [&](const vicinal_list* edges) { plan.run(call.lease, vicinal_verlet_trim, edges); });
}

/// The width that a list has grown to, and its rebuilds since then. Only the second synchronises.
Results<1> verlet_statistics(const Tensor& key, bool with_rebuilds) {
  const std::shared_ptr<KeptList> list = list_of(key);
  const std::lock_guard lock(list->mutex);
  Output figures = Call(key).empty({2}, VICINAL_INT64);
  if (key.device() != VICINAL_HOST) refuse("key must be on the CPU");
  auto* const values = static_cast<std::int64_t*>(figures.array.data);
  values[0] = list->width;
  values[1] = 0;
  if (with_rebuilds && list->current) {
    pools::Plan& plan = list->current->plan;
    const pools::Lease lease(plan.device, plan.device == VICINAL_HOST ? nullptr : current_stream(plan.device));
    lease.need_eager("it reads from the device");
    plan.run(lease, vicinal_verlet_rebuilds, &values[1]);
  }
  return results(figures);
}

}  // namespace

void forget_verlet_list(std::int64_t key) {
  const std::lock_guard lock(lists_mutex);
  kept_lists().erase(key);
}

void add_verlet(Registry& registry) {
  registry.add<verlet>("verlet",
                       std::string("(") + Sets::schema +
                           ", Tensor key, Tensor lengths, SymInt width, bool half, bool include_self, int rebuild, " +
                           EdgeForm::schema() + ", " + PointFields::schema() + ", " + Filter::schema + ")" +
                           edges_schema,
                       Derivatives::in_python);
  registry.add<verlet_statistics>("verlet_statistics", "(Tensor key, bool with_rebuilds) -> Tensor");
}

}  // namespace vicinal::torch
