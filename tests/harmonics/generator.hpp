#pragma once

#include <algorithm>
#include <cmath>

#include "harmonics/call.hpp"
#include "harmonics/oracle.hpp"
#include "support/random.hpp"

namespace vicinal::test::harmonic {

/// How a call says which entries are live, and which rows they are in.
enum class Listing { bare, host_count, device_count, offsets, offsets_and_count, padded, lengths };
inline constexpr std::array listings_with_rows = {Listing::offsets, Listing::offsets_and_count, Listing::padded,
                                                  Listing::lengths};
inline constexpr std::array all_listings = {Listing::bare,    Listing::host_count,        Listing::device_count,
                                            Listing::offsets, Listing::offsets_and_count, Listing::padded,
                                            Listing::lengths};

/// Makes NaN the inputs of each entry that is not in use.
inline Call spoil_unused(Call call) {
  const std::vector<bool> in_use = entries_in_use(call);
  for (const char* name : {"vectors", "weights", "values_gradient", "direction"}) {
    if (!call.has(name)) continue;
    Doubles& values = call.input(name);
    for (std::int64_t e = 0, n = std::ssize(in_use); e < n; ++e) {
      const std::int64_t width = std::ssize(values) / n;
      if (!in_use[e]) std::fill_n(values.begin() + e * width, width, not_a_number);
    }
  }
  return call;
}

/// In place of a number of channels.
inline constexpr int no_weights = -1, one_weight = 0;

struct Recipe {
  Op op = Op::evaluate;
  int l_max = 3;
  bool wide = true;
  std::int64_t entries = 33;  ///< Rounded up to whole rows of a padded list.
  std::int64_t rows = 5;
  Listing listing = Listing::offsets;
  int channels = one_weight;
  unsigned outputs = 7;  ///< A bit for each, in the order of the operation's struct.
  HarmonicsOptions options = {};
};

/// Seeded calls.
class Generator : public Random {
 public:
  using Random::Random;

  Listing listing_for(Op op) { return is_sum(op) ? pick(listings_with_rows) : pick(all_listings); }

  Vector vector(double length = 1) {
    const double z = real(-1, 1), angle = real(-3.14, 3.14), across = length * std::sqrt(1 - z * z);
    return {across * std::cos(angle), across * std::sin(angle), length * z};
  }

  /// Row-major. The inputs of entries that are not in use are NaN, but a bare call has none such.
  Call call(const Recipe& recipe) {
    Call made{recipe.op, recipe.l_max, recipe.options};
    const bool padded = recipe.listing == Listing::padded || recipe.listing == Listing::lengths;
    const Shape entries =
        padded ? Shape{recipe.rows, (recipe.entries + recipe.rows - 1) / recipe.rows} : Shape{recipe.entries};
    add_vectors(made, entries, recipe.wide);
    add_listing(made, entries.back(), recipe);
    add_operands(made, entries, recipe);
    return recipe.listing == Listing::bare ? made : spoil_unused(made);
  }

  /// Gives each array a layout of its own.
  Call mixed(Call call) {
    for (auto* arrays : {&call.inputs, &call.outputs}) {
      for (auto& [name, array] : *arrays) array.layout = pick(all_layouts);
    }
    return call;
  }

 private:
  static Shape joined(Shape first, const Shape& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
  }

  Array reals(const Shape& shape, bool wide) {
    Array array{shape, Doubles(size_of(shape)), wide};
    for (double& value : array.values) value = rounded(real(-1, 1), wide);
    return array;
  }

  /// A few vectors recur at random, which spares the oracle and still shows a result in the wrong place.
  void add_vectors(Call& call, const Shape& entries, bool wide) {
    const double spread = std::min(1.0, 20.0 / (call.l_max + 1));  // So that r^l fits a float.
    std::vector<Vector> few(7);
    for (Vector& one : few) one = vector(std::exp(real(-spread, spread)));
    if (below(4) == 0) few[0] = coin() ? Vector{0, 0, 0} : Vector{0, 0, -1};
    Array vectors{joined(entries, {3}), {}, wide};
    for (std::int64_t e = size_of(entries); e > 0; --e) {
      for (const double x : pick(few)) vectors.values.push_back(rounded(x, wide));
    }
    call.inputs["vectors"] = vectors;
  }

  /// `room` is the number of entries, or the width of a padded list.
  void add_listing(Call& call, std::int64_t room, const Recipe& recipe) {
    const std::int64_t count = room - below(room / 3 + 1), first = coin() ? 0 : below(count / 4 + 1);
    const Listing listing = recipe.listing;
    if (listing == Listing::host_count) call.host_count = count;
    if (listing == Listing::device_count || listing == Listing::offsets_and_count) {
      call.inputs["count"] = Array{{}, {static_cast<double>(count)}, coin()};
    }
    if (listing == Listing::offsets || listing == Listing::offsets_and_count) {
      Doubles offsets = {static_cast<double>(first), static_cast<double>(count)};
      while (std::ssize(offsets) <= recipe.rows) {
        offsets.push_back(below(5) == 0 ? pick(offsets) : static_cast<double>(first + below(count - first + 1)));
      }
      std::ranges::sort(offsets);
      call.inputs["offsets"] = Array{{recipe.rows + 1}, offsets, coin()};
    }
    if (listing == Listing::lengths) {
      Doubles lengths(recipe.rows);
      for (double& length : lengths) length = static_cast<double>(pick(Shape{0, room, below(room + 1), count}));
      call.inputs["lengths"] = Array{{recipe.rows}, lengths, coin()};
    }
  }

  void add_operands(Call& call, const Shape& entries, const Recipe& recipe) {
    const std::int64_t size = harmonic_count(recipe.l_max);
    const Shape channels = recipe.channels > 0 ? Shape{recipe.channels} : Shape();
    const Shape sums = joined(joined({recipe.rows}, channels), {size});
    const auto output = [&](unsigned bit, const char* name, const Shape& shape) {
      if ((recipe.outputs & bit) != 0) call.outputs[name] = Array{shape, {}, recipe.wide};
    };
    if (is_sum(recipe.op) && recipe.channels != no_weights) {
      call.inputs["weights"] = reals(joined(entries, channels), recipe.wide);
    }
    if (recipe.op == Op::evaluate) {
      output(1, "values", joined(entries, {size}));
      output(2, "gradients", joined(entries, {3, size}));
      output(4, "hessians", joined(entries, {3, 3, size}));
    } else if (recipe.op == Op::backward) {
      call.inputs["values_gradient"] = reals(joined(entries, {size}), recipe.wide);
      output(7, "vectors_gradient", joined(entries, {3}));
    } else if (recipe.op == Op::second_backward) {
      call.inputs["direction"] = reals(joined(entries, {3}), recipe.wide);
      if ((recipe.outputs & 1) != 0) call.inputs["values_gradient"] = reals(joined(entries, {size}), recipe.wide);
      output(1, "gradients.vectors", joined(entries, {3}));
      output(2, "gradients.directional", joined(entries, {size}));
    } else if (recipe.op == Op::sum) {
      output(7, "sums", sums);
    } else {
      call.inputs["sums_gradient"] = reals(sums, recipe.wide);
      output(1, "gradients.vectors", joined(entries, {3}));
      output(2, "gradients.weights", joined(entries, channels));
    }
  }
};

}  // namespace vicinal::test::harmonic
