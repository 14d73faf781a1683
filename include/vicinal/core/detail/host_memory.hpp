#pragma once

#include <cstdint>
#include <filesystem>

namespace vicinal::detail {

/// The bytes that this process can still take before it is refused or killed: the least of what the machine has free,
/// what its address-space limit leaves, and what each cgroup above it leaves, such as that of a Slurm job. It reads
/// several small files, below `root` for a test.
std::int64_t available_host_memory(const std::filesystem::path& root = "/");

}  // namespace vicinal::detail
