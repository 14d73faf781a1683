#include "memory.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <vicinal/vicinal.h>

#include <algorithm>
#include <ctime>
#include <mutex>
#include <vector>

#include "failure.hpp"

namespace vicinal::pools {
namespace {

constexpr std::size_t most_spare_blocks = 16, most_spare_page_bytes = 256 << 20;
constexpr std::size_t least_freed_bytes = 8 << 20;  // Smaller blocks have small pages, which MADV_FREE slows.

struct SparePages {
  std::mutex mutex;
  std::vector<Pages*> blocks;  ///< The oldest first.
  std::size_t bytes = 0;
};

/// An array may give its pages back at any time, also during a fork or as the process ends.
SparePages& spare_pages() {
  static SparePages* const spare = [] {
    const auto unlock = [] { spare_pages().mutex.unlock(); };
    auto* const made = new SparePages;
    made->blocks.reserve(most_spare_blocks + 1);
    pthread_atfork([] { spare_pages().mutex.lock(); }, unlock, unlock);
    return made;
  }();
  return *spare;
}

Pages* take_spare(std::size_t bytes) {
  SparePages& spare = spare_pages();
  const std::lock_guard lock(spare.mutex);
  const auto fits = [&](const Pages* pages) { return bytes <= pages->bytes && pages->bytes <= bytes + bytes / 4; };
  const auto newest = std::find_if(spare.blocks.rbegin(), spare.blocks.rend(), fits);
  if (newest == spare.blocks.rend()) return nullptr;
  Pages* const pages = *newest;
  spare.blocks.erase(newest.base() - 1);
  spare.bytes -= pages->bytes;
  return pages;
}

std::string in_mebibytes(double bytes) {
  return std::to_string(static_cast<std::uint64_t>(std::min(bytes / 0x1p20, 1e19))) + " MiB";
}

}  // namespace

std::int64_t memory_of(std::int32_t device) {
  // To find it takes longer than a small call, so each thread keeps its last answers, and the host's for a second.
  struct Answer {
    std::int32_t device = VICINAL_AUTOMATIC;
    std::time_t second = 0;
    std::int64_t bytes = 0;
  };
  thread_local Answer of_host, of_gpu;
  Answer& known = device == VICINAL_HOST ? of_host : of_gpu;
  const std::time_t second = device == VICINAL_HOST ? std::time(nullptr) : 0;
  if (known.device != device || known.second != second) {
    known = {device, second, device == VICINAL_HOST ? vicinal_available_memory() : vicinal_gpu_memory(device)};
  }
  return known.bytes;
}

void need_memory(std::int32_t device, double bytes, const std::string& what) {
  const auto memory = static_cast<double>(memory_of(device));
  if (bytes <= memory) return;
  refuse(what + " would take " + in_mebibytes(bytes) + ", but there are only " + in_mebibytes(memory) +
         "; check the sizes, and that all lengths are in the same unit");
}

Pages* take_pages(std::size_t bytes) {
  if (bytes == 0 || bytes > most_spare_page_bytes / 2) return nullptr;
  if (Pages* const pages = take_spare(bytes)) return pages;
  // The next frame's list may be a little longer, and pages that are never touched cost nothing.
  const std::size_t room = bytes + bytes / 16;
  void* const data = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) return nullptr;
#ifdef MADV_HUGEPAGE
  madvise(data, room, MADV_HUGEPAGE);
#endif
  return new Pages{data, room};
}

void give_back(Pages* pages) noexcept {
  if (pages->bytes >= least_freed_bytes) madvise(pages->data, pages->bytes, MADV_FREE);
  SparePages& spare = spare_pages();
  const std::lock_guard lock(spare.mutex);
  spare.blocks.push_back(pages);
  spare.bytes += pages->bytes;
  while (spare.blocks.size() > most_spare_blocks || spare.bytes > most_spare_page_bytes) {
    const Pages* const oldest = spare.blocks.front();
    spare.blocks.erase(spare.blocks.begin());
    spare.bytes -= oldest->bytes;
    munmap(oldest->data, oldest->bytes);
    delete oldest;
  }
}

}  // namespace vicinal::pools
