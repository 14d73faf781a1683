#pragma once

#include <cstdint>
#include <type_traits>

#include <vicinal/core/detail/lanes_portable.hpp>

#define VICINAL_WARP __device__ __forceinline__

namespace vicinal::detail {

/// The 32 threads of a CUDA warp, which is the whole of its block.
struct WarpLanes : ElementPerThread {
  static constexpr int threads = 32;
  static constexpr int width = 32;
  static constexpr unsigned all = 0xffffffffU;

  VICINAL_WARP static int thread() { return static_cast<int>(threadIdx.x); }
  VICINAL_WARP static void sync() { __syncwarp(); }
  VICINAL_WARP static bool any_thread(bool flag) { return __any_sync(all, flag); }

  VICINAL_WARP static Tally tally(bool flag) {
    const Ballot ballot = vote(flag);
    return {before(ballot), count(ballot)};
  }

  template <class T>
  VICINAL_WARP static T sum(T value) {
#if __CUDA_ARCH__ >= 800
    if constexpr (std::is_same_v<T, int>) return __reduce_add_sync(all, value);
#endif
    return reduce(value, [](T a, T b) { return a + b; });
  }
  template <class T>
  VICINAL_WARP static T running_sum(T value) {
    VICINAL_UNROLL
    for (int distance = 1; distance < threads; distance *= 2) {
      const T other = __shfl_up_sync(all, value, distance);
      if (thread() >= distance) value += other;
    }
    return value;
  }
  template <class T>
  VICINAL_WARP static T least(T value) {
    return reduce(value, [](T a, T b) { return ::min(a, b); });
  }
  template <class T>
  VICINAL_WARP static T greatest(T value) {
    return reduce(value, [](T a, T b) { return ::max(a, b); });
  }

  struct Ballot {
    unsigned bits;
    bool mine;
  };

  VICINAL_WARP static Mask first(int count) { return thread() < count; }
  VICINAL_WARP static bool any(Mask mask) { return any_thread(mask); }
  VICINAL_WARP static int total(Int value) { return sum(value); }
  VICINAL_WARP static Ballot vote(Mask mask) { return {__ballot_sync(all, mask), mask}; }
  VICINAL_WARP static int count(Ballot ballot) { return __popc(ballot.bits); }

  template <class T>
  VICINAL_WARP static void compress(Ballot ballot, T value, T* to) {
    T* const place = to + before(ballot);
    if (ballot.mine) *place = value;
  }
  VICINAL_WARP static void compress_positions(Ballot ballot, int at, std::uint16_t* to) {
    compress(ballot, static_cast<std::uint16_t>(at), to);
  }

  /// Walks over up to 32 ranges laid end to end, so that short ranges share a pack. Each thread keeps one range.
  class Walk {
   public:
    VICINAL_WARP void start(const int* begin, const int* size, int ranges) {
      const int mine = thread() < ranges ? size[thread()] : 0;
      end_ = running_sum(static_cast<unsigned>(mine));
      shift_ = mine > 0 ? static_cast<unsigned>(begin[thread()]) - (end_ - mine) : 0;
      total_ = __shfl_sync(all, end_, threads - 1);
      done_ = 0;
    }
    VICINAL_WARP bool finished() const { return done_ >= total_; }
    VICINAL_WARP Strip<Mask> peek(int ahead) const {
      const unsigned wanted = done_ + ahead * width + thread();
      const unsigned position = ::min(wanted, total_ - 1);
      int range = 0;
      VICINAL_UNROLL
      for (int step = threads / 2; step > 0; step /= 2) {
        if (__shfl_sync(all, end_, range + step - 1) <= position) range += step;
      }
      return {range, static_cast<int>(position + __shfl_sync(all, shift_, range)), wanted < total_};
    }
    VICINAL_WARP void advance() { done_ += width; }

   private:
    unsigned end_ = 0, shift_ = 0, total_ = 0, done_ = 0;
  };

 private:
  VICINAL_WARP static int before(Ballot ballot) { return __popc(ballot.bits & ((1U << thread()) - 1)); }

  template <class T, class Combine>
  VICINAL_WARP static T reduce(T value, Combine combine) {
    VICINAL_UNROLL
    for (int distance = threads / 2; distance > 0; distance /= 2) {
      value = combine(value, __shfl_xor_sync(all, value, distance));
    }
    return value;
  }
};

}  // namespace vicinal::detail
