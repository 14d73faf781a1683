#pragma once

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <optional>
#include <tuple>

#include <vicinal/distributed/migration.hpp>
#include <vicinal/distributed/radius_search.hpp>

#include "atom_error.hpp"
#include "backend.hpp"
#include "limits.hpp"
#include "local_search.hpp"

namespace vicinal::cli {

/// Searches this rank's subdomain of a frame.
template <class Exec, class Scalar>
class RankSearch final : public PointSearch<Exec> {
 public:
  RankSearch(const Processes& processes, Backend<Exec, Scalar>& device, const RadiusOptions& options)
      : processes_(processes), device_(device), options_(options) {}

  std::int64_t load(const Share& share) override {
    const Exec& exec = device_.exec();
    processes_.together([&] {
      positions_ = {};
      device_.load(share);
      check(share);
      positions_ = device_.release();
      device_.allocate(ids_, share.size());
      const auto host = Kokkos::create_mirror_view(ids_);
      share.for_each([&](std::int64_t index, std::int64_t id) { host(index) = id; });
      Kokkos::deep_copy(exec, ids_, host);
      exec.fence("vicinal::cli::load");
    });
    without_local_indices([&] {
      domains_ = balanced_decomposition(exec, MPI_COMM_WORLD, positions_, share.whole().cell);
      migrate(exec, *domains_, positions_, ids_);
    });
    owned_ = static_cast<std::int64_t>(ids_.size());

    // The plan starts empty, and grows to what the ghosts turn out to need.
    if (!plan_) plan_.emplace(exec, MPI_COMM_WORLD, RankCapacity{.bytes_per_point = 0, .message_rows = 0});
    const auto rows = static_cast<std::size_t>(std::max<std::int64_t>(owned_, plan_->capacity().points));
    processes_.together([&] {
      Kokkos::resize(Kokkos::view_alloc(exec), positions_, rows);
      Kokkos::resize(Kokkos::view_alloc(exec), ids_, rows);
    });
    return owned_;
  }

  double run(const NeighborCounts& counts) override { return search(counts); }
  double run(const CsrList& list) override { return search(list); }
  ViewOn<Exec, std::int64_t*> ids() const override { return ids_; }

 private:
  /// A local search without rows refuses the cells and the atoms that one process would, in the same words.
  void check(const Share& share) const {
    Points points = device_.points();
    points.owned = 0;
    ViewOn<Exec, std::int64_t*> total;
    device_.allocate(total, 1);
    try {
      device_.plan()(device_.exec(), points, share.whole().cell, options_,
                     NeighborCounts{.total = Kokkos::subview(total, 0)});
      device_.plan().status().check(device_.exec());
    } catch (const DeviceFault& fault) {
      const std::int64_t index = fault.report().offender(Fault::coordinate_out_of_range);
      throw AtomError(index < 0 ? -1 : share.id(index), fault);
    }
  }

  /// The library names a point by its row on a rank, which would be taken for an atom of the file.
  template <class Work>
  static void without_local_indices(const Work& work) {
    try {
      work();
    } catch (const DeviceFault& fault) {
      if (fault.report().has(Fault::coordinate_out_of_range)) throw AtomError(-1, fault);
      throw;
    }
  }

  template <class Output>
  double search(const Output& output) {
    if (!plan_ || !domains_) throw Error("no frame is loaded");
    DistributedRadiusSearch<Exec>& plan = *plan_;
    const Decomposition& domains = *domains_;
    double seconds = 0;
    const auto attempt = [&] {
      try {
        const Stopwatch watch;
        plan(device_.exec(), domains, {positions_, ids_}, owned_, options_, output);
        seconds = watch.seconds();
      } catch (const OutOfRoom&) {
        processes_.together([&] { check_ghosts_fit(plan.needed().points, plan.capacity().points, processes_); });
        throw;
      }
    };
    without_local_indices([&] { make_room(device_.exec(), plan, std::tie(positions_, ids_), attempt); });
    return processes_.greatest(seconds);
  }

  const Processes& processes_;
  Backend<Exec, Scalar>& device_;
  RadiusOptions options_;
  std::optional<Decomposition> domains_;
  std::optional<DistributedRadiusSearch<Exec>> plan_;
  ViewOn<Exec, Scalar* [3]> positions_;
  ViewOn<Exec, std::int64_t*> ids_;
  std::int64_t owned_ = 0;
};

}  // namespace vicinal::cli
