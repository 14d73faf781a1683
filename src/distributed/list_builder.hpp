#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <vicinal/distributed/verlet_list.hpp>

#include "ghost_centres.hpp"
#include "ghost_state.hpp"
#include "imbalance.hpp"
#include "list_parts.hpp"
#include "migrator.hpp"
#include "row_sorter.hpp"
#include "shared_filter.hpp"

namespace vicinal::detail {

/// The half of a DistributedVerletList that rebuilds it: migration, balance, sort, ghosts, list and pair history.
template <class Exec>
class ListBuilder {
 public:
  RankContext<Exec>& context;
  GhostState<Exec> ghosts;
  InnerPlan<Exec, VerletList<Exec>> list;
  ListParts parts;

  ListBuilder(RankContext<Exec>& its_context, Arena& memory)
      : context(its_context),
        ghosts(context, memory),
        list(memory, {context.capacity.points, context.capacity.width, 1, context.capacity.types}),
        parts(memory, context.capacity.points),
        migrator_(context, memory),
        sorter_(context, memory),
        filter_sums_(memory.take<FilterSums>(1)),
        weight_sums_(memory.take<double>(SumWeights::tasks)) {}

  void prepare(const Exec& exec) {
    list.prepare(exec);
    sorter_.prepare(exec);
  }

  /// Collective. The ghosts need at least `ghost_bytes` a point.
  void rebuild(const Exec& exec, const ListUpdate<Exec>& call, std::int64_t ghost_bytes) {
    ghosts.invalidate();
    centres_.reset();
    place_points(exec, call, ghost_bytes);

    std::vector<Field> for_ghosts = call.travellers.fields;
    std::erase_if(for_ghosts, [](const Field& field) { return field.role == Role::only_migrates; });
    ghosts.build(exec, call.decomposition, call.points, call.owned, for_ghosts, [&](Agreement& /*agreement*/) {
      return reach_of(device_of(exec), call.decomposition, call.points, call.options.cutoff, call.options.skin,
                      call.options.filter);
    });
    agree_on_search(context.ranks(), "rebuilding a Verlet list",
                    [&](Agreement& agreement) { return search(exec, call, agreement); });
    ++rebuilds_;
    if (call.travellers.histories.empty()) return;
    agree(context.ranks(), "carrying values by pair", [&](Agreement& /*agreement*/) {
      for (const History<Exec>& history : call.travellers.histories) {
        history.update(*list, ghosts.points().ids);
        throw_faults(exec, history.memory().status, call.points.ids.array);
      }
    });
  }

  /// From now on, `parts` follows each rebuild. Few users need that.
  void keep_parts(const Exec& exec) {
    if (!std::exchange(has_parts_, true)) parts.split(exec, stored_rows(exec, *list), ghosts.layout().owned);
  }
  bool has_parts() const { return has_parts_; }

  GhostCentres centres(const Exec& exec) {
    const GhostLayout& layout = ghosts.layout();
    if (!centres_) {
      centres_ = find_ghost_centres(exec, list->rows(), layout.owned, layout.count() - layout.owned, centre_block_);
    }
    return *centres_;
  }

  /// Collective, for an updated SpecialPairs and its table.
  template <class Update>
  void check_special_pairs(const Exec& exec, const SpecialPairs<Exec>& special, const SpecialTable& table,
                           const Update& update) {
    std::uint64_t checksum = 0;
    agree(context.ranks(), "classifying special pairs", [&](Agreement& /*agreement*/) {
      update();
      throw_faults(exec, special.status(), table.ids.array);
      const PairFilter as_exclusions = {.exclusions = {table.partners}};
      checksum =
          sum_filter(exec, as_exclusions, table.ids.array, ghosts.layout().owned, filter_sums_, table.classes.array)
              .exclusions;
    });
    check_cancels(context.ranks(), checksum, Fault::one_sided_special,
                  "a special partner has an id that no rank owns, or its own row lacks the pair or gives it another "
                  "class; list each special pair in both of its rows, with one class");
  }

 private:
  /// Loads are measured once the points are with their owners, so a new balance costs a second migration.
  void place_points(const Exec& exec, const ListUpdate<Exec>& call, std::int64_t ghost_bytes) {
    const RebuildOptions& also = call.at_rebuild;
    const auto migrate = [&] {
      migrator_.run(exec, call.decomposition, call.points, call.owned, call.travellers.fields,
                    {call.travellers.histories, ghost_bytes});
    };
    migrate();
    if (std::isfinite(also.balance_above) &&
        imbalance(exec, context.ranks(), also.weights.array, call.owned, weight_sums_) > also.balance_above) {
      const Decomposition& old = call.decomposition;
      *call.balanced = balanced_decomposition(
          exec, context.ranks().get(), Points{.positions = cut_to_rows<RealsIn>(call.points.positions, call.owned)},
          old.cell(),
          {.ghost_width = old.ghost_width(),
           .origin = old.origin(),
           .weights = cut_to_rows<RealsIn>(also.weights, call.owned)});
      migrate();
    }
    if (also.sort_every > 0 && rebuilds_ % also.sort_every == 0) {
      sorter_.run(exec, call.decomposition, call.points, call.owned, call.travellers.fields,
                  call.options.cutoff + call.options.skin);
    }
  }

  FilterSums search(const Exec& exec, const ListUpdate<Exec>& call, Agreement& agreement) {
    VerletOptions options = call.options;
    options.rebuild = Rebuild::force;
    list->update(exec, ghosts.points(), call.decomposition.cell(), options);
    if (has_parts_) parts.split(exec, stored_rows(exec, *list), call.owned);
    try {
      ghosts.check_ids(exec, list->status());
    } catch (const DeviceFault& fault) {
      if (!fault.report().has(Fault::row_overflow) || fault.report().has(Fault::too_many_pairs)) throw;
      context.require(agreement, {.width = fault.report().needed(Fault::row_overflow), .bytes_per_point = 0}, 0);
    }
    return sum_filter(exec, options.filter, call.points.ids.array, call.owned, filter_sums_);
  }

  Migrator<Exec> migrator_;
  RowSorter<Exec> sorter_;
  FilterSums* filter_sums_;
  double* weight_sums_;
  std::int64_t rebuilds_ = 0;
  bool has_parts_ = false;
  std::optional<GhostCentres> centres_;
  GrowingBlock<typename Exec::memory_space> centre_block_;
};

}  // namespace vicinal::detail
