#pragma once

#include <vicinal/scatter/detail/compiled.hpp>

namespace vicinal {

/// Reductions straight from an index that is used once, for 32- and 64-bit values and a source of any size. No member
/// but the constructors allocates or synchronises, so all can be captured.
///
/// `index` and options.axis (by default 0) are as in ByIndex, and `out` gives the number of groups. Each member is
/// otherwise as that of a Scatter, and also repeats bit for bit.
template <ExecutionSpace Exec>
class AtomicScatter : public detail::Plan<Exec, detail::CompiledOneCall<Exec>> {
  using Base = detail::Plan<Exec, detail::CompiledOneCall<Exec>>;
  using Options = ScatterOptions;
  using Op = detail::ScatterOp;

 public:
  using Base::Base;
  /// Allocates the default AtomicScatterCapacity on the device of `exec`, and synchronises.
  explicit AtomicScatter(const Exec& exec) : Base(exec, {}) {}

  /// The sum of each group. For a source of floats, `out` may hold doubles.
  void sum(const Exec& exec, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out,
           const Options& options = {}) const {
    run(exec, Op::sum, source, index, out, options);
  }

  /// The sum of the squares of each group, for a source of floats or doubles and an `out` of doubles.
  void sum_of_squares(const Exec& exec, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out,
                      const Options& options = {}) const {
    run(exec, Op::sum_of_squares, source, index, out, options);
  }

  /// As sum_of_squares, for log |x|. That is the log of a product's size, which cannot overflow on the way.
  void sum_of_logs(const Exec& exec, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out,
                   const Options& options = {}) const {
    run(exec, Op::sum_of_logs, source, index, out, options);
  }

  /// The mean of each group. That of integers is rounded down.
  void mean(const Exec& exec, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out,
            const Options& options = {}) const {
    run(exec, Op::mean, source, index, out, options);
  }

  /// The least value of each group.
  void min(const Exec& exec, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out,
           const Options& options = {}) const {
    run(exec, Op::min, source, index, out, options);
  }

  /// The greatest value of each group.
  void max(const Exec& exec, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out,
           const Options& options = {}) const {
    run(exec, Op::max, source, index, out, options);
  }

  /// The same, and in `arg` the lowest position that holds it, as in Scatter::min.
  void min(const Exec& exec, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out,
           const IndicesOut& arg, const Options& options = {}) const {
    run(exec, Op::min, source, index, out, options, arg);
  }

  /// The same, and in `arg` the lowest position that holds it, as in Scatter::max.
  void max(const Exec& exec, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out,
           const IndicesOut& arg, const Options& options = {}) const {
    run(exec, Op::max, source, index, out, options, arg);
  }

  /// Gives each entry the value that `source`, of any type, has for its group.
  void gather(const Exec& exec, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out,
              const Options& options = {}) const {
    run(exec, Op::gather, source, index, out, options);
  }

 private:
  void run(const Exec& exec, Op operation, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out,
           const Options& options, const IndicesOut& arg = {}) const {
    detail::CompiledOneCall<Exec>::by_index(exec, *this, index.array,
                                            {operation, source.array, out.array, options, arg.array});
  }
};

template <ExecutionSpace Exec, class... Memory>
AtomicScatter(const Exec&, const AtomicScatterCapacity&, const Memory&...) -> AtomicScatter<Exec>;

}  // namespace vicinal
