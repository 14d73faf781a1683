#include "geometry.hpp"

namespace vicinal::c {

void refuse_if_given(const vicinal_array& array, const char* name, const char* what) {
  if (is_given(array)) detail::refuse(name, " is given, but ", what, " has no use for it; leave it out");
}

Points points_from(const Arrays& in, const vicinal_points* given, const char* name) {
  const vicinal_points p = read_struct(given, name);
  return {in(p.positions, "positions"),
          in(p.count, "count"),
          in(p.owned, "owned"),
          in(p.offsets, "offsets"),
          in(p.batch, "batch"),
          in(p.images, "images"),
          in(p.ids, "ids"),
          in(p.types, "types"),
          in(p.radii, "radii"),
          p.ghost_width != 0 ? p.ghost_width : Points{}.ghost_width,
          p.half_balanced != 0 ? HalfRule::balanced : HalfRule::lower_id};
}

Cells cells_from(const Arrays& in, const vicinal_cell* given) {
  if (given == nullptr) return {};
  const vicinal_cell cell = read_struct(given, "cell");
  const std::array<bool, 3> periodic{cell.periodic[0] != 0, cell.periodic[1] != 0, cell.periodic[2] != 0};
  const bool has_vectors =
      std::ranges::any_of(cell.vectors, [](const auto& v) { return v[0] != 0 || v[1] != 0 || v[2] != 0; });
  // A struct's flags are 0 until they are set, so those that were forgotten look like open axes.
  if ((has_vectors || is_given(cell.vectors_by_system)) && !is_given(cell.periodic_by_system) &&
      periodic == std::array{false, false, false}) {
    detail::refuse("cell has vectors, but no axis is periodic; set cell.periodic, or pass no cell for open space");
  }
  if (is_given(cell.vectors_by_system)) {
    if (has_vectors) detail::refuse("cell has both vectors and vectors_by_system; leave one of them 0");
    const RealsIn vectors = in(cell.vectors_by_system, "vectors_by_system");
    if (!is_given(cell.periodic_by_system)) return {vectors, periodic};
    const FlagsIn flags = in(cell.periodic_by_system, "periodic_by_system");
    return {vectors, flags};
  }
  refuse_if_given(cell.periodic_by_system, "periodic_by_system", "a cell without vectors_by_system");
  Cell one;
  std::memcpy(one.vectors, cell.vectors, sizeof(one.vectors));
  std::ranges::copy(periodic, one.periodic);
  return one;
}

Cell one_cell_from(const vicinal_cell* given) {
  if (given == nullptr) return {};
  refuse_if_given(read_struct(given, "cell").vectors_by_system, "vectors_by_system",
                  "a call with one cell on the host");
  const Cells cells = cells_from(Arrays(false), given);
  return arrays_of(cells).on_host;
}

PairFilter filter_from(const Arrays& in, const vicinal_filter* given) {
  if (given == nullptr) return {};
  const vicinal_filter filter = read_struct(given, "filter");
  return {filter.lower_cutoff, in(filter.type_cutoffs, "type_cutoffs"),
          choice_of(filter.radius_rule, "radius_rule", {RadiusRule::sum, RadiusRule::larger, RadiusRule::row}),
          Exclusions{in(filter.exclusions, "exclusions"), in(filter.exclusion_offsets, "exclusion_offsets")}};
}

detail::AnyOutput output_from(const Arrays& in, const vicinal_list* given) {
  const vicinal_list list = read_struct(given, "list");
  const IntegersOut neighbors = in(list.neighbors, "neighbors"), counts = in(list.counts, "counts");
  const IntegersOut offsets = in(list.offsets, "offsets"), size = in(list.size, "size"),
                    shifts = in(list.shifts, "shifts");
  const RealsOut vectors = in(list.vectors, "vectors"), distances = in(list.distances, "distances");

  if (list.padding_length != 0 && (!is_given(list.neighbors) || list.neighbors.rank == 2)) {
    detail::refuse("padding_length is ", list.padding_length, ", but only edges and CSR lists take one; leave it 0");
  }
  if (!is_given(list.neighbors)) {
    for (const vicinal_array& array : {list.i, list.offsets, list.lengths, list.shifts, list.vectors, list.distances}) {
      if (is_given(array)) detail::refuse("neighbors is missing, but a list with more than counts and size needs it");
    }
    return NeighborCounts{counts, size};
  }
  if (list.neighbors.rank == 2) {
    refuse_if_given(list.i, "i", "a padded list");
    refuse_if_given(list.offsets, "offsets", "a padded list");
    refuse_if_given(list.size, "size", "a padded list");
    return PaddedList{neighbors, in(list.lengths, "lengths"), counts, shifts, vectors, distances};
  }
  refuse_if_given(list.lengths, "lengths", "a list that is not padded");
  if (is_given(list.i)) {
    return EdgeList{in(list.i, "i"), neighbors, size, offsets, counts, shifts, vectors, distances, list.padding_length};
  }
  refuse_if_given(list.size, "size", "a CSR list, whose last offset is its size,");
  return CsrList{offsets, neighbors, counts, shifts, vectors, distances, list.padding_length};
}

}  // namespace vicinal::c
