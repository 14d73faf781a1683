#pragma once

#include <vicinal/scatter/detail/compiled.hpp>

namespace vicinal {

/// Reductions straight from offsets that are used once. Nothing is grouped, and about 4 MiB serve a source of any size.
/// No member but the constructors allocates or synchronises, so all can be captured.
///
/// `offsets` has rank 1, and lies along options.axis (by default 0). It is as in ByOffsets, except that the results are
/// unspecified after Fault::bad_segment. Each member is otherwise as that of a Scatter, and also repeats bit for bit.
template <ExecutionSpace Exec>
class SegmentReduction : public detail::Plan<Exec, detail::CompiledSegmentReduction<Exec>> {
  using Compiled = detail::CompiledSegmentReduction<Exec>;
  using Base = detail::Plan<Exec, Compiled>;

 public:
  using Base::Base;
  explicit SegmentReduction(const Exec& exec) : Base(exec, {}) {}

  void sum(const Exec& exec, const ValuesIn& source, const IndicesIn& offsets, const ValuesOut& out,
           const ScatterOptions& options = {}) const {
    Compiled::reduce(exec, *this, detail::Reduction::sum, source.tensor, offsets.tensor, out.tensor, {}, options);
  }

  void mean(const Exec& exec, const ValuesIn& source, const IndicesIn& offsets, const ValuesOut& out,
            const ScatterOptions& options = {}) const {
    Compiled::reduce(exec, *this, detail::Reduction::mean, source.tensor, offsets.tensor, out.tensor, {}, options);
  }

  void min(const Exec& exec, const ValuesIn& source, const IndicesIn& offsets, const ValuesOut& out,
           const ScatterOptions& options = {}) const {
    Compiled::reduce(exec, *this, detail::Reduction::min, source.tensor, offsets.tensor, out.tensor, {}, options);
  }

  void max(const Exec& exec, const ValuesIn& source, const IndicesIn& offsets, const ValuesOut& out,
           const ScatterOptions& options = {}) const {
    Compiled::reduce(exec, *this, detail::Reduction::max, source.tensor, offsets.tensor, out.tensor, {}, options);
  }

  void min(const Exec& exec, const ValuesIn& source, const IndicesIn& offsets, const ValuesOut& out,
           const IndicesOut& arg, const ScatterOptions& options = {}) const {
    Compiled::reduce(exec, *this, detail::Reduction::min, source.tensor, offsets.tensor, out.tensor, arg.tensor,
                     options);
  }

  void max(const Exec& exec, const ValuesIn& source, const IndicesIn& offsets, const ValuesOut& out,
           const IndicesOut& arg, const ScatterOptions& options = {}) const {
    Compiled::reduce(exec, *this, detail::Reduction::max, source.tensor, offsets.tensor, out.tensor, arg.tensor,
                     options);
  }

  /// Gives each entry of `out` the value that `source`, of any type, has for its group, or else options.fill.
  void gather(const Exec& exec, const ValuesIn& source, const IndicesIn& offsets, const ValuesOut& out,
              const ScatterOptions& options = {}) const {
    Compiled::gather(exec, *this, source.tensor, offsets.tensor, out.tensor, true, options);
  }

  /// As gather, but the entries of no group keep their values.
  void gather_covered(const Exec& exec, const ValuesIn& source, const IndicesIn& offsets, const ValuesOut& out,
                      const ScatterOptions& options = {}) const {
    Compiled::gather(exec, *this, source.tensor, offsets.tensor, out.tensor, false, options);
  }
};

}  // namespace vicinal
