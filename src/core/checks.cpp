#include <algorithm>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/error.hpp>

#include "hardware/residence.hpp"

namespace vicinal::detail {
namespace {

std::string shape_text(const std::int64_t* extents, std::size_t rank) {
  std::string text = "(";
  for (std::size_t r = 0; r < rank; ++r) {
    if (r > 0) text += ", ";
    text += extents[r] == any_extent ? "any" : std::to_string(extents[r]);
  }
  return text + ")";
}

bool is_empty(const Array& array) { return array.size() == 0; }

}  // namespace

std::string shape_of(const Array& array) { return shape_text(array.extent, std::max(array.rank, 0)); }

void check_residence(const Device& device, const std::string& name, const Array& array, const Residence& residence) {
  if (residence.kind == Residence::one_device && residence.ordinal != device.ordinal) {
    refuse(name, " is on CUDA device ", residence.ordinal, ", but the execution space is on device ", device.ordinal,
           "; allocate it there, as Kokkos::view_alloc(exec, ...) does");
  }
  if (residence.kind == Residence::unknown && !array.placement.host_can_access) {
    refuse(name, " must be in ", array.placement.space,
           " memory, but has a pointer that CUDA does not know; pass device memory");
  }
}

void check_placement(const Device& device, const std::string& name, const Array& array) {
  if (!array.given() || is_empty(array)) return;
  if (!(device.is_host ? array.placement.host_can_access : array.placement.device_can_access)) {
    refuse(name, " is in ", array.placement.space, " memory, which ", device.space,
           " cannot access; copy it to the execution space's memory");
  }
  if (device.ordinal >= 0) check_residence(device, name, array, residence_of(array.data));
}

void check_required(const Device& device, const std::string& name, const Array& array,
                    std::initializer_list<std::int64_t> shape, const char* meaning) {
  if (array.rank < 0 || (!array.given() && !is_empty(array))) {
    refuse(name, " is missing; pass a View of shape ", meaning);
  }
  const auto fits = [](std::int64_t wanted, std::int64_t extent) { return wanted == any_extent || wanted == extent; };
  if (!std::equal(shape.begin(), shape.end(), array.extent, array.extent + array.rank, fits)) {
    refuse(name, " has shape ", shape_of(array), ", but must have shape ", meaning, " = ",
           shape_text(shape.begin(), shape.size()));
  }
  check_placement(device, name, array);
}

void check_optional(const Device& device, const std::string& name, const Array& array,
                    std::initializer_list<std::int64_t> shape, const char* meaning) {
  if (array.given()) check_required(device, name, array, shape, meaning);
}

void check_optional_scalar(const Device& device, const std::string& name, const Array& array) {
  if (!array.given()) return;
  if (array.size() != 1) {
    refuse(name, " has shape ", shape_of(array), ", but must hold one element; pass a View of rank 0");
  }
  check_placement(device, name, array);
}

void check_same_device(const Device& device, const Device& owner) {
  if (device.ordinal != owner.ordinal) {
    refuse("the execution space is on device ", device.ordinal, ", but the plan was made on device ", owner.ordinal,
           "; make a plan for each device");
  }
}

}  // namespace vicinal::detail
