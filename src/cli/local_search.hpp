#pragma once

#include <cstdint>

#include <vicinal/neighbors.hpp>

#include "backend.hpp"
#include "share.hpp"
#include "stopwatch.hpp"

namespace vicinal::cli {

/// What differs between the search of one process and that of a rank. load and run are collective.
template <class Exec>
class PointSearch {
 public:
  virtual ~PointSearch() = default;

  /// Returns the number of atoms that get a row here.
  virtual std::int64_t load(const Share& share) = 0;

  /// These return the seconds that they took. A list that is too short throws DeviceFault.
  virtual double run(const NeighborCounts& counts) = 0;
  virtual double run(const CsrList& list) = 0;

  /// Of the points that the list refers to. Empty if their indices are their ids.
  virtual ViewOn<Exec, std::int64_t*> ids() const = 0;
};

/// Searches a whole frame.
template <class Exec, class Scalar>
class LocalSearch final : public PointSearch<Exec> {
 public:
  LocalSearch(Backend<Exec, Scalar>& device, const RadiusOptions& options) : device_(device), options_(options) {}

  std::int64_t load(const Share& share) override {
    device_.load(share);
    cell_ = share.whole().cell;
    return share.size();
  }

  double run(const NeighborCounts& counts) override { return search(counts); }
  double run(const CsrList& list) override { return search(list); }
  ViewOn<Exec, std::int64_t*> ids() const override { return {}; }

 private:
  template <class Output>
  double search(const Output& output) const {
    const Exec& exec = device_.exec();
    const RadiusSearch<Exec>& plan = device_.plan();
    const Stopwatch watch;
    plan(exec, device_.points(), cell_, options_, output);
    exec.fence("vicinal::cli::search");
    const double seconds = watch.seconds();
    const StatusReport report = plan.status().read(exec);
    if (report.ok()) return seconds;
    plan.status().clear(exec);
    throw DeviceFault(report);
  }

  Backend<Exec, Scalar>& device_;
  RadiusOptions options_;
  Cell cell_;
};

}  // namespace vicinal::cli
