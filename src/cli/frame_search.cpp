#include "frame_search.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <numeric>
#include <tuple>

#include "backend.hpp"
#include "distance_sum.hpp"
#include "limits.hpp"
#include "local_search.hpp"

#ifdef VICINAL_CLI_WITH_MPI
#include "rank_search.hpp"
#endif

namespace vicinal::cli {
namespace {

template <class Exec, class Scalar>
class SearchOn final : public FrameSearch {
 public:
  SearchOn(const NeighborsArguments& arguments, const Processes& processes, const Running& running)
      : processes_(processes),
        device_(running),
        writes_pairs_(arguments.output.has_value()),
        options_{.cutoff = arguments.cutoff, .kind = arguments.half ? ListKind::half : ListKind::full} {
#ifdef VICINAL_CLI_WITH_MPI
    if (processes.uses_mpi()) points_ = std::make_unique<RankSearch<Exec, Scalar>>(processes, device_, options_);
#endif
    if (!points_) points_ = std::make_unique<LocalSearch<Exec, Scalar>>(device_, options_);
  }

  std::string backend() const override { return device_.name(); }

  FrameResult search(const Share& share) override {
    // Asking the system for its memory takes longer than searching a small frame.
    const double fewest = fewest_pairs(share.whole(), options_.cutoff) / (options_.kind == ListKind::half ? 2 : 1);
    processes_.together([&] {
      if (fewest > 1e7) check_list_fits(fewest / processes_.size(), bytes_per_pair(), memory_for_pairs(), processes_);
    });
    rows_ = points_->load(share);
    processes_.together([&] {
      if (rows_ >= static_cast<std::int64_t>(offsets_.size())) device_.allocate(offsets_, rows_ + 1);
    });

    FrameResult result{.atoms = share.whole().atoms};
    if (!has_list_) fit_list();
    try {
      result.seconds = fill_list();
    } catch (const DeviceFault& fault) {
      if (!fault.report().has(Fault::list_overflow)) throw;
      fit_list();
      result.seconds = fill_list();
    }
    result.pairs = device_.on_host(Kokkos::subview(offsets_, rows_))();
    result.sum_distance = sum_of_distances(device_.exec(), processes_, distances_.data(), result.pairs);
    processes_.reduce({&result.pairs, 1}, Processes::Reduction::sum);
    return result;
  }

  NextRow rows() const override {
    const auto offsets = device_.on_host(offsets_);
    const auto neighbors = device_.on_host(neighbors_);
    const auto shifts = device_.on_host(shifts_);
    const auto distances = device_.on_host(distances_);
    const auto ids = device_.on_host(points_->ids());
    const auto id = [ids](int point) { return ids.size() > 0 ? ids(point) : std::int64_t{point}; };
    std::vector<int> order(rows_);
    std::iota(order.begin(), order.end(), 0);
    if (ids.size() > 0) std::sort(order.begin(), order.end(), [&](int a, int b) { return ids(a) < ids(b); });

    return [=, order = std::move(order), done = std::size_t{0}](std::vector<ListedPair>& pairs) mutable {
      if (done == order.size()) return false;
      const int row = order[done++];
      for (std::int64_t k = offsets(row); k < offsets(row + 1); ++k) {
        pairs.push_back({id(row), id(neighbors(k)), {shifts(k, 0), shifts(k, 1), shifts(k, 2)}, distances(k)});
      }
      // Sorting here, not in the search, stays quick for the very long rows of a tiny cell.
      std::sort(
          pairs.end() - (offsets(row + 1) - offsets(row)), pairs.end(),
          [](const ListedPair& a, const ListedPair& b) { return std::tie(a.j, a.shift) < std::tie(b.j, b.shift); });
      return true;
    };
  }

 private:
  template <class T>
  using View = ViewOn<Exec, T>;

  std::int64_t bytes_per_pair() const { return sizeof(int) * (writes_pairs_ ? 4 : 1) + sizeof(Scalar); }

  std::int64_t memory_for_pairs() const {
    return free_memory<Exec>(processes_) + static_cast<std::int64_t>(neighbors_.size()) * bytes_per_pair();
  }

  double fill_list() { return points_->run(CsrList{offsets_, neighbors_, {}, shifts_, {}, distances_}); }

  /// Counts, since an overflow tells only the largest need of any rank.
  void fit_list() {
    const auto total = Kokkos::subview(offsets_, 0);
    points_->run(NeighborCounts{.total = total});
    std::int64_t pairs = device_.on_host(total)();
    const bool grows = !has_list_ || pairs > static_cast<std::int64_t>(neighbors_.size());
    // All ranks look at the node's memory before any takes from it.
    processes_.together([&] {
      if (!grows) return;
      const std::int64_t memory = memory_for_pairs();
      check_list_fits(static_cast<double>(pairs), bytes_per_pair(), memory, processes_);
      // A list that had to grow once gets some slack for the frames to come.
      if (has_list_) pairs = std::min(pairs + pairs / 16, memory / bytes_per_pair());
    });
    processes_.together([&] {
      if (!grows) return;
      device_.allocate(neighbors_, pairs);
      device_.allocate(distances_, pairs);
      if (writes_pairs_) device_.allocate(shifts_, pairs);
    });
    has_list_ = true;
  }

  const Processes& processes_;
  Backend<Exec, Scalar> device_;
  bool writes_pairs_;
  RadiusOptions options_;
  std::unique_ptr<PointSearch<Exec>> points_;
  std::int64_t rows_ = 0;
  bool has_list_ = false;
  View<std::int64_t*> offsets_;
  View<int*> neighbors_;
  View<int* [3]> shifts_;
  View<Scalar*> distances_;
};

}  // namespace

std::unique_ptr<FrameSearch> FrameSearch::start(const NeighborsArguments& arguments, const Processes& processes) {
  const Placement placement = processes.placement();
  std::unique_ptr<FrameSearch> search;
  const auto start_on = [&](auto space, const Running& running) -> std::unique_ptr<FrameSearch> {
    using Exec = typename decltype(space)::type;
    if (arguments.precision == "f32") return std::make_unique<SearchOn<Exec, float>>(arguments, processes, running);
    return std::make_unique<SearchOn<Exec, double>>(arguments, processes, running);
  };
  processes.together([&] { search = with_backend(arguments, placement, start_on); });
  return search;
}

}  // namespace vicinal::cli
