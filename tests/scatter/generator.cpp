#include "scatter/generator.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "scatter/oracle.hpp"

namespace vicinal::test {
namespace {

Layout random_layout(Random& random) {
  return random.pick({Layout::right, Layout::left, Layout::misaligned, Layout::padded, Layout::permuted});
}

std::vector<std::int64_t> random_labels(Random& random, std::int64_t length, std::int64_t count, Profile profile) {
  const std::int64_t chosen = random.below(count);
  std::vector<std::int64_t> labels(length);
  for (std::int64_t& label : labels) {
    label = random.below(count);
    if (profile == Profile::skewed) {
      label = (chosen + static_cast<std::int64_t>(std::pow(random.real(), 8) * static_cast<double>(count))) % count;
    }
    if (profile == Profile::sparse) label = (chosen + label / 97 * 97) % count;
    if (profile == Profile::giant && random.chance(0.9)) label = chosen;
  }
  return labels;
}

/// One line of an index, of offsets or of neighbours.
std::vector<std::int64_t> random_line(Random& random, Kind kind, std::int64_t length, std::int64_t count,
                                      Profile profile) {
  const std::int64_t head = random.chance(0.3) ? random.below(length / 4 + 1) : 0;
  std::int64_t end = random.chance(0.4) ? length - random.below(length / 3 + 1) : length;
  if (is_rows(kind) && random.chance(0.5)) end = random.chance(0.3) ? 0 : random.below(length + 1);
  if (kind == Kind::offsets) {
    std::vector<std::int64_t> offsets(count + 1);
    offsets[0] = head;
    for (const std::int64_t label : random_labels(random, end - head, count, profile)) ++offsets[label + 1];
    for (std::int64_t g = 0; g < count; ++g) offsets[g + 1] += offsets[g];
    return offsets;
  }
  std::vector<std::int64_t> index = random_labels(random, length, is_rows(kind) ? 1000 : count, profile);
  if (kind == Kind::sorted_index || random.chance(0.15)) std::sort(index.begin(), index.end());
  const double holes = random.pick({0.0, 0.0, 0.0, 0.02, 0.4});
  const std::int64_t gap = random.chance(0.2) ? random.below(length + 1) : length;
  for (std::int64_t e = 0; e < length; ++e) {
    if (e < head || e >= end || (e >= gap && e < gap + length / 5) || random.chance(holes)) index[e] = -1;
  }
  return index;
}

/// A factor that keeps `product`, which it joins, well within the range of every type.
double random_factor(Random& random, Type type, double& product) {
  double size = random.real(1, 1.5);
  if (!is_float(type)) size = product < 1e6 ? random.pick({1, 1, 2, 3}) : 1;
  if (is_float(type) && product > 1) size = 1 / size;
  size = static_cast<double>(rounded(type, size));
  product *= size;
  return random.chance(0.5) ? size : -size;
}

Real random_special(Random& random, Op op, Type type) {
  if (!is_float(type))
    return op == Op::sum || op == Op::product ? 0 : random.pick({largest_of(type), -1 - largest_of(type)});
  if (op == Op::product_backward) return 0;
  if (op == Op::product) return random.pick<Real>({0, 0, inf, not_a_number});
  const bool infinities = op <= Op::gather && op != Op::variance && op != Op::stddev;
  return infinities ? random.pick({inf, -inf, -inf, not_a_number}) : not_a_number;
}

void fill_group(Random& random, Op op, const Members& members, Array& source) {
  const Type type = source.type;
  const bool ties = is_extremum(op) && random.chance(0.5);
  const bool shifted = op > Op::mean && op != Op::gather_backward && random.chance(0.3);
  const double centre = shifted ? random.pick({-200, 100}) : 0;
  const double reach = is_float(type) || ties ? 3 : type == Type::i32 ? 1e4 : 1e13;
  const double log_size = std::log(static_cast<double>(members.size()));
  double product = 1;
  for (std::int64_t k = 0; k < members.size(); ++k) {
    double value = centre + random.real(-reach, reach);
    if (ties) value = std::floor(value);
    if (op == Op::product || op == Op::product_backward) value = random_factor(random, type, product);
    if (op == Op::softmax_backward) value = random.real(0, 2) / static_cast<double>(members.size());
    if (op == Op::log_softmax_backward) value = random.real(-3, 0) - log_size;
    source.values[members[k]] = rounded(type, value);
  }
  if (!random.chance(members.size() > 20 ? 0.1 : 0.02)) return;
  for (std::int64_t k = random.below(3); k >= 0; --k) {
    source.values[members[random.below(members.size())]] = random_special(random, op, type);
  }
}

Array random_array(Random& random, Type type, const Shape& shape) {
  Array array{type, shape, Reals(size_of(shape))};
  for (Real& value : array.values) value = rounded(type, random.real(-3, 3));
  return array;
}

Array random_entries(Random& random, const Scene& scene, Op op, Type type) {
  Array array{type, scene.entries, Reals(size_of(scene.entries), is_float(type) ? not_a_number : largest_of(type))};
  for_each_group(scene.groups, scene.entries, {.axis = scene.axis}, [&](const Members& members) {
    if (members.size() > 0) fill_group(random, op, members, array);
  });
  return array;
}

Array random_arg(Random& random, const Scene& scene, const Shape& shape) {
  Array arg{Type::i64, shape, Reals(size_of(shape), static_cast<Real>(scene.groups.length()))};
  for_each_group(scene.groups, scene.entries, {.axis = scene.axis}, [&](const Members& members) {
    if (members.size() == 0 || random.chance(0.1)) return;
    arg.values[members.slot] = static_cast<Real>(members.positions[random.below(members.size())]);
  });
  return arg;
}

}  // namespace

Groups random_groups(Random& random, Kind kind, const Shape& shape, int axis, std::int64_t count, Profile profile) {
  Groups groups{kind, {Type::i64, shape}, count, axis};
  const int own = groups.own_axis();
  const std::int64_t length = shape[own], inner = size_of(Shape(shape.begin() + own + 1, shape.end()));
  if (kind == Kind::offsets) {
    groups.size = length;
    groups.array.shape[own] = count + 1;
  }
  groups.array.values.resize(size_of(groups.array.shape));
  const std::int64_t extent = groups.array.shape[own], lines = groups.lines();
  for (std::int64_t line = 0; line < lines; ++line) {
    const std::vector<std::int64_t> values = random_line(random, kind, length, count, profile);
    for (std::int64_t k = 0; k < extent; ++k) {
      groups.array.values[(line / inner * extent + k) * inner + line % inner] = static_cast<Real>(values[k]);
    }
  }
  if (kind == Kind::row_lengths) {
    groups.lengths = Array{Type::i64, {lines}, Reals(lines)};
    for (Real& value : groups.lengths.values) {
      value =
          static_cast<Real>(random.pick<std::int64_t>({0, length, random.below(length + 1), random.below(length + 1)}));
    }
  }
  return groups;
}

Scene random_scene(Random& random, Kind kind, std::int64_t elements) {
  const bool rows = is_rows(kind);
  const int rank = random.pick({1, 2, 2, 2, 3, 4}) + (rows && random.chance(0.5) ? 1 : 0);
  Scene scene{{}, Shape(std::clamp(rank, rows ? 2 : 1, 4), 1)};
  Shape& shape = scene.entries;
  const int last = static_cast<int>(shape.size()) - 1;
  const int axis = rows ? 1 : random.chance(0.4) ? 0 : static_cast<int>(random.below(last + 1));

  for (int a = rows ? 2 : 0; a <= last; ++a) shape[a] = a == axis ? 1 : random.pick({1, 2, 3});
  if (const int features = axis == last ? 0 : last; features != axis && !(rows && features == 0)) {
    shape[features] = random.pick({1, 2, 3, 4, 8, 12, 33, 64, 130, 300});
    if (size_of(shape) * 4 > elements) shape[features] = random.pick({2, 4, 16});
  }
  const std::int64_t most = std::max<std::int64_t>(elements / size_of(shape), 2);
  shape[axis] = most - random.below(most * 3 / 4 + 1);
  if (rows) {
    const std::int64_t total = shape[1];
    shape[1] = std::min(total, random.pick<std::int64_t>({1, 3, 8, 33, 100, 1500, total / 3 + 1}));
    shape[0] = total / shape[1];
  }

  Shape own = {shape[axis]};
  if (rows) {
    own = Shape{shape[0], shape[1]};
  } else if (random.chance(0.2)) {
    own = shape;
  } else if (random.chance(0.3)) {
    own.assign(shape.begin(), shape.begin() + axis + 1 + random.below(last + 1 - axis));
    for (int a = 0; a < std::ssize(own); ++a) own[a] = a != axis && random.chance(0.4) ? 1 : own[a];
  }
  int stated = axis;
  if (!rows && random.chance(0.3) && (own.size() == 1 || own.size() == shape.size())) stated -= last + 1;
  if (own.size() == 1 && random.chance(0.25)) scene.axis = std::exchange(stated, 0);

  const double mean = random.pick({0.7, 2.0, 5.0, 12.0, 40.0, 300.0, 2500.0});
  const auto count = static_cast<std::int64_t>(static_cast<double>(shape[axis]) / mean) + 1 + random.below(3);
  const Profile profile = random.pick({Profile::even, Profile::even, Profile::skewed, Profile::sparse, Profile::giant});
  scene.groups = random_groups(random, kind, own, stated, count, profile);
  for (Array* const array : {&scene.groups.array, &scene.groups.lengths}) {
    array->type = random.pick({Type::i32, Type::i64});
    if (random.chance(0.5)) array->layout = random_layout(random);
  }
  return scene;
}

Call random_call(Random& random, const Scene& scene, Op op, Type type, Options options) {
  options.axis = scene.axis;
  const Signature& signature = signature_of(op);
  const Shape by_group = shape_on(Side::groups, Side::entries, scene.entries, scene.groups, options);
  const auto values = [&](Side side, Op like) {
    if (side == Side::none) return Array{};
    return side == Side::entries ? random_entries(random, scene, like, type) : random_array(random, type, by_group);
  };
  Call call{op, values(signature.input, op), values(signature.gradient, Op::gather_backward)};
  call.out = Array{type, signature.out == Side::groups ? by_group : scene.entries};
  call.options = options;
  if (options.combine && is_reduction(op)) call.out = random_array(random, type, by_group);
  if (is_extremum(op)) call.arg = Array{Type::i64, by_group};
  if (is_routed(op)) call.arg = random_arg(random, scene, by_group);
  return call;
}

Call varied_call(Random& random, const Scene& scene, Op op, Type type) {
  Options options{.combine = accepts_combine(op) && random.chance(0.3), .correction = random.pick({1, 1, 0, 3})};
  if (random.chance(0.3))
    options.fill = is_float(type) ? random.pick<Real>({-2.5, 7, inf, not_a_number}) : largest_of(type);
  Call call = random_call(random, scene, op, type, options);

  call.arg.type = random.pick({Type::i32, Type::i64});
  if (is_extremum(op) && random.chance(0.2)) call.arg = Array{};
  // The fast paths need all arrays to agree, which separate draws would rarely do.
  const bool mixed = random.chance(0.35);
  const Layout common = random.chance(0.65) ? Layout::right : random_layout(random);
  for (Array* const array : {&call.input, &call.gradient, &call.out, &call.arg}) {
    array->layout = mixed ? random_layout(random) : common;
  }
  const Signature& signature = signature_of(op);
  if (signature.input == Side::entries && signature.out == Side::entries && random.chance(0.25)) {
    call.in_place = signature.gradient == Side::entries && random.chance(0.5) ? InPlace::gradient : InPlace::input;
  }
  return call;
}

}  // namespace vicinal::test
