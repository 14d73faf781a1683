#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>

#include <vicinal/core/array.hpp>
#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/error.hpp>

namespace vicinal::detail {

/// Cuts one block of memory into aligned arrays. Without a block it only adds up their sizes, so one piece of code both
/// sizes a plan and lays it out.
class Arena {
 public:
  Arena() = default;
  explicit Arena(void* block) : block_(static_cast<char*>(block)) {}

  template <class T>
  T* take(std::int64_t count) {
    used_ += (alignment - (reinterpret_cast<std::uintptr_t>(block_) + used_) % alignment) % alignment;
    char* const first = block_ == nullptr ? nullptr : block_ + used_;
    used_ += static_cast<std::size_t>(count) * sizeof(T);
    return reinterpret_cast<T*>(first);
  }

  /// What a block needs, wherever it begins.
  std::size_t bytes() const { return used_ + alignment; }

 private:
  static constexpr std::size_t alignment = 128;
  char* block_ = nullptr;
  std::size_t used_ = 0;
};

template <class Space, class Exec>
std::shared_ptr<void> allocate_block(const Exec& exec, const char* label, std::size_t bytes) {
  using View = Kokkos::View<char*, Space>;
  // Kokkos aborts when a View outlives it, which a plan in static storage would.
  const auto release = [](View* view) {
    if (!Kokkos::is_finalized()) delete view;
  };
  const std::shared_ptr<View> view(
      new View(Kokkos::view_alloc(exec, std::string(label), Kokkos::WithoutInitializing), bytes), release);
  return {view, view->data()};
}

/// The memory of a plan: its own, or the caller's.
class Workspace {
 public:
  template <class Exec>
  Workspace(const Exec& exec, const char* label, std::size_t bytes)
      : device_(device_of(exec)), block_(allocate_block<typename Exec::memory_space>(exec, label, bytes)) {}

  Workspace(const Device& device, const Array& memory, std::size_t bytes) : device_(device) {
    check_required(device, "memory", memory, {any_extent}, "(bytes)");
    if (memory.stride(0) != 1 || static_cast<std::size_t>(memory.extent[0]) < bytes) {
      refuse("memory has ", memory.extent[0], " bytes with stride ", memory.stride(0), ", but the plan needs ", bytes,
             " contiguous bytes; size it with bytes_needed()");
    }
    block_ = std::shared_ptr<void>(std::shared_ptr<void>(), memory.data);
  }

  // Two plans must not share scratch by accident.
  Workspace(Workspace&&) noexcept = default;
  Workspace& operator=(Workspace&&) noexcept = default;

  void* block() const {
    if (block_.get() == nullptr) refuse("this plan was moved from; use the plan that it was moved to");
    return block_.get();
  }

  const Device& device() const { return device_; }

 private:
  Device device_;
  std::shared_ptr<void> block_;
};

}  // namespace vicinal::detail
