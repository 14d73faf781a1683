#include <string>

#include <vicinal/sampling/farthest_points.hpp>

#include "atom_ids.hpp"
#include "backend.hpp"
#include "commands.hpp"
#include "frames.hpp"
#include "number_text.hpp"
#include "progress.hpp"

namespace vicinal::cli {
namespace {

template <class Exec>
std::string sample_lines(const io::Frame& frame, const SampleArguments& arguments, const Running& running) {
  Backend<Exec, double> device(running);
  device.load(Share(frame));
  const auto indices =
      device.on_host(farthest_points(device.exec(), device.points(), frame.cell, {arguments.count}).indices);
  std::string text;
  for (std::size_t k = 0; k < indices.size(); ++k) {
    append_number(text, arguments.ids ? frame.ids[indices(k)] : indices(k)) += '\n';
  }
  return text;
}

}  // namespace

void run_sample(const SampleArguments& arguments) {
  Progress progress;
  Frames frames(arguments, progress);
  io::Frame frame;
  frames.next(frame);
  frames.refuse_further_frames("sample takes");
  if (arguments.ids) locate_errors(arguments.file, frame, [&] { check_ids(frame); });
  if (arguments.count > std::ssize(frame.positions)) {
    detail::refuse("--count is ", arguments.count, ", but frame ", frame.number, " of ", arguments.file, " has only ",
                   frame.positions.size(), " atoms");
  }
  with_backend(arguments, {}, [&](auto space, const Running& running) {
    std::string text;
    locate_errors(arguments.file, frame,
                  [&] { text = sample_lines<typename decltype(space)::type>(frame, arguments, running); });
    progress.print(text);
  });
}

}  // namespace vicinal::cli
