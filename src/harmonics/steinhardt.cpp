// Steinhardt's order parameters q_l and w_l for each row of a neighbour list. MarkBonds gives each vector a weight of 0
// or 1. Harmonics::sum then adds up the weighted harmonics into an array (rows, slots), a block of rows at a time.
// Contract reduces the sums of one degree to q and w, with Wigner 3j coefficients that the host computes. Both kernels
// here have a thread for each row.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/harmonics/harmonics.hpp>
#include <vicinal/harmonics/steinhardt.hpp>

#include "arguments.hpp"

namespace vicinal::detail {
namespace steinhardt {
namespace {

/// A coefficient times three real harmonics of one degree, which are given by their orders.
struct Term {
  double coefficient;
  int m[3];
};

/// Appends the real form of `symbol` q_a q_b q_-(a+b), for 0 <= a <= b, with all its permutations and its conjugate.
/// For m > 0, q_m = (-1)^m (Y_m + i Y_-m) / sqrt 2 and q_-m = (Y_m - i Y_-m) / sqrt 2.
void add_terms(std::vector<Term>& terms, int a, int b, double symbol) {
  const int c = a + b;
  const double phased = c % 2 == 0 ? symbol : -symbol;
  if (b == 0) {
    terms.push_back({phased, {0, 0, 0}});
  } else if (a == 0) {
    for (const int m : {b, -b}) terms.push_back({3 * phased, {0, m, m}});
  } else {
    const double factor = (a == b ? 3 : 6) * phased / std::numbers::sqrt2;
    terms.push_back({factor, {a, b, c}});
    terms.push_back({-factor, {-a, -b, c}});
    terms.push_back({factor, {a, -b, -c}});
    terms.push_back({factor, {-a, b, -c}});
  }
}

/// The terms of w_l. Those of an odd degree cancel, since swapping two orders then negates the 3j symbol.
///
/// Racah's alternating sum would lose its digits at high degree. Here 3j(l l l; a b -a-b) starts from its closed form
/// at b = l - a, and follows the three-term recurrence in b inwards, which is the stable direction.
std::vector<Term> cubic_terms(int l) {
  std::vector<Term> terms;
  if (l % 2 != 0) return terms;
  double outermost = 1 / std::sqrt(3.0 * l + 1);
  for (int k = 1; k <= l; ++k) outermost *= std::sqrt((l + k) / (2.0 * l + k));

  for (int a = 0; 2 * a <= l; ++a) {
    const auto coupling = [&](double b) { return std::sqrt((l - b + 1) * (l + b) * (l - a - b + 1) * (l + a + b)); };
    double symbol = outermost, previous = 0;
    for (int b = l - a; b > a; --b) {
      add_terms(terms, a, b, symbol);
      const double diagonal = l * (l + 1.0) - 2.0 * b * (a + b);
      previous = std::exchange(symbol, -(diagonal * symbol + coupling(b + 1) * previous) / coupling(b));
    }
    add_terms(terms, a, a, symbol);
    if (a < l) outermost *= -std::sqrt((l + a + 1.0) * (l - a) / ((2.0 * l - a) * (a + 1)));
  }
  return terms;
}

/// Gives each of a row's vectors the weight 1 if it is a bond, and else 0.
struct MarkBonds {
  /// A bond must be longer than this fraction of the row's longest vector. Two atoms in one place, but on opposite
  /// faces of a cell, are a rounding error apart.
  static constexpr double shortest = 1e-6;

  harmonics::Job job;
  double shortest_bond;
  double* weights;
  std::int64_t* bonds;

  VICINAL_INLINE double length(const harmonics::Span& row, std::int64_t entry) const {
    const double* const v = job.vectors.at<double>(row.line, entry);
    const std::int64_t step = job.vectors.inner[0];
    return Kokkos::hypot(Kokkos::hypot(v[0], v[step]), v[2 * step]);
  }

  VICINAL_INLINE void operator()(std::int64_t number) const {
    const harmonics::Span row = job.row(number);
    if (row.broken) return;
    double threshold = shortest_bond;
    for (std::int64_t entry = row.first; entry < row.live; ++entry) {
      threshold = Kokkos::max(threshold, shortest * length(row, entry));
    }
    std::int64_t count = 0;
    for (std::int64_t entry = row.first; entry < row.live; ++entry) {
      const bool bonded = length(row, entry) > threshold;
      weights[row.line * job.length + entry] = bonded ? 1 : 0;
      count += bonded ? 1 : 0;
    }
    bonds[number] = count;
  }
};

/// One degree's q and w from a row's sums. In Racah's normalisation the first sum counts the bonds, and q is the length
/// of the degree's mean.
struct Contract {
  /// Below this q, w is set to 0. Coordinates of six digits leave a q of about 1e-5 where symmetry makes it 0.
  static constexpr double least_q = 1e-4;

  Strided sums, q, w;
  int l;
  const Term* terms;
  std::size_t term_count;

  VICINAL_INLINE void operator()(std::int64_t row) const {
    const double bonds = *sums.at<double>(row);
    const double* const by_order = sums.at<double>(row, harmonic_slot(l, 0));
    double square = 0, cubic = 0;
    for (int m = -l; m <= l; ++m) square += by_order[m] * by_order[m];
    for (std::size_t k = 0; k < term_count; ++k) {
      const Term& term = terms[k];
      cubic += term.coefficient * by_order[term.m[0]] * by_order[term.m[1]] * by_order[term.m[2]];
    }
    const double length = Kokkos::sqrt(square), mean = bonds > 0 ? length / bonds : 0;
    *q.at<double>(row) = mean;
    *w.at<double>(row) = mean < least_q ? 0 : cubic / (square * length);
  }
};

void check_arguments(const EdgeVectors& edges, const std::vector<int>& degrees, const SteinhardtOptions& options) {
  if (!edges.vectors.array.wide()) {
    refuse("edges.vectors holds float, but order parameters are computed in double; pass a View of double");
  }
  if (!(options.shortest_bond >= 0))
    refuse("options.shortest_bond is ", options.shortest_bond, ", but must be 0 or more");
  if (degrees.empty()) refuse("degrees is empty, but must hold at least one, such as {4, 6}");
  for (const int l : degrees) {
    if (l < 0 || l > highest_harmonic_degree)
      refuse("degrees holds ", l, ", but each must be from 0 to ", highest_harmonic_degree);
  }
}

/// Synchronises `exec`.
template <class Exec>
Kokkos::View<Term*, typename Exec::memory_space> terms_on(const Exec& exec, int l) {
  const std::vector<Term> terms = cubic_terms(l);
  const auto copy =
      uninitialized<Kokkos::View<Term*, typename Exec::memory_space>>(exec, "vicinal::steinhardt::terms", terms.size());
  Kokkos::deep_copy(exec, copy, Kokkos::View<const Term*, Kokkos::HostSpace>(terms.data(), terms.size()));
  exec.fence("vicinal::steinhardt::terms");
  return copy;
}

void keep_rows(Array& array, std::int64_t first, std::int64_t count) {
  if (array.given()) array.data += first * array.byte_stride[0];
  array.extent[0] = count;
}

/// The edges and their weights, cut down to the rows [first, first + count).
std::pair<EdgeVectors, RealsIn> some_rows(EdgeVectors edges, RealsIn weights, std::int64_t first, std::int64_t count) {
  if (edges.offsets.array.given()) {
    keep_rows(edges.offsets.array, first, count + 1);
  } else {
    for (Array* array : {&edges.vectors.array, &edges.lengths.array, &weights.array}) keep_rows(*array, first, count);
  }
  return {edges, weights};
}

}  // namespace
}  // namespace steinhardt

template <class Exec>
SteinhardtOrder<typename Exec::memory_space> CompiledSteinhardt<Exec>::run(const Exec& exec, const EdgeVectors& edges,
                                                                           const std::vector<int>& degrees,
                                                                           const SteinhardtOptions& options) {
  using Memory = typename Exec::memory_space;
  using AtomRows = Kokkos::View<double**, Kokkos::LayoutRight, Memory>;
  const Kokkos::View<StatusReport, Memory> report(Kokkos::view_alloc(exec, "vicinal::steinhardt::status"));
  const Status status(report.data());
  const harmonics::Arguments arguments(device_of(exec), {Harmonics(), edges, status});
  arguments.require_rows();
  steinhardt::check_arguments(edges, degrees, options);
  const harmonics::Job& job = arguments.job();
  const std::int64_t rows = job.rows;
  const Queue<Exec> queue{exec};

  const auto marks = uninitialized<AtomRows>(exec, "vicinal::steinhardt::weights", job.lines, job.length);
  const RealsIn weights =
      edges.offsets.array.given() ? RealsIn(Kokkos::subview(marks, 0, Kokkos::ALL)) : RealsIn(marks);
  const auto bonds = uninitialized<Kokkos::View<std::int64_t*, Memory>>(exec, "vicinal::steinhardt::bonds", rows);
  launch(queue, "vicinal::steinhardt::mark_bonds", rows,
         steinhardt::MarkBonds{job, options.shortest_bond, marks.data(), bonds.data()});
  status.check(exec);

  std::vector<Kokkos::View<steinhardt::Term*, Memory>> terms;
  terms.reserve(degrees.size());
  for (const int l : degrees) terms.push_back(steinhardt::terms_on(exec, l));

  // The sums of all rows would take far more memory than the result, so they are made a block at a time.
  HarmonicsOptions racah;
  racah.normalization = HarmonicsNormalization::norm;
  const Harmonics calculator(*std::max_element(degrees.begin(), degrees.end()), racah);
  const std::int64_t block = std::min<std::int64_t>(rows, (runs_on_host<Exec> ? 1 << 21 : 1 << 25) / calculator.size());
  const auto block_sums = uninitialized<AtomRows>(exec, "vicinal::steinhardt::sums", block, calculator.size());
  const auto q = uninitialized<AtomRows>(exec, "vicinal::steinhardt::q", rows, degrees.size());
  const auto w = uninitialized<AtomRows>(exec, "vicinal::steinhardt::w", rows, degrees.size());

  for (std::int64_t first = 0; first < rows; first += block) {
    const std::int64_t count = std::min(block, rows - first);
    const AtomRows sums(block_sums.data(), count, calculator.size());
    const auto [block_edges, block_weights] = steinhardt::some_rows(edges, weights, first, count);
    calculator.sum(exec, block_edges, block_weights, sums, status);
    for (std::size_t k = 0; k < degrees.size(); ++k) {
      const auto column = [&](const AtomRows& result) {
        return array_of(Kokkos::subview(result, std::pair(first, first + count), k));
      };
      launch(queue, "vicinal::steinhardt::contract", count,
             steinhardt::Contract{array_of(sums), column(q), column(w), degrees[k], terms[k].data(), terms[k].size()});
    }
  }
  status.check(exec);
  return {q, w, bonds};
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledSteinhardt<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
