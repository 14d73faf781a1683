#pragma once

#include <vicinal/core/detail/fingerprint.hpp>
#include <vicinal/geometry/detail/inputs.hpp>
#include <vicinal/neighbors/options.hpp>

#include "agreement.hpp"

namespace vicinal::detail {

/// Checks the cutoff of RadiusOptions or VerletOptions, and has the ranks compare what the host knows of them.
template <class Options>
void compare_options(const Options& options, double skin, Agreement& agreement) {
  check_cutoff(options.cutoff);
  const PairFilter& filter = options.filter;
  const Array& table = filter.type_cutoffs.array;
  agreement.require_same("the cutoff, skin, kind, self or filter of their options",
                         Fingerprint()
                             .add(options.cutoff, skin + 0.0, options.kind, options.self)
                             .add(filter.lower_cutoff + 0.0, filter.radius_rule, table.given() ? table.extent[0] : 0)
                             .value());
}

}  // namespace vicinal::detail
