#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/hardware/memory_hints.hpp>
#include "reducer.hpp"
#include "stored.hpp"

// Two reducers (see reducer.hpp) with which a GPU reduces segments. A segment's entries are consecutive, and these use
// aligned loads of up to 16 bytes.
namespace vicinal::detail::scatter {

/// For rows of features, where both the source and the output are aligned for packs. It also stores whole packs.
template <class Lanes, int N>
class GpuRowReducer : public GpuReducer<Lanes, N, row_loads_in_flight> {
 public:
  using GpuReducer<Lanes, N, row_loads_in_flight>::GpuReducer;

  template <class Value, class Make>
  VICINAL_INLINE void write(Role role, const Group& group, const Make& make) const {
    if (role != output) return FewFeatures<N>::template write<Value>(role, group, make);
    with_stored<Value>(this->operand(output).storage, [&]<class Stored>(Stored) {
      Pack<Stored, N> pack;
      this->each_slot([&](int slot) { pack.at[slot] = static_cast<Stored>(make(slot)); });
      object_at<Pack<Stored, N>>(this->of_group(output, group)) = pack;
    });
  }
};

/// For one feature whose entries are contiguous from an aligned address. Each lane loads whole packs of N entries, and
/// ignores those outside its piece.
template <class Lanes, int N>
class GpuOneFeatureReducer : public FewFeatures<1> {
 public:
  static constexpr int unroll = loads_in_flight(N);

  VICINAL_INLINE GpuOneFeatureReducer(const Layout& layout, Order order, std::int64_t tile, int /*column_bits*/)
      : FewFeatures<1>(layout, tile), in_whole_packs_(order.length / N * N) {}

  VICINAL_INLINE bool idle() const { return false; }

  /// All threads call this together.
  template <class Op, class States>
  VICINAL_INLINE void reduce(const Op& op, const Piece& piece, Subwarps<Lanes> subwarps, States& states) const {
    using Value = typename Op::Value;
    const Position start = piece.start(), end = start + piece.size, packed_end = Kokkos::min(end, in_whole_packs_);
    const Position packed = Kokkos::max(packed_end, start) - start, step = subwarps.lanes() * N;
    typename Op::State state = {};
    with_stored<Value>(operand(input).storage, [&]<class Stored>(Stored) {
      const auto* const run = reinterpret_cast<const Stored*>(line(input, 0));
      const auto add = [&](Position rank, Value value) { state = op.add(state, {value, 0, piece.rank + rank}); };
      VICINAL_ROLLED
      for (Position first = (start / N + subwarps.lane()) * N; first < packed_end; first += unroll * step) {
        Pack<Stored, N> packs[unroll];
        VICINAL_UNROLL
        for (int u = 0; u < unroll; ++u)
          packs[u] = load_once<Pack<Stored, N>>(run + Kokkos::min(first + u * step, (packed_end - 1) / N * N));
        VICINAL_UNROLL
        for (int k = 0; k < unroll * N; ++k) {
          // Before the start, this wraps to a rank that fails the test.
          const Position rank = first + k / N * step + k % N - start;
          if (rank < packed) add(rank, packs[k / N].at[k % N]);
        }
      }
      VICINAL_ROLLED
      for (Position rank = packed + subwarps.lane(); rank < piece.size; rank += subwarps.lanes())
        add(rank, run[start + rank]);
    });
    states.set(0, state);
    subwarps.fold(op, *this, states);
  }

 private:
  Position in_whole_packs_;  ///< The source's entries, without the last few that do not fill a pack.
};

}  // namespace vicinal::detail::scatter
