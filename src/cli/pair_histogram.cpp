#include "pair_histogram.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <type_traits>

#include <vicinal/neighbors/callbacks.hpp>

#include "backend.hpp"

// Most pairs fall in a few bins, where all threads would queue. So they count in several copies of the histogram.
namespace vicinal::cli {

/// On a CPU, each thread has a copy of its own, and needs no atomics.
template <class Exec>
struct PrivateCopies {
  Kokkos::Experimental::UniqueToken<Exec, Kokkos::Experimental::UniqueTokenScope::Global> threads;

  PrivateCopies(const Exec& exec, int /*bins*/) : threads(exec) {}

  KOKKOS_FUNCTION int size() const { return threads.size(); }

  KOKKOS_FUNCTION void increment(std::int64_t* bin, std::int64_t stride, int /*j*/) const {
    const int copy = threads.acquire();
    ++bin[copy * stride];
    threads.release(copy);
  }
};

/// On a GPU, the neighbour's index picks the copy, since the threads of a warp share i. Together the copies stay small
/// enough for the L2 cache.
template <class Exec>
struct SharedCopies {
  int copies;

  SharedCopies(const Exec& /*exec*/, int bins)
      : copies(static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp((1 << 19) / bins, 1, 256))))) {}

  KOKKOS_FUNCTION int size() const { return copies; }

  KOKKOS_FUNCTION void increment(std::int64_t* bin, std::int64_t stride, int j) const {
    Kokkos::atomic_add(bin + (j & (copies - 1)) * stride, std::int64_t{1});
  }
};

template <class Copies>
struct CountPair {
  Copies copies;
  std::int64_t* counts;
  std::int64_t stride;
  int bins;
  double cutoff;

  KOKKOS_FUNCTION void operator()(int /*i*/, int j, const Kokkos::Array<double, 3>& /*vector*/, double square) const {
    // Multiplying by a rounded bins / cutoff would put some distances that lie exactly on an edge below it.
    const int bin = static_cast<int>(Kokkos::sqrt(square) * bins / cutoff);
    copies.increment(counts + (bin < bins ? bin : bins - 1), stride, j);
  }
};

/// Also clears the copies for the next frame.
struct MergeCopies {
  std::int64_t* counts;
  std::int64_t stride;
  int copies;
  std::int64_t* totals;

  KOKKOS_FUNCTION void operator()(std::int64_t bin) const {
    std::int64_t sum = 0;
    for (int copy = 0; copy < copies; ++copy) {
      sum += counts[copy * stride + bin];
      counts[copy * stride + bin] = 0;
    }
    totals[bin] = 2 * sum;  // The search meets each pair in one direction.
  }
};

namespace {

template <class Exec>
class HistogramOn final : public PairHistogram {
 public:
  HistogramOn(const RdfArguments& arguments, const Running& running)
      : device_(running),
        options_{.cutoff = arguments.cutoff, .kind = ListKind::half},
        bins_(arguments.bins),
        stride_(bins_ + padding),
        copies_(device_.exec(), bins_) {
    device_.allocate(counts_, copies_.size() * stride_);
    device_.allocate(totals_, bins_);
  }

  std::vector<std::int64_t> count(const io::Frame& frame) override {
    device_.load(Share(frame));
    const Exec& exec = device_.exec();
    const RadiusSearch<Exec>& plan = device_.plan();
    for_each_neighbor(exec, plan.pairs(device_.points(), frame.cell, options_),
                      CountPair<Copies>{copies_, counts_.data(), stride_, bins_, options_.cutoff});
    Kokkos::parallel_for("vicinal::cli::merge_copies", Kokkos::RangePolicy<Exec>(exec, 0, bins_),
                         MergeCopies{counts_.data(), stride_, copies_.size(), totals_.data()});
    plan.status().check(exec);
    const auto totals = device_.on_host(totals_);
    return {totals.data(), totals.data() + bins_};
  }

 private:
  using Copies = std::conditional_t<detail::runs_on_host<Exec>, PrivateCopies<Exec>, SharedCopies<Exec>>;

  static constexpr std::int64_t padding = 16;  // Keeps two copies out of one cache line.

  Backend<Exec, double> device_;
  RadiusOptions options_;
  int bins_;
  std::int64_t stride_;
  Copies copies_;
  ViewOn<Exec, std::int64_t*> counts_;
  ViewOn<Exec, std::int64_t*> totals_;
};

}  // namespace

std::unique_ptr<PairHistogram> PairHistogram::start(const RdfArguments& arguments) {
  return with_backend(arguments, {}, [&](auto space, const Running& running) -> std::unique_ptr<PairHistogram> {
    return std::make_unique<HistogramOn<typename decltype(space)::type>>(arguments, running);
  });
}

}  // namespace vicinal::cli
