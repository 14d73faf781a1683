#pragma once

#include <algorithm>
#include <vector>

#include "ghost_sizes.hpp"
#include "list_copies.hpp"
#include "rank_context.hpp"

// Finds a rank's large points, and learns those of its neighbours: see ghost_sizes.hpp.
namespace vicinal::detail {

/// Takes the census of the points that have any target or, with a report, lists those of the classes before
/// `first_common`. They are listed in any order, which no result depends on.
struct SurveySizes {
  GhostSizes sizes;
  RouteTable routes;
  const std::uint64_t* zones;
  SizeCensus* census;
  SizeReport* report = nullptr;
  int first_common = 0;

  VICINAL_INLINE void operator()(std::int64_t point) const {
    std::uint32_t targets = 0;
    for (int chunk = 0; chunk < routes.chunks; ++chunk) targets |= routes.mask_of(zones[point], chunk);
    if (targets == 0) return;
    const double radius = sizes.radii[point];
    const int size_class = SizeCensus::class_of(radius, sizes.radii.cutoff);
    if (report == nullptr) {
      int* const points = census->points + size_class;
      if (*static_cast<volatile int*>(points) <= SizeReport::most_large) Kokkos::atomic_add(points, 1);
      raise_atomically(census->largest + size_class, Kokkos::bit_cast<std::int64_t>(radius));
    } else if (size_class < first_common) {
      report->large[Kokkos::atomic_fetch_add(&report->count, 1)] = {sizes.place_of(point), radius};
    }
  }
};

template <class Exec>
class SizeSurvey {
 public:
  SizeSurvey(RankContext<Exec>& context, Arena& memory)
      : context_(context), census_(memory.take<SizeCensus>(1)), report_(memory.take<SizeReport>(1)) {}

  /// Local, for points that have their zones and images. `sizes` lacks only its targets and the radii of the types.
  void measure(const Exec& exec, const GhostSizes& sizes, const Strided& type_cutoffs, const RouteTable& routes,
               const std::uint64_t* zones, std::int64_t owned) {
    const Queue<Exec> queue{exec};
    sizes_ = sizes;
    if (PointRadii& radii = sizes_.radii; !radii.radii.given()) {
      type_radii_.reserve(exec, "vicinal::ghosts::type_radii", radii.type_count * sizeof(double));
      radii.by_type = reinterpret_cast<double*>(type_radii_.data());
      launch(queue, "vicinal::ghosts::type_radii", radii.type_count,
             FindTypeRadii{type_cutoffs, radii.type_count, radii.by_type});
    }
    launch(queue, "vicinal::ghosts::clear_census", 1, SetAll<SizeCensus>{census_, {}});
    launch(queue, "vicinal::ghosts::clear_report", 1, SetAll<int>{&report_->count, 0});
    launch(queue, "vicinal::ghosts::census", owned, SurveySizes{sizes_, routes, zones, census_});
    const SizeCensus census = read_value(exec, census_);

    int common = 0;
    for (int large = 0; common < SizeCensus::classes; ++common) {
      large += census.points[common];
      if (large > SizeReport::most_large) break;
    }
    launch(queue, "vicinal::ghosts::list_large", owned, SurveySizes{sizes_, routes, zones, census_, report_, common});
    own_ = read_value(exec, report_);
    own_.common_radius = common < SizeCensus::classes ? Kokkos::bit_cast<double>(census.largest[common]) : -1;
  }

  /// In place of measure(), for a rank that has none.
  void report_no_points() {
    sizes_ = {};
    own_ = {.common_radius = -1, .count = 0, .large = {}};
  }

  /// Exchanges the reports with the neighbouring ranks. The result has no targets if those are too many to test.
  GhostSizes share(const Exec& exec, const Routes& routes, double width) {
    std::vector<SizeReport> reports(routes.neighbors.size(), own_);
    const std::span<const int> others = std::span(routes.neighbors).first(reports.size() - 1);
    context_.swap_with(others, others, std::span(reports).first(others.size()));
    if (routes.boxes.size() != routes.shifts.size()) return {};

    std::vector<SizedTarget> targets;
    std::vector<LargePoint> large;
    for (std::size_t neighbor = 0; neighbor < reports.size(); ++neighbor) {
      const SizeReport& report = reports[neighbor];
      for (int target = routes.first_target[neighbor]; target < routes.first_target[neighbor + 1]; ++target) {
        const auto first = static_cast<int>(large.size());
        for (const LargePoint& point : std::span(report.large).first(report.count)) {
          const Vector x = point.position - combine(routes.shifts[target], sizes_.cell);
          if (sizes_.gap(x, routes.region.lower, routes.region.upper) <= width + sizes_.extra) {
            large.push_back({x, point.radius});
          }
        }
        targets.push_back({vector_of(routes.boxes[target].lower), vector_of(routes.boxes[target].upper),
                           report.common_radius, first, static_cast<int>(large.size())});
      }
    }
    tables_.reserve(exec, "vicinal::ghosts::sizes", std::span(targets).size_bytes() + std::span(large).size_bytes());
    auto* const target_table = reinterpret_cast<SizedTarget*>(tables_.data());
    auto* const large_table = reinterpret_cast<LargePoint*>(target_table + targets.size());
    upload(exec, target_table, targets);
    upload(exec, large_table, large);
    exec.fence("vicinal::ghosts::sizes");
    sizes_.targets = target_table;
    sizes_.large = large_table;
    return sizes_;
  }

 private:
  RankContext<Exec>& context_;
  SizeCensus* census_;
  SizeReport* report_;
  GrowingBlock<typename Exec::memory_space> type_radii_, tables_;
  GhostSizes sizes_;
  SizeReport own_ = {};
};

}  // namespace vicinal::detail
