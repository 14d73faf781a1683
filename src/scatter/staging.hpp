#pragma once

#include <cstdint>

#include <vicinal/core/hardware/lanes.hpp>

#include "groups.hpp"
#include "stored.hpp"

// A CPU's loops vectorise over contiguous Values. Anything else passes through a buffer, by way of functions that all
// kernels share.
namespace vicinal::detail::scatter {

/// Calls f(way) for ways that do not depend on each other, as one vector. Left to itself, the compiler would unroll the
/// loop and then fail to vectorise it.
template <int N = vector_ways, class F>
VICINAL_INLINE void each_way(const F& f) {
  VICINAL_AS_LOOP
  VICINAL_INDEPENDENT
  for (int way = 0; way < N; ++way) f(way);
}

/// Asks for what follows so many bytes of an array that is read in order. A CPU's own prefetcher falls behind while it
/// is busy with scattered accesses.
VICINAL_INLINE void read_ahead(const void* first, std::int64_t bytes) {
  for (std::int64_t byte = 0; byte < bytes; byte += 64) prefetch(first, stream_bytes_ahead + byte);
}

/// Element k lies at first + stride * k, or with an order at first + stride * (order[k] - origin).
struct Run {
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
    with_stored<Value>(storage, [&, run = *this]<class Stored>(Stored) VICINAL_HOT {
      if (run.order != nullptr) {
        for (int k = 0; k < n; ++k) {
          prefetch(run.first, run.stride * (run.order[k + values_ahead] - run.origin));
          f(k, object_at<Stored>(run.first + run.stride * (run.order[k] - run.origin)));
        }
      } else if (run.stride == sizeof(Stored)) {
        for (int k = 0; k < n; ++k) f(k, reinterpret_cast<Stored*>(run.first)[k]);
      } else {
        for (int k = 0; k < n; ++k) f(k, object_at<Stored>(run.first + run.stride * k));
      }
    });
  }
};

template <class Value>
VICINAL_OUT_OF_LINE void copy_in(const Run& run, int n, Value* buffer) {
  run.each<Value>(n, [=](int k, const auto& stored) VICINAL_HOT { buffer[k] = stored; });
}

template <class Value>
VICINAL_OUT_OF_LINE void copy_out(const Run& run, int n, const Value* buffer) {
  run.each<Value>(n, [=]<class Stored>(int k, Stored& stored) VICINAL_HOT { stored = static_cast<Stored>(buffer[k]); });
}

/// The first n elements of a run, where they are or in `buffer`.
template <class Value>
VICINAL_INLINE const Value* fetch(const Run& run, int n, Value* buffer) {
  if (run.is_plain<Value>()) return reinterpret_cast<const Value*>(run.first);
  copy_in(run, n, buffer);
  return buffer;
}

/// Sets element k of a run to make(k) for k in [0, n), where n is at most Most. make(k) may read that very element.
template <class Value, int Most, class Make>
VICINAL_INLINE void deliver(const Run& run, int n, const Make& make) {
  Value buffer[Most];
  Value* const to = run.is_plain<Value>() ? reinterpret_cast<Value*>(run.first) : buffer;
  if (n < vector_ways) {
    VICINAL_AS_LOOP
    for (int k = 0; k < n % vector_ways; ++k) to[k] = make(k);
  } else {
    // The last vector may overlap the one before, so it is made before that is written.
    Value last[vector_ways];
    each_way([&](int way) VICINAL_HOT { last[way] = make(n - vector_ways + way); });
    for (int k = 0; k < n - vector_ways; k += vector_ways) {
      each_way([&](int way) VICINAL_HOT { to[k + way] = make(k + way); });
    }
    each_way([&](int way) VICINAL_HOT { to[n - vector_ways + way] = last[way]; });
  }
  if (to == buffer) copy_out(run, n, buffer);
}

}  // namespace vicinal::detail::scatter
