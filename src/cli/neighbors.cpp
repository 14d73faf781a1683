#include <optional>

#include <vicinal/io/reader.hpp>

#include "commands.hpp"
#include "frame_search.hpp"
#include "frames.hpp"
#include "limits.hpp"
#include "output_file.hpp"
#include "progress.hpp"
#include "replicate.hpp"
#include "report.hpp"

namespace vicinal::cli {
namespace {

FrameResult search_frame(FrameSearch& search, io::Frame& frame, const NeighborsArguments& arguments) {
  replicate(frame, arguments.replicate);
  // Asking the system for its memory takes longer than searching a small frame.
  if (const double pairs = fewest_pairs(frame, arguments.cutoff) / (arguments.half ? 2 : 1); pairs > 1e7) {
    check_list_fits(pairs, search.bytes_per_pair(), search.memory_for_pairs());
  }
  return search.search(frame);
}

}  // namespace

void run_neighbors(const NeighborsArguments& arguments) {
  check_positive("--cutoff", arguments.cutoff);
  check_output_path("--output", arguments.output, arguments.file);
  io::Reader reader(arguments.file);
  const std::unique_ptr<FrameSearch> search = FrameSearch::start(arguments);
  std::optional<OutputFile> output;
  if (arguments.output) output.emplace(*arguments.output);

  Progress progress;
  Summary summary;
  for_each_frame(reader, arguments, progress, [&](io::Frame& frame, std::int64_t number) {
    if (io::Frame next; output && !arguments.frame && reader.read(next)) {
      detail::refuse("--output writes one frame, but ", arguments.file, " has several; choose one with --frame");
    }
    FrameResult result;
    locate_errors(arguments.file, frame, number, [&] { result = search_frame(*search, frame, arguments); });
    result.frame = number;
    if (output) {
      progress.set(detail::concatenate("writing ", result.pairs, " pairs"));
      search->write_pairs([&](const std::string& text) { output->write(text); });
      output->commit();
    }
    if (arguments.json) progress.print(json_line(result, search->backend()));
    summary.add(result, frame.cell);
  });

  if (arguments.json || (output && output->on_standard_output())) return;
  progress.print(summary.text(arguments, reader.format(), search->backend()));
}

}  // namespace vicinal::cli
