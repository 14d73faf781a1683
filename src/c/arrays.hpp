#pragma once

#include <vicinal/vicinal.h>

#include <algorithm>
#include <cstring>
#include <string>

#include <vicinal/core/array.hpp>
#include <vicinal/core/error.hpp>
#include <vicinal/harmonics/arguments.hpp>
#include <vicinal/scatter/values.hpp>

namespace vicinal::c {

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) detail::refuse(name, " is NULL, but is required");
  return *pointer;
}

/// A copy of a struct from any version of the header. Fields that the caller does not know are 0.
template <class Struct>
Struct read_struct(const Struct* given, const char* name) {
  const std::size_t size = required(given, name).struct_size;
  if (size < sizeof(size) || size % sizeof(size) != 0 || size > 65536) {
    detail::refuse(name, "->struct_size is ", size, ", but must be the size of the struct; make it with VICINAL_NEW");
  }
  const auto* const bytes = reinterpret_cast<const char*>(given);
  const std::size_t known = std::min(size, sizeof(Struct));
  if (std::any_of(bytes + known, bytes + size, [](char byte) { return byte != 0; })) {
    detail::refuse(name, " sets a field that vicinal ", vicinal_version(), " does not know; use a newer library");
  }
  Struct copy{};
  std::memcpy(&copy, given, known);
  return copy;
}

/// The value of an enumeration whose C constants are the places in `values`.
template <class Enum>
Enum choice_of(std::int64_t number, const char* name, std::initializer_list<Enum> values) {
  if (number < 0 || number >= std::ssize(values)) {
    detail::refuse(name, " is ", number, ", but must be one of its constants, from 0 to ", values.size() - 1);
  }
  return values.begin()[number];
}

inline bool is_given(const vicinal_array& array) { return array.type != 0 || array.data != nullptr; }

/// Turns the C arrays of one queue into the argument types of the library. Throws InvalidArgument for a wrong one.
class Arrays {
 public:
  explicit Arrays(bool on_gpu) : on_gpu_(on_gpu) {}

  /// Converts to whichever argument type it is passed as.
  struct Any {
    const Arrays& arrays;
    const vicinal_array& array;
    const char* name;

    operator RealsIn() const;
    operator RealsOut() const;
    operator IntegersIn() const;
    operator IntegersOut() const;
    operator FlagsIn() const;
    operator Count() const;
    operator IndicesIn() const;
    operator IndicesOut() const;
    operator DerivativesOut() const;

    /// These two are required.
    operator ValuesIn() const;
    operator ValuesOut() const;
  };

  Any operator()(const vicinal_array& array, const char* name) const { return {*this, array, name}; }

  /// For operations that only copy rows: a required array of any type, and of rank 1 or more.
  detail::Array rows_in(const vicinal_array& array, const char* name) const;
  detail::Array rows_out(const vicinal_array& array, const char* name) const;

  detail::Placement placement_of(const void* data) const;

 private:
  bool on_gpu_;
};

/// The way back, for an array of the library that the caller may read. One that is not given is left out.
vicinal_array c_array_of(const detail::Array& array);

}  // namespace vicinal::c
