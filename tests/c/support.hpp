#pragma once

#include <gmock/gmock.h>
#include <vicinal/vicinal.h>

#include <cstring>
#include <functional>
#include <memory>
#include <vector>

#ifdef VICINAL_TEST_CUDA
#include <cuda_runtime_api.h>
#endif

#define VICINAL_EXPECT_OK(call) EXPECT_EQ((call), VICINAL_OK) << vicinal_message()

namespace vicinal::test {

/// A queue with a stream of its own, and the plans and arrays made for it.
class Device {
 public:
  explicit Device(std::int32_t device) : ordinal(device) {
#ifdef VICINAL_TEST_CUDA
    if (ordinal >= 0) {
      cudaSetDevice(ordinal);
      EXPECT_EQ(cudaStreamCreate(&stream), cudaSuccess);
      owned_.emplace_back(stream, [](void* made) { cudaStreamDestroy(static_cast<cudaStream_t>(made)); });
    }
#endif
    VICINAL_EXPECT_OK(vicinal_queue_create(ordinal, stream, &queue));
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() { vicinal_queue_destroy(queue); }

  /// With room for small problems.
  vicinal_plan* plan(std::int32_t kind, std::int64_t dimensions = 0) {
    auto capacity = VICINAL_NEW(vicinal_capacity);
    capacity.points = capacity.queries = capacity.width = capacity.entries = capacity.groups = 16;
    capacity.dimensions = dimensions;
    vicinal_plan* made = nullptr;
    VICINAL_EXPECT_OK(vicinal_plan_create(queue, kind, &capacity, nullptr, 0, &made));
    owned_.emplace_back(made, [](void* plan) { vicinal_plan_destroy(static_cast<vicinal_plan*>(plan)); });
    return made;
  }

  /// A copy on the device, of rank 1 unless it has `columns`.
  template <class T>
  vicinal_array array(const std::vector<T>& values, std::int64_t columns = 0) {
    const bool wide = sizeof(T) == 8;
    const int type =
        std::is_integral_v<T> ? (wide ? VICINAL_INT64 : VICINAL_INT32) : (wide ? VICINAL_FLOAT64 : VICINAL_FLOAT32);
    const void* const data = allocate(values.size() * sizeof(T));
    const vicinal_array made = columns == 0 ? vicinal_vector(data, type, std::ssize(values))
                                            : vicinal_matrix(data, type, std::ssize(values) / columns, columns);
    write(made, values);
    return made;
  }

  vicinal_array ints(std::size_t size, std::int64_t columns = 0) { return array(std::vector<int>(size, 77), columns); }
  vicinal_array reals(std::size_t size, std::int64_t columns = 0) {
    return array(std::vector<double>(size, 77), columns);
  }

  vicinal_points points(const std::vector<double>& coordinates, std::int64_t dimensions = 1) {
    auto made = VICINAL_NEW(vicinal_points);
    made.positions = array(coordinates, dimensions);
    return made;
  }

  template <class T>
  void write(const vicinal_array& to, const std::vector<T>& values) const {
    copy(to.data, values.data(), values.size() * sizeof(T));
  }

  template <class T = int>
  std::vector<T> read(const vicinal_array& from) const {
    std::size_t size = 1;
    for (int r = 0; r < from.rank; ++r) size *= from.shape[r];
    std::vector<T> values(size);
    copy(values.data(), from.data, size * sizeof(T));
    return values;
  }

  /// On a GPU, captures `work` without a warm-up, as a caller would, and replays it. On the host, it runs it.
  void replay(const std::function<vicinal_result()>& work, const std::function<void()>& before_replay = [] {}) const {
#ifdef VICINAL_TEST_CUDA
    if (ordinal >= 0) {
      cudaGraph_t graph = nullptr;
      cudaGraphExec_t ready = nullptr;
      ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), cudaSuccess);
      VICINAL_EXPECT_OK(work());
      ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
      ASSERT_EQ(cudaGraphInstantiateWithFlags(&ready, graph, 0), cudaSuccess);
      before_replay();
      for (int k = 0; k < 3; ++k) EXPECT_EQ(cudaGraphLaunch(ready, stream), cudaSuccess);
      VICINAL_EXPECT_OK(vicinal_queue_wait(queue));
      cudaGraphExecDestroy(ready);
      cudaGraphDestroy(graph);
      return;
    }
#endif
    before_replay();
    VICINAL_EXPECT_OK(work());
  }

  void* allocate(std::size_t bytes) {
#ifdef VICINAL_TEST_CUDA
    if (void* data = nullptr;
        ordinal >= 0 && cudaSetDevice(ordinal) == cudaSuccess && cudaMalloc(&data, bytes) == cudaSuccess) {
      return owned_.emplace_back(data, cudaFree).get();
    }
#endif
    return owned_.emplace_back(std::malloc(bytes), [](void* data) { std::free(data); }).get();
  }

  const std::int32_t ordinal;
  vicinal_queue* queue = nullptr;
#ifdef VICINAL_TEST_CUDA
  cudaStream_t stream = nullptr;
#else
  void* stream = nullptr;
#endif

 private:
  void copy(void* to, const void* from, std::size_t bytes) const {
#ifdef VICINAL_TEST_CUDA
    if (ordinal >= 0) {
      EXPECT_EQ(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), cudaSuccess);
      EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
      return;
    }
#endif
    std::memcpy(to, from, bytes);
  }

  std::vector<std::shared_ptr<void>> owned_;
};

/// The host, and each GPU.
inline std::vector<std::int32_t> all_devices() {
  std::vector<std::int32_t> devices;
  for (std::int32_t device = VICINAL_HOST; device < vicinal_gpu_count(); ++device) devices.push_back(device);
  return devices;
}

struct OnEachDevice : ::testing::TestWithParam<std::int32_t> {
  Device on{GetParam()};
};

inline void expect_refusal(vicinal_result result, const char* words) {
  EXPECT_EQ(result, VICINAL_INVALID_ARGUMENT) << words;
  EXPECT_THAT(vicinal_message(), ::testing::HasSubstr(words));
}

}  // namespace vicinal::test
