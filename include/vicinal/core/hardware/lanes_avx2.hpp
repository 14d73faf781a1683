#pragma once

#include <immintrin.h>

#include <cstdint>
#include <cstring>

#include <vicinal/core/hardware/lanes_portable.hpp>

namespace vicinal::detail {

/// For each 8-bit ballot, the numbers of its set bits in rising order.
struct SetBitTable {
  alignas(16) std::uint16_t lanes[256][8] = {};

  constexpr SetBitTable() {
    for (int ballot = 0; ballot < 256; ++ballot) {
      for (int lane = 0, found = 0; lane < 8; ++lane) {
        if ((ballot >> lane & 1) != 0) lanes[ballot][found++] = static_cast<std::uint16_t>(lane);
      }
    }
  }
};
inline constexpr SetBitTable set_bit_table;

/// Eight lanes in one AVX2 register. Kokkos's own SIMD types follow the architecture that Kokkos was configured for,
/// which in packaged builds means width 1.
struct Avx2Lanes : OneThread {
  static constexpr int width = 8;
  static constexpr const char* name = "AVX2";
  using Float = float __attribute__((vector_size(32)));
  using Int = int __attribute__((vector_size(32)));
  using Mask = Int;  ///< Only the sign bits count.
  using Ballot = unsigned;
  using Walk = RangeByRangeWalk<Avx2Lanes>;

  struct Double {
    __m256d low, high;

    friend Double operator+(Double a, Double b) { return {a.low + b.low, a.high + b.high}; }
    friend Double operator-(Double a, Double b) { return {a.low - b.low, a.high - b.high}; }
    friend Double operator*(Double a, Double b) { return {a.low * b.low, a.high * b.high}; }
    friend Mask operator<(Double a, Double b) { return a.compare<_CMP_LT_OQ>(b); }
    friend Mask operator<=(Double a, Double b) { return a.compare<_CMP_LE_OQ>(b); }

    template <int Relation>
    Mask compare(Double other) const {
      const __m256 halves = _mm256_shuffle_ps(__m256(_mm256_cmp_pd(low, other.low, Relation)),
                                              __m256(_mm256_cmp_pd(high, other.high, Relation)), 0x88);
      return Mask(_mm256_permute4x64_pd(__m256d(halves), 0xd8));
    }
  };

  static Float load(const float* from) { return _mm256_loadu_ps(from); }
  static Double load(const double* from) { return {_mm256_loadu_pd(from), _mm256_loadu_pd(from + 4)}; }
  static Int load(const int* from) { return Int(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from))); }
  static Int load_bytes(const std::uint8_t* from) { return Int(_mm256_cvtepu8_epi32(_mm_loadu_si64(from))); }
  static Float splat(float value) { return _mm256_set1_ps(value); }
  static Int splat(int value) { return Int(_mm256_set1_epi32(value)); }

  static Double splat(double value) { return {_mm256_set1_pd(value), _mm256_set1_pd(value)}; }
  static void store(int* to, Int pack) { _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), __m256i(pack)); }
  static void store(float* to, Float pack) { _mm256_storeu_ps(to, pack); }
  static void store(double* to, Double pack) {
    _mm256_storeu_pd(to, pack.low);
    _mm256_storeu_pd(to + 4, pack.high);
  }

  /// Whole records and a transposition, since the gather instructions are slow on many CPUs.
  [[gnu::always_inline]] static Quad<Int> gather(const Quad<int>* records, const int* index) {
    const auto two = [&](int lane) {
      return _mm256_loadu2_m128(reinterpret_cast<const float*>(records + unsigned(index[lane + 4])),
                                reinterpret_cast<const float*>(records + unsigned(index[lane])));
    };
    const __m256 a = two(0), b = two(1), c = two(2), d = two(3);
    const __m256 ab_low = _mm256_unpacklo_ps(a, b), ab_high = _mm256_unpackhi_ps(a, b);
    const __m256 cd_low = _mm256_unpacklo_ps(c, d), cd_high = _mm256_unpackhi_ps(c, d);
    return {{Int(_mm256_shuffle_ps(ab_low, cd_low, 0x44)), Int(_mm256_shuffle_ps(ab_low, cd_low, 0xee)),
             Int(_mm256_shuffle_ps(ab_high, cd_high, 0x44)), Int(_mm256_shuffle_ps(ab_high, cd_high, 0xee))}};
  }
  static Double widen(Int bits) {
    return {_mm256_cvtps_pd(_mm256_castps256_ps128(Float(bits))),
            _mm256_cvtps_pd(_mm256_extractf128_ps(Float(bits), 1))};
  }
  static Double join(Int low, Int high) {
    const __m256 even = _mm256_unpacklo_ps(Float(low), Float(high)), odd = _mm256_unpackhi_ps(Float(low), Float(high));
    return {__m256d(_mm256_permute2f128_ps(even, odd, 0x20)), __m256d(_mm256_permute2f128_ps(even, odd, 0x31))};
  }

  static Float multiply_add(Float a, Float b, Float c) { return _mm256_fmadd_ps(a, b, c); }
  static Double multiply_add(Double a, Double b, Double c) {
    return {_mm256_fmadd_pd(a.low, b.low, c.low), _mm256_fmadd_pd(a.high, b.high, c.high)};
  }
  static Int where(Mask mask, Int a, Int b) { return Int(_mm256_blendv_ps(Float(b), Float(a), Float(mask))); }
  static Float max(Float a, Float b) { return _mm256_max_ps(a, b); }
  static Float min(Float a, Float b) { return _mm256_min_ps(a, b); }
  static Double abs(Double a) {
    return {_mm256_andnot_pd(_mm256_set1_pd(-0.0), a.low), _mm256_andnot_pd(_mm256_set1_pd(-0.0), a.high)};
  }
  static Float narrow(Double a) { return _mm256_set_m128(_mm256_cvtpd_ps(a.high), _mm256_cvtpd_ps(a.low)); }
  static Float from_bits(Int a) { return Float(a); }
  static Int max(Int a, Int b) { return Int(_mm256_max_epi32(__m256i(a), __m256i(b))); }
  static Float abs(Float a) { return _mm256_andnot_ps(splat(-0.0F), a); }
  static Mask both(Mask a, Mask b) { return a & b; }
  static Mask unless(Mask a, Mask b) { return Int(_mm256_andnot_ps(Float(b), Float(a))); }
  static Int bits(Float a) { return Int(a); }
  static Mask negative(Int a) { return a; }
  static Int min(Int a, Int b) { return Int(_mm256_min_epi32(__m256i(a), __m256i(b))); }
  static Int increment_where(Mask mask, Int a) { return a - (mask >> 31); }

  static Float look_up(const float* table, int size, Int index) {
    return size <= width ? _mm256_permutevar8x32_ps(load(table), __m256i(index))
                         : _mm256_i32gather_ps(table, __m256i(index), 4);
  }

  static Int numbers() { return Int{0, 1, 2, 3, 4, 5, 6, 7}; }
  static Mask first(int count) { return numbers() < splat(count); }
  static bool any(Mask mask) { return vote(mask) != 0; }
  static int total(Int a) { return a[0] + a[1] + a[2] + a[3] + a[4] + a[5] + a[6] + a[7]; }
  static Ballot vote(Mask mask) { return static_cast<Ballot>(_mm256_movemask_ps(Float(mask))); }
  static int count(Ballot ballot) { return __builtin_popcount(ballot); }
  static unsigned set_lanes(Mask mask) { return vote(mask); }
  static unsigned any_bits(Int a) { return a[0] | a[1] | a[2] | a[3] | a[4] | a[5] | a[6] | a[7]; }

  static double smallest(Double pack) {
    const __m256d four = _mm256_min_pd(pack.low, pack.high);
    const __m128d two = _mm_min_pd(_mm256_castpd256_pd128(four), _mm256_extractf128_pd(four, 1));
    return _mm_cvtsd_f64(_mm_min_sd(two, _mm_unpackhi_pd(two, two)));
  }
  static float largest(Float pack) { return static_cast<float>(largest(widen(bits(pack)))); }
  static double largest(Double pack) {
    const __m256d four = _mm256_max_pd(pack.low, pack.high);
    const __m128d two = _mm_max_pd(_mm256_castpd256_pd128(four), _mm256_extractf128_pd(four, 1));
    return _mm_cvtsd_f64(_mm_max_sd(two, _mm_unpackhi_pd(two, two)));
  }

  template <class Pack, class T>
  static void compress(Ballot ballot, Pack values, T* to) {
    const __m256i packed = _mm256_permutevar8x32_epi32(__m256i(values), _mm256_cvtepu16_epi32(set_bits(ballot)));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), packed);
  }

  /// Notes the ballots, and lists their lanes afterwards. A store whose address waits for the arithmetic would hold up
  /// the loads behind it, wherever speculative store bypass is off, as on many virtual machines.
  class Collector {
   public:
    static constexpr int most = 1024;

    void add(Mask mask, int at, std::uint16_t* /*to*/) {
      ballots_[unsigned(at) / width] = static_cast<std::uint8_t>(vote(mask));
    }

    int finish(int size, std::uint16_t* to) {
      const int packs = (size + width - 1) / width;
      std::memset(ballots_ + packs, 0, 4);
      std::uint16_t* end = to;
      __m128i at = _mm_setzero_si128();
      for (int pack = 0; pack < packs; pack += 4) {
        std::uint32_t four = 0;
        std::memcpy(&four, ballots_ + pack, 4);
        for (int k = 0; k < 4; ++k, four >>= 8) {
          _mm_storeu_si128(reinterpret_cast<__m128i*>(end), _mm_add_epi16(set_bits(four & 255), at));
          end += count(four & 255);
          at = _mm_add_epi16(at, _mm_set1_epi16(width));
        }
      }
      return static_cast<int>(end - to);
    }

   private:
    std::uint8_t ballots_[most / width + 4];
  };

 private:
  static __m128i set_bits(Ballot ballot) {
    return _mm_load_si128(reinterpret_cast<const __m128i*>(set_bit_table.lanes[ballot]));
  }
};

}  // namespace vicinal::detail
