#include <algorithm>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/distributed/ghost_plan.hpp>
#include <vicinal/neighbors/packed_edges.hpp>

#include "ghost_state.hpp"
#include "rank_plan.hpp"
#include "unique_ids.hpp"

// Builds the ghosts. Each rank counts the copies that it has for each neighbouring rank (list_copies.hpp), and the
// neighbours exchange those counts. Once all ranks are known to have room, the copies are listed, and sent in a forward
// exchange along with their periodic images.
namespace vicinal {
namespace detail {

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
void GhostState<Exec>::count_copies(const Exec& exec, const Domain& domain, const RankPoints& points) {
  const Queue<Exec> queue{exec};
  const int owned = static_cast<int>(layout_.owned);
  const std::int64_t entries = std::int64_t{table_.targets} * tasks();
  launch(queue, "vicinal::ghosts::locate", owned,
         LocateOwned{{points.positions.array, domain.axes.basis.dimensions},
                     domain.axes,
                     table_,
                     routes_.region,
                     images,
                     zones_,
                     context.status});
  launch_lanes(queue, "vicinal::ghosts::count", tasks(), ListCopies<false>{table_, zones_, owned, tasks()});
  table_.scan(queue, entries, CopyStarts{table_.counts, entries});
  first_copy_.resize(routes_.first_target.size());
  launch(queue, "vicinal::ghosts::sum", std::ssize(first_copy_), NeighborStarts{table_, tasks()});
  download(exec, first_copy_.data(), table_.first_copy, std::ssize(first_copy_));
  throw_faults(exec, context.status, points.ids.array);
}

template <class Exec>
void GhostState<Exec>::share_counts() {
  const std::size_t others = routes_.neighbors.size() - 1;
  std::vector<Peer> peers;
  std::vector<std::int64_t> out(others), in(others);
  for (std::size_t k = 0; k < others; ++k) {
    peers.push_back({routes_.neighbors[k], std::ssize(peers), 1});
    out[k] = first_copy_[k + 1] - first_copy_[k];
  }
  context.messages.post(context.ranks(), {reinterpret_cast<char*>(out.data()), peers},
                        {reinterpret_cast<char*>(in.data()), peers}, sizeof(std::int64_t), 0);
  context.messages.wait();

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
  agree(context.ranks(), "building ghosts", [&](Agreement& agreement) {
    check_idle();
    const Domain domain = context.check_call(exec, decomposition, points, owned, fields, payload, agreement);
    reach_ = reach(agreement);
    basis_ = domain.axes.basis;
    image_offset = payload.add_ints(3);
    payload.compare(agreement);
    set_routes(exec, domain, reach_.width + reach_.skin);
    layout_ = {};
    layout_.owned = owned;
    if (context.require(agreement, {.points = owned, .bytes_per_point = payload.row_bytes()}, payload.room())) {
      count_copies(exec, domain, points);
    }
  });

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
  launch_lanes(queue, "vicinal::ghosts::list", tasks(),
               ListCopies<true>{table_, zones_, static_cast<int>(owned), tasks(), images, copies_, copy_images});
  launch(queue, "vicinal::ghosts::set_counts", 1,
         SetAll<GhostCounts>{counts_, {static_cast<int>(owned), static_cast<int>(l.count())}});
  begin(exec, payload, Direction::forward);
  finish(exec, payload);
  const Array all_images = array_of(UnmanagedView<Exec, int* [3]>(images->part, l.count()));
  move_rows(exec, payload.packed(all_images, image_offset, context.receive_buffer), {}, all_images, {.first = owned},
            l.received);
  views_ = points;
  built_ = true;
}

template <class Exec>
void GhostState<Exec>::check_ids(const Exec& exec, const Status& status) const {
  const std::int64_t owned = layout_.owned;
  if (owned == 0) return throw_faults(exec, status, views_.ids.array);
  // The zones are free once the ghosts are built, and have room for two slots a point.
  const IdTable table{reinterpret_cast<int*>(zones_),
                      IdTable::slots_for(owned),
                      {views_.positions.array, basis_.dimensions},
                      views_.ids.array,
                      images,
                      status};
  const Queue<Exec> queue{exec};
  launch(queue, "vicinal::ghosts::clear_ids", table.slots, SetAll<int>{table.rows, IdTable::vacant});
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
                   .radii = as_input<RealsIn>(views.radii)};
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
