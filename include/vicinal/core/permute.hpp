#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <vicinal/core/array.hpp>
#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/core/detail/plan.hpp>

namespace vicinal {

/// A View of rank 1 or more, of any values that can be copied as bytes.
template <class V>
concept PermutableView =
    Kokkos::is_view_v<V> && (V::rank >= 1) && std::is_trivially_copy_constructible_v<typename V::non_const_value_type>;

/// A View that can take the rows of `From`.
template <class V, class From>
concept PermutedViewOf = WritableView<V> && std::same_as<typename V::value_type, typename From::non_const_value_type> &&
                         (static_cast<int>(V::rank) == static_cast<int>(From::rank));

namespace detail {

template <class Exec>
struct CompiledPermute {
  struct Capacity {};
  static constexpr const char* label = "vicinal::permute::workspace";

  static void lay_out(Arena& /*memory*/, const Capacity& /*capacity*/) {}
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);
  static void run(const Exec& exec, const Array& permutation, const Array& from, const Array& to, const Status& status);
};

}  // namespace detail

/// Enqueues to(k, ...) = from(permutation(k), ...). The two have one shape and any layouts, and must not overlap. An
/// entry out of range gives a row of zero bytes and Fault::bad_permutation in `status`, which is that of a SpatialSort
/// or a Permute. Does not allocate or synchronise, so it can be captured.
template <ExecutionSpace Exec, PermutableView From, PermutedViewOf<From> To>
void permute(const Exec& exec, const IntegersIn& permutation, const From& from, const To& to, const Status& status) {
  detail::CompiledPermute<Exec>::run(exec, permutation.array, detail::array_of_any_rank(from),
                                     detail::array_of_any_rank(to), status);
}

/// A plan for permutations that do not come from a SpatialSort. It holds only a status.
template <ExecutionSpace Exec>
class Permute : public detail::Plan<Exec, detail::CompiledPermute<Exec>> {
  using Base = detail::Plan<Exec, detail::CompiledPermute<Exec>>;

 public:
  using Base::Base;
  /// Allocates the status on the device of `exec`, and synchronises.
  explicit Permute(const Exec& exec) : Base(exec, {}) {}

  /// permute(), with this plan's status.
  template <PermutableView From, PermutedViewOf<From> To>
  void operator()(const Exec& exec, const IntegersIn& permutation, const From& from, const To& to) const {
    detail::check_same_device(detail::device_of(exec), workspace_of(*this).device());
    permute(exec, permutation, from, to, this->status());
  }
};

/// The rows of `from` in the order of `permutation`, in a new View. It has LayoutLeft if `from` has, and else
/// LayoutRight. Allocates, synchronises `exec`, and throws on any fault.
template <ExecutionSpace Exec, PermutableView From>
auto permute(const Exec& exec, const IntegersIn& permutation, const From& from) {
  using Layout = std::conditional_t<std::same_as<typename From::array_layout, Kokkos::LayoutLeft>, Kokkos::LayoutLeft,
                                    Kokkos::LayoutRight>;
  using To = Kokkos::View<typename From::non_const_data_type, Layout, typename Exec::memory_space>;
  const auto allocate = [&]<std::size_t... Axis>(std::index_sequence<Axis...> /*axes*/) {
    return detail::uninitialized<To>(exec, "vicinal::permute::result", from.extent(Axis)...);
  };
  To to = allocate(std::make_index_sequence<static_cast<std::size_t>(To::rank_dynamic)>());
  const Permute<Exec> plan(exec);
  plan(exec, permutation, from, to);
  plan.status().check(exec);
  return to;
}

}  // namespace vicinal
