#pragma once

#include <gmock/gmock.h>
#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <functional>
#include <set>
#include <string>

#include <vicinal/distributed.hpp>

// The ranks under test. Between collective calls a test must not ASSERT, which would leave the other ranks waiting.
namespace vicinal::test {

using Exec = Kokkos::DefaultExecutionSpace;

template <class T, class Layout = Kokkos::LayoutRight>
using DeviceView = Kokkos::View<T, Layout, Exec::memory_space>;

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

/// Calls change(mirror), and copies the mirror back.
template <class View, class Change>
void edit(const View& view, const Change& change) {
  const auto mirror = on_host(view);
  change(mirror);
  Kokkos::deep_copy(view, mirror);
}

/// All ranks, or with --split a part of them.
MPI_Comm world();
int my_rank();
int rank_count();
inline bool is_last_rank() { return my_rank() + 1 == rank_count(); }

std::int64_t over_ranks(std::int64_t value, MPI_Op operation = MPI_SUM);

/// What has gone through MPI's profiling interface.
struct Calls {
  int collectives = 0;
  std::multiset<int> destinations;
  int failing_reduction = -1;  ///< The value of `collectives` at which MPI_Allreduce returns an error.
};
Calls& calls();

void expect_same_on_all_ranks(const std::string& text);

/// Expects all ranks to throw an `Expected` with one message, which holds `text`.
template <class Expected>
void expect_on_all_ranks(const std::string& text, const std::function<void()>& work) {
  std::string message = "nothing was thrown";
  try {
    work();
  } catch (const Expected& error) {
    message = error.what();
  } catch (const std::exception& error) {
    ADD_FAILURE() << "of another type: " << error.what();
  }
  EXPECT_THAT(message, ::testing::HasSubstr(text));
  expect_same_on_all_ranks(message);
}

}  // namespace vicinal::test
