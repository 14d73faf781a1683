#include <string>

#include <vicinal/sampling/farthest_points.hpp>

#include "atom_ids.hpp"
#include "backend.hpp"
#include "commands.hpp"
#include "frames.hpp"
#include "number_text.hpp"

namespace vicinal::cli {

void run_sample(const SampleArguments& arguments, const Processes& processes) {
  Frames frames(arguments);
  io::Frame frame;
  frames.next(frame);
  frames.refuse_further_frames("sample takes");
  if (arguments.ids) locate_errors(arguments.file, frame, [&] { check_ids(frame); });
  if (arguments.count > std::ssize(frame.positions)) {
    detail::refuse("--count is ", arguments.count, ", but frame ", frame.number, " of ", arguments.file, " has only ",
                   frame.positions.size(), " atoms");
  }
  with_backend<double>(arguments, processes, [&](auto& backend) {
    std::string text;
    locate_errors(arguments.file, frame, [&] {
      backend.load(Share(processes, frame));
      const auto samples = farthest_points(backend.exec, backend.points(), frame.cell, {arguments.count});
      const auto indices = backend.on_host(samples.indices);
      for (std::size_t k = 0; k < indices.size(); ++k) {
        append_number(text, arguments.ids ? frame.ids[indices(k)] : indices(k)) += '\n';
      }
    });
    frames.progress.print(text);
  });
}

}  // namespace vicinal::cli
