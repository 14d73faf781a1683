#include "symmetry.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "text.hpp"

namespace vicinal::io::detail {
namespace {

/// In ångström. Images of a special position differ by the rounding of the file's coordinates, as in 0.333 and 0.667.
constexpr double same_site_within = 0.1;

/// The value of "0.5" or "1/2".
std::optional<double> to_fraction(std::string_view text) {
  const std::size_t slash = text.find('/');
  const auto above = to_real(text.substr(0, slash));
  const auto below = slash == std::string_view::npos ? 1 : to_real(text.substr(slash + 1));
  return above && below && std::isfinite(*above / *below) ? std::optional(*above / *below) : std::nullopt;
}

Vector to_cartesian(const Vector& fractions, const Cell& cell) {
  Vector x = {};
  for (std::size_t k = 0; k < 9; ++k) x[k % 3] += fractions[k / 3] * cell.vectors[k / 3][k % 3];
  return x;
}

Vector to_fractions(const Vector& x, const Cell& cell) {
  const Vector a = std::to_array(cell.vectors[0]), b = std::to_array(cell.vectors[1]),
               c = std::to_array(cell.vectors[2]);
  const double volume = dot(a, cross(b, c));
  return {dot(x, cross(b, c)) / volume, dot(x, cross(c, a)) / volume, dot(x, cross(a, b)) / volume};
}

bool is_same_site(Vector first, const Vector& second, const Cell& cell) {
  for (std::size_t axis = 0; axis < 3; ++axis) first[axis] = std::remainder(first[axis] - second[axis], 1.0);
  const Vector between = to_cartesian(first, cell);
  return dot(between, between) < same_site_within * same_site_within;
}

}  // namespace

std::optional<SymmetryOperation> to_symmetry_operation(std::string_view text) {
  std::string letters = keyword(text);
  std::erase(letters, ' ');
  const Words rows = split(letters, ",");
  if (rows.size() != 3) return std::nullopt;
  SymmetryOperation operation;
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::string_view rest = rows[row]; !rest.empty();) {
      const double sign = rest[0] == '-' ? -1 : 1;
      if (rest[0] == '-' || rest[0] == '+') rest.remove_prefix(1);
      const std::string_view term = rest.substr(0, rest.find_first_of("+-"));
      rest.remove_prefix(term.size());
      if (is_among(term, {"x", "y", "z"})) {
        operation.rotation[row][static_cast<std::size_t>(term[0] - 'x')] += sign;
      } else if (const auto shift = to_fraction(term)) {
        operation.translation[row] += sign * *shift;
      } else {
        return std::nullopt;
      }
    }
  }
  const auto& [x, y, z] = operation.rotation;
  return std::abs(dot(x, cross(y, z))) == 1 ? std::optional(operation) : std::nullopt;
}

void fill_unit_cell(std::span<const SymmetryOperation> operations, Frame& frame) {
  const std::vector<Vector> sites = std::exchange(frame.positions, {});
  const std::vector<std::string> species = std::exchange(frame.species, {});
  std::vector<Vector> atoms;
  for (std::size_t site = 0; site < sites.size(); ++site) {
    const auto is_taken = [&](const Vector& fractions, std::size_t first) {
      for (std::size_t atom = first; atom < atoms.size(); ++atom) {
        if (frame.species[atom] == species[site] && is_same_site(fractions, atoms[atom], frame.cell)) return true;
      }
      return false;
    };
    const Vector fractions = to_fractions(sites[site], frame.cell);
    if (is_taken(fractions, 0)) continue;
    const std::size_t first_image = atoms.size();
    for (const SymmetryOperation& operation : operations) {
      Vector image;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        image[axis] = dot(operation.rotation[axis], fractions) + operation.translation[axis];
        image[axis] -= std::floor(image[axis] + 1e-9);  // Rounding must not move an atom to the opposite face.
      }
      if (is_taken(image, first_image)) continue;
      atoms.push_back(image);
      frame.species.push_back(species[site]);
      frame.positions.push_back(to_cartesian(image, frame.cell));
    }
  }
}

}  // namespace vicinal::io::detail
