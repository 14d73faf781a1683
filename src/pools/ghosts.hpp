#pragma once

#include <vicinal/vicinal.h>

#include <cstdint>
#include <functional>
#include <memory>

// An operator of PyTorch takes no object, so it finds the ghosts of a distributed plan here, by a key.
namespace vicinal::pools {

struct Ghosts {
  std::int64_t owned, count;
  std::int64_t most_row_bytes;  ///< That one exchange takes.

  /// Collective. Copies the owners' rows of an array to the ghosts, or in reverse adds the ghosts' to the owners'.
  std::function<vicinal_result(const vicinal_queue*, const vicinal_array&, bool reverse)> exchange;
};

/// Returns a new key, which holds for as long as the caller keeps the ghosts.
std::int64_t publish(const std::shared_ptr<const Ghosts>& ghosts);

/// Refuses a key whose ghosts are gone.
std::shared_ptr<const Ghosts> find_ghosts(std::int64_t key);

}  // namespace vicinal::pools
