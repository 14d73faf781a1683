#include "arguments.hpp"

#include <string>

#include "collective.hpp"

namespace vicinal::c {
namespace {

detail::Field field_from(const Arrays& in, const vicinal_array& array, const std::string& name) {
  const detail::Array view = in.rows_out(array, name.c_str());
  return {view, view.element_size,
          array.type == VICINAL_INT32 || array.type == VICINAL_INT64 || array.type == VICINAL_BOOL};
}

}  // namespace

PointsOnRank points_on_rank(const Arrays& in, const vicinal_decomposition* domains, const vicinal_rank_points* given) {
  const vicinal_rank_points p = read_struct(given, "points");
  PointsOnRank result = {required(domains, "domains").value,
                         {in(p.positions, "positions"), in(p.ids, "ids"), in(p.types, "types"), in(p.radii, "radii")},
                         {}};
  for (std::size_t k = 0; k < std::size(p.fields); ++k) {
    if (!is_given(p.fields[k])) continue;
    vicinal_array array = p.fields[k];
    array.flags &= ~std::int64_t{VICINAL_ONLY_MIGRATES | VICINAL_EVERY_STEP};
    result.fields.push_back(field_from(in, array, "fields[" + std::to_string(k) + "]"));
  }
  return result;
}

ExchangedArrays exchanged_arrays(const Arrays& in, const vicinal_array* arrays, std::int32_t count) {
  if (count < 0) detail::refuse("count is ", count, ", but must not be negative");
  if (count > 0) required(arrays, "arrays");
  ExchangedArrays result = {{}};
  for (std::int32_t k = 0; k < count; ++k) {
    vicinal_array array = arrays[k];
    array.flags &=
        ~std::int64_t{VICINAL_ONLY_MIGRATES | VICINAL_EVERY_STEP};  // So that a field can be passed as it is.
    result.fields.push_back(field_from(in, array, "arrays[" + std::to_string(k) + "]"));
  }
  return result;
}

}  // namespace vicinal::c
