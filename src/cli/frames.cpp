#include "frames.hpp"

#include <cmath>
#include <optional>

#include "output_file.hpp"

namespace vicinal::cli {
namespace {

/// Such as " (34% of the file)".
std::string part_read(const io::Reader& reader) {
  const std::optional<double> done = reader.progress();
  return done ? detail::concatenate(" (", std::lround(100 * *done), "% of the file)") : "";
}

io::Reader open_input(const SearchArguments& arguments) {
  if (is_stored_in("/dev/stdout", arguments.file)) {
    detail::refuse("standard output goes to the input file ", arguments.file,
                   ", which would be spoilt; send it elsewhere");
  }
  return io::Reader(arguments.file, arguments.reading);
}

}  // namespace

Frames::Frames(const SearchArguments& arguments) : arguments_(arguments), reader_(open_input(arguments)) {}

bool Frames::next(io::Frame& frame) {
  progress.set("reading" + part_read(reader_));
  if (!reader_.read(frame)) return false;
  progress.set(detail::concatenate("searching frame ", frame.number, part_read(reader_)));
  return true;
}

void Frames::refuse_further_frames(const char* job) {
  if (io::Frame further; reader_.read(further)) {
    detail::refuse(job, " one frame, but ", arguments_.file, " has several; choose one with --frame");
  }
}

}  // namespace vicinal::cli
