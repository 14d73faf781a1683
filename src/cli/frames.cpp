#include "frames.hpp"

#include <cmath>
#include <optional>

#include "atom_error.hpp"

namespace vicinal::cli {
namespace {

/// Such as "searching frame 12 (34% of the file)".
std::string activity(const char* verb, std::int64_t frame, const io::Reader& reader) {
  const std::optional<double> done = reader.progress();
  return detail::concatenate(verb, " frame ", frame,
                             done ? detail::concatenate(" (", std::lround(100 * *done), "% of the file)") : "");
}

}  // namespace

bool Frames::next(io::Frame& frame) {
  const std::int64_t first = arguments_.frame.value_or(0);
  if (arguments_.frame && read_ > first) return false;
  while (true) {
    progress_.set(activity("reading", read_, reader_));
    if (!reader_.read(frame)) break;
    if (read_++ < first) continue;
    progress_.set(activity("searching", number(), reader_));
    return true;
  }
  if (read_ > first) return false;
  detail::refuse("there is no frame ", first, ": ", arguments_.file, " has ", read_, read_ == 1 ? " frame" : " frames",
                 ", counted from 0");
}

void locate_errors(const std::string& file, const io::Frame& frame, std::int64_t number,
                   const std::function<void()>& work) {
  const auto in_frame = [&](const AtomError& error) {
    return io::FileError(file, frame.line,
                         detail::concatenate("in frame ", number, ", which begins here, ", error.what()));
  };
  try {
    work();
  } catch (const DeviceFault& fault) {
    throw in_frame(AtomError(fault.report().offender(Fault::coordinate_out_of_range), fault));
  } catch (const AtomError& error) {
    throw in_frame(error);
  } catch (const Error& error) {
    throw io::FileError(file, frame.cell_line > 0 ? frame.cell_line : frame.line,
                        detail::concatenate("frame ", number, ": ", error.what()));
  }
}

}  // namespace vicinal::cli
