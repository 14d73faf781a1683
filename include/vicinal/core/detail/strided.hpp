#pragma once

#include <cstdint>

#include <vicinal/core/hardware/memory_hints.hpp>

namespace vicinal::detail {

/// An Array of up to three axes as a kernel sees it. Layout and element size are run-time values, so that one compiled
/// kernel serves every View; loops that are hot enough to care test them once, outside the loop.
struct Strided {
  void* data = nullptr;
  std::int64_t stride[3] = {};  ///< In elements.
  int element_size = 0;

  VICINAL_INLINE bool given() const { return data != nullptr; }
  VICINAL_INLINE bool wide() const { return element_size == 8; }

  VICINAL_INLINE std::int64_t offset(std::int64_t i, std::int64_t j = 0, std::int64_t k = 0) const {
    return i * stride[0] + j * stride[1] + k * stride[2];
  }

  template <class T>
  VICINAL_INLINE T* at(std::int64_t i, std::int64_t j = 0, std::int64_t k = 0) const {
    return static_cast<T*>(data) + offset(i, j, k);
  }

  VICINAL_INLINE void prefetch_row(std::int64_t i) const { prefetch(data, offset(i) * element_size); }

  VICINAL_INLINE double real(std::int64_t i, std::int64_t j = 0, std::int64_t k = 0) const {
    return wide() ? *at<double>(i, j, k) : *at<float>(i, j, k);
  }

  VICINAL_INLINE std::int64_t integer(std::int64_t i = 0, std::int64_t j = 0, std::int64_t k = 0) const {
    return wide() ? *at<std::int64_t>(i, j, k) : *at<std::int32_t>(i, j, k);
  }

  VICINAL_INLINE void set_integer(std::int64_t place, std::int64_t value) const {
    set<std::int32_t, std::int64_t>(value, place);
  }
  VICINAL_INLINE void set_real(std::int64_t place, double value) const { set<float, double>(value, place); }

  /// `Narrow` and `Wide` are the array's possible types.
  template <class Narrow, class Wide, class Value>
  VICINAL_INLINE void set(Value value, std::int64_t i, std::int64_t j = 0, std::int64_t k = 0) const {
    if (wide()) {
      *at<Wide>(i, j, k) = value;
    } else {
      *at<Narrow>(i, j, k) = static_cast<Narrow>(value);
    }
  }
};

}  // namespace vicinal::detail
