#include "frame_search.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <chrono>
#include <numeric>
#include <optional>

#include <vicinal/core.hpp>
#include <vicinal/core/detail/spaces.hpp>
#include <vicinal/neighbors.hpp>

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
      : kokkos_(Kokkos::InitializationSettings().set_disable_warnings(true)),
        backend_(std::move(backend)),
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
    const Points points{.positions = positions_, .count = atoms_};
    const auto run = [&](const auto& output) {
      const auto start = std::chrono::steady_clock::now();
      plan_(exec_, points, frame.cell, options_, output);
      exec_.fence("vicinal::cli::search");
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };

    if (!neighbors_.is_allocated()) {
      const auto total = Kokkos::subview(offsets_, 0);
      run(NeighborCounts{.total = total});
      plan_.status().check(exec_);
      make_room(on_host(total)());
    }
    FrameResult result{.atoms = atoms_};
    while (true) {
      result.seconds = run(CsrList{offsets_, neighbors_, {}, shifts_, {}, distances_});
      const StatusReport report = plan_.status().read(exec_);
      if (report.ok()) break;
      if (!report.has(Fault::list_overflow)) throw DeviceFault(report);
      make_room(report.needed(Fault::list_overflow));
      plan_.status().clear(exec_);
    }

    Kokkos::parallel_for("vicinal::cli::sum_rows", Kokkos::RangePolicy<Exec>(exec_, 0, atoms_),
                         SumRow<View<std::int64_t*>, View<Scalar*>, View<double*>>{offsets_, distances_, sums_});
    const auto sums = on_host(sums_);
    result.sum_distance = static_cast<double>(std::accumulate(sums.data(), sums.data() + atoms_, 0.0L));
    result.pairs = on_host(Kokkos::subview(offsets_, atoms_))();
    return result;
  }

  void write_pairs(const std::function<void(const std::string&)>& write) const override {
    const auto offsets = on_host(offsets_);
    const auto neighbors = on_host(neighbors_);
    const auto shifts = on_host(shifts_);
    const auto distances = on_host(distances_);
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
  using View = Kokkos::View<T, Kokkos::LayoutRight, typename Exec::memory_space>;

  template <class Any>
  auto on_host(const Any& view) const {
    auto host = Kokkos::create_mirror_view(Kokkos::WithoutInitializing, view);
    Kokkos::deep_copy(exec_, host, view);
    exec_.fence("vicinal::cli::copy");
    return host;
  }

  /// Filling a new array also maps its pages, which keeps that cost out of the search's time.
  template <class T>
  void allocate(View<T>& view, std::int64_t size) const {
    view = {};
    view = View<T>(Kokkos::view_alloc(exec_, "vicinal::cli::array"), size);
  }

  void load(const io::Frame& frame) {
    atoms_ = std::ssize(frame.positions);
    if (!positions_.is_allocated() || atoms_ > plan_.capacity().points) {
      plan_ = RadiusSearch(exec_, {.points = atoms_});
      allocate(positions_, atoms_);
      allocate(offsets_, atoms_ + 1);
      allocate(sums_, atoms_);
      host_positions_ = Kokkos::create_mirror_view(positions_);
    }
    for (std::int64_t i = 0; i < atoms_; ++i) {
      for (int a = 0; a < 3; ++a) {
        host_positions_(i, a) = static_cast<Scalar>(frame.positions[i][a]);
        if (std::isinf(host_positions_(i, a))) {
          detail::refuse("atom ", i, " has the coordinate ", frame.positions[i][a], ", which f32 cannot hold");
        }
      }
    }
    Kokkos::deep_copy(exec_, positions_, host_positions_);
    exec_.fence("vicinal::cli::load");
  }

  void make_room(std::int64_t pairs) {
    const std::int64_t memory = memory_for_pairs();
    check_list_fits(static_cast<double>(pairs), bytes_per_pair(), memory);
    // A list that had to grow once gets some slack for the frames to come.
    if (neighbors_.is_allocated()) pairs = std::min(pairs + pairs / 16, memory / bytes_per_pair());
    allocate(neighbors_, pairs);
    allocate(distances_, pairs);
    if (writes_pairs_) allocate(shifts_, pairs);
  }

  Kokkos::ScopeGuard kokkos_;
  std::string backend_;
  bool writes_pairs_;
  RadiusOptions options_;
  Exec exec_;
  RadiusSearch<Exec> plan_{exec_, {}};
  std::int64_t atoms_ = 0;
  View<Scalar* [3]> positions_;
  decltype(Kokkos::create_mirror_view(positions_)) host_positions_;
  View<std::int64_t*> offsets_;
  View<double*> sums_;
  View<int*> neighbors_;
  View<int* [3]> shifts_;
  View<Scalar*> distances_;
};

template <class Exec>
std::unique_ptr<FrameSearch> start_on(const NeighborsArguments& arguments, const std::string& backend) {
  if (arguments.precision == "f32") return std::make_unique<SearchOn<Exec, float>>(arguments, backend);
  return std::make_unique<SearchOn<Exec, double>>(arguments, backend);
}

}  // namespace

std::unique_ptr<FrameSearch> FrameSearch::start(const NeighborsArguments& arguments) {
#define VICINAL_STARTER(Exec) start_on<Exec>,
  const std::array starters = {VICINAL_FOR_EACH_SPACE(VICINAL_STARTER)};
  const std::vector<std::string> built = build_info().backends;  // In the same order.
  std::string names;
  for (std::size_t k = 0; k < built.size(); ++k) {
    if (arguments.backend.empty() || arguments.backend == built[k]) return starters.at(k)(arguments, built[k]);
    names += (k > 0 ? ", " : "") + built[k];
  }
  detail::refuse("the backend ", arguments.backend, " is not in this build, which has: ", names,
                 arguments.backend == "serial" ? ". For one thread, set OMP_NUM_THREADS=1"
                                               : ". Build vicinal with a Kokkos that has it");
}

}  // namespace vicinal::cli
