#pragma once

#include <cstdint>
#include <type_traits>

#include "../iteration_space.hpp"
#include "../operations/extremum.hpp"
#include "../operations/sum.hpp"
#include "extrema.hpp"

// The last kernel of a reduction straight from an index, which runs over the elements of the output. It turns each
// bucket's accumulator into the State of the Operation, so that results, fills and overflows follow the same rules as
// in ReduceGroups.
namespace vicinal::detail::scatter {

template <class Op>
struct ResultWriter {
  using Value = typename Op::Value;
  using State = typename Op::State;

  Op op;
  Operand out;
  Value fill;
  bool combine;

  VICINAL_INLINE bool needed() const { return true; }

  VICINAL_INLINE void write_empty(std::int64_t offset) const {
    if (!combine) store_value<Value>(out.storage, out.data + offset, fill);
  }

  /// With OutputMode::combine, the output's old value is first added to the state.
  VICINAL_INLINE Value write(std::int64_t offset, State& state, Position members) const {
    if (combine) state = op.add(state, {load_value<Value>(out.storage, out.data + offset), 0, no_position});
    const Value result = op.result(state, members + (combine ? 1 : 0));
    store_value<Value>(out.storage, out.data + offset, result);
    return result;
  }
};

template <class Value, class Sums>
struct WriteSums : ResultWriter<Sum<Value>> {
  enum Map { in_out, in_sums, in_counts, group_number };

  Sums sums;
  const std::int64_t* counts;  ///< Null if a group whose sum is 0 may be taken for an empty one.
  std::int64_t first_group;    ///< Added to the group_number.
  Status status;

  template <class Lanes>
  VICINAL_INLINE void run(const StridedRun& elements) const {
    if constexpr (std::is_floating_point_v<Value>) {
      // A plain sum needs no branch, which for an output with many empty groups is most of the time.
      if (counts == nullptr && !this->combine) {
        for (int k = 0; k < elements.count; ++k) {
          object_at<Value>(this->out.data + elements.at(in_out, k)) =
              static_cast<Value>(sums.total(elements.at(in_sums, k)));
        }
        return;
      }
    }
    for (int k = 0; k < elements.count; ++k) {
      const std::int64_t bucket = elements.at(in_sums, k);
      const std::int64_t members = counts != nullptr ? counts[elements.at(in_counts, k)] : sums.is_zero(bucket) ? 0 : 1;
      if (members == 0) {
        this->write_empty(elements.at(in_out, k));
        continue;
      }
      typename Sum<Value>::State state{sums.total(bucket)};
      [[maybe_unused]] const Value result = this->write(elements.at(in_out, k), state, static_cast<Position>(members));
      if constexpr (Sum<Value>::can_overflow) {
        if (this->op.overflows(state) || !fits(this->out.storage, result)) {
          status.record_offender(Fault::result_overflow, first_group + elements.at(group_number, k));
        }
      }
    }
  }
};

template <class Value>
struct WriteExtrema : ResultWriter<Extremum<Value>> {
  enum Map { in_out, in_keys, in_source, in_arg };

  LargestKeys keys;
  Operand source, arg;
  Position length;

  template <class Lanes>
  VICINAL_INLINE void run(const StridedRun& elements) const {
    for (int k = 0; k < elements.count; ++k) {
      const Position entry = keys.winner(elements.at(in_keys, k));
      typename Extremum<Value>::State state{{}, no_position};
      if (entry == no_position) {
        this->write_empty(elements.at(in_out, k));
      } else {
        state.rank = entry < length ? entry : entry % length;
        char* const winner = source.data + elements.at(in_source, k) + state.rank * source.axis_stride;
        state.best = this->op.mirrored(load_value<Value>(source.storage, winner));
        this->write(elements.at(in_out, k), state, 1);
      }
      if (arg.data == nullptr) continue;
      store_value<std::int64_t>(arg.storage, arg.data + elements.at(in_arg, k), Kokkos::min(state.rank, length));
    }
  }
};

}  // namespace vicinal::detail::scatter
