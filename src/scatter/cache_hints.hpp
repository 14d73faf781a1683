#pragma once

#include <Kokkos_Core.hpp>

#include <type_traits>

#include "stored.hpp"

// Loads and stores that tell a GPU's cache what to keep. Elsewhere they are plain.
namespace vicinal::detail::scatter {

#ifdef __CUDA_ARCH__
template <int Bytes>
using CudaWord =
    std::conditional_t<Bytes == 2, short,
                       std::conditional_t<Bytes == 4, int, std::conditional_t<Bytes == 8, long long, int4>>>;
#endif

/// This and the next are for memory that is used once, which the cache should drop first.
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
  object_at<T>(address) = value;
#endif
}

}  // namespace vicinal::detail::scatter
