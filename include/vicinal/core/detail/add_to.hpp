#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <type_traits>

#include <vicinal/core/hardware/macros.hpp>

// Sums of the user's own types.
namespace vicinal::detail {

template <class T>
inline constexpr bool is_kokkos_array = false;
template <class T, std::size_t N>
inline constexpr bool is_kokkos_array<Kokkos::Array<T, N>> = true;

template <class T>
inline constexpr bool is_summable = !std::is_same_v<T, bool> && requires(T& sum, const T& term) { sum += term; };
template <class T, std::size_t N>
inline constexpr bool is_summable<Kokkos::Array<T, N>> = is_summable<T>;

template <class Value>
VICINAL_INLINE void add_to(Value& sum, const Value& term) {
  if constexpr (is_kokkos_array<Value>) {
    for (std::size_t k = 0; k < Value::size(); ++k) add_to(sum[k], term[k]);
  } else {
    static_assert(!std::is_same_v<Value, bool>, "a sum of bool saturates; use an array of int");
    sum += term;
  }
}

}  // namespace vicinal::detail
