#pragma once

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <tuple>

#include <vicinal/distributed/migration.hpp>
#include <vicinal/distributed/radius_search.hpp>

#include "frame_search.hpp"

namespace vicinal::cli {

/// Searches this rank's subdomain of a frame.
template <class Exec, class Scalar>
class RankSearch final : public FrameSearch<Exec, Scalar> {
  using Base = FrameSearch<Exec, Scalar>;
  using Base::backend_, Base::ids_, Base::options_, Base::processes_, Base::radius_plan_, Base::rows_;

 public:
  using Base::Base;

 private:
  std::int64_t load_points(const Share& share) override {
    const Exec& exec = backend_.exec;
    processes_.together([&] {
      backend_.positions = {};  // A migration takes all rows for atoms.
      backend_.load(share);
      check(share);
      backend_.allocate(ids_, share.size());
      const auto host = Kokkos::create_mirror_view(Kokkos::WithoutInitializing, ids_);
      std::iota(host.data(), host.data() + share.size(), share.first());
      backend_.copy(ids_, host);
    });
    without_local_indices([&] {
      domains_ = balanced_decomposition(exec, MPI_COMM_WORLD, backend_.positions, share.whole().cell);
      migrate(exec, *domains_, backend_.positions, ids_);
    });
    const auto owned = static_cast<std::int64_t>(ids_.size());

    // The plan starts empty, and grows to what the ghosts turn out to need. It tells only the most that it has ever
    // needed, so the size of the frame decides when to start anew.
    if (processes_.greatest(is_oversized(most_owned_, owned) ? 1 : 0) > 0) {
      plan_.reset();
      most_owned_ = 0;
    }
    most_owned_ = std::max(most_owned_, owned);
    if (!plan_) plan_.emplace(exec, MPI_COMM_WORLD, RankCapacity{.bytes_per_point = 0, .message_rows = 0});
    const std::int64_t rows = std::max<std::int64_t>(owned, plan_->capacity().points);
    processes_.together([&] {
      detail::resize_rows(exec, backend_.positions, rows);
      detail::resize_rows(exec, ids_, rows);
    });
    return owned;
  }

  double run(const typename Base::Output& output) override {
    if (!plan_ || !domains_) throw Error("no frame is loaded");
    DistributedRadiusSearch<Exec>& plan = *plan_;
    const Decomposition& domains = *domains_;
    double seconds = 0;
    const auto attempt = [&] {
      try {
        const Kokkos::Timer timer;
        const RankPoints points{.positions = backend_.positions, .ids = ids_, .half_rule = HalfRule::lower_id};
        std::visit([&](const auto& list) { plan(backend_.exec, domains, points, rows_, options_, list); }, output);
        seconds = timer.seconds();
      } catch (const OutOfRoom&) {
        processes_.together([&] { check_ghosts_fit(plan.needed().points, plan.capacity().points, processes_); });
        throw;
      }
    };
    without_local_indices([&] { make_room(backend_.exec, plan, std::tie(backend_.positions, ids_), attempt); });
    return processes_.greatest(seconds);
  }

  /// A local search without rows refuses the cells and the atoms that one process would, in the same words.
  void check(const Share& share) {
    Points points = backend_.points();
    points.owned = 0;
    ViewOn<Exec, std::int64_t*> total;
    backend_.allocate(total, 1);
    try {
      Base::timed(radius_plan_, points, options_, NeighborCounts{.total = Kokkos::subview(total, 0)});
    } catch (const DeviceFault& fault) {
      const std::int64_t index = fault.report().offender(Fault::coordinate_out_of_range);
      throw atom_error(index < 0 ? -1 : share.first() + index, fault);
    }
    radius_plan_.reset();
  }

  /// The library names a point by its row on a rank, which would be taken for an atom of the file.
  template <class Work>
  static void without_local_indices(const Work& work) {
    try {
      work();
    } catch (const DeviceFault& fault) {
      if (fault.report().has(Fault::coordinate_out_of_range)) throw atom_error(-1, fault);
      throw;
    }
  }

  std::optional<Decomposition> domains_;
  std::optional<DistributedRadiusSearch<Exec>> plan_;
  std::int64_t most_owned_ = 0;  ///< In any frame of that plan.
};

}  // namespace vicinal::cli
