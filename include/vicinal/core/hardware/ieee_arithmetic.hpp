#pragma once

// A header whose results depend on exact rounding includes this one.
// A user's file compiles such code only for a device, and nvcc keeps the host's flags away from that.
#if defined(VICINAL_COMPILING_LIBRARY) || defined(__HIP__) || defined(__CUDA__) || defined(SYCL_LANGUAGE_VERSION)
#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__ > 0)
#error "vicinal's kernels need IEEE arithmetic; compile them without -ffast-math"
#endif
#endif
