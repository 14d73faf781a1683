#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include <vicinal/core/capture.hpp>

// The harness that holds every operation to the contract in docs/contract.md.
namespace vicinal::test {

/// Calls `run` under Kokkos Tools callbacks, and returns a line for each allocation, fence or copy, for each kernel
/// that runs on another instance or is neither labelled vicinal::operation::phase nor Kokkos Kernels' spmv, and for a
/// run without any kernel.
std::vector<std::string> breaches(std::uint32_t instance, const std::function<void()>& run);

/// The bytes of some contiguous Views.
class Outputs {
 public:
  template <class... Views>
  explicit Outputs(const Views&... views) {
    (add(views), ...);
  }

  std::vector<std::vector<char>> read() const {
    std::vector<std::vector<char>> bytes;
    bytes.reserve(readers_.size());
    for (const auto& read_one : readers_) bytes.push_back(read_one());
    return bytes;
  }

  /// Fills them with a byte that no result has throughout.
  void poison(char byte) const {
    for (const auto& fill : fillers_) fill(byte);
  }

 private:
  template <class View>
  void add(const View& view) {
    const Kokkos::View<char*, typename View::memory_space> bytes(reinterpret_cast<char*>(view.data()),
                                                                 view.size() * sizeof(typename View::value_type));
    readers_.emplace_back([bytes] {
      std::vector<char> copy(bytes.size());
      Kokkos::deep_copy(Kokkos::View<char*, Kokkos::HostSpace>(copy.data(), copy.size()), bytes);
      return copy;
    });
    fillers_.emplace_back([bytes](char byte) { Kokkos::deep_copy(bytes, byte); });
  }

  std::vector<std::function<std::vector<char>()>> readers_;
  std::vector<std::function<void(char)>> fillers_;
};

struct Operation {
  std::function<void()> run;            ///< Enqueues the plan's run on the instance under test.
  std::function<void()> change_inputs;  ///< Changes all that may change between replays, so that the outputs differ.
  std::function<void()> run_fresh;      ///< The same as `run` on a new plan, larger than the first.
};

/// 1,000 on a GPU, unless VICINAL_TEST_REPLAYS asks for fewer, as a run under a sanitizer may. A CPU replays by a plain
/// call.
template <class Exec>
int replays() {
  const char* const wanted = std::getenv("VICINAL_TEST_REPLAYS");
  return wanted != nullptr ? std::stoi(wanted) : detail::is_cuda<Exec> ? 1000 : 3;
}

template <class Exec>
void expect_contract(const Exec& exec, const Operation& operation, const Outputs& outputs) {
  outputs.poison(0x55);
  const auto untouched = outputs.read();
  const CapturedWork captured = capture(exec, operation.run);
  EXPECT_TRUE(outputs.read() == untouched) << "capturing ran the work";

  EXPECT_EQ(breaches(Kokkos::Tools::Experimental::device_id(exec), operation.run), std::vector<std::string>{});
  const auto before = outputs.read();

  operation.change_inputs();
  outputs.poison(0x66);
  operation.run_fresh();
  const auto fresh = outputs.read();
  EXPECT_TRUE(fresh != before) << "the inputs did not change";

  outputs.poison(0x77);
  for (int replay = 0; replay < replays<Exec>(); ++replay) captured.replay();
  EXPECT_TRUE(outputs.read() == fresh) << "replays differ from a fresh call, or an output was not overwritten";
}

}  // namespace vicinal::test
