#pragma once

#include <vicinal/harmonics/detail/coefficients.hpp>

#include "tiling.hpp"

// Constants for degrees and orders that are only known at run time. They are static tables in the program, so that a
// Harmonics object needs no device memory.
namespace vicinal::detail::harmonics {

struct TabledRoots {
  VICINAL_INLINE static double of(int k) { return table().root[k]; }
  VICINAL_INLINE static double inverse(int k) { return table().inverse[k]; }
  VICINAL_INLINE static double sectoral(int l) { return table().sectoral[l]; }

 private:
  struct Table {
    double root[2 * highest_harmonic_degree + 2] = {}, inverse[2 * highest_harmonic_degree + 2] = {},
                                              sectoral[highest_harmonic_degree + 1] = {};

    KOKKOS_FUNCTION constexpr Table() {
      for (int k = 1; k < 2 * highest_harmonic_degree + 2; ++k) {
        root[k] = ConstantRoots::of(k);
        inverse[k] = ConstantRoots::inverse(k);
      }
      for (int l = 0; l <= highest_harmonic_degree; ++l) sectoral[l] = ConstantRoots::sectoral(l);
    }
  };

  KOKKOS_INLINE_FUNCTION static const Table& table() {
    // Without the spelled-out initialiser, nvcc fills the table on the device with zeros.
    static constexpr Table known = Table();
    return known;
  }
};

/// As FixedConstants, for run-time degrees and orders.
struct RuntimeConstants {
  bool racah;

  VICINAL_INLINE double highest_order(int l) const { return highest_order_of<double, TabledRoots>(l, racah); }
  VICINAL_INLINE static Step<double> step(int l, int m) { return step_of<double, TabledRoots>(l, m); }
};

/// The GradientTerms of all unrolled degrees, as a struct of arrays, so that a warp's reads of neighbouring slots
/// coalesce.
template <class T>
class GradientTermsTable {
 public:
  KOKKOS_INLINE_FUNCTION static const GradientTermsTable& of(bool racah) {
    static constexpr GradientTermsTable tables[2] = {GradientTermsTable(false), GradientTermsTable(true)};
    return tables[racah ? 1 : 0];
  }

  VICINAL_INLINE GradientTerms<T> operator[](int slot) const {
    return {{factor_[0][slot], factor_[1][slot], factor_[2][slot], factor_[3][slot], factor_[4][slot]},
            {order_[0][slot], order_[1][slot], order_[2][slot], order_[3][slot], order_[4][slot]},
            degree_[slot]};
  }

 private:
  static constexpr int slots = harmonic_count(unrolled_degrees);

  KOKKOS_FUNCTION constexpr explicit GradientTermsTable(bool racah) {
    for (int l = 0; l <= unrolled_degrees; ++l) {
      for (int m = -l; m <= l; ++m) {
        const GradientTerms<T> terms = gradient_terms_of<T, ConstantRoots>(l, m, racah);
        const int slot = harmonic_slot(l, m);
        degree_[slot] = static_cast<short>(l);
        for (int term = 0; term < 5; ++term) {
          factor_[term][slot] = terms.factor[term];
          order_[term][slot] = static_cast<short>(terms.order[term]);
        }
      }
    }
  }

  T factor_[5][slots] = {};
  short order_[5][slots] = {}, degree_[slots] = {};
};

}  // namespace vicinal::detail::harmonics
