#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

// The inputs of the scatter benchmarks. Each element is a hash of its position, so the device makes them in place, and
// the host can work out any of them again.
namespace vicinal::perf {

enum class IndexOrder {
  random,  ///< Drawn uniformly.
  sorted,  ///< Those, sorted.
  skewed,  ///< floor(groups * u^8) for uniform u, sorted.
  cyclic,  ///< The entry's position modulo the groups.
};

struct ScatterShape {
  std::int64_t entries, features, groups;
  IndexOrder order;
  bool layout_left = false;

  bool is_sorted() const { return order == IndexOrder::sorted || order == IndexOrder::skewed; }
};

enum class Stream : std::uint8_t { index, source, table, noise };

/// In [0, 1), by SplitMix64.
KOKKOS_INLINE_FUNCTION double hashed_uniform(Stream stream, std::int64_t position) {
  std::uint64_t z = (4 * static_cast<std::uint64_t>(position) + static_cast<std::uint64_t>(stream) + 1);
  z *= 0x9e3779b97f4a7c15U;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
  z = (z ^ z >> 27) * 0x94d049bb133111ebU;
  return static_cast<double>(static_cast<std::int64_t>((z ^ z >> 31) >> 11)) * 0x1p-53;
}

/// In [-1, 1].
template <class T>
KOKKOS_FUNCTION T hashed_value(Stream stream, std::int64_t position) {
  return static_cast<T>(static_cast<float>(2 * hashed_uniform(stream, position) - 1));
}

template <class T>
struct DrawValues {
  T* values;
  Stream stream;

  KOKKOS_FUNCTION void operator()(std::int64_t k) const { values[k] = hashed_value<T>(stream, k); }
};

/// Writes an index that stays unsorted, or else counts each group in the offset after its own.
struct DrawIndex {
  ScatterShape shape;
  std::int64_t *index, *offsets;

  KOKKOS_FUNCTION void operator()(std::int64_t e) const {
    double u = hashed_uniform(Stream::index, e);
    for (int k = 0; k < 3 && shape.order == IndexOrder::skewed; ++k) u *= u;
    const auto drawn = static_cast<std::int64_t>(static_cast<double>(shape.groups) * u);
    if (offsets != nullptr) {
      Kokkos::atomic_inc(&offsets[drawn + 1]);
    } else {
      index[e] = shape.order == IndexOrder::cyclic ? e % shape.groups : drawn;
    }
  }
};

struct CountsToOffsets {
  std::int64_t* offsets;

  KOKKOS_FUNCTION void operator()(std::int64_t g, std::int64_t& sum, bool last_pass) const {
    sum += offsets[g];
    if (last_pass) offsets[g] = sum;
  }
};

struct OffsetsToIndex {
  static constexpr std::int64_t run = 32;  // Entries that share one binary search.
  ScatterShape shape;
  std::int64_t *index, *offsets;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t first = item * run;
    std::int64_t g = 0;
    for (std::int64_t end = shape.groups; end - g > 1;) {
      const std::int64_t middle = (g + end) / 2;
      (offsets[middle] <= first ? g : end) = middle;
    }
    for (std::int64_t e = first; e < first + run && e < shape.entries; ++e) {
      while (offsets[g + 1] <= e) ++g;
      index[e] = g;
    }
  }
};

template <class Exec>
using ItemRange = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;

/// `offsets` holds groups + 1 zeros if the shape is sorted, and is null otherwise.
template <class Exec>
void draw_index(const Exec& exec, const ScatterShape& shape, std::int64_t* index, std::int64_t* offsets) {
  using Range = ItemRange<Exec>;
  Kokkos::parallel_for("vicinal::perf::draw_index", Range(exec, 0, shape.entries), DrawIndex{shape, index, offsets});
  if (offsets == nullptr) return;
  Kokkos::parallel_scan("vicinal::perf::offsets", Range(exec, 0, shape.groups + 1), CountsToOffsets{offsets});
  Kokkos::parallel_for("vicinal::perf::sorted_index", Range(exec, 0, shape.entries / OffsetsToIndex::run + 1),
                       OffsetsToIndex{shape, index, offsets});
}

template <class Exec, class View>
void draw_values(const Exec& exec, Stream stream, const View& view) {
  Kokkos::parallel_for("vicinal::perf::draw_values", ItemRange<Exec>(exec, 0, static_cast<std::int64_t>(view.size())),
                       DrawValues<typename View::value_type>{view.data(), stream});
}

}  // namespace vicinal::perf
