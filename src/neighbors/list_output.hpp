#pragma once

#include <cstdint>

#include <vicinal/core/hardware/lanes_stores.hpp>
#include <vicinal/core/status.hpp>
#include <vicinal/neighbors/detail/request.hpp>
#include <vicinal/neighbors/detail/row_shape.hpp>

namespace vicinal::detail {

enum class ListShape { padded, packed, counts };

/// Any of the public outputs, in one form. Arrays by pair are indexed (row, entry, axis); where rows are packed end to
/// end, their stride between rows is 0 and the entry counts from the start of the list.
struct ListOutput {
  ListShape shape = ListShape::counts;
  Strided i, j, shifts, vectors, distances;
  Strided entries;  ///< See TrimOptions.
  Strided lengths, counts, offsets, size;
  std::int64_t rows = 0;
  std::int64_t capacity = 0;  ///< Of a padded row, or of a whole packed list.
  std::int64_t max_neighbors = INT64_MAX;
  double padding_length = 0;  ///< Of a packed list.
  int dimensions = 3;

  VICINAL_INLINE bool has_geometry() const { return shifts.given() || vectors.given() || distances.given(); }

  /// Of the arrays by pair.
  std::int64_t bytes() const {
    const int entry = i.element_size + j.element_size + distances.element_size +
                      dimensions * (shifts.element_size + vectors.element_size);
    return (shape == ListShape::padded ? rows : 1) * capacity * entry;
  }

  /// Stores the length and the count of a padded row that has so many pairs, and records any overflow.
  VICINAL_INLINE void put_length(std::int64_t row, std::int64_t found, const Status& status) const {
    const std::int64_t wanted = Kokkos::min(found, max_neighbors);
    if (wanted > capacity) status.record_need(Fault::row_overflow, wanted);
    put(lengths, row, Kokkos::min(wanted, capacity), status);
    put(counts, row, found, status);
  }

  /// Stores a count in a caller's array, if that is given.
  VICINAL_INLINE static void put(const Strided& array, std::int64_t index, std::int64_t value, const Status& status) {
    if (!array.given()) return;
    if (!array.wide() && value > INT32_MAX) {
      status.record_need(Fault::integer_overflow, value);
      value = INT32_MAX;
    }
    array.set_integer(index, value);
  }
};

/// Throws InvalidArgument for whatever the host can see to be wrong with the output.
ListOutput check_output(const Device& device, const AnyOutput& output, const RowShape& shape);

/// Throws InvalidArgument if the length is negative or NaN.
double checked_padding_length(const char* name, double length);

/// Gives an array of a packed list the leading axis of rows.
Strided packed(Strided array);

/// Stores value(k) as entry first + k of a row, for k in [0, n). `Narrow` and `Wide` are the array's possible types.
/// `Long` is for runs of several rows.
template <class Lanes, class Narrow, class Wide, bool Long = false, class Value>
VICINAL_INLINE void store_entries(const Strided& array, std::int64_t row, std::int64_t first, int axis, int n,
                                  const Value& value) {
  const auto store = [&]<class T>(T* to) {
    if (const std::int64_t stride = array.stride[1]; stride == 1) {
      if constexpr (Long) {
        store_run<Lanes>(to, n, value, n, T{});
      } else {
        each_fetched<Lanes>(n, value, [&](int k, auto entry) { to[k] = static_cast<T>(entry); });
      }
    } else {
      each<Lanes>(n, [&](int k) { to[k * stride] = static_cast<T>(value(k)); });
    }
  };
  if (array.wide()) {
    store(array.at<Wide>(row, first, axis));
  } else {
    store(array.at<Narrow>(row, first, axis));
  }
}

template <class Lanes, bool Long = false, class Value>
VICINAL_INLINE void store_indices(const Strided& array, std::int64_t row, std::int64_t first, int n,
                                  const Value& value) {
  store_entries<Lanes, std::int32_t, std::int64_t, Long>(array, row, first, 0, n, value);
}

/// Stores value(3 k + axis) for each entry and axis, with neighbouring threads on neighbouring addresses.
template <class Lanes, class Narrow, class Wide, bool Long = false, class Value>
VICINAL_INLINE void store_triples(Strided array, std::int64_t row, std::int64_t first, int n, int dimensions,
                                  const Value& value) {
  if (dimensions == 3 && array.stride[1] == 3 && array.stride[2] == 1) {
    array.stride[1] = 1;
    store_entries<Lanes, Narrow, Wide, Long>(array, row, 3 * first, 0, 3 * n, value);
    return;
  }
  for (int a = 0; a < dimensions; ++a) {
    store_entries<Lanes, Narrow, Wide, Long>(array, row, first, a, n, [&](int k) { return value(3 * k + a); });
  }
}

/// Marks the entries [first, first + n) of a row as unused, on all threads of a Part.
template <class Lanes, bool Geometry, class Part = Lanes>
VICINAL_INLINE void store_padding(const ListOutput& list, std::int64_t row, std::int64_t first, int n) {
  Lanes::call([=, &list]() VICINAL_HOT {
    const auto none = [](int /*k*/) { return -1; };
    store_indices<Part>(list.j, row, first, n, none);
    if (list.i.given()) store_indices<Part>(list.i, row, first, n, none);
    if constexpr (Geometry) {
      if (list.entries.given()) store_indices<Part>(list.entries, row, first, n, none);
      const auto zero = [](int /*k*/) { return 0; };
      if (list.shifts.given()) {
        store_triples<Part, std::int32_t, std::int64_t>(list.shifts, row, first, n, list.dimensions, zero);
      }
      if (list.vectors.given()) store_triples<Part, float, double>(list.vectors, row, first, n, list.dimensions, zero);
      if (list.distances.given()) store_entries<Part, float, double>(list.distances, row, first, 0, n, zero);
    }
  });
}

}  // namespace vicinal::detail
