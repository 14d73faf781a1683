#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>

#include <vicinal/neighbors/detail/request.hpp>
#include <vicinal/neighbors/detail/verlet_storage.hpp>
#include <vicinal/neighbors/pairs.hpp>
#include <vicinal/neighbors/verlet_options.hpp>
#include <vicinal/neighbors/verlet_rows.hpp>

namespace vicinal {
namespace detail {

template <class Exec>
struct CompiledVerlet {
  using Capacity = VerletCapacity;
  using Owner = Plan<Exec, CompiledVerlet>;
  static constexpr const char* label = "vicinal::verlet::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);
  static VerletStorage update(const Exec& exec, const Owner& plan, const Points& points, const Cells& cells,
                              const VerletOptions& options);
  static void trim(const Exec& exec, const VerletStorage& rows, const AnyOutput& output, bool already_counted = false);
  static const VerletStatistics* statistics(const Owner& plan);

  /// Before a walk that leaves sums with its rows or groups: zeroes those, if it covers only a part of the list.
  static void clear_sums(const Exec& exec, const VerletStorage& rows);
};

}  // namespace detail

/// A neighbour list with a skin, which decides on the device when to rebuild itself. It has the constructors,
/// bytes_needed(), status() and capacity() of every plan.
///
/// trim(), rows() and the callbacks see the points, the cell and the filter as the last update() saw them.
template <ExecutionSpace Exec>
class VerletList : public detail::Plan<Exec, detail::CompiledVerlet<Exec>> {
  using Compiled = detail::CompiledVerlet<Exec>;

 public:
  using detail::Plan<Exec, Compiled>::Plan;

  /// Enqueues a check of how far the points have moved, and a rebuild that runs only if a pair could be missing
  /// otherwise. Points may have been wrapped and the cell strained since the last update. Does not allocate or
  /// synchronise, so it can be captured.
  ///
  /// After a fault, each update rebuilds until one succeeds.
  template <PointSet Set>
  void update(const Exec& exec, const Set& points, const Cells& cells, const VerletOptions& options) {
    stored_ = Compiled::update(exec, *this, detail::points_of(points), cells, options);
  }

  /// Enqueues the writing of the pairs within the cutoff. They are those of a radius search, bit for bit.
  template <NeighborOutput Output>
  void trim(const Exec& exec, const Output& output) const {
    Compiled::trim(exec, stored_rows(exec, *this), output);
  }

  /// Enqueues the writing of all stored entries, skin included. The indices and shifts stay right for later updates,
  /// until VerletStatistics::revision changes.
  template <NeighborOutput Output>
  void copy_rows(const Exec& exec, const Output& output) const {
    Compiled::trim(exec, stored_rows(exec, *this).with_skin(), output);
  }

  /// The stored rows, skin included, for use inside your own kernels.
  VerletRows rows() const { return {stored(), Compiled::statistics(*this)}; }

  /// Copies the numbers of updates and rebuilds to the host. Synchronises `exec`.
  VerletStatistics statistics(const Exec& exec) const { return detail::read_value(exec, Compiled::statistics(*this)); }

  friend const detail::VerletStorage& stored_rows(const Exec& exec, const VerletList& list) {
    detail::check_same_device(detail::device_of(exec), workspace_of(list).device());
    return list.stored();
  }

  friend void set_stored_rows(VerletList& list, const detail::VerletStorage& rows) { list.stored_ = rows; }

 private:
  const detail::VerletStorage& stored() const {
    workspace_of(*this).block();  // Throws if the list was moved from.
    if (!stored_) detail::refuse("this Verlet list has never been updated; call update() first");
    return *stored_;
  }

  std::optional<detail::VerletStorage> stored_;
};

template <ExecutionSpace Exec, class... Memory>
VerletList(const Exec&, const VerletCapacity&, const Memory&...) -> VerletList<Exec>;

/// Some rows of a Verlet list, for the callbacks and central_forces. It is valid while the list lives and its updates
/// keep their options and shapes. Totals cover only these rows, and other live rows of a result stay as they are.
template <ExecutionSpace Exec>
class VerletPart {
 public:
  VerletPart(const detail::Device& device, const detail::VerletStorage& rows) : device_(device), rows_(rows) {}

  friend const detail::VerletStorage& stored_rows(const Exec& exec, const VerletPart& part) {
    detail::check_same_device(detail::device_of(exec), part.device_);
    return part.rows_;
  }

 private:
  detail::Device device_;
  detail::VerletStorage rows_;
};

/// A VerletList, or a part of one.
template <class T, class Exec>
concept VerletSource = std::derived_from<T, VerletList<Exec>> || std::same_as<T, VerletPart<Exec>>;

/// An updated Verlet list, with room for about a quarter more pairs than it has now. Allocates, synchronises `exec`,
/// and throws on any fault.
template <ExecutionSpace Exec, PointSet Set>
VerletList<Exec> make_verlet_list(const Exec& exec, const Set& points, const Cells& cells,
                                  const VerletOptions& options) {
  const SearchCapacity sizes = detail::capacity_for(exec, nullptr, detail::points_of(points), cells);
  const auto with_width = [&](std::int64_t width) {
    VerletList<Exec> list(
        exec, {sizes.points, width, sizes.systems,
               std::max<std::int64_t>(VerletCapacity{}.types, options.filter.type_cutoffs.array.extent[0])});
    list.update(exec, points, cells, options);
    return list;
  };
  const std::int64_t needed = with_width(0).status().read(exec).needed(Fault::row_overflow);
  VerletList<Exec> list = with_width((needed + std::max<std::int64_t>(needed / 4, 8) + 7) / 8 * 8);
  list.status().check(exec);
  return list;
}

/// The pairs of a Verlet list within its cutoff, in Views of exactly the right size, with vectors and distances in
/// double. Allocates, synchronises `exec`, and throws on any fault in the list's status.
template <ExecutionSpace Exec>
auto trim_neighbors(const Exec& exec, const VerletList<Exec>& list, const PairQuantities& wanted = all_quantities) {
  const detail::VerletStorage& rows = stored_rows(exec, list);
  return detail::collect_pairs<double>(exec, list.status(), rows.shape.most_rows, rows.shape.dimensions, wanted,
                                       [&](const detail::AnyOutput& output, bool counted) {
                                         detail::CompiledVerlet<Exec>::trim(exec, rows, output, counted);
                                       });
}

}  // namespace vicinal
