#pragma once

#include <vicinal/scatter/detail/compiled.hpp>

namespace vicinal {

/// Reductions straight from offsets that are used once. Nothing is grouped, and about 4 MiB serve a source of any size.
/// No member but the constructors allocates or synchronises, so all can be captured.
///
/// `offsets` has rank 1, and lies along options.axis (by default 0). It is as in ByOffsets, except that a gather's
/// results are unspecified after Fault::bad_segment. Each member is otherwise as that of a Scatter, and also repeats
/// bit for bit.
template <ExecutionSpace Exec>
class SegmentReduction : public detail::Plan<Exec, detail::CompiledSegmentReduction<Exec>> {
  using Compiled = detail::CompiledSegmentReduction<Exec>;
  using Base = detail::Plan<Exec, Compiled>;
  using Op = detail::ScatterOp;

 public:
  using Base::Base;
  /// Allocates the scratch on the device of `exec`, and synchronises.
  explicit SegmentReduction(const Exec& exec) : Base(exec, {}) {}

  /// The sum of each group. `out` has the shape of `source`, with the groups in place of the entries.
  void sum(const Exec& exec, const ValuesIn& source, const IndicesIn& offsets, const ValuesOut& out,
           const ScatterOptions& options = {}) const {
    run(exec, Op::sum, source, offsets, out, options);
  }

  /// The mean of each group. That of integers is rounded down.
  void mean(const Exec& exec, const ValuesIn& source, const IndicesIn& offsets, const ValuesOut& out,
            const ScatterOptions& options = {}) const {
    run(exec, Op::mean, source, offsets, out, options);
  }

  /// The least value of each group.
  void min(const Exec& exec, const ValuesIn& source, const IndicesIn& offsets, const ValuesOut& out,
           const ScatterOptions& options = {}) const {
    run(exec, Op::min, source, offsets, out, options);
  }

  /// The greatest value of each group.
  void max(const Exec& exec, const ValuesIn& source, const IndicesIn& offsets, const ValuesOut& out,
           const ScatterOptions& options = {}) const {
    run(exec, Op::max, source, offsets, out, options);
  }

  /// The same, and in `arg` the lowest position that holds it, as in Scatter::min.
  void min(const Exec& exec, const ValuesIn& source, const IndicesIn& offsets, const ValuesOut& out,
           const IndicesOut& arg, const ScatterOptions& options = {}) const {
    run(exec, Op::min, source, offsets, out, options, arg);
  }

  /// The same, and in `arg` the lowest position that holds it, as in Scatter::max.
  void max(const Exec& exec, const ValuesIn& source, const IndicesIn& offsets, const ValuesOut& out,
           const IndicesOut& arg, const ScatterOptions& options = {}) const {
    run(exec, Op::max, source, offsets, out, options, arg);
  }

  /// Gives each entry of `out` the value that `source`, of any type, has for its group, or else options.fill.
  void gather(const Exec& exec, const ValuesIn& source, const IndicesIn& offsets, const ValuesOut& out,
              const ScatterOptions& options = {}) const {
    run(exec, Op::gather, source, offsets, out, options);
  }

  /// As gather, but the entries of no group keep their values.
  void gather_covered(const Exec& exec, const ValuesIn& source, const IndicesIn& offsets, const ValuesOut& out,
                      const ScatterOptions& options = {}) const {
    run(exec, Op::gather_covered, source, offsets, out, options);
  }

 private:
  void run(const Exec& exec, Op operation, const ValuesIn& source, const IndicesIn& offsets, const ValuesOut& out,
           const ScatterOptions& options, const IndicesOut& arg = {}) const {
    Compiled::run(exec, *this, offsets.array, {operation, source.array, out.array, options, arg.array});
  }
};

}  // namespace vicinal
