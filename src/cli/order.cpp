#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include <vicinal/harmonics/steinhardt.hpp>

#include "commands.hpp"
#include "extended_xyz.hpp"
#include "frame_search.hpp"
#include "frames.hpp"
#include "limits.hpp"
#include "output_file.hpp"
#include "report.hpp"

namespace vicinal::cli {
namespace {

/// How far rounding may set apart two copies of an atom on opposite faces of the cell.
double rounding_across(const Cell& cell, double cutoff) {
  if (std::isinf(cutoff)) return 0;  // Only each atom's longest bond then sets the scale.
  double longest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const auto& [x, y, z] = cell.vectors[axis];
    if (cell.periodic[axis]) longest = std::max(longest, std::hypot(x, y, z));
  }
  return 1e-6 * std::min(longest, cutoff);
}

/// Appends a column for each degree, such as q4 and q6.
template <class Table>
void add_columns(std::vector<AtomColumn>& columns, char letter, const std::vector<int>& degrees, const Table& values) {
  for (std::size_t k = 0; k < degrees.size(); ++k) {
    columns.push_back({letter + std::to_string(degrees[k]), std::vector<double>(values.extent(0))});
    for (std::size_t atom = 0; atom < values.extent(0); ++atom) columns.back().values[atom] = values(atom, k);
  }
}

std::string json_means(const std::vector<AtomColumn>& columns) {
  std::string fields;
  for (const auto& [name, values] : columns) {
    const long double sum = std::accumulate(values.begin(), values.end(), 0.0L);
    fields += values.empty() ? json_field(name, "null") : json_field(name, static_cast<double>(sum / values.size()));
  }
  return fields;
}

template <class Exec>
void order_frames(Backend<Exec, double>& backend, const OrderArguments& arguments, Frames& frames) {
  std::optional<OutputFile> output;
  if (arguments.output) output.emplace(*arguments.output);
  if (output && output->on_standard_output()) output.reset();
  const auto write = [&](const std::string& text) { output ? output->write(text) : frames.progress.print(text); };

  FrameSearch<Exec, double> search(backend, arguments, PairQuantities{.vectors = true});
  for (io::Frame frame; frames.next(frame);) {
    FrameResult result;
    std::vector<AtomColumn> columns;
    std::int64_t isolated = 0;
    locate_errors(arguments.file, frame, [&] {
      search.load(Share(backend.processes, frame));
      const Kokkos::Timer timer;
      result = search.search();
      const auto order = steinhardt_order(backend.exec, search.bonds(), arguments.degrees,
                                          SteinhardtOptions{rounding_across(frame.cell, arguments.cutoff)});
      result.seconds = timer.seconds();
      add_columns(columns, 'q', arguments.degrees, backend.on_host(order.q));
      add_columns(columns, 'w', arguments.degrees, backend.on_host(order.w));
      const auto bonds = backend.on_host(order.bonds);
      isolated = std::count(bonds.data(), bonds.data() + bonds.size(), 0);
    });
    frames.progress.set(detail::concatenate("writing frame ", frame.number));
    if (output || !arguments.json) write_extended_xyz(frame, columns, write);
    if (!arguments.json) continue;
    frames.progress.print(
        json_line(result, json_field("isolated", isolated) + json_means(columns), frame, backend.name));
  }
  if (output) output->commit();
}

}  // namespace

void run_order(const OrderArguments& arguments, const Processes& processes) {
  check_reach(arguments);
  check_output_path("--output", arguments.output, arguments.file);
  if (arguments.json && arguments.output && same_file(*arguments.output, "/dev/stdout")) {
    detail::refuse("--output is ", *arguments.output, ", where --json prints too; give --output another file");
  }
  Frames frames(arguments);
  with_backend<double>(arguments, processes, [&](auto& backend) { order_frames(backend, arguments, frames); });
}

}  // namespace vicinal::cli
