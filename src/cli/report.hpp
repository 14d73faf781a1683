#pragma once

#include <cstdint>
#include <set>
#include <string>

#include <vicinal/io/reader.hpp>

#include "commands.hpp"
#include "frame_search.hpp"

namespace vicinal::cli {

/// The value of the key `pbc`, such as [true, true, false].
std::string json_pbc(const Cell& cell);

/// One line of --json.
std::string json_line(const FrameResult& result, const io::Frame& frame, const std::string& backend);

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
