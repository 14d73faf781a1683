#pragma once

#include <bit>
#include <cstdint>

#include "chunks.hpp"
#include "features.hpp"
#include "operations/operation.hpp"

// A reducer reads the members of one piece (chunks.hpp) for one tile of features, and applies an Operation to them. It
// is the part of a reduction that differs between a GPU and a CPU. Besides the interface of FewFeatures, it has:
//   reduce(op, piece, subwarps, states)           sets the state of each slot to that of the piece's members
//   spread<Op>(emit, piece, subwarps, summaries)  writes emit(summary, member) for each member, if it serves such an Op
//   idle()                                        whether this thread is past the last feature
// This file has the reducer of GPUs. Those of CPUs are in cpu_reducers.hpp.
namespace vicinal::detail::scatter {

/// How the threads of a warp are split. Each subwarp reduces one piece. It has 2^column_bits columns, which take
/// different features, and each column has 2^lane_bits lanes, which take the piece's members in turn. From its low bits
/// to its high ones, a thread's number is its column, its lane and its subwarp. A CPU thread is one subwarp of one
/// lane.
template <class Lanes>
struct Subwarps {
  static constexpr int thread_bits = std::countr_zero(unsigned{Lanes::threads});
  int column_bits, lane_bits;

  VICINAL_INLINE static Subwarps whole_warp(int columns) { return {columns, thread_bits - columns}; }
  VICINAL_INLINE static Subwarps nearest(int columns, int wanted_lane_bits) {
    return {columns, Kokkos::clamp(wanted_lane_bits, 0, whole_warp(columns).lane_bits)};
  }

  VICINAL_INLINE int size_bits() const { return thread_bits == 0 ? 0 : column_bits + lane_bits; }
  VICINAL_INLINE int count() const { return Lanes::threads >> size_bits(); }
  VICINAL_INLINE int index() const { return Lanes::thread() >> size_bits(); }
  VICINAL_INLINE int lanes() const { return thread_bits == 0 ? 1 : 1 << lane_bits; }
  VICINAL_INLINE int lane() const { return Lanes::thread() >> column_bits & (lanes() - 1); }

  /// Whether this thread is the one to write its column's results.
  VICINAL_INLINE bool is_leader() const { return lane() == 0; }

  /// Gives every lane the merged states of its column. All threads call this together.
  template <class Op, class Features, class States>
  VICINAL_INLINE void fold(const Op& op, const Features& features, States& states) const {
    if constexpr (Lanes::threads > 1) {
      VICINAL_ROLLED
      for (int bit = column_bits; bit < size_bits(); ++bit) {
        features.each_slot([&](int slot) {
          const auto own = states.get(slot);
          states.set(slot, op.merge(own, Lanes::from_thread(own, Lanes::thread() ^ 1 << bit)));
        });
      }
    }
  }
};

/// For GPUs: each thread holds N neighbouring features, which it moves as one pack.
template <class Lanes, int N>
class GpuReducer : public FewFeatures<N> {
 public:
  static constexpr int unroll = loads_in_flight(N);

  VICINAL_INLINE GpuReducer(const Layout& layout, Order order, std::int64_t tile, int column_bits)
      : FewFeatures<N>(layout, ((tile << column_bits) + (Lanes::thread() & ((1 << column_bits) - 1))) * N),
        length_(order.length),
        order_(order.entries),
        idle_(this->feature() >= layout.features.size()) {}

  VICINAL_INLINE bool idle() const { return idle_; }

  /// All threads call this together.
  template <class Op, class States>
  VICINAL_INLINE void reduce(const Op& op, const Piece& piece, Subwarps<Lanes> subwarps, States& states) const {
    this->each_slot([&](int slot) { states.set(slot, {}); });
    each_member<Op>(piece, subwarps, [&](Position /*entry*/, const auto& member) {
      this->each_slot([&](int slot) { states.set(slot, op.add(states.get(slot), member(slot))); });
    });
    subwarps.fold(op, *this, states);
  }

  template <class Op, class Emit, class Summaries>
  VICINAL_INLINE void spread(Emit emit, const Piece& piece, Subwarps<Lanes> subwarps,
                             const Summaries& summaries) const {
    using Value = typename Op::Value;
    const Operand& out = this->operand(output);
    char* const line = this->line(output, piece.group.line);
    each_member<Op>(piece, subwarps, [&](Position entry, const auto& member) {
      Value values[N];
      this->each_slot([&](int slot) { values[slot] = emit(summaries.get(slot), member(slot)); });
      with_stored<Value>(out.storage, [&]<class Stored>(Stored) {
        Pack<Stored, N> pack;
        this->each_slot([&](int slot) { pack.at[slot] = static_cast<Stored>(values[slot]); });
        object_at<Pack<Stored, N>>(line + entry * out.axis_stride) = pack;
      });
    });
  }

 private:
  /// Calls use(entry, member) for this lane's members, where member(slot) gives a Member. Past the end the last member
  /// is loaded again, since a branch would make each load wait for the one before.
  template <class Op, class Use>
  VICINAL_INLINE void each_member(const Piece& piece, Subwarps<Lanes> subwarps, const Use& use) const {
    using Value = typename Op::Value;
    const Position lanes = subwarps.lanes(), size = idle_ ? 0 : piece.size, before_line = piece.group.line * length_;
    char* const values_line = this->line(input, piece.group.line);
    char* const gradients_line = Op::reads_gradients ? this->line(gradient, piece.group.line) : nullptr;
    VICINAL_ROLLED
    for (Position k = subwarps.lane(); k < size; k += unroll * lanes) {
      Position entries[unroll];
      each_load([&](int u) { entries[u] = piece.start() + Kokkos::min(k + u * lanes, size - 1); });
      if (order_ != nullptr) each_load([&](int u) { entries[u] = order_[entries[u]]; });
      each_load([&](int u) { entries[u] -= before_line; });

      Value values[unroll][N], gradients[unroll][N] = {};
      load(this->operand(input), values_line, entries, values);
      if (Op::reads_gradients) load(this->operand(gradient), gradients_line, entries, gradients);
      each_load([&](int u) {
        if (u > 0 && k + u * lanes >= size) return;
        use(entries[u],
            [&](int slot) { return Member<Value>{values[u][slot], gradients[u][slot], piece.rank + k + u * lanes}; });
      });
    }
  }

  template <class Value>
  VICINAL_INLINE void load(const Operand& operand, char* line, const Position (&entries)[unroll],
                           Value (&values)[unroll][N]) const {
    with_stored<Value>(operand.storage, [&]<class Stored>(Stored) {
      Pack<Stored, N> packs[unroll];
      each_load([&](int u) { packs[u] = object_at<Pack<Stored, N>>(line + entries[u] * operand.axis_stride); });
      each_load([&](int u) { this->each_slot([&](int slot) { values[u][slot] = packs[u].at[slot]; }); });
    });
  }

  template <class F>
  VICINAL_INLINE static void each_load(const F& f) {
    VICINAL_UNROLL
    for (int u = 0; u < unroll; ++u) f(u);
  }

  Position length_;
  const Position* order_;
  bool idle_;
};

}  // namespace vicinal::detail::scatter
