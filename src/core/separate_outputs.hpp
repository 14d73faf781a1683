#pragma once

#include <initializer_list>

#include <vicinal/core/detail/footprint.hpp>

namespace vicinal::detail {

struct NamedArray {
  const char* name;
  Footprint footprint;

  template <class Any>
  NamedArray(const char* its_name, const Any& array) : name(its_name), footprint(array) {}
};

/// Throws InvalidArgument if an output shares memory with itself, another output or an input.
inline void check_separate_outputs(std::initializer_list<NamedArray> outputs,
                                   std::initializer_list<NamedArray> inputs) {
  for (const NamedArray& output : outputs) {
    output.footprint.check_distinct(output.name);
    for (const auto& others : {outputs, inputs}) {
      for (const NamedArray& other : others) {
        if (&other == &output || !output.footprint.overlaps(other.footprint)) continue;
        refuse(output.name, " overlaps ", other.name, " in memory; pass a separate View");
      }
    }
  }
}

}  // namespace vicinal::detail
