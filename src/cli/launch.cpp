#include "launch.hpp"

#include <charconv>
#include <cstdlib>
#include <string_view>

#include <vicinal/core/error.hpp>

namespace vicinal::cli {
namespace {

std::string_view variable_text(const char* name) {
  const char* const text = std::getenv(name);
  return text != nullptr ? text : "";
}

int variable_number(const char* name) {
  const std::string_view text = variable_text(name);
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

struct LauncherVariables {
  const char *sign, *rank, *size;
};

// The others may run inside a Slurm step, so they come before it. A batch script has SLURM_PROCID too, but no step.
constexpr LauncherVariables launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_SIZE", "PMI_RANK", "PMI_SIZE"},
    {"MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
    {"PALS_RANKID", "PALS_RANKID", ""},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    {"PMIX_RANK", "PMIX_RANK", ""},
    {"PMI_RANK", "PMI_RANK", ""},
};

}  // namespace

Launch Launch::detect() {
  for (const LauncherVariables& launcher : launchers) {
    if (variable_text(launcher.sign).empty()) continue;
    // In the shell of srun --pty, the other tasks would never join.
    if (std::string_view(launcher.sign).starts_with("SLURM") && !variable_text("SLURM_PTY_PORT").empty()) break;
    return {launcher.sign, variable_number(launcher.rank), variable_number(launcher.size)};
  }
  return {};
}

MpiUse mpi_use(const Launch& launch) {
  const std::string_view wanted = variable_text("VICINAL_MPI");
  if (wanted == "0") return MpiUse::never;
  if (wanted == "1") return MpiUse::always;
  if (!wanted.empty()) detail::refuse("VICINAL_MPI is '", wanted, "', but must be 0, 1 or empty");
  return launch.has_others() ? MpiUse::always : launch.size == 0 ? MpiUse::if_built : MpiUse::never;
}

}  // namespace vicinal::cli
