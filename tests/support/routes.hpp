#pragma once

#include <optional>

#include "support/device_problem.hpp"

namespace vicinal::test {

inline std::map<std::string, std::int64_t> faults_in(const StatusReport& report) {
  std::map<std::string, std::int64_t> faults;
#define VICINAL_NOTE(fault, value) \
  if (report.has(Fault::fault)) faults[#fault] = report.value(Fault::fault)
  VICINAL_NOTE(row_overflow, needed);
  VICINAL_NOTE(list_overflow, needed);
  VICINAL_NOTE(too_few_rows, needed);
  VICINAL_NOTE(integer_overflow, needed);
  VICINAL_NOTE(too_many_pairs, needed);
  VICINAL_NOTE(one_sided_exclusion, offender);
  VICINAL_NOTE(cell_without_flags, offender);
  VICINAL_NOTE(bad_count, offender);
  VICINAL_NOTE(bad_offsets, offender);
  VICINAL_NOTE(batch_out_of_range, offender);
  VICINAL_NOTE(unsorted_batch, offender);
  VICINAL_NOTE(non_finite_coordinate, offender);
  VICINAL_NOTE(coordinate_out_of_range, offender);
  VICINAL_NOTE(bad_image, offender);
  VICINAL_NOTE(non_finite_cell, offender);
  VICINAL_NOTE(singular_cell, offender);
  VICINAL_NOTE(too_many_images, offender);
  VICINAL_NOTE(cell_out_of_range, offender);
  VICINAL_NOTE(bad_type, offender);
  VICINAL_NOTE(bad_type_cutoff, offender);
  VICINAL_NOTE(bad_radius, offender);
  VICINAL_NOTE(bad_exclusion, offender);
  VICINAL_NOTE(bad_neighbor, offender);
  VICINAL_NOTE(bad_row_length, offender);
  VICINAL_NOTE(bad_subset, offender);
  VICINAL_NOTE(bad_owner, offender);
  VICINAL_NOTE(cell_too_thin, offender);
  VICINAL_NOTE(system_too_large, offender);
  VICINAL_NOTE(stale_list, offender);
  EXPECT_EQ(faults.empty(), report.ok());
  return faults;
}

/// A Problem on the device, and the plan that Form::route names.
template <class Exec>
class Routes {
 public:
  Routes(const Problem& problem, const Form& form) : input_(problem, form) {
    const std::int64_t n = std::ssize(problem.points.positions);
    const std::int64_t systems = std::max(std::ssize(problem.cells), std::ssize(problem.points.offsets) - 1);
    const RadiusOptions& options = input_.options();
    const double skin = problem.cutoff / 4;
    if (form.route == Route::search) {
      search_.emplace(exec_, SearchCapacity{n, problem.queries ? std::ssize(problem.queries->positions) : 0, systems});
    } else if (form.route == Route::verlet) {
      const VerletOptions verlet_options{options.cutoff, skin, options.kind, options.self, options.filter};
      verlet_.emplace(exec_, VerletCapacity{n, 0, systems});
      verlet_->update(exec_, input_.points(), input_.cells(), verlet_options);
      verlet_.emplace(exec_, VerletCapacity{n, verlet_->status().read(exec_).needed(Fault::row_overflow), systems});
      // The second update takes the snapshot of a list that is kept.
      for (int k = 0; k < 2; ++k) verlet_->update(exec_, input_.points(), input_.cells(), verlet_options);
    } else {
      Points plain = input_.points();
      plain.radii = {};
      skinned_ = radius_neighbors(exec_, plain, input_.cells(), {options.cutoff + skin, options.kind, options.self},
                                  {.shifts = !plain.images.array.given()});
      stored_ = StoredList{.neighbors = skinned_.j, .offsets = skinned_.offsets, .shifts = skinned_.shifts};
      trim_options_ = {options.cutoff, options.filter};
      trim_.emplace(exec_, TrimCapacity{n, systems});
    }
  }

  template <class List>
  void write(const List& list) const {
    if (search_) input_.apply([&](const auto&... arguments) { (*search_)(exec_, arguments..., list); });
    if (verlet_) verlet_->trim(exec_, list);
    if (trim_) (*trim_)(exec_, input_.points(), input_.cells(), stored_, trim_options_, list);
  }

  Pairs<double, typename Exec::memory_space> allocate(const PairQuantities& wanted) const {
    if (verlet_) return trim_neighbors(exec_, *verlet_, wanted);
    if (trim_) return trim_neighbors(exec_, input_.points(), input_.cells(), stored_, trim_options_, wanted);
    return input_.apply([&](const auto&... arguments) { return radius_neighbors(exec_, arguments..., wanted); });
  }

  /// Calls f with the source of pairs that the callbacks take.
  template <class F>
  void with_source(const F& f) const {
    if (search_) input_.apply([&](const auto&... arguments) { f(search_->pairs(arguments...)); });
    if (verlet_) f(*verlet_);
    if (trim_) f(trim_->pairs(input_.points(), input_.cells(), stored_, trim_options_));
  }

  std::map<std::string, std::int64_t> faults() const {
    if (search_) return faults_in(search_->status().read(exec_));
    if (verlet_) return faults_in(verlet_->status().read(exec_));
    return trim_ ? faults_in(trim_->status().read(exec_)) : faults_in({});
  }

 private:
  Exec exec_;
  DeviceProblem<Exec> input_;
  std::optional<RadiusSearch<Exec>> search_;
  std::optional<VerletList<Exec>> verlet_;
  std::optional<Trim<Exec>> trim_;
  Pairs<double, typename Exec::memory_space> skinned_;
  StoredList stored_;
  TrimOptions trim_options_;
};

}  // namespace vicinal::test
