#pragma once

#include <functional>

#include "agreement.hpp"
#include "partition.hpp"

namespace vicinal::detail {

/// A Decomposition that the host has checked.
struct Domain {
  const Partition* partition = nullptr;
  Axes axes = {};
  Cell cell = {};
  std::uint64_t fingerprint = 0;  ///< Of the partition and the cell.
};

/// Throws InvalidArgument unless the decomposition is valid and has a subdomain for each rank of `group`, and has all
/// ranks compare it.
Domain check_domain(const RankGroup& group, const Decomposition& decomposition, Agreement& agreement);

/// Collective. The decomposition with these parts, if all ranks have the same.
Decomposition make_decomposition(MPI_Comm communicator, const Cell& cell, const DecompositionOptions& options,
                                 const std::function<Partition(int ranks)>& partition);

/// Equal boxes. Open axes are cut within `span`, if there is one.
Partition regular_partition(int ranks, const Axes& axes, const std::array<int, 3>& wanted, const Subdomain* span);

/// The basis for a decomposition of this kind. Throws InvalidArgument for an option of another kind.
Basis basis_for(Cutting cutting, const Cell& cell, int dimensions, const DecompositionOptions& options);

}  // namespace vicinal::detail
