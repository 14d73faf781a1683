#pragma once

#include <cstdint>

#include <vicinal/geometry/detail/grid.hpp>

namespace vicinal::detail {

/// Gives each occupied bin of one system a bucket, out of a number that depends only on the system's points. Where the
/// whole grid fits, a bin's number is its bucket. Otherwise the buckets are a hash table, so empty space costs nothing.
///
/// Which bucket a bin gets then depends on timing, but no result depends on the bucket.
class BinTable {
 public:
  /// The first bucket of a system. There is always one more than its points can fill, which ends every probe.
  VICINAL_INLINE static std::int64_t first_bucket(std::int64_t first_point, std::int64_t system) {
    return first_point + first_point / 3 + 2 * system;
  }

  /// `keys` has an entry for each bucket, which is 0 until a bin claims it.
  VICINAL_INLINE BinTable(const Grid& grid, std::uint64_t* keys, int system, int first_point, int end_point)
      : keys_(keys),
        first_(static_cast<int>(first_bucket(first_point, system))),
        size_(static_cast<int>(first_bucket(end_point, system + 1)) - first_),
        hashed_(grid.bin_count() > static_cast<std::uint64_t>(size_)) {
    if (!hashed_) size_ = static_cast<int>(grid.bin_count());
  }

  VICINAL_INLINE int end_bucket() const { return first_ + size_; }

  VICINAL_INLINE int insert(std::uint64_t bin) const {
    if (!hashed_) return first_ + static_cast<int>(bin);
    for (int bucket = home(bin);; bucket = next(bucket)) {
      std::uint64_t key = Kokkos::atomic_load(&keys_[bucket]);
      if (key == 0) key = Kokkos::atomic_compare_exchange(&keys_[bucket], std::uint64_t{0}, bin + 1);
      if (key == 0 || key == bin + 1) return bucket;
    }
  }

  /// The bucket of a bin, or an empty bucket if the bin holds no point.
  VICINAL_INLINE int find(std::uint64_t bin) const {
    if (!hashed_) return first_ + static_cast<int>(bin);
    int bucket = home(bin);
    while (keys_[bucket] != 0 && keys_[bucket] != bin + 1) bucket = next(bucket);
    return bucket;
  }

  VICINAL_INLINE std::uint64_t bin_in(int bucket) const {
    return hashed_ ? keys_[bucket] - 1 : static_cast<std::uint64_t>(bucket - first_);
  }

 private:
  /// Two rounds of multiplication, since the bins of a lattice form arithmetic progressions that one round keeps.
  VICINAL_INLINE int home(std::uint64_t bin) const {
    std::uint64_t hash = bin * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
    return first_ + static_cast<int>((hash >> 32) * static_cast<std::uint32_t>(size_) >> 32);
  }

  VICINAL_INLINE int next(int bucket) const { return bucket + 1 == end_bucket() ? first_ : bucket + 1; }

  std::uint64_t* keys_;
  int first_;
  int size_;
  bool hashed_;
};

}  // namespace vicinal::detail
