#pragma once

#include <cstdint>

#include <vicinal/core/hardware/lanes.hpp>

// A pack holds one number for each of the points that a thread works on at once. On a CPU with AVX2 it is a register of
// 8 floats or 4 doubles, and anywhere else a single number. Code that is written on packs serves both.
namespace vicinal::detail {

template <class Lanes, class R>
struct Packs {
  using Pack = R;
  static constexpr int width = 1;

  VICINAL_INLINE static R load(const R* from) { return *from; }
  VICINAL_INLINE static void store(R* to, R value) { *to = value; }
  VICINAL_INLINE static R total(R value) { return value; }
};

#ifdef VICINAL_HAS_AVX2_LANES

/// The AVX2 forms also have store_rows and load_rows. These transpose between four packs and the points' rows, where
/// each point has its four numbers side by side and the rows are `stride` apart.
template <>
struct Packs<Avx2Lanes, float> {
  using Pack = Avx2Lanes::Float;
  static constexpr int width = 8;

  static Pack load(const float* from) { return _mm256_loadu_ps(from); }
  static void store(float* to, Pack value) { _mm256_storeu_ps(to, value); }

  static float total(Pack value) {
    __m128 sum = _mm_add_ps(_mm256_castps256_ps128(value), _mm256_extractf128_ps(value, 1));
    sum = _mm_add_ps(sum, _mm_movehl_ps(sum, sum));
    return _mm_cvtss_f32(_mm_add_ss(sum, _mm_movehdup_ps(sum)));
  }

  static void store_rows(float* to, std::int64_t stride, Pack (&packs)[4]) {
    transpose(packs);
    VICINAL_UNROLL
    for (int k = 0; k < 4; ++k) _mm256_storeu2_m128(to + (k + 4) * stride, to + k * stride, packs[k]);
  }

  static void load_rows(const float* from, std::int64_t stride, Pack (&packs)[4]) {
    VICINAL_UNROLL
    for (int k = 0; k < 4; ++k) packs[k] = _mm256_loadu2_m128(from + (k + 4) * stride, from + k * stride);
    transpose(packs);
  }

 private:
  /// Transposes the two 128-bit halves as separate 4 x 4 matrices.
  static void transpose(Pack (&packs)[4]) {
    const Pack a = _mm256_unpacklo_ps(packs[0], packs[1]), b = _mm256_unpackhi_ps(packs[0], packs[1]);
    const Pack c = _mm256_unpacklo_ps(packs[2], packs[3]), d = _mm256_unpackhi_ps(packs[2], packs[3]);
    packs[0] = _mm256_shuffle_ps(a, c, 0x44);
    packs[1] = _mm256_shuffle_ps(a, c, 0xee);
    packs[2] = _mm256_shuffle_ps(b, d, 0x44);
    packs[3] = _mm256_shuffle_ps(b, d, 0xee);
  }
};

template <>
struct Packs<Avx2Lanes, double> {
  using Pack = double __attribute__((vector_size(32)));
  static constexpr int width = 4;

  static Pack load(const double* from) { return _mm256_loadu_pd(from); }
  static void store(double* to, Pack value) { _mm256_storeu_pd(to, value); }
  static void store(float* to, Pack value) { _mm_storeu_ps(to, _mm256_cvtpd_ps(value)); }

  static double total(Pack value) {
    const __m128d sum = _mm_add_pd(_mm256_castpd256_pd128(value), _mm256_extractf128_pd(value, 1));
    return _mm_cvtsd_f64(_mm_add_sd(sum, _mm_unpackhi_pd(sum, sum)));
  }

  template <class T>
  static void store_rows(T* to, std::int64_t stride, Pack (&packs)[4]) {
    transpose(packs);
    VICINAL_UNROLL
    for (int k = 0; k < 4; ++k) store(to + k * stride, packs[k]);
  }

  static void load_rows(const double* from, std::int64_t stride, Pack (&packs)[4]) {
    VICINAL_UNROLL
    for (int k = 0; k < 4; ++k) packs[k] = load(from + k * stride);
    transpose(packs);
  }

 private:
  static void transpose(Pack (&packs)[4]) {
    const Pack a = _mm256_unpacklo_pd(packs[0], packs[1]), b = _mm256_unpackhi_pd(packs[0], packs[1]);
    const Pack c = _mm256_unpacklo_pd(packs[2], packs[3]), d = _mm256_unpackhi_pd(packs[2], packs[3]);
    packs[0] = _mm256_permute2f128_pd(a, c, 0x20);
    packs[1] = _mm256_permute2f128_pd(b, d, 0x20);
    packs[2] = _mm256_permute2f128_pd(a, c, 0x31);
    packs[3] = _mm256_permute2f128_pd(b, d, 0x31);
  }
};

#endif

/// The pack of f(k) for the first `count` of its points, and of 0 for the others.
template <class Lanes, class R, class F>
VICINAL_INLINE auto pack_of(int count, const F& f) {
  R values[Packs<Lanes, R>::width];
  for (int k = 0; k < Packs<Lanes, R>::width; ++k) values[k] = k < count ? static_cast<R>(f(k)) : R{0};
  return Packs<Lanes, R>::load(values);
}

/// Calls f(k, value) for the first `count` points of a pack.
template <class Lanes, class R, class F>
VICINAL_INLINE void each_in_pack(typename Packs<Lanes, R>::Pack pack, int count, const F& f) {
  R values[Packs<Lanes, R>::width];
  Packs<Lanes, R>::store(values, pack);
  for (int k = 0; k < Packs<Lanes, R>::width && k < count; ++k) f(k, values[k]);
}

}  // namespace vicinal::detail
