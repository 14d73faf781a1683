// Sums, means, minima and maxima straight from an index, without sorting it. The scratch holds an accumulator for every
// result. A call clears those, fills them in one or more passes over the source (accumulate.hpp), and converts them
// into the output (write_results.hpp). If they do not all fit, it does this for one window of the output at a time.

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

#include <vicinal/core/hardware/spaces.hpp>

#include "../arguments.hpp"
#include "../fill.hpp"
#include "../one_call.hpp"
#include "accumulate.hpp"
#include "extrema.hpp"
#include "sums.hpp"
#include "window.hpp"
#include "write_results.hpp"

namespace vicinal::detail::scatter {
namespace {

/// Whether a sum must know the sizes of its groups: to divide by them, or to tell the empty ones from a sum of 0.
bool needs_counts(const OneCall& call) {
  const double fill = call.options.fill.value_or(0).real;
  return call.operation == AnyOperation{Reduction::mean} || fill != 0 || std::signbit(fill);
}

/// An extremum needs one key, or two for 64-bit values. A sum needs two limbs for integers, one or two doubles for
/// reals on a CPU, or two limbs and an exponent for reals on a GPU, and perhaps a count.
std::int64_t bytes_per_result(const OneCall& call, bool on_cpu) {
  if (is_extremum(call.operation)) return 2 * std::int64_t{call.source.element_size};
  return (holds_integers(call.source.storage) ? 16
          : on_cpu                            ? 2 * call.out.element_size
                                              : 20) +
         (needs_counts(call) ? 8 : 0);
}

/// For aligning the accumulators, and for rounding them up to whole words.
constexpr std::int64_t spare_bytes = 256;

/// A checked call on one window.
template <class Exec>
class WindowReduction {
 public:
  WindowReduction(const Exec& exec, const OneCall& call, const Frame& entries, std::int64_t groups,
                  const Scratch& scratch, const Window& window)
      : exec_(exec),
        call_(call),
        entries_(entries),
        groups_(groups),
        status_(scratch.status),
        window_(window),
        buckets_(window.buckets_like(call.out)),
        words_(Arena(scratch.data).take<std::int64_t>(0)) {}

  void run(const Number& fill) const {
    with_value(call_.out.storage, [&]<class Value>(Value) {
      is_extremum(call_.operation) ? this->find_extrema(value_of<Value>(fill)) : this->add_up(value_of<Value>(fill));
    });
  }

 private:
  template <class Value>
  void find_extrema(Value fill) const {
    const bool minimum = call_.operation == AnyOperation{Reduction::min}, two_passes = call_.source.element_size == 8;
    clear((two_passes ? 2 : 1) * window_.results());
    LargestKeys keys{call_.source.storage, minimum, reinterpret_cast<std::uint64_t*>(words_)};
    pass("vicinal::atomic_scatter::keys", keys);
    if (two_passes) {
      keys.best_scores = std::exchange(keys.keys, keys.keys + window_.results());
      pass("vicinal::atomic_scatter::winners", keys);
    }

    const Strides in_source = strides_beside_axis(entries_, call_.source), in_arg = strides_of(call_.arg);
    write({in_source, in_arg},
          WriteExtrema<Value>{writer(Extremum<Value>(minimum), fill), keys, part_of(call_.source, in_source),
                              part_of(call_.arg, in_arg), static_cast<Position>(length())});
  }

  template <class Value>
  void add_up(Value fill) const {
    const Window groups = window_.without_features();
    const Strides count_buckets = groups.buckets_like(call_.out);
    const std::int64_t results = window_.results(), counted = needs_counts(call_) ? groups.results() : 0;
    std::int64_t* const sums = words_ + counted;
    const LimbSums limbs{sums, sums + results};
    const RealSource reals{call_.source.storage, call_.summand};

    const auto finish = [&]<class Sums>(const Sums& accumulators) {
      pass("vicinal::atomic_scatter::add", accumulators);
      if (counted > 0) {
        const Array& index = call_.grouping.array;
        pass("vicinal::atomic_scatter::count", IntegerSums{{nullptr, words_}, index.storage, true}, groups,
             count_buckets, index, index_strides(entries_, index));
      }
      const Strides numbers = numbering(entries_, groups_, 1);
      write({count_buckets, numbers},
            WriteSums<Value, Sums>{writer(Sum<Value>{{}, call_.operation == AnyOperation{Reduction::mean}}, fill),
                                   accumulators, counted > 0 ? words_ : nullptr, window_.origin(numbers), status_});
    };
    if constexpr (std::is_integral_v<Value>) {
      clear(counted + 2 * results);
      finish(IntegerSums{limbs, call_.source.storage});
    } else if constexpr (has_cpu_threads<Exec>) {
      using Sums = std::conditional_t<std::is_same_v<Value, float>, DoubleSums, CompensatedSums>;
      clear(counted + Sums::words * results);
      finish(Sums{{reals}, reinterpret_cast<double*>(sums)});
    } else {
      clear(counted + 2 * results + blocks_of(results, 2));
      auto* const exponents = reinterpret_cast<int*>(sums + 2 * results);
      pass("vicinal::atomic_scatter::exponents", LargestExponents{reals, exponents});
      finish(FixedPointSums{reals, limbs, exponents});
    }
  }

  std::int64_t length() const { return entries_.extent[entries_.axis]; }

  Operand part_of(const Array& array, const Strides& strides) const {
    return {array.data + window_.origin(strides), array.storage, array.byte_stride[entries_.axis]};
  }

  void clear(std::int64_t words) const {
    const Array accumulators{reinterpret_cast<char*>(words_), 8, Storage::int64, 1, {words}, {8}};
    if (words > 0) fill_all(exec_, accumulators, 0);
  }

  template <class Accumulators>
  void pass(const char* label, const Accumulators& accumulators) const {
    pass(label, accumulators, window_, buckets_, call_.source, strides_of(call_.source));
  }

  template <class Accumulators>
  void pass(const char* label, const Accumulators& accumulators, Window window, Strides buckets, const Array& source,
            const Strides& in_source) const {
    if (length() == 0) return;
    const int axis = entries_.axis;
    const GroupRange range{std::exchange(window.first[axis], 0), std::exchange(window.frame.extent[axis], length()),
                           std::max<std::int64_t>(std::exchange(buckets[axis], 0), 1)};
    const Array& index = call_.grouping.array;
    const Strides of_index = index_strides(entries_, index), numbers = numbering(entries_, length(), 1);
    const GivenIndex given{
        {index.data + window.origin(of_index), index.storage}, groups_, window.origin(numbers), status_};
    const auto iteration = iteration_space_of({.frame = window.frame,
                                               .maps = {in_source, buckets, of_index, numbers},
                                               .warp = has_warps<Exec>,
                                               .along_axis = true});
    accumulate(exec_, label, iteration,
               Pass<Accumulators>{given, range, source.data + window.origin(in_source), accumulators});
  }

  template <class Op>
  ResultWriter<Op> writer(const Op& op, typename Op::Value fill) const {
    return {op, part_of(call_.out, strides_of(call_.out)), fill, call_.options.mode == OutputMode::combine};
  }

  /// The body's index maps are those of the output and of the buckets, followed by `maps`.
  template <class Body>
  void write(const std::array<Strides, 2>& maps, const Body& body) const {
    if (window_.results() == 0) return;
    const auto iteration =
        iteration_space_of({window_.frame, {strides_of(call_.out), buckets_, maps[0], maps[1]}, has_warps<Exec>});
    launch_runs(exec_, "vicinal::atomic_scatter::write", iteration, body);
  }

  const Exec& exec_;
  const OneCall& call_;
  const Frame& entries_;
  std::int64_t groups_;
  Status status_;
  Window window_;
  Strides buckets_;
  std::int64_t* words_;
};

}  // namespace

template <class Exec>
void AtomicReduction<Exec>::warm_up(const Exec& exec) {
  warm_up_this_file(exec);
}

template <class Exec>
std::int64_t AtomicReduction<Exec>::bytes_needed(const OneCall& call) {
  return std::max<std::int64_t>(call.out.size(), 1) * bytes_per_result(call, has_cpu_threads<Exec>) + spare_bytes;
}

template <class Exec>
void AtomicReduction<Exec>::run(const Exec& exec, const OneCall& call, const GroupShape& shape,
                                const Scratch& scratch) {
  Arguments arguments(device_of(exec), shape, call.options, {"source", call.source, Side::entries});
  arguments.keep_apart("index", call.grouping.array);
  const Argument out{"out", call.out, Side::groups};
  sums_into_doubles(call) ? arguments.doubles_out(out) : arguments.values_out(out);
  if (call.arg.data != nullptr) arguments.indices_out({"arg", call.arg, Side::groups});
  const Number fill = fill_for(call.out.storage, call.options, 0);
  if (arguments.none_of(Side::groups) && arguments.none_of(Side::entries)) return;

  Window all{arguments.frame()};
  all.frame.extent[all.frame.axis] = shape.groups;
  const std::int64_t results_that_fit = (scratch.bytes - spare_bytes) / bytes_per_result(call, has_cpu_threads<Exec>);
  all.each_part(std::min<std::int64_t>(results_that_fit, INT32_MAX), [&](const Window& window) {
    WindowReduction<Exec>(exec, call, arguments.frame(), shape.groups, scratch, window).run(fill);
  });
}

#define VICINAL_INSTANTIATE(Exec) template struct AtomicReduction<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail::scatter
