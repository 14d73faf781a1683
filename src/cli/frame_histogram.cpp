#include "frame_histogram.hpp"

#include <vicinal/analysis/pair_histogram.hpp>

#include "backend.hpp"

namespace vicinal::cli {
namespace {

template <class Exec>
class HistogramOn final : public FrameHistogram {
 public:
  HistogramOn(const RdfArguments& arguments, const Running& running)
      : arguments_(arguments), device_(running), plan_(device_.exec(), {.bins = arguments.bins}) {
    device_.allocate(counts_, arguments.bins);
  }

  std::vector<std::int64_t> count(const io::Frame& frame) override {
    const Exec& exec = device_.exec();
    const Share share(frame);
    device_.load(share);
    if (share.size() > plan_.capacity().points) {
      plan_ = PairHistogram<Exec>(exec, {.points = share.size(), .bins = arguments_.bins});
    }
    plan_(exec, device_.points(), frame.cell, {.cutoff = arguments_.cutoff}, counts_);
    plan_.status().check(exec);
    const auto counts = device_.on_host(counts_);
    return {counts.data(), counts.data() + counts.size()};
  }

 private:
  const RdfArguments& arguments_;
  Backend<Exec, double> device_;
  PairHistogram<Exec> plan_;
  ViewOn<Exec, std::int64_t*> counts_;
};

}  // namespace

std::unique_ptr<FrameHistogram> FrameHistogram::start(const RdfArguments& arguments) {
  return with_backend(arguments, {}, [&](auto space, const Running& running) -> std::unique_ptr<FrameHistogram> {
    return std::make_unique<HistogramOn<typename decltype(space)::type>>(arguments, running);
  });
}

}  // namespace vicinal::cli
