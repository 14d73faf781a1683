#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "rank_context.hpp"

// Measures how unequal the ranks' loads are, with the same result on all ranks and in every run.
namespace vicinal::detail {

/// Each task adds up an equal share of the weights. A bad weight makes its sum infinite.
struct SumWeights {
  static constexpr int tasks = 256;

  Strided weights;
  std::int64_t owned;
  double* sums;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    double sum = 0;
    for (std::int64_t k = owned * task / tasks + Lanes::thread(); k < owned * (task + 1) / tasks; k += Lanes::threads) {
      sum += weights.real(k) >= 0 ? weights.real(k) : HUGE_VAL;
    }
    sum = Lanes::sum(sum);
    if (Lanes::thread() == 0) sums[task] = sum;
  }
};

/// Collective. The greatest load over the mean. It is infinite for a bad weight, so that the balance reports that.
template <class Exec>
double imbalance(const Exec& exec, const RankGroup& ranks, const Array& weights, std::int64_t owned, double* scratch) {
  auto load = static_cast<double>(owned);
  const Agreement agreed = agree(ranks, "weighing the points", [&](Agreement& agreement) {
    if (weights.given()) {
      std::array<double, SumWeights::tasks> sums;
      launch_lanes(Queue<Exec>{exec}, "vicinal::distributed::weigh", SumWeights::tasks,
                   SumWeights{weights, owned, scratch});
      download(exec, sums.data(), scratch, SumWeights::tasks);
      exec.fence("vicinal::distributed::weigh");
      load = std::accumulate(sums.begin(), sums.end(), 0.0);
    }
    agreement.maxima[0] = key_of(load);
  });
  const double greatest = value_of(agreed.maxima[0]);
  if (greatest == 0 || std::isinf(greatest)) return greatest;
  constexpr double whole = 0x1p30;  // MPI need not give all ranks the same sum of reals.
  std::int64_t shares = std::llround(load / greatest * whole);
  ranks.reduce({&shares, 1}, MPI_SUM);
  return whole * ranks.size() / static_cast<double>(shares);
}

}  // namespace vicinal::detail
