#pragma once

#include <vicinal/neighbors/radius_search.hpp>
#include <vicinal/neighbors/verlet_list.hpp>

#include "arrays.hpp"

// The options that the local searches share with the distributed ones.
namespace vicinal::c {

inline SelfPair self_from(std::int64_t include) { return include != 0 ? SelfPair::include : SelfPair::exclude; }

inline std::optional<std::int64_t> unless_zero(std::int64_t limit) {
  return limit != 0 ? std::optional(limit) : std::nullopt;
}

RadiusOptions options_from(const Arrays& in, const vicinal_radius_options& given);
VerletOptions options_from(const Arrays& in, const vicinal_verlet_options& given);

}  // namespace vicinal::c
