#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include <vicinal/core/array.hpp>
#include <vicinal/core/detail/add_to.hpp>
#include <vicinal/core/hardware/launch.hpp>

namespace vicinal::detail {

/// The copies that a rank sends of its points, each linked to the other copies of the same point.
struct Copies {
  int* point = nullptr;    ///< By copy.
  int* earlier = nullptr;  ///< By copy: the one before it of the same point, or -1.
  int* last = nullptr;     ///< By point, or -1.
};

/// The rows that came back for a rank's copies, and the View whose owned rows they are added to.
struct GhostValues {
  Copies copies;
  std::int64_t count;
  const char* packed;  ///< By copy. The values of a row lie side by side.
  std::int64_t packed_stride;
  char* rows;
  int rank;
  Kokkos::Array<std::int64_t, Array::most_axes> extents, strides;
  std::int64_t width;
};

/// The last copy of each point adds up all its copies, so the order is fixed and no atomics are needed.
template <class T>
struct AddGhostValues : GhostValues {
  std::int64_t items_a_row;  ///< 1, or one for each value.

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const std::int64_t copy = items_a_row == 1 ? item : item / items_a_row;
    const int point = copies.point[copy];
    if (copies.last[point] != copy) return;
    for (std::int64_t k = item - copy * items_a_row; k < width; k += items_a_row) {
      T& sum = *reinterpret_cast<T*>(rows + point * strides[0] + offset_of(k));
      for (std::int64_t other = copy; other >= 0; other = copies.earlier[other]) {
        add_to(sum, reinterpret_cast<const T*>(packed + other * packed_stride)[k]);
      }
    }
  }

 private:
  VICINAL_INLINE std::int64_t offset_of(std::int64_t k) const {
    std::int64_t offset = 0;
    for (int r = rank - 1; r > 1; --r) {
      offset += k % extents[r] * strides[r];
      k /= extents[r];
    }
    return offset + k * strides[1];
  }
};

/// A View that travels with the points.
struct Field {
  Array view;
  int alignment = 1;
  bool integral = false;

  /// Enqueues AddGhostValues on the execution space that the field was made for. Null for a field that is only copied.
  void (*add_ghost_values)(const void* exec, const GhostValues& ghost_values) = nullptr;
};

using Fields = std::span<const Field>;

template <class View>
Field field_of(const View& view) {
  using T = typename View::value_type;
  return {array_of_any_rank(view), alignof(T), std::is_integral_v<T>};
}

/// With the means to sum it, if its values have a sum.
template <class Exec, class View>
Field summed_field_of(const View& view) {
  using T = typename View::value_type;
  Field field = field_of(view);
  if constexpr (is_summable<T>) {
    field.add_ghost_values = [](const void* exec, const GhostValues& ghost_values) {
      const std::int64_t items_a_row = has_cpu_threads<Exec> ? 1 : ghost_values.width;
      launch(Queue<Exec>{*static_cast<const Exec*>(exec)}, "vicinal::ghosts::add", ghost_values.count * items_a_row,
             AddGhostValues<T>{ghost_values, items_a_row});
    };
  }
  return field;
}

}  // namespace vicinal::detail
