#pragma once

namespace vicinal::detail {

/// The baseline is what every CPU of the family has: NEON on Arm, and no SIMD lanes on x86.
enum class InstructionSet { baseline, avx2, avx512 };

/// The best that both this CPU and this build have, or the one that the environment variable VICINAL_SIMD names. Throws
/// InvalidArgument if that is unknown, or if either lacks it.
InstructionSet instruction_set();

}  // namespace vicinal::detail
