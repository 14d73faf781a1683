#include <algorithm>

#include "../geometry.hpp"
#include "collective.hpp"

using namespace vicinal;

namespace {

std::array<double, 3> three_from(const double* given, const char* name) {
  c::required(given, name);
  return {given[0], given[1], given[2]};
}

}  // namespace

void vicinal_decomposition_destroy(vicinal_decomposition* domains) { delete domains; }

vicinal_result vicinal_decomposition_set_cell(vicinal_decomposition* domains, const vicinal_cell* cell) {
  return c::guarded([&] { c::required(domains, "domains").value.set_cell(c::one_cell_from(cell)); });
}

vicinal_result vicinal_decomposition_set_origin(vicinal_decomposition* domains, const double origin[3]) {
  return c::guarded([&] { c::required(domains, "domains").value.set_origin(three_from(origin, "origin")); });
}

vicinal_result vicinal_decomposition_set_ghost_width(vicinal_decomposition* domains, double width) {
  return c::guarded([&] { c::required(domains, "domains").value.set_ghost_width(width); });
}

vicinal_result vicinal_decomposition_owner(const vicinal_decomposition* domains, const double position[3],
                                           int32_t* rank) {
  return c::guarded([&] {
    c::required(rank, "rank") = c::required(domains, "domains").value.owner(three_from(position, "position"));
  });
}

vicinal_result vicinal_decomposition_subdomain(const vicinal_decomposition* domains, int32_t rank, double lower[3],
                                               double upper[3]) {
  return c::guarded([&] {
    const Subdomain box = c::required(domains, "domains").value.subdomain(rank);
    std::ranges::copy(box.lower, &c::required(lower, "lower"));
    std::ranges::copy(box.upper, &c::required(upper, "upper"));
  });
}
