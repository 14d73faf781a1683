#pragma once

#include <type_traits>

#include <vicinal/neighbors/detail/traversal.hpp>

namespace vicinal::detail {

/// A candidate in double, as a row that binning did not move sees it.
struct ExactImage {
  Vector position;
  Vector offset;  ///< shift H
  Shift shift;
};

/// In place, since a CPU stalls if it reads a whole struct that it has just written in parts.
template <class Lanes>
VICINAL_INLINE void set_exact_image(ExactImage& image, const Visit<Lanes>& visit, const Candidate& candidate) {
  image.position = visit.space.points[candidate.j];
  image.offset = {};
  image.shift = {};
  if (candidate.code != 0) {
    image.shift = visit.space.shift(visit.grid, Anchor{}, candidate);
    image.offset = combine(image.shift, visit.grid.lattice.cell);
  }
}

template <class Lanes>
VICINAL_INLINE ExactImage exact_image(const Visit<Lanes>& visit, const Candidate& candidate) {
  ExactImage image;
  set_exact_image(image, visit, candidate);
  return image;
}

/// The exact images of a tile's candidates, looked up once a tile or once a pair.
template <class Lanes>
class TileImages {
 public:
  VICINAL_INLINE void prepare([[maybe_unused]] const Visit<Lanes>& visit) {
    if constexpr (cached) {
      each<Lanes>(visit.tile_size,
                  [&](int slot) VICINAL_HOT { set_exact_image(cache_[slot], visit, visit.tile[slot]); });
      Lanes::sync();
    }
  }

  VICINAL_INLINE decltype(auto) at([[maybe_unused]] const Visit<Lanes>& visit, int slot) const {
    if constexpr (cached) {
      return cache_[slot];
    } else {
      return exact_image(visit, visit.tile[slot]);
    }
  }

 private:
  static constexpr bool cached = Tuning<Lanes>::cache_images;
  std::conditional_t<cached, ExactImage[Tile<Lanes>::capacity], NoScratch> cache_;
};

/// Calls use(k, shift, vector) for the pair of a row with image(k), for k in [0, n), spread over the threads.
template <class Lanes, class Images, class Use>
VICINAL_INLINE void each_exact_pair(const Visit<Lanes>& visit, const Anchor& anchor, int n, const Images& image,
                                    const Use& use) {
  if (anchor.moved) {
    const Matrix cell = visit.grid.lattice.cell;
    each<Lanes>(n, [&](int k) {
      const ExactImage& other = image(k);
      const Shift shift = other.shift + anchor.image;
      use(k, shift, pair_vector(anchor.position, other.position, combine(shift, cell)));
    });
  } else {
    each_fetched<Lanes>(n, image, [&](int k, const ExactImage& other) {
      use(k, other.shift, pair_vector(anchor.position, other.position, other.offset));
    });
  }
}

}  // namespace vicinal::detail
