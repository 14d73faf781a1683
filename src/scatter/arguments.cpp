#include "arguments.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/detail/footprint.hpp>

#include "stored.hpp"

namespace vicinal::detail::scatter {
namespace {

std::string extents_text(const std::int64_t* extent, int rank) {
  std::string text = "(";
  for (int r = 0; r < rank; ++r) text += concatenate(r == 0 ? "" : ", ", extent[r]);
  return text + ")";
}

const char* name_of(Storage storage) {
  constexpr const char* names[] = {"nothing", "Float16", "BFloat16", "float", "double", "int32", "int64"};
  return names[static_cast<int>(storage)];
}

/// Inserts an axis of extent 1 into the results of a ByRows, so that kernels see each row as a line with one group.
Array with_group_axis(Array array) {
  std::shift_right(array.extent + 1, array.extent + most_scatter_axes, 1);
  std::shift_right(array.byte_stride + 1, array.byte_stride + most_scatter_axes, 1);
  array.extent[1] = 1;
  array.byte_stride[1] = 0;
  ++array.rank;
  return array;
}

/// The fill as a value of the output's type.
Number checked_fill(Storage storage, const Number& fill) {
  if (holds_integers(storage)) {
    const bool whole = std::trunc(fill.real) == fill.real && fill.real >= -0x1p63 && fill.real < 0x1p63;
    const std::int64_t value = fill.integer.value_or(whole ? static_cast<std::int64_t>(fill.real) : 0);
    if ((whole || fill.integer) && (storage == Storage::int64 || std::in_range<std::int32_t>(value))) return value;
  } else {
    const double largest = storage == Storage::float16    ? 65504
                           : storage == Storage::bfloat16 ? 0x1.fep127
                           : storage == Storage::float32  ? std::numeric_limits<float>::max()
                                                          : std::numeric_limits<double>::max();
    if (!std::isfinite(fill.real) || std::abs(fill.real) <= largest) return fill;
  }
  refuse("options.fill is ", fill.real, ", which ", name_of(storage), " cannot hold; choose a value of that type");
}

/// Whether an array has entries or groups along the grouping's axis.
enum class Side { entries, groups };

struct Argument {
  const char* name = "";
  Array* array = nullptr;
  Side side = Side::entries;
};

/// Checks the arrays of one call in turn, and gives them all the same axes.
class Arguments {
 public:
  /// The first argument fixes the extents of the features and the element type.
  Arguments(const Device& device, const GroupShape& shape, const ScatterOptions& options, const Argument& first)
      : device_(device), shape_(shape) {
    check_given(first.name, *first.array);
    const int lacking = lacks_axis(first) ? 1 : 0, least = shape.rank - lacking, most = most_scatter_axes - lacking;
    if (first.array->rank < least || first.array->rank > most) {
      refuse(first.name, " has rank ", first.array->rank, ", but this grouping needs one from ", least, " to ", most);
    }
    const Array array = lacks_axis(first) ? with_group_axis(*first.array) : *first.array;
    frame_.rank = array.rank;
    frame_.axis = entry_axis(shape, array.rank, options);
    for (int r = 0; r < frame_.rank; ++r) {
      const bool given = shape.rank > 1 && (shape.extent[r] != 1 || (shape.rows && r == 0));
      frame_.extent[r] = given ? shape.extent[r] : array.extent[r];
      frame_.varies[r] = shape.varies[r];
    }
    take(first);
  }

  Frame frame(Side side) const {
    Frame result = frame_;
    result.extent[result.axis] = side == Side::groups ? shape_.groups : shape_.length;
    return result;
  }

  /// Checks the place and the shape of one more array.
  void take(const Argument& argument) {
    Array& array = *argument.array;
    check_given(argument.name, array);
    check_placement(device_, argument.name, array);
    Frame wanted = frame(argument.side);
    if (lacks_axis(argument)) {
      std::shift_left(wanted.extent + 1, wanted.extent + most_scatter_axes, 1);
      --wanted.rank;
    }
    if (!std::ranges::equal(array.shape(), std::span(wanted.extent, wanted.rank))) {
      const char* const items = argument.side == Side::groups ? "groups" : "entries";
      const std::string why = lacks_axis(argument) ? "a result for each row"
                                                   : concatenate("the grouping's ", items, " on axis ", frame_.axis);
      refuse(argument.name, " has shape ", extents_text(array.extent, array.rank), ", but must have shape ",
             extents_text(wanted.extent, wanted.rank), ", with ", why);
    }
    if (lacks_axis(argument)) array = with_group_axis(array);
    keep_apart(argument);
  }

  /// The same for an array that must have the type of the first.
  void take_values(const Argument& argument) {
    if (const Storage first = seen_[0].array->storage; argument.array->storage != first) {
      refuse(argument.name, " holds ", name_of(argument.array->storage), ", but ", seen_[0].name, " holds ",
             name_of(first), "; give them one type");
    }
    take(argument);
  }

  /// No later output may overlap this array.
  void keep_apart(const Argument& argument) { seen_[count_++] = argument; }

  /// Checks the last array as an output. With `in_place`, it may be the very same array as an input on its side.
  void check_output(bool in_place) const {
    const auto& [name, out, side] = seen_[count_ - 1];
    const Footprint written(*out);
    written.check_distinct(name);
    for (const Argument& other : std::span(seen_, count_ - 1)) {
      const Array& in = *other.array;
      const bool same =
          other.side == side && in.data == out->data && std::ranges::equal(in.byte_stride, out->byte_stride);
      if (written.overlaps(Footprint(in)) && !(in_place && same)) {
        refuse(name, " overlaps ", other.name, " in memory; pass a separate View");
      }
    }
  }

  /// Checks the last array as an output of positions or counts.
  void check_indices_output() const {
    check_output(false);
    const Argument& last = seen_[count_ - 1];
    if (last.array->wide() || shape_.length <= INT32_MAX) return;
    refuse(last.name, " has 32 bits, but the axis has ", shape_.length, " entries; use 64-bit integers");
  }

 private:
  bool lacks_axis(const Argument& argument) const { return shape_.rows && argument.side == Side::groups; }

  const Device& device_;
  const GroupShape& shape_;
  Frame frame_;
  Argument seen_[4];
  int count_ = 0;
};

bool is_backward(const ScatterCall& call) {
  return !call.is(ScatterOp::softmax, ScatterOp::log_softmax, ScatterOp::gather, ScatterOp::gather_covered) &&
         call.operation >= ScatterOp::gather_backward;
}

void check_options(const ScatterCall& call) {
  const ScatterOptions& options = call.options;
  if (options.mode == OutputMode::combine && call.operation >= ScatterOp::gather_backward &&
      !call.is(ScatterOp::sum_backward, ScatterOp::extremum_backward)) {
    refuse("options.mode is combine, which only reductions and the backwards of sum, min and max take; use overwrite");
  }
  if (options.correction < 0 &&
      call.is(ScatterOp::variance, ScatterOp::stddev, ScatterOp::variance_backward, ScatterOp::stddev_backward)) {
    refuse("options.correction is ", options.correction, "; pass 0 or more");
  }
  if (options.fill && call.is(ScatterOp::gather_covered)) {
    refuse("options.fill is set, but gather_covered fills nothing; use gather");
  }
}

Number fill_of(const ScatterCall& call) {
  if (is_backward(call)) return 0;
  const bool logarithmic = call.is(ScatterOp::logsumexp, ScatterOp::log_softmax);
  const double usual = logarithmic ? -std::numeric_limits<double>::infinity() : call.is(ScatterOp::product) ? 1 : 0;
  return checked_fill(call.out.storage, call.options.fill.value_or(usual));
}

CheckedCall check_counts(const Device& device, const GroupShape& shape, ScatterCall call) {
  // The axis of a grouping of rank 1 is that of its sources, which the counts do not have.
  if (shape.rank == 1) call.options.axis = 0;
  const Arguments arguments(device, shape, call.options, {"out", &call.out, Side::groups});
  arguments.check_indices_output();
  return {call, shape, arguments.frame(Side::entries), arguments.frame(Side::groups), 0};
}

}  // namespace

void check_given(const char* name, const Array& array) {
  if (array.rank < 0 || (array.data == nullptr && array.size() > 0)) {
    refuse(name, " is missing; pass a View of rank 1 to 4");
  }
  if (array.rank == 0) refuse(name, " has rank 0; pass a View of rank 1 to 4");
}

CheckedCall check_call(const Device& device, const GroupShape& shape, const ScatterCall& given,
                       const GroupRequest* direct) {
  if (given.is(ScatterOp::counts)) return check_counts(device, shape, given);
  ScatterCall call = given;
  const bool backward = is_backward(call), takes_gradient = backward && call.spreads();
  const bool of_softmax = call.is(ScatterOp::softmax_backward, ScatterOp::log_softmax_backward);
  const char* const input_name = of_softmax ? "out" : backward && !takes_gradient ? "out_gradient" : "source";
  Arguments arguments(device, shape, call.options,
                      {input_name, &call.input, call.looks_up() ? Side::groups : Side::entries});
  if (holds_integers(call.input.storage) && call.operation > ScatterOp::product &&
      !call.is(ScatterOp::gather, ScatterOp::gather_covered)) {
    refuse(input_name, " holds ", name_of(call.input.storage), ", but this operation needs floats; convert it");
  }
  check_options(call);

  const bool by_index = direct != nullptr && direct->kind != GroupedBy::offsets;
  Array integers = direct != nullptr ? direct->array : Array{};
  if (direct != nullptr) arguments.keep_apart({by_index ? "index" : "offsets", &integers});
  if (takes_gradient)
    arguments.take_values({"out_gradient", &call.gradient, of_softmax ? Side::entries : Side::groups});
  if (call.is(ScatterOp::extremum_backward)) arguments.take({"arg", &call.arg, Side::groups});

  const Argument out{backward ? "source_gradient" : "out", &call.out, call.reduces() ? Side::groups : Side::entries};
  if (by_index && sums_into_doubles(call)) {
    arguments.take(out);
    if (call.out.storage != Storage::float64) {
      refuse("out holds ", name_of(call.out.storage), ", but this operation needs doubles");
    }
  } else {
    arguments.take_values(out);
  }
  arguments.check_output(call.spreads());
  if (call.reduces() && call.arg.given()) {
    arguments.take({"arg", &call.arg, Side::groups});
    arguments.check_indices_output();
  }
  return {call, shape, arguments.frame(Side::entries), arguments.frame(Side::groups), fill_of(call)};
}

}  // namespace vicinal::detail::scatter
