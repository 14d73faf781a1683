#include <algorithm>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/distributed/verlet_list.hpp>

#include "../neighbors/named_arrays.hpp"
#include "list_builder.hpp"
#include "shared_watch.hpp"
#include "update_checks.hpp"

// The update of a Verlet list across ranks. Each rank looks at its own points, and sends their positions to the ghosts
// at once, since most updates keep the list. One reduction then decides, while those messages travel. If it calls for a
// rebuild or an error, they are dropped. With Rebuild::skip there is no reduction, and the messages' tags tell each
// rank whether its neighbours are skipping too.
namespace vicinal {
namespace detail {
namespace {

/// Indices into Agreement::maxima. The drift takes three, and its negative three more.
enum MaximumIndex { rebuild_rule, outgrown_from_rest, outgrown_from_drift, drift_upper, drift_lower = drift_upper + 3 };

enum UpdateTag { deciding, skipping, failed_to_skip };

}  // namespace

// An update keeps the list only if it was built and look() has watched the points, which fills the Step's optionals.
// NOLINTBEGIN(bugprone-unchecked-optional-access)
template <class Exec>
class DistributedVerletState : public ListBuilder<Exec> {
 public:
  using ListBuilder<Exec>::context;
  using ListBuilder<Exec>::ghosts;
  using ListBuilder<Exec>::list;

  DistributedVerletState(RankContext<Exec>& its_context, Arena& memory)
      : ListBuilder<Exec>(its_context, memory), report_(memory.take<MotionReport>(1)) {}

  bool begin(const Exec& exec, const ListUpdate<Exec>& call, bool overlaps) {
    if (step_ && step_->is_begun) refuse("an update is under way; call finish_update first");
    const std::optional<Built> built = ghosts.is_idle() ? std::exchange(built_, std::nullopt) : std::nullopt;
    const RebuildRule& rule = call.options.rebuild;
    const bool skips = built && built->shared_settings == shared_settings_of(call) && !rule.array.given() &&
                       rule.on_host == Rebuild::skip;
    step_ = std::make_unique<Step>();
    Agreement agreement(built ? "updating a Verlet list" : "building a Verlet list");
    std::exception_ptr error;
    try {
      look(exec, call, built, skips, agreement);
    } catch (...) {
      error = std::current_exception();
    }
    if (built) {
      const UpdateTag tag = !skips ? deciding : error ? failed_to_skip : skipping;
      ghosts.send_copies(exec, built->moving_bytes, GhostState<Exec>::first_free_tag + tag);
    }

    rebuilt_ = skips ? skip(error) : decide(agreement, error);
    if (rebuilt_) {
      context.messages.wait();
      this->rebuild(exec, call, step_->moving.row_bytes());
      show(stored_rows(exec, *list));
    } else {
      ghosts.await_copies(exec, step_->moving);
      ghosts.follow(exec, call.points, step_->domain.cell);
      show(step_->checked->stored);
      if (overlaps) launch(Queue<Exec>{exec}, "vicinal::verlet::show", 1, ShowSettings{step_->checked->update});
    }
    if (overlaps) this->keep_parts(exec);
    histories_.clear();
    for (const History<Exec>& history : call.travellers.histories) histories_.emplace_back(history.identity);
    step_->result = {rebuilt_ ? shared_settings_of(call) : built->shared_settings,
                     arrangement_of(call, step_->named, step_->moving), step_->moving.row_bytes()};
    step_->is_begun = true;
    return rebuilt_;
  }

  void finish(const Exec& exec) {
    if (!step_ || !step_->is_begun) refuse("no update is under way; call begin_update first");
    context.check_device(exec);
    const std::unique_ptr<Step> step = std::move(step_);
    if (!rebuilt_) {
      ghosts.finish(exec, step->moving);
      const Queue<Exec> queue{exec};
      const GhostLayout& layout = ghosts.layout();
      launch(queue, "vicinal::verlet::follow_ghosts", layout.count() - layout.owned,
             FollowGhosts{*step->update, static_cast<int>(layout.owned), step->images});
      launch(queue, "vicinal::verlet::finish", 1,
             FinishSharedUpdate{{*step->update, INT64_MAX, list->status()}, step->outgrown});
    }
    built_ = step->result;
  }

  bool just_rebuilt() const { return rebuilt_; }

  void check_finished() const {
    if (step_ && step_->is_begun) refuse("the ghosts are still on their way; call finish_update first");
  }

  VerletPart<Exec> part(int which) const {
    if (!this->has_parts())
      refuse("the list has not been split into its interior and boundary; call begin_update first");
    if (which == PartArrays::boundary) check_finished();
    return {workspace_of(*list).device(), this->parts.part_of(shown_, which)};
  }

 private:
  /// Of the last update, if it succeeded.
  struct Built {
    std::uint64_t shared_settings;  ///< At the last rebuild.
    std::uint64_t arrangement;
    std::int64_t moving_bytes;
  };

  /// What an update knows between its beginning and its end.
  struct Step {
    Domain domain;
    Payload named, moving;
    std::optional<CheckedUpdate> checked;
    std::optional<VerletUpdate> update;  ///< With `images`: see with_image_tracking.
    Shift* images = nullptr;
    MotionReport found = {.changed = true, .exceeded = 0, .rule = 0, .drift = {}};
    bool outgrown = false, is_begun = false;
    Built result = {};
  };

  /// The local part: checks the arguments and, if the ghosts still fit them, watches the points and packs them.
  void look(const Exec& exec, const ListUpdate<Exec>& call, const std::optional<Built>& built, bool skips,
            Agreement& agreement) {
    Step& step = *step_;
    const Device device = device_of(exec);
    const RankPoints& points = call.points;
    const VerletOptions& options = call.options;
    const Fields fields = call.travellers.fields;
    ghosts.check_idle();
    step.domain = context.check_call(exec, call.decomposition, points, call.owned, {}, step.named, agreement);
    compare_options(options, options.skin, agreement);
    agreement.require_same("their RebuildOptions, or the roles of their Views", extras_of(call));
    NamedArrays inputs = {{"weights", call.at_rebuild.weights.array}};
    context.check_current(add_filter(inputs, options.filter));
    check_exclusions_migrate(options.filter.exclusions, fields);
    check_rebuild_options(device, call.at_rebuild, fields);
    check_histories(call.travellers.histories, histories_);
    step.moving.add(device, "points.positions", points.positions.array);
    if (points.radii.array.given()) step.moving.add(device, "points.radii", points.radii.array);
    step.moving.add(device, fields, Role::every_step);
    step.checked.emplace(
        check_update(exec, *list, ghosts.points_of(points, step.domain.axes.basis), step.domain.cell, options));

    if (built && built->arrangement == arrangement_of(call, step.named, step.moving)) {
      watch(exec, call.owned);
      ghosts.pack_copies(exec, step.moving);
    }
    if (!skips) {
      throw_faults(exec, list->status(), points.ids.array);
      return set_maxima(step.found, call.owned > 0, agreement);
    }
    exec.fence("vicinal::verlet::report");
    if (step.found.changed) {
      refuse("options.rebuild is Rebuild::skip, but this rank needs a rebuild: `owned`, a View, an id, a type or an ",
             "exclusion has changed, or a coordinate or radius is out of range; pass Rebuild::force on all ranks for "
             "such a step");
    }
  }

  /// Collective. Returns whether to rebuild.
  bool decide(Agreement& agreement, const std::exception_ptr& error) {
    try {
      agreement.conclude(context.ranks(), error);
    } catch (...) {
      if (ghosts.is_idle()) agreement.is_common() ? context.messages.drain() : context.messages.cancel();
      throw;
    }
    const auto& maxima = agreement.maxima;
    const bool from_rest = maxima[outgrown_from_rest] > 0, from_drift = maxima[outgrown_from_drift] > 0;
    if (from_rest != from_drift) relies_on_drift_ = from_rest;
    step_->outgrown = from_rest && from_drift;
    const bool rebuilds = maxima[rebuild_rule] > 0 || (step_->outgrown && maxima[rebuild_rule] == 0);
    if (maxima[rebuild_rule] > 0 || maxima[drift_upper] == INT64_MIN) {
      drift_ = {};
    } else {
      const auto middle = [&](int a) {
        return (value_of(maxima[drift_upper + a]) - value_of(maxima[drift_lower + a])) / 2;
      };
      drift_.note({{middle(0), middle(1), middle(2)}}, rebuilds);
    }
    return rebuilds;
  }

  /// The list is whole if no rank counts an unsafe skip. For that all must measure motion in the same way.
  bool skip(const std::exception_ptr& error) {
    if (error) {
      context.messages.drain();
      std::rethrow_exception(error);
    }
    step_->outgrown = (step_->found.exceeded & (relies_on_drift_ ? 2 : 1)) != 0;
    drift_.note(drift_.next(), false);
    return false;
  }

  void show(const VerletStorage& rows) {
    shown_ = rows;
    shown_.migrates = true;
    set_stored_rows(*list, shown_);
  }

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

  void watch(const Exec& exec, std::int64_t owned) {
    Step& step = *step_;
    const Queue<Exec> queue{exec};
    // Ghosts that follow sizes reach as far as the pairs, so the list's own limit keeps them complete too.
    const WatchSystems systems{step.checked->update, step.checked->search.input.cells, true, drift_.next(),
                               ghosts.follow_sizes() ? 0 : ghosts.width()};
    auto [update, images] = with_image_tracking(step.checked->update, step.domain);
    step.update.emplace(update);
    step.images = images;
    const ReportMotion report{update, static_cast<int>(owned), report_};
    update.rule_on_device = {};
    update.rule_on_host = Rebuild::skip;  // Only all ranks together decide whether motion calls for a rebuild.
    launch_lanes(queue, "vicinal::verlet::watch_systems", 1, systems);
    launch(queue, "vicinal::verlet::watch_points", ghosts.layout().count(),
           WatchRows{{update}, static_cast<int>(owned), images});
    launch_lanes(queue, "vicinal::verlet::report", 1, report);
    download(exec, &step.found, report_, 1);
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

  MotionReport* report_;
  std::optional<Built> built_;
  std::unique_ptr<Step> step_;
  VerletStorage shown_;
  DriftForecast drift_;
  std::vector<std::weak_ptr<const char>> histories_;  ///< The identities of those of the last update.
  bool rebuilt_ = false;
  bool relies_on_drift_ = false;  ///< Whether the list last held only with the drift taken out.
};
// NOLINTEND(bugprone-unchecked-optional-access)

}  // namespace detail

template <ExecutionSpace Exec>
bool DistributedVerletList<Exec>::run(const Exec& exec, const detail::ListUpdate<Exec>& call, bool overlaps) {
  const bool rebuilt = this->state()->begin(exec, call, overlaps);
  if (!overlaps) finish_update(exec);
  return rebuilt;
}

template <ExecutionSpace Exec>
void DistributedVerletList<Exec>::finish_update(const Exec& exec) {
  this->state()->finish(exec);
}

template <ExecutionSpace Exec>
const VerletList<Exec>& DistributedVerletList<Exec>::local() const {
  this->state()->check_finished();
  return *this->state()->list;
}

template <ExecutionSpace Exec>
VerletPart<Exec> DistributedVerletList<Exec>::interior() const {
  return this->state()->part(detail::PartArrays::interior);
}

template <ExecutionSpace Exec>
VerletPart<Exec> DistributedVerletList<Exec>::boundary() const {
  return this->state()->part(detail::PartArrays::boundary);
}

template <ExecutionSpace Exec>
void DistributedVerletList<Exec>::update_special_pairs(const Exec& exec, SpecialPairs<Exec>& special,
                                                       const IntegersIn& partners, const IntegersIn& classes) const {
  auto& state = *this->state();
  state.check_finished();
  const SpecialTable table = {partners, classes, ghosts().points().ids};
  const auto update = [&] { special.update(exec, *state.list, table); };
  state.just_rebuilt() ? state.check_special_pairs(exec, special, table, update) : update();
}

template <ExecutionSpace Exec>
detail::GhostCentres DistributedVerletList<Exec>::centres(const Exec& exec) const {
  return this->state()->centres(exec);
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
