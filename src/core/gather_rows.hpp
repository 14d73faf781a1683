#pragma once

#include <vicinal/core/status.hpp>

namespace vicinal::detail {

/// An axis of a copy, with its strides in bytes.
struct CopyAxis {
  std::int64_t extent = 1;
  std::int64_t from = 0, to = 0;
};

/// The shape of a permutation's copy. A row is `lines` lines along axes[0], which the other axes number.
struct RowCopy {
  static constexpr int most_axes = 8;  ///< Seven of a View, and one within a value.

  const char* from = nullptr;
  char* to = nullptr;
  CopyAxis rows;
  CopyAxis axes[most_axes] = {};
  std::int64_t lines = 1;
  int block = 1;  ///< Rows a task.
};

template <class Unit>
struct GatherRows : RowCopy {
  template <class Lanes>
  using Scratch = NoScratch;

  Strided permutation;
  Status status;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, NoScratch& /*scratch*/) const {
    using Part = typename Lanes::Part;
    const std::int64_t first = task * block;
    const int size = static_cast<int>(Kokkos::min<std::int64_t>(block, rows.extent - first));
    // Adjacent threads should write adjacent bytes.
    const bool share_rows = Lanes::threads > 1 && axes[0].extent >= Part::threads && axes[0].to < rows.to;
    for (std::int64_t number = 0; number < lines; ++number) {
      const CopyAxis line = line_at(number);
      if (share_rows) {
        each_on_part<Part>(size, [&](int k) { copy_line(first + k, line, Part::thread(), Part::threads); });
      } else {
        each<Lanes>(size, [&](int k) { copy_line(first + k, line, 0, 1); });
      }
    }
  }

 private:
  /// Where a line begins within its row.
  VICINAL_INLINE CopyAxis line_at(std::int64_t number) const {
    CopyAxis line = {axes[0].extent};
    VICINAL_UNROLL
    for (int a = 1; a < most_axes; ++a) {
      if (number == 0) break;
      line.from += number % axes[a].extent * axes[a].from;
      line.to += number % axes[a].extent * axes[a].to;
      number /= axes[a].extent;
    }
    return line;
  }

  VICINAL_INLINE void copy_line(std::int64_t row, const CopyAxis& line, int first, int step) const {
    const std::int64_t source = permutation.integer(row);
    const bool valid = source >= 0 && source < rows.extent;
    if (!valid) status.record_offender(Fault::bad_permutation, row);
    const char* __restrict__ const in = from + (valid ? source * rows.from + line.from : 0);
    char* __restrict__ const out = to + (row * rows.to + line.to);
    for (std::int64_t k = first; k < line.extent; k += step) {
      *reinterpret_cast<Unit*>(out + k * axes[0].to) =
          valid ? *reinterpret_cast<const Unit*>(in + k * axes[0].from) : Unit{};
    }
  }
};

}  // namespace vicinal::detail
