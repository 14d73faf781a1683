#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/neighbors/central_forces.hpp>
#include <vicinal/neighbors/detail/feed_central.hpp>

#include "named_arrays.hpp"
#include "passes.hpp"

// The compiled half of central_forces: the walk on a CPU, and the totals. The walk leaves each group's totals with its
// first row. Groups are stored in no fixed order, so those are added up by the index of that row, in two launches.
namespace vicinal::detail {

template <class Real>
struct HostCentralSink {
  using Slot = CentralSums<double, true>;

  HostPotential<Real> user;

  VICINAL_INLINE static Slot read(const Slot& slot) { return slot; }
  VICINAL_INLINE void start(Slot& slot) const { slot = {}; }
  VICINAL_INLINE void finish(const Slot& slot, int i) const { user.store_force(user.store, i, slot); }
  VICINAL_INLINE void skip(std::int64_t i) const { finish({}, static_cast<int>(i)); }
};

/// Measuring a row, evaluating its terms and summing them make one chain, which is too long for a CPU to overlap with
/// the next row's. So it does each of these steps for a few rows in turn.
template <class Real>
struct SumOnHost : FeedCentral<HostCentralSink<Real>, Real> {
  using Base = FeedCentral<HostCentralSink<Real>, Real>;
  using Slot = typename HostCentralSink<Real>::Slot;
  static constexpr int together = 4;

  template <class Lanes>
  struct Scratch : Base::template Scratch<Lanes> {
    PairBatch<Real> batches[together];
    TermBatch<Real> terms[together];
    int indices[together];
  };

  template <class Lanes>
  VICINAL_INLINE void take(Scratch<Lanes>& scratch, const WalkPlace& place, int row,
                           const TileRow<Lanes, Real>& entries) const {
    const int last = row % together;
    typename TileRow<Lanes, Real>::Offsets offsets;
    entries.template fill<true>(scratch.batches[last], offsets);
    scratch.indices[last] = entries.index();
    if (last + 1 < together && row + 1 < place.tile.rows) return;

    const HostPotential<Real>& user = this->sink.user;
    for (int r = 0; r <= last; ++r) {
      user.evaluate(scratch.batches[r].size, user.potential, scratch.indices[r], scratch.batches + r,
                    scratch.terms + r);
    }
    for (int r = 0; r <= last; ++r) {
      Slot& slot = scratch.sums[row - last + r];
      user.totals ? sum<Lanes, true>(slot, scratch.batches[r], scratch.terms[r])
                  : sum<Lanes, false>(slot, scratch.batches[r], scratch.terms[r]);
    }
  }

 private:
  template <class Lanes, bool Totals>
  VICINAL_INLINE static void sum(Slot& slot, const PairBatch<Real>& batch, const TermBatch<Real>& terms) {
    using Packs = typename Lanes::template Packs<Real>;
    using Pack = typename Packs::Pack;
    constexpr int word_bits = PairBatch<Real>::word_bits, count = CentralSums<Real, Totals>::size();
    Pack sums[count];
    VICINAL_UNROLL_ALL
    for (Pack& part : sums) part = Real{0};
    for (std::size_t k = 0, n = batch.size; k < n; k += Packs::width) {
      const auto is_pair = Packs::choice_of(batch.pairs[k / word_bits] >> k % word_bits);
      const Pack vector[] = {Packs::load(batch.vector[0] + k), Packs::load(batch.vector[1] + k),
                             Packs::load(batch.vector[2] + k)};
      const Pack force = Packs::load(terms.force + k);
      const auto share = central_share<Totals>(Totals ? Packs::load(terms.energy + k) : force, force, vector);
      VICINAL_UNROLL_ALL
      for (int c = 0; c < count; ++c) sums[c] = Packs::where(is_pair, sums[c] + share[c], sums[c]);
    }
    VICINAL_UNROLL_ALL
    for (int c = 0; c < count; ++c) slot[c] += Packs::total(sums[c]);
  }
};

/// Task t adds up the totals of the groups whose first rows lie in block t, into the scratch of the rows.
struct SumGroupTotals {
  static constexpr int block = 256;

  VerletStorage list;

  /// Even a list without rows has one, and scratch for it.
  VICINAL_INLINE static int blocks(std::int64_t rows) {
    return static_cast<int>(rows > 0 ? blocks_of(rows, block) : 1);
  }

  VICINAL_INLINE double* sums_of(std::int64_t task) const {
    return reinterpret_cast<double*>(list.row_scratch) + task * total_sums;
  }

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const int rows = list.state->walked_rows, first = static_cast<int>(task) * block;
    if (task >= blocks(rows)) return;
    double sums[total_sums] = {};
    each_fetched<Lanes, 4>(
        Kokkos::min(rows - first, +block),
        [&](int k) VICINAL_HOT -> const double* {
          const int position = list.positions[first + k];
          const StoredTile tile = list.pool[list.pool.by_position[position]];
          return tile.first_row == position ? tile.totals() : nullptr;
        },
        [&](int /*k*/, const double* totals) VICINAL_HOT {
          for (int c = 0; totals != nullptr && c < total_sums; ++c) sums[c] += totals[c];
        });
    VICINAL_UNROLL_ALL
    for (int c = 0; c < total_sums; ++c) {
      const double sum = Lanes::sum(sums[c]);
      if (Lanes::thread() == 0) sums_of(task)[c] = sum;
    }
  }
};

/// Task 0 adds up the blocks' energies, and each other task one entry of the virial.
struct SumBlockTotals : SumGroupTotals {
  Strided energy, virial;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const int a = static_cast<int>(task + 2) / 3 - 1, b = static_cast<int>(task + 2) % 3;
    const int c = task == 0 ? 0 : a == b ? 1 + a : 3 + a + b;
    double sum = 0;
    each_fetched<Lanes, 8>(
        blocks(list.state->walked_rows), [&](int k) { return sums_of(k)[c]; },
        [&](int /*k*/, double value) { sum += value; });
    sum = Lanes::sum(sum) / 2;
    if (Lanes::thread() != 0) return;
    if (task == 0 && energy.given()) energy.set_real(0, sum);
    if (task > 0 && virial.given()) virial.set<float, double>(sum, a, b, 0);
  }
};

namespace {

template <class Real, class Exec>
void run_on_host([[maybe_unused]] const Exec& exec, [[maybe_unused]] const VerletStorage& list,
                 [[maybe_unused]] std::int64_t rows, [[maybe_unused]] const HostPotential<Real>& potential) {
  if constexpr (has_cpu_threads<Exec>) {
    walk_tiles(exec, central_label, list, rows, SumOnHost<Real>{{{{potential}}, potential.totals}});
  }
}

}  // namespace

template <class Exec>
std::int64_t CompiledCentral<Exec>::check(const Exec& exec, const VerletStorage& list, const Array& forces,
                                          const ForceTotals& totals) {
  if (list.half) refuse("central_forces needs a full list, but options.kind of its last update was half");
  const Device device = device_of(exec);
  check_optional_scalar(device, "totals.energy", totals.energy.array);
  check_optional(device, "totals.virial", totals.virial.array, {3, 3}, "(3, 3)");
  check_separate_outputs(
      {{"forces", forces}, {"totals.energy", totals.energy.array}, {"totals.virial", totals.virial.array}}, {});
  if (forces.rank < 0) return -1;
  check_required(device, "forces", forces, {any_extent, 3}, "(rows, 3)");
  list.shape.check_room("forces", forces.extent[0]);
  return forces.extent[0];
}

template <class Exec>
void CompiledCentral<Exec>::run(const Exec& exec, const VerletStorage& list, std::int64_t rows,
                                const HostPotential<float>& potential) {
  run_on_host(exec, list, rows, potential);
}

template <class Exec>
void CompiledCentral<Exec>::run(const Exec& exec, const VerletStorage& list, std::int64_t rows,
                                const HostPotential<double>& potential) {
  run_on_host(exec, list, rows, potential);
}

template <class Exec>
void CompiledCentral<Exec>::sum_totals(const Exec& exec, const VerletStorage& list, const ForceTotals& totals) {
  const Queue<Exec> queue{exec};
  launch_lanes(queue, "vicinal::central_forces::sum_groups", SumGroupTotals::blocks(list.shape.most_rows),
               SumGroupTotals{list});
  launch_lanes(queue, "vicinal::central_forces::totals", 10,
               SumBlockTotals{{list}, totals.energy.array, totals.virial.array});
}

template <class Exec>
void warm_up_central_forces(const Exec& exec) {
  warm_up_this_file(exec);
}

#define VICINAL_INSTANTIATE(Exec)        \
  template struct CompiledCentral<Exec>; \
  template void warm_up_central_forces(const Exec&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
