#include <algorithm>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/distributed/verlet_list.hpp>

#include "../neighbors/named_arrays.hpp"
#include "../neighbors/verlet_update.hpp"
#include "ghost_state.hpp"
#include "migrator.hpp"
#include "pair_settings.hpp"
#include "rank_plan.hpp"
#include "shared_filter.hpp"
#include "shared_watch.hpp"

namespace vicinal {
namespace detail {
namespace {

/// Places in Terms::votes. The drift takes three, and its negative three more.
enum Vote { rebuild_rule, outgrown_from_rest, outgrown_from_drift, drift_upper, drift_lower = drift_upper + 3 };

/// Of all that the ghosts depend on, apart from the positions. Their ids and types stay where a build put them.
std::uint64_t arrangement_of(const Domain& domain, double ghost_width, const RankPoints& points, const Cargo& cargo,
                             std::int64_t owned) {
  Fingerprint all;
  all.add(domain.partition->fingerprint, ghost_width, owned, cargo.fingerprint(), cargo.room());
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
struct DistributedVerletState {
  Link<Exec> link;
  Migrator<Exec> migrator;
  GhostState<Exec> ghosts;
  InnerPlan<Exec, VerletList<Exec>> list;

  DistributedVerletState(Arena& memory, const RankCapacity& capacity)
      : link(memory, capacity),
        migrator(link, memory),
        ghosts(link, memory),
        list(memory, {capacity.points, capacity.width, 1, capacity.types}),
        filter_(memory),
        findings_(memory.take<Findings>(1)) {}

  void prepare(const Exec& exec) { list.prepare(exec); }

  bool update(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t& owned,
              const VerletOptions& options, Fields fields) {
    const std::optional<std::uint64_t> built = std::exchange(arrangement_, std::nullopt);
    Domain domain;
    Cargo cargo;
    std::unique_ptr<CheckedUpdate> checked;
    const auto arrangement = [&] { return arrangement_of(domain, decomposition.ghost_width(), points, cargo, owned); };
    const Terms agreed = agree(link.ranks(), "updating a Verlet list", [&](Terms& terms) {
      ghosts.check_idle();
      link.check_device(exec);
      domain = check_domain(link.ranks(), decomposition, terms);
      compare_options(options, options.skin, terms);
      cargo.add(device_of(exec), points, domain.axes.basis.dimensions);
      NamedArrays filter;
      link.check_current(add_filter(filter, options.filter));
      link.check_current(cargo);
      cargo.check_rows("owned", owned);
      check_exclusions_migrate(options.filter.exclusions, fields);
      checked = std::make_unique<CheckedUpdate>(
          check_update(exec, *list, ghosts.points_of(points, domain.axes.basis), domain.cell, options));
      Findings found = {.changed = true, .exceeded = 0, .rule = 0, .drift = {}};
      if (built == arrangement()) watch(exec, *checked, domain, owned, found);
      throw_faults(exec, list->status(), points.ids.array);
      cast_votes(found, owned > 0, terms);
    });
    const auto& votes = agreed.votes;

    const bool outgrown = votes[outgrown_from_rest] > 0 && votes[outgrown_from_drift] > 0;
    const bool rebuilds = votes[rebuild_rule] > 0 || (outgrown && votes[rebuild_rule] == 0);
    if (rebuilds) {
      rebuild(exec, decomposition, points, owned, options, fields);
    } else {
      keep(exec, *checked, domain, points, outgrown);
    }
    if (votes[rebuild_rule] > 0 || votes[drift_upper] == INT64_MIN) {
      drift_ = {};
    } else {
      const auto middle = [&](int a) {
        return (value_of(votes[drift_upper + a]) - value_of(votes[drift_lower + a])) / 2;
      };
      drift_.note({{middle(0), middle(1), middle(2)}}, rebuilds);
    }
    arrangement_ = arrangement();
    return rebuilds;
  }

 private:
  /// The update as the kernels for points take it, and the images that they keep up to date. In a cell so thin that the
  /// copies of a point could differ about its nearest image, wrapping counts as motion.
  std::pair<VerletUpdate, Shift*> following(VerletUpdate update, const Domain& domain) const {
    bool thick = update.set.images.given();
    for (int a = 0; a < 3; ++a) {
      thick = thick &&
              (!domain.axes.basis.periodic[a] || 8 * (update.skin / 2 + length(drift_.next())) < domain.axes.unit(a));
    }
    if (thick) update.set.images = {};
    return {update, thick ? ghosts.images : nullptr};
  }

  void watch(const Exec& exec, const CheckedUpdate& checked, const Domain& domain, std::int64_t owned,
             Findings& found) {
    const Queue<Exec> queue{exec};
    auto [update, images] = following(checked.update, domain);
    const ReportFindings report{update, static_cast<int>(owned), findings_};
    update.rule_on_device = {};
    update.rule_on_host = Rebuild::skip;  // Motion is for all ranks to judge.
    WatchSystems systems{checked.update, checked.search.input.cells, true, drift_.next()};
    systems.cutoff = ghosts.width();  // Compression uses up the skin of the ghosts before that of the list.
    launch_lanes(queue, "vicinal::verlet::watch_systems", 1, systems);
    launch(queue, "vicinal::verlet::watch_points", ghosts.layout().count(),
           WatchRows{{update}, static_cast<int>(owned), images});
    launch_lanes(queue, "vicinal::verlet::report", 1, report);
    download(exec, &found, findings_, 1);
  }

  static void cast_votes(const Findings& found, bool has_points, Terms& terms) {
    terms.votes[rebuild_rule] = found.changed ? 1 : std::clamp<std::int64_t>(found.rule, -1, 1);
    terms.votes[outgrown_from_rest] = found.exceeded & 1;
    terms.votes[outgrown_from_drift] = found.exceeded & 2;
    for (int a = 0; a < 3 && has_points && is_finite(found.drift); ++a) {
      terms.votes[drift_upper + a] = key_of(found.drift[a]);
      terms.votes[drift_lower + a] = key_of(-found.drift[a]);
    }
  }

  void keep(const Exec& exec, const CheckedUpdate& checked, const Domain& domain, const RankPoints& points,
            bool outgrown) {
    Cargo moving;
    moving.add(device_of(exec), "points.positions", points.positions.array, false);
    if (points.radii.array.given()) moving.add(device_of(exec), "points.radii", points.radii.array, false);
    ghosts.begin(exec, moving, Direction::forward);
    ghosts.finish(exec, moving);
    ghosts.set_views(points);

    const Queue<Exec> queue{exec};
    const GhostLayout& layout = ghosts.layout();
    const auto [update, images] = following(checked.update, domain);
    launch(queue, "vicinal::verlet::follow_ghosts", layout.count() - layout.owned,
           FollowGhosts{update, static_cast<int>(layout.owned), images});
    copy_rules(queue, checked.update.rules_to_copy());
    launch(queue, "vicinal::verlet::finish", 1, FinishSharedUpdate{{update, INT64_MAX, list->status()}, outgrown});
    set_stored_rows(*list, checked.stored);
  }

  void rebuild(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t& owned,
               VerletOptions options, Fields fields) {
    ghosts.invalidate();
    migrator.run(exec, decomposition, points, owned, fields);
    ghosts.build(exec, decomposition, points, owned, fields, [&](Terms& /*terms*/) {
      return Reach{std::max(decomposition.ghost_width(), options.cutoff), options.skin};
    });
    options.rebuild = Rebuild::force;
    const Terms agreed = agree(link.ranks(), "rebuilding a Verlet list", [&](Terms& terms) {
      list->update(exec, ghosts.points(), decomposition.cell(), options);
      ghosts.check_ids(exec, list->status());
      try {
        throw_faults(exec, list->status(), points.ids.array);
        filter_.bring(exec, options.filter, points, owned, terms);
      } catch (const DeviceFault& fault) {
        if (!fault.report().has(Fault::row_overflow) || fault.report().has(Fault::too_many_pairs)) throw;
        link.require(terms, {.width = fault.report().needed(Fault::row_overflow), .bytes_per_point = 0}, 0);
      }
    });
    filter_.settle(link.ranks(), agreed);
  }

  SharedFilter<Exec> filter_;
  Findings* findings_;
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
  return detail::ghosts_in<Exec>(this->state());
}

#define VICINAL_INSTANTIATE(Exec)                                        \
  template class detail::RankPlan<Exec, detail::DistributedVerletState>; \
  template class DistributedVerletList<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal
