#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>

#include "../core/pools.hpp"
#include "atomic_kernels.hpp"

// A GPU's scattered sums are bound by the atomics that its cache can do. So each pool of warps keeps sums of its own
// for a part of the output, and adds those at the end, in order.
#ifdef VICINAL_HAS_POOLS
namespace vicinal::detail::scatter {

/// Of every eight lines of the output the table has the first few, for as far as it reaches. So its share of the
/// atomics is much the same for any smooth spread of the index.
struct TabledLines {
  static constexpr int line = PoolTable::line_bytes, period = 8 * line;
  int kept;  ///< The bytes of a period that the table has.

  /// A table on several multiprocessors does half as many atomics as the cache, so it should not take more.
  static TabledLines for_span(std::int64_t span) { return {3 * span <= 8 * pool_block_bytes ? period : 3 * line}; }

  std::int64_t table_bytes(std::int64_t span) const {
    return kept == period ? std::min<std::int64_t>(span, pool_block_bytes) : blocks_of(span, period) * kept;
  }

  /// Or INT64_MAX.
  VICINAL_INLINE std::int64_t to_table(std::uint64_t offset) const {
    const auto within = static_cast<int>(offset % period);
    return within < kept ? static_cast<std::int64_t>(offset / period) * kept + within : INT64_MAX;
  }

  VICINAL_INLINE int from_table(int offset) const { return offset / kept * period + offset % kept; }
};

template <class Add>
struct AddByTable : Add {
  using Values = Pack<typename Add::Value, 1>;

  char* out;
  TabledLines lines;
  PoolTable table;

  VICINAL_INLINE void atomically([[maybe_unused]] Values& target, [[maybe_unused]] const Values& values,
                                 [[maybe_unused]] std::int64_t group) const {
#ifdef __CUDA_ARCH__
    const std::int64_t offset = lines.to_table(reinterpret_cast<char*>(&target) - out);
    if (offset >= table.bytes() || !table.try_add(static_cast<int>(offset), values.at[0]))
      Add::atomically(target, values, group);
#endif
  }
};

template <class Add>
struct SumByTables {
  using Sum = typename Add::Value;

  Box box;
  ScatterAtomically<AddByTable<Add>, 1> body;

  VICINAL_INLINE const PoolTable& table() const { return body.combine.table; }

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t tile) const {
    box.each_strand<Lanes>(static_cast<Position>(tile),
                           [&](const Strand& strand) VICINAL_HOT { body.template run<Lanes>(strand); });
  }

  VICINAL_INLINE void drain(int offset, Sum sum) const {
    Kokkos::atomic_add(&object_at<Sum>(body.combine.out + body.combine.lines.from_table(offset)), sum);
  }
};

/// Enqueues the sum if tables pay for it, and says whether.
template <class Add>
bool try_tables(const Kokkos::Cuda& exec, const char* label, const Box& box, const ScatterAtomically<Add, 1>& plain,
                const Tensor& out) {
  std::int64_t elements = 1, results = 1, span = bytes_of(out.storage);
  for (const std::int64_t extent : box.extent) elements *= extent;
  for (int r = 0; r < out.rank; ++r) {
    results *= out.extent[r];
    span += (out.extent[r] - 1) * out.stride[r];
  }
  if (results == 0) return false;
  const TabledLines lines = TabledLines::for_span(span);
  const PoolTable table(lines.table_bytes(span));
  if (!tables_pay(elements, results, span / table.bytes())) return false;
  const SumByTables<Add> kernel{box,
                                {plain.targets, plain.source, {plain.combine, out.data, lines, table}, plain.neighbor}};
  return launch_pools(exec, label, box.tile_count(), kernel);
}

template <class... Adds>
void allow_tables(const Kokkos::Cuda& exec) {
  (allow_pools<SumByTables<Adds>>(exec), ...);
}

}  // namespace vicinal::detail::scatter
#endif
