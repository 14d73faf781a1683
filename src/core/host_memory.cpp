#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>

#include <vicinal/core/detail/host_memory.hpp>

namespace vicinal::detail {
namespace {

using std::filesystem::path;

/// The number after the word `key`, or with no key the file's first word, which is "max" where there is no limit.
std::optional<std::int64_t> number_in_file(const path& file, std::string_view key = {}) {
  std::ifstream words(file);
  for (std::string word; !key.empty() && words >> word && word != key;) {
  }
  std::int64_t number = 0;
  return words >> number ? std::optional(number) : std::nullopt;
}

/// The names that a version of cgroups gives to its files.
struct CgroupFiles {
  const char *mount, *limit, *usage, *inactive_cache, *active_cache;
};

constexpr CgroupFiles version_1 = {"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
                                   "total_inactive_file", "total_active_file"};
constexpr CgroupFiles version_2 = {"sys/fs/cgroup", "memory.max", "memory.current", "inactive_file", "active_file"};

/// Slurm puts the limit on the job's group, several levels above that of the task. Cached files count as usage, but the
/// kernel drops them before it kills.
std::int64_t left_in_cgroups(const path& root, const CgroupFiles& files, const path& group) {
  const path folder = root / files.mount / group.relative_path();
  std::int64_t left = group.has_relative_path() ? left_in_cgroups(root, files, group.parent_path()) : INT64_MAX;
  if (const auto limit = number_in_file(folder / files.limit)) {
    std::int64_t used = number_in_file(folder / files.usage).value_or(0);
    for (const char* const cache : {files.inactive_cache, files.active_cache}) {
      used -= number_in_file(folder / "memory.stat", cache).value_or(0);
    }
    left = std::min(left, *limit - std::max<std::int64_t>(used, 0));
  }
  return left;
}

}  // namespace

std::int64_t available_host_memory(const path& root) {
  const std::int64_t page = sysconf(_SC_PAGESIZE);
  const auto kibibytes = number_in_file(root / "proc/meminfo", "MemAvailable:");
  std::int64_t left = kibibytes ? *kibibytes * 1024 : page * sysconf(_SC_PHYS_PAGES);

  if (rlimit limit = {}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < INT64_MAX) {
    const std::int64_t mapped = page * number_in_file(root / "proc/self/statm").value_or(0);
    left = std::min(left, static_cast<std::int64_t>(limit.rlim_cur) - mapped);
  }

  // Each line is "number:controllers:group", and version 2 names no controllers.
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string number, controllers, group;
       std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
    if (!controllers.empty() && controllers.find("memory") == std::string::npos) continue;
    left = std::min(left, left_in_cgroups(root, controllers.empty() ? version_2 : version_1, group));
  }
  return std::max<std::int64_t>(left, 0);
}

}  // namespace vicinal::detail
