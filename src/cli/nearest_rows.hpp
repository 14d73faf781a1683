#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/knn/knn_search.hpp>

#include "backend.hpp"
#include "stopwatch.hpp"

namespace vicinal::cli {

/// The k nearest neighbours of each atom of one frame after another, in rows that grow as needed.
template <class Exec, class Scalar>
class NearestRows {
 public:
  ViewOn<Exec, int**> neighbors;
  ViewOn<Exec, int*> lengths;
  ViewOn<Exec, Scalar**> distances;
  ViewOn<Exec, int***> shifts;
  ViewOn<Exec, Scalar***> vectors;

  NearestRows(const Backend<Exec, Scalar>& device, const SearchArguments& arguments, const Processes& processes,
              bool has_shifts, bool has_vectors)
      : device_(device),
        arguments_(arguments),
        processes_(processes),
        has_shifts_(has_shifts),
        has_vectors_(has_vectors) {}

  /// Searches the frame that the device has loaded, and returns the seconds that took.
  double search(const Outline& frame) {
    const bool periodic = frame.cell.periodic[0] || frame.cell.periodic[1] || frame.cell.periodic[2];
    const std::int64_t wanted = arguments_.k.value_or(1);
    const std::int64_t k = periodic ? wanted : std::clamp<std::int64_t>(frame.atoms - 1, 1, wanted);
    if (frame.atoms != static_cast<std::int64_t>(neighbors.extent(0)) || k != neighbors.extent_int(1)) {
      allocate(frame.atoms, k);
    }
    const Exec& exec = device_.exec();
    const KnnOptions options{k, SelfPair::exclude, arguments_.cutoff};
    const Stopwatch watch;
    plan_(exec, device_.points(), frame.cell, options, PaddedList{neighbors, lengths, {}, shifts, vectors, distances});
    exec.fence("vicinal::cli::search");
    const double seconds = watch.seconds();
    plan_.status().check(exec);
    return seconds;
  }

  std::int64_t pairs() const {
    const auto on_host = device_.on_host(lengths);
    std::int64_t sum = 0;
    for (std::size_t atom = 0; atom < on_host.size(); ++atom) sum += on_host(atom);
    return sum;
  }

 private:
  void allocate(std::int64_t atoms, std::int64_t k) {
    device_.allocate(neighbors, 0, 0);
    device_.allocate(distances, 0, 0);
    shifts = {};
    vectors = {};
    if (atoms > plan_.capacity().points) plan_ = KnnSearch<Exec>(device_.exec(), KnnCapacity{atoms});
    // Vectors come with a weight for the harmonics.
    const std::int64_t bytes = sizeof(int) * (has_shifts_ ? 4 : 1) + sizeof(Scalar) * (has_vectors_ ? 5 : 1);
    const double pairs = static_cast<double>(atoms) * static_cast<double>(k);
    // Asking the system for its memory takes longer than searching a small frame.
    if (pairs > 1e6) check_list_fits(pairs, bytes, free_memory<Exec>(processes_), processes_, "lower -k");
    device_.allocate(neighbors, atoms, k);
    device_.allocate(lengths, atoms);
    device_.allocate(distances, atoms, k);
    if (has_shifts_) device_.allocate(shifts, atoms, k, 3);
    if (has_vectors_) device_.allocate(vectors, atoms, k, 3);
  }

  const Backend<Exec, Scalar>& device_;
  const SearchArguments& arguments_;
  const Processes& processes_;
  bool has_shifts_, has_vectors_;
  KnnSearch<Exec> plan_{device_.exec(), {}};
};

}  // namespace vicinal::cli
