#pragma once

#include <vicinal/geometry/cells.hpp>
#include <vicinal/geometry/points.hpp>
#include <vicinal/neighbors/detail/request.hpp>
#include <vicinal/neighbors/filter.hpp>

#include "arrays.hpp"

// The structs that several operations share.
namespace vicinal::c {

Points points_from(const Arrays& in, const vicinal_points* given, const char* name = "points");
Cells cells_from(const Arrays& in, const vicinal_cell* given);

/// For an operation that reads its one cell on the host.
Cell one_cell_from(const vicinal_cell* given);

PairFilter filter_from(const Arrays& in, const vicinal_filter* given);
detail::AnyOutput output_from(const Arrays& in, const vicinal_list* given);

/// Throws InvalidArgument, which names `what`, if an array is given that it would not fill or read.
void refuse_if_given(const vicinal_array& array, const char* name, const char* what);

}  // namespace vicinal::c
