#pragma once

#include <cstdint>

#include <vicinal/geometry/detail/grid.hpp>

namespace vicinal::detail {

/// Gives each occupied bin of one system a bucket, out of a number that depends only on the system's points. Each size
/// class counts as a system here. Where the whole grid fits, a bin's number is its bucket. Otherwise the buckets are a hash table, so empty space costs nothing.
///
/// Which bucket a bin gets then depends on timing, but no result depends on the bucket.
class BinTable {
 public:
  /// The first bucket of a system. There is always one more than its points can fill, which ends every probe.
  VICINAL_INLINE static std::int64_t first_bucket(std::int64_t first_point, std::int64_t system) {
    return first_point + first_point / 3 + 2 * system;
  }

  /// `keys` has an entry for each bucket, which is 0 until a bin claims it.
  VICINAL_INLINE BinTable(const Grid& grid, std::uint64_t* keys, std::int64_t system, int first_point, int end_point)
      : keys_(keys),
        first_(static_cast<int>(first_bucket(first_point, system))),
        size_(static_cast<int>(first_bucket(end_point, system + 1)) - first_),
        hashed_(grid.bin_count() > static_cast<std::uint64_t>(size_)) {
    if (!hashed_) size_ = static_cast<int>(grid.bin_count());
  }

  VICINAL_INLINE int end_bucket() const { return first_ + size_; }

  VICINAL_INLINE int insert(const Grid& grid, const Shift& bin) const {
    return probe(grid, bin, [&](int bucket, std::uint64_t key) {
      const std::uint64_t owner = Kokkos::atomic_load(&keys_[bucket]);
      return owner != 0 ? owner : Kokkos::atomic_compare_exchange(&keys_[bucket], std::uint64_t{0}, key);
    });
  }

  /// The bucket of a bin, or an empty bucket if the bin holds no point.
  VICINAL_INLINE int find(const Grid& grid, const Shift& bin) const {
    return probe(grid, bin, [&](int bucket, std::uint64_t /*key*/) { return keys_[bucket]; });
  }

  VICINAL_INLINE std::uint64_t bin_in(int bucket) const {
    return hashed_ ? keys_[bucket] - 1 : static_cast<std::uint64_t>(bucket - first_);
  }

 private:
  /// Tries buckets until owner(bucket, key) is 0 or the bin's key. The first is the bin's place in a small grid that
  /// repeats, which keeps the bins of a droplet together in memory. The rest are pseudo-random.
  template <class Owner>
  VICINAL_INLINE int probe(const Grid& grid, const Shift& bin, const Owner& owner) const {
    const std::uint64_t key = grid.number_of(bin) + 1;
    if (!hashed_) return first_ + static_cast<int>(key - 1);

    const int all_bits = static_cast<int>(Kokkos::Experimental::bit_width_builtin(unsigned(size_))) - 1,
              bits = all_bits / 3;
    const auto low = [](int value, int count) { return value & ((1 << count) - 1); };
    int bucket = (low(bin[2], all_bits - 2 * bits) << bits | low(bin[1], bits)) << bits | low(bin[0], bits);
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15U;
    for (std::uint64_t state = key * golden;; state += 0xda942042e4dd58b5U) {
      const std::uint64_t found = owner(first_ + bucket, key);
      if (found == 0 || found == key) return first_ + bucket;
      bucket = static_cast<int>(((state ^ state >> 32) * golden >> 32) * unsigned(size_) >> 32);
    }
  }

  std::uint64_t* keys_;
  int first_;
  int size_;
  bool hashed_;
};

}  // namespace vicinal::detail
