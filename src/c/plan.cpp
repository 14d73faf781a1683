#include "plan.hpp"

#include <memory>

#include <vicinal/vicinal.hpp>

namespace vicinal::c {
namespace {

constexpr const char* kind_names[] = {"RADIUS",
                                      "VERLET",
                                      "TRIM",
                                      "KNN",
                                      "FEATURE_RADIUS",
                                      "SAMPLING",
                                      "GRID",
                                      "MATCHING",
                                      "WALK",
                                      "SCATTER",
                                      "ATOMIC_SCATTER",
                                      "HARMONICS",
                                      "SEGMENT",
                                      "SCATTER_ONCE",
                                      "SORT",
                                      "REVERSE",
                                      "FORCES",
                                      "MIGRATION",
                                      "GHOST",
                                      "DISTRIBUTED_RADIUS",
                                      "DISTRIBUTED_VERLET",
                                      "EDGE_VECTORS",
                                      "EDGE_SAMPLING"};

std::string place_of(std::int32_t device) {
  return device == VICINAL_HOST ? "the host" : detail::concatenate("device ", device);
}

/// Calls use(std::type_identity<Plan>, its capacity).
template <class Exec, class Use>
void with_kind(std::int32_t kind, const vicinal_capacity* capacity, const Use& use) {
  const vicinal_capacity n = capacity != nullptr ? read_struct(capacity, "capacity") : vicinal_capacity{};
  const std::int64_t systems = n.systems != 0 ? n.systems : 1, dimensions = n.dimensions != 0 ? n.dimensions : 3;
  const KnnCapacity knn{n.points, n.queries, systems, dimensions};
  const GroupedBy by =
      choice_of(n.grouped_by, "grouped_by", {GroupedBy::index, GroupedBy::sorted_index, GroupedBy::offsets});
  using std::type_identity;
  switch (kind) {
    case VICINAL_RADIUS_PLAN:
      return use(type_identity<RadiusSearch<Exec>>{}, SearchCapacity{n.points, n.queries, systems});
    case VICINAL_VERLET_PLAN:
      return use(type_identity<VerletList<Exec>>{},
                 VerletCapacity{n.points, n.width, systems, n.types != 0 ? n.types : +VerletCapacity{}.types});
    case VICINAL_TRIM_PLAN: return use(type_identity<Trim<Exec>>{}, TrimCapacity{n.points, systems});
    case VICINAL_KNN_PLAN: return use(type_identity<KnnSearch<Exec>>{}, knn);
    case VICINAL_FEATURE_RADIUS_PLAN: return use(type_identity<FeatureRadiusSearch<Exec>>{}, knn);
    case VICINAL_SAMPLING_PLAN:
      return use(type_identity<FarthestPointSampling<Exec>>{}, SamplingCapacity{n.points, systems});
    case VICINAL_GRID_PLAN: return use(type_identity<GridClustering<Exec>>{}, GridCapacity{n.points, systems});
    case VICINAL_MATCHING_PLAN: return use(type_identity<GreedyMatching<Exec>>{}, EdgeCapacity{n.points, n.entries});
    case VICINAL_WALK_PLAN: return use(type_identity<RandomWalks<Exec>>{}, EdgeCapacity{n.points, n.entries});
    case VICINAL_SCATTER_PLAN: return use(type_identity<Scatter<Exec>>{}, ScatterCapacity{n.entries, n.groups, by});
    case VICINAL_ATOMIC_SCATTER_PLAN:
      return use(type_identity<AtomicScatter<Exec>>{}, typename AtomicScatter<Exec>::Capacity{});
    case VICINAL_HARMONICS_PLAN:
      return use(type_identity<HarmonicsPlan<Exec>>{}, typename HarmonicsPlan<Exec>::Capacity{});
    case VICINAL_SEGMENT_PLAN:
      return use(type_identity<SegmentReduction<Exec>>{}, typename SegmentReduction<Exec>::Capacity{});
    case VICINAL_SCATTER_ONCE_PLAN:
      return use(type_identity<ScatterOncePlan<Exec>>{},
                 AtomicScatterCapacity{detail::CompiledOneCall<Exec>::least_bytes});
    case VICINAL_SORT_PLAN: return use(type_identity<SpatialSort<Exec>>{}, SortCapacity{n.points, systems});
    case VICINAL_REVERSE_PLAN: return use(type_identity<ReverseEdges<Exec>>{}, EdgeCapacity{n.points, n.entries});
    case VICINAL_FORCES_PLAN: return use(type_identity<EdgeForces<Exec>>{}, EdgeCapacity{n.points, n.entries});
    case VICINAL_EDGE_VECTORS_PLAN: return use(type_identity<EdgeGeometry<Exec>>{}, EdgeGeometryCapacity{});
    case VICINAL_EDGE_SAMPLING_PLAN: return use(type_identity<EdgeSampling<Exec>>{}, EdgeSamplingCapacity{n.queries});
    default: detail::refuse("kind is ", kind, ", but must be a constant such as VICINAL_RADIUS_PLAN");
  }
}

struct CollectFaults {
  Status from, to;

  VICINAL_INLINE void operator()(std::int64_t bit) const {
    // An offender is stored as a need is, so one call passes on either.
    const auto fault = static_cast<Fault>(bit);
    if (from.report().has(fault)) to.record_need(fault, from.report().needed(fault));
  }
};

struct CopyToPinnedStatus {
  Status from;
  Total total;
  detail::PinnedStatus* pinned_status;

  VICINAL_INLINE void operator()(std::int64_t /*item*/) const {
    *pinned_status =
        from.report().ok() ? static_cast<detail::PinnedStatus>(total.read()) : detail::PinnedStatus::faulty;
  }
};

/// Waits for all earlier work, and returns the total. Throws DeviceFault, after setting any `needed`.
template <class Exec>
std::int64_t check_faults(const Exec& exec, const vicinal_queue& queue, const Status& status, const Total& total,
                          std::int64_t* needed) {
  if (queue.pinned_status) {
    const std::optional<std::int64_t> count = detail::wait_for_pinned_status(exec, *queue.pinned_status, [&] {
      detail::launch(detail::Queue<Exec>{exec}, "vicinal::status::copy_to_host", 1,
                     CopyToPinnedStatus{status, total, queue.pinned_status.get()});
    });
    if (count) return *count;
  }
  const StatusReport report = status.read(exec);
  if (needed != nullptr) *needed = needed_by(report);
  if (!report.ok()) throw DeviceFault(report);
  // Without a fault, a GPU gets here only if the total has been overwritten with a negative number.
  if (queue.pinned_status) detail::refuse("size has changed since the run that counted");
  return total.read();
}

}  // namespace

std::int64_t needed_by(const StatusReport& report) {
  if (report.has(Fault::too_many_pairs)) return 0;
  return std::max(report.needed(Fault::row_overflow), report.needed(Fault::list_overflow));
}

detail::LentMemory lent_memory(const Arrays& in, void* memory, std::size_t bytes) {
  const vicinal_array array = vicinal_vector(memory, VICINAL_BOOL, static_cast<std::int64_t>(bytes));
  const FlagsIn checked = in(array, "memory");
  return {checked.array};
}

void check_kind(const vicinal_plan* plan, std::int32_t kind) {
  if (required(plan, "plan").kind == kind) return;
  detail::refuse("plan is a VICINAL_", kind_names[plan->kind - 1], "_PLAN, but this call needs a VICINAL_",
                 kind_names[kind - 1], "_PLAN");
}

void check_plan(const vicinal_queue& queue, const vicinal_plan* plan, std::int32_t kind) {
  if (required(plan, "plan").device != queue.device) {
    detail::refuse("queue is on ", place_of(queue.device), ", but the plan was made on ", place_of(plan->device),
                   "; make a plan for each");
  }
  if (kind != 0) return check_kind(plan, kind);
  if (!plan->status) {
    detail::refuse("plan is a VICINAL_", kind_names[plan->kind - 1],
                   "_PLAN, which has no status, since its calls return their faults");
  }
}

void check_has_counted(const vicinal_queue& queue, const vicinal_plan* plan) {
  check_plan(queue, plan);
  if (!plan->store_counted) detail::refuse("the plan's last run did not put out only counts, with their size");
}

}  // namespace vicinal::c

using namespace vicinal;

vicinal_result vicinal_plan_bytes(const vicinal_queue* queue, int32_t kind, const vicinal_capacity* capacity,
                                  size_t* bytes) {
  return c::on_queue(queue, [&]<class Exec>(const Exec& /*exec*/, const c::Arrays& /*in*/) {
    c::with_kind<Exec>(kind, capacity, [&](auto type, const auto& sizes) {
      c::required(bytes, "bytes") = decltype(type)::type::bytes_needed(sizes);
    });
  });
}

vicinal_result vicinal_plan_create(const vicinal_queue* queue, int32_t kind, const vicinal_capacity* capacity,
                                   void* memory, size_t bytes, vicinal_plan** plan) {
  if (plan != nullptr) *plan = nullptr;
  return c::on_queue(queue, [&]<class Exec>(const Exec& exec, const c::Arrays& in) {
    c::required(plan, "plan");
    detail::warm_up_this_file(exec);
    c::with_kind<Exec>(kind, capacity, [&](auto type, const auto& sizes) {
      using Holder = c::Holder<typename decltype(type)::type>;
      auto made = memory == nullptr ? std::make_unique<Holder>(exec, sizes)
                                    : std::make_unique<Holder>(exec, sizes, c::lent_memory(in, memory, bytes));
      made->kind = kind;
      made->device = queue->device;
      made->status = made->plan.status();
      *plan = made.release();
    });
  });
}

void vicinal_plan_destroy(vicinal_plan* plan) {
  if (plan == nullptr || Kokkos::is_finalized()) return;
  c::guarded([&] {
    const detail::UseDevice<> current(plan->device);
    delete plan;
  });
}

vicinal_result vicinal_plan_check(const vicinal_queue* queue, const vicinal_plan* plan, int64_t* needed) {
  if (needed != nullptr) *needed = 0;
  return c::on_queue(queue, [&](const auto& exec, const c::Arrays& /*in*/) {
    c::check_plan(*queue, plan);
    c::check_faults(exec, *queue, plan->status, c::Total{}, needed);
  });
}

vicinal_result vicinal_check_counted(const vicinal_queue* queue, const vicinal_plan* plan, int64_t* pairs) {
  return c::on_queue(queue, [&](const auto& exec, const c::Arrays& /*in*/) {
    c::required(pairs, "pairs") = 0;
    c::check_plan(*queue, plan);
    if (plan->kind != VICINAL_EDGE_SAMPLING_PLAN || plan->total.data == nullptr) c::check_has_counted(*queue, plan);
    *pairs = c::check_faults(exec, *queue, plan->status, plan->total, nullptr);
  });
}

vicinal_array vicinal_plan_faults(const vicinal_plan* plan) {
  static_assert(std::is_standard_layout_v<StatusReport>);  // The bits of its faults come first.
  return plan != nullptr && plan->status ? vicinal_scalar(&plan->status.report(), VICINAL_INT64) : vicinal_array{};
}

vicinal_result vicinal_plan_clear(const vicinal_queue* queue, const vicinal_plan* plan) {
  return c::on_queue(queue, [&](const auto& exec, const c::Arrays& /*in*/) {
    c::check_plan(*queue, plan);
    plan->status.clear(exec);
  });
}

vicinal_result vicinal_plan_collect(const vicinal_queue* queue, const vicinal_plan* plan,
                                    const vicinal_plan* collector) {
  return c::on_queue(queue, [&]<class Exec>(const Exec& exec, const c::Arrays& /*in*/) {
    c::check_plan(*queue, plan);
    c::check_plan(*queue, &c::required(collector, "collector"));
    detail::launch(detail::Queue<Exec>{exec}, "vicinal::status::collect", 63,
                   c::CollectFaults{plan->status, collector->status});
  });
}
