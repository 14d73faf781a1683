// nanoflann on one core, on the very points of knn/uniform and knn/clustered, if its header is installed.

#include <benchmark/benchmark.h>

#include <string>

#include "knn/clouds.hpp"
#include "timing.hpp"

#if __has_include(<nanoflann.hpp>) && !defined(__CUDACC__)
#include <nanoflann.hpp>

namespace vicinal::perf {
namespace {

struct FloatCloud {
  std::vector<float> x;

  std::size_t kdtree_get_point_count() const { return x.size() / 3; }
  float kdtree_get_pt(std::size_t point, std::size_t axis) const { return x[3 * point + axis]; }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

/// Queries in the order of the tree's leaves are the peer's fastest use.
void time_nanoflann(benchmark::State& state, const std::string& shape, bool in_tree_order) {
  constexpr std::size_t n = 256000, k = 16;
  FloatCloud points;
  for (const Position& x : cloud(shape, n).positions) points.x.insert(points.x.end(), x.begin(), x.end());
  std::vector<std::uint32_t> neighbors(n * k);
  const auto run = [&] {
    using Tree = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, FloatCloud>, FloatCloud, 3>;
    const Tree tree(3, points, {16});
    float squares[k];
    for (std::size_t place = 0; place < n; ++place) {
      const std::size_t i = in_tree_order ? tree.vAcc_[place] : place;
      tree.knnSearch(&points.x[3 * i], k, &neighbors[k * i], squares);
    }
  };
  const Kokkos::DefaultHostExecutionSpace exec;
  time_work(state, exec, run);
}

}  // namespace

void register_nanoflann() {
  for (const std::string shape : {"uniform", "clustered"}) {
    register_timed("nanoflann/knn/" + shape, [=](benchmark::State& state) { time_nanoflann(state, shape, false); });
    register_timed("nanoflann_tree_order/knn/" + shape,
                   [=](benchmark::State& state) { time_nanoflann(state, shape, true); });
  }
}

}  // namespace vicinal::perf
#else
namespace vicinal::perf {
void register_nanoflann() {}
}  // namespace vicinal::perf
#endif
