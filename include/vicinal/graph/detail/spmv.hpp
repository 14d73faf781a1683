#pragma once

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <type_traits>

#include <vicinal/graph/detail/request.hpp>

namespace vicinal::detail {

// Vendor libraries allocate, and promise no order of summation. Without them the same native kernels run either way,
// but asking for those by name makes Kokkos Kernels 4.7 leave a profiling region open.
#if defined(KOKKOSKERNELS_ENABLE_TPL_CUSPARSE) || defined(KOKKOSKERNELS_ENABLE_TPL_ROCSPARSE) || \
    defined(KOKKOSKERNELS_ENABLE_TPL_MKL) || defined(KOKKOSKERNELS_ENABLE_TPL_ARMPL)
inline constexpr auto spmv_algorithm = KokkosSparse::SPMV_NATIVE;
#else
inline constexpr auto spmv_algorithm = KokkosSparse::SPMV_FAST_SETUP;
#endif

template <class Exec>
using DeviceOf = Kokkos::Device<Exec, typename Exec::memory_space>;

template <class Exec, class Matrix>
auto wrap(const SafeMatrix& safe) {
  using Weight = typename Matrix::const_value_type;
  using Index = typename Matrix::non_const_ordinal_type;
  using Result =
      KokkosSparse::CrsMatrix<Weight, const Index, DeviceOf<Exec>, Kokkos::MemoryTraits<Kokkos::Unmanaged>, int>;
  const typename Result::StaticCrsGraphType graph(
      typename Result::index_type(static_cast<const Index*>(safe.neighbors), safe.capacity),
      typename Result::row_map_type(safe.offsets, safe.rows + 1));
  const typename Result::values_type weights(static_cast<Weight*>(safe.weights), safe.capacity);
  return Result("vicinal::aggregation::matrix", static_cast<Index>(safe.columns), weights, graph);
}

/// spmv is slow to compile, so Views that differ only in their static extents or traits get one type.
template <class Exec, class T, class View>
auto plain(const View& view) {
  if constexpr (View::rank() == 1) {
    return Kokkos::View<T*, Kokkos::LayoutLeft, DeviceOf<Exec>>(view.data(), view.extent(0));
  } else {
    return Kokkos::View<T**, typename View::array_layout, Kokkos::Device<Exec, typename View::memory_space>>(view);
  }
}

/// Never the transposed product, which adds with atomics.
template <class Exec, class Matrix, class In, class Out>
void multiply(const Exec& exec, const Matrix& matrix, const In& features, const Out& result) {
  using Scalar = typename Out::value_type;
  const auto x = plain<Exec, const Scalar>(features);
  const auto y = plain<Exec, Scalar>(result);
  KokkosSparse::SPMVHandle<Exec, Matrix, std::decay_t<decltype(x)>, std::decay_t<decltype(y)>> handle(spmv_algorithm);
  check_launches<Exec>("KokkosSparse::spmv",
                       [&] { KokkosSparse::spmv(exec, &handle, "N", Scalar{1}, matrix, x, Scalar{0}, y); });
}

}  // namespace vicinal::detail
