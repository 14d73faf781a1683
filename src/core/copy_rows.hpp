#pragma once

#include <cstdint>

#include <vicinal/core/array.hpp>
#include <vicinal/core/hardware/launch.hpp>

// Copies rows between two Views of one value type and row shape, in any layouts.
namespace vicinal::detail {

/// An axis of a copy, with its strides in bytes.
struct CopyAxis {
  std::int64_t extent = 1;
  std::int64_t from = 0, to = 0;
};

/// A negative `from` stands for a row of zero bytes, and a negative `to` for no copy.
struct RowPair {
  std::int64_t from, to;
};

/// The shape of a copy. A row is `lines` lines along axes[0], which the other axes number.
struct RowCopy {
  static constexpr int most_axes = Array::most_axes;  ///< All but the first of a View, and one within a value.

  const char* from = nullptr;
  char* to = nullptr;
  CopyAxis rows;
  CopyAxis axes[most_axes] = {};
  std::int64_t lines = 1;
  int block = 1;  ///< Rows a task.

  /// One line of every row. A CPU keeps this in registers, but would read a RowCopy again after each store.
  struct Line {
    const char* from;
    char* to;
    CopyAxis rows, axis;

    template <class Unit>
    VICINAL_INLINE void copy(const RowPair& pair, int first, int step) const {
      if (pair.to < 0) return;
      const char* __restrict__ const in = from + Kokkos::max<std::int64_t>(pair.from, 0) * rows.from;
      char* __restrict__ const out = to + pair.to * rows.to;
      if (axis.extent == 3 && step == 1 && pair.from >= 0) {  // Most rows are vectors.
        const auto at = [&](int k) { return *reinterpret_cast<const Unit*>(in + k * axis.from); };
        const Unit values[] = {at(0), at(1), at(2)};
        VICINAL_UNROLL
        for (int k = 0; k < 3; ++k) *reinterpret_cast<Unit*>(out + k * axis.to) = values[k];
        return;
      }
      for (std::int64_t k = first; k < axis.extent; k += step) {
        *reinterpret_cast<Unit*>(out + k * axis.to) =
            pair.from >= 0 ? *reinterpret_cast<const Unit*>(in + k * axis.from) : Unit{};
      }
    }
  };

  VICINAL_INLINE Line line_at(std::int64_t number) const {
    Line line = {from, to, rows, axes[0]};
    VICINAL_UNROLL
    for (int a = 1; a < most_axes; ++a) {
      if (number == 0) break;
      line.from += number % axes[a].extent * axes[a].from;
      line.to += number % axes[a].extent * axes[a].to;
      number /= axes[a].extent;
    }
    return line;
  }
};

/// Cuts values into units, and merges the axes that run on in both Views.
RowCopy shape_copy(const Array& from, const Array& to, std::int64_t rows, std::int64_t unit);

template <class Unit, class Pairing>
struct CopyRows : RowCopy {
  Pairing pairing;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    using Part = typename Lanes::Part;
    const std::int64_t first = task * block;
    const int size = static_cast<int>(Kokkos::min<std::int64_t>(block, rows.extent - first));
    // Adjacent threads should write adjacent bytes.
    const bool share_rows = Lanes::threads > 1 && axes[0].extent >= Part::threads && axes[0].to < rows.to;
    for (std::int64_t number = 0; number < lines; ++number) {
      const Line line = line_at(number);
      if (share_rows) {
        each_on_part<Part>(size,
                           [&](int k) { line.template copy<Unit>(pairing(first + k), Part::thread(), Part::threads); });
      } else {
        each<Lanes>(size, [&](int k) { line.template copy<Unit>(pairing(first + k), 0, 1); });
      }
    }
  }
};

/// Enqueues the copy of the row that pairing(k) names, for each k in [0, rows).
template <class Exec, class Pairing>
void copy_rows(const Exec& exec, const char* label, const Array& from, const Array& to, std::int64_t rows,
               const Pairing& pairing) {
  if (rows == 0 || to.row_size() == 0) return;
  const auto run = [&]<class Unit>(Unit /*type*/) {
    const RowCopy copy = shape_copy(from, to, rows, sizeof(Unit));
    launch_lanes(Queue<Exec>{exec}, label, blocks_of(rows, copy.block), CopyRows<Unit, Pairing>{copy, pairing});
  };
  const std::uintptr_t alignment = reinterpret_cast<std::uintptr_t>(from.data) | from.byte_stride[0] |
                                   reinterpret_cast<std::uintptr_t>(to.data) | to.byte_stride[0] | to.element_size;
  if (alignment % 8 == 0) return run(std::uint64_t{});
  if (alignment % 4 == 0) return run(std::uint32_t{});
  run(std::uint8_t{});
}

}  // namespace vicinal::detail
