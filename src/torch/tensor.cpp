#include "tensor.hpp"

#include <algorithm>
#include <string>

#include "../pools/memory.hpp"

namespace vicinal::torch {
namespace {

template <class Value>
Value get(StableAbi::Getter<Value> getter, TensorHandle handle) {
  Value value = {};
  succeed(getter(handle, &value));
  return value;
}

std::string shape_of(const vicinal_array& array) {
  std::string text;
  for (int r = 0; r < array.rank; ++r) text += (r > 0 ? ", " : "") + std::to_string(array.shape[r]);
  return "(" + text + (array.rank == 1 ? ",)" : ")");
}

/// With an extent of 0 counted as 1, since the strides must fit too.
double bytes_of(const vicinal_array& array) {
  double bytes = size_of(array.type);
  for (int r = 0; r < array.rank; ++r) bytes *= static_cast<double>(std::max<std::int64_t>(array.shape[r], 1));
  return bytes;
}

/// A row-major array without memory yet. Refuses one that could never fit.
vicinal_array packed(std::span<const std::int64_t> shape, std::int32_t type, std::int32_t device) {
  vicinal_array array = {};
  array.type = type;
  array.rank = static_cast<std::int32_t>(shape.size());
  std::ranges::copy(shape, array.shape);
  if (std::ranges::any_of(shape, [](std::int64_t extent) { return extent < 0; })) {
    refuse("the result would have the shape " + shape_of(array) + ", but no size may be negative");
  }
  if (const double bytes = bytes_of(array); bytes > 0x1p26) {
    pools::need_memory(device, bytes, "an array of the shape " + shape_of(array));
  }
  std::int64_t stride = 1;
  for (int r = array.rank - 1; r >= 0; stride *= std::max<std::int64_t>(shape[r--], 1)) array.strides[r] = stride;
  return array;
}

void* stream_of(std::int32_t device) { return device == VICINAL_HOST ? nullptr : current_stream(device); }

}  // namespace

int size_of(std::int32_t type) {
  switch (type) {
    case VICINAL_BOOL: return 1;
    case VICINAL_FLOAT16:
    case VICINAL_BFLOAT16: return 2;
    case VICINAL_FLOAT32:
    case VICINAL_INT32: return 4;
    default: return 8;
  }
}

vicinal_array row_of(const vicinal_array& matrix, std::int64_t row) {
  const char* const data = static_cast<const char*>(matrix.data);
  return vicinal_vector(data == nullptr ? data : data + row * matrix.strides[0] * size_of(matrix.type), matrix.type,
                        matrix.shape[1]);
}

std::int32_t Tensor::device() const {
  const std::int32_t type = get(abi().device_type, handle_);
  if (type != abi().cpu && type != abi().cuda) refuse("a tensor is neither on the CPU nor on CUDA; move it there");
  return type == abi().cpu ? VICINAL_HOST : get(abi().device_index, handle_);
}

vicinal_array Tensor::array(const char* name, std::int32_t on_device) const {
  pools::check_device(name, device(), on_device);
  const auto& dtypes = abi().dtypes;
  const auto* const type = std::ranges::find(dtypes, get(abi().dtype, handle_));
  if (type == std::end(dtypes)) {
    refuse(std::string(name) +
           " is complex, or of another type that vicinal does not take; convert it to floats, int32, int64 or for "
           "flags bool");
  }
  vicinal_array array = {};
  const std::int64_t rank = get(abi().rank, handle_);
  if (rank > std::ssize(array.shape)) {
    refuse(std::string(name) + " has " + std::to_string(rank) + " axes, but may have 4 at most");
  }
  array.data = get(abi().data, handle_);
  array.type = static_cast<std::int32_t>(type - dtypes);
  array.rank = static_cast<std::int32_t>(rank);
  array.flags = VICINAL_BROADCAST;
  const std::int64_t *const sizes = get(abi().sizes, handle_), *const strides = get(abi().strides, handle_);
  for (int r = 0; r < rank; ++r) {
    array.shape[r] = sizes[r];
    array.strides[r] = sizes[r] > 1 ? strides[r] : 1;
  }
  return array;
}

Tensor Tensor::first_rows(std::int64_t rows) const {
  vicinal_array part = array("the result", device());
  part.shape[0] = rows;
  TensorHandle made = nullptr;
  succeed(abi().view(handle_, part.rank, part.shape, get(abi().strides, handle_), 0, &made));
  return Tensor(made);
}

std::int64_t Tensor::read(const char* name, std::int64_t place) const {
  const vicinal_array all = array(name, device());
  if ((all.type != VICINAL_INT32 && all.type != VICINAL_INT64) || all.rank > 1) {
    refuse(std::string(name) + " must hold int32 or int64, along one axis");
  }
  if (all.rank == 1 && all.shape[0] <= place) refuse(std::string(name) + " is too short");
  const std::int64_t offset = place * all.strides[0];
  const bool is_wide = all.type == VICINAL_INT64;
  if (device() == VICINAL_HOST) {
    return is_wide ? static_cast<const std::int64_t*>(all.data)[offset]
                   : static_cast<const std::int32_t*>(all.data)[offset];
  }
  TensorHandle made = nullptr;
  succeed(abi().view(handle_, 0, all.shape, all.strides, offset, &made));
  const Tensor one(made);
  return is_wide ? get(abi().item_int64, made) : get(abi().item_int32, made);
}

Call::Call(const Tensor& first) : lease(first.device(), stream_of(first.device())) {}

vicinal_array Call::in(const Tensor& tensor, const char* name, int rank, const char* shape) const {
  const vicinal_array array = in(tensor, name);
  if (array.rank != rank) {
    refuse(std::string(name) + " has the shape " + shape_of(array) + ", but must have the shape " + shape);
  }
  return array;
}

Output Call::allocate(const vicinal_array& array) const {
  const std::int32_t device_type = lease.device == VICINAL_HOST ? abi().cpu : abi().cuda;
  TensorHandle made = nullptr;
  if (abi().empty(array.rank, array.shape, array.strides, abi().dtypes[array.type], device_type, lease.device, &made) !=
      0) {
    throw pools::Failure("OutOfMemory", std::string(lease.device == VICINAL_HOST ? "CPU" : "CUDA") +
                                            " out of memory, for an array of the shape " + shape_of(array));
  }
  Output output = {Tensor(made), array};
  output.array.data = get(abi().data, made);
  return output;
}

Output Call::empty(std::span<const std::int64_t> shape, std::int32_t type) const {
  return allocate(packed(shape, type, lease.device));
}

Output Call::large_empty(Shape shape, std::int32_t type) const {
  vicinal_array array = packed({shape.begin(), shape.size()}, type, lease.device);
  const bool recycles = lease.device == VICINAL_HOST && abi().from_blob != nullptr;
  pools::Pages* const pages = recycles ? pools::take_pages(static_cast<std::size_t>(bytes_of(array))) : nullptr;
  if (pages == nullptr) return allocate(array);
  array.data = pages->data;
  const auto give_back = [](void* /*data*/, void* own) { pools::give_back(static_cast<pools::Pages*>(own)); };
  TensorHandle made = nullptr;
  succeed(abi().from_blob(array.data, array.rank, array.shape, array.strides, 0, abi().dtypes[type], abi().cpu, -1,
                          &made, abi().strided, nullptr, 0, give_back, pages));
  return {Tensor(made), array};
}

Output Call::empty_by_columns(std::int64_t rows, std::int64_t columns, std::int32_t type) const {
  const std::int64_t transposed[] = {columns, rows};
  vicinal_array array = packed(transposed, type, lease.device);
  std::swap(array.shape[0], array.shape[1]);
  std::swap(array.strides[0], array.strides[1]);
  return allocate(array);
}

void* Call::scratch(std::size_t bytes) {
  Output words = empty({static_cast<std::int64_t>(bytes / 8 + 1)}, VICINAL_INT64);
  scratch_.push_back(std::move(words.tensor));
  return words.array.data;
}

}  // namespace vicinal::torch
