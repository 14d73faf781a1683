#include <gmock/gmock.h>

#include <vicinal/core/node_info.hpp>
#include <vicinal/core/runtime.hpp>

// A Runtime that starts Kokkos needs a process of its own, and is tested in package/test_any_node.py.
namespace vicinal::test {
namespace {

TEST(Runtime, LeavesARunningKokkosAlone) {
  const int threads = Kokkos::DefaultHostExecutionSpace().concurrency();
  const auto name_of = [](const auto& exec) { return std::string(exec.name()); };
  EXPECT_EQ(Runtime(RuntimeOptions{Hardware::automatic, 99, threads + 1}).run(name_of),
            Kokkos::DefaultExecutionSpace::name());
  EXPECT_EQ(Runtime(RuntimeOptions{Hardware::host}).run(name_of), Kokkos::DefaultHostExecutionSpace::name());
  EXPECT_TRUE(Kokkos::is_initialized());
  EXPECT_EQ(Kokkos::DefaultHostExecutionSpace().concurrency(), threads);
}

TEST(NodeInfo, HasGpusOrSaysWhyNot) {
  const NodeInfo node = node_info();
  EXPECT_EQ(node.gpus.empty(), !node.problem.empty());
  for (const GpuInfo& gpu : node.gpus) EXPECT_GT(gpu.architecture, 0);
}

}  // namespace
}  // namespace vicinal::test
