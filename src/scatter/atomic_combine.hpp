#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <vicinal/scatter/detail/compiled.hpp>

#include "stored.hpp"

// How two values of a group combine, in registers and atomically in memory.
namespace vicinal::detail::scatter {

/// For a source that holds the very values to combine.
template <class T>
struct AsStored {
  using Value = T;

  /// Calls f with a value of the source's type.
  template <class F>
  VICINAL_INLINE void with_source(const F& f) const {
    f(T{});
  }

  VICINAL_INLINE T term(T value) const { return value; }
};

template <class T>
struct AddTo : AsStored<T> {
  VICINAL_INLINE T operator()(T a, T b, std::int64_t /*group*/) const { return a + b; }

  template <int N>
  VICINAL_INLINE void atomically(Pack<T, N>& target, const Pack<T, N>& pack, std::int64_t /*group*/) const {
    for (int k = 0; k < N; ++k) Kokkos::atomic_add(&target.at[k], pack.at[k]);
  }

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  __device__ void atomically(Pack<float, 4>& target, const Pack<float, 4>& pack, std::int64_t /*group*/) const {
    atomicAdd(reinterpret_cast<float4*>(&target), float4{pack.at[0], pack.at[1], pack.at[2], pack.at[3]});
  }
#endif
};

/// Signed integers, which are added as the unsigned T so that they may wrap. A sum that does so on its way is a fault.
template <class T>
struct AddIntegers : AsStored<T> {
  Status status;

  VICINAL_INLINE T operator()(T a, T b, std::int64_t group) const {
    const T sum = a + b;
    if (((a ^ sum) & (b ^ sum)) >> (8 * sizeof(T) - 1) != 0) status.record_offender(Fault::result_overflow, group);
    return sum;
  }

  VICINAL_INLINE void atomically(Pack<T, 1>& target, const Pack<T, 1>& pack, std::int64_t group) const {
    (*this)(Kokkos::atomic_fetch_add(target.at, pack.at[0]), pack.at[0], group);
  }
};

/// Adds up a Term of floats or doubles.
struct AddTerms : AddTo<double> {
  Term kind;
  bool of_floats;

  template <class F>
  VICINAL_INLINE void with_source(const F& f) const {
    of_floats ? f(float{}) : f(double{});
  }

  VICINAL_INLINE double term(double value) const {
    return kind == Term::value ? value : kind == Term::square ? value * value : Kokkos::log(Kokkos::fabs(value));
  }
};

/// Orders all values, signed zeros too, so that the result does not depend on who comes first.
template <class T>
struct KeepExtreme : AsStored<T> {
  using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  bool minimum;

  VICINAL_INLINE T operator()(T a, T b, std::int64_t /*group*/) const { return merit(b) > merit(a) ? b : a; }

  VICINAL_INLINE void atomically(Pack<T, 1>& target, const Pack<T, 1>& pack, std::int64_t /*group*/) const {
    auto* const bits = reinterpret_cast<Bits*>(target.at);
    // A stale read costs one more try at most, since the target only ever improves.
    for (Bits seen = *bits; merit(pack.at[0]) > merit(Kokkos::Experimental::bit_cast_builtin<T>(seen));) {
      const Bits found =
          Kokkos::atomic_compare_exchange(bits, seen, Kokkos::Experimental::bit_cast_builtin<Bits>(pack.at[0]));
      if (found == seen) return;
      seen = found;
    }
  }

 private:
  VICINAL_INLINE Bits merit(T value) const {
    constexpr Bits highest = Kokkos::Experimental::finite_max_v<Bits>;
    auto bits = Kokkos::Experimental::bit_cast_builtin<Bits>(value);
    if (std::is_floating_point_v<T> && bits < 0) bits ^= highest;
    return is_nan(value) ? highest : minimum ? ~bits : bits;
  }
};

}  // namespace vicinal::detail::scatter
