#include <algorithm>
#include <cmath>

#include "cell_text.hpp"
#include "checks.hpp"
#include "formats.hpp"
#include "lammps_box.hpp"
#include "vector.hpp"

namespace vicinal::io::detail {
namespace {

void replace_cell(const Cell& given, Frame& frame) {
  const Flags in_file = std::to_array(frame.cell.periodic);
  frame.cell = given;
  frame.cell_line = 0;
  if (in_file == Flags{}) return;
  for (std::size_t axis = 0; axis < 3; ++axis) frame.cell.periodic[axis] = given.periodic[axis] && in_file[axis];
}

/// Refuses a frame that does not lie in a plane of constant z, and removes the noise that LAMMPS tolerates there.
void flatten(const LineSource& source, Frame& frame) {
  Cell& cell = frame.cell;
  cell.periodic[2] = false;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    if (!cell.periodic[axis] || cell.vectors[axis][2] == 0) continue;
    source.fail_at(frame.line, "the frame is to have two dimensions, but cell vector ", "ab"[axis],
                   " leaves the xy plane");
  }
  const double noise = 2e-12 * std::abs(cell.vectors[2][2]);
  for (Vector& position : frame.positions) {
    const double z = frame.positions[0][2];
    if (std::abs(position[2] - z) > noise) {
      source.fail_at(frame.line, "the frame is to have two dimensions, but has atoms at z = ", z,
                     " and at z = ", position[2], "; for a slab, open z with --pbc TTF instead");
    }
    position[2] = z;
  }
}

}  // namespace

void settle_cell(const LineSource& source, const ReadOptions& options, Frame& frame) {
  if (options.cell) replace_cell(*options.cell, frame);
  if (options.pbc) {
    std::ranges::copy(*options.pbc, frame.cell.periodic);
    if (*options.pbc != Flags{} && !has_vectors(frame.cell)) {
      source.fail_at(frame.line, "--pbc makes an axis periodic, but the frame has no cell; give one with --cell");
    }
    if ((*options.pbc)[2]) frame.dimensions = 3;
  }
  const auto& [a, b, c] = frame.cell.vectors;
  const bool is_plane =
      frame.cell.periodic[0] && frame.cell.periodic[1] && a[2] == 0 && b[2] == 0 && std::to_array(c) == Vector{};
  if (is_plane && !frame.cell.periodic[2] && lie_at_one_height(frame.positions)) frame.dimensions = 2;
  frame.cell.began_empty = false;  // The axes that are open now are meant to be.
  frame.dimensions = options.dimensions.value_or(frame.dimensions);
  if (frame.dimensions == 2) flatten(source, frame);
  check_cell(source, frame.cell_line > 0 ? frame.cell_line : frame.line, frame.cell);
}

}  // namespace vicinal::io::detail
