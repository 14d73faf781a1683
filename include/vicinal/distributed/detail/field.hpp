#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>

#include <vicinal/core/array.hpp>
#include <vicinal/core/detail/add_to.hpp>
#include <vicinal/core/hardware/launch.hpp>
#include <vicinal/distributed/roles.hpp>

namespace vicinal::detail {

/// The copies of a rank's points that are ghosts somewhere. The copies of one point form a linked list.
struct Copies {
  int* point = nullptr;    ///< By copy.
  int* earlier = nullptr;  ///< By copy: the one before it of the same point, or -1.
  int* last = nullptr;     ///< By point, or -1.
};

/// The arguments of a reverse sum: the values that came back from the ghosts, and the View to add them to.
struct GhostValues {
  Copies copies;
  std::int64_t count;
  const char* packed;  ///< By copy. The values of a row lie side by side.
  std::int64_t packed_stride;
  Array view;
  std::int64_t width;  ///< Values a row.
};

/// An item is one value of a copy on a GPU, and all its values on a CPU. Only the last copy of each point does
/// anything: it adds up the whole list, so the order is fixed and no atomics are needed.
template <class T>
struct AddGhostValues : GhostValues {
  std::int64_t items_a_row;  ///< 1, or one for each value.

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const std::int64_t copy = items_a_row == 1 ? item : item / items_a_row;
    const int point = copies.point[copy];
    if (copies.last[point] != copy) return;
    for (std::int64_t k = item - copy * items_a_row; k < width; k += items_a_row) {
      T& sum = *reinterpret_cast<T*>(view.data + point * view.byte_stride[0] + offset_of(k));
      for (std::int64_t other = copy; other >= 0; other = copies.earlier[other]) {
        add_to(sum, reinterpret_cast<const T*>(packed + other * packed_stride)[k]);
      }
    }
  }

 private:
  VICINAL_INLINE std::int64_t offset_of(std::int64_t k) const {
    std::int64_t offset = 0;
    for (int r = view.rank - 1; r > 1; --r) {
      offset += k % view.extent[r] * view.byte_stride[r];
      k /= view.extent[r];
    }
    return offset + k * view.byte_stride[1];
  }
};

/// A View that travels with the points.
struct Field {
  Array view;
  int alignment = 1;
  bool integral = false;

  /// Enqueues AddGhostValues on the execution space that the field was made for. Null for a field that is only copied.
  void (*add_ghost_values)(const void* exec, const GhostValues& ghost_values) = nullptr;

  Role role = Role::at_rebuild;  ///< Only for a Verlet list.
};

using Fields = std::span<const Field>;

template <class View>
Field field_of(const View& view) {
  using T = typename View::value_type;
  return {array_of_any_rank(view), alignof(T), std::is_integral_v<T>};
}

/// As field_of, but also for reverse sums if the values can be added.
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

/// The front ends know their arrays only at run time, so they pass one Fields in place of all Views.
template <class T>
concept ViewOrFields = FieldView<T> || std::same_as<T, Fields>;

template <FieldView... Views>
std::array<Field, sizeof...(Views)> fields_of(const Views&... views) {
  return {field_of(views)...};
}
inline Fields fields_of(Fields fields) { return fields; }

template <class Exec, FieldView... Views>
std::array<Field, sizeof...(Views)> summed_fields_of(const Views&... views) {
  return {summed_field_of<Exec>(views)...};
}
template <class Exec>
Fields summed_fields_of(Fields fields) {
  return fields;
}

template <class T>
inline constexpr bool has_sums = std::same_as<T, Fields> || is_summable<typename T::value_type>;

}  // namespace vicinal::detail
