#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <vicinal/harmonics/options.hpp>

#include "support/array_format.hpp"

// A call of a calculator as plain data, which needs no Kokkos header.
namespace vicinal::test::harmonic {

using Vector = std::array<double, 3>;
using Doubles = std::vector<double>;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

enum class Op { evaluate, backward, sum, sum_backward, second_backward };
inline constexpr std::array all_ops = {Op::evaluate, Op::backward, Op::sum, Op::sum_backward, Op::second_backward};
inline bool is_sum(Op op) { return op == Op::sum || op == Op::sum_backward; }

/// Those that these tests draw from.
inline constexpr std::array all_layouts = {Layout::right, Layout::left, Layout::misaligned, Layout::spaced,
                                           Layout::strided};

struct Array {
  Shape shape = {};
  Doubles values = {};  ///< Row-major, whatever the layout. An output has none.
  bool wide = true;     ///< Of 64 bits, or else 32.
  Layout layout = Layout::right;
};

inline double rounded(double value, bool wide) { return wide ? value : static_cast<float>(value); }

/// The arrays go by the names of their arguments, and one that is absent is left out of the call.
struct Call {
  Op op = Op::evaluate;
  int l_max = 0;
  HarmonicsOptions options = {};
  std::map<std::string, Array> inputs = {}, outputs = {};
  std::optional<std::int64_t> host_count = {};

  bool has(const std::string& name) const { return inputs.contains(name) || outputs.contains(name); }
  const Doubles& input(const std::string& name) const { return inputs.at(name).values; }
  Doubles& input(const std::string& name) { return inputs.at(name).values; }
  bool wide() const { return inputs.at("vectors").wide; }

  Vector vector(std::int64_t entry) const {
    const Doubles& all = input("vectors");
    return {all[3 * entry], all[3 * entry + 1], all[3 * entry + 2]};
  }
};

/// The outputs by name, each row-major.
using Results = std::map<std::string, Doubles>;

/// The outputs of Op::evaluate, by the order of the derivative.
inline constexpr std::array derivative_names = {"values", "gradients", "hessians"};

/// The harmonics of `vectors`, with their derivatives up to `order`.
inline Call evaluation(const std::vector<Vector>& vectors, int l_max, bool wide, int order = 0,
                       const HarmonicsOptions& options = {}) {
  Call call{Op::evaluate, l_max, options};
  Shape shape = {std::ssize(vectors), harmonic_count(l_max)};
  call.inputs["vectors"] = Array{{shape[0], 3}, {}, wide};
  for (const Vector& vector : vectors) {
    for (const double x : vector) call.input("vectors").push_back(rounded(x, wide));
  }
  for (int k = 0; k <= order; ++k) {
    call.outputs[derivative_names[k]] = Array{shape, {}, wide};
    shape.insert(shape.begin() + 1, 3);
  }
  return call;
}

/// Both kinds, in each normalisation and about each axis.
inline std::vector<HarmonicsOptions> all_options() {
  std::vector<HarmonicsOptions> all;
  for (const bool solid : {false, true}) {
    for (const auto normalization :
         {HarmonicsNormalization::integral, HarmonicsNormalization::component, HarmonicsNormalization::norm}) {
      for (const auto axis : {PolarAxis::z, PolarAxis::y}) all.push_back({solid, normalization, axis});
    }
  }
  return all;
}

}  // namespace vicinal::test::harmonic
