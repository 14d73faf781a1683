#pragma once

#include <cstdint>
#include <type_traits>

#include "../iteration_space.hpp"
#include "../operations/extremum.hpp"
#include "../operations/sum.hpp"
#include "../results.hpp"
#include "extrema.hpp"

// The last kernel of a reduction straight from an index, which runs over the elements of the output. It turns each
// bucket's accumulator into the State of the Operation, and leaves the rest to Results, as ReduceGroups does.
namespace vicinal::detail::scatter {

template <class Value, class Sums>
struct WriteSums : Results<Sum<Value>> {
  enum Map { in_out, in_sums, in_counts, group_number };

  Operand out;
  Sums sums;
  const std::int64_t* counts;  ///< Null if a group whose sum is 0 may be taken for an empty one.
  std::int64_t first_group;    ///< Added to the group_number.
  Status status;

  VICINAL_INLINE bool needed() const { return true; }

  template <class Lanes>
  VICINAL_INLINE void run(const StridedRun& elements) const {
    for (int k = 0; k < elements.count; ++k) {
      char* const result = out.data + elements.at(in_out, k);
      const auto total = sums.total(elements.at(in_sums, k));
      auto members = static_cast<Position>(counts != nullptr ? counts[elements.at(in_counts, k)] : 1);
      if constexpr (std::is_floating_point_v<Value>) {
        // A plain sum needs no more, which for an output with many empty groups saves most of the time.
        if (counts == nullptr && !this->combine) {
          object_at<Value>(result) = static_cast<Value>(total);
          continue;
        }
        if (counts == nullptr && total == 0) members = 0;  // Adding 0 would change an old value of -0.
      }
      StructOfArrays<typename Sum<Value>::State, 1> state;
      state.set(0, typename Sum<Value>::State{total});
      if (this->write(FewValues<1>{out.storage, result}, out.storage, members, state)) {
        status.record_offender(Fault::result_overflow, first_group + elements.at(group_number, k));
      }
    }
  }
};

template <class Value>
struct WriteExtrema : Results<Extremum<Value>> {
  enum Map { in_out, in_keys, in_source, in_arg };

  LargestKeys keys;
  Operand source, out, arg;
  Position length;

  VICINAL_INLINE bool needed() const { return true; }

  template <class Lanes>
  VICINAL_INLINE void run(const StridedRun& elements) const {
    for (int k = 0; k < elements.count; ++k) {
      const Position entry = keys.winner(elements.at(in_keys, k));
      typename Extremum<Value>::State best{{}, no_position};
      if (entry != no_position) {
        best.rank = entry < length ? entry : entry % length;
        char* const winner = source.data + elements.at(in_source, k) + best.rank * source.axis_stride;
        best.best = this->op.mirrored(load_value<Value>(source.storage, winner));
      }
      StructOfArrays<typename Extremum<Value>::State, 1> state;
      state.set(0, best);
      this->write(FewValues<1>{out.storage, out.data + elements.at(in_out, k)}, out.storage,
                  entry != no_position ? 1 : 0, state);
      if (arg.data == nullptr) continue;
      store_value<std::int64_t>(arg.storage, arg.data + elements.at(in_arg, k), Kokkos::min(state.get(0).rank, length));
    }
  }
};

}  // namespace vicinal::detail::scatter
