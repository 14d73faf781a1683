#pragma once

#include <cstdint>

// The functions of PyTorch's stable C interface that the operators use. They are looked up in the PyTorch that the
// process has loaded, and not linked: the name of its library differs between PyPI, conda and Debian, and building
// vicinal should not need gigabytes of PyTorch. PyTorch 2.7 is the first that has all but `from_blob`.
namespace vicinal::torch {

using TensorHandle = struct OpaqueTensor*;
using LibraryHandle = struct OpaqueLibrary*;

/// An argument or a result of an operator: the bits of a number, a TensorHandle, or for an optional one a pointer to a
/// new Boxed, or null. A kernel owns its arguments, and puts its results in their place.
using Boxed = std::uint64_t;
using BoxedKernel = void (*)(Boxed* stack, std::uint64_t arguments, std::uint64_t results);

/// Each function that returns an Error gives 0 if it succeeds.
struct StableAbi {
  using Error = std::int32_t;
  template <class Value>
  using Getter = Error (*)(TensorHandle, Value*);
  using Extents = const std::int64_t*;

  Error (*define_library)(const char* name, const char* file, std::uint32_t line, LibraryHandle*);
  Error (*implement_library)(const char* name, const char* key, const char* file, std::uint32_t line, LibraryHandle*);
  Error (*define)(LibraryHandle, const char* schema);
  Error (*implement)(LibraryHandle, const char* name, BoxedKernel);
  bool (*is_grad_enabled)();

  Getter<void*> data;
  Getter<std::int64_t> rank, item_int64;
  Getter<std::int64_t*> sizes, strides;
  Getter<std::int32_t> dtype, device_type, device_index, item_int32;

  Error (*empty)(std::int64_t rank, Extents sizes, Extents strides, std::int32_t dtype, std::int32_t device_type,
                 std::int32_t device_index, TensorHandle*);
  Error (*view)(TensorHandle, std::int64_t rank, Extents sizes, Extents strides, std::int64_t offset, TensorHandle*);
  Error (*copy)(TensorHandle to, TensorHandle from, std::int32_t non_blocking);
  Error (*release)(TensorHandle);

  /// Null before PyTorch 2.11.
  Error (*from_blob)(void* data, std::int64_t rank, Extents sizes, Extents strides, std::int64_t offset,
                     std::int32_t dtype, std::int32_t device_type, std::int32_t device_index, TensorHandle*,
                     std::int32_t layout, const std::uint8_t* metadata, std::int64_t metadata_size,
                     void (*deleter)(void* data, void* context), void* context);

  std::int32_t dtypes[8];  ///< By the type of a vicinal_array.
  std::int32_t cpu, cuda, strided;
};

/// Throws a Failure if the process has no PyTorch, or too old a one.
const StableAbi& abi();

/// PyTorch's current cudaStream_t on that GPU.
void* current_stream(std::int32_t device);

/// Throws a Failure for an Error. PyTorch has then logged the reason.
void succeed(StableAbi::Error error);

}  // namespace vicinal::torch
