#include <cmath>
#include <filesystem>
#include <optional>

#include <vicinal/core/status.hpp>
#include <vicinal/io/reader.hpp>

#include "commands.hpp"
#include "frame_search.hpp"
#include "limits.hpp"
#include "output_file.hpp"
#include "progress.hpp"
#include "replicate.hpp"
#include "report.hpp"

namespace vicinal::cli {
namespace {

void check_arguments(const NeighborsArguments& arguments) {
  if (!(arguments.cutoff > 0) || std::isinf(arguments.cutoff)) {
    detail::refuse("--cutoff is ", arguments.cutoff, ", but must be positive and finite");
  }
  if (std::error_code absent;
      arguments.output && std::filesystem::equivalent(arguments.file, *arguments.output, absent)) {
    detail::refuse("--output is the input file ", arguments.file, ", which would be lost; choose another name");
  }
}

/// Such as "searching frame 12 (34% of the file)".
std::string activity(const char* verb, std::int64_t frame, const io::Reader& reader) {
  const std::optional<double> done = reader.progress();
  return detail::concatenate(verb, " frame ", frame,
                             done ? detail::concatenate(" (", std::lround(100 * *done), "% of the file)") : "");
}

/// Errors name the frame's place in the file.
FrameResult search_frame(FrameSearch& search, io::Frame& frame, std::int64_t number,
                         const NeighborsArguments& arguments) {
  try {
    replicate(frame, arguments.replicate);
    // Asking the system for its memory takes longer than searching a small frame.
    if (const double pairs = fewest_pairs(frame, arguments.cutoff) / (arguments.half ? 2 : 1); pairs > 1e7) {
      check_list_fits(pairs, search.bytes_per_pair(), search.memory_for_pairs());
    }
    FrameResult result = search.search(frame);
    result.frame = number;
    return result;
  } catch (const DeviceFault& fault) {
    const std::int64_t atom = fault.report().offender(Fault::coordinate_out_of_range);
    throw io::FileError(
        arguments.file, frame.line,
        detail::concatenate(
            "in frame ", number, ", which begins here, ",
            atom < 0 ? fault.what()
                     : detail::concatenate("atom ", atom, " (from 0) lies too far from the periodic cell; wrap it")));
  } catch (const Error& error) {
    throw io::FileError(arguments.file, frame.cell_line > 0 ? frame.cell_line : frame.line,
                        detail::concatenate("frame ", number, ": ", error.what()));
  }
}

}  // namespace

void run_neighbors(const NeighborsArguments& arguments) {
  check_arguments(arguments);
  io::Reader reader(arguments.file);
  const std::unique_ptr<FrameSearch> search = FrameSearch::start(arguments);
  std::optional<OutputFile> output;
  if (arguments.output) output.emplace(*arguments.output);

  Progress progress;
  Summary summary;
  io::Frame frame;
  std::int64_t number = 0;
  for (bool last = false; !last; ++number) {
    progress.set(activity("reading", number, reader));
    if (!reader.read(frame)) break;
    if (number < arguments.frame.value_or(0)) continue;
    last = arguments.frame || output;
    if (io::Frame next; output && !arguments.frame && reader.read(next)) {
      detail::refuse("--output writes one frame, but ", arguments.file, " has several; choose one with --frame");
    }

    progress.set(activity("searching", number, reader));
    const FrameResult result = search_frame(*search, frame, number, arguments);
    if (output) {
      progress.set(detail::concatenate("writing ", result.pairs, " pairs"));
      search->write_pairs([&](const std::string& text) { output->write(text); });
      output->commit();
    }
    if (arguments.json) progress.print(json_line(result, search->backend()));
    summary.add(result, frame.cell);
  }

  if (number <= arguments.frame.value_or(0)) {
    detail::refuse("there is no frame ", arguments.frame.value_or(0), ": ", arguments.file, " has ", number,
                   number == 1 ? " frame" : " frames", ", counted from 0");
  }
  if (arguments.json || (output && output->on_standard_output())) return;
  progress.print(summary.text(arguments, reader.format(), search->backend()));
}

}  // namespace vicinal::cli
