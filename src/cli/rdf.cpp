#include <filesystem>
#include <optional>

#include "commands.hpp"
#include "frames.hpp"
#include "limits.hpp"
#include "output_file.hpp"
#include "pair_histogram.hpp"
#include "progress.hpp"
#include "radial_distribution.hpp"
#include "rdf_plot.hpp"

namespace vicinal::cli {
namespace {

void check_arguments(const RdfArguments& arguments) {
  check_positive("--cutoff", arguments.cutoff);
  if (arguments.density) check_positive("--density", *arguments.density);
  check_output_path("--output", arguments.output, arguments.file);
  check_output_path("--plot", arguments.plot, arguments.file);
  if (arguments.plot && same_file(*arguments.plot, arguments.output.value_or("/dev/stdout"))) {
    detail::refuse("--plot is ", *arguments.plot, ", where the table goes too; give --plot or --output another file");
  }
}

std::string caption(const RdfArguments& arguments, std::int64_t frames) {
  std::string text = frames > 1 ? detail::concatenate("mean of ", frames, " frames")
                                : detail::concatenate("frame ", arguments.reading.frames.start);
  text += detail::concatenate(", ", arguments.bins, arguments.bins == 1 ? " bin" : " bins");
  if (arguments.density) text += detail::concatenate(", relative to the density ", *arguments.density);
  return text;
}

}  // namespace

void run_rdf(const RdfArguments& arguments) {
  check_arguments(arguments);
  Progress progress;
  Frames frames(arguments, progress);
  const std::unique_ptr<PairHistogram> histogram = PairHistogram::start(arguments);
  std::optional<OutputFile> output, plot;
  if (arguments.output) output.emplace(*arguments.output);
  if (arguments.plot) plot.emplace(*arguments.plot);

  RadialDistribution rdf(arguments);
  for (io::Frame frame; frames.next(frame);) {
    locate_errors(arguments.file, frame, [&] {
      rdf.check(frame);
      rdf.add(frame, histogram->count(frame));
    });
  }

  // No file is replaced until both are written. Standard output comes last, because its reader may stop early.
  progress.set("writing");
  if (output && output->on_standard_output()) output.reset();
  if (output) output->write(rdf.table());
  if (plot) {
    const std::string name = std::filesystem::path(arguments.file).filename().string();
    plot->write(rdf_plot(rdf.g(), arguments.cutoff, name, caption(arguments, rdf.frames())));
    plot->commit();
  }
  if (output) {
    output->commit();
  } else {
    progress.print(rdf.table());
  }
}

}  // namespace vicinal::cli
