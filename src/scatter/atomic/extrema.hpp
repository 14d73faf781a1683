#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include "../groups.hpp"
#include "../stored.hpp"

// The accumulators of minima and maxima, with the interface that accumulate.hpp describes. Each element becomes an
// integer key, and the largest key of a bucket identifies the winning entry. The result is then read from the source,
// so it has exactly the bits that a Scatter gives.
namespace vicinal::detail::scatter {

/// For a 32-bit value, the key has the value's score in its high half and the complement of its entry number in the low
/// half, so that the first of equal values wins. A 64-bit value needs two passes: the first finds the best score of
/// each bucket, and the second the first entry that has it.
struct LargestKeys {
  using Term = std::uint64_t;

  Storage storage;
  bool minimum;
  std::uint64_t* keys;
  const std::uint64_t* best_scores = nullptr;  ///< For the second pass.

  template <class F>
  VICINAL_INLINE void with_source(const F& f) const {
    if (holds_integers(storage)) return with_stored<std::int64_t>(storage, f);
    storage == Storage::float32 ? f(float{}) : f(double{});
  }

  /// Few keys are a new maximum, so a plain load saves most atomics. A stale load only causes a needless atomic.
  VICINAL_INLINE std::uint64_t look_up(std::int64_t bucket) const {
    return (best_scores != nullptr ? best_scores : keys)[bucket];
  }

  template <class Source>
  VICINAL_INLINE std::uint64_t term(Source value, std::uint64_t best, std::int64_t entry) const {
    const Position earliness = ~static_cast<Position>(entry);
    std::uint64_t key = 0;
    if constexpr (sizeof(Source) == 4) {
      key = std::uint64_t{score<std::uint32_t>(value)} << 32 | earliness;
    } else {
      key = score<std::uint64_t>(value);
      if (best_scores != nullptr) return key == best ? earliness : 0;
    }
    return key > best ? key : 0;
  }

  VICINAL_INLINE static std::uint64_t merge(std::uint64_t a, std::uint64_t b) { return a < b ? b : a; }
  VICINAL_INLINE void add(std::int64_t bucket, std::uint64_t key) const { keys[bucket] = merge(keys[bucket], key); }
  VICINAL_INLINE void add_atomically(std::int64_t bucket, std::uint64_t key) const {
    Kokkos::atomic_max(keys + bucket, key);
  }

  /// The number of the winning entry, or no_position if the bucket is empty.
  VICINAL_INLINE Position winner(std::int64_t bucket) const { return ~static_cast<Position>(keys[bucket]); }

 private:
  /// An unsigned integer that is larger for a better value. NaN is the best, and the two zeros are equal.
  template <class Bits, class Source>
  VICINAL_INLINE Bits score(Source value) const {
    constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
    const auto bits = Kokkos::bit_cast<Bits>(static_cast<Source>(value + 0));
    const Bits rising = std::is_floating_point_v<Source> && bits >= sign ? ~bits : bits ^ sign;
    return is_nan(value) ? ~Bits{0} : minimum ? ~rising : rising;
  }
};

}  // namespace vicinal::detail::scatter
