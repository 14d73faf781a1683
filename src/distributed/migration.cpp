#include <algorithm>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/distributed/migration.hpp>

#include "migration_kernels.hpp"
#include "migrator.hpp"
#include "rank_plan.hpp"

namespace vicinal {
namespace detail {
namespace {

std::vector<Peer> peers_of(const std::vector<int>& rows_by_rank) {
  std::vector<Peer> peers;
  std::int64_t first = 0;
  for (int rank = 0; rank < std::ssize(rows_by_rank); first += rows_by_rank[rank++]) {
    if (rows_by_rank[rank] > 0) peers.push_back({rank, first, rows_by_rank[rank]});
  }
  return peers;
}

}  // namespace

template <class Exec>
const int* Migrator<Exec>::list_outgoing(const Exec& exec, const Domain& domain, const RankPoints& points,
                                         std::int64_t owned, std::vector<int>& rows_by_rank) {
  const Queue<Exec> queue{exec};
  const Partition& partition = *domain.partition;
  const int rank = context_.ranks().rank(), ranks = partition.ranks();
  tables_.reserve(exec, "vicinal::migration::tables", ranks * (sizeof(Cut) + sizeof(int)));
  auto* const cuts = reinterpret_cast<Cut*>(tables_.data());
  auto* const rows = reinterpret_cast<int*>(cuts + ranks);
  upload(exec, cuts, partition.cuts);

  const Subdomain& box = partition.boxes[rank];
  launch(queue, "vicinal::migration::find_owners", owned,
         FindOwners{{points.positions.array, partition.basis.dimensions},
                    domain.axes,
                    vector_of(box.lower),
                    vector_of(box.upper),
                    ranks > 1 ? cuts : nullptr,
                    rank,
                    destinations_,
                    context_.status});
  scan_(queue, owned, ListOutgoing{destinations_, owned, rank, holes_, holes_ + 1, sort_.input});
  download(exec, &leaving_, holes_, 1);
  throw_faults(exec, context_.status, points.ids.array);
  if (leaving_ == 0) return nullptr;

  const KeyedItems sorted = sort_by_key(queue, sort_, leaving_, ranks - 1);
  launch(queue, "vicinal::migration::count", ranks, CountByRank{sorted.keys, leaving_, rows});
  download(exec, rows_by_rank.data(), rows, ranks);
  exec.fence("vicinal::migration::count");
  return sorted.items;
}

template <class Exec>
void Migrator<Exec>::run(const Exec& exec, const Decomposition& decomposition, const RankPoints& points,
                         std::int64_t& owned, Fields fields, const ListMigration<Exec>& list) {
  const Communicator& ranks = context_.ranks();
  Payload payload;
  std::vector<int> rows_out(ranks.size()), rows_in(ranks.size());
  const int* outgoing = nullptr;
  std::int64_t bytes_per_point = 0;
  std::vector<HistoryMover<Exec>> histories;
  agree(ranks, "migrating", [&](Agreement& agreement) {
    const Domain domain = context_.check_call(exec, decomposition, points, owned, fields, payload, agreement);
    payload.compare(agreement);
    Fingerprint value_sizes;
    for (const History<Exec>& history : list.histories) value_sizes.add(history.memory().value_size);
    agreement.require_same("the types of their PairValues", value_sizes.value());
    bytes_per_point = list.bytes_per_point > 0 ? list.bytes_per_point : payload.row_bytes();
    if (!context_.require(agreement, {.points = owned, .bytes_per_point = bytes_per_point}, payload.room())) return;
    outgoing = list_outgoing(exec, domain, points, owned, rows_out);
    for (const History<Exec>& history : list.histories) {
      histories.emplace_back(exec, context_, history, scan_, points.ids.array, outgoing, leaving_);
    }
  });

  check_mpi(MPI_Alltoall(rows_out.data(), 1, MPI_INT, rows_in.data(), 1, MPI_INT, ranks.get()), "MPI_Alltoall");
  const std::vector<Peer> to = peers_of(rows_out), from = peers_of(rows_in);
  const std::int64_t arriving = MessageBuffer{nullptr, from}.rows(), end = owned - leaving_ + arriving;
  const std::int64_t traffic = std::max<std::int64_t>(leaving_, arriving);
  for (HistoryMover<Exec>& history : histories) history.share_counts(to, from);
  const Agreement agreed = agree(ranks, "migrating", [&](Agreement& agreement) {
    std::int64_t bytes = traffic * payload.row_bytes(), room = payload.room();
    for (const HistoryMover<Exec>& history : histories) bytes = std::max(bytes, history.message_bytes());
    RankCapacity wanted = list.bytes_per_point > 0 ? context_.for_bytes(bytes, bytes_per_point)
                                                   : RankCapacity{.bytes_per_point = 0, .message_rows = traffic};
    wanted.points = end;
    for (const HistoryMover<Exec>& history : histories) {
      if (!history.fits(arriving, wanted)) room = 0;
      history.offer_extremes(agreement);
    }
    context_.reserve(exec, agreement, wanted, room, bytes);
  });

  for (HistoryMover<Exec>& history : histories) history.move(exec, agreed);
  payload.pack(exec, {outgoing}, context_.send_buffer, 0, leaving_);
  context_.send(exec, to, from, payload.row_bytes(), 0);
  launch(Queue<Exec>{exec}, "vicinal::migration::fill_holes", traffic,
         FillHoles{holes_ + 1, leaving_, static_cast<int>(arriving), static_cast<int>(owned), destinations_});
  payload.copy(exec, {.first = end}, {destinations_ + arriving}, traffic - arriving);
  context_.receive(exec);
  payload.unpack(exec, context_.receive_buffer, {destinations_}, arriving);
  exec.fence("vicinal::migration::finish");
  owned = end;
}

}  // namespace detail

template <ExecutionSpace Exec>
void Migration<Exec>::run(const Exec& exec, const Decomposition& decomposition, const RankPoints& points,
                          std::int64_t& owned, detail::Fields fields) {
  this->state()->run(exec, decomposition, points, owned, fields);
}

#define VICINAL_INSTANTIATE(Exec)                          \
  template class detail::Migrator<Exec>;                   \
  template class detail::RankPlan<Exec, detail::Migrator>; \
  template class Migration<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal
