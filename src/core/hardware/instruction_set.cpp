// Stops a program whose CPU lacks instructions that the compiler's flags allowed everywhere, before any of them can
// run.

#include <cstdio>
#include <cstdlib>

// The link options name this, which keeps the file in a program that is linked statically.
extern "C" void vicinal_instruction_set_check() {}

namespace vicinal::detail {

#if defined(__x86_64__) && defined(__GNUC__)
#define VICINAL_ON_ANY_X86 __attribute__((target("arch=x86-64")))

namespace {

VICINAL_ON_ANY_X86 const char* missing_instructions() {
  __builtin_cpu_init();
#ifdef __SSE4_2__
  if (!__builtin_cpu_supports("sse4.2")) return "SSE4.2";
#endif
#ifdef __AVX__
  if (!__builtin_cpu_supports("avx")) return "AVX";
#endif
#ifdef __AVX2__
  if (!__builtin_cpu_supports("avx2")) return "AVX2";
#endif
#ifdef __FMA__
  if (!__builtin_cpu_supports("fma")) return "FMA";
#endif
#ifdef __BMI2__
  if (!__builtin_cpu_supports("bmi2")) return "BMI2";
#endif
#ifdef __AVX512F__
  if (!__builtin_cpu_supports("avx512f")) return "AVX-512";
#endif
#ifdef __AVX512VBMI2__
  if (!__builtin_cpu_supports("avx512vbmi2")) return "AVX-512 VBMI2";
#endif
  return nullptr;
}

// The earliest priority, since static initialisers use those instructions too.
VICINAL_ON_ANY_X86 __attribute__((constructor(101))) void check_instruction_set() {
  const char* const missing = missing_instructions();
  if (missing == nullptr) return;
  // Not fprintf, whose fortified form cannot be inlined into code for another CPU.
  std::fputs("vicinal: this CPU lacks ", stderr);
  std::fputs(missing, stderr);
  std::fputs(", which this build uses; build with VICINAL_CPU=default, and without -march\n", stderr);
  std::_Exit(1);
}

}  // namespace
#endif

}  // namespace vicinal::detail
