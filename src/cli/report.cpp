#include "report.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace vicinal::cli {
namespace {

std::string boundaries_of(const io::Frame& frame) {
  std::string axes;
  for (int axis = 0; axis < 3; ++axis) {
    if (frame.cell.periodic[axis]) axes += std::string(axes.empty() ? "" : ", ") + "abc"[axis];
  }
  return (axes.empty() ? "open" : "periodic along " + axes) + (frame.dimensions == 2 ? ", in two dimensions" : "");
}

}  // namespace

std::string json_line(const FrameResult& result, const std::string& fields, const io::Frame& frame,
                      const std::string& backend) {
  const auto& pbc = frame.cell.periodic;
  return detail::concatenate(std::boolalpha, R"({"frame": )", frame.number, json_field("atoms", result.atoms),
                             json_field("pairs", result.pairs), fields, R"(, "pbc": [)", pbc[0], ", ", pbc[1], ", ",
                             pbc[2], R"(], "backend": ")", backend, '"', json_field("seconds", result.seconds), "}\n");
}

void Summary::Range::add(std::int64_t value) {
  least = std::min(least, value);
  most = std::max(most, value);
  sum += value;
}

std::string Summary::Range::text() const {
  return least == most ? number_text(most) : number_text(least) + " to " + number_text(most);
}

void Summary::add(const FrameResult& result, const io::Frame& frame) {
  ++frames_;
  last_frame_ = frame.number;
  atoms_.add(result.atoms);
  pairs_.add(result.pairs);
  sum_distance_ += result.sum_distance;
  seconds_ += result.seconds;
  boundaries_.insert(boundaries_of(frame));
}

std::string Summary::text(const NeighborsArguments& arguments, io::Format format, const std::string& backend,
                          int ranks) const {
  const char* const each = frames_ > 1 ? " a frame" : "";
  const auto pairs = static_cast<double>(pairs_.sum);
  std::ostringstream out;
  out << std::setprecision(4) << "file           " << arguments.file << " (" << name_of(format);
  if (frames_ == 1 && (last_frame_ > 0 || arguments.reading.frames.stop == 1)) out << ", frame " << last_frame_;
  if (frames_ > 1) out << ", " << frames_ << " frames";
  out << ")\natoms          " << atoms_.text() << each;
  out << "\nboundaries     " << (boundaries_.size() == 1 ? *boundaries_.begin() : "differ between frames");
  if (arguments.k) out << "\nk              " << *arguments.k;
  if (std::isfinite(arguments.cutoff)) out << "\ncutoff         " << number_text(arguments.cutoff);
  out << "\npairs          " << pairs_.text() << each;
  if (!arguments.k) out << (arguments.half ? " (half list)" : " (full list)");
  if (pairs > 0) {
    out << ", " << pairs / static_cast<double>(atoms_.sum) << " an atom";
    out << "\nmean distance  " << sum_distance_ / pairs;
  }
  out << "\nsearch         " << std::fixed << std::setprecision(3) << 1e3 * seconds_ / static_cast<double>(frames_)
      << " ms" << each << " on " << backend << " in " << arguments.precision;
  if (ranks > 1) out << ", " << ranks << " ranks";
  out << '\n';
  if (arguments.output) out << "written to     " << *arguments.output << '\n';
  return out.str();
}

}  // namespace vicinal::cli
