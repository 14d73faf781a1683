#pragma once

#include <cstdint>

#include "chunks.hpp"
#include "features.hpp"
#include "operations/operation.hpp"
#include "reducer.hpp"
#include "staging.hpp"

// The reducers of a CPU (see reducer.hpp). One thread has a task to itself, and the compiler vectorises its loops:
// across the features if an entry has a row of them, and else along the members. States are held as a struct of arrays,
// and values that are strided, permuted or of a narrower type are first copied to a buffer (staging.hpp).
namespace vicinal::detail::scatter {

/// As FewValues, for up to row_slots.
template <class Lanes>
struct RowValues {
  ArraySlice slice;
  int width;

  template <class Value, class Use>
  VICINAL_INLINE void read(const Use& use) const {
    Value buffer[row_slots];
    const Value* const values = load_slice<Lanes>(slice, width, buffer);
    for (int slot = 0; slot < width; ++slot) use(slot, values[slot]);
  }

  template <class Value, class Make>
  VICINAL_INLINE void write(const Make& make) const {
    store_slice<Lanes, Value, row_slots>(slice, width, make);
  }
};

/// Vectorises across a row of features, which all lie on the first feature axis.
template <class Lanes>
class CpuRowReducer : public FeatureBase {
 public:
  static constexpr int slots = row_slots;

  VICINAL_INLINE CpuRowReducer(const Layout& layout, Order order, std::int64_t tile, int /*column_bits*/)
      : FeatureBase(layout, first_feature(layout.features.extent[0], tile)),
        width_(static_cast<int>(
            Kokkos::min<std::int64_t>(layout.features.extent[0] - feature() % layout.features.extent[0], slots))),
        length_(order.length),
        order_(order.entries) {}

  VICINAL_INLINE bool idle() const { return false; }

  template <class F>
  VICINAL_INLINE void each_slot(const F& f) const {
    for (int slot = 0, width = width_; slot < width; ++slot) f(slot);
  }

  VICINAL_INLINE RowValues<Lanes> values(Role role, const Group& group) const {
    return {row(role, of_group(role, group)), width_};
  }

  template <class Op, class States>
  VICINAL_INLINE void reduce(const Op op, const Piece& piece, Subwarps<Lanes> /*subwarps*/, States& states) const {
    each_slot([&](int slot) VICINAL_HOT { states.set(slot, {}); });
    each_member<Op>(piece, input, [&](Position /*entry*/, const auto& member) VICINAL_HOT {
      each_slot([&](int slot) VICINAL_HOT { states.set(slot, op.add(states.get(slot), member(slot))); });
    });
  }

  template <class Op, class Emit, class Summaries>
  VICINAL_INLINE void spread(Emit emit, const Piece& piece, Subwarps<Lanes> /*subwarps*/,
                             const Summaries& summaries) const {
    char* const first = line(output, piece.group.line);
    each_member<Op>(piece, output, [&](Position entry, const auto& member) VICINAL_HOT {
      store_slice<Lanes, typename Op::Value, slots>(
          row(output, first + entry * operand(output).axis_stride), width_,
          [&](int slot) VICINAL_HOT { return emit(summaries.get(slot), member(slot)); });
    });
  }

 private:
  VICINAL_INLINE static std::int64_t first_feature(std::int64_t row, std::int64_t tile) {
    return tile / blocks_of(row, slots) * row + tile % blocks_of(row, slots) * slots;
  }

  VICINAL_INLINE ArraySlice row(Role role, char* first) const {
    return {operand(role).storage, first, operand(role).feature[0]};
  }

  /// Calls use(entry, member) for each member of a piece, where member(slot) gives a Member. It prefetches the rows of
  /// `cold`, the operand that is not yet in the cache.
  template <class Op, class Use>
  VICINAL_INLINE void each_member(const Piece& piece, Role cold, const Use& use) const {
    using Value = typename Op::Value;
    const Position before_line = piece.group.line * length_;
    const auto entry_at = [&](Position k) VICINAL_HOT {
      return (order_ != nullptr ? order_[piece.start() + k] : piece.start() + k) - before_line;
    };
    const auto row_of = [&](Role role, Position entry) VICINAL_HOT {
      return row(role, line(role, piece.group.line) + entry * operand(role).axis_stride);
    };
    const std::int64_t cold_bytes = Kokkos::min<std::int64_t>(width_ * operand(cold).feature[0], slots * sizeof(Value));
    const Position burst = order_ != nullptr ? row_burst : 1;
    for (Position k = 0; k < piece.size; ++k) {
      if (((piece.start() + k) & (burst - 1)) == 0) {
        for (std::int64_t byte = 0; byte < cold_bytes; byte += 64) {
          for (Position later = k + scattered_rows_ahead; later < k + scattered_rows_ahead + burst; ++later) {
            prefetch(line(cold, piece.group.line), entry_at(later) * operand(cold).axis_stride + byte);
          }
        }
      }
      Value value_buffer[slots], gradient_buffer[slots];
      const Position entry = entry_at(k);
      const Value* const inputs = load_slice<Lanes>(row_of(input, entry), width_, value_buffer);
      const Value* const gradients =
          Op::reads_gradients ? load_slice<Lanes>(row_of(gradient, entry), width_, gradient_buffer) : inputs;
      use(entry, [&](int slot) VICINAL_HOT { return Member<Value>{inputs[slot], gradients[slot], piece.rank + k}; });
    }
  }

  int width_;
  Position length_;
  const Position* order_;
};

/// Vectorises along the members of one feature.
template <class Lanes>
class CpuOneFeatureReducer : public FewFeatures<1> {
 public:
  VICINAL_INLINE CpuOneFeatureReducer(const Layout& layout, Order order, std::int64_t tile, int /*column_bits*/)
      : FewFeatures<1>(layout, tile), length_(order.length), order_(order.entries) {}

  VICINAL_INLINE bool idle() const { return false; }

  template <class Op, class States>
  VICINAL_INLINE void reduce(const Op op, const Piece& piece, Subwarps<Lanes> /*subwarps*/, States& states) const {
    typename Op::State total;
    each_block<Op>(piece, [&](Position k, int n, const auto& member) VICINAL_HOT {
      typename Op::State of_block;
      if constexpr (Op::has_two_passes) {
        of_block = op.in_two_passes([&](const auto& pass) VICINAL_HOT { return reduce_block(pass, n, member); });
      } else {
        of_block = reduce_block(op, n, member);
      }
      total = k == 0 ? of_block : op.merge(total, of_block);
    });
    states.set(0, total);
  }

  template <class Op, class Emit, class Summaries>
  VICINAL_INLINE void spread(Emit emit, const Piece& piece, Subwarps<Lanes> /*subwarps*/,
                             const Summaries& summaries) const {
    const typename Op::Summary summary = summaries.get(0);
    each_block<Op>(piece, [&](Position k, int n, const auto& member) VICINAL_HOT {
      store_slice<Lanes, typename Op::Value, block>(slice(output, piece, k), n,
                                                    [&](int m) VICINAL_HOT { return emit(summary, member(m)); });
    });
  }

 private:
  static constexpr int lanes = simd_lanes, block = members_per_block;

  template <class Op, class Members>
  VICINAL_INLINE static typename Op::State reduce_block(const Op op, int n, const Members& member) {
    if (n < lanes) {
      typename Op::State state;
      for (int m = 0; m < n % lanes; ++m) state = op.add(state, member(m));
      return state;
    }
    StructOfArrays<typename Op::State, lanes> partial;
    each_simd_lane([&](int lane) VICINAL_HOT { partial.set(lane, {}); });
    int done = 0;
    for (; done < n - lanes; done += lanes) {
      each_simd_lane([&](int lane) VICINAL_HOT { partial.set(lane, op.add(partial.get(lane), member(done + lane))); });
    }
    // The last vector overlaps the one before, which saves a loop whose length a CPU could not predict.
    each_simd_lane([&](int lane) VICINAL_HOT {
      partial.set_if(n - lanes + lane >= done, lane, op.add(partial.get(lane), member(n - lanes + lane)));
    });
    each_simd_lane<4>([&](int lane)
                          VICINAL_HOT { partial.set(lane, op.merge(partial.get(lane), partial.get(lane + 4))); });
    each_simd_lane<2>([&](int lane)
                          VICINAL_HOT { partial.set(lane, op.merge(partial.get(lane), partial.get(lane + 2))); });
    return op.merge(partial.get(0), partial.get(1));
  }

  /// The members of a piece from the k-th on.
  VICINAL_INLINE ArraySlice slice(Role role, const Piece& piece, Position k) const {
    const Operand& array = operand(role);
    char* const first = line(role, piece.group.line);
    const Position start = piece.start() + k, before_line = piece.group.line * length_;
    if (order_ != nullptr) return {array.storage, first, array.axis_stride, order_ + start, before_line};
    return {array.storage, first + (start - before_line) * array.axis_stride, array.axis_stride};
  }

  /// Calls use(k, n, member) for the blocks [k, k + n) of a piece, where member(m) gives the Member k + m.
  template <class Op, class Use>
  VICINAL_INLINE void each_block(const Piece& piece, const Use& use) const {
    using Value = typename Op::Value;
    for (Position k = 0; k < piece.size; k += block) {
      const auto n = static_cast<int>(Kokkos::min<Position>(piece.size - k, block));
      Value value_buffer[block], gradient_buffer[block];
      const Value* const inputs = load_slice<Lanes>(slice(input, piece, k), n, value_buffer);
      const Value* const gradients =
          Op::reads_gradients ? load_slice<Lanes>(slice(gradient, piece, k), n, gradient_buffer) : inputs;
      const Position rank = piece.rank + k;
      use(k, n, [=](int m) VICINAL_HOT { return Member<Value>{inputs[m], gradients[m], rank + m}; });
    }
  }

  Position length_;
  const Position* order_;
};

}  // namespace vicinal::detail::scatter
