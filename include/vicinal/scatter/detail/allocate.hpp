#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/scatter/scatter.hpp>

// What the allocating forms of scatter share.
namespace vicinal::detail {

template <class T, int Rank>
struct WithRank {
  using Data = typename WithRank<T, Rank - 1>::Data*;
};
template <class T>
struct WithRank<T, 0> {
  using Data = T;
};

/// The extents of a result of this rank. It also fills in the size that the grouping may lack: from the source if that
/// shows it, and else from the largest index or offset.
template <class Exec>
std::array<std::int64_t, most_scatter_axes> result_extents(const Exec& exec, GroupRequest& grouping,
                                                           const ScatterCall& call, int rank) {
  if (!grouping.size) {
    const bool by_offsets = grouping.kind == GroupedBy::offsets;
    grouping.size = 0;
    if (by_offsets == call.looks_up()) {
      const std::int64_t largest = CompiledScatter<Exec>::largest(exec, grouping);
      grouping.size = by_offsets ? std::max<std::int64_t>(largest, 0) : largest + 1;
    } else {
      grouping.size = call.input.extent[entry_axis(shape_of_groups(device_of(exec), grouping), rank, call.options)];
    }
  }
  const GroupShape shape = shape_of_groups(device_of(exec), grouping);
  std::array<std::int64_t, most_scatter_axes> extent = {};
  std::copy_n(call.input.extent, most_scatter_axes, extent.begin());
  if (shape.rows && call.reduces()) {
    std::shift_left(extent.begin() + 1, extent.end(), 1);
  } else if (!call.spreads()) {
    if (shape.rows) std::shift_right(extent.begin() + 1, extent.end(), 1);
    extent[entry_axis(shape, rank, call.options)] = call.reduces() ? shape.groups : shape.length;
  }
  return extent;
}

template <class View, class Exec, std::size_t... Axis>
View allocate_result(const Exec& exec, const std::int64_t* extent, std::index_sequence<Axis...> /*axes*/) {
  return uninitialized<View>(exec, "vicinal::scatter::result", extent[Axis]...);
}

/// Runs a call on scratch of its own, and throws on any fault.
template <class Exec>
void run_and_check(const Exec& exec, const GroupRequest& grouping, const ScatterCall& call) {
  using Compiled = CompiledOneCall<Exec>;
  const Plan<Exec, Compiled> plan(exec,
                                  {std::max(Compiled::bytes_needed(exec, grouping, call), +Compiled::least_bytes)});
  Compiled::run(exec, grouping, call, Compiled::scratch_of(exec, plan));
  plan.status().check(exec);
}

template <ScatterOp Operation, class Exec, class Source, class By>
auto scatter_once(const Exec& exec, const Source& source, const By& by, const ScatterOptions& options) {
  // The results of padded rows have an axis less than their entries.
  constexpr int gained = Operation == ScatterOp::gather ? 1 : Operation < ScatterOp::softmax ? -1 : 0;
  constexpr int rank = static_cast<int>(Source::rank) + (std::same_as<By, ByRows> ? gained : 0);
  static_assert(rank >= 1 && rank <= most_scatter_axes, "the entries of padded rows must have rank 2, 3 or 4");
  using Layout = std::conditional_t<std::same_as<typename Source::array_layout, Kokkos::LayoutLeft>, Kokkos::LayoutLeft,
                                    Kokkos::LayoutRight>;
  using Memory = typename Exec::memory_space;
  using Values = Kokkos::View<typename WithRank<typename Source::non_const_value_type, rank>::Data, Layout, Memory>;
  using Args = Kokkos::View<typename WithRank<std::int64_t, rank>::Data, Layout, Memory>;

  if (options.mode != OutputMode::overwrite) {
    refuse("options.mode is combine, but a new View has nothing to combine with; use a Scatter");
  }
  GroupRequest grouping = group_request(by);
  ScatterCall call{Operation, array_of_any_rank(source), {}, options};
  const auto extent = result_extents(exec, grouping, call, rank);
  Values out = allocate_result<Values>(exec, extent.data(), std::make_index_sequence<rank>());
  call.out = array_of_any_rank(out);
  if constexpr (Operation == ScatterOp::min || Operation == ScatterOp::max) {
    const Args arg = allocate_result<Args>(exec, extent.data(), std::make_index_sequence<rank>());
    call.arg = array_of_any_rank(arg);
    run_and_check(exec, grouping, call);
    return Extrema<Values, Args>{out, arg};
  } else {
    run_and_check(exec, grouping, call);
    return out;
  }
}

}  // namespace vicinal::detail
