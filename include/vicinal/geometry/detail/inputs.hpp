#pragma once

#include <cstdint>

#include <vicinal/core/detail/device.hpp>
#include <vicinal/core/detail/strided.hpp>
#include <vicinal/geometry/cells.hpp>
#include <vicinal/geometry/detail/capacity.hpp>
#include <vicinal/geometry/detail/grid.hpp>
#include <vicinal/geometry/points.hpp>

// Points and cells after the host has checked them, in the form that kernels read.
namespace vicinal::detail {

/// Positions, padded with zeros to three dimensions.
struct Positions {
  Strided array;
  int dimensions = 3;

  VICINAL_INLINE Vector operator[](std::int64_t point) const {
    return array.wide() ? read<double>(point) : read<float>(point);
  }

  template <class Scalar>
  VICINAL_INLINE Vector read(std::int64_t point) const {
    const Scalar* const x = array.at<Scalar>(point);
    return {{x[0], dimensions > 1 ? x[array.stride[1]] : 0.0, dimensions > 2 ? x[2 * array.stride[1]] : 0.0}};
  }
};

struct PointInput {
  Positions positions;
  Strided count, owned, offsets, batch, images, ids;
  int extent = 0;      ///< Of the positions.
  int most_live = 0;   ///< What the host knows of the count.
  int most_owned = 0;  ///< And of the points that get a row.

  VICINAL_INLINE bool batched() const { return offsets.given() || batch.given(); }

  VICINAL_INLINE Vector image(std::int64_t point) const {
    Vector image = {};
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      if (a < positions.dimensions) image[a] = static_cast<double>(images.integer(point, a));
    }
    return image;
  }
};

struct CellInput {
  Strided vectors;   ///< (system, row, column). A cell for all systems has stride 0 between them.
  Strided periodic;  ///< (system, axis)
  Cell on_host;
  Grid grid = {};  ///< If the host has the whole cell, the lattice is ready-made, and with no open axis so is the rest.
  bool may_be_open = true;

  VICINAL_INLINE bool is_on_host() const { return !vectors.given(); }

  VICINAL_INLINE bool grid_is_ready() const { return is_on_host() && !may_be_open; }

  VICINAL_INLINE Cell read(int system, int dimensions) const {
    Cell cell = on_host;
    if (is_on_host()) return cell;
    VICINAL_UNROLL
    for (int row = 0; row < 3; ++row) {
      if (row >= dimensions) break;
      if (periodic.given()) cell.periodic[row] = *periodic.at<unsigned char>(system, row) != 0;
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) cell.vectors[row][a] = a < dimensions ? vectors.real(system, row, a) : 0;
    }
    return cell;
  }
};

/// All that binning reads.
struct GeometryInput {
  PointInput points;
  PointInput queries;  ///< The points again, if there is one set.
  bool two_sets = false;
  CellInput cells;
  int systems = 1;
  double cutoff = 0;
};

/// Throws InvalidArgument for whatever the host can see to be wrong. `queries` is null if there is one set.
GeometryInput check_geometry(const Device& device, const BinCapacity& capacity, const Points* queries,
                             const Points& points, const Cells& cells, double cutoff);

}  // namespace vicinal::detail
