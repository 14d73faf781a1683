#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include <vicinal/geometry/cell.hpp>

// The usual ways to write down a cell and its periodic axes, which files and the command's options share.
namespace vicinal::io::detail {

using Flags = std::array<bool, 3>;

/// The cell that is given by three sides, by three lengths and the angles alpha, beta and gamma in degrees, or by three
/// vectors one after another. Lengths and angles put a along x and b in the xy plane. All axes are periodic. Empty if
/// there are not that many numbers, or if no cell has those angles.
std::optional<Cell> cell_from_numbers(std::span<const double> numbers);

/// Whether any cell vector is not zero.
bool has_vectors(const Cell& cell);

/// The value of T, true, .true., yes, 1 and their opposites, in any letter case.
std::optional<bool> to_logical(std::string_view word);

/// Three flags in any notation of an array, three letters in one word, or one flag for all axes.
std::optional<Flags> to_flags(std::string_view text);

/// What stands between the elements of an array, beside blanks.
inline constexpr std::string_view array_punctuation = ",;[]{}()\"'";

}  // namespace vicinal::io::detail
