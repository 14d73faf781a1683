#include <memory>
#include <optional>

#include "atom_ids.hpp"
#include "commands.hpp"
#include "frame_search.hpp"
#include "frames.hpp"
#include "limits.hpp"
#include "output_file.hpp"
#include "report.hpp"

#ifdef VICINAL_CLI_WITH_MPI
#include "rank_search.hpp"
#endif

namespace vicinal::cli {
namespace {

template <class Exec, class Scalar>
std::unique_ptr<FrameSearch<Exec, Scalar>> make_search(Backend<Exec, Scalar>& backend,
                                                       const NeighborsArguments& arguments) {
  const PairQuantities wanted{.shifts = arguments.output.has_value(), .distances = true};
#ifdef VICINAL_CLI_WITH_MPI
  if (backend.processes.uses_mpi()) return std::make_unique<RankSearch<Exec, Scalar>>(backend, arguments, wanted);
#endif
  return std::make_unique<FrameSearch<Exec, Scalar>>(backend, arguments, wanted);
}

/// The frame's number is -1 after the last.
void read_frame(Frames& frames, const NeighborsArguments& arguments, io::Frame& frame) {
  if (!frames.next(frame)) {
    frame.number = -1;
    return;
  }
  if (arguments.output) frames.refuse_further_frames("--output writes");
  if (arguments.ids) locate_errors(arguments.file, frame, [&] { sort_by_id(frame); });
}

/// Only the leader reads and writes, so the other ranks have no `frames`.
template <class Exec, class Scalar>
void search_frames(Backend<Exec, Scalar>& backend, const NeighborsArguments& arguments, Frames* frames) {
  const Processes& processes = backend.processes;
  const auto search = make_search(backend, arguments);
  std::unique_ptr<OutputFile> output;
  if (arguments.output) processes.on_leader([&] { output = std::make_unique<OutputFile>(*arguments.output); });

  Summary summary;
  for (io::Frame frame;;) {
    processes.on_leader([&] { read_frame(*frames, arguments, frame); });
    processes.broadcast(frame.number);
    if (frame.number < 0) break;

    FrameResult result;
    locate_errors(arguments.file, frame, [&] {
      search->load(Share(processes, frame, arguments.replicate));
      result = search->search();
      result.sum_distance = search->sum_distance();
    });
    if (arguments.output) {
      NextRow rows;
      processes.on_leader([&] { frames->progress.set(detail::concatenate("writing ", result.pairs, " pairs")); });
      processes.together([&] { rows = search->rows(); });
      const AtomName name = [&](std::int64_t index) { return arguments.ids ? id_of_copy(frame, index) : index; };
      write_pair_table(processes, rows, name, arguments.precision, output.get());
    }
    processes.on_leader([&] {
      if (output) output->commit();
      summary.add(result, frame);
      if (!arguments.json) return;
      frames->progress.print(json_line(result, json_field("sum_distance", result.sum_distance), frame, backend.name));
    });
  }
  processes.on_leader([&] {
    if (arguments.json || (output && output->on_standard_output())) return;
    frames->progress.print(summary.text(arguments, frames->format(), backend.name, processes.size()));
  });
}

}  // namespace

void run_neighbors(const NeighborsArguments& arguments, const Processes& processes) {
  std::unique_ptr<Frames> frames;
  processes.on_leader([&] {
    check_reach(arguments);
    check_output_path("--output", arguments.output, arguments.file);
    frames = std::make_unique<Frames>(arguments);
  });
  const auto search = [&](auto& backend) { search_frames(backend, arguments, frames.get()); };
  if (arguments.precision == "f32") return with_backend<float>(arguments, processes, search);
  with_backend<double>(arguments, processes, search);
}

}  // namespace vicinal::cli
