// Sums, means, minima and maxima straight from an index, without sorting it. The scratch holds an accumulator for every
// result. A call clears those, fills them in one or more passes over the source (accumulate.hpp), and converts them
// into the output (write_results.hpp). If they do not all fit, it does this for one window of the output at a time.

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

#include <vicinal/core/hardware/spaces.hpp>

#include "../stages.hpp"
#include "accumulate.hpp"
#include "extrema.hpp"
#include "sums.hpp"
#include "window.hpp"
#include "write_results.hpp"

namespace vicinal::detail::scatter {
namespace {

/// Whether a sum must know the sizes of its groups: to divide by them, or to tell the empty ones from a sum of 0.
bool needs_counts(const ScatterCall& call) {
  const double fill = call.options.fill.value_or(0).real;
  return call.is(ScatterOp::mean) || fill != 0 || std::signbit(fill);
}

/// An extremum needs one key, or two for 64-bit values. A sum needs two limbs for integers, one or two doubles for
/// reals on a CPU, or two limbs and an exponent for reals on a GPU, and perhaps a count.
std::int64_t bytes_per_result(const ScatterCall& call, bool on_cpu) {
  if (call.is(ScatterOp::min, ScatterOp::max)) return 2 * std::int64_t{call.input.element_size};
  return (holds_integers(call.input.storage) ? 16
          : on_cpu                           ? 2 * call.out.element_size
                                             : 20) +
         (needs_counts(call) ? 8 : 0);
}

/// For aligning the accumulators, and for rounding them up to whole words.
constexpr std::int64_t spare_bytes = 256;

struct ClearWords {
  std::int64_t* words;

  VICINAL_INLINE void operator()(std::int64_t k) const { words[k] = 0; }
};

/// A checked call on one window.
template <class Exec>
struct WindowReduction {
  const Exec& exec;
  const CheckedCall& call;
  const Array& index;
  Status status;
  std::int64_t* words;
  Window window;

  template <class Value>
  void find_extrema() const {
    const bool minimum = call.is(ScatterOp::min), two_passes = call.input.wide();
    clear((two_passes ? 2 : 1) * window.frame.size());
    LargestKeys keys{call.input.storage, minimum, reinterpret_cast<std::uint64_t*>(words)};
    pass("vicinal::atomic_scatter::keys", keys);
    if (two_passes) {
      keys.best_scores = std::exchange(keys.keys, keys.keys + window.frame.size());
      pass("vicinal::atomic_scatter::winners", keys);
    }

    const Strides in_source = strides_beside_axis(call.by_entry, call.input), in_arg = strides_of(call.arg);
    write({in_source, in_arg},
          WriteExtrema<Value>{results_of(Extremum<Value>(minimum)), keys, part_of(call.input, in_source), out(),
                              part_of(call.arg, in_arg), static_cast<Position>(call.shape.length)});
  }

  template <class Value>
  void add_up() const {
    const Window groups = window.without_features();
    const std::int64_t results = window.frame.size(), counted = needs_counts(call) ? groups.frame.size() : 0;
    std::int64_t* const sums = words + counted;
    const LimbSums limbs{sums, sums + results};
    const RealSource reals{call.input.storage, call.operation};

    const auto finish = [&]<class Sums>(const Sums& accumulators) {
      pass("vicinal::atomic_scatter::add", accumulators);
      if (counted > 0) {
        pass("vicinal::atomic_scatter::count", IntegerSums{{nullptr, words}, index.storage, true}, groups, index,
             index_strides(call.by_entry, index));
      }
      const Strides numbers = numbering(call.by_entry, call.shape.groups, 1);
      write({groups.buckets_like(call.out), numbers},
            WriteSums<Value, Sums>{results_of(Sum<Value>{{}, call.is(ScatterOp::mean)}), out(), accumulators,
                                   counted > 0 ? words : nullptr, window.origin(numbers), status});
    };
    if constexpr (std::is_integral_v<Value>) {
      clear(counted + 2 * results);
      finish(IntegerSums{limbs, call.input.storage});
    } else if constexpr (has_cpu_threads<Exec>) {
      clear(counted + InOrderSums<Value>::words * results);
      finish(InOrderSums<Value>{reals, reinterpret_cast<double*>(sums)});
    } else {
      clear(counted + 2 * results + blocks_of(results, 2));
      auto* const exponents = reinterpret_cast<int*>(sums + 2 * results);
      pass("vicinal::atomic_scatter::exponents", LargestExponents{reals, exponents});
      finish(FixedPointSums{reals, limbs, exponents});
    }
  }

 private:
  Operand part_of(const Array& array, const Strides& strides) const {
    return {array.data + window.origin(strides), array.storage, array.byte_stride[window.frame.axis]};
  }

  Operand out() const { return part_of(call.out, strides_of(call.out)); }

  template <class Op>
  Results<Op> results_of(const Op& op) const {
    return {op, call.fill_value<typename Op::Value>(), call.combines()};
  }

  void clear(std::int64_t count) const {
    launch(Queue<Exec>{exec}, "vicinal::atomic_scatter::clear", count, ClearWords{words});
  }

  template <class Accumulators>
  void pass(const char* label, const Accumulators& accumulators) const {
    pass(label, accumulators, window, call.input, strides_of(call.input));
  }

  template <class Accumulators>
  void pass(const char* label, const Accumulators& accumulators, Window part, const Array& source,
            const Strides& in_source) const {
    const std::int64_t length = call.shape.length;
    if (length == 0) return;
    const int axis = part.frame.axis;
    Strides buckets = part.buckets_like(call.out);
    const GroupRange range{std::exchange(part.first[axis], 0), std::exchange(part.frame.extent[axis], length),
                           std::max<std::int64_t>(std::exchange(buckets[axis], 0), 1)};
    const Strides of_index = index_strides(call.by_entry, index), numbers = numbering(call.by_entry, length, 1);
    const GivenIndex given{index.data + part.origin(of_index), index.storage, call.shape.groups, part.origin(numbers),
                           status};
    const auto iteration = iteration_space_of({.frame = part.frame,
                                               .maps = {in_source, buckets, of_index, numbers},
                                               .warp = has_warps<Exec>,
                                               .along_axis = true});
    accumulate(exec, label, iteration,
               Pass<Accumulators>{given, range, source.data + part.origin(in_source), accumulators});
  }

  /// The body's index maps are those of the output and of the buckets, followed by `maps`.
  template <class Body>
  void write(const std::array<Strides, 2>& maps, const Body& body) const {
    if (window.frame.size() == 0) return;
    const auto iteration = iteration_space_of(
        {window.frame, {strides_of(call.out), window.buckets_like(call.out), maps[0], maps[1]}, has_warps<Exec>});
    launch_runs(exec, "vicinal::atomic_scatter::write", iteration, body);
  }
};

}  // namespace

template <class Exec>
void AtomicReduction<Exec>::warm_up(const Exec& exec) {
  warm_up_this_file(exec);
}

template <class Exec>
std::int64_t AtomicReduction<Exec>::bytes_needed(const ScatterCall& call) {
  return std::max<std::int64_t>(call.out.size(), 1) * bytes_per_result(call, has_cpu_threads<Exec>) + spare_bytes;
}

template <class Exec>
void AtomicReduction<Exec>::run(const Exec& exec, const Array& index, const Scratch& scratch, const CheckedCall& call) {
  if (call.by_group.size() == 0 && call.by_entry.size() == 0) return;
  const std::int64_t results_that_fit = (scratch.bytes - spare_bytes) / bytes_per_result(call, has_cpu_threads<Exec>);
  auto* const words = Arena(scratch.data).take<std::int64_t>(0);
  Window{call.by_group}.each_part(std::min<std::int64_t>(results_that_fit, INT32_MAX), [&](const Window& window) {
    with_value(call.out.storage, [&]<class Value>(Value) {
      const WindowReduction<Exec> reduction{exec, call, index, scratch.status, words, window};
      call.is(ScatterOp::min, ScatterOp::max) ? reduction.template find_extrema<Value>()
                                              : reduction.template add_up<Value>();
    });
  });
}

#define VICINAL_INSTANTIATE(Exec) template struct AtomicReduction<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail::scatter
