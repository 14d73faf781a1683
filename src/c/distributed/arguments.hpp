#pragma once

#include <vicinal/c/distributed.h>

#include <span>
#include <vector>

#include <vicinal/distributed/decomposition.hpp>
#include <vicinal/distributed/detail/field.hpp>

#include "../arrays.hpp"

// The arguments of the collective calls. By default each is one that the library refuses: see collectively().
namespace vicinal::c {

/// What all calls on a rank's points take.
struct PointsOnRank {
  Decomposition domains{detail::DecompositionParts{}};
  RankPoints points;
  std::vector<detail::Field> fields;
};

PointsOnRank points_on_rank(const Arrays& in, const vicinal_decomposition* domains, const vicinal_rank_points* given);

/// The arrays of a forward copy or a reverse sum.
struct ExchangedArrays {
  std::vector<detail::Field> fields = {detail::Field{}};
};

ExchangedArrays exchanged_arrays(const Arrays& in, const vicinal_array* arrays, std::int32_t count);

}  // namespace vicinal::c
