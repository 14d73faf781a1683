#pragma once

#include "descent.hpp"
#include "row_writer.hpp"

// Finds the nearest candidates of a group of queries, with one query a lane. The group descends the tree together,
// nearest box first, and once for each periodic image within reach. At a leaf, the lanes first take a point each and
// drop those far from the group's bounding box. Then each lane tests its own query against the points that are left.
// All arithmetic on points is in float, relative to the group's centre.
//
// Each lane keeps K sorted keys in registers. A key is the bits of a float square, whose lowest bits are replaced by a
// tag. The tag numbers the candidate, and indexes its slot and image in scratch. Two keys give a certain order only if
// they differ by more than their rounding: see beyond().
namespace vicinal::detail::knn {

/// One search of one group.
template <class Lanes, int K>
class GroupSweep {
  using Tree = BoxTree<Lanes>;
  using Float = typename Lanes::Float;
  using Int = typename Lanes::Int;

 public:
  static constexpr int most_tags = group_tags(K), most_images = group_images, most_boxes = group_boxes;
  static constexpr int no_key = 0x7e000000;
  static constexpr float no_bound = 1e36F;

  static constexpr int spill = Lanes::threads == 1 ? Lanes::width : 8;  ///< What is written or read past the end.

  struct Scratch {
    typename Descent<Lanes, false>::Scratch descent;
    alignas(cache_line) float queries[3][Lanes::width];
    int own_slots[Lanes::width];  ///< The slot that each query leaves out, or -1.

    // The points of a leaf that are within reach of the group's box.
    alignas(16) float near[3][Tree::leaf + spill];
    int near_slots[Tree::leaf + spill];

    // By tag.
    int slots[most_tags];
    std::uint8_t images[most_tags];
    Shift shifts[most_images];
  };

  Int keys[K];    ///< In rising order. The last k are in use, and the others hold -1 so that they stay in front.
  Int runner_up;  ///< The least key that was dropped.
  Float bounds;   ///< A candidate whose square is not below this is certainly not wanted.

  /// The queries are in scratch, within `half_sides` of the centre along each axis. The frame's rounding is within
  /// `slack`.
  VICINAL_INLINE GroupSweep(const BoxForest& forest, const Tree& tree, const Criteria& criteria,
                            const Vector& half_sides, double slack, Scratch& scratch)
      : forest_(forest), tree_(tree), scratch_(scratch), radius_(length(half_sides) * (1 + 0x1p-20)), slack_(slack) {
    const double error = 0x1p-22 * radius_ + slack;
    absolute_margin_ = static_cast<float>(Kokkos::fmin(error * error * 0x1p18 + 1e-36, double{no_bound}));
    const auto largest = static_cast<float>(Kokkos::fmin(criteria.square, double{no_bound}));
    bounds = Lanes::splat(Kokkos::fmin(beyond(Kokkos::Experimental::bit_cast_builtin<int>(largest)), +no_bound));
    runner_up = Lanes::splat(no_key);
    VICINAL_UNROLL
    for (int i = 0; i < K; ++i) keys[i] = Lanes::splat(i < K - criteria.k ? -1 : no_key);
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      queries_[a] = Lanes::load(scratch.queries[a] + Lanes::thread());
      half_sides_[a] = static_cast<float>(Kokkos::fmin(half_sides[a], +widest));
    }
  }

  /// A candidate whose float square is at least this is certainly further away than that of `key`, also in double.
  ///
  /// A distance d is off by at most e + 2^-21 d, where e is 2^-22 of the group's radius plus the slack. Two of them are
  /// thus in order if the squares differ by 2^-14 of the lower plus 2^18 e^2.
  VICINAL_INLINE float beyond(int key) const {
    return Kokkos::Experimental::bit_cast_builtin<float>(key | (most_tags - 1)) * relative_margin + absolute_margin_;
  }

  /// Returns false if the group is too spread out, or meets too many candidates, boxes or images. `bounds` is valid
  /// even then. Any leaf may be the first, but one near the queries makes the bounds tight from the start.
  VICINAL_INLINE bool run(const Periodicity& periodicity, const QueryImage& centre, int first_leaf) {
    if (!(absolute_margin_ < no_bound && radius_ < widest)) return false;
    ImageIterator image_iterator(periodicity, centre, HUGE_VAL);
    QueryImage query_image = centre;
    own_slots_ = Lanes::load(scratch_.own_slots + Lanes::thread());
    update_reach();
    for (int image = 0; image < most_images && query_image.slack <= slack_; ++image) {
      if (Lanes::thread() == 0) scratch_.shifts[image] = query_image.shift;
      const auto skip = [&](double /*square*/, std::int64_t box) VICINAL_HOT {
        if (++boxes_ > most_boxes) limit_ = -1;
        return !is_wanted(box, query_image.position);
      };
      const auto visit = [&](int leaf) VICINAL_HOT {
        const int count = filter_leaf(leaf, query_image.position);
        VICINAL_UNROLL
        for (int first = 0; first < Tree::leaf; first += swept) sweep(first, Kokkos::min(count - first, +swept), image);
        update_reach();
        return tags_ <= most_tags - Tree::leaf && boxes_ <= most_boxes;
      };
      Descent<Lanes, false>(forest_, tree_, scratch_.descent, true)
          .run(query_image.position, limit_, skip, visit, image == 0 ? first_leaf : -1);
      if (tags_ > most_tags - Tree::leaf || boxes_ > most_boxes) return false;
      if (!image_iterator.advance(limit_, query_image)) return image_iterator.check_limits().ok;
      own_slots_ = Lanes::splat(-1);
    }
    return false;
  }

 private:
  static constexpr int swept = 32;  ///< The most points of a sweep, which keeps a bit for each in an Int.
  static constexpr float relative_margin = 1 + 0x1p-14F;
  static constexpr double widest = 1e18;  ///< The squares within such a radius fit a float.

  VICINAL_INLINE void update_reach() {
    reach_ = Lanes::largest(bounds);
    const double far = radius_ + slack_ + Kokkos::sqrt(reach_) * (1 + 0x1p-20F);
    limit_ = far * far;
  }

  /// Whether any query could have a candidate in a box. Its corners are rounded as the points within it will be.
  VICINAL_INLINE bool is_wanted(std::int64_t box, const Vector& origin) const {
    const auto gap = [&](int a) VICINAL_HOT {
      const Float low = Lanes::splat(static_cast<float>(forest_.low[a][box] - origin[a]));
      const Float high = Lanes::splat(static_cast<float>(forest_.high[a][box] - origin[a]));
      return Lanes::max(Lanes::max(low - queries_[a], queries_[a] - high), Lanes::splat(0.0F));
    };
    return Lanes::any(square_of<Lanes>(gap(0), gap(1), gap(2)) < bounds);
  }

  /// Copies the points of a leaf that are within reach of the group's box to scratch, with one point a lane. Returns
  /// their number.
  VICINAL_INLINE int filter_leaf(int leaf, const Vector& origin) {
    const int first = tree_.first + (leaf << Tree::leaf_bits), size = tree_.first + tree_.size - first;
    int count = 0;
    Lanes::sync();
    VICINAL_UNROLL
    for (int base = 0; base < Tree::leaf; base += Lanes::width) {
      Float x[3], gaps[3];
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) {
        x[a] =
            Lanes::narrow(Lanes::load(forest_.position[a] + first + base + Lanes::thread()) - Lanes::splat(origin[a]));
        gaps[a] = Lanes::max(Lanes::abs(x[a]) - Lanes::splat(half_sides_[a]), Lanes::splat(0.0F));
      }
      const auto near = square_of<Lanes>(gaps[0], gaps[1], gaps[2]) < Lanes::splat(reach_);
      const auto ballot = Lanes::vote(Lanes::both(near, Lanes::first(size - base)));
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) Lanes::compress(ballot, x[a], scratch_.near[a] + count);
      Lanes::compress(ballot, Lanes::numbers() + Lanes::splat(first + base), scratch_.near_slots + count);
      count += Lanes::count(ballot);
    }
    Lanes::sync();
    return count;
  }

  /// Tests each lane's query against `count` points in scratch from `start` on, inserts those within its bound, and
  /// tightens the bound.
  VICINAL_INLINE void sweep(int start, int count, int image) {
    const auto square_to = [&](float x, float y, float z) VICINAL_HOT {
      return square_of<Lanes>(Lanes::splat(x) - queries_[0], Lanes::splat(y) - queries_[1],
                              Lanes::splat(z) - queries_[2]);
    };
    // All are tested against the same bounds, so that no test waits for an insertion.
    Int passed = Lanes::splat(0);
    for (int first = 0; first < count; first += 4) {
      const auto four = [&](int a) VICINAL_HOT {
        return *reinterpret_cast<const Quad<float>*>(scratch_.near[a] + start + first);
      };
      const Quad<float> x = four(0), y = four(1), z = four(2);
      Int bits = Lanes::splat(0);
      VICINAL_UNROLL
      for (int k = 0; k < 4; ++k) {
        bits = Lanes::where(square_to(x.word[k], y.word[k], z.word[k]) < bounds, bits | 1 << k, bits);
      }
      passed = passed | bits << first;
    }
    unsigned useful = Lanes::any_bits(passed) & bits_below<unsigned>(count);

    VICINAL_ROLLED
    for (; useful != 0; useful &= useful - 1, ++tags_) {
      const int k = start + lowest_bit(useful), slot = scratch_.near_slots[k];
      if (Lanes::thread() == 0) {
        scratch_.slots[tags_] = slot;
        scratch_.images[tags_] = static_cast<std::uint8_t>(image);
      }
      const Float square = square_to(scratch_.near[0][k], scratch_.near[1][k], scratch_.near[2][k]);
      const auto counts = Lanes::unless(square < bounds, own_slots_ == Lanes::splat(slot));
      insert(Lanes::where(counts, (Lanes::bits(square) & -most_tags) | tags_, Lanes::splat(no_key)));
    }
    const Float last = Lanes::from_bits(keys[K - 1] | (most_tags - 1));
    bounds =
        Lanes::min(bounds, Lanes::multiply_add(last, Lanes::splat(relative_margin), Lanes::splat(absolute_margin_)));
  }

  /// Inserts into the sorted keys without a branch, and drops the largest.
  VICINAL_INLINE void insert(const Int& key) {
    runner_up = Lanes::min(runner_up, Lanes::max(key, keys[K - 1]));
    VICINAL_UNROLL_ALL
    for (int i = K - 1; i > 0; --i) keys[i] = Lanes::max(keys[i - 1], Lanes::min(keys[i], key));
    keys[0] = Lanes::min(keys[0], key);
  }

  const BoxForest& forest_;
  const Tree& tree_;
  Scratch& scratch_;
  Float queries_[3];
  Int own_slots_;
  float half_sides_[3], absolute_margin_;
  float reach_ = 0;  ///< The largest of the bounds.
  double radius_, slack_;
  double limit_ = 0;  ///< The square of how far from the centre a candidate can be.
  int tags_ = 0, boxes_ = 0;
};

}  // namespace vicinal::detail::knn
