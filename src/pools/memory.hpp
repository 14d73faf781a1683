#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

// How much memory a call may ask for, and host memory for large results.
namespace vicinal::pools {

/// The most bytes that a call on that device can get.
std::int64_t memory_of(std::int32_t device);

/// Refuses a result of so many bytes, if it could never fit. `what` is the subject of "would take".
void need_memory(std::int32_t device, double bytes, const std::string& what);

/// Host memory that is used again. The C library returns large blocks to the system as they are freed, so a loop of
/// searches would have the system clear new pages for every list. That can take twice as long as the search.
struct Pages {
  void* data;
  std::size_t bytes;
};

/// At least so many bytes, or null if they are too many to keep.
Pages* take_pages(std::size_t bytes);

/// From any thread. The system may take the pages of a large spare block whenever it needs them.
void give_back(Pages* pages) noexcept;

}  // namespace vicinal::pools
