#pragma once

#include <initializer_list>
#include <vector>

#include <vicinal/core/detail/footprint.hpp>

namespace vicinal::detail {

struct NamedArray {
  const char* name;
  Footprint footprint;

  template <class Any>
  NamedArray(const char* its_name, const Any& array) : name(its_name), footprint(array) {}
};

/// The inputs or the outputs of a call, without those that were left out.
class NamedArrays {
 public:
  NamedArrays(std::initializer_list<NamedArray> arrays = {}) {
    arrays_.reserve(8);
    add(arrays);
  }

  NamedArrays& add(std::initializer_list<NamedArray> arrays) {
    for (const NamedArray& array : arrays) {
      if (!array.footprint.empty()) arrays_.push_back(array);
    }
    return *this;
  }

  void add_one(const char* name, const Array& array) { add({NamedArray(name, array)}); }

  auto begin() const { return arrays_.begin(); }
  auto end() const { return arrays_.end(); }

 private:
  std::vector<NamedArray> arrays_;
};

/// Throws InvalidArgument if an output shares memory with itself, another output or an input.
inline void check_separate_outputs(const NamedArrays& outputs, const NamedArrays& inputs) {
  for (const NamedArray& output : outputs) {
    output.footprint.check_distinct(output.name);
    for (const NamedArrays* others : {&outputs, &inputs}) {
      for (const NamedArray& other : *others) {
        if (&other == &output || !output.footprint.overlaps(other.footprint)) continue;
        refuse(output.name, " overlaps ", other.name, " in memory; pass a separate View");
      }
    }
  }
}

}  // namespace vicinal::detail
