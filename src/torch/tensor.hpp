#pragma once

#include <vicinal/vicinal.h>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "../pools/plans.hpp"
#include "stable_abi.hpp"

// Tensors as the C library takes them, and what each operator has for the length of its call.
namespace vicinal::torch {

using pools::refuse;
using Shape = std::initializer_list<std::int64_t>;

/// Owns one reference to a tensor.
class Tensor {
 public:
  explicit Tensor(TensorHandle handle) : handle_(handle) {}
  Tensor(Tensor&& other) noexcept : handle_(other.release()) {}
  Tensor& operator=(Tensor&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-exception-escape): where there is a tensor, the interface has been found.
  ~Tensor() {
    if (handle_ != nullptr) abi().release(handle_);
  }

  TensorHandle release() { return std::exchange(handle_, nullptr); }

  /// A CUDA ordinal, or VICINAL_HOST.
  std::int32_t device() const;

  /// Refuses a type, a rank or a device that the call cannot take.
  vicinal_array array(const char* name, std::int32_t on_device) const;

  /// The first so many rows, which share its memory.
  Tensor first_rows(std::int64_t rows) const;

  /// Copies one integer to the host. Synchronises.
  std::int64_t read(const char* name, std::int64_t place) const;

  void copy_from(const Tensor& other) const { succeed(abi().copy(handle_, other.handle_, 0)); }

 private:
  TensorHandle handle_;
};

using OptionalTensor = std::optional<Tensor>;

/// A new tensor, and its description for the library.
struct Output {
  Tensor tensor;
  vicinal_array array;
};

/// An operator's call, on the device of its first tensor and PyTorch's current stream there.
class Call {
 public:
  explicit Call(const Tensor& first);

  vicinal_array in(const Tensor& tensor, const char* name) const { return tensor.array(name, lease.device); }
  vicinal_array in(const OptionalTensor& tensor, const char* name) const {
    return tensor ? in(*tensor, name) : vicinal_array{};
  }

  /// The same for a tensor that must have that rank. `shape` is for the message, such as "(n, 3)".
  vicinal_array in(const Tensor& tensor, const char* name, int rank, const char* shape) const;

  Output empty(std::span<const std::int64_t> shape, std::int32_t type) const;
  Output empty(Shape shape, std::int32_t type) const { return empty(std::span(shape.begin(), shape.size()), type); }

  /// The same, for a result that is so large that the host's page faults count.
  Output large_empty(Shape shape, std::int32_t type) const;

  /// The same with the axes of a matrix in the other order.
  Output empty_by_columns(std::int64_t rows, std::int64_t columns, std::int32_t type) const;

  /// An operator always returns a tensor. One that was not asked for has no elements, and the library is not given it.
  Output none(std::int32_t type) const { return {empty({0}, type).tensor, {}}; }
  Output empty_if(bool is_wanted, Shape shape, std::int32_t type) const {
    return is_wanted ? empty(shape, type) : none(type);
  }

  /// Memory of PyTorch's that lives as long as this call.
  void* scratch(std::size_t bytes);

  pools::Plan plan(std::int32_t kind, const vicinal_capacity& capacity = VICINAL_NEW(vicinal_capacity)) {
    return {pools::Plan::ForOneCall{}, lease, kind, capacity, [this](std::size_t bytes) { return scratch(bytes); }};
  }

  /// Calls function(queue, plan, arguments...) on a plan for this call, and ends that.
  template <class Function, class... Arguments>
  void run(std::int32_t kind, const vicinal_capacity& capacity, Function function, const Arguments&... arguments) {
    pools::Plan own = plan(kind, capacity);
    own.run(lease, function, arguments...);
    own.finish(lease);
  }

  const pools::Lease lease;

 private:
  Output allocate(const vicinal_array& array) const;

  std::vector<Tensor> scratch_;
};

/// For the plans that are only a status.
inline constexpr vicinal_capacity no_capacity = VICINAL_NEW(vicinal_capacity);

/// In bytes.
int size_of(std::int32_t type);

/// Row `row` of a matrix.
vicinal_array row_of(const vicinal_array& matrix, std::int64_t row);

}  // namespace vicinal::torch
