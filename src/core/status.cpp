#include <vicinal/core/status.hpp>

namespace vicinal {
namespace {

std::string describe(const StatusReport& report, Fault fault) {
  using detail::concatenate;
  const std::int64_t needed = report.needed(fault), index = report.offender(fault);
  switch (fault) {
    case Fault::row_overflow:
      return concatenate("a Verlet list or a row of a padded list overflowed; give the list a width of at least ",
                         needed);
    case Fault::list_overflow: return concatenate("the list overflowed; give it room for at least ", needed, " pairs");
    case Fault::too_few_rows: return concatenate("the list has too few rows; give it at least ", needed);
    case Fault::integer_overflow:
      return concatenate("a 32-bit output has to hold the value ", needed, "; use 64-bit integers for it");
    case Fault::bad_count:
      return concatenate("the live or owned count of the ", index == 0 ? "points or edges" : "queries",
                         " is negative or past the end of the positions, the vectors, or a stored list's rows");
    case Fault::bad_offsets:
      return concatenate("the batch offsets are wrong at system ", index,
                         "; they must start at 0, never fall, and end within the positions");
    case Fault::batch_out_of_range:
      return concatenate("the batch vector at point or query ", index,
                         " is negative or not below the number of systems, which the cells, a plan's capacity.systems "
                         "or else the last entry give");
    case Fault::unsorted_batch:
      return concatenate("the batch vector falls at point or query ", index, "; sort the points by system");
    case Fault::non_finite_coordinate:
      return concatenate("point or query ", index, " has a coordinate that is NaN or infinite");
    case Fault::coordinate_out_of_range:
      return concatenate(
          "point or query ", index,
          " lies more than 2^36 cutoffs or 2^29 cells from the periodic cell, or in a search without a cutoff past ",
          "1e150 or among points that all lie within 1e-130 of the origin; wrap it into the cell, or choose another "
          "unit of length");
    case Fault::bad_image:
      return concatenate("the image of point or query ", index, " is past 2^29, or is not 0 on an open axis");
    case Fault::cell_without_flags:
    case Fault::non_finite_cell:
    case Fault::singular_cell:
    case Fault::too_many_images:
    case Fault::cell_out_of_range:
      return concatenate("the cell of system ", index, ' ', detail::cell_fault_text(fault));
    case Fault::bad_type:
      return concatenate("the type of point or query ", index,
                         " is negative or past the end of filter.type_cutoffs; types count from 0");
    case Fault::bad_type_cutoff:
      return concatenate(
          "entry ", index, " of filter.type_cutoffs, counted row by row, is NaN, negative or above the ",
          "cutoff, or differs from its mirror image in a half list; set the cutoff to the largest entry, as ",
          "rounded to the table's type");
    case Fault::bad_radius:
      return concatenate("the radius of point or query ", index, " is NaN, negative or too large; the cutoff must be ",
                         "at least the largest radius, and twice that for RadiusRule::sum");
    case Fault::bad_exclusion:
      return concatenate("the exclusions of row ", index, " name a point that is not there, or their offsets fall or ",
                         "pass the end; pad with -1");
    case Fault::bad_neighbor:
      return concatenate("row ", index, " of the stored list names a point that is not live or in another system, or ",
                         "has a shift past 2^29 or along an open axis; pass the ghosts too, and set index_mask if ",
                         "indices carry tag bits");
    case Fault::bad_row_length:
      return concatenate("row ", index, " of the list has a negative length, or passes the end of the list; for a ",
                         "matching or a walk, the offsets must also start at 0");
    case Fault::bad_subset:
      return concatenate("entry ", index, " of list.subset names no row of the stored list, or is past the end of ",
                         "list.subset; check list.subset_size");
    case Fault::bad_owner:
      return concatenate("point ", index,
                         " is no periodic image of the point that list.owners names, or that is a ghost ",
                         "too, or it has a row of its own; pass the ghosts' cell, and set points.owned");
    case Fault::cell_too_thin:
      return concatenate("the cell of system ", index, " is thinner than twice list.nearest_image_within, so ",
                         "the nearest image is not the only one; pass list.shifts");
    case Fault::system_too_large:
      return concatenate("system ", index, " has too many points times periodic images for a Verlet list; split it, ",
                         "or trim a list from RadiusSearch");
    case Fault::stale_list:
      return "a Verlet list was read with other options or shapes than its last update had; update it first";
    case Fault::bad_edge:
      return concatenate("edge ", index, " names a point that is not there, is out of order, or occurs twice; ",
                         "sort the edges by i, and for reverse edges give periodic images their shifts");
    case Fault::missing_reverse:
      return concatenate("the list lacks the reverse of edge ", index, ", or the reverse index is another list's; ",
                         "use a full list that is not truncated");
    case Fault::bad_permutation: return concatenate("entry ", index, " of the permutation is out of range");
    case Fault::outside_subdomain:
      return concatenate("point ", index, " lies outside this rank's subdomain; migrate the points first");
    case Fault::bad_weight: return concatenate("the weight of point ", index, " is negative, NaN or infinite");
    case Fault::index_out_of_range:
      return concatenate("entry ", index,
                         " of the index, counted line by line, is below -1 or not below the number of ",
                         "groups; pass more groups, or -1 to skip it");
    case Fault::unsorted_index:
      return concatenate("the sorted index falls at entry ", index,
                         ", counted line by line; sort it, or group with ByIndex");
    case Fault::bad_segment:
      return concatenate("the offsets or length of group ", index,
                         " are negative, fall, or pass the end of the source");
    case Fault::bad_arg:
      return concatenate("the arg of group ", index,
                         " names no entry of that group; pass the arg that min or max gave ", "for this grouping");
    case Fault::result_overflow:
      return concatenate("the result of group ", index, " does not fit its integer type; use a wider type");
    case Fault::stale_grouping:
      return "a scatter ran on a plan that holds no grouping, or one of another shape or kind; replay the grouping "
             "first, or give each grouping its own plan";
    case Fault::non_finite_vector:
      return concatenate("vector ", index, ", counted row by row, is NaN or infinite, so it has no harmonics");
    case Fault::zero_vector:
      return concatenate("point or query ", index, " is zero, so it has no cosine distance; leave it out");
    case Fault::bad_sample_count:
      return concatenate("system ", index, " was asked for more samples than it has points, or for a negative count ",
                         "or a ratio outside [0, 1]; ask for fewer, or by ratio");
    case Fault::bad_start:
      return concatenate("the start of system or walk ", index,
                         " is none of its points; a sampling of points counts from ",
                         "its system's first point, and a walk or a sampling of edges from the graph's");
    case Fault::bad_voxel_grid:
      return concatenate("along axis ", index, " the voxel size is not positive and finite, the end lies before the ",
                         "start, or the voxels come to more than 2^62; use larger voxels");
    case Fault::outside_grid:
      return concatenate("point ", index, " lies outside the voxel grid; widen start and end, or leave them out");
    case Fault::bad_edge_weight: return concatenate("the weight of edge ", index, " is NaN");
    case Fault::one_sided_exclusion:
      return concatenate("row ", index, " excludes a point whose own row does not exclude it; list each excluded pair ",
                         "in both of its rows");
    case Fault::too_many_pairs:
      return concatenate("the search gave up after ", needed, " pairs, which is more than it has room for; check that ",
                         "the cutoff, the positions and the cell are in the same unit");
    case Fault::beyond_ghosts:
      return concatenate("the nearest neighbours of row ", index,
                         " reach past the width of the ghosts, so nearer ones ",
                         "may be missing; build wider ghosts, or set max_distance");
    case Fault::duplicate_id:
      return concatenate("point ", index,
                         " has the id of another point; give each point an id that no rank uses again");
    case Fault::too_few_ids:
      return concatenate("the list names points that have no id; pass at least ", needed, " ids, ghosts included");
    case Fault::one_sided_pair:
      return concatenate("a neighbour of point ", index, " has no row, or lacks the pair in it, so it cannot collect ",
                         "its shares of triplets; give every point a row, and do not use RadiusRule::row");
    case Fault::reversed_pair:
      return concatenate("a pair of a half list has moved to row ", index, " from the row of its other point; pass ",
                         "the ids to the list too, as Points::ids, or pass a function that flips a value");
    case Fault::bad_special:
      return concatenate("row ", index, " of the special pairs names itself or no point, has a class outside 1 to ",
                         "255, or gives one partner two classes; pad rows with the partner -1");
    case Fault::one_sided_special:
      return concatenate("row ", index, " of the special pairs has a partner whose own row lacks it or gives it ",
                         "another class; list each special pair in both of its rows, with one class");
    case Fault::missing_partner:
      return concatenate("row ", index, " names an id that no point within the ghost width of it has; check the id, ",
                         "and raise the decomposition's ghost_width above the longest bond");
  }
  return "unknown fault";
}

}  // namespace

const char* detail::cell_fault_text(Fault fault) {
  switch (fault) {
    case Fault::cell_without_flags:
      return "was given vectors, but no axis is periodic; set cell.periodic, or pass {} for open space";
    case Fault::non_finite_cell: return "has a periodic vector that is NaN or infinite";
    case Fault::singular_cell: return "is singular: its periodic vectors are zero or linearly dependent";
    case Fault::too_many_images:
      return "has more than 2^21 periodic images within the cutoff, or about equally near to a far point; check that "
             "all lengths are in the same unit";
    default:
      return "is longer than 2^36 cutoffs, or without a cutoff 2^44 times its thickness, is skewed by more than 2^29 "
             "cells, or is not between 1e-100 and 1e100 long; check that all lengths are in the same unit, or make the "
             "long axis open";
  }
}

std::string StatusReport::message() const {
  std::string text;
  for (int number = 0; faults_ >> number != 0; ++number) {
    if (!has(static_cast<Fault>(number))) continue;
    if (!text.empty()) text += '\n';
    text += describe(*this, static_cast<Fault>(number));
  }
  return text.empty() ? "no fault" : text;
}

}  // namespace vicinal
