#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "support/array_format.hpp"

// A call of scatter as plain host data, with its types, ranks and layouts chosen at run time.
namespace vicinal::test {

using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64, "a Real must hold any 64-bit integer");
using Reals = std::vector<Real>;

inline constexpr Real inf = std::numeric_limits<Real>::infinity();
inline constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();

inline constexpr std::array all_types = {Type::f16, Type::bf16, Type::f32, Type::f64, Type::i32, Type::i64};
inline constexpr std::array float_types = {Type::f16, Type::bf16, Type::f32, Type::f64};

inline bool is_float(Type type) { return type < Type::i32; }

/// The gap above 1, or 0 for integers.
Real epsilon_of(Type type);
Real smallest_of(Type type);
Real largest_of(Type type);

/// The nearest value of the type, for a value in its range.
Real rounded(Type type, double value);

struct Array {
  Type type = Type::f32;
  Shape shape = {};   ///< Empty if the argument is left out.
  Reals values = {};  ///< The last axis is the fastest, whatever the layout. An output without any starts poisoned.
  Layout layout = Layout::right;

  bool given() const { return !shape.empty(); }
};

inline Array vector_of(Type type, const Reals& values) { return {type, {std::ssize(values)}, values}; }

enum class Kind {
  index,
  sorted_index,
  offsets,
  row_lengths,  ///< ByRows with lengths.
  row_marks,    ///< ByRows without.
  atomic,       ///< An index for an AtomicScatter.
};
inline constexpr std::array planned_kinds = {Kind::index, Kind::sorted_index, Kind::offsets, Kind::row_lengths,
                                             Kind::row_marks};

inline bool is_rows(Kind kind) { return kind == Kind::row_lengths || kind == Kind::row_marks; }

struct Groups {
  Kind kind = Kind::index;
  Array array = {};                       ///< The index, the offsets or the neighbours.
  std::optional<std::int64_t> size = {};  ///< The number of groups, or for offsets the length.
  int axis = 0;
  Array lengths = {};

  /// The axis of `array` that the entries lie along.
  int own_axis() const;
  std::int64_t lines() const;
  std::int64_t length() const;
  std::int64_t count() const;
};

inline Groups indexed(const Reals& index, std::int64_t groups, Kind kind = Kind::index) {
  return {kind, vector_of(Type::i64, index), groups};
}

inline Groups segments(const Reals& offsets, std::int64_t length) { return indexed(offsets, length, Kind::offsets); }

/// All entries in one group.
inline Groups one_group(std::int64_t length, Kind kind = Kind::index) {
  return kind == Kind::offsets ? segments({0, static_cast<Real>(length)}, length) : indexed(Reals(length), 1, kind);
}

enum class Op {
  sum,
  product,
  mean,
  min,
  max,
  variance,
  stddev,
  logsumexp,
  softmax,
  log_softmax,
  gather,
  sum_backward,
  product_backward,
  mean_backward,
  min_backward,
  max_backward,
  variance_backward,
  stddev_backward,
  logsumexp_backward,
  softmax_backward,
  log_softmax_backward,
  gather_backward,
  counts,
};
inline constexpr int forward_ops = 11;

/// All but counts.
std::vector<Op> value_ops();

inline bool is_reduction(Op op) { return op <= Op::logsumexp; }
inline bool is_extremum(Op op) { return op == Op::min || op == Op::max; }
inline bool is_routed(Op op) { return op == Op::min_backward || op == Op::max_backward; }
inline bool takes_integers(Op op) { return op <= Op::max || op == Op::gather; }
inline bool accepts_combine(Op op) { return is_reduction(op) || is_routed(op) || op == Op::sum_backward; }
inline Op backward_of(Op op) { return static_cast<Op>(static_cast<int>(op) + forward_ops); }

/// What an array has a value for.
enum class Side { none, entries, groups };

struct Signature {
  const char* name;
  Side input, gradient, out;
};

const Signature& signature_of(Op op);

struct Options {
  std::optional<int> axis = {};
  bool combine = false;
  std::optional<Real> fill = {};
  int correction = 1;
};

enum class InPlace { no, input, gradient };

struct Call {
  Op op = Op::sum;
  Array input = {};     ///< The source, or for the backward of a softmax its output.
  Array gradient = {};  ///< By the output of the forward call.
  Array out = {};
  Array arg = {};
  Options options = {};
  InPlace in_place = InPlace::no;  ///< The array that takes the place of `out`.
};

/// The axis of the entries in an array of this rank.
int axis_of(const Groups& groups, const Options& options, std::int64_t rank);

/// The shape on side `to` of the arrays that have `shape` on side `from`.
Shape shape_on(Side to, Side from, Shape shape, const Groups& groups, const Options& options);

/// A call with outputs that fit. `first` and `second` are the arguments that the operation reads, in its order.
Call call_of(Op op, const Groups& groups, const Array& first, const Array& second = {}, const Options& options = {});

std::string describe(Type type);
std::string describe(const Groups& groups);
std::string describe(const Call& call);

}  // namespace vicinal::test
