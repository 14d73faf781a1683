#pragma once

#include <vicinal/core/detail/random.hpp>
#include <vicinal/core/hardware/teams.hpp>

#include "../neighbors/list_output.hpp"
#include "min_distances.hpp"

// Farthest-point sampling in up to three dimensions. Each sample depends on the one before, so the parallelism is
// across systems and within one step. A team takes one system. It is up to 8 warps on a GPU, and one thread on a CPU.
//
// Each member of the team has its own tree over a share of the system's points. In each step the members exchange their
// farthest points, all take the farthest of those as the next sample, and each updates the distances in its own tree.
namespace vicinal::detail::sampling {

/// A number for each system: from the host, or from an array whose stride may be 0.
struct BySystem {
  Strided array;
  std::int64_t on_host = 0;

  VICINAL_INLINE std::int64_t operator[](int system) const { return array.given() ? array.integer(system) : on_host; }
};

/// How many samples each system gets, and which point is its first.
struct Request {
  BySystem count, start, seed;
  double ratio = -1;  ///< Negative if there is a count.
  bool seeded = false;
  bool skips_empty_systems = false;
  bool in_floats = false;  ///< Whether the product with the ratio is taken in float.
  double slack = 0;

  VICINAL_INLINE std::int64_t samples(int system, int points) const {
    if (ratio >= 0) {
      const double product = in_floats ? static_cast<float>(ratio) * static_cast<float>(points) : ratio * points;
      return Kokkos::min<std::int64_t>(static_cast<std::int64_t>(Kokkos::ceil(product * (1 - slack))), points);
    }
    return points == 0 && skips_empty_systems ? Kokkos::min(count[system], std::int64_t{0}) : count[system];
  }

  VICINAL_INLINE std::int64_t first(int system, int points) const {
    if (!seeded) return start[system];
    return static_cast<std::int64_t>(random_bits(seed[system], system) % static_cast<unsigned>(points));
  }
};

/// Stores and checks the number of samples of one system.
struct CountSamples {
  SystemRanges ranges;
  Request request;
  std::int64_t* sizes;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    if (ranges.state->bad_systems != 0) return;
    const int system = static_cast<int>(item), points = ranges.first_points[system + 1] - ranges.first_points[system];
    const std::int64_t samples = sizes[system] = request.samples(system, points);
    if (samples < 0 || samples > points) return ranges.reject(Fault::bad_sample_count, system);
    if (samples == 0) return;
    const std::int64_t first = request.first(system, points);
    if (first < 0 || first >= points) ranges.reject(Fault::bad_start, system);
  }
};

/// The list of samples has a row for each system, so this sets the live rows to their number, or to 0 after a fault.
struct CountSystems {
  SystemRanges ranges;

  VICINAL_INLINE void operator()(std::int64_t /*item*/) const {
    ranges.state->rows = ranges.state->failed != 0 ? 0 : ranges.systems;
  }
};

struct SampleOutput {
  const std::int64_t* starts;  ///< Of each system's samples.
  Strided indices, distances;
  std::int64_t capacity;

  VICINAL_INLINE std::int64_t end(int system) const { return Kokkos::min(starts[system + 1], capacity); }

  VICINAL_INLINE void put(std::int64_t place, const Farthest& sample) const {
    indices.set_integer(place, sample.point);
    if (distances.given()) distances.set_real(place, Kokkos::sqrt(sample.min_square));
  }
};

/// A task is a system.
struct TakeSamples {
  static constexpr int most_members = most_sampling_warps;
  using Shown = Farthest;
  template <class Lanes>
  using Scratch = MinDistanceScratch<Lanes>;

  BoxForest forest;
  MinDistanceMemory memory;
  PointInput set;
  Request request;
  SampleOutput output;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Team<Lanes, Farthest>& team, Scratch<Lanes>& scratch) const {
    const SystemRanges& ranges = forest.ranges;
    if (ranges.state->rows == 0) return;
    const int number = static_cast<int>(task);
    const std::int64_t begin = output.starts[number], end = output.end(number);
    if (begin >= end) return;
    const BoxTree<Lanes> tree = forest.tree<Lanes>(number, team.member);
    // All members must take the same branch, so they ask about the first member's tree, which is the tallest.
    if (!forest.systems[number].periodicity.open_space) {
      take<false, false>(number, begin, end, tree, team, scratch);
    } else if (forest.tree<Lanes>(number).height == 1) {
      take<true, true>(number, begin, end, tree, team, scratch);
    } else {
      take<true, false>(number, begin, end, tree, team, scratch);
    }
  }

 private:
  template <bool OpenSpace, bool Flat, class Lanes>
  VICINAL_INLINE void take(int system, std::int64_t begin, std::int64_t end, const BoxTree<Lanes>& tree,
                           Team<Lanes, Farthest>& team, Scratch<Lanes>& scratch) const {
    const int first = forest.ranges.first_points[system];
    const std::int64_t start = first + request.first(system, forest.ranges.first_points[system + 1] - first);
    MinDistances<Lanes, Flat> distances(forest, memory, tree, scratch);
    distances.begin([&](int point) { return point == start ? HUGE_VAL : QueryImage::largest_square; });

    const auto count = static_cast<int>(end - begin);
    for (int taken = 0;;) {
      const Farthest next = team.exchange(distances.farthest, Farthest::none()).template of_threads<Lanes>();
      if (team.member == team.members - 1 && Lanes::thread() == 0) output.put(begin + taken, next);
      if (++taken == count) return;
      if constexpr (OpenSpace) {
        const Vector x = forest.position_of(next.slot);
        distances.template add_sample<true>({x, {}, 0}, next.slot, [&](int slot, int /*point*/) VICINAL_HOT {
          const Vector v = forest.position_of(slot) - x;
          return dot(v, v);
        });
      } else if (const CheckResult check = add_sample_images(forest.systems[system], next, distances); !check.ok) {
        forest.ranges.status.record_offender(check.fault, system);
      }
    }
  }

  /// Updates the distances for each periodic image of a sample that is near enough to lower one.
  template <class Lanes>
  VICINAL_INLINE CheckResult add_sample_images(const BoxForest::System& system, const Farthest& sample,
                                               MinDistances<Lanes, false>& distances) const {
    const Periodicity& periodicity = system.periodicity;
    const Vector x = set.positions[sample.point];
    const QueryImage home = system.home_of(x, periodicity.wrap(set, sample.point, x));
    ImageIterator image_iterator(periodicity, home, 1);
    QueryImage query_image = home;
    do {
      distances.template add_sample<false>(query_image, sample.slot, [&](int slot, int point) VICINAL_HOT {
        const Vector offset = combine(query_image.shift - forest.images[slot], periodicity.lattice.cell);
        const Vector v = pair_vector(x, set.positions[point], offset);
        return dot(v, v);
      });
    } while (distances.farthest.min_square > 0 && image_iterator.advance(distances.farthest.min_square, query_image));
    return image_iterator.check_limits();
  }
};

}  // namespace vicinal::detail::sampling
