#include <algorithm>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/distributed/ghost_plan.hpp>
#include <vicinal/neighbors/packed_edges.hpp>

#include "find_rows.hpp"
#include "ghost_state.hpp"
#include "rank_plan.hpp"

// Builds the ghosts. Each rank counts the copies that it has for each neighbouring rank (list_copies.hpp), and the
// neighbours exchange those counts. Once all ranks are known to have room, the copies are listed, and sent in a forward
// exchange along with their periodic images.
namespace vicinal {
namespace detail {

Reach reach_of(const Device& device, const Decomposition& decomposition, const RankPoints& points, double cutoff,
               double skin, const PairFilter& filter) {
  Reach reach = {.width = std::max(decomposition.ghost_width(), cutoff), .skin = skin};
  if (decomposition.ghost_width() >= cutoff) return reach;
  reach.least_width = decomposition.ghost_width();
  const Array& table = filter.type_cutoffs.array;
  if (points.radii.array.given()) {
    reach.radii = {.radii = points.radii.array, .types = {}, .rule = filter.radius_rule, .cutoff = cutoff};
  } else if (table.given() && points.types.array.given() && table.extent[0] > 0) {
    check_required(device, "filter.type_cutoffs", table, {table.extent[0], table.extent[0]}, "(types, types)");
    reach.radii = {
        .radii = {}, .types = points.types.array, .type_count = static_cast<int>(table.extent[0]), .cutoff = cutoff};
    reach.type_cutoffs = table;
  }
  return reach;
}

template <class Exec>
void GhostState<Exec>::set_routes(const Exec& exec, const Domain& domain, double width) {
  const std::uint64_t fingerprint = Fingerprint().add(domain.fingerprint, width).value();
  if (routes_fingerprint_ == fingerprint) return;
  routes_fingerprint_.reset();
  routes_ = Routes(domain, context.ranks().rank(), width);
  Arena counter;
  table_ = RouteTable(counter, routes_, has_warps<Exec>);
  tables_.reserve(exec, "vicinal::ghosts::routes", counter.bytes());
  Arena memory(tables_.data());
  table_ = RouteTable(memory, routes_, has_warps<Exec>);
  upload(exec, table_.shifts, routes_.shifts);
  upload(exec, table_.first_target, routes_.first_target);
  for (int a = 0; a < 3; ++a) {
    upload(exec, table_.boundaries[a], routes_.boundaries[a]);
    upload(exec, table_.masks[a], routes_.masks[a]);
  }
  routes_fingerprint_ = fingerprint;
}

template <class Exec>
void GhostState<Exec>::locate(const Exec& exec, const Domain& domain, const RankPoints& points) {
  const Queue<Exec> queue{exec};
  const int owned = static_cast<int>(layout_.owned);
  launch(queue, "vicinal::ghosts::locate", owned,
         LocateOwned{{points.positions.array, domain.axes.basis.dimensions},
                     domain.axes,
                     table_,
                     routes_.region,
                     images,
                     zones_,
                     context.status});
  if (!follow_sizes()) return;
  const Axes& axes = domain.axes;
  const GhostSizes sizes = {.radii = reach_.radii,
                            .positions = {points.positions.array, basis_.dimensions},
                            .images = images,
                            .cell = periodic_vectors(domain.cell, basis_.dimensions),
                            .duals = axes.duals,
                            .offset = axes.offset,
                            .unit = {{axes.unit(0), axes.unit(1), axes.unit(2)}},
                            .least_reach = reach_.least_width,
                            .extra = reach_.skin + (reach_.width + reach_.skin) * Routes::margin};
  survey_.measure(exec, sizes, reach_.type_cutoffs, table_, zones_, owned);
}

/// The counts are on the host after a fence.
template <class Exec>
void GhostState<Exec>::count_copies(const Exec& exec) {
  const Queue<Exec> queue{exec};
  const std::int64_t entries = std::int64_t{table_.targets} * tasks();
  launch_lanes(queue, "vicinal::ghosts::count", tasks(),
               ListCopies<false>{table_, sizes_, zones_, static_cast<int>(layout_.owned), tasks()});
  table_.scan(queue, entries, CopyStarts{table_.counts, entries});
  first_copy_.resize(routes_.first_target.size());
  launch(queue, "vicinal::ghosts::sum", std::ssize(first_copy_), NeighborStarts{table_, tasks()});
  download(exec, first_copy_.data(), table_.first_copy, std::ssize(first_copy_));
}

template <class Exec>
void GhostState<Exec>::share_counts() {
  const std::size_t others = routes_.neighbors.size() - 1;
  std::vector<std::int64_t> out(others);
  for (std::size_t k = 0; k < others; ++k) out[k] = first_copy_[k + 1] - first_copy_[k];
  std::vector<std::int64_t> in = out;
  const std::span<const int> ranks = std::span(routes_.neighbors).first(others);
  context.swap_with(ranks, ranks, std::span(in));

  for (std::size_t k = 0; k < others; ++k) {
    if (out[k] > 0) layout_.destinations.push_back({routes_.neighbors[k], layout_.sent, out[k]});
    if (in[k] > 0) layout_.sources.push_back({routes_.neighbors[k], layout_.received, in[k]});
    layout_.sent += out[k];
    layout_.received += in[k];
  }
  layout_.own_copies = first_copy_.back() - layout_.sent;
}

template <class Exec>
void GhostState<Exec>::build(const Exec& exec, const Decomposition& decomposition, const RankPoints& points,
                             std::int64_t owned, Fields fields, const std::function<Reach(Agreement&)>& reach) {
  invalidate();
  Payload payload;
  std::int64_t image_offset = 0;
  const Agreement agreed = agree(context.ranks(), "building ghosts", [&](Agreement& agreement) {
    check_idle();
    const Domain domain = context.check_call(exec, decomposition, points, owned, fields, payload, agreement);
    reach_ = reach(agreement);
    basis_ = domain.axes.basis;
    image_offset = payload.add_ints(3);
    payload.compare(agreement);
    set_routes(exec, domain, reach_.width + reach_.skin);
    layout_ = {};
    layout_.owned = owned;
    sizes_ = {};
    // A rank without room has no Views, and so cannot tell whether the others have radii.
    agreement.maxima[0] = follow_sizes() ? 1 : 0;
    if (!context.require(agreement, {.points = owned, .bytes_per_point = payload.row_bytes()}, payload.room())) return;
    locate(exec, domain, points);
    if (!follow_sizes()) count_copies(exec);
    throw_faults(exec, context.status, points.ids.array);
  });

  if (agreed.maxima[0] > 0) {
    if (!follow_sizes()) survey_.report_no_points();
    sizes_ = survey_.share(exec, routes_, reach_.width);
    count_copies(exec);
    exec.fence("vicinal::ghosts::count");
  }
  share_counts();
  const GhostLayout& l = layout_;
  agree(context.ranks(), "building ghosts", [&](Agreement& agreement) {
    const RankCapacity wanted = {
        .points = l.count(), .bytes_per_point = 0, .message_rows = l.message_rows() + l.own_copies};
    context.reserve(exec, agreement, wanted, payload.room(), l.message_rows() * payload.row_bytes());
  });

  const Queue<Exec> queue{exec};
  const CopyImages copy_images{context.send_buffer + image_offset, payload.row_bytes(), l.sent,
                               images + l.first_own_ghost()};
  launch_lanes(
      queue, "vicinal::ghosts::list", tasks(),
      ListCopies<true>{table_, sizes_, zones_, static_cast<int>(owned), tasks(), images, copies_, copy_images});
  launch(queue, "vicinal::ghosts::set_counts", 1,
         SetAll<GhostCounts>{counts_, {static_cast<int>(owned), static_cast<int>(l.count())}});
  begin(exec, payload, Direction::forward);
  finish(exec, payload);
  const Array all_images = array_of(UnmanagedView<Exec, int* [3]>(images->part, l.count()));
  move_rows(exec, payload.packed(all_images, image_offset, context.receive_buffer), {}, all_images, {.first = owned},
            l.received);
  follow(exec, points, decomposition.cell());
  built_ = true;
}

template <class Exec>
void GhostState<Exec>::follow(const Exec& exec, const RankPoints& views, const Cell& cell) {
  views_ = views;
  const Matrix vectors = periodic_vectors(cell, basis_.dimensions);
  if (known_cell_ && std::ranges::all_of((vectors - *known_cell_).part, &Vector::is_zero)) return;
  launch(Queue<Exec>{exec}, "vicinal::ghosts::set_cell", 1, SetAll<Matrix>{cell_, vectors});
  known_cell_ = vectors;
}

/// The zones are free once the ghosts are built, and have room for two slots a point.
template <class Exec>
IdTable GhostState<Exec>::empty_id_table(const Exec& exec, std::int64_t rows, const Status& status) const {
  const IdTable table{reinterpret_cast<int*>(zones_),
                      IdTable::slots_for(rows),
                      {views_.positions.array, basis_.dimensions},
                      views_.ids.array,
                      images,
                      status};
  launch(Queue<Exec>{exec}, "vicinal::ghosts::clear_ids", table.slots, SetAll<int>{table.rows, IdTable::vacant});
  return table;
}

template <class Exec>
void GhostState<Exec>::find_rows(const Exec& exec, const Array& partners, const Array& rows) const {
  check_idle();
  context.check_device(exec);
  const std::int64_t owned = layout().owned, columns = partners.extent[1];
  for (const auto& [name, array] : {std::pair{"partners", partners}, std::pair{"rows", rows}}) {
    if (partners.rank == 1) {
      check_required(device_of(exec), name, array, {any_extent}, "(room)");
    } else {
      check_required(device_of(exec), name, array, {any_extent, columns}, "(room, width)");
    }
    if (array.extent[0] < owned) refuse(name, " has ", array.extent[0], " rows, but ", owned, " are owned; enlarge it");
  }
  check_separate_outputs({{"rows", rows}}, {{"partners", partners}, {"points.ids", views_.ids.array}});
  if (owned == 0) return;
  const IdTable table = empty_id_table(exec, layout_.count(), context.status);
  launch(Queue<Exec>{exec}, "vicinal::ghosts::enter_rows", layout_.count(), EnterAllIds{table});
  launch(Queue<Exec>{exec}, "vicinal::ghosts::find_rows", owned * columns,
         FindNearestRows{table, vectors(), partners, rows, columns, width()});
  throw_faults(exec, context.status, views_.ids.array);
}

template <class Exec>
void GhostState<Exec>::check_ids(const Exec& exec, const Status& status) const {
  const std::int64_t owned = layout_.owned;
  if (owned == 0) return throw_faults(exec, status, views_.ids.array);
  const IdTable table = empty_id_table(exec, owned, status);
  const Queue<Exec> queue{exec};
  launch(queue, "vicinal::ghosts::enter_ids", owned, EnterOwnedIds{table});
  launch(queue, "vicinal::ghosts::look_up_ids", layout_.count() - owned, LookUpGhostIds{table, owned});
  throw_faults(exec, status, views_.ids.array);
}

template <class Exec>
const GhostLayout& GhostState<Exec>::layout() const {
  if (!built_) refuse("there are no ghosts, since they were never built or the last build failed; build them first");
  return layout_;
}

template <class Exec>
Points GhostState<Exec>::points_of(const RankPoints& views, const Basis& basis) const {
  Points points = {.positions = as_input<RealsIn>(views.positions),
                   .ids = as_input<IntegersIn>(views.ids),
                   .types = as_input<IntegersIn>(views.types),
                   .radii = as_input<RealsIn>(views.radii),
                   .half_rule = views.half_rule};
  // A local operation takes Views of one length.
  const std::array columns = {&points.ids.array, &points.types.array, &points.radii.array};
  std::int64_t& rows = points.positions.array.extent[0];
  rows = std::min<std::int64_t>(rows, context.capacity.points);
  for (const Array* column : columns) rows = column->given() ? std::min(rows, column->extent[0]) : rows;
  for (Array* column : columns) column->extent[0] = column->given() ? rows : column->extent[0];

  points.owned = UnmanagedView<Exec, int>(&counts_->owned);
  points.count = UnmanagedView<Exec, int>(&counts_->count);
  // An open cell has no images, and without them a search takes coordinates of any size.
  if (basis.any_periodic()) {
    points.images = UnmanagedView<Exec, int* [3]>(images->part, rows);
    points.images.array.extent[1] = basis.dimensions;
  }
  return points;
}

}  // namespace detail

template <ExecutionSpace Exec>
void GhostPlan<Exec>::run(const Exec& exec, const Decomposition& decomposition, const RankPoints& points,
                          std::int64_t owned, detail::Fields fields) {
  detail::GhostState<Exec>& ghosts = *this->state();
  ghosts.build(exec, decomposition, points, owned, fields, [&](detail::Agreement& /*agreement*/) {
    const double width = decomposition.ghost_width();
    if (width < 1e-100) detail::refuse("the ghost width is ", width, "; set a positive one in the decomposition");
    return detail::Reach{width};
  });
  agree(ghosts.context.ranks(), "checking ids",
        [&](detail::Agreement& /*agreement*/) { ghosts.check_ids(exec, ghosts.context.status); });
}

#define VICINAL_INSTANTIATE(Exec)                            \
  template class detail::GhostState<Exec>;                   \
  template class detail::RankPlan<Exec, detail::GhostState>; \
  template class GhostPlan<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal
