#include <algorithm>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/distributed/migration.hpp>

#include "leavers.hpp"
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
const int* Migrator<Exec>::list_leavers(const Exec& exec, const Domain& domain, const RankPoints& points,
                                        std::int64_t owned, std::vector<int>& rows_by_rank) {
  const Queue<Exec> queue{exec};
  const Partition& partition = *domain.partition;
  const int rank = link_.ranks().rank(), ranks = partition.ranks();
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
                    link_.status});
  scan_(queue, owned, ListLeavers{destinations_, owned, rank, gaps_, gaps_ + 1, sort_.input});
  download(exec, &leaving_, gaps_, 1);
  throw_faults(exec, link_.status, points.ids.array);
  if (leaving_ == 0) return nullptr;

  const KeyedItems sorted = sort_by_key(queue, sort_, leaving_, ranks - 1);
  launch(queue, "vicinal::migration::count", ranks, CountByRank{sorted.keys, leaving_, rows});
  download(exec, rows_by_rank.data(), rows, ranks);
  exec.fence("vicinal::migration::count");
  return sorted.items;
}

template <class Exec>
void Migrator<Exec>::run(const Exec& exec, const Decomposition& decomposition, const RankPoints& points,
                         std::int64_t& owned, Fields fields) {
  const Communicator& ranks = link_.ranks();
  Cargo cargo;
  std::vector<int> rows_out(ranks.size()), rows_in(ranks.size());
  const int* leavers = nullptr;
  agree(ranks, "migrating", [&](Terms& terms) {
    link_.check_device(exec);
    const Domain domain = check_domain(ranks, decomposition, terms);
    cargo.add(device_of(exec), points, domain.partition->basis.dimensions);
    cargo.add(device_of(exec), fields);
    link_.check_current(cargo);
    cargo.check_rows("owned", owned);
    cargo.compare(terms);
    if (!link_.require(terms, {.points = owned, .bytes_per_point = cargo.row_bytes()}, cargo.room())) return;
    leavers = list_leavers(exec, domain, points, owned, rows_out);
  });

  check_mpi(MPI_Alltoall(rows_out.data(), 1, MPI_INT, rows_in.data(), 1, MPI_INT, ranks.get()), "MPI_Alltoall");
  const std::vector<Peer> to = peers_of(rows_out), from = peers_of(rows_in);
  const std::int64_t arriving = Batch{nullptr, from}.rows(), end = owned - leaving_ + arriving;
  const std::int64_t traffic = std::max<std::int64_t>(leaving_, arriving);
  agree(ranks, "migrating", [&](Terms& terms) {
    if (link_.require(terms, {.points = end, .bytes_per_point = 0, .message_rows = traffic}, cargo.room())) {
      link_.reserve(exec, traffic * cargo.row_bytes());
    }
  });

  cargo.pack(exec, {leavers}, link_.outbox, 0, leaving_);
  link_.send(exec, to, from, cargo.row_bytes(), 0);
  launch(Queue<Exec>{exec}, "vicinal::migration::fill_gaps", traffic,
         FillGaps{gaps_ + 1, leaving_, static_cast<int>(arriving), static_cast<int>(owned), destinations_});
  cargo.copy(exec, {.first = end}, {destinations_ + arriving}, traffic - arriving);
  link_.receive(exec);
  cargo.unpack(exec, link_.inbox, {destinations_}, arriving);
  exec.fence("vicinal::migration::finish");
  owned = end;
}

template <class Exec>
struct MigrationState {
  Link<Exec> link;
  Migrator<Exec> migrator;

  MigrationState(Arena& memory, const RankCapacity& capacity) : link(memory, capacity), migrator(link, memory) {}
};

}  // namespace detail

template <ExecutionSpace Exec>
void Migration<Exec>::run(const Exec& exec, const Decomposition& decomposition, const RankPoints& points,
                          std::int64_t& owned, detail::Fields fields) {
  this->state()->migrator.run(exec, decomposition, points, owned, fields);
}

#define VICINAL_INSTANTIATE(Exec)                                \
  template class detail::Migrator<Exec>;                         \
  template class detail::RankPlan<Exec, detail::MigrationState>; \
  template class Migration<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal
