#include <algorithm>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/distributed/verlet_list.hpp>

#include "../neighbors/named_arrays.hpp"
#include "ghost_state.hpp"
#include "migrator.hpp"
#include "rank_plan.hpp"
#include "shared_filter.hpp"
#include "shared_watch.hpp"

namespace vicinal {
namespace detail {
namespace {

/// Indices into Agreement::maxima. The drift takes three, and its negative three more.
enum MaximumIndex { rebuild_rule, outgrown_from_rest, outgrown_from_drift, drift_upper, drift_lower = drift_upper + 3 };

/// A fingerprint of all that the ghosts depend on, apart from the positions. It includes the addresses of the ids and
/// types, since only a build writes those of the ghosts.
std::uint64_t arrangement_of(const Domain& domain, double ghost_width, const RankPoints& points, const Payload& payload,
                             std::int64_t owned) {
  Fingerprint all;
  all.add(domain.partition->fingerprint, ghost_width, owned, payload.fingerprint(), payload.room());
  for (const Array* array : {&points.ids.array, &points.types.array}) {
    all.add(reinterpret_cast<std::uintptr_t>(array->data), array->byte_stride[0]);
  }
  return all.value();
}

void check_exclusions_migrate(const Exclusions& exclusions, Fields fields) {
  const Array& neighbors = exclusions.neighbors.array;
  const auto holds_them = [&](const Field& field) { return field.view.data == neighbors.data; };
  if (exclusions.offsets.array.given() || (neighbors.given() && std::ranges::none_of(fields, holds_them))) {
    refuse(
        "filter.exclusions would not migrate with the points; pad them to (room, width), and pass that View among "
        "the update's views too");
  }
}

}  // namespace

template <class Exec>
class DistributedVerletState {
 public:
  RankContext<Exec>& context;
  Migrator<Exec> migrator;
  GhostState<Exec> ghosts;
  InnerPlan<Exec, VerletList<Exec>> list;

  DistributedVerletState(RankContext<Exec>& its_context, Arena& memory)
      : context(its_context),
        migrator(context, memory),
        ghosts(context, memory),
        list(memory, {context.capacity.points, context.capacity.width, 1, context.capacity.types}),
        filter_sums_(memory.take<FilterSums>(1)),
        report_(memory.take<MotionReport>(1)) {}

  void prepare(const Exec& exec) { list.prepare(exec); }

  bool update(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t& owned,
              const VerletOptions& options, Fields fields) {
    const std::optional<std::uint64_t> built = std::exchange(arrangement_, std::nullopt);
    Domain domain;
    Payload payload;
    std::unique_ptr<CheckedUpdate> checked;
    const auto arrangement = [&] {
      return arrangement_of(domain, decomposition.ghost_width(), points, payload, owned);
    };
    const Agreement agreed = agree(context.ranks(), "updating a Verlet list", [&](Agreement& agreement) {
      ghosts.check_idle();
      domain = context.check_call(exec, decomposition, points, owned, {}, payload, agreement);
      compare_options(options, options.skin, agreement);
      NamedArrays filter;
      context.check_current(add_filter(filter, options.filter));
      check_exclusions_migrate(options.filter.exclusions, fields);
      checked = std::make_unique<CheckedUpdate>(
          check_update(exec, *list, ghosts.points_of(points, domain.axes.basis), domain.cell, options));
      MotionReport found = {.changed = true, .exceeded = 0, .rule = 0, .drift = {}};
      if (built == arrangement()) watch(exec, *checked, domain, owned, found);
      throw_faults(exec, list->status(), points.ids.array);
      set_maxima(found, owned > 0, agreement);
    });
    const auto& maxima = agreed.maxima;

    const bool outgrown = maxima[outgrown_from_rest] > 0 && maxima[outgrown_from_drift] > 0;
    const bool rebuilds = maxima[rebuild_rule] > 0 || (outgrown && maxima[rebuild_rule] == 0);
    if (rebuilds) {
      rebuild(exec, decomposition, points, owned, options, fields);
    } else {
      keep(exec, *checked, domain, points, outgrown);
    }
    if (maxima[rebuild_rule] > 0 || maxima[drift_upper] == INT64_MIN) {
      drift_ = {};
    } else {
      const auto middle = [&](int a) {
        return (value_of(maxima[drift_upper + a]) - value_of(maxima[drift_lower + a])) / 2;
      };
      drift_.note({{middle(0), middle(1), middle(2)}}, rebuilds);
    }
    arrangement_ = arrangement();
    return rebuilds;
  }

 private:
  /// The update for the kernels over points, and the listed images that they must keep up to date. Normally each kernel
  /// finds a point's nearest image itself, so the caller may wrap points. In a very thin cell an owner and its ghosts
  /// could choose different images, so there the listed images stay fixed, and wrapping counts as motion.
  std::pair<VerletUpdate, Shift*> with_image_tracking(VerletUpdate update, const Domain& domain) const {
    bool thick = update.set.images.given();
    for (int a = 0; a < 3; ++a) {
      thick = thick &&
              (!domain.axes.basis.periodic[a] || 8 * (update.skin / 2 + length(drift_.next())) < domain.axes.unit(a));
    }
    if (thick) update.set.images = {};
    return {update, thick ? ghosts.images : nullptr};
  }

  void watch(const Exec& exec, const CheckedUpdate& checked, const Domain& domain, std::int64_t owned,
             MotionReport& found) {
    const Queue<Exec> queue{exec};
    auto [update, images] = with_image_tracking(checked.update, domain);
    const ReportMotion report{update, static_cast<int>(owned), report_};
    update.rule_on_device = {};
    update.rule_on_host = Rebuild::skip;  // Only all ranks together decide whether motion calls for a rebuild.
    const WatchSystems systems{checked.update, checked.search.input.cells, true, drift_.next(), ghosts.width()};
    launch_lanes(queue, "vicinal::verlet::watch_systems", 1, systems);
    launch(queue, "vicinal::verlet::watch_points", ghosts.layout().count(),
           WatchRows{{update}, static_cast<int>(owned), images});
    launch_lanes(queue, "vicinal::verlet::report", 1, report);
    download(exec, &found, report_, 1);
  }

  static void set_maxima(const MotionReport& found, bool has_points, Agreement& agreement) {
    agreement.maxima[rebuild_rule] = found.changed ? 1 : std::clamp<std::int64_t>(found.rule, -1, 1);
    agreement.maxima[outgrown_from_rest] = found.exceeded & 1;
    agreement.maxima[outgrown_from_drift] = found.exceeded & 2;
    for (int a = 0; a < 3 && has_points && is_finite(found.drift); ++a) {
      agreement.maxima[drift_upper + a] = key_of(found.drift[a]);
      agreement.maxima[drift_lower + a] = key_of(-found.drift[a]);
    }
  }

  void keep(const Exec& exec, const CheckedUpdate& checked, const Domain& domain, const RankPoints& points,
            bool outgrown) {
    Payload moving;
    moving.add(device_of(exec), "points.positions", points.positions.array);
    if (points.radii.array.given()) moving.add(device_of(exec), "points.radii", points.radii.array);
    ghosts.begin(exec, moving, Direction::forward);
    ghosts.finish(exec, moving);
    ghosts.set_views(points);

    const Queue<Exec> queue{exec};
    const GhostLayout& layout = ghosts.layout();
    const auto [update, images] = with_image_tracking(checked.update, domain);
    launch(queue, "vicinal::verlet::follow_ghosts", layout.count() - layout.owned,
           FollowGhosts{update, static_cast<int>(layout.owned), images});
    launch(queue, "vicinal::verlet::finish", 1, FinishSharedUpdate{{update, INT64_MAX, list->status()}, outgrown});
    set_stored_rows(*list, checked.stored);
  }

  void rebuild(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t& owned,
               VerletOptions options, Fields fields) {
    ghosts.invalidate();
    migrator.run(exec, decomposition, points, owned, fields);
    ghosts.build(exec, decomposition, points, owned, fields, [&](Agreement& /*agreement*/) {
      return Reach{std::max(decomposition.ghost_width(), options.cutoff), options.skin};
    });
    options.rebuild = Rebuild::force;
    agree_on_search(context.ranks(), "rebuilding a Verlet list", [&](Agreement& agreement) {
      list->update(exec, ghosts.points(), decomposition.cell(), options);
      try {
        ghosts.check_ids(exec, list->status());
      } catch (const DeviceFault& fault) {
        if (!fault.report().has(Fault::row_overflow) || fault.report().has(Fault::too_many_pairs)) throw;
        context.require(agreement, {.width = fault.report().needed(Fault::row_overflow), .bytes_per_point = 0}, 0);
      }
      return sum_filter(exec, options.filter, points.ids.array, owned, filter_sums_);
    });
  }

  FilterSums* filter_sums_;
  MotionReport* report_;
  std::optional<std::uint64_t> arrangement_;  ///< After an update that succeeded.
  DriftForecast drift_;
};

}  // namespace detail

template <ExecutionSpace Exec>
bool DistributedVerletList<Exec>::run(const Exec& exec, const Decomposition& decomposition, const RankPoints& points,
                                      std::int64_t& owned, const VerletOptions& options, detail::Fields fields) {
  return this->state()->update(exec, decomposition, points, owned, options, fields);
}

template <ExecutionSpace Exec>
const VerletList<Exec>& DistributedVerletList<Exec>::local() const {
  return *this->state()->list;
}

template <ExecutionSpace Exec>
Ghosts<Exec> DistributedVerletList<Exec>::ghosts() const {
  return Ghosts<Exec>(std::shared_ptr<detail::GhostState<Exec>>(this->state(), &this->state()->ghosts));
}

#define VICINAL_INSTANTIATE(Exec)                                        \
  template class detail::RankPlan<Exec, detail::DistributedVerletState>; \
  template class DistributedVerletList<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal
