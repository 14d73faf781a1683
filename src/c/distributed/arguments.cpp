#include "arguments.hpp"

#include <string>

#include "collective.hpp"

namespace vicinal::c {
namespace {

detail::Field field_from(const Arrays& in, vicinal_array array, const char* list, std::size_t place) {
  const std::string name = std::string(list) + "[" + std::to_string(place) + "]";
  const bool only_migrates = (array.flags & VICINAL_ONLY_MIGRATES) != 0,
             every_step = (array.flags & VICINAL_EVERY_STEP) != 0;
  if (only_migrates && every_step)
    detail::refuse(name, " has both VICINAL_ONLY_MIGRATES and VICINAL_EVERY_STEP; set only one");
  array.flags &= ~std::int64_t{VICINAL_ONLY_MIGRATES | VICINAL_EVERY_STEP};
  const detail::Array view = in.rows_out(array, name.c_str());
  return {.view = view,
          .alignment = view.element_size,
          .integral = array.type == VICINAL_INT32 || array.type == VICINAL_INT64 || array.type == VICINAL_BOOL,
          .role = only_migrates ? Role::only_migrates
                  : every_step  ? Role::every_step
                                : Role::at_rebuild};
}

}  // namespace

void PointsOnRank::read(const Arrays& in, const vicinal_decomposition* its_domains, const vicinal_rank_points* given) {
  domains = required(its_domains, "domains").value;
  const vicinal_rank_points p = read_struct(given, "points");
  points.half_rule = p.half_by_lower_id != 0 ? HalfRule::lower_id : HalfRule::balanced;
  points = {in(p.positions, "positions"), in(p.ids, "ids"), in(p.types, "types"), in(p.radii, "radii"),
            points.half_rule};
  for (std::size_t k = 0; k < std::size(p.fields); ++k) {
    if (is_given(p.fields[k])) fields.push_back(field_from(in, p.fields[k], "fields", k));
  }
}

void ExchangedArrays::read(const Arrays& in, const vicinal_array* arrays, std::int32_t count) {
  if (count < 0) detail::refuse("count is ", count, ", but must not be negative");
  if (count > 0) required(arrays, "arrays");
  // Any role is dropped, so that a field of the points can be passed as it is.
  for (std::int32_t k = 0; k < count; ++k)
    fields.emplace_back(field_from(in, arrays[k], "arrays", k)).role = Role::at_rebuild;
}

int small_integer(std::int64_t number, const char* name) {
  if (!std::in_range<int>(number)) detail::refuse(name, " is ", number, ", which is out of range");
  return static_cast<int>(number);
}

}  // namespace vicinal::c
