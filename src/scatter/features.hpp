#pragma once

#include <cstdint>

#include "layout.hpp"
#include "stored.hpp"

namespace vicinal::detail::scatter {

/// Where one feature, and those next to it, lie in each operand.
class FeatureBase {
 public:
  VICINAL_INLINE FeatureBase(const Layout& layout, std::int64_t feature) : layout_(layout), feature_(feature) {
    const MultiIndex<std::int64_t> place(layout.features, feature);
    VICINAL_UNROLL
    for (int role = 0; role < roles; ++role) {
      // The layout gives no strides to an operand that was left out.
      base_[role] = layout.operand[role].data + place.offset(layout.operand[role].feature);
    }
  }

  VICINAL_INLINE std::int64_t feature() const { return feature_; }
  VICINAL_INLINE const Operand& operand(Role role) const { return layout_.operand[role]; }

  /// The address of the first entry or group of a line.
  VICINAL_INLINE char* line(Role role, Position number) const {
    return base_[role] + layout_.line_offset(role, number);
  }

  VICINAL_INLINE char* of_group(Role role, const Group& group) const {
    return line(role, group.line) + group.index * operand(role).axis_stride;
  }

 private:
  const Layout& layout_;
  std::int64_t feature_;
  char* base_[roles];
};

/// The features that one thread works on. Each has a slot in the thread's arrays of states. Every such class offers:
///   each_slot(f)           calls f(slot)
///   values(role, group)    the group's values in an operand, with the interface of FewValues
/// This one has N neighbouring features, few enough for registers.
template <int N>
class FewFeatures : public FeatureBase {
 public:
  static constexpr int slots = N;
  using FeatureBase::FeatureBase;

  template <class F>
  VICINAL_INLINE void each_slot(const F& f) const {
    VICINAL_UNROLL
    for (int slot = 0; slot < N; ++slot) f(slot);
  }

  VICINAL_INLINE FewValues<N> values(Role role, const Group& group) const {
    return {operand(role).storage, of_group(role, group), operand(role).feature[0]};
  }
};

}  // namespace vicinal::detail::scatter
