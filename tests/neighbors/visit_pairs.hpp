#pragma once

#include <cmath>

#include "support/routes.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {

struct VisitedPair {
  int i, j;
  Kokkos::Array<double, 3> vector;
  double square;
};

/// Notes each pair, and counts as 1 in a sum.
template <class Exec>
struct NotePair {
  View<Exec, VisitedPair*> pairs;
  View<Exec, int> size;

  KOKKOS_FUNCTION int operator()(int i, int j, const Kokkos::Array<double, 3>& vector, double square) const {
    const int place = Kokkos::atomic_fetch_add(&size(), 1);
    if (place < pairs.extent_int(0)) pairs(place) = {i, j, vector, square};
    return 1;
  }
};

/// See SearchTest::visit.
template <class Exec>
Outcome visit_pairs(const Problem& problem, const Form& form) {
  const Exec exec;
  const Routes<Exec> routes(problem, form);
  const View<Exec, std::int64_t*> counts("counts", form.rows.value_or(std::ssize(problem.row_cloud().positions)));
  Kokkos::deep_copy(counts, 77);
  NotePair<Exec> note{{}, View<Exec, int>("size")};
  routes.with_source([&](const auto& source) { reduce_neighbors(exec, source, note, counts); });

  note = {View<Exec, VisitedPair*>("pairs", values_of(note.size)[0]), View<Exec, int>("size")};
  routes.with_source([&](const auto& source) { for_each_neighbor(exec, source, note); });
  Outcome outcome{{std::vector<Row>(problem.row_cloud().positions.size()), values_of(counts)},
                  routes.faults(),
                  values_of(note.size)[0]};
  for (const auto& [i, j, v, square] : values_of(note.pairs)) {
    outcome.rows.at(i).push_back({j, {}, {v[0], v[1], v[2]}, std::sqrt(square)});
  }
  return outcome;
}

}  // namespace vicinal::test
