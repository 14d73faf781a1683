#pragma once

#include <cstdint>
#include <type_traits>

#include <vicinal/core/detail/workspace.hpp>
#include <vicinal/geometry/detail/system_cell.hpp>

namespace vicinal::detail {

/// A point of a Snapshot.
struct Site {
  Vector position;
  int entry;  ///< Twice the index that pairs report, plus 1 if the point has an image.

  VICINAL_INLINE int index() const { return entry >> 1; }
  VICINAL_INLINE bool moved() const { return (entry & 1) != 0; }
};

struct SnapshotState {
  int rows;                ///< 0 after a fault.
  int walked_rows;         ///< Those of the last walk, which may have met a fault of its own.
  std::uint64_t settings;  ///< A fingerprint of the host's arguments.
};

/// The points and cells of one moment, laid out for stored lists to gather from. A float point takes one load of 16
/// bytes, and a double point two.
struct Snapshot {
  struct alignas(16) Narrow {
    float x, y, z;
    int entry;
  };
  struct alignas(16) Head {
    double x, y;
  };
  struct alignas(16) Tail {
    double z;
    std::int64_t entry;
  };

  /// A Site as it is stored, so that loading it does not wait for the value.
  template <class Scalar>
  struct Record {
    Head head;
    Tail tail;
    VICINAL_INLINE Site site() const { return {{{head.x, head.y, tail.z}}, static_cast<int>(tail.entry)}; }
  };

  SnapshotState* state = nullptr;
  SystemCell* systems = nullptr;
  void* heads = nullptr;
  Tail* tails = nullptr;
  Shift* images = nullptr;         ///< Of the points that moved. Such a point stands at x - image H.
  int* system_by_point = nullptr;  ///< Null if there is one system.
  bool wide = false;

  Snapshot() = default;
  Snapshot(Carver& memory, std::int64_t points, std::int64_t most_systems)
      : state(memory.take<SnapshotState>(1)),
        systems(memory.take<SystemCell>(most_systems)),
        heads(memory.take<Head>(points)),
        tails(memory.take<Tail>(points)),
        images(memory.take<Shift>(points)),
        system_by_point(memory.take<int>(most_systems > 1 ? points : 0)) {}

  /// The same memory, for positions of this type in so many systems.
  Snapshot shaped(const Strided& positions, int live_systems) const {
    Snapshot snapshot = *this;
    snapshot.wide = positions.wide();
    if (live_systems <= 1) snapshot.system_by_point = nullptr;
    return snapshot;
  }

  VICINAL_INLINE int system_of(int point) const { return system_by_point != nullptr ? system_by_point[point] : 0; }

  VICINAL_INLINE void set(int point, const Vector& x, int index, const Shift& image) const {
    const int entry = 2 * index + (image.is_zero() ? 0 : 1);
    if (!image.is_zero()) images[point] = image;
    if (wide) {
      static_cast<Head*>(heads)[point] = {x[0], x[1]};
      tails[point] = {x[2], entry};
    } else {
      static_cast<Narrow*>(heads)[point] = {float(x[0]), float(x[1]), float(x[2]), entry};
    }
  }

  template <class Scalar>
  VICINAL_INLINE Record<Scalar> load(unsigned point) const {
    if constexpr (std::is_same_v<Scalar, float>) {
      return {static_cast<const Narrow*>(heads)[point]};
    } else {
      return {static_cast<const Head*>(heads)[point], tails[point]};
    }
  }

  VICINAL_INLINE Site operator[](int point) const;

  VICINAL_INLINE Shift image(int point, const Site& site) const { return site.moved() ? images[point] : Shift{}; }
};

template <>
struct Snapshot::Record<float> {
  Narrow all;
  VICINAL_INLINE Site site() const { return {{{all.x, all.y, all.z}}, all.entry}; }
};

VICINAL_INLINE Site Snapshot::operator[](int point) const {
  return wide ? load<double>(point).site() : load<float>(point).site();
}

}  // namespace vicinal::detail
