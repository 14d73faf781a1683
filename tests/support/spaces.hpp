#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <stdexcept>
#include <vector>

#include <vicinal/core/hardware/spaces.hpp>

#include "support/backend.hpp"

namespace vicinal::test {

template <class Unused, class... Spaces>
using TypesAfterFirst = ::testing::Types<Spaces...>;

#define VICINAL_COMMA_THEN(Space) , Space
using Spaces = TypesAfterFirst<void VICINAL_FOR_EACH_SPACE(VICINAL_COMMA_THEN)>;

template <class Exec>
struct OnEachSpace : ::testing::Test {};

#define VICINAL_ON_EACH_SPACE(Suite)                                        \
  template <class Exec>                                                     \
  using Suite = OnEachSpace<Exec>; /* NOLINT(bugprone-macro-parentheses) */ \
  TYPED_TEST_SUITE(Suite, Spaces, )

/// Calls `use` with the default instance of the backend's execution space.
template <class Use>
auto with_space(const Backend& backend, const Use& use) {
#define VICINAL_USE_IF_NAMED(Exec) \
  if (backend.name == Exec::name()) return use(Exec());
  VICINAL_FOR_EACH_SPACE(VICINAL_USE_IF_NAMED)
  throw std::logic_error("no execution space is called " + backend.name);
}

template <class Exec, class T>
using View = Kokkos::View<T, Kokkos::LayoutRight, typename Exec::memory_space>;

/// An instance other than the default one: on CUDA, a new stream.
template <class Exec>
Exec new_instance() {
  return Kokkos::Experimental::partition_space(Exec(), std::vector<int>{1}).front();
}

/// On OpenMP an instance with that many threads, if they are positive; otherwise the default one.
template <class Exec>
Exec with_threads([[maybe_unused]] int threads) {
#ifdef KOKKOS_ENABLE_OPENMP
  if constexpr (std::same_as<Exec, Kokkos::OpenMP>) {
    if (threads > 0) return Exec(threads);
  }
#endif
  return Exec();
}

/// Overwrites a contiguous View with `values`.
template <class Any>
void assign(const Any& view, const std::vector<typename Any::value_type>& values) {
  using T = typename Any::value_type;
  ASSERT_EQ(view.size(), values.size());
  Kokkos::deep_copy(Kokkos::View<T*, typename Any::memory_space>(view.data(), view.size()),
                    Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
}

/// The elements of a contiguous View, once all work has finished.
template <class Any>
std::vector<typename Any::value_type> values_of(const Any& view) {
  using T = typename Any::value_type;
  std::vector<T> values(view.size());
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace>(values.data(), values.size()),
                    Kokkos::View<T*, typename Any::memory_space>(view.data(), view.size()));
  return values;
}

template <class Exec, class T>
View<Exec, T*> list_of(const std::vector<T>& values) {
  const View<Exec, T*> list("list", values.size());
  assign(list, values);
  return list;
}

}  // namespace vicinal::test
