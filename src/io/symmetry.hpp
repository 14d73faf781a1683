#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include <vicinal/io/frame.hpp>

#include "vector.hpp"

// The symmetry operations of a crystal, which make its unit cell from its asymmetric unit.
namespace vicinal::io::detail {

/// Acts on fractional coordinates.
struct SymmetryOperation {
  std::array<Vector, 3> rotation = {};  ///< By rows.
  Vector translation = {};
};

/// The value of text such as "-y, x-y, z+1/3".
std::optional<SymmetryOperation> to_symmetry_operation(std::string_view text);

/// Replaces each atom by its distinct images within the cell, which must not be singular. An atom that is an image of
/// an earlier one of its species is dropped.
void fill_unit_cell(std::span<const SymmetryOperation> operations, Frame& frame);

}  // namespace vicinal::io::detail
