#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <vicinal/core/array.hpp>
#include <vicinal/core/hardware/macros.hpp>

// Kernels compute with one of three Value types: float, double and int64. How the caller's arrays store them is a
// run-time value, which halves the number of kernels.
namespace vicinal::detail::scatter {

VICINAL_INLINE constexpr int bytes_of(Storage storage) {
  if (storage == Storage::float16 || storage == Storage::bfloat16) return 2;
  return storage == Storage::float32 || storage == Storage::int32 ? 4 : 8;
}

VICINAL_INLINE constexpr bool holds_integers(Storage storage) {
  return storage == Storage::int32 || storage == Storage::int64;
}

template <class Value>
VICINAL_INLINE constexpr bool fits(Storage storage, Value value) {
  return !std::is_integral_v<Value> || storage != Storage::int32 ||
         value == static_cast<Value>(static_cast<std::int32_t>(value));
}

/// Calls f with a value of the type that kernels compute in.
template <class F>
void with_value(Storage storage, const F& f) {
  if (holds_integers(storage)) return f(std::int64_t{});
  storage == Storage::float64 ? f(double{}) : f(float{});
}

/// Calls f with a value of the stored type.
template <class Value, class F>
VICINAL_INLINE void with_stored([[maybe_unused]] Storage storage, const F& f) {
  if constexpr (std::is_same_v<Value, double>) {
    f(double{});
  } else if constexpr (std::is_same_v<Value, float>) {
    storage == Storage::float32 ? f(float{}) : storage == Storage::float16 ? f(Float16{}) : f(BFloat16{});
  } else {
    storage == Storage::int64 ? f(std::int64_t{}) : f(std::int32_t{});
  }
}

template <class T>
VICINAL_INLINE bool is_nan([[maybe_unused]] T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return Kokkos::isnan(value);
  } else {
    return false;
  }
}

/// Neighbouring features that are moved by one instruction.
template <class T, int N>
struct alignas(N * sizeof(T)) Pack {
  T at[N];
};

template <class Value>
inline constexpr int pack_size = 16 / sizeof(Value);

template <class T>
VICINAL_INLINE T& object_at(char* address) {
  return *reinterpret_cast<T*>(address);
}

template <class Value>
VICINAL_INLINE Value load_value(Storage storage, char* address) {
  Value value;
  with_stored<Value>(storage, [&]<class Stored>(Stored) VICINAL_HOT { value = object_at<Stored>(address); });
  return value;
}

template <class Value>
VICINAL_INLINE void store_value(Storage storage, char* address, Value value) {
  with_stored<Value>(
      storage, [&]<class Stored>(Stored) VICINAL_HOT { object_at<Stored>(address) = static_cast<Stored>(value); });
}

/// N equally spaced values of a caller's array, one for each slot of a thread.
template <int N>
struct FewValues {
  Storage storage;
  char* first;
  std::int64_t stride = 0;

  /// Calls use(slot, value) for each.
  template <class Value, class Use>
  VICINAL_INLINE void read(const Use& use) const {
    VICINAL_UNROLL
    for (int slot = 0; slot < N; ++slot) use(slot, load_value<Value>(storage, first + slot * stride));
  }

  /// Sets each to make(slot).
  template <class Value, class Make>
  VICINAL_INLINE void write(const Make& make) const {
    VICINAL_UNROLL
    for (int slot = 0; slot < N; ++slot) store_value<Value>(storage, first + slot * stride, make(slot));
  }
};

}  // namespace vicinal::detail::scatter
