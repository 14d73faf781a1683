// Colours the points of a thin periodic film with Kokkos Kernels, so that no two neighbours share a colour. All points
// of one colour can then be updated at once, as a parallel Monte Carlo or Gauss-Seidel sweep needs.

#include <KokkosGraph_Distance1Color.hpp>
#include <KokkosKernels_Handle.hpp>
#include <Kokkos_Core.hpp>
#include <iostream>
#include <random>

#include <vicinal/graph/checked.hpp>
#include <vicinal/graph/crs.hpp>
#include <vicinal/neighbors.hpp>

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;

constexpr int n = 1000, capacity = 20 * n;
constexpr double box[] = {20, 20, 0.9}, cutoff = 1;

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

Kokkos::View<double* [3]> random_points() {
  Kokkos::View<double* [3]> positions("positions", n);
  const auto mirror = Kokkos::create_mirror_view(positions);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run prints the same.
  for (int i = 0; i < n; ++i) {
    for (int a = 0; a < 3; ++a) mirror(i, a) = std::uniform_real_distribution(0.0, box[a])(random);
  }
  Kokkos::deep_copy(positions, mirror);
  return positions;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;  // The colouring takes no instance, and runs on this default one.

  // Colouring needs a symmetric graph, which a full list is unless it overflowed.
  const Kokkos::View<int*> offsets("offsets", n + 1), neighbors("neighbors", capacity);
  const vicinal::RadiusSearch search(exec, {.points = n});
  search(exec, random_points(), vicinal::Cell::orthogonal(box[0], box[1], box[2]), {.cutoff = cutoff},
         vicinal::CsrList{.offsets = offsets, .neighbors = neighbors});
  search.status().check(exec);

  // Kokkos Kernels trusts every index, so `crs_checked` checks them first.
  const auto graph = vicinal::crs_checked(exec, vicinal::crs_graph(exec, offsets, neighbors));

  KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Exec, Memory, Memory> handle;
  handle.create_graph_coloring_handle(KokkosGraph::COLORING_VBBIT);
  KokkosGraph::Experimental::graph_color(&handle, n, n, graph.row_map, graph.entries);
  const auto color = on_host(handle.get_graph_coloring_handle()->get_vertex_colors());

  // The film is thinner than the cutoff, so each point meets its own images. No colouring can part those.
  const auto start = on_host(offsets), j = on_host(neighbors);
  int own_images = 0;
  for (int i = 0; i < n; ++i) {
    for (int k = start(i); k < start(i + 1); ++k) {
      if (j(k) == i) {
        ++own_images;
      } else if (color(j(k)) == color(i)) {
        std::cerr << "the neighbours " << i << " and " << j(k) << " share a colour\n";
        return 1;
      }
    }
  }
  std::cout << n << " points, " << graph.entries.extent(0) << " pairs, " << own_images << " of them with an own image\n"
            << handle.get_graph_coloring_handle()->get_num_colors() << " colours, and no two neighbours share one\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
