#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include <vicinal/graph/crs.hpp>
#include <vicinal/neighbors/radius_neighbors.hpp>

#include "support/spaces.hpp"

namespace vicinal::test {

/// A weighted list on the host.
struct HostList {
  int rows = 0, columns = 0;
  std::vector<std::int64_t> offsets = {0};
  std::vector<int> neighbors = {};
  std::vector<double> weights = {};

  /// Fills the tail as a search does. Its weights must never be read.
  void pad_to(std::size_t capacity) {
    neighbors.resize(capacity, -1);
    weights.resize(capacity, std::numeric_limits<double>::quiet_NaN());
  }
};

/// Small multiples of 1/8, whose sums are exact in any order, even in float.
inline std::vector<double> exact_values(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> values(count);
  for (double& value : values) value = (static_cast<int>(random() % 33) - 16) / 8.0;
  return values;
}

/// Has empty rows, repeated columns and edges from a point to itself.
inline HostList random_list(int rows, int columns, unsigned longest, unsigned seed) {
  std::mt19937 random(seed);
  HostList list{rows, columns};
  for (int row = 0; row < rows; ++row) {
    const std::size_t length = columns == 0 || row % 7 == 3 ? 0 : random() % (longest + 1);
    for (std::size_t k = 0; k < length; ++k) list.neighbors.push_back(static_cast<int>(random() % columns));
    list.offsets.push_back(Size(list.neighbors.size()));
  }
  list.weights = exact_values(list.neighbors.size(), seed);
  return list;
}

enum class Product { forward, adjoint };

/// The oracle. Features are stored point by point.
inline std::vector<double> product_of(const HostList& list, Product product, const std::vector<double>& x,
                                      std::size_t channels = 1) {
  const bool forward = product == Product::forward;
  std::vector<double> out((forward ? list.rows : list.columns) * channels);
  for (int i = 0; i < list.rows; ++i) {
    for (std::int64_t k = list.offsets[i]; k < list.offsets[i + 1]; ++k) {
      const int to = forward ? i : list.neighbors[k], from = forward ? list.neighbors[k] : i;
      for (std::size_t c = 0; c < channels; ++c) out[to * channels + c] += list.weights[k] * x[from * channels + c];
    }
  }
  return out;
}

template <class Exec, class T, class From>
View<Exec, T*> view_of(const std::vector<From>& values) {
  View<Exec, T*> view("values", values.size());
  assign(view, std::vector<T>(values.begin(), values.end()));
  return view;
}

/// The matrix keeps its Views alive.
template <class Weight = double, class Index = int, class Offset = std::int64_t, class Exec>
auto matrix_of(const Exec& exec, const HostList& list) {
  return crs_matrix(exec, view_of<Exec, Offset>(list.offsets), view_of<Exec, Index>(list.neighbors),
                    view_of<Exec, Weight>(list.weights), list.columns);
}

inline auto refused(const std::string& text) {
  return ::testing::ThrowsMessage<InvalidArgument>(::testing::HasSubstr(text));
}

inline auto faults(Fault fault, std::int64_t offender) {
  return ::testing::Throws<DeviceFault>(
      ::testing::Truly([=](const DeviceFault& error) { return error.report().offender(fault) == offender; }));
}

}  // namespace vicinal::test
