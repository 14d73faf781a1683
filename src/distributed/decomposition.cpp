#include <algorithm>
#include <cmath>

#include <vicinal/core/detail/fingerprint.hpp>

#include "domain.hpp"

namespace vicinal {
namespace detail {
namespace {

void check_planes(const Basis& basis, const CutPlanes& planes, int ranks) {
  double boxes = 1;
  for (int a = 0; a < 3; ++a) {
    boxes *= static_cast<double>(planes[a].size() + 1);
    if (a >= basis.dimensions && !planes[a].empty()) {
      refuse("planes[", a, "] is not empty, but options.dimensions is ", basis.dimensions);
    }
    double before = basis.periodic[a] ? 0 : -HUGE_VAL;
    for (const double plane : planes[a]) {
      if (!(plane > before && plane < (basis.periodic[a] ? 1 : HUGE_VAL))) {
        refuse("planes[", a, "] has ", plane, ", but must rise and ",
               basis.periodic[a] ? "lie strictly between 0 and 1, as fractions of the cell vector" : "be finite");
      }
      before = plane;
    }
  }
  if (boxes != ranks) refuse("the planes make ", boxes, " boxes, but there are ", ranks, " ranks; give each rank one");
}

const Partition& partition_of(const DecompositionParts& parts) {
  if (!parts.partition) refuse("this decomposition was moved from; use the one that it was moved to");
  return *parts.partition;
}

}  // namespace

Domain check_domain(const RankGroup& group, const Decomposition& decomposition, Agreement& agreement) {
  const DecompositionParts& parts = parts_of(decomposition);
  const Partition& partition = partition_of(parts);
  if (partition.ranks() != group.size() || parts.communicator->rank() != group.rank()) {
    refuse("the decomposition was made on rank ", parts.communicator->rank(), " of ", partition.ranks(),
           ", but the plan on rank ", group.rank(), " of ", group.size(), "; make both on one communicator");
  }
  if (!(parts.ghost_width >= 0 && parts.ghost_width <= 1e100)) {
    refuse("the ghost width is ", parts.ghost_width, ", but must be finite and not negative");
  }
  Fingerprint all;
  all.add(partition.fingerprint, key_of(parts.origin[0]), key_of(parts.origin[1]), key_of(parts.origin[2]));
  for (int row = 0; row < partition.basis.dimensions; ++row) {
    for (int a = 0; a < partition.basis.dimensions && parts.cell.periodic[row]; ++a) {
      all.add(key_of(parts.cell.vectors[row][a]));
    }
  }
  const Domain domain = {&partition, Axes::of(partition.basis, parts.cell, parts.origin), parts.cell, all.value()};
  agreement.require_same("the subdomains, cell, origin or ghost width of their decomposition",
                         all.add(key_of(parts.ghost_width)).value());
  return domain;
}

Decomposition make_decomposition(MPI_Comm communicator, const Cell& cell, const DecompositionOptions& options,
                                 const std::function<Partition(int ranks)>& partition) {
  DecompositionParts parts = {std::make_shared<const Communicator>(communicator), nullptr, cell, options.origin,
                              options.ghost_width};
  agree(*parts.communicator, "making a decomposition", [&](Agreement& agreement) {
    parts.partition = std::make_shared<const Partition>(partition(parts.communicator->size()));
    check_domain(*parts.communicator, Decomposition(parts), agreement);
  });
  return Decomposition(parts);
}

Basis basis_for(Cutting cutting, const Cell& cell, int dimensions, const DecompositionOptions& options) {
  const bool has_grid = options.grid != std::array<int, 3>{};
  if (has_grid && cutting != Cutting::regular) refuse("options.grid is set, but only regular_decomposition takes it");
  if (options.weights.array.given() && cutting != Cutting::balanced) {
    refuse("options.weights is given, but only balanced_decomposition takes it");
  }

  return basis_of(cell, dimensions, !has_grid && cutting != Cutting::planar);
}

Partition regular_partition(int ranks, const Axes& axes, const std::array<int, 3>& wanted, const Subdomain* span) {
  const Basis& basis = axes.basis;
  Vector lengths = {};
  for (int a = 0; a < 3; ++a) {
    const bool can_be_cut = a < basis.dimensions && (basis.periodic[a] || span != nullptr);
    if (wanted[a] < 0 || (wanted[a] > 1 && !can_be_cut)) {
      refuse("options.grid[", a, "] is ", wanted[a], ", but must not be negative, and only periodic axes can be cut ",
             "unless you pass the points");
    }
    // Points that span nothing still leave the axis as a last resort.
    if (can_be_cut) lengths[a] = basis.periodic[a] ? axes.unit(a) : std::max(span->upper[a] - span->lower[a], 1e-200);
  }
  const std::array<int, 3> grid = choose_grid(ranks, wanted, lengths, basis.periodic);
  if (grid[0] == 0) {
    refuse("no grid of ", ranks, " ranks fits options.grid = (", wanted[0], ", ", wanted[1], ", ", wanted[2], ")",
           span == nullptr ? " on the periodic axes; pass the points too, to have open axes cut" : "");
  }
  CutPlanes planes;
  for (int a = 0; a < 3; ++a) {
    for (int k = 1; k < grid[a]; ++k) {
      const double part = static_cast<double>(k) / grid[a];
      planes[a].push_back(basis.periodic[a] ? part : std::fma(part, span->upper[a], (1 - part) * span->lower[a]));
    }
    std::ranges::sort(planes[a]);
  }
  return {basis, cuts_of(planes)};
}

}  // namespace detail

MPI_Comm Decomposition::communicator() const {
  detail::partition_of(parts_);
  return parts_.communicator->get();
}

int Decomposition::owner(const std::array<double, 3>& position) const {
  const detail::Partition& partition = detail::partition_of(parts_);
  detail::Vector x = {};
  std::copy_n(position.begin(), partition.basis.dimensions, x.part);
  const detail::Vector u = detail::Axes::of(partition.basis, parts_.cell, parts_.origin).wrapped(x);
  if (!is_finite(u)) detail::refuse("the position (", x[0], ", ", x[1], ", ", x[2], ") is NaN or out of range");
  return partition.cuts.empty() ? 0 : descend(partition.cuts.data(), u);
}

Subdomain Decomposition::subdomain(int rank) const {
  const detail::Partition& partition = detail::partition_of(parts_);
  if (rank < 0 || rank >= partition.ranks()) {
    detail::refuse("rank is ", rank, ", but must lie between 0 and ", partition.ranks() - 1);
  }
  return partition.boxes[rank];
}

Decomposition regular_decomposition(MPI_Comm communicator, const Cell& cell, const DecompositionOptions& options) {
  return detail::make_decomposition(communicator, cell, options, [&](int ranks) {
    const detail::Basis basis = basis_for(detail::Cutting::regular, cell, options.dimensions, options);
    return regular_partition(ranks, detail::Axes::of(basis, cell, options.origin), options.grid, nullptr);
  });
}

Decomposition planar_decomposition(MPI_Comm communicator, const Cell& cell, const CutPlanes& planes,
                                   const DecompositionOptions& options) {
  return detail::make_decomposition(communicator, cell, options, [&](int ranks) {
    const detail::Basis basis = basis_for(detail::Cutting::planar, cell, options.dimensions, options);
    detail::check_planes(basis, planes, ranks);
    return detail::Partition(basis, detail::cuts_of(planes));
  });
}

}  // namespace vicinal
