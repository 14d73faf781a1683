#pragma once

#include <optional>

#include <vicinal/scatter/detail/compiled.hpp>

#include "layout.hpp"

// The host's checks of a call.
namespace vicinal::detail::scatter {

/// Whether an array has entries or groups along the grouping's axis.
enum class Side { entries, groups };

struct Argument {
  const char* name;
  const Array& array;
  Side side;
};

/// Checks the arrays of one call against the grouping and against each other, and gives them all the same axes.
class Arguments {
 public:
  /// The first argument fixes the extents of the features and the element type.
  Arguments(const Device& device, const std::optional<GroupShape>& shape, const ScatterOptions& options,
            const Argument& first);

  const GroupShape& shape() const { return shape_; }
  const Frame& frame() const { return frame_; }
  const Array& first() const { return seen_[0].array; }

  /// Each checks one more array, and returns it with the axes of the frame. Pass inputs first, since an output is
  /// checked for overlap only with the arrays before it.
  Array values_in(const Argument& argument);
  Array indices_in(const Argument& argument);
  Array values_out(const Argument& argument);
  Array indices_out(const Argument& argument);

  /// As values_out, for doubles that take the sums of floats or doubles.
  Array doubles_out(const Argument& argument);

  /// As values_out, but it may be the very same array as an input on its side.
  Array values_in_place(const Argument& argument);

  /// An input that is checked elsewhere, and that no output may overlap.
  void keep_apart(const char* name, const Array& array);

  /// For a call whose first array is an output of positions or counts.
  void check_as_indices_out() const;

  /// Refuses integers.
  void need_floats() const;

  /// Whether the arrays on that side have no elements.
  bool none_of(Side side) const;

 private:
  struct Seen {
    const char* name = "";
    Array array;
    Side side = Side::entries;
  };

  Array take(const Argument& argument);
  void check_type(const Argument& argument) const;
  void check_apart(bool may_coincide) const;

  Device device_;
  GroupShape shape_;
  Frame frame_;
  Seen seen_[roles];
  int count_ = 0;
};

/// Refuses an array that is missing, has rank 0, or lies in memory that the device cannot reach.
void check_reachable(const Device& device, const char* name, const Array& array);

/// The axes of the index or offsets themselves.
Frame frame_of(const GroupShape& shape);

/// options.fill or else `usual`, which must be a value of the output's type.
Number fill_for(Storage storage, const ScatterOptions& options, Number usual);

template <class Value>
Value value_of(const Number& number) {
  if constexpr (std::is_integral_v<Value>) {
    return static_cast<Value>(number.integer.value_or(0));
  } else {
    return static_cast<Value>(number.real);
  }
}

/// Refuses OutputMode::combine.
void need_overwrite(const ScatterOptions& options);

/// Refuses a negative correction.
void check_correction(const ScatterOptions& options);

}  // namespace vicinal::detail::scatter
