#include "harmonics/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sstream>

#include "harmonics/jet.hpp"

namespace vicinal::test::harmonic {
namespace {

constexpr Real pi = std::numbers::pi_v<Real>;

Real epsilon_of(bool wide) {
  return wide ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon();
}

/// The largest value of degree l on the unit sphere.
Real peak_of(int l, HarmonicsNormalization normalization) {
  if (normalization == HarmonicsNormalization::norm) return 1;
  return std::sqrt(Real(2 * l + 1) / (normalization == HarmonicsNormalization::integral ? 4 * pi : 1));
}

/// Racah's harmonics, by the recursion that rises in l at fixed m. Number is Real or Jet.
template <class Number>
std::vector<Number> racah_harmonics(std::array<Number, 3> r, int l_max, const HarmonicsOptions& options) {
  std::vector<Number> all(harmonic_count(l_max));
  Number square = r[0] * r[0] + r[1] * r[1] + r[2] * r[2];
  if (!options.solid && value_of(square) > 0) {
    for (Number& component : r) component = component * inverse_root(square);
    square = Number{1};
  } else if (!options.solid) {
    all[0] = Number{1};
    return all;
  }
  const int first = options.polar_axis == PolarAxis::z ? 0 : 2;
  const Number x = r[first], y = r[(first + 1) % 3], z = r[(first + 2) % 3];

  Number cosine{1}, sine{};
  Real diagonal = 1;
  for (int m = 0; m <= l_max; ++m) {
    Number below{}, legendre{m == 0 ? 1 : std::sqrt(2 * diagonal)};
    for (int l = m; l <= l_max; ++l) {
      all[harmonic_slot(l, -m)] = legendre * sine;
      all[harmonic_slot(l, m)] = legendre * cosine;
      const Number above = Real(2 * l + 1) * (z * legendre) + -std::sqrt(Real(l * l - m * m)) * (square * below);
      below = legendre;
      legendre = 1 / std::sqrt(Real((l + 1) * (l + 1) - m * m)) * above;
    }
    const Number next_cosine = x * cosine + Real(-1) * (y * sine);
    sine = y * cosine + x * sine;
    cosine = next_cosine;
    diagonal *= Real(2 * m + 1) / Real(2 * m + 2);
  }
  return all;
}

/// A rounding of the direction moves degree l by l roundings of its peak, and each derivative is some l / r larger.
Real slack_of(int l, int order, Real length, const HarmonicsOptions& options, bool wide) {
  const Real tiniest = wide ? std::numeric_limits<double>::denorm_min() : std::numeric_limits<float>::denorm_min();
  Real size = peak_of(l, options.normalization);
  for (int k = 0; k < order; ++k) size *= options.solid ? l - k : l + k;
  if (size == 0) return 0;
  const int power = (options.solid ? l : 0) - order;
  if (length == 0 && power < 0) return 0;
  return 3 * Real(l + 2) * size * (epsilon_of(wide) * std::pow(length, power) + tiniest);
}

/// What the count, the offsets and the lengths say of each entry and row.
struct Structure {
  enum State { unused, live, faulty };
  struct Row {
    std::int64_t begin = 0, end = 0;
    bool faulty = true;
  };

  explicit Structure(const Call& call) {
    const Shape& shape = call.inputs.at("vectors").shape;
    states.resize(size_of(shape) / 3);
    row_of.resize(states.size(), -1);
    shape.size() == 3 ? read_padded(call, shape[0], shape[1]) : read_packed(call, shape[0]);
    for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
      std::fill(row_of.begin() + rows[row].begin, row_of.begin() + rows[row].end, row);
    }
    for (std::size_t e = 0; e < states.size(); ++e) {
      if (is_sum(call.op) && row_of[e] < 0) states[e] = unused;
    }
  }

  void read_padded(const Call& call, std::int64_t height, std::int64_t width) {
    for (std::int64_t row = 0, first = 0; row < height; ++row, first += width) {
      const std::int64_t length = call.has("lengths") ? std::int64_t(call.input("lengths")[row]) : width;
      const bool bad = length < 0 || length > width;
      rows.push_back({first, first + (bad ? width : length), bad});
      std::fill(states.begin() + first, states.begin() + rows.back().end, bad ? faulty : live);
    }
  }

  void read_packed(const Call& call, std::int64_t n) {
    Shape offsets;
    if (call.has("offsets")) offsets.assign(call.input("offsets").begin(), call.input("offsets").end());
    const auto given = call.has("count") ? std::int64_t(call.input("count")[0]) : call.host_count;
    // The last offset stands in for a count, but the rows of a sum stand each for itself.
    const std::int64_t count = given.value_or(offsets.empty() || is_sum(call.op) ? n : offsets.back());
    const bool bad = count < 0 || count > n;
    const std::int64_t limit = bad ? n : count;
    std::fill_n(states.begin(), limit, bad ? faulty : live);
    for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
      const std::int64_t begin = offsets[row], end = offsets[row + 1];
      rows.push_back(0 <= begin && begin <= end && end <= limit ? Row{begin, end, bad} : Row{});
    }
  }

  std::vector<State> states;
  std::vector<std::int64_t> row_of;  ///< By entry. -1 for none.
  std::vector<Row> rows;
};

class Oracle {
 public:
  explicit Oracle(const Call& call) : call_(call), structure_(call), size_(harmonic_count(call.l_max)) {
    if (call.op == Op::backward || call.has("gradients") || call.has("gradients.vectors")) order_ = 1;
    if (call.has("hessians") || call.op == Op::second_backward) order_ = 2;
    if (call.has("weights") && call.inputs.at("weights").shape.size() == call.inputs.at("vectors").shape.size()) {
      channels_ = call.inputs.at("weights").shape.back();
    }
  }

  Bounds expected(const std::string& name) {
    if (name == "sums") return sums();
    Bounds all(size_of(call_.outputs.at(name).shape));
    const std::int64_t n = std::ssize(structure_.states);
    for (std::int64_t e = 0, width = std::ssize(all) / std::max<std::int64_t>(n, 1); e < n; ++e) {
      if (structure_.states[e] == Structure::unused) continue;
      if (const Exact* exact = exact_of(e)) {
        std::ranges::copy(of_entry(name, e, *exact), all.begin() + e * width);
      } else {
        std::fill_n(all.begin() + e * width, width, Bounded{not_a_number});
      }
    }
    return all;
  }

 private:
  /// Null if the entry is faulty.
  const Exact* exact_of(std::int64_t e) {
    const Vector vector = call_.vector(e);
    if (structure_.states[e] == Structure::faulty) return nullptr;
    if (!std::ranges::all_of(vector, [](double x) { return std::isfinite(x); })) return nullptr;
    Exact& exact = known_[vector];
    if (exact[0].empty()) exact = exact_harmonics(vector, call_.l_max, call_.options, order_, call_.wide());
    return &exact;
  }

  double weight(std::int64_t e, std::int64_t channel) const {
    return call_.has("weights") ? call_.input("weights")[e * channels_ + channel] : 1;
  }

  /// The factors have random signs, so the errors of the terms add in squares, as do those of the additions.
  Bounded dot(const Bounded* terms, const double* factors) const {
    Real sum = 0, errors = 0, sizes = 0;
    for (std::int64_t k = 0; k < size_; ++k) {
      const Real term = terms[k].value * factors[k], error = terms[k].slack * factors[k];
      sum += term;
      errors += error * error;
      sizes += term * term;
    }
    return {sum, 2 * (std::sqrt(errors) + epsilon_of(call_.wide()) * std::sqrt(Real(size_) * sizes))};
  }

  static void add(Bounded& sum, Real factor, const Bounded& term) {
    sum.value += factor * term.value;
    sum.slack += std::abs(factor) * term.slack;
  }

  Bounds along_direction(const std::string& name, std::int64_t e, const Exact& exact) const {
    const bool directional = name == "gradients.directional";
    Bounds result(directional ? size_ : 3);
    for (int b = 0; b < 3; ++b) {
      const double u = call_.input("direction")[3 * e + b];
      for (std::int64_t k = 0; k < std::ssize(result); ++k) {
        add(result[k], u,
            directional ? exact[1][b * size_ + k]
                        : dot(&exact[2][(3 * k + b) * size_], &call_.input("values_gradient")[e * size_]));
      }
    }
    return result;
  }

  Bounds of_entry(const std::string& name, std::int64_t e, const Exact& exact) const {
    for (int k = 0; k < 3; ++k) {
      if (name == derivative_names[k]) return exact[k];
    }
    if (call_.op == Op::second_backward) return along_direction(name, e, exact);
    const bool of_sum = call_.op == Op::sum_backward, weights_gradient = name == "gradients.weights";
    const double* incoming = of_sum ? &call_.input("sums_gradient")[structure_.row_of[e] * channels_ * size_]
                                    : &call_.input("values_gradient")[e * size_];
    Bounds gradient(weights_gradient ? channels_ : 3);
    for (std::int64_t channel = 0; channel < channels_; ++channel, incoming += size_) {
      if (weights_gradient) {
        gradient[channel] = dot(exact[0].data(), incoming);
      } else {
        for (int a = 0; a < 3; ++a) add(gradient[a], weight(e, channel), dot(&exact[1][a * size_], incoming));
      }
    }
    return gradient;
  }

  Bounds sums() {
    Bounds all;
    for (const Structure::Row& row : structure_.rows) {
      Bounds sum(channels_ * size_, Bounded{row.faulty ? not_a_number : 0});
      const Real growth = 1 + Real(row.end - row.begin) / 32;  // Each addition rounds too.
      for (std::int64_t e = row.begin; e < row.end; ++e) {
        const Exact* exact = exact_of(e);
        for (std::int64_t channel = 0; channel < channels_; ++channel) {
          const double factor = weight(e, channel);
          for (std::int64_t k = 0; k < size_; ++k) {
            const Bounded term = exact != nullptr ? (*exact)[0][k] : Bounded{not_a_number};
            add(sum[channel * size_ + k], factor, {term.value, growth * term.slack});
          }
        }
      }
      all.insert(all.end(), sum.begin(), sum.end());
    }
    return all;
  }

  const Call& call_;
  Structure structure_;
  std::int64_t size_, channels_ = 1;
  int order_ = 0;
  std::map<Vector, Exact> known_;
};

bool admits(const Bounded& expected, double actual, bool wide) {
  if (std::abs(actual - expected.value) <= expected.slack) return true;
  if (std::isnan(expected.value)) return std::isnan(actual);
  const Real largest = wide ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  return std::isinf(actual) && (actual > 0 ? expected.value : -expected.value) + expected.slack >= largest;
}

std::ostream& operator<<(std::ostream& out, const Call& call) {
  out << "op " << int(call.op) << ", l_max " << call.l_max << (call.options.solid ? ", solid" : ", spherical")
      << ", normalization " << int(call.options.normalization) << ", axis " << int(call.options.polar_axis);
  if (call.host_count) out << ", count " << *call.host_count;
  for (const auto* arrays : {&call.inputs, &call.outputs}) {
    for (const auto& [name, array] : *arrays) {
      out << ", " << name << " (";
      for (const std::int64_t extent : array.shape) out << extent << ' ';
      out << "of " << (array.wide ? 64 : 32) << " bits in layout " << int(array.layout) << ')';
    }
  }
  return out;
}

}  // namespace

Exact exact_harmonics(const Vector& vector, int l_max, const HarmonicsOptions& options, int order, bool wide) {
  const std::int64_t size = harmonic_count(l_max);
  const auto [x, y, z] = vector;
  Exact exact;
  exact[0].resize(size);
  if (order == 0) {
    const std::vector<Real> values = racah_harmonics<Real>({x, y, z}, l_max, options);
    for (std::int64_t k = 0; k < size; ++k) exact[0][k].value = values[k];
  } else {
    const auto jets = racah_harmonics<Jet>({Jet{x, {1, 0, 0}}, Jet{y, {0, 1, 0}}, Jet{z, {0, 0, 1}}}, l_max, options);
    exact[1].resize(3 * size);
    exact[2].resize(order == 2 ? 9 * size : 0);
    for (std::int64_t k = 0; k < size; ++k) {
      exact[0][k].value = jets[k].value;
      for (int a = 0; a < 3; ++a) exact[1][a * size + k].value = jets[k].gradient[a];
      for (int ab = 0; ab < 9 && order == 2; ++ab) exact[2][ab * size + k].value = jets[k].second(ab / 3, ab % 3);
    }
  }

  const Real length = std::hypot(Real(x), Real(y), Real(z));
  for (int k = 0; k <= order; ++k) {
    for (int l = 0; l <= l_max; ++l) {
      const Real peak = peak_of(l, options.normalization), slack = slack_of(l, k, length, options, wide);
      for (std::int64_t first = 0; first < std::ssize(exact[k]); first += size) {
        for (int m = -l; m <= l; ++m) {
          Bounded& one = exact[k][first + harmonic_slot(l, m)];
          one = {peak * one.value, slack};
        }
      }
    }
  }
  return exact;
}

std::vector<bool> entries_in_use(const Call& call) {
  std::vector<bool> in_use;
  for (const Structure::State state : Structure(call).states) in_use.push_back(state != Structure::unused);
  return in_use;
}

std::string mismatch(const Call& call, const Results& results) {
  Oracle oracle(call);
  for (const auto& [name, output] : call.outputs) {
    const Bounds expected = oracle.expected(name);
    const Doubles& actual = results.at(name);
    if (actual.size() != expected.size()) return name + " has the wrong size";
    for (std::size_t k = 0; k < actual.size(); ++k) {
      if (admits(expected[k], actual[k], output.wide)) continue;
      std::ostringstream text;
      text.precision(17);
      text << name << '[' << k << "] is " << actual[k] << ", not " << expected[k].value << " to within "
           << expected[k].slack << ", for " << call;
      return text.str();
    }
  }
  return "";
}

}  // namespace vicinal::test::harmonic
