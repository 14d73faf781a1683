#include <filesystem>
#include <iomanip>
#include <optional>
#include <sstream>
#include <string_view>

#include <vicinal/analysis.hpp>

#include "../io/cell_text.hpp"
#include "backend.hpp"
#include "commands.hpp"
#include "frames.hpp"
#include "limits.hpp"
#include "output_file.hpp"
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

/// Refuses a frame that has no g(r). The library would too, but could not name the options that help.
void check_has_rdf(const RdfArguments& arguments, const io::Frame& frame, int earlier_dimensions) {
  if (frame.positions.empty()) {
    detail::refuse("there are no atoms, so g(r) is not defined; remove the frame, or choose another with --frame");
  }
  if (frame.dimensions != earlier_dimensions) {
    detail::refuse("this frame has ", frame.dimensions, " dimensions and those before it have ", earlier_dimensions,
                   ", so their g(r) cannot be averaged; pass --dimensions, or choose frames with --frame");
  }
  std::string open;
  for (int axis = 0; axis < frame.dimensions; ++axis) {
    if (!frame.cell.periodic[axis]) open += std::string(open.empty() ? "" : ", ") + "abc"[axis];
  }
  if (arguments.density || open.empty()) return;
  detail::refuse(io::detail::has_vectors(frame.cell) ? "the cell is open along " + open : "there is no cell",
                 ", so the density that g(r) is relative to is unknown; pass --density with the bulk's atoms per ",
                 frame.dimensions == 2 ? "area" : "volume", ", or a periodic cell with --cell and --pbc",
                 frame.dimensions == 2 ? "" : ", or --dimensions 2 for a plane");
}

void add_to_rdf(RadialDistribution& rdf, const io::Frame& frame, std::span<const std::int64_t> counts) {
  try {
    rdf.add(counts, {.points = frame.positions.size(), .cell = frame.cell, .dimensions = frame.dimensions});
  } catch (const InvalidArgument& error) {
    // After check_has_rdf, only a density out of range is left. The remedy, which follows the semicolon, is ours.
    const std::string_view message = error.what();
    detail::refuse(message.substr(0, message.find(';')), "; check that --density and --cutoff are in the file's unit");
  }
}

/// TSV with a header.
std::string rdf_table(const RadialDistribution& rdf) {
  const std::vector<double> r = rdf.r(), g = rdf.g(), coordination = rdf.coordination();
  std::ostringstream out;
  out << std::setprecision(12) << "r\tg\tcoordination\tpairs\n";
  for (std::size_t k = 0; k < r.size(); ++k) {
    out << r[k] << '\t' << g[k] << '\t' << coordination[k] << '\t' << rdf.counts()[k] << '\n';
  }
  return out.str();
}

std::string caption(const RdfArguments& arguments, std::int64_t frames) {
  std::string text = frames > 1 ? detail::concatenate("mean of ", frames, " frames")
                                : detail::concatenate("frame ", arguments.reading.frames.start);
  text += detail::concatenate(", ", arguments.bins, arguments.bins == 1 ? " bin" : " bins");
  if (arguments.density) text += detail::concatenate(", relative to the density ", *arguments.density);
  return text;
}

template <class Exec>
void average_frames(Backend<Exec, double>& backend, const RdfArguments& arguments, Frames& frames) {
  std::optional<OutputFile> output, plot;
  if (arguments.output) output.emplace(*arguments.output);
  if (arguments.plot) plot.emplace(*arguments.plot);

  RadialDistribution rdf({.cutoff = arguments.cutoff, .bins = arguments.bins, .density = arguments.density});
  std::optional<PairHistogram<Exec>> kept;
  ViewOn<Exec, std::int64_t*> counts;
  backend.allocate(counts, arguments.bins);
  int dimensions = 0;
  for (io::Frame frame; frames.next(frame);) {
    if (rdf.frames() == 0) dimensions = frame.dimensions;
    locate_errors(arguments.file, frame, [&] {
      check_has_rdf(arguments, frame, dimensions);
      backend.load(Share(backend.processes, frame));
      const auto& histogram = backend.plan_for(kept, PairHistogramCapacity{backend.atoms, arguments.bins});
      histogram(backend.exec, backend.points(), frame.cell, PairHistogramOptions{arguments.cutoff}, counts);
      histogram.status().check(backend.exec);
      const auto on_host = backend.on_host(counts);
      add_to_rdf(rdf, frame, {on_host.data(), on_host.size()});
    });
  }

  // No file is replaced until both are written. Standard output comes last, because its reader may stop early.
  frames.progress.set("writing");
  if (output && output->on_standard_output()) output.reset();
  if (output) output->write(rdf_table(rdf));
  if (plot) {
    const std::string name = std::filesystem::path(arguments.file).filename().string();
    plot->write(rdf_plot(rdf.g(), arguments.cutoff, name, caption(arguments, rdf.frames())));
    plot->commit();
  }
  if (output) {
    output->commit();
  } else {
    frames.progress.print(rdf_table(rdf));
  }
}

}  // namespace

void run_rdf(const RdfArguments& arguments, const Processes& processes) {
  check_arguments(arguments);
  Frames frames(arguments);
  with_backend<double>(arguments, processes, [&](auto& backend) { average_frames(backend, arguments, frames); });
}

}  // namespace vicinal::cli
