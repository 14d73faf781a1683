#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/core/detail/spaces.hpp>
#include <vicinal/harmonics/harmonics.hpp>
#include <vicinal/harmonics/steinhardt.hpp>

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
  /// Of the row's longest. Two atoms in one place, but on opposite faces of a cell, are a rounding error apart.
  static constexpr double shortest = 1e-6;

  Strided vectors, offsets;
  std::int64_t entries;
  double* weights;
  Status status;

  VICINAL_INLINE double size(std::int64_t entry) const {
    double largest = 0;
    for (int axis = 0; axis < 3; ++axis) largest = Kokkos::max(largest, Kokkos::abs(*vectors.at<double>(entry, axis)));
    return largest;
  }

  VICINAL_INLINE void operator()(std::int64_t row) const {
    const std::int64_t begin = offsets.integer(row), end = offsets.integer(row + 1);
    if (begin < 0 || end < begin || end > entries) return status.record_offender(Fault::bad_segment, row);
    double longest = 0;
    for (std::int64_t entry = begin; entry < end; ++entry) longest = Kokkos::max(longest, size(entry));
    for (std::int64_t entry = begin; entry < end; ++entry) weights[entry] = size(entry) > shortest * longest ? 1 : 0;
  }
};

/// One degree's q and w from a row's sums. In Racah's normalisation the first sum counts the bonds, and q is the length
/// of the degree's mean.
struct Contract {
  /// Coordinates of six digits leave a q of about 1e-5 where symmetry makes it 0.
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

void check_arguments(const Device& device, const Array& vectors, const Array& offsets,
                     const std::vector<int>& degrees) {
  check_required(device, "vectors", vectors, {any_extent, 3}, "(n, 3)");
  check_required(device, "offsets", offsets, {any_extent}, "(rows + 1)");
  if (!vectors.wide()) refuse("vectors are float, but order parameters are computed in double; pass a View of double");
  if (degrees.empty()) refuse("degrees is empty, but must hold at least one, such as {4, 6}");
  for (const int l : degrees) {
    if (l < 0 || l > highest_degree) refuse("degrees holds ", l, ", but each must be from 0 to ", highest_degree);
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

/// Part of an array of rank 1.
IntegersIn part_of(IntegersIn integers, std::int64_t first, std::int64_t count) {
  Array& array = integers.array;
  array.data = static_cast<char*>(array.data) + array.offset(first) * array.element_size;
  array.extent[0] = count;
  return integers;
}

}  // namespace
}  // namespace steinhardt

template <class Exec>
SteinhardtOrder<typename Exec::memory_space> CompiledSteinhardt<Exec>::run(const Exec& exec, const RealsIn& vectors,
                                                                           const IntegersIn& offsets,
                                                                           const std::vector<int>& degrees) {
  using Memory = typename Exec::memory_space;
  using Matrix = Kokkos::View<double**, Kokkos::LayoutRight, Memory>;
  steinhardt::check_arguments(device_of(exec), vectors.array, offsets.array, degrees);
  const std::int64_t entries = vectors.array.extent[0], rows = std::max<std::int64_t>(offsets.array.extent[0] - 1, 0);
  const Queue<Exec> queue{exec};

  const Kokkos::View<StatusReport, Memory> report(Kokkos::view_alloc(exec, "vicinal::steinhardt::status"));
  const Status status(report.data());
  const auto weights = uninitialized<Kokkos::View<double*, Memory>>(exec, "vicinal::steinhardt::weights", entries);
  launch(queue, "vicinal::steinhardt::mark_bonds", rows,
         steinhardt::MarkBonds{vectors.array, offsets.array, entries, weights.data(), status});
  status.check(exec);

  std::vector<Kokkos::View<steinhardt::Term*, Memory>> terms;
  terms.reserve(degrees.size());
  for (const int l : degrees) terms.push_back(steinhardt::terms_on(exec, l));

  // The sums of all rows would take far more memory than the result, so they are made a block at a time.
  HarmonicsOptions racah;
  racah.normalization = Normalization::norm;
  const Harmonics harmonics(*std::max_element(degrees.begin(), degrees.end()), racah);
  const std::int64_t block = std::min<std::int64_t>(rows, (runs_on_host<Exec> ? 1 << 21 : 1 << 25) / harmonics.size());
  const auto block_sums = uninitialized<Matrix>(exec, "vicinal::steinhardt::sums", block, harmonics.size());
  const auto q = uninitialized<Matrix>(exec, "vicinal::steinhardt::q", rows, degrees.size());
  const auto w = uninitialized<Matrix>(exec, "vicinal::steinhardt::w", rows, degrees.size());

  for (std::int64_t first = 0; first < rows; first += block) {
    const std::int64_t count = std::min(block, rows - first);
    const Matrix sums(block_sums.data(), count, harmonics.size());
    harmonics.sum(exec, {vectors, {}, steinhardt::part_of(offsets, first, count + 1)}, weights, sums, status);
    for (std::size_t k = 0; k < degrees.size(); ++k) {
      const auto column = [&](const Matrix& result) {
        return array_of(Kokkos::subview(result, std::pair(first, first + count), k));
      };
      launch(queue, "vicinal::steinhardt::contract", count,
             steinhardt::Contract{array_of(sums), column(q), column(w), degrees[k], terms[k].data(), terms[k].size()});
    }
  }
  status.check(exec);
  return {q, w};
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledSteinhardt<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
