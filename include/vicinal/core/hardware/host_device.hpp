#pragma once

// As KOKKOS_FUNCTION, for headers that the file readers use without Kokkos.
#if defined(__CUDACC__) || defined(__HIP__)
#define VICINAL_HOST_DEVICE __host__ __device__
#else
#define VICINAL_HOST_DEVICE
#endif
