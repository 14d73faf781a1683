#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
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

inline std::optional<Size>& size_in(ByIndex& grouping) { return grouping.groups; }
inline std::optional<Size>& size_in(BySortedIndex& grouping) { return grouping.groups; }
inline std::optional<Size>& size_in(ByOffsets& grouping) { return grouping.length; }

/// Whether a call's result is by group, has the shape of its source, or is by entry. The value is the number of axes
/// that the result gains when grouping by rows.
enum class Towards : int { groups = -1, same = 0, entries = 1 };

/// One allocating call on a `Source`. It fills in the size that the grouping may lack, and allocates the result.
template <class Exec, class Source, class By, Towards To>
class OneScatter {
  static constexpr bool rows = std::same_as<By, ByRows>;
  static constexpr int rank = static_cast<int>(Source::rank) + (rows ? static_cast<int>(To) : 0);
  static_assert(rank >= 1 && rank <= most_scatter_axes, "the entries of padded rows must have rank 2, 3 or 4");

  using Layout = std::conditional_t<std::same_as<typename Source::array_layout, Kokkos::LayoutLeft>, Kokkos::LayoutLeft,
                                    Kokkos::LayoutRight>;

 public:
  template <class T = typename Source::non_const_value_type>
  using Result = Kokkos::View<typename WithRank<T, rank>::Data, Layout, typename Exec::memory_space>;

  OneScatter(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options)
      : exec_(exec), grouping_(completed(exec, array_of_any_rank(source), grouping, options)) {
    if (options.mode != OutputMode::overwrite) {
      refuse("options.mode is combine, but a new View has nothing to combine with; use a Scatter");
    }
    const GroupShape shape = shape_of_groups(device_of(exec), group_request(grouping_));
    std::copy_n(array_of_any_rank(source).extent, most_scatter_axes, extent_);
    if (rows && To == Towards::groups) {
      std::shift_left(extent_ + 1, extent_ + most_scatter_axes, 1);
    } else if (To != Towards::same) {
      if (rows) std::shift_right(extent_ + 1, extent_ + most_scatter_axes, 1);
      extent_[entry_axis(shape, rank, options)] = To == Towards::groups ? shape.groups : shape.length;
    }
  }

  template <class T = typename Source::non_const_value_type>
  Result<T> allocate() const {
    return [&]<std::size_t... Axis>(std::index_sequence<Axis...> /*axes*/) {
      return uninitialized<Result<T>>(exec_, "vicinal::scatter::result", extent_[Axis]...);
    }(std::make_index_sequence<rank>());
  }

  /// Runs the operation with a new output, on scratch of its own.
  Result<> run(const AnyOperation& operation, const Source& source, const ScatterOptions& options,
               const IndicesOut& arg = {}) const {
    using Compiled = CompiledOneCall<Exec>;
    Result<> out = allocate();
    const OneCall call{operation, group_request(grouping_), array_of_any_rank(source), array_of_any_rank(out), options,
                       arg.array};
    const Plan<Exec, Compiled> plan(exec_, {std::max(Compiled::bytes_needed(exec_, call), +Compiled::least_bytes)});
    Compiled::run(exec_, call, Compiled::scratch_of(exec_, plan));
    plan.status().check(exec_);
    return out;
  }

 private:
  /// The size that was left out comes from the source if that shows it, and else from the largest index or offset.
  static By completed(const Exec& exec, const Array& source, By grouping, const ScatterOptions& options) {
    if constexpr (!rows) {
      constexpr bool by_offsets = std::same_as<By, ByOffsets>;
      std::optional<Size>& size = size_in(grouping);
      if (size) return grouping;
      size = 0;
      const GroupRequest request = group_request(grouping);
      if (by_offsets == (To == Towards::entries)) {
        const std::int64_t largest = CompiledScatter<Exec>::largest(exec, request);
        size = by_offsets ? std::max<std::int64_t>(largest, 0) : largest + 1;
      } else {
        size = source.extent[entry_axis(shape_of_groups(device_of(exec), request), rank, options)];
      }
    }
    return grouping;
  }

  const Exec& exec_;
  By grouping_;
  std::int64_t extent_[most_scatter_axes] = {};
};

template <Towards To, class Exec, class Source, class By>
auto scatter_once(const Exec& exec, const AnyOperation& operation, const Source& source, const By& by,
                  const ScatterOptions& options) {
  return OneScatter<Exec, Source, By, To>(exec, source, by, options).run(operation, source, options);
}

}  // namespace vicinal::detail
