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

const GroupShape& grouped(const std::optional<GroupShape>& shape) {
  if (!shape) refuse("this plan has no grouping yet; call group() first");
  return *shape;
}

}  // namespace

void check_reachable(const Device& device, const char* name, const Array& array) {
  if (array.rank < 0 || (array.data == nullptr && array.size() > 0)) {
    refuse(name, " is missing; pass a View of rank 1 to 4");
  }
  if (array.rank == 0) refuse(name, " has rank 0; pass a View of rank 1 to 4");
  check_placement(device, name, array);
}

Arguments::Arguments(const Device& device, const std::optional<GroupShape>& shape, const ScatterOptions& options,
                     const Argument& first)
    : device_(device), shape_(grouped(shape)) {
  check_reachable(device, first.name, first.array);
  const bool lacks_axis = shape_.rows && first.side == Side::groups;
  const int least = shape_.rank - (lacks_axis ? 1 : 0), most = most_scatter_axes - (lacks_axis ? 1 : 0);
  if (first.array.rank < least || first.array.rank > most) {
    refuse(first.name, " has rank ", first.array.rank, ", but this grouping needs one from ", least, " to ", most);
  }
  const Array array = lacks_axis ? with_group_axis(first.array) : first.array;
  frame_.rank = array.rank;
  frame_.axis = entry_axis(shape_, array.rank, options);
  for (int r = 0; r < frame_.rank; ++r) {
    const bool given = shape_.rank > 1 && (shape_.extent[r] != 1 || (shape_.rows && r == 0));
    frame_.extent[r] = r == frame_.axis ? shape_.length : given ? shape_.extent[r] : array.extent[r];
    frame_.varies[r] = shape_.varies[r];
  }
  take(first);
}

Array Arguments::take(const Argument& argument) {
  if (count_ > 0) check_reachable(device_, argument.name, argument.array);
  const bool by_group = argument.side == Side::groups, lacks_axis = shape_.rows && by_group;
  std::int64_t wanted[most_scatter_axes];
  std::ranges::copy(frame_.extent, wanted);
  if (by_group) wanted[frame_.axis] = shape_.groups;
  if (lacks_axis) std::shift_left(wanted + 1, wanted + most_scatter_axes, 1);
  const int rank = frame_.rank - (lacks_axis ? 1 : 0);

  const Array& array = argument.array;
  if (array.rank != rank || !std::equal(wanted, wanted + rank, array.extent)) {
    const std::string why =
        lacks_axis ? "a result for each row"
                   : concatenate("the grouping's ", by_group ? "groups" : "entries", " on axis ", frame_.axis);
    refuse(argument.name, " has shape ", extents_text(array.extent, array.rank), ", but must have shape ",
           extents_text(wanted, rank), ", with ", why);
  }
  seen_[count_] = Seen{argument.name, lacks_axis ? with_group_axis(array) : array, argument.side};
  return seen_[count_++].array;
}

void Arguments::check_type(const Argument& argument) const {
  if (argument.array.storage == first().storage) return;
  refuse(argument.name, " holds ", name_of(argument.array.storage), ", but ", seen_[0].name, " holds ",
         name_of(first().storage), "; give them one type");
}

void Arguments::check_apart(bool may_coincide) const {
  const auto& [name, out, side] = seen_[count_ - 1];
  const Footprint written(out);
  written.check_distinct(name);
  for (const Seen& other : std::span(seen_, count_ - 1)) {
    const Array& in = other.array;
    if (!written.overlaps(Footprint(in))) continue;
    if (may_coincide && other.side == side && in.data == out.data &&
        std::ranges::equal(in.byte_stride, out.byte_stride))
      continue;
    refuse(name, " overlaps ", other.name, " in memory; pass a separate View");
  }
}

Array Arguments::values_in(const Argument& argument) {
  check_type(argument);
  return take(argument);
}

Array Arguments::indices_in(const Argument& argument) { return take(argument); }

Array Arguments::values_out(const Argument& argument) {
  const Array array = values_in(argument);
  check_apart(false);
  return array;
}

Array Arguments::doubles_out(const Argument& argument) {
  need_floats();
  const Array array = take(argument);
  if (array.storage != Storage::float64)
    refuse(argument.name, " holds ", name_of(array.storage), ", but this operation needs doubles");
  check_apart(false);
  return array;
}

Array Arguments::values_in_place(const Argument& argument) {
  const Array array = values_in(argument);
  check_apart(true);
  return array;
}

Array Arguments::indices_out(const Argument& argument) {
  const Array array = take(argument);
  check_as_indices_out();
  return array;
}

void Arguments::keep_apart(const char* name, const Array& array) { seen_[count_++] = Seen{name, array}; }

void Arguments::check_as_indices_out() const {
  check_apart(false);
  const Seen& last = seen_[count_ - 1];
  if (last.array.storage != Storage::int32 || shape_.length <= INT32_MAX) return;
  refuse(last.name, " has 32 bits, but the axis has ", shape_.length, " entries; use 64-bit integers");
}

void Arguments::need_floats() const {
  if (!holds_integers(first().storage)) return;
  refuse(seen_[0].name, " holds ", name_of(first().storage), ", but this operation needs floats; convert it");
}

bool Arguments::none_of(Side side) const {
  for (int r = 0; r < frame_.rank; ++r) {
    if ((r == frame_.axis && side == Side::groups ? shape_.groups : frame_.extent[r]) == 0) return true;
  }
  return false;
}

Number fill_for(Storage storage, const ScatterOptions& options, Number usual) {
  const Number fill = options.fill.value_or(usual);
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

void need_overwrite(const ScatterOptions& options) {
  if (options.mode == OutputMode::overwrite) return;
  refuse("options.mode is combine, which only reductions and the backwards of sum, min and max take; use overwrite");
}

void check_correction(const ScatterOptions& options) {
  if (options.correction < 0) refuse("options.correction is ", options.correction, "; pass 0 or more");
}

}  // namespace vicinal::detail::scatter
