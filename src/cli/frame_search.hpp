#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <tuple>
#include <variant>

#include <vicinal/harmonics/arguments.hpp>
#include <vicinal/knn/knn_search.hpp>
#include <vicinal/neighbors/pairs.hpp>
#include <vicinal/neighbors/radius_search.hpp>

#include "backend.hpp"
#include "distance_sum.hpp"
#include "limits.hpp"
#include "pair_table.hpp"
#include "report.hpp"

namespace vicinal::cli {

/// Searches one frame after another, with one plan and one list that are kept while they suit. The list is CSR for the
/// pairs within the cutoff, and padded rows in the same arrays for the k nearest. Under MPI, RankSearch replaces the
/// two virtual functions, and load, search and sum_distance are collective.
template <class Exec, class Scalar>
class FrameSearch {
 public:
  FrameSearch(Backend<Exec, Scalar>& backend, const SearchArguments& arguments, const PairQuantities& wanted)
      : backend_(backend),
        processes_(backend.processes),
        options_{.cutoff = arguments.cutoff, .kind = arguments.half ? ListKind::half : ListKind::full},
        k_(arguments.k),
        wanted_(wanted) {}

  virtual ~FrameSearch() = default;

  /// Refuses a frame whose pairs are certain not to fit in memory.
  void load(const Share& share) {
    shrinkage_ = std::min(1.0, static_cast<double>(share.whole().atoms + 1) / static_cast<double>(frame_.atoms + 1));
    frame_ = share.whole();
    const double fewest = k_ ? 0 : fewest_pairs(frame_, options_.cutoff) / (options_.kind == ListKind::half ? 2 : 1);
    // Asking the system for its memory takes longer than searching a small frame.
    if (fewest > 1e7) processes_.together([&] { check_fit(fewest / processes_.size()); });
    rows_ = load_points(share);
  }

  /// The result is that of all ranks.
  FrameResult search() {
    FrameResult result{.atoms = frame_.atoms};
    k_ ? find_nearest(*k_, result) : find_within_cutoff(result);
    processes_.reduce({&result.pairs, 1}, Processes::Reduction::sum);
    return result;
  }

  /// Over all ranks. It needs the distances.
  double sum_distance() const {
    return sum_of_distances(backend_.exec, processes_, distances_.data(), entries_, k_ ? neighbors_.data() : nullptr);
  }

  /// It needs the vectors.
  EdgeVectors bonds() const {
    if (k_) return {View<Scalar***>(vectors_.data(), rows_, width_, 3), {}, {}, lengths_};
    return {View<Scalar* [3]>(vectors_.data(), entries_), {}, View<std::int64_t*>(offsets_.data(), rows_ + 1)};
  }

  /// This rank's pairs. It needs the shifts and the distances.
  NextRow rows() const {
    const auto offsets = backend_.on_host(offsets_), ids = backend_.on_host(ids_);
    const auto lengths = backend_.on_host(lengths_), neighbors = backend_.on_host(neighbors_);
    const auto shifts = backend_.on_host(shifts_);
    const auto distances = backend_.on_host(distances_);
    const auto id = [ids](int point) { return ids.size() > 0 ? ids(point) : std::int64_t{point}; };
    std::vector<int> order(rows_);
    std::iota(order.begin(), order.end(), 0);
    if (ids.size() > 0) std::sort(order.begin(), order.end(), [&](int a, int b) { return ids(a) < ids(b); });

    const std::int64_t width = width_;
    return [=, order = std::move(order), done = std::size_t{0}](std::vector<ListedPair>& pairs) mutable {
      if (done == order.size()) return false;
      const int row = order[done++];
      const std::int64_t begin = width > 0 ? row * width : offsets(row);
      const std::int64_t end = width > 0 ? begin + lengths(row) : offsets(row + 1);
      for (std::int64_t k = begin; k < end; ++k) {
        pairs.push_back({id(row), id(neighbors(k)), {shifts(k, 0), shifts(k, 1), shifts(k, 2)}, distances(k)});
      }
      if (width > 0) return true;  // The nearest stay first.
      // Sorting here, not in the search, stays quick for the very long rows of a tiny cell.
      std::sort(pairs.end() - (end - begin), pairs.end(), [](const ListedPair& a, const ListedPair& b) {
        return std::tie(a.j, a.shift) < std::tie(b.j, b.shift);
      });
      return true;
    };
  }

 protected:
  template <class T>
  using View = ViewOn<Exec, T>;
  using Output = std::variant<NeighborCounts, CsrList>;

  /// Returns the number of atoms that get a row here.
  virtual std::int64_t load_points(const Share& share) {
    backend_.load(share);
    return share.size();
  }

  /// Runs the radius search, and returns the seconds that it took. A list that is too short throws DeviceFault.
  virtual double run(const Output& output) {
    return std::visit([&](const auto& list) { return timed(radius_plan_, backend_.points(), options_, list); }, output);
  }

  /// The same for any search in this process alone.
  template <class Plan, class Options, class List>
  double timed(std::optional<Plan>& kept, const Points& points, const Options& options, const List& list) const {
    const Exec& exec = backend_.exec;
    const Plan& plan = backend_.plan_for(kept, {.points = backend_.atoms});
    const Kokkos::Timer timer;
    plan(exec, points, frame_.cell, options, list);
    exec.fence("vicinal::cli::search");
    const double seconds = timer.seconds();
    const StatusReport report = plan.status().read(exec);
    if (report.ok()) return seconds;
    plan.status().clear(exec);
    throw DeviceFault(report);
  }

  Backend<Exec, Scalar>& backend_;
  const Processes& processes_;
  RadiusOptions options_;
  std::optional<RadiusSearch<Exec>> radius_plan_;
  View<std::int64_t*> ids_;  ///< Of the points that the list refers to. Empty if their indices are their ids.
  std::int64_t rows_ = 0;

 private:
  void find_nearest(std::int64_t k, FrameResult& result) {
    const bool periodic = frame_.cell.periodic[0] || frame_.cell.periodic[1] || frame_.cell.periodic[2];
    width_ = periodic ? k : std::clamp<std::int64_t>(rows_ - 1, 1, k);
    entries_ = rows_ * width_;
    reserve(entries_);
    if (rows_ != lengths_.extent_int(0)) backend_.allocate(lengths_, rows_);
    const PaddedList list{.neighbors = View<int**>(neighbors_.data(), rows_, width_),
                          .lengths = lengths_,
                          .shifts = View<int***>(shifts_.data(), rows_, width_, 3),
                          .vectors = View<Scalar***>(vectors_.data(), rows_, width_, 3),
                          .distances = View<Scalar**>(distances_.data(), rows_, width_)};
    result.seconds = timed(knn_plan_, backend_.points(), KnnOptions{width_, SelfPair::exclude, options_.cutoff}, list);
    const auto lengths = backend_.on_host(lengths_);
    result.pairs = std::accumulate(lengths.data(), lengths.data() + rows_, std::int64_t{0});
  }

  void find_within_cutoff(FrameResult& result) {
    processes_.together([&] {
      if (!suits(offsets_.extent_int(0), rows_ + 1)) backend_.allocate(offsets_, rows_ + 1);
    });
    const View<std::int64_t> total(offsets_.data() + rows_);
    // An overflow tells only the largest need of any rank, so each counts its own.
    const auto count = [&] {
      run(NeighborCounts{.total = total});
      reserve(backend_.on_host(total)());
    };
    const auto fill = [&] { result.seconds = run(CsrList{offsets_, neighbors_, {}, shifts_, vectors_, distances_}); };
    if (!has_list_ || list_seems_oversized()) count();
    try {
      fill();
    } catch (const DeviceFault& fault) {
      if (!fault.report().has(Fault::list_overflow)) throw;
      count();
      fill();
    }
    result.pairs = entries_ = backend_.on_host(total)();
  }

  /// On any rank, to judge by the pairs an atom of the last frame. Collective.
  bool list_seems_oversized() const {
    const auto expected = static_cast<std::int64_t>(shrinkage_ * static_cast<double>(entries_));
    return processes_.greatest(is_oversized(static_cast<std::int64_t>(neighbors_.size()), expected) ? 1 : 0) > 0;
  }

  /// Throws unless so many pairs fit in place of the list. Returns the most that would.
  std::int64_t check_fit(double pairs) const {
    // A vector comes with a weight for the harmonics.
    const std::int64_t bytes =
        sizeof(int) * (wanted_.shifts ? 4 : 1) + sizeof(Scalar) * (4 * wanted_.vectors + wanted_.distances);
    const std::int64_t memory = backend_.free_memory() + static_cast<std::int64_t>(neighbors_.size()) * bytes;
    check_list_fits(pairs, bytes, memory, processes_,
                    k_ ? "lower -k" : "check that the cutoff is in the file's unit, or lower it");
    return memory / bytes;
  }

  void reserve(std::int64_t pairs) {
    const auto room = static_cast<std::int64_t>(neighbors_.size());
    const bool grows = !has_list_ || pairs > room, shrinks = is_oversized(room, pairs);
    // All ranks look at the node's memory before any takes from it.
    processes_.together([&] {
      if (!grows) return;
      const std::int64_t most = check_fit(static_cast<double>(pairs));
      // A list that had to grow once gets some slack for the frames to come.
      if (has_list_) pairs = std::min(pairs + pairs / 16, most);
    });
    processes_.together([&] {
      if (!grows && !shrinks) return;
      backend_.allocate(neighbors_, pairs);
      if (wanted_.shifts) backend_.allocate(shifts_, pairs);
      if (wanted_.vectors) backend_.allocate(vectors_, pairs);
      if (wanted_.distances) backend_.allocate(distances_, pairs);
    });
    has_list_ = true;
  }

  std::optional<std::int64_t> k_;
  PairQuantities wanted_;
  std::optional<KnnSearch<Exec>> knn_plan_;
  Outline frame_;
  double shrinkage_ = 1;  ///< The atoms of this frame over those of the last, and at most 1.
  bool has_list_ = false;
  std::int64_t width_ = 0;    ///< Of padded rows, and 0 for CSR.
  std::int64_t entries_ = 0;  ///< Those in use, with the padding.
  View<std::int64_t*> offsets_;
  View<int*> lengths_, neighbors_;
  View<int* [3]> shifts_;
  View<Scalar* [3]> vectors_;
  View<Scalar*> distances_;
};

}  // namespace vicinal::cli
