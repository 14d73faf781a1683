#pragma once

#include <vicinal/c/distributed.h>

#include <vector>

#include "plan.hpp"
#include "structs.hpp"

namespace vicinal::python {

VICINAL_FIELDS(vicinal_rank_capacity, VICINAL_INT(points), VICINAL_INT(bytes_per_point), VICINAL_INT(types));
VICINAL_FIELDS(vicinal_rank_points, VICINAL_OUT(positions), VICINAL_OUT(ids), VICINAL_OUT(types), VICINAL_OUT(radii),
               VICINAL_INT(half_by_lower_id));
VICINAL_FIELDS(vicinal_rebuild_options, VICINAL_INT(sort_every), VICINAL_REAL(balance_above), VICINAL_IN(weights));
VICINAL_FIELDS(vicinal_decomposition_options, VICINAL_INT(cutting), VICINAL_REAL(ghost_width),
               Field{"origin", offsetof(Self, origin), Field::vector}, VICINAL_INT(dimensions),
               Field{"grid", offsetof(Self, grid), Field::flags},
               Field{"planes_0", offsetof(Self, planes[0]), Field::input},
               Field{"planes_1", offsetof(Self, planes[1]), Field::input},
               Field{"planes_2", offsetof(Self, planes[2]), Field::input}, VICINAL_IN(weights));

/// The structs of a collective call, from a dict of dicts. Reading them may fail on some ranks only, so the package
/// does that in a step of its own, and shares any error before it makes the call. The dict keeps the arrays alive.
struct RankArguments {
  RankArguments(std::int32_t on, Stream its_stream, const nb::dict& given)
      : device(on),
        stream(its_stream),
        source(given),
        points(part("points"), device),
        cell(part("cell"), device),
        decomposition(part("decomposition"), device),
        rank_points(part("rank_points"), device),
        radius(part("radius"), device),
        verlet(part("verlet"), device),
        filter(part("filter"), device),
        rebuild(part("rebuild"), device),
        list(part("list"), device) {
    radius.value.filter = verlet.value.filter = filter.get();
    if (given.contains("owned")) owned = nb::cast<std::int64_t>(given["owned"]);
    if (given.contains("arrays")) read_arrays(given["arrays"]);
    const Lease trial(device, 0);  // A GPU may turn out to be unusable.
  }

  const std::int32_t device;
  const Stream stream;
  const nb::dict source;
  Given<vicinal_points> points;
  Given<vicinal_cell> cell;
  Given<vicinal_decomposition_options> decomposition;
  Given<vicinal_rank_points> rank_points;
  Given<vicinal_radius_options> radius;
  Given<vicinal_verlet_options> verlet;
  Given<vicinal_filter> filter;
  Given<vicinal_rebuild_options> rebuild;
  Given<vicinal_list> list;
  std::vector<vicinal_array> arrays;  ///< The fields of the points, or else the arrays of an exchange.
  std::int64_t owned = 0;             ///< Is right after a call that failed, too.

 private:
  nb::object part(const char* name) const { return source.contains(name) ? nb::object(source[name]) : nb::none(); }

  /// From tuples of a name, an array, its role, and whether it is written.
  void read_arrays(nb::handle entries) {
    for (const nb::handle entry : entries) {
      const nb::str name = nb::cast<nb::str>(entry[0]);
      arrays.push_back(borrow(entry[1], name.c_str(), nb::cast<bool>(entry[3]) ? Access::write : Access::read, device));
      arrays.back().flags |= nb::cast<std::int64_t>(entry[2]);
    }
    if (rank_points.get() == nullptr) return;
    auto& fields = rank_points.value.fields;
    if (arrays.size() > std::size(fields)) {
      refuse("the points have " + std::to_string(arrays.size()) + " fields, but may have " +
             std::to_string(std::size(fields)) + " at most; stack some of them");
    }
    std::ranges::copy(arrays, fields);
  }
};

}  // namespace vicinal::python
