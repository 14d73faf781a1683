#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include "stored.hpp"

// Loads and stores that tell a GPU's cache what to keep. Elsewhere they are plain.
namespace vicinal::detail::scatter {

#ifdef __CUDA_ARCH__
template <int Bytes>
using CudaWord = std::conditional_t<Bytes == 2, short, std::conditional_t<Bytes == 4, int, std::conditional_t<Bytes == 8, long long, int4>>>;
#endif

/// This and the next are for memory that is used once, which the cache should drop first.
template <class T>
VICINAL_INLINE T load_once(char* address) {
#ifdef __CUDA_ARCH__
  return Kokkos::bit_cast<T>(__ldcs(reinterpret_cast<const CudaWord<sizeof(T)>*>(address)));
#else
  return object_at<T>(address);
#endif
}

template <class T>
VICINAL_INLINE void store_once(char* address, const T& value) {
#ifdef __CUDA_ARCH__
  __stcs(reinterpret_cast<CudaWord<sizeof(T)>*>(address), Kokkos::bit_cast<CudaWord<sizeof(T)>>(value));
#else
  object_at<T>(address) = value;
#endif
}

/// For an array that is read at random and is larger than the cache. More loads hit if a fixed share of it stays there
/// than if all of it passes through.
class KeptShare {
 public:
  VICINAL_INLINE explicit KeptShare([[maybe_unused]] float share) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm("createpolicy.fractional.L2::evict_normal.L2::evict_first.b64 %0, %1;" : "=l"(policy_) : "f"(share));
#endif
  }

  template <class T>
  VICINAL_INLINE T load(char* address) const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 4) {
      int word;
      asm volatile("ld.global.L2::cache_hint.b32 %0, [%1], %2;" : "=r"(word) : "l"(address), "l"(policy_));
      return Kokkos::bit_cast<T>(word);
    } else
#endif
      return object_at<T>(address);
  }

 private:
  std::uint64_t policy_ = 0;
};

}  // namespace vicinal::detail::scatter
