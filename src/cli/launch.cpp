#include "launch.hpp"

#include <unistd.h>

#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <string>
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

/// Whether the launcher's variables only describe the step of `srun --pty`, in whose shell this process was started.
/// The step's other tasks would never join it. Slurm's PMI2 and Cray plug-ins set the variables of other launchers
/// there, and a real launcher that is started from that shell inherits Slurm's.
bool is_in_shell_of_srun(const Launch& launch) {
  if (variable_text("SLURM_PTY_PORT").empty() || launch.rank > 0) return false;
  const bool is_mpiexec = launch.variable.ends_with("COMM_WORLD_SIZE") || !variable_text("MPI_LOCALNRANKS").empty();
  const int tasks = variable_number("SLURM_STEP_NUM_TASKS");
  if (is_mpiexec || (launch.size > 0 && tasks > 0 && launch.size != tasks)) return false;

  // A task of a further srun is this process itself, or a script without a terminal.
  const int task = variable_number("SLURM_TASK_PID");
  std::error_code unknown;
  const std::string input = std::filesystem::read_symlink("/proc/" + std::to_string(task) + "/fd/0", unknown);
  return task != getpid() && (unknown || input.starts_with("/dev/pts/"));
}

}  // namespace

Launch Launch::detect() {
  for (const LauncherVariables& launcher : launchers) {
    if (variable_text(launcher.sign).empty()) continue;
    const Launch launch = {launcher.sign, variable_number(launcher.rank), variable_number(launcher.size)};
    return is_in_shell_of_srun(launch) ? Launch{} : launch;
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
