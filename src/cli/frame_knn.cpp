#include <utility>

#include "distance_sum.hpp"
#include "frame_search.hpp"
#include "nearest_rows.hpp"

namespace vicinal::cli {
namespace {

template <class Exec, class Scalar>
class KnnOn final : public FrameSearch {
 public:
  KnnOn(const NeighborsArguments& arguments, const Processes& processes, const Running& running)
      : processes_(processes),
        device_(running),
        rows_(device_, arguments, processes, arguments.output.has_value(), false) {}

  std::string backend() const override { return device_.name(); }

  FrameResult search(const Share& share) override {
    device_.load(share);
    FrameResult result{.atoms = share.size()};
    result.seconds = rows_.search(share.whole());
    result.pairs = rows_.pairs();
    const auto entries = static_cast<std::int64_t>(rows_.distances.size());
    result.sum_distance =
        sum_of_distances(device_.exec(), processes_, rows_.distances.data(), entries, rows_.neighbors.data());
    return result;
  }

  NextRow rows() const override {
    const auto lengths = device_.on_host(rows_.lengths);
    const auto neighbors = device_.on_host(rows_.neighbors);
    const auto shifts = device_.on_host(rows_.shifts);
    const auto distances = device_.on_host(rows_.distances);
    return [=, i = std::int64_t{0}](std::vector<ListedPair>& pairs) mutable {
      if (i == static_cast<std::int64_t>(lengths.size())) return false;
      for (int k = 0; k < lengths(i); ++k) {
        pairs.push_back({i, neighbors(i, k), {shifts(i, k, 0), shifts(i, k, 1), shifts(i, k, 2)}, distances(i, k)});
      }
      ++i;
      return true;
    };
  }

 private:
  const Processes& processes_;
  Backend<Exec, Scalar> device_;
  NearestRows<Exec, Scalar> rows_;
};

}  // namespace

std::unique_ptr<FrameSearch> FrameSearch::start_knn(const NeighborsArguments& arguments, const Processes& processes) {
  return with_backend(arguments, {}, [&](auto space, const Running& running) -> std::unique_ptr<FrameSearch> {
    using Exec = typename decltype(space)::type;
    if (arguments.precision == "f32") return std::make_unique<KnnOn<Exec, float>>(arguments, processes, running);
    return std::make_unique<KnnOn<Exec, double>>(arguments, processes, running);
  });
}

}  // namespace vicinal::cli
