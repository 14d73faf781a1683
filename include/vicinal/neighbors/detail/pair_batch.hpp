#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/hardware/arithmetic.hpp>
#include <vicinal/core/hardware/staged_points.hpp>
#include <vicinal/core/hardware/tuning.hpp>

namespace vicinal::detail {

/// Entries of one row that the library has measured on a CPU, on their way to the user's function. Each quantity has an
/// array of its own, so that both sides can work on whole packs.
template <class Real>
struct PairBatch {
  static constexpr int capacity = 1024, word_bits = 64;
  static constexpr int room = capacity + widest_cpu_pack;  ///< This also keeps the arrays in different sets of a cache.

  int size;
  std::int64_t first_entry;                   ///< The number of the first in its Verlet list.
  std::uint64_t pairs[capacity / word_bits];  ///< A bit for each entry that is a pair.
  alignas(cache_line) Real vector[3][room], square[room];
  alignas(cache_line) Real index[room];  ///< The bits of a WordOf<Real>.

  VICINAL_INLINE int words() const { return (size + word_bits - 1) / word_bits; }
  VICINAL_INLINE int j(std::int64_t k) const { return static_cast<int>(Kokkos::bit_cast<WordOf<Real>>(index[k])); }

  template <class Parts>
  VICINAL_INLINE void set(int k, int j, const Parts& parts, double squared_distance) {
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) vector[a][k] = static_cast<Real>(parts[a]);
    square[k] = static_cast<Real>(squared_distance);
    index[k] = Kokkos::bit_cast<Real>(WordOf<Real>{j});
  }

  /// Makes pairs of the first so many entries.
  VICINAL_INLINE void take_first(int count) {
    size = count;
    first_entry = 0;
    for (int w = 0; w < words(); ++w) pairs[w] = bits_below<std::uint64_t>(count - w * word_bits);
  }

  /// Calls use(j, vector, square, entry) for each pair.
  template <class Use>
  VICINAL_INLINE void each(const Use& use) const {
    for (int w = 0, n = words(); w < n; ++w) {
      for (std::uint64_t bits = pairs[w]; bits != 0; bits &= bits - 1) {
        const std::int64_t k = w * word_bits + lowest_bit(bits);
        use(j(k), Kokkos::Array<Real, 3>{vector[0][k], vector[1][k], vector[2][k]}, square[k], first_entry + k);
      }
    }
  }
};

}  // namespace vicinal::detail
