#pragma once

// What the code in the manual takes for granted. A page's own namespace overrides the names that mean something else
// there.

#include <Kokkos_Core.hpp>

#include <vicinal/io.hpp>
#include <vicinal/vicinal.hpp>
#if WITH_DISTRIBUTED
#include <vicinal/distributed.hpp>
#endif
#if WITH_GRAPH
#include <vicinal/graph.hpp>
#endif

using Exec = Kokkos::DefaultExecutionSpace;
using Reals = Kokkos::View<double*>;
using RealTable = Kokkos::View<double**>;
using Integers = Kokkos::View<int*>;
using IntegerTable = Kokkos::View<int**>;
using Vector = Kokkos::Array<double, 3>;

struct PairForce {
  KOKKOS_FUNCTION Vector operator()(int i, int j, const Vector& vector, double squared_distance) const;
};

extern Exec exec;
extern int n, m, systems, capacity, steps, seed, nall, inum;
extern Kokkos::View<double* [3]> x, positions, queries, vectors, forces;
extern Kokkos::View<int> size;
extern Integers lengths, offsets, batch, ids, i, j;
extern IntegerTable neighbors;
extern RealTable features, distances;
extern Reals weights;
extern vicinal::Cell cell, cells;
extern vicinal::Points points;
extern vicinal::RadiusOptions options;
extern vicinal::PaddedList list;
extern vicinal::RadiusSearch<Exec> search;

namespace analysis_page {
void advance(const Exec& exec, const Kokkos::View<double* [3]>& positions);
}

namespace any_node_page {
template <class Space>
void simulate(const Space& space);
}

namespace building_page {
extern double* raw_positions;
}

namespace callbacks_page {
struct Histogram {
  Integers counts;
  KOKKOS_FUNCTION void operator()(int i, int j, const Vector& vector, double squared_distance) const;
};
extern Integers counts;
extern Reals energy_by_atom;
extern vicinal::VerletList<Exec> verlet_list;
}  // namespace callbacks_page

namespace central_forces_page {
extern vicinal::VerletList<Exec> list;
extern Kokkos::View<double> energy;
extern RealTable virial;
}  // namespace central_forces_page

namespace clustering_page {
extern Reals w;
extern Integers starts, row_offsets;
extern IntegerTable nodes, edges;
extern Kokkos::View<int> live_edges;
extern vicinal::CsrList list;
}  // namespace clustering_page

namespace contract_page {
void forces(const Exec& exec, const vicinal::PaddedList& list);
}

#if WITH_DISTRIBUTED
namespace distributed_page {
struct Advance {
  Kokkos::View<double* [3]> x, v;
  KOKKOS_FUNCTION void operator()(int i, const Vector& force) const;
};
void work_on_owned_rows(const Exec& exec);
extern MPI_Comm comm;
extern std::int64_t owned;
extern Kokkos::View<std::int64_t*> ids;
extern Kokkos::View<double* [3]> v;
extern Reals charges;
extern vicinal::Decomposition domains;
extern vicinal::Ghosts<Exec> ghosts;
}  // namespace distributed_page

namespace distributed_md_page {
using distributed_page::Advance, distributed_page::comm, distributed_page::domains, distributed_page::ghosts,
    distributed_page::ids, distributed_page::owned, distributed_page::v;
KOKKOS_FUNCTION void pull(int i, const Vector& bond);
extern IntegerTable partners, classes;
}  // namespace distributed_md_page
#endif

namespace file_formats_page {
void use(const decltype(vicinal::io::Frame::positions)& positions, const vicinal::Cell& cell);
}

namespace force_fields_page {
KOKKOS_FUNCTION Vector force_on_end(const Vector& to_end, const Vector& to_other);
KOKKOS_FUNCTION Vector minus_sum(const Vector& a, const Vector& b);
extern vicinal::VerletList<Exec> list;
extern vicinal::VerletOptions options;
extern vicinal::PairValues<int, Exec> ages;
extern IntegerTable partners, classes;
extern Reals energies;
extern Integers total_age;
}  // namespace force_fields_page

namespace graph_page {
extern Integers neighbors;
extern RealTable out, out_gradient, features_gradient;
}  // namespace graph_page

namespace harmonics_page {
extern float x, y, z;
extern Kokkos::View<double***> gradients;
}  // namespace harmonics_page

namespace helpers_page {
extern Integers order, atoms, sorted_atoms, reverse;
extern RealTable sorted_x, gradients, f, w, h, de_dx, de_dh;
extern IntegerTable shifts;
extern Reals r, de_dr;
extern vicinal::EdgeList list;
}  // namespace helpers_page

namespace knn_page {
extern Integers nearest, indices;
}

namespace scatter_page {
extern int edges, atoms;
extern Integers index;
extern IntegerTable arg;
extern Reals scores;
extern RealTable source, messages, out;
}  // namespace scatter_page

namespace trim_page {
#define NEIGHMASK 0x1FFFFFFF
extern Integers numneigh, ilist, owners;
extern IntegerTable shifts;
}  // namespace trim_page
