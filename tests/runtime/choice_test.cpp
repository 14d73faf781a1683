#include "runtime/choice.hpp"

#include <gmock/gmock.h>

#include <vicinal/core/error.hpp>

#include "core/visible_gpus.hpp"

namespace vicinal::test {
namespace {

using detail::choose_gpu;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

NodeInfo node_of(int built, const std::vector<int>& architectures) {
  NodeInfo node{built, {}, architectures.empty() ? "this machine has no CUDA driver" : ""};
  for (const int architecture : architectures) {
    GpuInfo gpu{static_cast<int>(node.gpus.size()), "Model " + std::to_string(architecture), architecture, ""};
    gpu.problem = detail::architecture_problem(gpu, built);
    node.gpus.push_back(gpu);
  }
  return node;
}

TEST(Choice, WithoutGpusTheHostIsTakenInSilence) {
  const auto choice = choose_gpu(node_of(90, {}), Hardware::automatic, 3, true);
  EXPECT_FALSE(choice.ordinal);
  EXPECT_EQ(choice.notice, "");
  EXPECT_THAT([] { choose_gpu(node_of(90, {}), Hardware::gpu, 0, false); },
              ThrowsMessage<BackendError>(HasSubstr("no CUDA driver")));
}

TEST(Choice, AnyOrdinalOfTheSameOrALaterArchitectureWorks) {
  const NodeInfo node = node_of(80, {80, 86, 90, 120});
  for (int ordinal = 0; ordinal < 4; ++ordinal) {
    EXPECT_EQ(choose_gpu(node, Hardware::gpu, ordinal, true).ordinal, ordinal);
    EXPECT_EQ(choose_gpu(node, Hardware::automatic, ordinal, false).notice, "");
    EXPECT_FALSE(choose_gpu(node, Hardware::host, ordinal, true).ordinal);
  }
  for (const int ordinal : {-1, 4}) {
    EXPECT_THAT([&] { choose_gpu(node, Hardware::automatic, ordinal, true); },
                ThrowsMessage<InvalidArgument>(HasSubstr("between 0 and 3")));
  }
}

TEST(Choice, AnOlderGpuIsNamedWithTheRemedy) {
  const auto names_all = AllOf(HasSubstr("GPU 0 (Model 80)"), HasSubstr("architecture sm_80"),
                               HasSubstr("build is for sm_86"), HasSubstr("build Kokkos and vicinal for sm_80"));
  EXPECT_THAT([] { choose_gpu(node_of(86, {80}), Hardware::gpu, 0, false); }, ThrowsMessage<BackendError>(names_all));
  const auto choice = choose_gpu(node_of(86, {80}), Hardware::automatic, 0, false);
  EXPECT_FALSE(choice.ordinal);
  EXPECT_THAT(choice.notice, AllOf(HasSubstr("running on the host"), names_all));
}

TEST(Choice, AMixedNodeGivesItsUsableGpus) {
  const NodeInfo node = node_of(90, {70, 70, 90, 90});
  EXPECT_EQ(choose_gpu(node, Hardware::automatic, 0, false).ordinal, 2);
  EXPECT_EQ(choose_gpu(node, Hardware::gpu, 1, false).ordinal, 3);
  EXPECT_THAT(choose_gpu(node, Hardware::automatic, 1, true).notice, HasSubstr("running on GPU 3, since GPU 1"));
  EXPECT_THROW(choose_gpu(node, Hardware::gpu, 1, true), BackendError);
}

TEST(Choice, KokkosVisibleDevicesNamesCudaOrdinals) {
  setenv("KOKKOS_VISIBLE_DEVICES", "3,1,7", 1);
  EXPECT_THAT(detail::gpus_visible_to_kokkos(4), ::testing::ElementsAre(3, 1));
  unsetenv("KOKKOS_VISIBLE_DEVICES");
  EXPECT_THAT(detail::gpus_visible_to_kokkos(2), ::testing::ElementsAre(0, 1));
}

}  // namespace
}  // namespace vicinal::test
