#pragma once

#include <cstdint>
#include <tuple>

#include <vicinal/distributed/decomposition.hpp>
#include <vicinal/distributed/detail/field.hpp>
#include <vicinal/distributed/detail/rank_plan.hpp>

namespace vicinal {

/// A plan that sends each point to the rank whose subdomain holds it, however far away that is.
template <ExecutionSpace Exec>
class Migration : public detail::RankPlan<Exec, detail::Migrator> {
 public:
  using detail::RankPlan<Exec, detail::Migrator>::RankPlan;

  /// Moves the first `owned` rows of `points` and of each of `views`, in place, and sets `owned` to their new number.
  /// Arrivals and the last rows fill the gaps, in the same way in every run; other rows stay where they are. After an
  /// error nothing has moved. Collective, and synchronises `exec`.
  template <detail::ViewOrFields... Views>
  void operator()(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t& owned,
                  const Views&... views) {
    run(exec, decomposition, points, owned, detail::fields_of(views...));
  }

 private:
  void run(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t& owned,
           detail::Fields fields);
};

template <ExecutionSpace Exec, class... Memory>
Migration(const Exec&, const MpiOptions&, const RankCapacity&, const Memory&...) -> Migration<Exec>;

/// Migrates all rows of the Views, which have one length, and resizes them to the points that this rank then owns.
/// Collective. Allocates, and synchronises `exec`.
template <ExecutionSpace Exec, RealView Positions, IntegerView Ids, FieldView... Views>
void migrate(const Exec& exec, const Decomposition& decomposition, Positions& positions, Ids& ids, Views&... views) {
  auto owned = static_cast<std::int64_t>(positions.extent(0));
  const auto all = std::tie(positions, ids, views...);
  share_errors(decomposition.communicator(), [&] {
    for (const std::size_t rows : {ids.extent(0), views.extent(0)...}) {
      if (rows == positions.extent(0)) continue;
      detail::refuse("there are ", owned, " positions, but a View has ", rows,
                     " rows; give all the same number of rows");
    }
  });
  Migration<Exec> migration(exec, decomposition.communicator(), {.points = owned, .bytes_per_point = 0});
  const auto cut_to_owned = [&] {
    std::apply([&](auto&... view) { (detail::resize_rows(exec, view, owned), ...); }, all);
  };
  try {
    make_room(exec, migration, all, [&] { migration(exec, decomposition, {positions, ids}, owned, views...); });
  } catch (const Error&) {
    cut_to_owned();  // The Views' length is all that tells the caller which rows are points.
    throw;
  }
  share_errors(decomposition.communicator(), cut_to_owned);
}

}  // namespace vicinal
