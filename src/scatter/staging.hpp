#pragma once

#include <cstdint>

#include <vicinal/core/hardware/lanes.hpp>

#include "groups.hpp"
#include "stored.hpp"

// A CPU's loops vectorise only over contiguous values of the type that they compute in. Values that are strided,
// permuted or stored in another type are copied through a buffer, by calls that all kernels share.
namespace vicinal::detail::scatter {

/// Calls f(lane) for N independent lanes, as one SIMD operation. Without the pragmas, the compiler would unroll the
/// loop and then fail to vectorise it.
template <int N = simd_lanes, class F>
VICINAL_INLINE void each_simd_lane(const F& f) {
  VICINAL_AS_LOOP
  VICINAL_INDEPENDENT
  for (int lane = 0; lane < N; ++lane) f(lane);
}

/// Prefetches `bytes` at a fixed distance past `first`, in an array that is read in order. A CPU's own prefetcher falls
/// behind while it is busy with scattered accesses.
VICINAL_INLINE void read_ahead(const void* first, std::int64_t bytes) {
  for (std::int64_t byte = 0; byte < bytes; byte += 64) prefetch(first, stream_bytes_ahead + byte);
}

/// Some elements of a caller's array. Element k lies at first + stride * k, or with an order at first + stride *
/// (order[k] - origin).
struct ArraySlice {
  Storage storage;
  char* first;
  std::int64_t stride;
  const Position* order = nullptr;
  Position origin = 0;

  template <class Value>
  VICINAL_INLINE bool is_plain() const {
    return order == nullptr && stride == sizeof(Value) && bytes_of(storage) == sizeof(Value);
  }

  /// Calls f(k, element) for k in [0, n).
  template <class Value, class F>
  VICINAL_INLINE void each(int n, const F& f) const {
    with_stored<Value>(storage, [&, slice = *this]<class Stored>(Stored) VICINAL_HOT {
      if (slice.order != nullptr) {
        for (int k = 0; k < n; ++k) {
          prefetch(slice.first, slice.stride * (slice.order[k + values_ahead] - slice.origin));
          f(k, object_at<Stored>(slice.first + slice.stride * (slice.order[k] - slice.origin)));
        }
      } else if (slice.stride == sizeof(Stored)) {
        for (int k = 0; k < n; ++k) f(k, reinterpret_cast<Stored*>(slice.first)[k]);
      } else {
        for (int k = 0; k < n; ++k) f(k, object_at<Stored>(slice.first + slice.stride * k));
      }
    });
  }
};

template <class Lanes, class Value>
VICINAL_INLINE void copy_out(const ArraySlice& slice, int n, const Value* buffer) {
  Lanes::call([=, &slice]() VICINAL_HOT {
    slice.each<Value>(
        n, [=]<class Stored>(int k, Stored& stored) VICINAL_HOT { stored = static_cast<Stored>(buffer[k]); });
  });
}

/// The first n elements of a slice as contiguous Values: in place if they are so already, and else copied to `buffer`.
template <class Lanes, class Value>
VICINAL_INLINE const Value* load_slice(const ArraySlice& slice, int n, Value* buffer) {
  if (slice.is_plain<Value>()) return reinterpret_cast<const Value*>(slice.first);
  Lanes::call([=, &slice]() VICINAL_HOT {
    slice.each<Value>(n, [=](int k, const auto& stored) VICINAL_HOT { buffer[k] = stored; });
  });
  return buffer;
}

/// Sets element k of a slice to make(k) for k in [0, n), where n is at most Most. make(k) may read that same element.
template <class Lanes, class Value, int Most, class Make>
VICINAL_INLINE void store_slice(const ArraySlice& slice, int n, const Make& make) {
  Value buffer[Most];
  Value* const to = slice.is_plain<Value>() ? reinterpret_cast<Value*>(slice.first) : buffer;
  if (n < simd_lanes) {
    VICINAL_AS_LOOP
    for (int k = 0; k < n % simd_lanes; ++k) to[k] = make(k);
  } else {
    // The last vector may overlap the one before, so it is computed before anything is written.
    Value last[simd_lanes];
    each_simd_lane([&](int lane) VICINAL_HOT { last[lane] = make(n - simd_lanes + lane); });
    for (int k = 0; k < n - simd_lanes; k += simd_lanes) {
      each_simd_lane([&](int lane) VICINAL_HOT { to[k + lane] = make(k + lane); });
    }
    each_simd_lane([&](int lane) VICINAL_HOT { to[n - simd_lanes + lane] = last[lane]; });
  }
  if (to == buffer) copy_out<Lanes>(slice, n, buffer);
}

}  // namespace vicinal::detail::scatter
