#pragma once

#include <vector>

#include <vicinal/core/detail/workspace.hpp>
#include <vicinal/core/hardware/launch.hpp>

// For work that is never captured: the tables that the host sends to the device, and the results that it reads back.
namespace vicinal::detail {

template <class Exec, class T>
using UnmanagedView =
    Kokkos::View<T, Kokkos::LayoutRight, typename Exec::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

/// Enqueues a copy between two memory spaces.
template <class To, class From, class Exec, class T>
void copy_values(const Exec& exec, T* to, const T* from, std::int64_t count) {
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  if (count == 0) return;
  const std::size_t bytes = count * sizeof(T);
  Kokkos::deep_copy(exec, Kokkos::View<char*, To, Unmanaged>(reinterpret_cast<char*>(to), bytes),
                    Kokkos::View<const char*, From, Unmanaged>(reinterpret_cast<const char*>(from), bytes));
}

template <class Exec, class T>
void upload(const Exec& exec, T* to, const std::vector<T>& from) {
  copy_values<typename Exec::memory_space, Kokkos::HostSpace>(exec, to, from.data(), std::ssize(from));
}

/// The values are there after a fence.
template <class Exec, class T>
void download(const Exec& exec, T* to, const T* from, std::int64_t count) {
  copy_values<Kokkos::HostSpace, typename Exec::memory_space>(exec, to, from, count);
}

/// The kernel that gives each item one value.
template <class T>
struct SetAll {
  T* to;
  T value;

  VICINAL_INLINE void operator()(std::int64_t item) const { to[item] = value; }
};

/// A buffer that is reallocated when it is too small. That loses its contents.
template <class Space>
class GrowingBlock {
 public:
  char* data() const { return static_cast<char*>(block_.get()); }

  template <class Exec>
  void reserve(const Exec& exec, const char* label, std::size_t bytes) {
    if (bytes <= bytes_) return;
    exec.fence("vicinal::distributed::grow");
    block_ = allocate_block<Space>(exec, label, bytes + bytes / 4);
    bytes_ = bytes + bytes / 4;
  }

 private:
  std::shared_ptr<void> block_;
  std::size_t bytes_ = 0;
};

}  // namespace vicinal::detail
