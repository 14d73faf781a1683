#pragma once

#include <Kokkos_Core.hpp>

#include <vicinal/geometry/detail/inputs.hpp>
#include <vicinal/geometry/detail/pair_test.hpp>

namespace vicinal {

/// Gives the vector between any two rows of a rank, owned or ghost, inside your own kernels. It reads the View of
/// positions, with the images and the cell of the last build or update. It stays valid while the plan and that View
/// live, and does not check the rows.
class RowVectors {
 public:
  RowVectors() = default;
  RowVectors(const detail::Positions& positions, const detail::Shift* images, const detail::Matrix* cell)
      : positions_(positions), images_(images), cell_(cell) {}

  /// The vector from row i to row j. It equals the one that a search computes, bit for bit.
  KOKKOS_FUNCTION Kokkos::Array<double, 3> operator()(int i, int j) const {
    const detail::Vector v =
        detail::pair_vector(positions_[i], positions_[j], detail::combine(images_[j] - images_[i], *cell_));
    return {v[0], v[1], v[2]};
  }

 private:
  detail::Positions positions_;
  const detail::Shift* images_ = nullptr;
  const detail::Matrix* cell_ = nullptr;
};

}  // namespace vicinal
