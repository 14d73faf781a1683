#pragma once

#include <string>

#include <vicinal/core/detail/checks.hpp>

namespace vicinal::detail {

/// What CUDA knows of a pointer.
struct Residence {
  enum Kind { unknown, one_device, any_device } kind = unknown;
  int ordinal = -1;  ///< For one_device.
};

Residence residence_of(const void* pointer);

/// The half of check_placement for a CUDA device. It calls no CUDA, so any machine can test it with any ordinals.
void check_residence(const Device& device, const std::string& name, const Array& array, const Residence& residence);

}  // namespace vicinal::detail
