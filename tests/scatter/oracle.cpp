#include "scatter/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace vicinal::test {
namespace {

__extension__ using Int128 = __int128;
using Line = std::vector<std::vector<std::int64_t>>;

/// The positions in each group of the line that begins at element `first` of the grouping's array.
Line line_at(const Groups& groups, std::int64_t first) {
  const Shape& shape = groups.array.shape;
  const std::int64_t stride = size_of(Shape(shape.begin() + groups.own_axis() + 1, shape.end()));
  const auto at = [&](std::int64_t k) { return static_cast<std::int64_t>(groups.array.values[first + k * stride]); };
  const std::int64_t length = groups.length(), count = groups.count();
  Line line(count);
  if (groups.kind == Kind::offsets) {
    for (std::int64_t g = 0; g < count; ++g) {
      for (std::int64_t e = at(g); e < at(g + 1); ++e) line[g].push_back(e);
    }
    return line;
  }
  for (std::int64_t e = 0; e < length; ++e) {
    std::int64_t g = at(e);
    if (groups.kind == Kind::row_marks) g = g == -1 ? -1 : 0;
    if (groups.kind == Kind::row_lengths) g = static_cast<Real>(e) < groups.lengths.values[first / length] ? 0 : -1;
    if (g >= 0 && g < count) line[g].push_back(e);
  }
  return line;
}

/// A result, and the size of the terms that it was made from.
struct Scaled {
  Real value, scale = 0;
};

Scaled sum_of(const Reals& x) {
  Scaled sum{0};
  for (const Real value : x) sum = {sum.value + value, sum.scale + std::abs(value)};
  return sum;
}

Real floor_mean(const Reals& x) {
  Int128 sum = 0;
  for (const Real value : x) sum += static_cast<std::int64_t>(value);
  const Int128 n = std::ssize(x);
  const auto mean = static_cast<std::int64_t>((sum - (sum % n + n) % n) / n);
  return static_cast<Real>(mean);
}

/// The first member that holds the result.
std::int64_t winner(Op op, const Reals& x) {
  std::int64_t best = 0;
  for (std::int64_t k = 1; k < std::ssize(x) && !std::isnan(x[best]); ++k) {
    if (std::isnan(x[k]) || (op == Op::min ? x[k] < x[best] : x[k] > x[best])) best = k;
  }
  return best;
}

struct Moments {
  Moments(const Reals& x, int correction) : divisor(std::max<Real>(static_cast<Real>(x.size()) - correction, 1)) {
    for (const Real value : x) mean += value - x[0];
    mean = x[0] + mean / static_cast<Real>(x.size());
    for (const Real value : x) {
      variance += (value - mean) * (value - mean) / divisor;
      spread += std::abs(value - mean) / divisor;
      largest = std::max(largest, std::abs(value));
    }
  }

  Real divisor, mean = 0, variance = 0, spread = 0, largest = 0;
};

/// exp(x - top) for each member, and their sum.
struct Exponentials {
  explicit Exponentials(const Reals& x) : top(x[winner(Op::max, x)]), terms(x.size(), not_a_number) {
    if (!std::isfinite(top)) return;
    for (std::size_t k = 0; k < x.size(); ++k) terms[k] = std::exp(x[k] - top);
    sum = sum_of(terms).value;
  }

  Real top, sum = not_a_number;
  Reals terms;
};

Scaled reduce(const Call& call, const Reals& x) {
  const auto n = static_cast<Real>(x.size());
  switch (call.op) {
    case Op::product: {
      Real product = 1;
      for (const Real value : x) product *= value;
      return {product, 2 * std::abs(product)};
    }
    case Op::mean:
      if (!is_float(call.out.type)) return {floor_mean(x)};
      return {sum_of(x).value / n, sum_of(x).scale / n};
    case Op::min:
    case Op::max: return {x[winner(call.op, x)]};
    case Op::variance:
    case Op::stddev: {
      const Moments m(x, call.options.correction);
      if (call.op == Op::variance || m.variance == 0) return {m.variance, m.variance + m.spread * m.largest};
      return {std::sqrt(m.variance), (m.variance + m.spread * m.largest) / std::sqrt(m.variance)};
    }
    case Op::logsumexp: {
      const Exponentials e(x);
      if (!std::isfinite(e.top) || x.size() == 1) return {e.top};
      return {e.top + std::log(e.sum), 1 + std::abs(e.top) + std::log(e.sum)};
    }
    default: return sum_of(x);
  }
}

/// A result for each member. `x` and `g` have a value for each member, also where the call has one for the group.
std::vector<Scaled> spread(const Call& call, const Reals& x, const Reals& g) {
  const std::size_t n = std::max(x.size(), g.size());
  std::vector<Scaled> y(n);
  const auto each = [&](const std::function<Scaled(std::size_t)>& result) {
    for (std::size_t k = 0; k < n; ++k) y[k] = result(k);
    return y;
  };
  switch (call.op) {
    case Op::gather: return each([&](std::size_t k) { return Scaled{x[k]}; });
    case Op::mean_backward: {
      const Real share = g[0] / static_cast<Real>(n);
      return each([&](std::size_t /*k*/) { return Scaled{share, std::abs(share)}; });
    }
    case Op::softmax:
    case Op::logsumexp_backward: {
      const Exponentials e(x);
      return each([&](std::size_t k) {
        const Real value = e.terms[k] / e.sum * (g.empty() ? 1 : g[k]);
        return Scaled{value, value == 0 ? 0 : std::abs(value) * (1 + e.top - x[k])};
      });
    }
    case Op::log_softmax: {
      const Exponentials e(x);
      const Real log = std::log(e.sum);
      return each([&](std::size_t k) { return Scaled{x[k] - e.top - log, n == 1 ? 0 : 1 + e.top - x[k] + log}; });
    }
    case Op::product_backward: {
      Reals before(n + 1, 1), after(n + 1, 1);
      for (std::size_t k = 0; k < n; ++k) before[k + 1] = before[k] * x[k];
      for (std::size_t k = n; k > 0; --k) after[k - 1] = after[k] * x[k - 1];
      return each([&](std::size_t k) {
        const Real value = g[k] * before[k] * after[k + 1];
        return Scaled{value, 2 * std::abs(value)};
      });
    }
    case Op::variance_backward:
    case Op::stddev_backward: {
      const Moments m(x, call.options.correction);
      if (m.variance == 0) return each([](std::size_t /*k*/) { return Scaled{0}; });
      const Real factor = g[0] / m.divisor * (call.op == Op::variance_backward ? 2 : 1 / std::sqrt(m.variance));
      return each([&](std::size_t k) {
        const Real offset = x[k] - m.mean;
        return Scaled{factor * offset, std::abs(factor) * m.largest * (1 + std::abs(offset) * m.spread / m.variance)};
      });
    }
    case Op::softmax_backward: {
      Reals terms(n);
      for (std::size_t k = 0; k < n; ++k) terms[k] = x[k] * g[k];
      const Scaled dot = sum_of(terms);
      return each([&](std::size_t k) {
        return Scaled{x[k] * (g[k] - dot.value), std::abs(x[k]) * (std::abs(g[k]) + dot.scale)};
      });
    }
    case Op::log_softmax_backward: {
      const Scaled sum = sum_of(g);
      return each([&](std::size_t k) {
        const Real p = std::exp(x[k]);
        return Scaled{g[k] - p * sum.value, std::abs(g[k]) + p * (1 + std::abs(x[k])) * sum.scale};
      });
    }
    default: return each([&](std::size_t k) { return Scaled{g[k]}; });
  }
}

Real fill_of(const Call& call) {
  if (call.op >= Op::sum_backward) return 0;
  const bool logarithm = call.op == Op::logsumexp || call.op == Op::log_softmax;
  return call.options.fill.value_or(call.op == Op::product ? 1 : logarithm ? -inf : 0);
}

void pick(Reals& picked, const Array& array, Side side, const Members& members) {
  picked.resize(side == Side::none ? 0 : members.size());
  for (std::int64_t k = 0; k < std::ssize(picked); ++k) {
    picked[k] = array.values[side == Side::entries ? members[k] : members.slot];
  }
}

}  // namespace

void for_each_group(const Groups& groups, const Shape& entries, const Options& options,
                    const std::function<void(const Members&)>& visit) {
  const int rank = static_cast<int>(entries.size()), axis = axis_of(groups, options, rank);
  const Shape& own = groups.array.shape;
  const std::int64_t outer = size_of(Shape(entries.begin(), entries.begin() + axis));
  const std::int64_t inner = size_of(Shape(entries.begin() + axis + 1, entries.end()));
  const std::int64_t length = groups.length(), count = groups.count();
  std::map<std::int64_t, Line> lines;
  for (std::int64_t fibre = 0; fibre < outer * inner; ++fibre) {
    std::int64_t first = 0, stride = 1, rest = fibre;
    for (int a = rank - 1; a >= 0 && own.size() > 1; --a) {
      const std::int64_t extent = a == axis ? 1 : entries[a], coordinate = rest % extent;
      rest /= extent;
      if (a >= std::ssize(own)) continue;
      if (own[a] > 1) first += coordinate * stride;
      stride *= own[a];
    }
    if (!lines.contains(first)) lines[first] = line_at(groups, first);
    const Line& line = lines[first];
    const std::int64_t b = fibre / inner, k = fibre % inner;
    for (std::int64_t g = 0; g < count; ++g)
      visit({(b * count + g) * inner + k, b * length * inner + k, inner, line[g]});
  }
}

Expected oracle(const Groups& groups, const Call& call) {
  const Signature& signature = signature_of(call.op);
  const bool combines = call.options.combine && is_reduction(call.op);
  const Type type = call.out.type;
  const Real epsilon = epsilon_of(type == Type::f16 || type == Type::bf16 ? Type::f32 : type);
  const std::int64_t size = size_of(call.out.shape);
  Expected expected{combines ? call.out.values : Reals(size, fill_of(call)), Reals(size), {}};
  if (is_extremum(call.op)) expected.arg.assign(size, static_cast<Real>(groups.length()));

  Reals x, g;
  const Shape entries = shape_on(Side::entries, signature.out, call.out.shape, groups, call.options);
  for_each_group(groups, entries, call.options, [&](const Members& members) {
    if (members.size() == 0) return;
    const Real error = epsilon * (6 + std::sqrt(static_cast<double>(members.size())));
    const auto store = [&](std::int64_t at, const Scaled& result) {
      expected.out[at] = result.value;
      expected.slack[at] = std::isfinite(result.value) ? error * result.scale : 0;
    };
    pick(x, call.input, signature.input, members);
    pick(g, call.gradient, signature.gradient, members);
    if (combines) x.push_back(call.out.values[members.slot]);

    if (signature.out == Side::groups) {
      store(members.slot, reduce(call, call.op == Op::gather_backward ? g : x));
    } else {
      const std::vector<Scaled> y = spread(call, x, g);
      for (std::int64_t k = 0; k < members.size(); ++k) {
        const bool lost =
            is_routed(call.op) && call.arg.values[members.slot] != static_cast<Real>(members.positions[k]);
        if (!lost) store(members[k], y[k]);
      }
    }
    if (!is_extremum(call.op)) return;
    const std::int64_t best = winner(call.op, x);
    if (best < members.size()) expected.arg[members.slot] = static_cast<Real>(members.positions[best]);
  });
  return expected;
}

Array oracle_counts(const Groups& groups) {
  Shape entries = groups.array.shape;
  entries[groups.own_axis()] = groups.length();
  const Options options{.axis = 0};
  Array counts{Type::i64, shape_on(Side::groups, Side::entries, entries, groups, options)};
  counts.values.resize(size_of(counts.shape));
  for_each_group(groups, entries, options,
                 [&](const Members& members) { counts.values[members.slot] = static_cast<Real>(members.size()); });
  return counts;
}

}  // namespace vicinal::test
