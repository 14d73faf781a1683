// Spherical harmonics of normal random points, as BACKEND/harmonics/OPERATION/PRECISION/L_MAX. Arrays are row-major,
// but in the cases named `left`, and a sum's name ends in its channels. Each result is checked on a few elements.
// `floor_bytes` counts each input and output once, and `fill` shows how fast the memory takes plain stores.

#include <benchmark/benchmark.h>

#include <Kokkos_Core.hpp>
#include <initializer_list>
#include <memory>
#include <string>

#include <vicinal/core/hardware/spaces.hpp>

#include "harmonics/run.hpp"
#include "timing.hpp"

namespace vicinal::perf {
namespace {

/// The arrays of the backend and precision that ran last.
class LastHarmonicsRun {
 public:
  template <class Run>
  Run& get(const std::string& name) {
    if (name_.empty()) Kokkos::push_finalize_hook([this] { run_.reset(); });
    if (name_ != name) {
      run_.reset();
      run_ = std::make_shared<Run>();
      name_ = name;
    }
    return *static_cast<Run*>(run_.get());
  }

 private:
  std::string name_;
  std::shared_ptr<void> run_;
};

template <class Exec, class T>
void register_harmonics_cases(LastHarmonicsRun& last, const std::string& precision) {
  const std::string backend = Exec::name();
  const auto add = [&](const std::string& name, const std::string& operation, int l_max) {
    register_timed(backend + "/harmonics/" + name, [=, &last](benchmark::State& state) {
      last.get<HarmonicsRun<Exec, T>>(backend + precision).measure(state, operation, l_max);
    });
  };
  const auto add_degrees = [&](const std::string& operation, std::initializer_list<int> degrees) {
    const std::string prefix = operation + "/" + precision + "/";
    for (const int l_max : degrees) add(prefix + std::to_string(l_max), operation, l_max);
  };

  if (precision == "f32") add("fill", "fill", 0);
  add_degrees("values", {3, 6, 8, 16, 32});
  add_degrees("gradients", {3, 6, 8, 16, 32});
  add_degrees("backward", {3, 6, 8, 16});
  add_degrees("hessians", {3, 8});
  add_degrees("values_left", {8});
  add_degrees("gradients_left", {8});
  add_degrees("sum_1", {3, 8});
  add_degrees("sum_8", {3, 8});
  add_degrees("sum_backward_8", {3, 8});
}

}  // namespace

void register_harmonics() {
  static LastHarmonicsRun last;
#define VICINAL_REGISTER_HARMONICS(Exec)              \
  register_harmonics_cases<Exec, float>(last, "f32"); \
  register_harmonics_cases<Exec, double>(last, "f64");
  VICINAL_FOR_EACH_SPACE(VICINAL_REGISTER_HARMONICS)
}

}  // namespace vicinal::perf
