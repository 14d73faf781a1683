#include "options.hpp"

#include "geometry.hpp"

namespace vicinal::c {
namespace {

ListKind kind_from(std::int64_t is_half) { return is_half != 0 ? ListKind::half : ListKind::full; }

}  // namespace

RadiusOptions options_from(const Arrays& in, const vicinal_radius_options& given) {
  return {given.cutoff,
          kind_from(given.half),
          self_from(given.include_self),
          given.sorted != 0 ? RowOrder::sorted : RowOrder::any,
          unless_zero(given.max_neighbors),
          given.keep_lowest_index != 0 ? Keep::lowest_index : Keep::nearest,
          in(given.gate, "gate"),
          filter_from(in, given.filter),
          unless_zero(given.max_pairs)};
}

VerletOptions options_from(const Arrays& in, const vicinal_verlet_options& given) {
  RebuildRule rebuild(static_cast<Rebuild>(std::clamp<std::int64_t>(given.rebuild, -1, 1)));
  const IntegersIn on_device = in(given.rebuild_array, "rebuild_array");
  if (given.rebuild != 0) refuse_if_given(given.rebuild_array, "rebuild_array", "an update that sets rebuild");
  rebuild.array = on_device.array;
  return {given.cutoff,
          given.skin,
          kind_from(given.half),
          self_from(given.include_self),
          filter_from(in, given.filter),
          rebuild,
          unless_zero(given.max_pairs)};
}

}  // namespace vicinal::c
