#pragma once

#include <cstdint>
#include <vector>

#include "support/spaces.hpp"

namespace vicinal::test {

/// A new View of rank 1 that holds `values`.
template <class Exec, class T = int>
View<Exec, T*> device_values(const std::vector<T>& values) {
  View<Exec, T*> view("values", values.size());
  assign(view, values);
  return view;
}

/// The same as rows of so many columns.
template <class Exec, class T = double>
View<Exec, T**> device_rows(const std::vector<T>& values, int columns) {
  View<Exec, T**> view("rows", values.size() / columns, columns);
  assign(view, values);
  return view;
}

}  // namespace vicinal::test
