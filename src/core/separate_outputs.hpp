#pragma once

#include <initializer_list>

#include <vicinal/core/detail/footprint.hpp>

namespace vicinal::detail {

struct ArrayAndName {
  const char* name;
  const Array& array;
};

/// Throws InvalidArgument if an output shares memory with itself, another output or an input.
inline void check_separate_outputs(std::initializer_list<ArrayAndName> outputs,
                                   std::initializer_list<ArrayAndName> inputs) {
  for (const ArrayAndName& output : outputs) {
    const Footprint written(output.array);
    written.check_distinct(output.name);
    for (const auto& others : {outputs, inputs}) {
      for (const ArrayAndName& other : others) {
        if (&other == &output || !written.overlaps(Footprint(other.array))) continue;
        refuse(output.name, " overlaps ", other.name, " in memory; pass a separate View");
      }
    }
  }
}

}  // namespace vicinal::detail
