#pragma once

#include <gmock/gmock.h>

#include "support/generator.hpp"
#include "support/routes.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {

/// One list, which is given each state of a Problem in turn.
template <class Exec>
class Follower {
 public:
  Follower(const Problem& problem, double skin, std::int64_t width, const Form& form = {})
      : list(exec, {std::ssize(problem.points.positions), width,
                    std::max(std::ssize(problem.cells), std::ssize(problem.points.offsets) - 1)}),
        skin_(skin),
        form_(form) {}

  /// Returns whether the list was rebuilt.
  bool update(const Problem& problem, RebuildRule rule = {}) {
    const RadiusOptions& options = input_.emplace(problem, form_).options();
    list.update(exec, input_->points(), input_->cells(),
                {options.cutoff, skin_, options.kind, options.self, options.filter, rule});
    return list.statistics(exec).just_rebuilt;
  }

  /// The same, and expects the pairs of the oracle with the very bits of their vectors.
  bool follow(const Problem& problem, RebuildRule rule = {}) {
    const bool rebuilt = update(problem, rule);
    const auto pairs = trim_neighbors(exec, list);
    const auto i = values_of(pairs.i), j = values_of(pairs.j), shifts = values_of(pairs.shifts);
    const auto vectors = values_of(pairs.vectors);
    std::vector<std::tuple<std::int64_t, Neighbor, Position>> found, expected;
    for (std::size_t k = 0; k < j.size(); ++k) {
      auto& [row, pair, vector] = found.emplace_back(i[k], Neighbor{j[k]}, Position{});
      std::copy_n(&shifts[k * problem.dimensions], problem.dimensions, pair.shift.begin());
      std::copy_n(&vectors[k * problem.dimensions], problem.dimensions, vector.begin());
    }
    std::sort(found.begin(), found.end());
    const Answer answer = brute_force(problem);
    for (std::int64_t row = 0; row < std::ssize(answer.rows); ++row) {
      for (const Neighbor& pair : answer.rows[row]) expected.emplace_back(row, pair, pair.vector);
    }
    EXPECT_TRUE(found == expected) << found.size() << " pairs, and the oracle has " << expected.size();
    return rebuilt;
  }

  auto faults() const { return faults_in(list.status().read(exec)); }

  Exec exec;
  VerletList<Exec> list;

 private:
  double skin_;
  Form form_;
  std::optional<DeviceProblem<Exec>> input_;
};

inline Problem gas(int n, double side, unsigned seed = 1) {
  Generator random(seed);
  Problem problem{.cells = {Cell::cubic(side)}, .cutoff = 1};
  problem.points.positions.resize(n);
  for (Position& x : problem.points.positions) x = {random.real(0, side), random.real(0, side), random.real(0, side)};
  return problem;
}

}  // namespace vicinal::test
