#include "scatter/problem.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace vicinal::test {
namespace {

struct Format {
  const char* name;
  int digits, lowest_exponent;
  Real largest;
};

const Format& format_of(Type type) {
  static const Format formats[] = {{"Float16", 11, -24, 65504},
                                   {"BFloat16", 8, -133, 0x1.fep127},
                                   {"float", 24, -149, std::numeric_limits<float>::max()},
                                   {"double", 53, -1074, std::numeric_limits<double>::max()},
                                   {"int32", 0, 0, INT32_MAX},
                                   {"int64", 0, 0, INT64_MAX}};
  return formats[static_cast<int>(type)];
}

void print(std::ostream& text, const char* name, const Array& array) {
  if (!array.given()) return;
  const char* const layouts[] = {"right", "left", "misaligned", "padded", "permuted", "spaced", "strided"};
  text << ", " << name << ' ' << describe(array.type);
  for (const std::int64_t extent : array.shape) text << '[' << extent << ']';
  text << ' ' << layouts[static_cast<int>(array.layout)];
}

}  // namespace

Real epsilon_of(Type type) { return is_float(type) ? std::ldexp(1.0, 1 - format_of(type).digits) : 0; }
Real smallest_of(Type type) { return is_float(type) ? std::ldexp(1.0L, format_of(type).lowest_exponent) : 0; }
Real largest_of(Type type) { return format_of(type).largest; }

Real rounded(Type type, double value) {
  if (type == Type::f64 || value == 0 || !std::isfinite(value)) return value;
  if (type == Type::f32) return static_cast<float>(value);
  if (!is_float(type)) return std::nearbyint(value);
  const Format& format = format_of(type);
  const double step = std::ldexp(1.0, std::max(std::ilogb(value) + 1 - format.digits, format.lowest_exponent));
  return std::nearbyint(value / step) * step;
}

int Groups::own_axis() const {
  const int rank = static_cast<int>(array.shape.size());
  return is_rows(kind) ? 1 : rank == 1 ? 0 : (axis + rank) % rank;
}

std::int64_t Groups::lines() const {
  Shape others = array.shape;
  others[own_axis()] = 1;
  return size_of(others);
}

std::int64_t Groups::length() const { return kind == Kind::offsets ? size.value_or(0) : array.shape[own_axis()]; }

std::int64_t Groups::count() const {
  return is_rows(kind) ? 1 : kind == Kind::offsets ? array.shape[own_axis()] - 1 : size.value_or(0);
}

std::vector<Op> value_ops() {
  std::vector<Op> ops(static_cast<int>(Op::counts));
  for (int op = 0; op < std::ssize(ops); ++op) ops[op] = static_cast<Op>(op);
  return ops;
}

const Signature& signature_of(Op op) {
  constexpr Side none = Side::none, entries = Side::entries, groups = Side::groups;
  static const Signature signatures[] = {{"sum", entries, none, groups},
                                         {"product", entries, none, groups},
                                         {"mean", entries, none, groups},
                                         {"min", entries, none, groups},
                                         {"max", entries, none, groups},
                                         {"variance", entries, none, groups},
                                         {"stddev", entries, none, groups},
                                         {"logsumexp", entries, none, groups},
                                         {"softmax", entries, none, entries},
                                         {"log_softmax", entries, none, entries},
                                         {"gather", groups, none, entries},
                                         {"sum_backward", none, groups, entries},
                                         {"product_backward", entries, groups, entries},
                                         {"mean_backward", none, groups, entries},
                                         {"min_backward", none, groups, entries},
                                         {"max_backward", none, groups, entries},
                                         {"variance_backward", entries, groups, entries},
                                         {"stddev_backward", entries, groups, entries},
                                         {"logsumexp_backward", entries, groups, entries},
                                         {"softmax_backward", entries, entries, entries},
                                         {"log_softmax_backward", entries, entries, entries},
                                         {"gather_backward", none, entries, groups},
                                         {"counts", none, none, groups}};
  return signatures[static_cast<int>(op)];
}

int axis_of(const Groups& groups, const Options& options, std::int64_t rank) {
  if (groups.array.shape.size() > 1) return groups.own_axis();
  return static_cast<int>((options.axis.value_or(groups.axis) + rank) % rank);
}

Shape shape_on(Side to, Side from, Shape shape, const Groups& groups, const Options& options) {
  if (to == Side::none) return {};
  if (to == from) return shape;
  if (!is_rows(groups.kind)) {
    shape[axis_of(groups, options, std::ssize(shape))] = to == Side::groups ? groups.count() : groups.length();
  } else if (to == Side::groups) {
    shape.erase(shape.begin() + 1);
  } else {
    shape.insert(shape.begin() + 1, groups.length());
  }
  return shape;
}

Call call_of(Op op, const Groups& groups, const Array& first, const Array& second, const Options& options) {
  const Signature& signature = signature_of(op);
  Call call{.op = op, .options = options};
  if (is_routed(op)) call.arg = first;
  if (signature.input != Side::none) call.input = first;
  if (signature.gradient != Side::none) call.gradient = second.given() ? second : first;

  const Array& known = call.input.given() ? call.input : call.gradient;
  const Side side = call.input.given() ? signature.input : signature.gradient;
  call.out = Array{known.type, shape_on(signature.out, side, known.shape, groups, options)};
  if (is_extremum(op)) call.arg = Array{Type::i64, call.out.shape};
  return call;
}

std::string describe(Type type) { return format_of(type).name; }

std::string describe(const Groups& groups) {
  const char* const kinds[] = {"ByIndex", "BySortedIndex", "ByOffsets", "ByRows", "ByRows", "AtomicScatter"};
  std::ostringstream text;
  text << kinds[static_cast<int>(groups.kind)] << " on axis " << groups.axis << ", size " << groups.size.value_or(-1);
  print(text, "array", groups.array);
  print(text, "lengths", groups.lengths);
  return text.str();
}

std::string describe(const Call& call) {
  std::ostringstream text;
  text << signature_of(call.op).name;
  print(text, "input", call.input);
  print(text, "gradient", call.gradient);
  print(text, "out", call.out);
  print(text, "arg", call.arg);
  if (call.options.axis) text << ", axis " << *call.options.axis;
  if (call.options.combine) text << ", combine";
  if (call.options.fill) text << ", fill " << *call.options.fill;
  if (call.options.correction != 1) text << ", correction " << call.options.correction;
  if (call.in_place != InPlace::no) text << ", onto the " << (call.in_place == InPlace::input ? "input" : "gradient");
  return text.str();
}

}  // namespace vicinal::test
