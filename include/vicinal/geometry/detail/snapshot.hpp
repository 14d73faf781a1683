#pragma once

#include <cstdint>
#include <type_traits>

#include <vicinal/core/detail/workspace.hpp>
#include <vicinal/core/hardware/lanes.hpp>
#include <vicinal/geometry/detail/system_cell.hpp>

namespace vicinal::detail {

/// The records of a Snapshot, unpacked, with one point a lane.
template <class Lanes>
struct Sites {
  Triple<typename Lanes::Double> position;
  typename Lanes::Int entry;  ///< Twice the index that pairs report, plus 1 if the point has an image.
};

using Site = Sites<PortableLanes>;

struct SnapshotState {
  int rows;                 ///< 0 after a fault.
  int walked_rows;          ///< Those of the last walk, which may have met a fault of its own.
  std::uint64_t settings;   ///< A fingerprint of the host's arguments.
  std::uint64_t imbalance;  ///< The checksum of a trim's exclusions.
};

/// The points and cells of one moment, laid out for stored lists to gather from. A float point takes one load of 16
/// bytes, and a double point two.
struct Snapshot {
  SnapshotState* state = nullptr;
  SystemCell* systems = nullptr;
  Quad<int>* heads = nullptr;      ///< x, y, z and the entry in float, or x and y in double.
  Quad<int>* tails = nullptr;      ///< z and the entry in double.
  Shift* images = nullptr;         ///< Of the points that moved. Such a point stands at x - image H.
  int* system_by_point = nullptr;  ///< Null if there is one system.
  bool wide = false;

  Snapshot() = default;
  Snapshot(Arena& memory, std::int64_t points, std::int64_t most_systems)
      : state(memory.take<SnapshotState>(1)),
        systems(memory.take<SystemCell>(most_systems)),
        heads(memory.take<Quad<int>>(points)),
        tails(memory.take<Quad<int>>(points)),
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
    using Kokkos::Experimental::bit_cast_builtin;
    if (wide) {
      const auto word = [&](int a, int half) {
        return static_cast<int>(bit_cast_builtin<std::uint64_t>(x[a]) >> 32 * half);
      };
      heads[point] = {{word(0, 0), word(0, 1), word(1, 0), word(1, 1)}};
      tails[point] = {{word(2, 0), word(2, 1), entry, 0}};
    } else {
      const auto word = [&](int a) { return bit_cast_builtin<int>(static_cast<float>(x[a])); };
      heads[point] = {{word(0), word(1), word(2), entry}};
    }
  }

  template <class Lanes, class Scalar>
  VICINAL_INLINE Sites<Lanes> gather(const int* points) const {
    const auto head = Lanes::gather(heads, points);
    if constexpr (std::is_same_v<Scalar, float>) {
      return {{{Lanes::widen(head.word[0]), Lanes::widen(head.word[1]), Lanes::widen(head.word[2])}}, head.word[3]};
    } else {
      const auto tail = Lanes::gather(tails, points);
      return {{{Lanes::join(head.word[0], head.word[1]), Lanes::join(head.word[2], head.word[3]),
                Lanes::join(tail.word[0], tail.word[1])}},
              tail.word[2]};
    }
  }

  VICINAL_INLINE Site operator[](int point) const {
    return wide ? gather<PortableLanes, double>(&point) : gather<PortableLanes, float>(&point);
  }

  VICINAL_INLINE Shift image(int point, int entry) const { return (entry & 1) != 0 ? images[point] : Shift{}; }
};

}  // namespace vicinal::detail
