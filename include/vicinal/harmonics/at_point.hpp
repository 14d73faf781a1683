#pragma once

#include <concepts>

#include <vicinal/harmonics/options.hpp>

// The harmonics of one vector, for use inside a kernel or on the host. LMax is at most 32.
namespace vicinal {

template <int LMax, std::floating_point T>
VICINAL_INLINE void harmonics_at(T x, T y, T z, T (&values)[harmonic_count(LMax)], const HarmonicsOptions& options = {});

template <int LMax, std::floating_point T>
VICINAL_INLINE void harmonics_at(T x, T y, T z, T (&values)[harmonic_count(LMax)],
                                 T (&gradients)[3][harmonic_count(LMax)], const HarmonicsOptions& options = {});

template <int LMax, std::floating_point T>
VICINAL_INLINE void harmonics_at(T x, T y, T z, T (&values)[harmonic_count(LMax)],
                                 T (&gradients)[3][harmonic_count(LMax)], T (&hessians)[3][3][harmonic_count(LMax)],
                                 const HarmonicsOptions& options = {});

}  // namespace vicinal
