#include <memory>

#include "atom_ids.hpp"
#include "commands.hpp"
#include "frame_search.hpp"
#include "frames.hpp"
#include "limits.hpp"
#include "output_file.hpp"
#include "progress.hpp"
#include "report.hpp"

namespace vicinal::cli {
namespace {

/// The leader's part of the command: all that is read and written.
class NeighborsFiles {
 public:
  explicit NeighborsFiles(const NeighborsArguments& arguments) : arguments_(arguments) {}

  void open_input() {
    check_reach(arguments_);
    check_output_path("--output", arguments_.output, arguments_.file);
    progress_ = std::make_unique<Progress>();
    frames_ = std::make_unique<Frames>(arguments_, *progress_);
  }

  void open_output() {
    if (arguments_.output) output_ = std::make_unique<OutputFile>(*arguments_.output);
  }

  /// Returns the frame's number, or -1 after the last.
  std::int64_t read(io::Frame& frame) {
    if (!frames_->next(frame)) return -1;
    if (output_) frames_->refuse_further_frames("--output writes");
    if (arguments_.ids) locate_errors(arguments_.file, frame, [&] { sort_by_id(frame); });
    return frame.number;
  }

  void begin_writing(const FrameResult& result) {
    progress_->set(detail::concatenate("writing ", result.pairs, " pairs"));
  }

  void write(const std::string& text) { output_->write(text); }

  void finish_frame(const FrameResult& result, const io::Frame& frame, const std::string& backend) {
    if (output_) output_->commit();
    if (arguments_.json) progress_->print(json_line(result, frame, backend));
    summary_.add(result, frame);
  }

  void finish(const std::string& backend, int ranks) {
    if (arguments_.json || (output_ && output_->on_standard_output())) return;
    progress_->print(summary_.text(arguments_, frames_->format(), backend, ranks));
  }

 private:
  const NeighborsArguments& arguments_;
  std::unique_ptr<Progress> progress_;
  std::unique_ptr<Frames> frames_;
  std::unique_ptr<OutputFile> output_;
  Summary summary_;
};

}  // namespace

void run_neighbors(const NeighborsArguments& arguments, const Processes& processes) {
  NeighborsFiles files(arguments);
  processes.on_leader([&] { files.open_input(); });
  const std::unique_ptr<FrameSearch> search =
      (arguments.k ? FrameSearch::start_knn : FrameSearch::start)(arguments, processes);
  processes.on_leader([&] { files.open_output(); });

  for (io::Frame frame;;) {
    processes.on_leader([&] { frame.number = files.read(frame); });
    processes.broadcast(frame.number);
    if (frame.number < 0) break;

    FrameResult result;
    locate_errors(arguments.file, frame,
                  [&] { result = search->search(Share(processes, frame, arguments.replicate)); });
    if (arguments.output) {
      NextRow rows;
      processes.on_leader([&] { files.begin_writing(result); });
      processes.together([&] { rows = search->rows(); });
      const AtomName name = [&](std::int64_t index) { return arguments.ids ? id_of_copy(frame, index) : index; };
      write_pair_table(processes, rows, name, arguments.precision, [&](const std::string& text) { files.write(text); });
    }
    processes.on_leader([&] { files.finish_frame(result, frame, search->backend()); });
  }
  processes.on_leader([&] { files.finish(search->backend(), processes.size()); });
}

}  // namespace vicinal::cli
