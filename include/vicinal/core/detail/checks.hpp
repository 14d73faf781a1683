#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

#include <vicinal/core/detail/array_descriptor.hpp>
#include <vicinal/core/hardware/device.hpp>

// Host-side checks of arguments. Each throws InvalidArgument with the argument's name, its value and the remedy.
namespace vicinal::detail {

/// In an expected shape, an extent that is free.
inline constexpr std::int64_t any_extent = -1;

/// Such as "(100, 3)".
std::string shape_of(const Array& array);

/// The device must be able to reach the array's memory.
void check_placement(const Device& device, const std::string& name, const Array& array);

/// The array must be passed, reachable and of the given shape. `meaning` spells the shape, such as "(rows, width)".
void check_required(const Device& device, const std::string& name, const Array& array,
                    std::initializer_list<std::int64_t> shape, const char* meaning);

/// As check_required, but passes an array that was left out.
void check_optional(const Device& device, const std::string& name, const Array& array,
                    std::initializer_list<std::int64_t> shape, const char* meaning);

/// The array, if given, must be reachable and hold one element.
void check_optional_scalar(const Device& device, const std::string& name, const Array& array);

/// A plan made for `owner` may run on any instance of the same device.
void check_same_device(const Device& device, const Device& owner);

}  // namespace vicinal::detail
