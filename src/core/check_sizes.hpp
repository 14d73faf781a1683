#pragma once

#include <cstdint>

#include <vicinal/core/error.hpp>

namespace vicinal::detail {

/// Throws InvalidArgument unless the value lies in [least, most].
inline void check_between(const char* name, std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value < least || value > most) refuse(name, " is ", value, ", but must lie between ", least, " and ", most);
}

/// Throws InvalidArgument if an argument's size passes that field of the plan's capacity.
inline void check_within_plan(const char* name, std::int64_t size, const char* field, std::int64_t capacity) {
  if (size <= capacity) return;
  refuse(name, " has ", size, ' ', field, ", but the plan was made with capacity.", field, " = ", capacity,
         "; make a larger plan");
}

}  // namespace vicinal::detail
