#pragma once

#include <cstdint>
#include <string>

#include <vicinal/core/detail/bisect.hpp>
#include <vicinal/core/detail/strided.hpp>
#include <vicinal/core/hardware/device.hpp>
#include <vicinal/geometry/cells.hpp>
#include <vicinal/geometry/detail/capacity.hpp>
#include <vicinal/geometry/detail/grid.hpp>
#include <vicinal/geometry/points.hpp>

// Points and cells after the host has checked them, in the form that kernels read.
namespace vicinal::detail {

/// The limit for feature vectors.
inline constexpr int most_dimensions = 1 << 20;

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
  int most_live = 0;   ///< An upper bound on the live points, which is all that the host knows.
  int most_owned = 0;  ///< The same for the points that get a row.
  HalfRule half_rule = HalfRule::lower_id;

  VICINAL_INLINE bool batched() const { return offsets.given() || batch.given(); }

  /// How many points are live. Stays within the array, however wrong the device's numbers are.
  VICINAL_INLINE int live(int systems) const {
    std::int64_t number = most_live;
    if (count.given()) number = Kokkos::min(number, count.integer());
    if (offsets.given()) number = Kokkos::min(number, offsets.integer(systems));
    return static_cast<int>(Kokkos::max<std::int64_t>(number, 0));
  }

  /// How many of them get a row.
  VICINAL_INLINE int rows(int systems) const {
    const int most = Kokkos::min(live(systems), most_owned);
    return owned.given() ? static_cast<int>(Kokkos::clamp<std::int64_t>(owned.integer(), 0, most)) : most;
  }

  /// Rises with `system` even if the batch vector is not sorted, so the systems always share out the live points.
  VICINAL_INLINE int first_point(int system, int systems, int live_points) const {
    if (system == 0) return 0;
    if (system == systems) return live_points;
    if (offsets.given()) return static_cast<int>(Kokkos::clamp<std::int64_t>(offsets.integer(system), 0, live_points));
    return static_cast<int>(bisect(live_points, [&](std::int64_t point) { return batch.integer(point) < system; }));
  }

  /// For a point that passed check_batch.
  VICINAL_INLINE int system_of(int point, int systems) const {
    if (!offsets.given()) return batch.given() ? static_cast<int>(batch.integer(point)) : 0;
    return static_cast<int>(bisect(systems - 1, [&](std::int64_t s) { return offsets.integer(s + 1) <= point; }));
  }

  VICINAL_INLINE bool counts_are_valid() const {
    const auto inside = [&](const Strided& n) { return !n.given() || (n.integer() >= 0 && n.integer() <= extent); };
    return inside(count) && inside(owned);
  }

  VICINAL_INLINE bool offsets_are_valid(int system) const {
    if (!offsets.given()) return true;
    const std::int64_t begin = offsets.integer(system), end = offsets.integer(system + 1);
    return (system > 0 || begin == 0) && begin <= end && end <= extent;
  }

  VICINAL_INLINE CheckResult check_batch(int point, int systems) const {
    if (!batch.given()) return {};
    const std::int64_t system = batch.integer(point);
    if (system < 0 || system >= systems) return {false, Fault::batch_out_of_range};
    return {point == 0 || batch.integer(point - 1) <= system, Fault::unsorted_batch};
  }

  /// Whether a point's `largest` coordinate is so tiny that squared distances would underflow. One such point among
  /// ordinary ones is harmless, so this is only true if the first and the last live point are tiny too.
  VICINAL_INLINE bool is_too_small(double largest, int systems) const {
    constexpr double smallest = 1e-130;
    if (!(largest > 0 && largest < smallest)) return false;
    const int last = live(systems) - 1;
    for (int a = 0; a < positions.dimensions; ++a) {
      if (Kokkos::fmax(Kokkos::fabs(positions.array.real(0, a)), Kokkos::fabs(positions.array.real(last, a))) >=
          smallest)
        return false;
    }
    return true;
  }

  /// Whether a listed image is small enough, and zero on the open axes of `cell`.
  VICINAL_INLINE static bool is_valid_image(const Vector& image, const Matrix& cell) {
    bool valid = true;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a)
      valid = valid && (image[a] == 0 || (Kokkos::fabs(image[a]) <= largest_shift && !cell[a].is_zero()));
    return valid;
  }

  /// Whether a point has a listed image other than zero. Most have none, and asking is cheaper than applying it.
  VICINAL_INLINE bool is_shifted(std::int64_t point) const {
    if (!images.given()) return false;
    const auto any = [&](const auto* image) {
      const int last = positions.dimensions - 1;
      return (image[0] | image[(last >> 1) * images.stride[1]] | image[last * images.stride[1]]) != 0;
    };
    return images.wide() ? any(images.at<std::int64_t>(point)) : any(images.at<std::int32_t>(point));
  }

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
  bool are_structs = false;
  Grid grid = {};  ///< If the host has the whole cell, the lattice is ready-made, and with no open axis so is the rest.
  bool may_be_open = true;  ///< Whether the grid depends on where the points are.

  VICINAL_INLINE bool is_on_host() const { return !vectors.given(); }

  VICINAL_INLINE bool grid_is_ready() const { return is_on_host() && !may_be_open; }

  VICINAL_INLINE Cell read(int system, int dimensions) const {
    Cell cell = on_host;
    if (is_on_host()) return cell;
    static_assert(offsetof(Cell, began_empty) == offsetof(Cell, periodic) + 3);
    cell.began_empty = are_structs && *periodic.at<bool>(system, 3);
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

/// Throws InvalidArgument unless the cutoff is within its limits.
void check_cutoff(double cutoff);

/// Throws InvalidArgument if a search that reaches so far would miss pairs for lack of ghosts. `what` names the reach.
void check_within_ghosts(const char* what, double reach, const Points& points);

/// Throws InvalidArgument for whatever the host can see to be wrong with the points and the shapes of the cells. The
/// result has no cutoff and no grid. `queries` is null if there is one set.
GeometryInput check_sets(const Device& device, const BinCapacity& capacity, const Points* queries, const Points& points,
                         const Cells& cells, int dimension_limit = 3);

/// For feature vectors: refuses a cell or images.
void check_not_periodic(const GeometryInput& input);

/// The periodic vectors of a cell, for a message.
std::string periodic_vectors_text(const Cell& cell, int dimensions);

/// As check_sets, for points that are to be binned.
GeometryInput check_geometry(const Device& device, const BinCapacity& capacity, const Points* queries,
                             const Points& points, const Cells& cells, double cutoff);

}  // namespace vicinal::detail
