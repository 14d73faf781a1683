#include "frame_search.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <chrono>
#include <numeric>
#include <optional>

#include <vicinal/neighbors.hpp>

#include "backend.hpp"
#include "limits.hpp"
#include "number_text.hpp"

namespace vicinal::cli {

/// Sums by row, so that the total does not depend on the number of threads.
template <class Offsets, class Distances, class Sums>
struct SumRow {
  Offsets offsets;
  Distances distances;
  Sums sums;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    double sum = 0;
    for (std::int64_t k = offsets(row); k < offsets(row + 1); ++k) sum += distances(k);
    sums(row) = sum;
  }
};

namespace {

template <class Exec, class Scalar>
class SearchOn final : public FrameSearch {
 public:
  SearchOn(const NeighborsArguments& arguments, std::string backend)
      : backend_(std::move(backend)),
        writes_pairs_(arguments.output.has_value()),
        options_{.cutoff = arguments.cutoff, .kind = arguments.half ? ListKind::half : ListKind::full} {}

  std::string backend() const override { return backend_; }

  std::int64_t bytes_per_pair() const override { return sizeof(int) * (writes_pairs_ ? 4 : 1) + sizeof(Scalar); }

  std::int64_t memory_for_pairs() const override {
    std::size_t available = available_memory();
#ifdef KOKKOS_ENABLE_CUDA
    if (std::size_t total = 0; detail::is_cuda<Exec>) cudaMemGetInfo(&available, &total);
#endif
    return static_cast<std::int64_t>(available) + static_cast<std::int64_t>(neighbors_.size()) * bytes_per_pair();
  }

  FrameResult search(const io::Frame& frame) override {
    load(frame);
    const Exec& exec = device_.exec();
    const RadiusSearch<Exec>& plan = device_.plan();
    const auto run = [&](const auto& output) {
      const auto start = std::chrono::steady_clock::now();
      plan(exec, device_.points(), frame.cell, options_, output);
      exec.fence("vicinal::cli::search");
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };

    if (!neighbors_.is_allocated()) {
      const auto total = Kokkos::subview(offsets_, 0);
      run(NeighborCounts{.total = total});
      plan.status().check(exec);
      make_room(device_.on_host(total)());
    }
    FrameResult result{.atoms = atoms_};
    while (true) {
      result.seconds = run(CsrList{offsets_, neighbors_, {}, shifts_, {}, distances_});
      const StatusReport report = plan.status().read(exec);
      if (report.ok()) break;
      if (!report.has(Fault::list_overflow)) throw DeviceFault(report);
      make_room(report.needed(Fault::list_overflow));
      plan.status().clear(exec);
    }

    Kokkos::parallel_for("vicinal::cli::sum_rows", Kokkos::RangePolicy<Exec>(exec, 0, atoms_),
                         SumRow<View<std::int64_t*>, View<Scalar*>, View<double*>>{offsets_, distances_, sums_});
    const auto sums = device_.on_host(sums_);
    result.sum_distance = static_cast<double>(std::accumulate(sums.data(), sums.data() + atoms_, 0.0L));
    result.pairs = device_.on_host(Kokkos::subview(offsets_, atoms_))();
    return result;
  }

  void write_pairs(const std::function<void(const std::string&)>& write) const override {
    const auto offsets = device_.on_host(offsets_);
    const auto neighbors = device_.on_host(neighbors_);
    const auto shifts = device_.on_host(shifts_);
    const auto distances = device_.on_host(distances_);
    std::string text = "i\tj\tsx\tsy\tsz\tdistance\n";
    // Sorting here, not in the search, stays quick for the very long rows of a tiny cell.
    std::vector<std::pair<std::array<int, 5>, Scalar>> row;
    for (int i = 0; i < atoms_; ++i) {
      row.clear();
      for (std::int64_t k = offsets(i); k < offsets(i + 1); ++k) {
        row.push_back({{i, neighbors(k), shifts(k, 0), shifts(k, 1), shifts(k, 2)}, distances(k)});
      }
      std::sort(row.begin(), row.end());
      for (const auto& [fields, distance] : row) {
        for (const int field : fields) append_number(text, field) += '\t';
        append_number(text, distance) += '\n';
        if (text.size() < 1 << 16) continue;
        write(text);
        text.clear();
      }
    }
    write(text);
  }

 private:
  template <class T>
  using View = ViewOn<Exec, T>;

  void load(const io::Frame& frame) {
    device_.load(frame);
    atoms_ = std::ssize(frame.positions);
    if (atoms_ < static_cast<std::int64_t>(offsets_.size())) return;
    device_.allocate(offsets_, atoms_ + 1);
    device_.allocate(sums_, atoms_);
  }

  void make_room(std::int64_t pairs) {
    const std::int64_t memory = memory_for_pairs();
    check_list_fits(static_cast<double>(pairs), bytes_per_pair(), memory);
    // A list that had to grow once gets some slack for the frames to come.
    if (neighbors_.is_allocated()) pairs = std::min(pairs + pairs / 16, memory / bytes_per_pair());
    device_.allocate(neighbors_, pairs);
    device_.allocate(distances_, pairs);
    if (writes_pairs_) device_.allocate(shifts_, pairs);
  }

  Backend<Exec, Scalar> device_;
  std::string backend_;
  bool writes_pairs_;
  RadiusOptions options_;
  std::int64_t atoms_ = 0;
  View<std::int64_t*> offsets_;
  View<double*> sums_;
  View<int*> neighbors_;
  View<int* [3]> shifts_;
  View<Scalar*> distances_;
};

}  // namespace

std::unique_ptr<FrameSearch> FrameSearch::start(const NeighborsArguments& arguments) {
  return with_backend(arguments.backend, [&](auto space, const std::string& name) -> std::unique_ptr<FrameSearch> {
    using Exec = typename decltype(space)::type;
    if (arguments.precision == "f32") return std::make_unique<SearchOn<Exec, float>>(arguments, name);
    return std::make_unique<SearchOn<Exec, double>>(arguments, name);
  });
}

}  // namespace vicinal::cli
