#pragma once

#include <nanobind/stl/array.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <string_view>

#include "arrays.hpp"

// The package passes each struct of the C interface as a dict, in which None stands for a field that is left out.
namespace vicinal::python {

struct Field {
  enum Kind { input, output, new_output, integer, real, vector, matrix, flags };

  const char* name;
  std::size_t offset;
  Kind kind;
};

template <class Struct>
struct Fields;

#define VICINAL_FIELDS(Struct, ...)               \
  template <>                                     \
  struct Fields<Struct> {                         \
    using Self = Struct;                          \
    static constexpr Field all[] = {__VA_ARGS__}; \
  }
#define VICINAL_IN(name) \
  Field { #name, offsetof(Self, name), Field::input }
#define VICINAL_OUT(name) \
  Field { #name, offsetof(Self, name), Field::output }
#define VICINAL_INT(name) \
  Field { #name, offsetof(Self, name), Field::integer }
#define VICINAL_REAL(name) \
  Field { #name, offsetof(Self, name), Field::real }

VICINAL_FIELDS(vicinal_capacity, VICINAL_INT(points), VICINAL_INT(queries), VICINAL_INT(systems),
               VICINAL_INT(dimensions), VICINAL_INT(width), VICINAL_INT(entries), VICINAL_INT(groups),
               VICINAL_INT(grouped_by), VICINAL_INT(types));
VICINAL_FIELDS(vicinal_points, VICINAL_IN(positions), VICINAL_IN(count), VICINAL_IN(owned), VICINAL_IN(offsets),
               VICINAL_IN(batch), VICINAL_IN(images), VICINAL_IN(ids), VICINAL_IN(types), VICINAL_IN(radii));
VICINAL_FIELDS(vicinal_cell, Field{"vectors", offsetof(Self, vectors), Field::matrix},
               Field{"periodic", offsetof(Self, periodic), Field::flags}, VICINAL_IN(vectors_by_system),
               VICINAL_IN(periodic_by_system));
VICINAL_FIELDS(vicinal_list, Field{"j", offsetof(Self, neighbors), Field::output}, VICINAL_OUT(i), VICINAL_OUT(offsets),
               VICINAL_OUT(lengths), VICINAL_OUT(counts), VICINAL_OUT(size), VICINAL_OUT(shifts), VICINAL_OUT(vectors),
               VICINAL_OUT(distances), Field{"new_size", offsetof(Self, size), Field::new_output});
VICINAL_FIELDS(vicinal_filter, VICINAL_REAL(lower_cutoff), VICINAL_IN(type_cutoffs), VICINAL_INT(radius_rule),
               VICINAL_IN(exclusions), VICINAL_IN(exclusion_offsets));
VICINAL_FIELDS(vicinal_radius_options, VICINAL_REAL(cutoff), VICINAL_INT(half), VICINAL_INT(include_self),
               VICINAL_INT(sorted), VICINAL_INT(max_neighbors), VICINAL_INT(keep_lowest_index), VICINAL_INT(cosine),
               VICINAL_INT(max_pairs));
VICINAL_FIELDS(vicinal_knn_options, VICINAL_INT(k), VICINAL_INT(include_self), VICINAL_INT(cosine),
               VICINAL_REAL(max_distance));
VICINAL_FIELDS(vicinal_verlet_options, VICINAL_REAL(cutoff), VICINAL_REAL(skin), VICINAL_INT(half),
               VICINAL_INT(include_self), VICINAL_INT(rebuild), VICINAL_INT(max_pairs));
VICINAL_FIELDS(vicinal_sampling, VICINAL_INT(count), VICINAL_INT(start), VICINAL_REAL(ratio),
               VICINAL_INT(plain_product), VICINAL_IN(counts), VICINAL_IN(starts), VICINAL_IN(seed),
               VICINAL_OUT(indices), VICINAL_OUT(distances), VICINAL_OUT(offsets));
VICINAL_FIELDS(vicinal_grid, VICINAL_IN(voxel_sizes), VICINAL_IN(start), VICINAL_IN(end), VICINAL_INT(compact),
               VICINAL_INT(in_points_type), VICINAL_OUT(ids));
VICINAL_FIELDS(vicinal_matching, VICINAL_IN(i), VICINAL_IN(j), VICINAL_IN(weights), VICINAL_IN(seed),
               VICINAL_OUT(labels));
VICINAL_FIELDS(vicinal_walks, VICINAL_IN(i), VICINAL_IN(j), VICINAL_IN(starts), VICINAL_IN(seed), VICINAL_INT(points),
               VICINAL_REAL(p), VICINAL_REAL(q), VICINAL_INT(sort), VICINAL_OUT(nodes), VICINAL_OUT(edges));
VICINAL_FIELDS(vicinal_edge_sampling, VICINAL_IN(row_offsets), VICINAL_IN(starts), VICINAL_IN(seed), VICINAL_INT(count),
               VICINAL_REAL(ratio), VICINAL_OUT(edges), VICINAL_OUT(offsets), VICINAL_OUT(size));
VICINAL_FIELDS(vicinal_wrap, VICINAL_OUT(positions), VICINAL_OUT(image_counters),
               Field{"origin", offsetof(Self, origin), Field::vector});
VICINAL_FIELDS(vicinal_grouping, VICINAL_IN(index), VICINAL_IN(offsets), VICINAL_INT(groups), VICINAL_INT(length),
               VICINAL_INT(axis), VICINAL_INT(sorted));
VICINAL_FIELDS(vicinal_harmonics_arrays, VICINAL_INT(l_max), VICINAL_INT(solid), VICINAL_INT(normalization),
               VICINAL_INT(y_is_polar), VICINAL_IN(vectors), VICINAL_IN(count), VICINAL_IN(offsets),
               VICINAL_IN(lengths), VICINAL_OUT(values), VICINAL_OUT(gradients), VICINAL_OUT(hessians),
               VICINAL_IN(weights), VICINAL_OUT(sums), VICINAL_IN(values_gradient), VICINAL_IN(sums_gradient),
               VICINAL_OUT(vectors_gradient), VICINAL_OUT(weights_gradient));
// A backward reads `out` and `arg`, under names of their own.
VICINAL_FIELDS(vicinal_scatter_arrays, VICINAL_IN(source), VICINAL_OUT(out), VICINAL_OUT(arg), VICINAL_INT(combine),
               VICINAL_INT(has_fill), VICINAL_REAL(fill), VICINAL_INT(integer_fill), VICINAL_INT(population),
               VICINAL_IN(out_gradient), VICINAL_OUT(source_gradient),
               Field{"new_out", offsetof(Self, out), Field::new_output},
               Field{"new_arg", offsetof(Self, arg), Field::new_output},
               Field{"saved_out", offsetof(Self, out), Field::input},
               Field{"saved_arg", offsetof(Self, arg), Field::input});

inline void fill_field(char* base, const Field& field, nb::handle value, std::int32_t device, Access outputs) {
  const auto store = [&](const auto& bytes) { std::memcpy(base + field.offset, &bytes, sizeof(bytes)); };
  const auto convert = [&]<class T>(T made, const char* expected) {
    if (!nb::try_cast(value, made))
      refuse(std::string(field.name) + " is " + nb::repr(value).c_str() + ", but must be " + expected);
    store(made);
  };
  switch (field.kind) {
    case Field::input: return store(borrow(value, field.name, Access::read, device));
    case Field::output: return store(borrow(value, field.name, outputs, device));
    case Field::new_output: return store(borrow(value, field.name, Access::write_new, device));
    case Field::integer: return convert(std::int64_t{}, "an integer of at most 64 bits");
    case Field::real: return convert(double{}, "a number");
    case Field::vector: return convert(std::array<double, 3>{}, "3 numbers");
    case Field::matrix: return convert(std::array<std::array<double, 3>, 3>{}, "3 rows of 3 numbers");
    case Field::flags: return convert(std::array<std::int64_t, 3>{}, "3 flags");
  }
}

/// A struct, or none for None.
template <class Struct>
class Given {
 public:
  Given(nb::handle fields, std::int32_t device, Access outputs = Access::write) : is_none_(fields.is_none()) {
    value.struct_size = sizeof(Struct);
    if (is_none_) return;
    for (const auto [key, item] : nb::cast<nb::dict>(fields)) {
      if (item.is_none()) continue;
      const std::string_view name = nb::borrow<nb::str>(key).c_str();
      const auto* const field = std::ranges::find(Fields<Struct>::all, name, &Field::name);
      if (field == std::end(Fields<Struct>::all))
        refuse(std::string(name) + " is given, but this call has no use for it");
      fill_field(reinterpret_cast<char*>(&value), *field, item, device, outputs);
    }
  }

  const Struct* get() const { return is_none_ ? nullptr : &value; }

  Struct value = {};

 private:
  bool is_none_;
};

}  // namespace vicinal::python
