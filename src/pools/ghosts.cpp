#include "ghosts.hpp"

#include <map>
#include <mutex>

#include "failure.hpp"

namespace vicinal::pools {
namespace {

std::mutex ghosts_mutex;
std::int64_t last_key = 0;

std::map<std::int64_t, std::weak_ptr<const Ghosts>>& published() {
  static auto* const all = new std::map<std::int64_t, std::weak_ptr<const Ghosts>>;
  return *all;
}

}  // namespace

std::int64_t publish(const std::shared_ptr<const Ghosts>& ghosts) {
  const std::lock_guard lock(ghosts_mutex);
  std::erase_if(published(), [](const auto& entry) { return entry.second.expired(); });
  published()[++last_key] = ghosts;
  return last_key;
}

std::shared_ptr<const Ghosts> find_ghosts(std::int64_t key) {
  const std::lock_guard lock(ghosts_mutex);
  const auto found = published().find(key);
  if (auto ghosts = found == published().end() ? nullptr : found->second.lock()) return ghosts;
  refuse(
      "the plan of these ghosts has run again, or is gone; finish a backward before the next update, and make new "
      "Ghosts after it");
}

}  // namespace vicinal::pools
