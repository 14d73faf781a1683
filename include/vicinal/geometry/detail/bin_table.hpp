#pragma once

#include <cstdint>

#include <vicinal/geometry/detail/grid.hpp>

namespace vicinal::detail {

/// Gives each occupied bin of one system a bucket, out of a number that depends only on the system's points. Each size
/// class counts as a system here. Where the whole grid fits, a bin's number is its bucket. Otherwise the buckets are a
/// hash table, so empty space costs nothing.
///
/// Which bucket a bin gets then depends on timing, but no result depends on the bucket.
class BinTable {
 public:
  /// The first bucket of a system. There is always one more than its points can fill, which ends every probe.
  VICINAL_INLINE static std::int64_t first_bucket(std::int64_t first_point, std::int64_t system) {
    return first_point + first_point / 4 + 2 * system;
  }

  /// A table with its buckets, or some of them, between those two.
  VICINAL_INLINE BinTable(const Grid& grid, int first, int end)
      : first_(first), hashed_size_(grid.bin_count() > static_cast<std::uint64_t>(end - first) ? end - first : 0) {}

  VICINAL_INLINE int end_bucket(const Grid& grid) const {
    return first_ + (hashed_size_ > 0 ? hashed_size_ : static_cast<int>(grid.bin_count()));
  }

  /// `keys` has an entry for each bucket of all tables, which is 0 until a bin claims it.
  VICINAL_INLINE int insert(std::uint64_t* keys, const Grid& grid, const Shift& bin) const {
    return probe(grid, bin, [&](int bucket, std::uint64_t key) {
      const std::uint64_t owner = Kokkos::atomic_load(&keys[bucket]);
      return owner != 0 ? owner : Kokkos::atomic_compare_exchange(&keys[bucket], std::uint64_t{0}, key);
    });
  }

  /// The bucket of a bin, or an empty bucket if the bin holds no point.
  VICINAL_INLINE int find(const std::uint64_t* keys, const Grid& grid, const Shift& bin) const {
    return probe(grid, bin, [&](int bucket, std::uint64_t /*key*/) { return keys[bucket]; });
  }

  VICINAL_INLINE std::uint64_t bin_in(const std::uint64_t* keys, int bucket) const {
    return hashed_size_ > 0 ? keys[bucket] - 1 : static_cast<std::uint64_t>(bucket - first_);
  }

 private:
  /// Tries buckets until owner(bucket, key) is 0 or the bin's key. The first is the bin's place in a small grid that
  /// repeats, which keeps the bins of a droplet together in memory. The rest are pseudo-random.
  template <class Owner>
  VICINAL_INLINE int probe(const Grid& grid, const Shift& bin, const Owner& owner) const {
    const std::uint64_t key = grid.number_of(bin) + 1;
    if (hashed_size_ == 0) return first_ + static_cast<int>(key - 1);

    const int all_bits = static_cast<int>(Kokkos::Experimental::bit_width_builtin(unsigned(hashed_size_))) - 1,
              bits = all_bits / 3;
    const auto low = [](int value, int count) { return value & ((1 << count) - 1); };
    int bucket = (low(bin[2], all_bits - 2 * bits) << bits | low(bin[1], bits)) << bits | low(bin[0], bits);
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15U;
    for (std::uint64_t state = key * golden;; state += 0xda942042e4dd58b5U) {
      const std::uint64_t found = owner(first_ + bucket, key);
      if (found == 0 || found == key) return first_ + bucket;
      bucket = static_cast<int>(((state ^ state >> 32) * golden >> 32) * unsigned(hashed_size_) >> 32);
    }
  }

  int first_;
  int hashed_size_;  // 0 where the whole grid fits.
};

}  // namespace vicinal::detail
