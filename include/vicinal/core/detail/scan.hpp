#pragma once

#include <cstdint>

#include <vicinal/core/detail/workspace.hpp>
#include <vicinal/core/hardware/launch.hpp>
#include <vicinal/core/hardware/tuning.hpp>

namespace vicinal::detail {

/// An exclusive prefix sum of integers, whose length may be known only on the device. Kokkos's own scan borrows the
/// instance's scratch, which a later, larger call frees under a captured graph.
///
/// A Sequence has a type Value, size(), read(k) for k < size(), and write(k, sum before k) for k <= size(). It may
/// write where it reads.
class Scan {
 public:
  Scan() = default;
  Scan(Arena& memory, std::int64_t capacity, bool warp)
      : most_blocks_(blocks(capacity, most_even_tasks(warp))), sums_(memory.take<std::int64_t>(most_blocks_)) {}

  /// `capacity` bounds sequence.size().
  template <class Exec, class Sequence>
  void operator()(const Queue<Exec>& queue, std::int64_t capacity, const Sequence& sequence) const {
    // A few steps of one task take less time than a second launch.
    const int tasks = capacity / granule < 4 ? 1 : blocks(capacity, most_blocks_);
    launch_lanes(queue, "vicinal::scan::sum_blocks", tasks - 1, SumBlocks<Sequence>{{sequence, sums_, tasks}});
    launch_lanes(queue, "vicinal::scan::scan_blocks", tasks, ScanBlocks<Sequence>{{sequence, sums_, tasks}});
  }

  /// The same within a kernel, for a short sequence.
  template <class Lanes, class Sequence>
  VICINAL_INLINE static void on_lanes(const Sequence& sequence) {
    ScanBlocks<Sequence>{{sequence, nullptr, 1}}.template run<Lanes>(0);
  }

  static constexpr int per_thread = 8;
  static constexpr int granule = warp_threads * per_thread;

  template <class Sequence>
  struct Blocks {
    Sequence sequence;
    std::int64_t* sums;
    int tasks;

    VICINAL_INLINE std::int64_t block_size(std::int64_t size) const {
      return blocks_of(size + 1, std::int64_t{tasks} * granule) * granule;
    }
  };

  template <class Sequence>
  struct SumBlocks : Blocks<Sequence> {
    template <class Lanes>
    VICINAL_INLINE void run(std::int64_t task) const {
      const std::int64_t size = this->sequence.size(), block = this->block_size(size);
      if ((task + 1) * block > size) return;  // No block follows.
      typename Sequence::Value sum = 0;
      for (std::int64_t base = task * block; base < (task + 1) * block; base += per_thread * Lanes::threads) {
        VICINAL_UNROLL
        for (int k = 0; k < per_thread; ++k) sum += this->sequence.read(base + (k * Lanes::threads + Lanes::thread()));
      }
      sum = Lanes::sum(sum);
      if (Lanes::thread() == 0) this->sums[task] = sum;
    }
  };

  template <class Sequence>
  struct ScanBlocks : Blocks<Sequence> {
    template <class Lanes>
    VICINAL_INLINE void run(std::int64_t task) const {
      using Value = typename Sequence::Value;
      const std::int64_t size = this->sequence.size(), block = this->block_size(size);
      const std::int64_t end = Kokkos::min((task + 1) * block, size + 1);
      if (task * block >= end) return;

      Value carry = 0;
      for (int b = Lanes::thread(); b < task; b += Lanes::threads) carry += static_cast<Value>(this->sums[b]);
      carry = Lanes::sum(carry);

      for (std::int64_t base = task * block; base < end; base += per_thread * Lanes::threads) {
        const std::int64_t first = base + per_thread * Lanes::thread();
        Value values[per_thread], mine = 0;
        VICINAL_UNROLL
        for (int k = 0; k < per_thread; ++k) mine += values[k] = first + k < size ? this->sequence.read(first + k) : 0;
        Value sum = carry + Lanes::running_sum(mine) - mine;
        carry += Lanes::sum(mine);
        VICINAL_UNROLL
        for (int k = 0; k < per_thread; ++k) {
          if (first + k <= size) this->sequence.write(first + k, sum);
          sum += values[k];
        }
      }
    }
  };

 private:
  static int blocks(std::int64_t capacity, int most) {
    return static_cast<int>(Kokkos::min<std::int64_t>(blocks_of(capacity + 1, granule), most));
  }

  int most_blocks_ = 1;
  std::int64_t* sums_ = nullptr;
};

}  // namespace vicinal::detail
