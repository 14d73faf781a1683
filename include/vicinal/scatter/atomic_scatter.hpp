#pragma once

#include <vicinal/scatter/detail/compiled.hpp>

namespace vicinal {
namespace detail {

template <class Exec>
struct CompiledAtomicLookups {
  using Owner = Plan<Exec, CompiledAtomicScatter<Exec>>;

  static void gather(const Exec& exec, const Owner& plan, const Tensor& source, const Tensor& index, const Tensor& out,
                     const ScatterOptions& options);
  static void extremum(const Exec& exec, const Owner& plan, Reduction reduction, const Tensor& source,
                       const Tensor& index, const Tensor& out, const Tensor& arg, const ScatterOptions& options);
};

}  // namespace detail

/// Reductions straight from an index that is used once, for 32- and 64-bit values. Nothing is grouped, and this object
/// holds only 128 KiB. No member but the constructors allocates or synchronises, so all can be captured.
///
/// `index` and options.axis (by default 0) are as in ByIndex, and `out` gives the number of groups. A sum is kept in
/// the type of `out`: one that outgrows it is Fault::result_overflow or Fault::stalled_sum, and on a GPU the
/// rounding of floats varies from run to run.
template <ExecutionSpace Exec>
class AtomicScatter : public detail::Plan<Exec, detail::CompiledAtomicScatter<Exec>> {
  using Compiled = detail::CompiledAtomicScatter<Exec>;
  using Lookups = detail::CompiledAtomicLookups<Exec>;
  using Base = detail::Plan<Exec, Compiled>;

 public:
  using Base::Base;
  explicit AtomicScatter(const Exec& exec) : Base(exec, {}) {}

  /// For a source of floats, `out` may hold doubles.
  void sum(const Exec& exec, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out,
           const ScatterOptions& options = {}) const {
    Compiled::reduce(exec, *this, detail::Reduction::sum, source.tensor, index.tensor, out.tensor, options);
  }

  /// For a source of floats or doubles, and an `out` of doubles.
  void sum_of_squares(const Exec& exec, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out,
                      const ScatterOptions& options = {}) const {
    Compiled::reduce(exec, *this, detail::Reduction::sum, source.tensor, index.tensor, out.tensor, options,
                     detail::Term::square);
  }

  /// As sum_of_squares, for log |x|. That is the log of a product's size, which cannot overflow on the way.
  void sum_of_logs(const Exec& exec, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out,
                   const ScatterOptions& options = {}) const {
    Compiled::reduce(exec, *this, detail::Reduction::sum, source.tensor, index.tensor, out.tensor, options,
                     detail::Term::log_magnitude);
  }

  /// NaN propagates, and -0 counts as less than +0.
  void min(const Exec& exec, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out,
           const ScatterOptions& options = {}) const {
    Compiled::reduce(exec, *this, detail::Reduction::min, source.tensor, index.tensor, out.tensor, options);
  }

  /// As min.
  void max(const Exec& exec, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out,
           const ScatterOptions& options = {}) const {
    Compiled::reduce(exec, *this, detail::Reduction::max, source.tensor, index.tensor, out.tensor, options);
  }

  /// With an `arg` as from a Scatter, in the layout of `out`. That takes a second pass.
  template <IndexView Arg>
  void min(const Exec& exec, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out, const Arg& arg,
           const ScatterOptions& options = {}) const {
    Lookups::extremum(exec, *this, detail::Reduction::min, source.tensor, index.tensor, out.tensor,
                      IndicesOut(arg).tensor, options);
  }

  /// As min.
  template <IndexView Arg>
  void max(const Exec& exec, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out, const Arg& arg,
           const ScatterOptions& options = {}) const {
    Lookups::extremum(exec, *this, detail::Reduction::max, source.tensor, index.tensor, out.tensor,
                      IndicesOut(arg).tensor, options);
  }

  /// Gives each entry the value that `source`, of any type, has for its group.
  void gather(const Exec& exec, const ValuesIn& source, const IndicesIn& index, const ValuesOut& out,
              const ScatterOptions& options = {}) const {
    Lookups::gather(exec, *this, source.tensor, index.tensor, out.tensor, options);
  }
};

}  // namespace vicinal
