#include <numeric>
#include <optional>

#include "commands.hpp"
#include "extended_xyz.hpp"
#include "frame_order.hpp"
#include "frames.hpp"
#include "limits.hpp"
#include "number_text.hpp"
#include "output_file.hpp"
#include "progress.hpp"
#include "report.hpp"

namespace vicinal::cli {
namespace {

void check_order_arguments(const OrderArguments& arguments) {
  check_reach(arguments);
  check_output_path("--output", arguments.output, arguments.file);
  if (arguments.json && arguments.output && same_file(*arguments.output, "/dev/stdout")) {
    detail::refuse("--output is ", *arguments.output, ", where --json prints too; give --output another file");
  }
}

std::string json_mean(const std::vector<double>& values) {
  if (values.empty()) return "null";
  const long double sum = std::accumulate(values.begin(), values.end(), 0.0L);
  return number_text(static_cast<double>(sum / static_cast<long double>(values.size())));
}

std::string order_json(const io::Frame& frame, const OrderResult& result, const std::string& backend) {
  std::string means;
  for (const AtomColumn& column : result.columns) {
    means += detail::concatenate(R"(, ")", column.name, R"(": )", json_mean(column.values));
  }
  return detail::concatenate(R"({"frame": )", frame.number, R"(, "atoms": )", frame.positions.size(), R"(, "pairs": )",
                             result.pairs, R"(, "isolated": )", result.isolated, means, R"(, "pbc": )",
                             json_pbc(frame.cell), R"(, "backend": ")", backend, R"(", "seconds": )",
                             number_text(result.seconds), "}\n");
}

}  // namespace

void run_order(const OrderArguments& arguments, const Processes& processes) {
  check_order_arguments(arguments);
  Progress progress;
  Frames frames(arguments, progress);
  const std::unique_ptr<FrameOrder> order = FrameOrder::start(arguments, processes);
  std::optional<OutputFile> output;
  if (arguments.output) output.emplace(*arguments.output);
  if (output && output->on_standard_output()) output.reset();
  const auto write = [&](const std::string& text) { output ? output->write(text) : progress.print(text); };

  for (io::Frame frame; frames.next(frame);) {
    OrderResult result;
    locate_errors(arguments.file, frame, [&] { result = order->compute(frame); });
    progress.set(detail::concatenate("writing frame ", frame.number));
    if (output || !arguments.json) write_extended_xyz(frame, result.columns, write);
    if (arguments.json) progress.print(order_json(frame, result, order->backend()));
  }
  if (output) output->commit();
}

}  // namespace vicinal::cli
