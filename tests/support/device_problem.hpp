#pragma once

#include <vicinal/neighbors.hpp>

#include "support/device_array.hpp"
#include "support/form.hpp"

namespace vicinal::test {

/// A Cloud in device memory.
template <class Exec>
class DeviceCloud {
 public:
  DeviceCloud(const Cloud& cloud, int dimensions, const Form& form) : form_(form) {
    const std::int64_t n = std::ssize(cloud.positions);
    positions_ = {!form.single_precision, form.column_major, {n, dimensions}};
    if (!cloud.images.empty()) images_ = {form.wide_integers, form.column_major, {n, dimensions}};
    for (std::int64_t i = 0; i < n; ++i) {
      for (int a = 0; a < dimensions; ++a) {
        positions_(i, a) = cloud.positions[i][a];
        if (images_.given()) images_(i, a) = cloud.images[i][a];
      }
    }
    std::vector<std::int64_t> batch = cloud.raw_batch;
    for (std::size_t s = 1; form.batch_vector && s < cloud.offsets.size(); ++s) {
      batch.resize(cloud.offsets[s], static_cast<std::int64_t>(s) - 1);
    }
    points = Points{.positions = positions_.template upload<RealsIn>(),
                    .count = count(cloud.count, count_),
                    .owned = count(cloud.owned, owned_),
                    .offsets = list(batch.empty() ? cloud.offsets : std::vector<std::int64_t>{}, offsets_),
                    .batch = list(batch, batch_),
                    .images = images_.template upload<IntegersIn>(),
                    .ids = list(cloud.ids, ids_),
                    .types = list(cloud.types, types_)};
    if (cloud.radii.empty()) return;
    radii_ = {!form.single_precision, false, {n}};
    radii_.values = cloud.radii;
    points.radii = radii_.template upload<RealsIn>();
  }

  Points points;

 private:
  IntegersIn list(const std::vector<std::int64_t>& values, IntegerBuffer<Exec>& buffer) const {
    if (values.empty()) return {};
    buffer = {form_.wide_integers, false, {std::ssize(values)}};
    buffer.values = values;
    return buffer.template upload<IntegersIn>();
  }

  Count count(const std::optional<std::int64_t>& value, IntegerBuffer<Exec>& buffer) const {
    if (!value) return {};
    if (!form_.counts_on_device) return *value;
    buffer = {form_.wide_integers, false, {}};
    buffer() = *value;
    return buffer.template upload<Count>();
  }

  Form form_;
  RealBuffer<Exec> positions_, radii_;
  IntegerBuffer<Exec> count_, owned_, offsets_, batch_, images_, ids_, types_;
};

/// The arguments of a search for a Problem.
template <class Exec>
class DeviceProblem {
 public:
  DeviceProblem(const Problem& problem, const Form& form)
      : points_(problem.points, problem.dimensions, form),
        cells_(upload_cells(problem, form)),
        options_{.cutoff = problem.cutoff,
                 .kind = problem.half ? ListKind::half : ListKind::full,
                 .self = problem.self ? SelfPair::include : SelfPair::exclude,
                 .order = problem.sorted ? RowOrder::sorted : RowOrder::any,
                 .max_neighbors = problem.max_neighbors,
                 .keep = problem.keep_nearest ? Keep::nearest : Keep::lowest_index,
                 .filter = upload_filter(problem, form)} {
    if (problem.balanced_half) points_.points.half_rule = HalfRule::balanced;
    if (problem.queries) queries_.emplace(*problem.queries, problem.dimensions, form);
  }

  /// Calls f with the arguments that follow the execution space.
  template <class F>
  auto apply(const F& f) const {
    return queries_ ? f(queries_->points, points_.points, cells_, options_) : f(points_.points, cells_, options_);
  }

  const Points& points() const { return points_.points; }
  Points queries() const { return queries_ ? queries_->points : points_.points; }
  const Cells& cells() const { return cells_; }
  const RadiusOptions& options() const { return options_; }

 private:
  PairFilter upload_filter(const Problem& problem, const Form& form) {
    const std::int64_t types = std::ssize(problem.type_cutoffs), rows = std::ssize(problem.exclusions);
    if (types > 0) table_ = {!form.single_precision, form.column_major, {types, types}};
    for (std::int64_t k = 0; k < types * types; ++k)
      table_(k / types, k % types) = problem.type_cutoffs[k / types][k % types];

    std::int64_t total = 0, width = 0;
    for (const auto& row : problem.exclusions) {
      total += std::ssize(row);
      width = std::max(width, std::ssize(row));
    }
    if (rows > 0 && form.packed_exclusions) {
      excluded_ = {form.wide_integers, false, {total}};
      exclusion_offsets_ = {form.wide_integers, false, {rows + 1}};
      exclusion_offsets_(0) = 0;
      for (std::int64_t i = 0; i < rows; ++i) {
        std::ranges::copy(problem.exclusions[i], excluded_.values.begin() + exclusion_offsets_(i));
        exclusion_offsets_(i + 1) = exclusion_offsets_(i) + std::ssize(problem.exclusions[i]);
      }
    } else if (rows > 0) {
      excluded_ = {form.wide_integers, form.column_major, {rows, width}};
      for (std::int64_t k = 0; k < rows * width; ++k) {
        const auto& row = problem.exclusions[k / width];
        excluded_(k / width, k % width) = k % width < std::ssize(row) ? row[k % width] : -1;
      }
    }
    return {problem.lower_cutoff,
            table_.template upload<RealsIn>(),
            static_cast<RadiusRule>(problem.radius_rule),
            {excluded_.template upload<IntegersIn>(), exclusion_offsets_.template upload<IntegersIn>()}};
  }

  Cells upload_cells(const Problem& problem, const Form& form) {
    const std::int64_t systems = std::ssize(problem.cells), d = problem.dimensions;
    if (systems == 1 && form.cells == CellForm::by_value) return problem.cells[0];
    if (form.cells != CellForm::matrices) {
      structs_ = decltype(structs_)(Kokkos::view_alloc("cells", Kokkos::WithoutInitializing), systems);
      Kokkos::deep_copy(structs_, Kokkos::View<const Cell*, Kokkos::HostSpace>(problem.cells.data(), systems));
      return structs_;
    }
    matrices_ = {true, form.column_major, {systems, d, d}};
    const auto flags = Kokkos::create_mirror_view(flags_ = decltype(flags_)("flags", systems, d));
    for (std::int64_t s = 0; s < systems; ++s) {
      for (int row = 0; row < d; ++row) {
        flags(s, row) = problem.cells[s].periodic[row];
        for (int a = 0; a < d; ++a) matrices_(s, row, a) = problem.cells[s].vectors[row][a];
      }
    }
    Kokkos::deep_copy(flags_, flags);
    return {matrices_.template upload<RealsIn>(), flags_};
  }

  Kokkos::View<Cell*, typename Exec::memory_space> structs_;
  Kokkos::View<bool**, typename Exec::memory_space> flags_;
  RealBuffer<Exec> matrices_, table_;
  IntegerBuffer<Exec> excluded_, exclusion_offsets_;
  DeviceCloud<Exec> points_;
  std::optional<DeviceCloud<Exec>> queries_;
  Cells cells_;
  RadiusOptions options_;
};

}  // namespace vicinal::test
