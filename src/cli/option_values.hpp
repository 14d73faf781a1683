#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <vicinal/io/options.hpp>

// From the text of an option to its value. Each throws CLI::ValidationError with what the option takes.
namespace vicinal::cli {

double parse_real(const std::string& option, const std::string& text, const char* example);
std::int64_t parse_whole(const std::string& option, const std::string& text, std::int64_t least,
                         std::int64_t most = INT64_MAX);
std::array<std::int64_t, 3> parse_replicate(const std::string& text);
std::vector<int> parse_degrees(const std::string& text);

/// A frame, or a range as Python writes it: 5:, :100, 0:100:10.
io::FrameRange parse_frames(const std::string& text);

std::array<bool, 3> parse_pbc(const std::string& text);

/// The side of a cube, two or three sides, three lengths and three angles, or two or three vectors.
Cell parse_cell(const std::string& text);

std::string parse_atom_style(const std::string& text);

/// - is standard output.
std::string parse_output(const std::string& text);

}  // namespace vicinal::cli
