#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <memory>
#include <utility>

#include <vicinal/distributed/detail/field.hpp>
#include <vicinal/distributed/rank_points.hpp>
#include <vicinal/distributed/row_vectors.hpp>
#include <vicinal/geometry/points.hpp>

namespace vicinal {
namespace detail {

template <class Exec>
class GhostState;

enum class Direction { forward, reverse };

}  // namespace detail

/// What one forward copy exchanges with other ranks. Periodic images of a rank's own points need no message.
struct GhostTraffic {
  int destinations = 0;       ///< The number of ranks to which one message goes.
  int sources = 0;            ///< The number of ranks from which one message arrives.
  std::int64_t sent = 0;      ///< The number of rows sent.
  std::int64_t received = 0;  ///< The number of rows received.
};

/// A handle to the ghosts of a GhostPlan, DistributedRadiusSearch or DistributedVerletList. It follows each new build,
/// and throws once its plan is gone.
template <ExecutionSpace Exec>
class Ghosts {
 public:
  /// The type of images(): an unmanaged View of shape (rows, 3) in the plan's memory.
  using Images = Kokkos::View<const std::int32_t* [3], Kokkos::LayoutRight, typename Exec::memory_space,
                              Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  explicit Ghosts(std::weak_ptr<detail::GhostState<Exec>> state) : state_(std::move(state)) {}

  /// The number of owned points. The rows from owned() up to count() are ghosts.
  std::int64_t owned() const { return sizes().owned; }
  /// The number of owned points and ghosts together.
  std::int64_t count() const { return sizes().count; }

  /// How far from an owned point the ghosts are complete. Where they follow radii or type cutoffs, that is only the
  /// decomposition's ghost width.
  double width() const { return sizes().width; }

  /// Row k, owned or ghost, stands at positions(k) + images(k) H. It has a row for each of capacity.points.
  Images images() const;

  /// The owned points and the ghosts, with their images and ids, for any local operation. One that reaches past width()
  /// is a fault. The counts are in device memory, so a captured graph stays right through later builds into the same
  /// Views.
  Points points() const;

  /// A handle that gives your kernels the vector between any two rows, such as the two atoms of a bond.
  RowVectors vectors() const;

  /// Maps ids, such as those of bond partners, to rows: rows(i, k) becomes the image of the point partners(i, k) that
  /// is nearest to the owned row i. Both Views are (room, width) or (room), and -1 is padding. The rows last until the
  /// next build. A partner that is not within width() is Fault::missing_partner. Collective, and synchronises `exec`.
  void find_rows(const Exec& exec, const IntegersIn& partners, const IntegersOut& rows) const;

  /// How many messages and rows one forward copy sends and receives on this rank.
  GhostTraffic traffic() const { return sizes().traffic; }

  /// Overwrites each ghost's row with its owner's. Collective, and synchronises `exec`. All ranks compare their
  /// arguments first; a GhostExchange does without that.
  template <detail::ViewOrFields... Views>
  void forward(const Exec& exec, const Views&... views) const {
    run(exec, detail::Direction::forward, detail::fields_of(views...));
  }

  /// Adds each ghost's row to its owner's, in the same order in every run. The ghosts' rows keep their values. Values
  /// need +=, or are a Kokkos::Array of such. Otherwise as forward().
  template <detail::ViewOrFields... Views>
    requires(detail::has_sums<Views> && ...)
  void reverse(const Exec& exec, const Views&... views) const {
    run(exec, detail::Direction::reverse, detail::summed_fields_of<Exec>(views...));
  }

  friend const std::weak_ptr<detail::GhostState<Exec>>& state_of(const Ghosts& ghosts) { return ghosts.state_; }

 private:
  struct Sizes {
    std::int64_t owned, count;
    double width;
    GhostTraffic traffic;
  };

  /// Throws unless the last build succeeded.
  Sizes sizes() const;

  void run(const Exec& exec, detail::Direction direction, detail::Fields fields) const;

  std::weak_ptr<detail::GhostState<Exec>> state_;
};

}  // namespace vicinal
