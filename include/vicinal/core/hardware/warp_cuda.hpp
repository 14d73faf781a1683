#pragma once

#include <cstdint>
#include <type_traits>

#define VICINAL_WARP __device__ __forceinline__
#define VICINAL_WARP_CALL inline __device__ __noinline__

namespace vicinal::detail {

/// The instructions of a CUDA warp, on which WarpLanes are built. A team's warps lie along y.
struct Warp {
  static constexpr unsigned all = 0xffffffffU;
  static constexpr bool reduces_words = __CUDA_ARCH__ >= 800;

  VICINAL_WARP static int thread() { return static_cast<int>(threadIdx.x); }
  VICINAL_WARP static void sync() { __syncwarp(); }
  VICINAL_WARP static void sync_team() { __syncthreads(); }
  VICINAL_WARP static bool any(bool flag) { return __any_sync(all, flag); }
  VICINAL_WARP static unsigned ballot(bool flag) { return __ballot_sync(all, flag); }
  VICINAL_WARP static unsigned equal_to(std::int64_t value) { return __match_any_sync(all, value); }
  VICINAL_WARP static int count(unsigned bits) { return __popc(bits); }
  VICINAL_WARP static unsigned funnel_shift(unsigned high, unsigned low, int count) {
    return __funnelshift_l(low, high, count);
  }

  template <class T>
  VICINAL_WARP static T shuffle(T value, int from) {
    return __shfl_sync(all, value, from);
  }
  /// Adds the value of the thread that is `distance` below, if there is one.
  template <class T>
  VICINAL_WARP static T add_from_below(T value, int distance) {
    if constexpr (std::is_integral_v<T> && sizeof(T) == 4) {  // The shuffle tells for free whether there is.
      asm volatile("{.reg .pred p; .reg .b32 t; shfl.sync.up.b32 t|p, %0, %1, 0, -1; @p add.u32 %0, %0, t;}"
                   : "+r"(value)
                   : "r"(distance));
      return value;
    } else {
      const T other = __shfl_up_sync(all, value, distance);
      return thread() >= distance ? value + other : value;
    }
  }
  /// Only the threads `among` take part.
  template <class T>
  VICINAL_WARP static T shuffle_xor(T value, int flip, unsigned among = all) {
    return __shfl_xor_sync(among, value, flip);
  }

  template <class T>
  VICINAL_WARP static T min(T a, T b) {
    return ::min(a, b);
  }
  template <class T>
  VICINAL_WARP static T max(T a, T b) {
    return ::max(a, b);
  }

  // These exist only if the warp reduces_words.
  template <class Word>
  VICINAL_WARP static Word reduce_add(Word value) {
    return __reduce_add_sync(all, value);
  }
  template <class Word>
  VICINAL_WARP static Word reduce_min(Word value) {
    return __reduce_min_sync(all, value);
  }
  template <class Word>
  VICINAL_WARP static Word reduce_max(Word value) {
    return __reduce_max_sync(all, value);
  }
  template <class Word>
  VICINAL_WARP static Word reduce_or(Word value) {
    return __reduce_or_sync(all, value);
  }
};

}  // namespace vicinal::detail
