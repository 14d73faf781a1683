#include "arrays.hpp"

#include <cstdint>
#include <span>

#include "start.hpp"

namespace vicinal::c {
namespace {

using detail::refuse;
using detail::Storage;

struct ElementType {
  const char* name;
  int size;
  Storage storage;
};

constexpr ElementType element_types[] = {{"0", 0, Storage::none},          {"float32", 4, Storage::float32},
                                         {"float64", 8, Storage::float64}, {"int32", 4, Storage::int32},
                                         {"int64", 8, Storage::int64},     {"bool", 1, Storage::none},
                                         {"float16", 2, Storage::float16}, {"bfloat16", 2, Storage::bfloat16}};

constexpr int real_types[] = {VICINAL_FLOAT32, VICINAL_FLOAT64}, integer_types[] = {VICINAL_INT32, VICINAL_INT64};
constexpr int flag_types[] = {VICINAL_BOOL};
constexpr int value_types[] = {VICINAL_FLOAT32, VICINAL_FLOAT64, VICINAL_INT32,
                               VICINAL_INT64,   VICINAL_FLOAT16, VICINAL_BFLOAT16};
constexpr int all_types[] = {VICINAL_FLOAT32, VICINAL_FLOAT64, VICINAL_INT32,   VICINAL_INT64,
                             VICINAL_BOOL,    VICINAL_FLOAT16, VICINAL_BFLOAT16};

enum class Access { read, write };

struct Expected {
  std::span<const int> types;
  Access access;
  int lowest_rank = 0, highest_rank = 3;
};

void check_type_and_rank(const vicinal_array& array, const char* name, const Expected& expected) {
  if (std::ranges::find(expected.types, array.type) == expected.types.end()) {
    std::string names;
    for (const int type : expected.types) names.append(names.empty() ? "" : " or ").append(element_types[type].name);
    const bool known = array.type >= 0 && array.type < std::ssize(element_types);
    refuse(name, " has the type ", known ? element_types[array.type].name : std::to_string(array.type),
           ", but must be ", names);
  }
  if (array.rank < expected.lowest_rank || array.rank > expected.highest_rank) {
    refuse(name, " has rank ", array.rank, ", but must have rank ", expected.lowest_rank, " to ",
           expected.highest_rank);
  }
}

/// The array with its strides filled in.
vicinal_array checked(const Arrays::Any& any, const Expected& expected) {
  vicinal_array array = any.array;
  check_type_and_rank(array, any.name, expected);
  if ((array.flags & ~std::int64_t{VICINAL_BROADCAST}) != 0) refuse(any.name, " has the unknown flags ", array.flags);
  const bool broadcasts = array.flags != 0;
  const bool packed =
      !broadcasts && std::all_of(array.strides, array.strides + array.rank, [](auto stride) { return stride == 0; });
  std::int64_t elements = 1;
  bool empty = false;
  for (int r = array.rank - 1; r >= 0; --r) {
    const std::int64_t extent = array.shape[r];
    if (packed) array.strides[r] = elements;
    if (extent < 0 || array.strides[r] < 0) {
      refuse(any.name, " has the extent ", extent, " and the stride ", array.strides[r], " along axis ", r,
             ", but neither may be negative");
    }
    if (extent > INT64_MAX / 8 / elements) refuse(any.name, " has more elements than any memory holds");
    elements *= std::max<std::int64_t>(extent, 1);
    empty = empty || extent == 0;
  }
  if (empty) {
    // Without an address it would count as left out, and its shape would go unchecked.
    alignas(16) static char nowhere;
    if (array.data == nullptr) array.data = &nowhere;
    return array;
  }
  if (array.data == nullptr) refuse(any.name, " has a type and elements, but its data is NULL");
  if (reinterpret_cast<std::uintptr_t>(array.data) % element_types[array.type].size != 0) {
    refuse(any.name, " is not aligned to its elements of ", element_types[array.type].size, " bytes");
  }
  for (int r = 0; r < array.rank; ++r) {
    if (array.shape[r] == 1 || array.strides[r] != 0) continue;
    if (expected.access == Access::write) refuse(any.name, " is an output, but has the stride 0 along axis ", r);
    if (!broadcasts)
      refuse(any.name, " has the stride 0 along axis ", r, "; set all its strides, or VICINAL_BROADCAST");
  }
  return array;
}

/// `argument` is as one that was left out.
template <class Argument>
Argument filled(const Arrays::Any& any, const Expected& expected, Argument argument = {}) {
  if (!is_given(any.array)) return argument;
  const vicinal_array given = checked(any, expected);
  const ElementType& type = element_types[given.type];
  argument.array = {static_cast<char*>(given.data), type.size, type.storage, given.rank};
  argument.array.placement = any.arrays.placement_of(given.data);
  for (int r = 0; r < given.rank; ++r) {
    argument.array.extent[r] = given.shape[r];
    argument.array.byte_stride[r] = given.strides[r] * type.size;
  }
  return argument;
}

/// These types have no default, since they are never optional.
template <class Argument>
Argument values_argument(const Arrays::Any& any, Access access) {
  if (!is_given(any.array)) refuse(any.name, " is missing, but this operation needs it");
  const Kokkos::View<float*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged> none;
  return filled(any, {value_types, access, 1, 4}, Argument(none));
}

detail::Array rows_argument(const Arrays::Any& any, Access access) {
  if (!is_given(any.array)) refuse(any.name, " is missing, but this operation needs it");
  return filled<detail::ArrayArgument>(any, {all_types, access, 1, 4}).array;
}

}  // namespace

Arrays::Any::operator RealsIn() const { return filled<RealsIn>(*this, {real_types, Access::read}); }
Arrays::Any::operator RealsOut() const { return filled<RealsOut>(*this, {real_types, Access::write}); }
Arrays::Any::operator IntegersIn() const { return filled<IntegersIn>(*this, {integer_types, Access::read}); }
Arrays::Any::operator IntegersOut() const { return filled<IntegersOut>(*this, {integer_types, Access::write}); }
Arrays::Any::operator FlagsIn() const { return filled<FlagsIn>(*this, {flag_types, Access::read}); }
Arrays::Any::operator Count() const { return filled<Count>(*this, {integer_types, Access::read}); }
Arrays::Any::operator IndicesIn() const { return filled<IndicesIn>(*this, {integer_types, Access::read, 1, 4}); }
Arrays::Any::operator IndicesOut() const { return filled<IndicesOut>(*this, {integer_types, Access::write, 1, 4}); }
Arrays::Any::operator DerivativesOut() const {
  return filled<DerivativesOut>(*this, {real_types, Access::write, 1, 4});
}
Arrays::Any::operator ValuesIn() const { return values_argument<ValuesIn>(*this, Access::read); }
Arrays::Any::operator ValuesOut() const { return values_argument<ValuesOut>(*this, Access::write); }

detail::Array Arrays::rows_in(const vicinal_array& array, const char* name) const {
  return rows_argument((*this)(array, name), Access::read);
}

detail::Array Arrays::rows_out(const vicinal_array& array, const char* name) const {
  return rows_argument((*this)(array, name), Access::write);
}

vicinal_array c_array_of(const detail::Array& array) {
  if (!array.given()) return {};
  const auto type = std::ranges::find(element_types, array.storage, &ElementType::storage) - element_types;
  vicinal_array result = {array.data, static_cast<std::int32_t>(type), array.rank, {}, {}, 0};
  for (int r = 0; r < array.rank; ++r) {
    result.shape[r] = array.extent[r];
    result.strides[r] = array.stride(r);
  }
  return result;
}

detail::Placement Arrays::placement_of(const void* data) const {
  if (on_gpu_ || is_known_device_memory(data)) return {"Cuda", false, true};
  return detail::placement_of<Kokkos::HostSpace>();
}

}  // namespace vicinal::c

vicinal_array vicinal_scalar(const void* data, int32_t type) { return {const_cast<void*>(data), type, 0, {}, {}, 0}; }

vicinal_array vicinal_vector(const void* data, int32_t type, int64_t n) {
  return {const_cast<void*>(data), type, 1, {n}, {}, 0};
}

vicinal_array vicinal_matrix(const void* data, int32_t type, int64_t rows, int64_t columns) {
  return {const_cast<void*>(data), type, 2, {rows, columns}, {}, 0};
}

vicinal_array vicinal_array3(const void* data, int32_t type, int64_t n0, int64_t n1, int64_t n2) {
  return {const_cast<void*>(data), type, 3, {n0, n1, n2}, {}, 0};
}
