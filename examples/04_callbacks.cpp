// The Madelung constant of rock salt, as a damped sum over neighbours. No list is stored.

#include <Kokkos_Core.hpp>
#include <iostream>

#include <vicinal/vicinal.hpp>

struct Coulomb {
  Kokkos::View<const double*> charges;

  KOKKOS_FUNCTION double operator()(int i, int j, const Kokkos::Array<double, 3>& /*vector*/, double square) const {
    const double r = Kokkos::sqrt(square);
    return charges(i) * charges(j) * Kokkos::erfc(damping * r) / r;
  }
  static constexpr double damping = 0.4;
};

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;

  const Kokkos::View<double* [3]> positions("positions", 8);
  const Kokkos::View<double*> charges("charges", 8);
  Kokkos::parallel_for(
      "place", Kokkos::RangePolicy<>(exec, 0, 8), KOKKOS_LAMBDA(int ion) {
        for (int a = 0; a < 3; ++a) positions(ion, a) = ion >> a & 1;
        charges(ion) = Kokkos::popcount(static_cast<unsigned>(ion)) % 2 == 0 ? 1 : -1;
      });

  // A View of one number gets the total. One of shape (8) would get each ion's sum.
  const Kokkos::View<double> total("total");
  vicinal::reduce_neighbors(exec, positions, vicinal::Cell::cubic(2), {.cutoff = 12}, Coulomb{charges}, total);

  double sum = 0;
  Kokkos::deep_copy(sum, total);
  const double self = 2 * Coulomb::damping * Kokkos::numbers::inv_sqrtpi;
  std::cout.precision(9);
  std::cout << "Madelung constant " << self - sum / 8 << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
