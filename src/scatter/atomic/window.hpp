#pragma once

#include <cstdint>
#include <numeric>
#include <utility>

#include "../iteration_space.hpp"

namespace vicinal::detail::scatter {

/// A part of the output whose accumulators fit into the scratch together. As a rule that is all of it.
struct Window {
  Frame frame;  ///< With the groups on the axis.
  Strides first = {};

  /// Where the window begins, in an array or a numbering with these strides.
  std::int64_t origin(const Strides& strides) const {
    return std::transform_reduce(first.begin(), first.end(), strides.begin(), std::int64_t{0});
  }

  /// The same window with one feature, so with one result for each group of each line.
  Window without_features() const {
    Window narrow = *this;
    for (int r = 0; r < frame.rank; ++r) {
      if (r != frame.axis && !frame.varies[r]) narrow.frame.extent[r] = 1;
    }
    return narrow;
  }

  /// Numbers the results densely, in the order that `out` has in memory. An axis of extent 1 gets the stride 0.
  Strides buckets_like(const Array& out) const {
    Strides strides = {};
    std::int64_t size = 1;
    for (const int r : axes_by_stride(out.byte_stride)) {
      if (frame.extent[r] > 1) strides[r] = std::exchange(size, size * frame.extent[r]);
    }
    return strides;
  }

  /// Calls use(part) for parts of at most `most_results` results, which must be 1 or more. Splitting the groups makes
  /// each part read the whole source again, so the other axes are halved first, while they have an extent of 16 or
  /// more. Narrower parts would use only some of each memory sector.
  template <class Use>
  void each_part(std::int64_t most_results, const Use& use) const {
    if (frame.size() <= most_results) return use(*this);
    int axis = frame.axis;
    std::int64_t longest = frame.extent[frame.axis] > 1 ? 15 : 1;
    for (int r = 0; r < frame.rank; ++r) {
      if (r != frame.axis && frame.extent[r] > longest) longest = frame.extent[axis = r];
    }
    Window lower = *this, upper = *this;
    lower.frame.extent[axis] /= 2;
    upper.first[axis] += lower.frame.extent[axis];
    upper.frame.extent[axis] -= lower.frame.extent[axis];
    lower.each_part(most_results, use);
    upper.each_part(most_results, use);
  }
};

}  // namespace vicinal::detail::scatter
