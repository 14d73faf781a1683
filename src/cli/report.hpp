#pragma once

#include <cstdint>
#include <set>
#include <string>

#include <vicinal/io/reader.hpp>

#include "commands.hpp"
#include "number_text.hpp"

namespace vicinal::cli {

struct FrameResult {
  std::int64_t atoms = 0;
  std::int64_t pairs = 0;
  double sum_distance = 0;
  double seconds = 0;  ///< Without reading or printing.
};

/// A key with its value, after a comma.
inline std::string json_field(const std::string& key, const char* json) { return ", \"" + key + "\": " + json; }

template <class Number>
std::string json_field(const std::string& key, Number number) {
  return json_field(key, number_text(number).c_str());
}

/// One line of --json, with the subcommand's own `fields` after the pairs.
std::string json_line(const FrameResult& result, const std::string& fields, const io::Frame& frame,
                      const std::string& backend);

/// A few lines about all the frames, for people.
class Summary {
 public:
  void add(const FrameResult& result, const io::Frame& frame);
  std::string text(const NeighborsArguments& arguments, io::Format format, const std::string& backend, int ranks) const;

 private:
  struct Range {
    std::int64_t least = INT64_MAX, most = 0, sum = 0;

    void add(std::int64_t value);
    std::string text() const;
  };

  std::int64_t frames_ = 0, last_frame_ = 0;
  Range atoms_, pairs_;
  double sum_distance_ = 0, seconds_ = 0;
  std::set<std::string> boundaries_;
};

}  // namespace vicinal::cli
