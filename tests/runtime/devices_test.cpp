#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include <vicinal/core/capture.hpp>
#include <vicinal/core/node_info.hpp>
#include <vicinal/neighbors/radius_search.hpp>

#include "core/hardware/residence.hpp"
#include "runtime/use_device.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Ordinals, MemoryOfAnotherDeviceNamesBoth) {
  using detail::Residence;
  detail::Array array;
  array.placement = {"Cuda", false, true};
  const auto check = [&](int device, Residence residence) {
    detail::check_residence({"Cuda", false, device}, "x", array, residence);
  };
  EXPECT_NO_THROW(check(2, {Residence::one_device, 2}));
  EXPECT_NO_THROW(check(2, {Residence::any_device, 0}));
  EXPECT_THAT([&] { check(2, {Residence::one_device, 0}); },
              ThrowsMessage<InvalidArgument>(AllOf(HasSubstr("x is on CUDA device 0"), HasSubstr("on device 2"))));
  EXPECT_THAT([&] { check(0, {Residence::unknown}); }, ThrowsMessage<InvalidArgument>(HasSubstr("does not know")));
}

struct FakeDevices {
  static std::vector<int>& history() {
    static std::vector<int> ordinals;
    return ordinals;
  }
  static int get() { return history().back(); }
  static void set(int ordinal) { history().push_back(ordinal); }
};

TEST(Ordinals, TheCurrentDeviceComesBackAlsoAfterAnError) {
  FakeDevices::history() = {2};
  for (const int ordinal : {-1, 2}) const detail::UseDevice<FakeDevices> untouched(ordinal);
  const auto fail_on = [](int ordinal) {
    const detail::UseDevice<FakeDevices> device(ordinal);
    throw Error("a fault");
  };
  EXPECT_THROW(fail_on(5), Error);
  EXPECT_THAT(FakeDevices::history(), ElementsAre(2, 5, 2));
}

/// A ring of points one apart, in which each has 2 * reach neighbours.
template <class Exec>
struct Ring {
  static constexpr int n = 3000;

  Ring(const Exec& on, int wanted) : exec(on), reach(wanted) {
    std::vector<double> places(n);
    std::iota(places.begin(), places.end(), 0);
    assign(x, places);
    exec.fence();
  }

  void enqueue() const { plan(exec, x, Cell{{{n}}, {true}}, RadiusOptions{reach + 0.5}, NeighborCounts{counts}); }

  bool is_right() const {
    plan.status().check(exec);
    return values_of(counts) == std::vector<int>(n, 2 * reach);
  }

  Exec exec;
  int reach;
  View<Exec, double*> x{Kokkos::view_alloc(exec, "x"), n};
  View<Exec, int*> counts{Kokkos::view_alloc(exec, "counts"), n};
  RadiusSearch<Exec> plan{exec, SearchCapacity{n}};
};

VICINAL_ON_EACH_SPACE(Instances);

TYPED_TEST(Instances, RunSideBySideFromSeveralThreads) {
  std::vector<Ring<TypeParam>> rings;
  rings.reserve(4);
  for (int reach = 1; reach <= 4; ++reach) rings.emplace_back(new_instance<TypeParam>(), reach);
  {
    std::vector<std::jthread> threads;
    threads.reserve(rings.size());
    for (const auto& ring : rings) {
      threads.emplace_back([&ring] {
        const auto step = capture(ring.exec, [&ring] { ring.enqueue(); });
        for (int round = 0; round < 10; ++round) {
          ring.enqueue();
          step.replay();
        }
        ring.exec.fence();
      });
    }
  }
  for (const auto& ring : rings) EXPECT_TRUE(ring.is_right()) << ring.reach;
}

TEST(TwoGpus, WorkAndScratchFollowTheInstance) {
  if (node_info().gpus.size() < 2) GTEST_SKIP() << "needs two GPUs";
#ifdef KOKKOS_ENABLE_CUDA
  const Kokkos::Cuda first;
  const int other = first.cuda_device() == 0 ? 1 : 0;
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaSetDevice(other), cudaSuccess);
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  {
    const Ring<Kokkos::Cuda> here(first, 1), there(Kokkos::Cuda(stream), 2);
    there.enqueue();
    here.enqueue();
    EXPECT_TRUE(here.is_right() && there.is_right());

    cudaPointerAttributes scratch{};
    ASSERT_EQ(cudaPointerGetAttributes(&scratch, workspace_of(there.plan).block()), cudaSuccess);
    EXPECT_EQ(scratch.device, other);
    const auto names_both = ThrowsMessage<InvalidArgument>(AllOf(
        HasSubstr("device " + std::to_string(other)), HasSubstr("device " + std::to_string(first.cuda_device()))));
    const RadiusOptions options{1};
    EXPECT_THAT([&] { here.plan(first, there.x, Cells(), options, NeighborCounts{here.counts}); }, names_both);
    EXPECT_THAT([&] { there.plan(first, here.x, Cells(), options, NeighborCounts{here.counts}); }, names_both);
  }
  cudaStreamDestroy(stream);
#endif
}

}  // namespace
}  // namespace vicinal::test
