#include <cstdlib>
#include <string_view>

#include <vicinal/core/error.hpp>
#include <vicinal/core/hardware/cpu.hpp>
#include <vicinal/core/hardware/spaces.hpp>

namespace vicinal::detail {
namespace {

#if defined(VICINAL_HAS_SIMD) && defined(__x86_64__)
#ifdef __AVX2__
constexpr InstructionSet least_compiled = InstructionSet::avx2;
#else
constexpr InstructionSet least_compiled = InstructionSet::baseline;
#endif

/// These checks include that the operating system saves the wider registers.
InstructionSet best_available() {
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2");
  // Without the compress instruction for 16 bits, of Ice Lake and Zen 4, the wider lanes gain little.
  const bool avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2") &&
                      __builtin_cpu_supports("avx512bitalg") && __builtin_cpu_supports("avx512vpopcntdq");
  return !avx2 ? InstructionSet::baseline : avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
}
#else
constexpr InstructionSet least_compiled = InstructionSet::baseline;

InstructionSet best_available() { return InstructionSet::baseline; }
#endif

constexpr const char* names[] = {"baseline", "avx2", "avx512"};

InstructionSet choose_instruction_set() {
  const InstructionSet best = best_available();
  const char* const setting = std::getenv("VICINAL_SIMD");
  if (setting == nullptr || *setting == '\0') return best;
  std::string available;
  for (int set = static_cast<int>(best); set >= static_cast<int>(least_compiled); --set) {
    if (std::string_view(setting) == names[set]) return static_cast<InstructionSet>(set);
    available += concatenate(available.empty() ? "" : ", ", names[set]);
  }
  refuse("the environment variable VICINAL_SIMD is '", setting,
         "', but this build on this CPU offers only: ", available, "; unset it to get the best");
}

}  // namespace

InstructionSet instruction_set() {
  static const InstructionSet chosen = choose_instruction_set();
  return chosen;
}

const char* cpu_lanes_name() {
  switch (instruction_set()) {
    case InstructionSet::avx512: return "AVX-512";
    case InstructionSet::avx2: return "AVX2";
    case InstructionSet::baseline: break;
  }
#if defined(VICINAL_HAS_SIMD) && defined(__aarch64__)
  return "NEON";
#else
  return "portable";
#endif
}

template <class Exec>
void run_on_cpu(const Exec& exec, const char* label, const CpuTasks& tasks) {
  instruction_set();  // Refuses a bad setting also where there is nothing to choose.
  const auto run = [tasks](std::int64_t task) { tasks.run(tasks.kernel, task); };
#ifndef KOKKOS_ENABLE_HPX
  // Entering an OpenMP region takes a system call and two allocations even with one thread, which is half the time of a
  // search on a molecule. A Kokkos tool must still see the launch.
  if ((tasks.count == 1 || exec.concurrency() == 1) && !Kokkos::Tools::profileLibraryLoaded()) {
    for (std::int64_t task = 0; task < tasks.count; ++task) run(task);
    return;
  }
#endif
  using Index = Kokkos::IndexType<std::int64_t>;
  if (tasks.even) {
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec, Index>(exec, 0, tasks.count), run);
  } else {
    using Dynamic = Kokkos::RangePolicy<Exec, Index, Kokkos::Schedule<Kokkos::Dynamic>>;
    Kokkos::parallel_for(label, Dynamic(exec, 0, tasks.count, Kokkos::ChunkSize(1)), run);
  }
#ifdef KOKKOS_ENABLE_HPX
  exec.fence(label);  // The other host spaces have finished by now.
#endif
}

#define VICINAL_INSTANTIATE(Exec) template void run_on_cpu(const Exec&, const char*, const CpuTasks&);
VICINAL_THREADED_SPACE(VICINAL_INSTANTIATE)
VICINAL_SERIAL_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
