#pragma once

#include <vicinal/c/distributed.h>

#include <vector>

#include <vicinal/distributed/decomposition.hpp>
#include <vicinal/distributed/detail/field.hpp>

#include "../arrays.hpp"

// The arguments of the collective calls, as collectively() takes them. After drop_required_array(), the library
// refuses them within its first reduction.
namespace vicinal::c {

struct CollectiveArguments {
  /// False for a call that may make no reduction, after which no rank can count on the others having failed too.
  bool errors_reach_all_ranks = true;
};

/// What all calls on a rank's points take.
struct PointsOnRank : CollectiveArguments {
  void read(const Arrays& in, const vicinal_decomposition* its_domains, const vicinal_rank_points* given);
  void drop_required_array() { points.positions = {}; }

  Decomposition domains{detail::DecompositionParts{}};
  RankPoints points;
  std::vector<detail::Field> fields;
};

/// The arrays of a forward copy or a reverse sum.
struct ExchangedArrays : CollectiveArguments {
  void read(const Arrays& in, const vicinal_array* arrays, std::int32_t count);
  void drop_required_array() { fields = {detail::Field{}}; }

  std::vector<detail::Field> fields;
};

/// For a number that the library takes as an int.
int small_integer(std::int64_t number, const char* name);

}  // namespace vicinal::c
