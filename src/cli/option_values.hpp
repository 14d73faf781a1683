#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

// From the text of an option to its value. Each throws CLI::ValidationError with what the option takes.
namespace vicinal::cli {

double parse_real(const std::string& option, const std::string& text, const char* example);
std::int64_t parse_whole(const std::string& option, const std::string& text, std::int64_t least,
                         std::int64_t most = INT64_MAX);
std::array<std::int64_t, 3> parse_replicate(const std::string& text);
std::vector<int> parse_degrees(const std::string& text);

/// - is standard output.
std::string parse_output(const std::string& text);

}  // namespace vicinal::cli
