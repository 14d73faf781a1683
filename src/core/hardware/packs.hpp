#pragma once

#include <cstdint>

#include <vicinal/core/hardware/lanes.hpp>

// For code in which a thread takes several points at once, if its lanes are a SIMD register. See ScalarPacks.
namespace vicinal::detail {

template <class Lanes, class R>
using Packs = typename Lanes::template Packs<R>;

/// The pack of f(k) for the first `count` of its points, and of 0 for the others.
template <class Lanes, class R, class F>
VICINAL_INLINE auto pack_of(int count, const F& f) {
  R values[Packs<Lanes, R>::width];
  for (int k = 0; k < Packs<Lanes, R>::width; ++k) values[k] = k < count ? static_cast<R>(f(k)) : R{0};
  return Packs<Lanes, R>::load(values);
}

/// Calls f(k, value) for the first `count` points of a pack.
template <class Lanes, class R, class F>
VICINAL_INLINE void each_in_pack(const typename Packs<Lanes, R>::Pack& pack, int count, const F& f) {
  R values[Packs<Lanes, R>::width];
  Packs<Lanes, R>::store(values, pack);
  for (int k = 0; k < Packs<Lanes, R>::width && k < count; ++k) f(k, values[k]);
}

}  // namespace vicinal::detail
