#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <vicinal/core/hardware/macros.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cuda_pipeline_primitives.h>
#endif

// Loads and stores that tell the hardware how their memory is used. None of them changes a value.
namespace vicinal::detail {

/// Asks for the memory `ahead` bytes past `address` to be brought into a cache. It need not exist.
VICINAL_INLINE void prefetch([[maybe_unused]] const void* address, [[maybe_unused]] std::int64_t ahead = 0) {
  [[maybe_unused]] const std::uintptr_t wanted = reinterpret_cast<std::uintptr_t>(address) + ahead;
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L2 [%0];" ::"l"(wanted));
#elif defined(__GNUC__)
  KOKKOS_IF_ON_HOST((__builtin_prefetch(reinterpret_cast<const void*>(wanted));))  // NOLINT(performance-no-int-to-ptr)
#endif
}

/// The same for the cache that is nearest to a GPU's thread.
VICINAL_INLINE void prefetch_near([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
#endif
}

#ifdef __CUDA_ARCH__
template <int Bytes>
using CudaWord =
    std::conditional_t<Bytes == 2, short,
                       std::conditional_t<Bytes == 4, int, std::conditional_t<Bytes == 8, long long, int4>>>;
#endif

/// This and the next are for memory that is used once, which a GPU's cache should drop first.
template <class T>
VICINAL_INLINE T load_once(const void* address) {
#ifdef __CUDA_ARCH__
  return Kokkos::bit_cast<T>(__ldcs(static_cast<const CudaWord<sizeof(T)>*>(address)));
#else
  return *static_cast<const T*>(address);
#endif
}

template <class T>
VICINAL_INLINE void store_once(char* address, const T& value) {
#ifdef __CUDA_ARCH__
  __stcs(reinterpret_cast<CudaWord<sizeof(T)>*>(address), Kokkos::bit_cast<CudaWord<sizeof(T)>>(value));
#else
  *reinterpret_cast<T*>(address) = value;
#endif
}

/// Sixteen aligned bytes that the kernel does not change, in one load.
VICINAL_INLINE Kokkos::Array<double, 2> load_whole(const double* address) {
#ifdef __CUDA_ARCH__
  const double2 both = __ldg(reinterpret_cast<const double2*>(address));
  return {both.x, both.y};
#else
  Kokkos::Array<double, 2> both;
  std::memcpy(&both, address, sizeof both);
  return both;
#endif
}

/// Starts to copy a number into scratch memory. On a GPU that takes no register, so a whole tile can be on its way.
template <class T>
VICINAL_INLINE void start_copy(T* to, const T* from) {
#ifdef __CUDA_ARCH__
  __pipeline_memcpy_async(to, from, sizeof(T));
#else
  *to = *from;
#endif
}

/// Waits for the copies of all threads.
template <class Lanes>
VICINAL_INLINE void finish_copies() {
#ifdef __CUDA_ARCH__
  __pipeline_commit();
  __pipeline_wait_prior(0);
#endif
  Lanes::sync();
}

/// Raises a maximum that all threads share, and returns false if it is that large already. Looking first keeps a
/// million threads from queueing up. On CUDA, Kokkos would make a loop of this: see each_in_step.
VICINAL_INLINE bool raise_atomically(std::int64_t* largest, std::int64_t value) {
#ifdef __CUDA_ARCH__
  if (__ldcg(largest) >= value) return false;
  atomicMax(reinterpret_cast<long long*>(largest), value);
#else
  if (Kokkos::atomic_load(largest) >= value) return false;
  Kokkos::atomic_max(largest, value);
#endif
  return true;
}

/// For a counter in the scratch of one set of lanes, which several of their threads may raise at once.
VICINAL_INLINE void increment_in_scratch(std::uint32_t* counter) {
#ifdef __CUDA_ARCH__
  atomicAdd(counter, 1U);
#else
  ++*counter;
#endif
}

/// The same for a maximum, for clearing bits, and for replacing a value, whose old one it returns.
VICINAL_INLINE void raise_in_scratch(int* largest, int value) {
#ifdef __CUDA_ARCH__
  atomicMax(largest, value);
#else
  *largest = Kokkos::max(*largest, value);
#endif
}

VICINAL_INLINE void clear_in_scratch(std::uint32_t* word, std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  atomicAnd(word, ~bits);
#else
  *word &= ~bits;
#endif
}

VICINAL_INLINE int exchange_in_scratch(int* place, int value) {
#ifdef __CUDA_ARCH__
  return atomicExch(place, value);
#else
  Kokkos::kokkos_swap(*place, value);
  return value;
#endif
}

/// For a number in global memory. From plain C++, nvcc moves all that leads to the value behind the condition.
template <class T>
VICINAL_INLINE void store_if(bool condition, T* to, T value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 4) {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; @p st.global.b32 [%0], %1;}" ::"l"(__cvta_generic_to_global(to)),
                 "r"(Kokkos::bit_cast<int>(value)), "r"(unsigned{condition}));
  } else {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; @p st.global.b64 [%0], %1;}" ::"l"(__cvta_generic_to_global(to)),
                 "l"(Kokkos::bit_cast<long long>(value)), "r"(unsigned{condition}));
  }
#else
  if (condition) *to = value;
#endif
}

/// A branch here would let nvcc copy the sums of the caller's loop into both of its sides. It then takes them to differ
/// from thread to thread, and guards every vote and branch of the kernel against divergence.
template <class T>
VICINAL_INLINE void store_in_scratch_if(bool condition, T* to, T value) {
#ifdef __CUDA_ARCH__
  asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; @p st.shared.b32 [%0], %1;}" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(to))),
               "r"(Kokkos::bit_cast<unsigned>(value)), "r"(unsigned{condition}));
#else
  if (condition) *to = value;
#endif
}

/// Appends numbers of 16 or 32 bits to a list in scratch memory. From plain C++, nvcc makes a branch of each.
template <class T>
class ScratchAppender {
 public:
#ifdef __CUDA_ARCH__
  VICINAL_INLINE explicit ScratchAppender(T* to) : to_(static_cast<unsigned>(__cvta_generic_to_shared(to))) {}

  VICINAL_INLINE void append_if(std::uint32_t condition, T value) {
    if constexpr (sizeof(T) == 4) {
      asm volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; @p st.shared.b32 [%0], %2; @p add.u32 %0, %0, 4;}"
                   : "+r"(to_)
                   : "r"(condition), "r"(value));
    } else {
      asm volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; @p st.shared.b16 [%0], %2; @p add.u32 %0, %0, 2;}"
                   : "+r"(to_)
                   : "r"(condition), "r"(unsigned{value}));
    }
  }

 private:
  unsigned to_;
#else
  VICINAL_INLINE explicit ScratchAppender(T* to) : to_(to) {}

  VICINAL_INLINE void append_if(std::uint32_t condition, T value) {
    if (condition != 0) *to_++ = value;
  }

 private:
  T* to_;
#endif
};

}  // namespace vicinal::detail
