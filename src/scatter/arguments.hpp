#pragma once

#include <type_traits>

#include <vicinal/scatter/detail/compiled.hpp>

#include "layout.hpp"

// The host's checks of a call.
namespace vicinal::detail::scatter {

/// A call whose arrays fit its grouping and each other. They all have the axes of its frames.
struct CheckedCall : ScatterCall {
  GroupShape shape;
  Frame by_entry, by_group;  ///< They differ in the extent of the axis.
  Number fill;               ///< A value of the output's type.

  bool combines() const { return options.mode == OutputMode::combine; }

  template <class Value>
  Value fill_value() const {
    return std::is_integral_v<Value> ? static_cast<Value>(fill.integer.value_or(0)) : static_cast<Value>(fill.real);
  }
};

/// `direct` is the grouping, if the call's kernels read the caller's index or offsets as they go.
CheckedCall check_call(const Device& device, const GroupShape& shape, const ScatterCall& call,
                       const GroupRequest* direct = nullptr);

/// Whether it is one of the sums that are only offered straight from an index.
inline bool sums_into_doubles(const ScatterCall& call) {
  return call.is(ScatterOp::sum_of_squares, ScatterOp::sum_of_logs) ||
         (call.is(ScatterOp::sum) && call.input.storage == Storage::float32 && call.out.storage == Storage::float64);
}

/// Refuses an array that is missing or has rank 0.
void check_given(const char* name, const Array& array);

/// The axes of the index or offsets themselves.
Frame frame_of(const GroupShape& shape);

}  // namespace vicinal::detail::scatter
