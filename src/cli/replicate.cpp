#include "replicate.hpp"

#include <vicinal/core/error.hpp>

#include "limits.hpp"

namespace vicinal::cli {

void replicate(io::Frame& frame, const std::array<std::int64_t, 3>& copies) {
  if (copies == std::array<std::int64_t, 3>{1, 1, 1}) return;
  const std::size_t n = frame.positions.size();
  auto atoms = static_cast<double>(n);
  for (int axis = 0; axis < 3; ++axis) {
    if (copies[axis] > 1 && !frame.cell.periodic[axis]) {
      detail::refuse("--replicate asks for ", copies[axis], " copies along ", "abc"[axis],
                     ", but that axis is not periodic; use 1 for it");
    }
    atoms *= static_cast<double>(copies[axis]);
  }
  check_atoms_fit(atoms);

  frame.species.clear();
  frame.positions.resize(static_cast<std::size_t>(atoms));
  auto& h = frame.cell.vectors;
  for (std::size_t first = n; first < frame.positions.size(); first += n) {
    const auto copy = static_cast<std::int64_t>(first / n);
    const std::int64_t steps[3] = {copy / copies[2] / copies[1], copy / copies[2] % copies[1], copy % copies[2]};
    for (int a = 0; a < 3; ++a) {
      double offset = 0;
      for (int axis = 0; axis < 3; ++axis)
        offset += steps[axis] > 0 ? static_cast<double>(steps[axis]) * h[axis][a] : 0;
      for (std::size_t k = 0; k < n; ++k) frame.positions[first + k][a] = frame.positions[k][a] + offset;
    }
  }
  for (int axis = 0; axis < 3; ++axis) {
    for (double& part : h[axis]) part *= static_cast<double>(copies[axis]);
  }
}

}  // namespace vicinal::cli
