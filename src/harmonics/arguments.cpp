#include "arguments.hpp"

#include <algorithm>
#include <span>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/error.hpp>

namespace vicinal {

Harmonics::Harmonics(Size l_max, const HarmonicsOptions& options) : options_(options) {
  const std::int64_t degree = l_max;
  if (degree < 0 || degree > highest_harmonic_degree) {
    detail::refuse("l_max is ", degree, ", but must be from 0 to ", highest_harmonic_degree);
  }
  l_max_ = static_cast<int>(degree);
  if (options.normalization < HarmonicsNormalization::integral ||
      options.normalization > HarmonicsNormalization::norm) {
    detail::refuse("options.normalization is ", static_cast<int>(options.normalization),
                   ", but must be integral, component or norm");
  }
  if (options.polar_axis != PolarAxis::z && options.polar_axis != PolarAxis::y) {
    detail::refuse("options.polar_axis is ", static_cast<int>(options.polar_axis), ", but must be z or y");
  }
}

namespace detail::harmonics {
namespace {

std::string in_brackets(std::span<const std::int64_t> shape) {
  std::string text;
  for (const std::int64_t extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "(" + text + ")";
}

/// The first `leading` axes, one or two, number the entries, and the rest become the inner axes.
Field field_of(const Array& array, int leading) {
  if (array.data == nullptr) return {};
  Field field{array.data, leading == 2 ? array.stride(0) : 0, array.stride(leading - 1)};
  for (int axis = leading; axis < array.rank; ++axis) field.inner[axis - leading] = array.stride(axis);
  return field;
}

}  // namespace

Arguments::Arguments(const Device& device, const HarmonicsCall& call) : device_(device), edges_(call.edges) {
  const Array& vectors = call.edges.vectors.array;
  if (vectors.rank < 0) {
    refuse("edges.vectors is missing; pass a View of shape (n, 3) or (rows, width, 3), or have the search fill one");
  }
  if (vectors.rank < 2) {
    refuse("edges.vectors has shape ", shape_of(vectors), ", but must have shape (n, 3) or (rows, width, 3)");
  }
  padded_ = vectors.rank == 3;
  job_.l_max = call.harmonics.l_max();
  job_.options = call.harmonics.options();
  job_.status = call.status;
  job_.wide = vectors.wide();
  job_.lines = padded_ ? vectors.extent[0] : 1;
  job_.length = vectors.extent[padded_ ? 1 : 0];
  job_.vectors = required("edges.vectors", vectors, {3}, ", 3");
  take_live_entries(call.edges);
}

void Arguments::take_live_entries(const EdgeVectors& edges) {
  const Array &count = edges.count.array, &offsets = edges.offsets.array, &lengths = edges.lengths.array;
  has_rows_ = padded_ || offsets.given();
  if (padded_) {
    if (count.given() || edges.count.on_host || offsets.given()) {
      refuse("edges.vectors has shape (rows, width, 3), which takes no count or offsets; pass edges.lengths");
    }
    check_optional(device_, "edges.lengths", lengths, {job_.lines}, "(rows)");
    job_.rows = job_.lines;
    job_.lengths = lengths;
    return;
  }
  if (lengths.given()) refuse("edges.vectors has shape (n, 3), which takes no lengths; pass edges.offsets");
  check_optional_scalar(device_, "edges.count", count);
  check_optional(device_, "edges.offsets", offsets, {any_extent}, "(rows + 1)");
  if (offsets.given() && offsets.extent[0] == 0) refuse("edges.offsets is empty, but must have shape (rows + 1)");
  if (const auto& live = edges.count.on_host) {
    if (*live < 0 || *live > job_.length) {
      refuse("edges.count is ", *live, ", but must be from 0 to the ", job_.length, " vectors that there are");
    }
    job_.host_count = *live;
  }
  job_.rows = offsets.given() ? offsets.extent[0] - 1 : 0;
  job_.count = count;
  job_.offsets = offsets;
}

void Arguments::check(const char* name, const Array& array, const std::vector<std::int64_t>& shape,
                      const std::string& meaning) const {
  if (array.data == nullptr) {
    if (std::ranges::count(shape, 0) > 0) return;
    refuse(name, " is missing; pass a View of shape ", meaning, " = ", in_brackets(shape));
  }
  if (!std::ranges::equal(array.shape(), shape)) {
    refuse(name, " has shape ", in_brackets(array.shape()), ", but must have shape ", meaning, " = ",
           in_brackets(shape));
  }
  if (array.wide() != job_.wide) {
    refuse(name, " holds ", job_.wide ? "float" : "double", ", but edges.vectors holds ",
           job_.wide ? "double" : "float", "; use one type for all arrays");
  }
  check_placement(device_, name, array);
}

Field Arguments::required(const char* name, const Array& array, std::initializer_list<std::int64_t> inner,
                          const char* meaning) const {
  std::vector<std::int64_t> shape;
  if (padded_) shape.push_back(job_.lines);
  shape.push_back(job_.length);
  for (const std::int64_t extent : inner) shape.push_back(extent);
  check(name, array, shape, concatenate(padded_ ? "(rows, width" : "(n", meaning, ")"));
  return field_of(array, padded_ ? 2 : 1);
}

Field Arguments::optional(const char* name, const Array& array, std::initializer_list<std::int64_t> inner,
                          const char* meaning) const {
  return array.data == nullptr ? Field{} : required(name, array, inner, meaning);
}

void Arguments::require_rows() const {
  if (!has_rows_) refuse("edges.offsets is missing, but a sum needs the rows; pass a View of shape (rows + 1)");
}

SumFields Arguments::of_sum(const Array& weights, const char* name, const Array& sums) const {
  require_rows();
  SumFields sum;
  const int channel_axis = padded_ ? 2 : 1;
  // Weights without an element may have no data, and still have channels.
  const bool weighted = weights.given() || (sums.rank == 3 && (no_entries() || sums.extent[1] == 0));
  sum.has_channel_axis = weighted && weights.rank > channel_axis;
  if (sum.has_channel_axis) sum.channels = weights.given() ? weights.extent[channel_axis] : sums.extent[1];
  sum.weights = like_weights("weights", weights, sum);
  if (sum.has_channel_axis) {
    check(name, sums, {job_.rows, sum.channels, job_.slots()}, "(rows, channels, M)");
    sum.sums = field_of(sums, 2);
  } else {
    check(name, sums, {job_.rows, job_.slots()}, "(rows, M)");
    sum.sums = field_of(sums, 1);
    std::swap(sum.sums.line, sum.sums.entry);
  }
  return sum;
}

Field Arguments::like_weights(const char* name, const Array& array, const SumFields& sum) const {
  if (sum.has_channel_axis) return optional(name, array, {sum.channels}, ", channels");
  return optional(name, array, {}, "");
}

void Arguments::check_apart(std::initializer_list<NamedArray> inputs, std::initializer_list<NamedArray> outputs) const {
  check_separate_outputs(outputs, {{"edges.vectors", edges_.vectors.array},
                                   {"edges.count", edges_.count.array},
                                   {"edges.offsets", edges_.offsets.array},
                                   {"edges.lengths", edges_.lengths.array}});
  check_separate_outputs(outputs, inputs);
}

}  // namespace detail::harmonics
}  // namespace vicinal
