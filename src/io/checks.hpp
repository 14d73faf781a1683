#pragma once

#include <cstdint>
#include <string_view>

#include <vicinal/io/frame.hpp>

#include "line_source.hpp"

// The checks that all formats share, so that one fault has one message. Each throws FileError.
namespace vicinal::io::detail {

/// The finite number in `word`, which stands on `line`. `what` names it in a message.
double read_real(const LineSource& source, std::int64_t line, std::string_view word, std::string_view what);

/// The coordinate along `axis` in `word`, which stands on `line`.
double read_coordinate(const LineSource& source, std::int64_t line, std::string_view word, std::size_t axis);

/// The atom count in `word` on the current line. Refuses more than 2^30, or than the rest of the file could hold.
std::size_t read_atom_count(const LineSource& source, std::string_view word);

/// Moves to the line of atom `index` out of `count`.
void next_atom_line(LineSource& source, std::size_t index, std::size_t count);

/// Reports that the current line has `found` columns, where `authority` (such as "Properties lists") has `expected`.
[[noreturn]] void fail_columns(const LineSource& source, std::size_t found, std::string_view authority,
                               std::size_t expected);

/// The end of a message about a cell that cannot be read.
inline constexpr std::string_view cell_remedy = ", or give the cell with --cell, or open space with --pbc FFF";

/// Whether the periodic vectors are linearly dependent.
bool is_singular(const Cell& cell);

/// Appends the id of the atom whose position was appended last. A column that holds anything but integers gives no ids.
void append_id(std::string_view word, Frame& frame);

/// Refuses a cell that is not finite, or whose periodic vectors are linearly dependent.
void check_cell(const LineSource& source, std::int64_t line, const Cell& cell);

}  // namespace vicinal::io::detail
