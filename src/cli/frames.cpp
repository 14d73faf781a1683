#include "frames.hpp"

#include <cmath>
#include <optional>

#include <vicinal/core/status.hpp>

namespace vicinal::cli {
namespace {

/// Such as "searching frame 12 (34% of the file)".
std::string activity(const char* verb, std::int64_t frame, const io::Reader& reader) {
  const std::optional<double> done = reader.progress();
  return detail::concatenate(verb, " frame ", frame,
                             done ? detail::concatenate(" (", std::lround(100 * *done), "% of the file)") : "");
}

}  // namespace

void for_each_frame(io::Reader& reader, const SearchArguments& arguments, Progress& progress,
                    const std::function<void(io::Frame&, std::int64_t)>& use) {
  const std::int64_t first = arguments.frame.value_or(0);
  io::Frame frame;
  std::int64_t number = 0;
  for (;; ++number) {
    progress.set(activity("reading", number, reader));
    if (!reader.read(frame)) break;
    if (number < first) continue;
    progress.set(activity("searching", number, reader));
    use(frame, number);
    if (arguments.frame) return;
  }
  if (number > first) return;
  detail::refuse("there is no frame ", first, ": ", arguments.file, " has ", number, number == 1 ? " frame" : " frames",
                 ", counted from 0");
}

void locate_errors(const std::string& file, const io::Frame& frame, std::int64_t number,
                   const std::function<void()>& work) {
  try {
    work();
  } catch (const DeviceFault& fault) {
    const std::int64_t atom = fault.report().offender(Fault::coordinate_out_of_range);
    throw io::FileError(
        file, frame.line,
        detail::concatenate(
            "in frame ", number, ", which begins here, ",
            atom < 0 ? fault.what()
                     : detail::concatenate("atom ", atom, " (from 0) lies too far from the periodic cell; wrap it")));
  } catch (const Error& error) {
    throw io::FileError(file, frame.cell_line > 0 ? frame.cell_line : frame.line,
                        detail::concatenate("frame ", number, ": ", error.what()));
  }
}

}  // namespace vicinal::cli
