#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "support.hpp"

namespace vicinal::test {
namespace {

/// Counts the neighbours of the first of `size` points at one place.
struct Crowd {
  Crowd(Device& device, int size) : on(device), points(on.points(std::vector<double>(size))) {
    options.cutoff = 1;
    list.counts = on.ints(size);
  }

  vicinal_result search(const vicinal_queue* queue) const {
    return vicinal_radius_search(queue, plan, nullptr, &points, nullptr, &options, &list);
  }
  int found() const { return on.read(list.counts)[0]; }

  Device& on;
  vicinal_plan* plan = on.plan(VICINAL_RADIUS_PLAN);
  vicinal_points points;
  vicinal_radius_options options = VICINAL_NEW(vicinal_radius_options);
  vicinal_list list = VICINAL_NEW(vicinal_list);
};

TEST(Queues, ServeSeveralThreadsAtOnce) {
  for (const std::int32_t device : all_devices()) {
    std::vector<std::jthread> threads;
    for (int size = 2; size < 6; ++size) {
      threads.emplace_back([=] {
        Device on(device);
        const Crowd crowd(on, size);
        for (int round = 0; round < 50; ++round) VICINAL_EXPECT_OK(crowd.search(on.queue));
        EXPECT_EQ(crowd.found(), size - 1);
      });
    }
  }
}

TEST(Queues, TheAutomaticChoiceAlwaysGivesOne) {
  vicinal_queue* queue = nullptr;
  VICINAL_EXPECT_OK(vicinal_queue_create(VICINAL_AUTOMATIC, nullptr, &queue));
  EXPECT_EQ(vicinal_queue_device(queue) == VICINAL_HOST, vicinal_gpu_count() == 0);
  VICINAL_EXPECT_OK(vicinal_queue_wait(queue));
  vicinal_queue_destroy(queue);
}

TEST(Queues, AGpuThatIsNotThereIsAnError) {
  vicinal_queue* queue = nullptr;
  const std::int32_t gpus = vicinal_gpu_count();
  EXPECT_EQ(vicinal_queue_create(gpus, nullptr, &queue), gpus == 0 ? VICINAL_BACKEND_ERROR : VICINAL_INVALID_ARGUMENT);
  EXPECT_THAT(vicinal_message(), ::testing::HasSubstr("GPU"));
  expect_refusal(vicinal_queue_create(-3, nullptr, &queue), "device is -3");
  EXPECT_EQ(queue, nullptr);
}

TEST(Queues, TheHostsTakesAnyNumberOfThreads) {
  Device on(VICINAL_HOST);
  const Crowd crowd(on, 9);
  for (const int threads : {1, 3}) {
    VICINAL_EXPECT_OK(vicinal_queue_set_threads(on.queue, threads));
    VICINAL_EXPECT_OK(crowd.search(on.queue));
    EXPECT_EQ(crowd.found(), 8);
  }
  expect_refusal(vicinal_queue_set_threads(on.queue, 0), "threads is 0");
  expect_refusal(vicinal_queue_set_stream(on.queue, nullptr), "no stream");
}

TEST(Queues, AForkedProcessIsRefusedMoreThreads) {
  const Device on(VICINAL_HOST);
  const pid_t child = fork();
  if (child == 0) _exit(vicinal_queue_set_threads(on.queue, 2) == VICINAL_INVALID_ARGUMENT ? 0 : 1);
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

#ifdef VICINAL_TEST_CUDA
TEST(Queues, MoveToAStreamInTheMiddleOfItsCapture) {
  if (vicinal_gpu_count() == 0) GTEST_SKIP() << "needs a GPU";
  Device on(0), other(0);
  const Crowd crowd(on, 5);
  on.replay(
      [&] {
        const vicinal_result moved = vicinal_queue_set_stream(other.queue, on.stream);
        return moved != VICINAL_OK ? moved : crowd.search(other.queue);
      },
      [&] { on.write(crowd.list.counts, std::vector{0}); });
  EXPECT_EQ(crowd.found(), 4);
  VICINAL_EXPECT_OK(vicinal_queue_set_stream(other.queue, nullptr));
}

TEST(Queues, RefuseTheMemoryOfTheOtherSide) {
  if (vicinal_gpu_count() == 0) GTEST_SKIP() << "needs a GPU";
  Device gpu(0), host(VICINAL_HOST);
  Crowd on_gpu(gpu, 2), on_host(host, 2);
  expect_refusal(on_gpu.search(host.queue), "queue is on the host, but the plan was made on device 0");
  std::swap(on_gpu.points, on_host.points);
  expect_refusal(on_gpu.search(gpu.queue), "CUDA does not know");
  expect_refusal(on_host.search(host.queue), "is in Cuda memory");
}

TEST(Queues, ReportAPlanThatDoesNotFit) {
  if (vicinal_gpu_count() == 0) GTEST_SKIP() << "needs a GPU";
  Device on(0);
  auto capacity = VICINAL_NEW(vicinal_capacity);
  capacity.points = 1 << 28, capacity.dimensions = 1 << 10;
  vicinal_plan* plan = nullptr;
  EXPECT_EQ(vicinal_plan_create(on.queue, VICINAL_KNN_PLAN, &capacity, nullptr, 0, &plan), VICINAL_OUT_OF_MEMORY)
      << vicinal_message();
  const Crowd crowd(on, 3);
  VICINAL_EXPECT_OK(crowd.search(on.queue));
}

TEST(TwoGpus, TheCallersDeviceStaysCurrent) {
  if (vicinal_gpu_count() < 2) GTEST_SKIP() << "needs two GPUs";
  Device first(0), second(1);
  Crowd here(first, 3), there(second, 4);
  ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
  VICINAL_EXPECT_OK(there.search(second.queue));
  vicinal_queue* queue = nullptr;
  expect_refusal(vicinal_queue_create(1, first.stream, &queue), "device 0, but the queue is on device 1");
  expect_refusal(here.search(second.queue), "device 1, but the plan was made on device 0");
  std::swap(here.points, there.points);
  expect_refusal(there.search(second.queue), "device 0, but the execution space is on device 1");
  int current = -1;
  ASSERT_EQ(cudaGetDevice(&current), cudaSuccess);
  EXPECT_EQ(current, 0);
  EXPECT_EQ(there.found(), 3);
}
#endif

}  // namespace
}  // namespace vicinal::test
