#pragma once

#ifdef _OPENMP
#include <omp.h>
#endif

namespace vicinal::lammps {

/// Calls `body(i)` for each i below `count`. The body must not throw.
template <class Body>
void for_each_atom([[maybe_unused]] int threads, int count, const Body& body) {
#ifdef _OPENMP
#pragma omp parallel for num_threads(threads) if (threads > 1)
#endif
  for (int i = 0; i < count; ++i) body(i);
}

/// Calls `body()` while OpenMP's default is this many threads.
template <class Body>
auto with_default_threads([[maybe_unused]] int threads, const Body& body) {
#ifdef _OPENMP
  const int before = omp_get_max_threads();
  omp_set_num_threads(threads);
  const auto result = body();
  omp_set_num_threads(before);
  return result;
#else
  return body();
#endif
}

}  // namespace vicinal::lammps
