#pragma once

#include <mpi.h>

#include <array>
#include <memory>
#include <utility>
#include <vector>

#include <vicinal/geometry/cell.hpp>
#include <vicinal/geometry/points.hpp>

namespace vicinal {

/// The options of regular_decomposition(), planar_decomposition() and balanced_decomposition().
struct DecompositionOptions {
  /// How far from its subdomain a rank has ghosts. It may exceed the subdomain and the cell. A search widens it to its
  /// cutoff, so it can be left at 0 for one.
  double ghost_width = 0;

  /// The corner of the cell, from which fractions along the periodic axes are counted.
  std::array<double, 3> origin = {};

  /// The number of dimensions of the points, from 1 to 3. The forms that take points read it from them.
  int dimensions = 3;

  /// For regular_decomposition: the ranks along each axis, or 0 to have it chosen.
  std::array<int, 3> grid = {};

  /// For balanced_decomposition: (n), the load of each point. The default is 1.
  RealsIn weights = {};
};

/// A box in the coordinates of a Decomposition. On an open axis, the outer subdomains reach to infinity.
struct Subdomain {
  std::array<double, 3> lower, upper;  ///< The two opposite corners.
};

class Decomposition;

namespace detail {

class Communicator;
struct Partition;

/// What a Decomposition refers to.
struct DecompositionParts {
  std::shared_ptr<const Communicator> communicator;
  std::shared_ptr<const Partition> partition;
  Cell cell;
  std::array<double, 3> origin = {};
  double ghost_width = 0;
};

enum class Cutting { regular, planar, balanced };

/// A regular or balanced decomposition that looks at the points.
template <class Exec>
Decomposition decompose(const Exec& exec, MPI_Comm communicator, Cutting cutting, const Points& points,
                        const Cell& cell, const DecompositionOptions& options);

}  // namespace detail

/// Gives each place in space to one rank. It is a small value, and the same on all ranks.
///
/// Subdomains are boxes in three coordinates: along a periodic axis the fraction of its vector, wrapped into [0, 1],
/// and along an open axis the distance at right angles to the periodic vectors. A cell so skewed that this would
/// multiply the ghosts is cut along a shorter basis of its lattice, unless you give the grid or the planes.
class Decomposition {
 public:
  explicit Decomposition(detail::DecompositionParts parts) : parts_(std::move(parts)) {}

  /// A duplicate of the communicator that it was made on.
  MPI_Comm communicator() const;

  /// The simulation cell.
  const Cell& cell() const { return parts_.cell; }

  /// Changes the cell and keeps the subdomains' fractions, as a barostat needs. The periodic axes must stay the same.
  /// The next collective call that takes the decomposition checks the cell, and that all ranks have set the same.
  void set_cell(const Cell& cell) { parts_.cell = cell; }

  /// The corner of the cell, from which fractions along the periodic axes are counted.
  const std::array<double, 3>& origin() const { return parts_.origin; }

  /// Moves the corner, for a cell that is scaled about another point. It is checked as in set_cell().
  void set_origin(const std::array<double, 3>& origin) { parts_.origin = origin; }

  /// How far from its subdomain a rank has ghosts.
  double ghost_width() const { return parts_.ghost_width; }

  /// Changes how far ghosts reach. It is checked as in set_cell().
  void set_ghost_width(double width) { parts_.ghost_width = width; }

  /// The rank that a Migration sends a point to.
  int owner(const std::array<double, 3>& position) const;

  /// The box that `rank` owns. It does not communicate.
  Subdomain subdomain(int rank) const;

  friend const detail::DecompositionParts& parts_of(const Decomposition& decomposition) { return decomposition.parts_; }

 private:
  detail::DecompositionParts parts_;
};

/// Equal boxes, on the grid with the least surface. Ranks are numbered as by MPI_Cart_create, the last axis fastest.
/// Only periodic axes are cut. Collective.
Decomposition regular_decomposition(MPI_Comm communicator, const Cell& cell, const DecompositionOptions& options = {});

/// The same, but open axes are cut too, into equal parts of what the points of all ranks span. Collective. Allocates,
/// and synchronises `exec`.
template <ExecutionSpace Exec, PointSet Set>
Decomposition regular_decomposition(const Exec& exec, MPI_Comm communicator, const Set& points, const Cell& cell,
                                    const DecompositionOptions& options = {}) {
  return detail::decompose(exec, communicator, detail::Cutting::regular, detail::points_of(points), cell, options);
}

/// For each axis, the rising coordinates of the planes between subdomains.
using CutPlanes = std::array<std::vector<double>, 3>;

/// The grid that your own planes make, which must have a box for each rank. A point whose rounded coordinate is
/// that of a plane goes to the box above. Collective.
Decomposition planar_decomposition(MPI_Comm communicator, const Cell& cell, const CutPlanes& planes,
                                   const DecompositionOptions& options = {});

/// Boxes of equal load, by recursive bisection. The points may be spread over the ranks in any way, and the result does
/// not depend on how. Collective. Allocates, and synchronises `exec`.
template <ExecutionSpace Exec, PointSet Set>
Decomposition balanced_decomposition(const Exec& exec, MPI_Comm communicator, const Set& points, const Cell& cell,
                                     const DecompositionOptions& options = {}) {
  return detail::decompose(exec, communicator, detail::Cutting::balanced, detail::points_of(points), cell, options);
}

}  // namespace vicinal
