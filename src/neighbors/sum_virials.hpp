#pragma once

#include "edge_rows.hpp"

// Adds the virials of the rows into one for each system, in a fixed order. The first kernel sums whole blocks of 1024
// rows. The second gives each system the blocks that lie inside it, and the rows at either end. A task takes one
// component of the tensor, for one block or system.
namespace vicinal::detail {

/// For each part of the tensor, the virial of each row, and then of each whole block of rows.
struct RowVirials {
  static constexpr int block = 1024;

  double* values = nullptr;
  std::int64_t stride = 0;

  RowVirials() = default;
  RowVirials(Arena& memory, std::int64_t points)
      : values(memory.take<double>(9 * (points + points / block))), stride(points + points / block) {}

  VICINAL_INLINE bool given() const { return values != nullptr; }
  VICINAL_INLINE double* part(std::int64_t a, std::int64_t b) const { return values + (3 * a + b) * stride; }
};

/// The arguments that these kernels share.
struct VirialKernel {
  EdgeRows rows;
  RowVirials row_virials;
  Strided offsets, batch;
  Strided virial;  ///< (system, a, b)
  std::int64_t systems;
  std::int64_t dimensions;

  VICINAL_INLINE std::int64_t parts() const { return dimensions * dimensions; }

  VICINAL_INLINE double* part_of(std::int64_t task) const {
    return row_virials.part(task / dimensions % dimensions, task % dimensions);
  }

  /// Whether this row or a later one has an edge.
  VICINAL_INLINE bool matters(std::int64_t point) const { return rows.start[point] < rows.stored(); }

  /// This thread's share of the sum.
  template <class Lanes>
  VICINAL_INLINE static double sum(const double* values, std::int64_t begin, std::int64_t end) {
    double total = 0;
    each_fetched<Lanes>(
        static_cast<int>(end - begin), [&](int k) { return values[begin + k]; },
        [&](int /*k*/, double value) { total += value; });
    return total;
  }
};

struct CheckVirialBatch : VirialKernel {
  VICINAL_INLINE void operator()(std::int64_t point) const {
    if (!matters(point)) return;
    const std::int64_t system = batch.integer(point);
    if (system < 0 || system >= systems) {
      rows.status.record_offender(Fault::batch_out_of_range, point);
    } else if (point > 0 && batch.integer(point - 1) > system) {
      rows.status.record_offender(Fault::unsorted_batch, point);
    }
  }
};

struct SumVirialBlocks : VirialKernel {
  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const std::int64_t block = task / parts(), first = block * RowVirials::block;
    const double total = Lanes::sum(sum<Lanes>(part_of(task), first, first + RowVirials::block));
    if (Lanes::thread() == 0) part_of(task)[rows.points + block] = total;
  }
};

struct SumVirialSystems : VirialKernel {
  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const std::int64_t system = task / parts(), begin = first_point(system), end = first_point(system + 1);
    const std::int64_t first_block = blocks_of(begin, RowVirials::block), end_block = end / RowVirials::block;
    const double* const values = part_of(task);
    double total = sum<Lanes>(values, begin, first_block < end_block ? first_block * RowVirials::block : end);
    if (first_block < end_block) {
      total += sum<Lanes>(values + rows.points, first_block, end_block);
      total += sum<Lanes>(values, end_block * RowVirials::block, end);
    }
    total = Lanes::sum(total);
    if (Lanes::thread() != 0) return;
    virial.set<float, double>(total, system, task / dimensions % dimensions, task % dimensions);
    if (offsets.given() && !offsets_are_valid(system)) rows.status.record_offender(Fault::bad_offsets, system);
  }

 private:
  VICINAL_INLINE std::int64_t first_point(std::int64_t system) const {
    if (offsets.given()) return Kokkos::clamp<std::int64_t>(offsets.integer(system), 0, rows.points);
    if (!batch.given()) return system * rows.points;
    return bisect(rows.points, [&](std::int64_t point) { return matters(point) && batch.integer(point) < system; });
  }

  VICINAL_INLINE bool offsets_are_valid(std::int64_t system) const {
    const std::int64_t begin = offsets.integer(system), end = offsets.integer(system + 1);
    if (begin < 0 || (system == 0 && begin != 0) || begin > end || end > rows.points) return false;
    return system + 1 < systems || !matters(end);
  }
};

template <class Exec>
void sum_virials(const Queue<Exec>& queue, const VirialKernel& kernel) {
  const std::int64_t points = kernel.rows.points;
  if (kernel.batch.given()) launch(queue, "vicinal::edge_forces::check_batch", points, CheckVirialBatch{kernel});
  launch_lanes(queue, "vicinal::edge_forces::sum_blocks", points / RowVirials::block * kernel.parts(),
               SumVirialBlocks{kernel});
  launch_lanes(queue, "vicinal::edge_forces::sum_systems", kernel.systems * kernel.parts(), SumVirialSystems{kernel});
}

}  // namespace vicinal::detail
