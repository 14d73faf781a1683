#pragma once

#include <optional>

#include <vicinal/scatter/detail/compiled.hpp>

namespace vicinal {

/// A plan that groups entries once, and then reduces any number of sources through those groups. Results repeat bit for
/// bit, for any thread count. No member but the constructors allocates or synchronises, so all can be captured.
///
/// The values of one call have one type. An output must not overlap an input, except that a softmax, or a backward that
/// reads entries, may write to the very View that it reads. NaN propagates. An integer result that does not fit wraps
/// around, and is Fault::result_overflow.
template <ExecutionSpace Exec>
class Scatter : public detail::Plan<Exec, detail::CompiledScatter<Exec>> {
  using Compiled = detail::CompiledScatter<Exec>;
  using Base = detail::Plan<Exec, Compiled>;
  using Options = ScatterOptions;
  using Reduction = detail::Reduction;
  using Spread = detail::Spread;

 public:
  using Base::Base;

  /// A plan just large enough for `grouping`, which it groups. Allocates and synchronises.
  template <Grouping By>
  Scatter(const Exec& exec, const By& grouping) : Scatter(detail::group_request(grouping), exec) {}

  /// Enqueues the grouping that later calls use. Only this reads the index or offsets.
  template <Grouping By>
  void group(const Exec& exec, const By& grouping) {
    shape_ = Compiled::group(exec, scratch(exec), detail::group_request(grouping));
  }

  /// The size of each group, in the shape of the index with the groups along its axis.
  void counts(const Exec& exec, const IndicesOut& out) const { Compiled::counts(call(exec, {}), out.array); }

  // Reductions: `out` has the shape of `source`, with the groups in place of the entries.

  void sum(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    Compiled::reduce(call(exec, options), Reduction::sum, source.array, out.array, {});
  }

  void product(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    Compiled::reduce(call(exec, options), Reduction::product, source.array, out.array, {});
  }

  /// The mean of integers is rounded down.
  void mean(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    Compiled::reduce(call(exec, options), Reduction::mean, source.array, out.array, {});
  }

  void min(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    min(exec, source, out, {}, options);
  }

  void max(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    max(exec, source, out, {}, options);
  }

  /// `arg` has the shape of `out`. It takes the lowest position along the axis that holds the result, or the axis's
  /// length if none does.
  void min(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const IndicesOut& arg,
           const Options& options = {}) const {
    Compiled::reduce(call(exec, options), Reduction::min, source.array, out.array, arg.array);
  }

  /// As min.
  void max(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const IndicesOut& arg,
           const Options& options = {}) const {
    Compiled::reduce(call(exec, options), Reduction::max, source.array, out.array, arg.array);
  }

  /// This and the next two take floats only.
  void variance(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    Compiled::reduce(call(exec, options), Reduction::variance, source.array, out.array, {});
  }

  void stddev(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    Compiled::reduce(call(exec, options), Reduction::stddev, source.array, out.array, {});
  }

  void logsumexp(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    Compiled::reduce(call(exec, options), Reduction::logsumexp, source.array, out.array, {});
  }

  // Operations whose `out` has a value for each entry.

  /// Floats only. A group that holds +infinity or NaN, or nothing but -infinity, comes out as NaN.
  void softmax(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    Compiled::spread(call(exec, options), Spread::softmax, source.array, {}, out.array);
  }

  /// As softmax.
  void log_softmax(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    Compiled::spread(call(exec, options), Spread::log_softmax, source.array, {}, out.array);
  }

  /// Gives each entry the value that `source` has for its group.
  void gather(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    Compiled::look_up(call(exec, options), detail::Lookup::gather, source.array, out.array);
  }

  // Backwards: from the gradient by an operation's `out` to that by its `source`, of floats. Where one needs an array
  // of the forward call, that comes first.

  void sum_backward(const Exec& exec, const ValuesIn& out_gradient, const ValuesOut& source_gradient,
                    const Options& options = {}) const {
    Compiled::look_up(call(exec, options), detail::Lookup::sum_backward, out_gradient.array, source_gradient.array);
  }

  /// Right where factors are zero, too.
  void product_backward(const Exec& exec, const ValuesIn& source, const ValuesIn& out_gradient,
                        const ValuesOut& source_gradient, const Options& options = {}) const {
    Compiled::spread(call(exec, options), Spread::product_backward, source.array, out_gradient.array,
                     source_gradient.array);
  }

  void mean_backward(const Exec& exec, const ValuesIn& out_gradient, const ValuesOut& source_gradient,
                     const Options& options = {}) const {
    Compiled::look_up(call(exec, options), detail::Lookup::mean_backward, out_gradient.array, source_gradient.array);
  }

  /// The entry that `arg` names takes the whole gradient. One outside the group is Fault::bad_arg.
  void min_backward(const Exec& exec, const IndicesIn& arg, const ValuesIn& out_gradient,
                    const ValuesOut& source_gradient, const Options& options = {}) const {
    Compiled::route(call(exec, options), arg.array, out_gradient.array, source_gradient.array);
  }

  /// As min_backward.
  void max_backward(const Exec& exec, const IndicesIn& arg, const ValuesIn& out_gradient,
                    const ValuesOut& source_gradient, const Options& options = {}) const {
    min_backward(exec, arg, out_gradient, source_gradient, options);
  }

  void variance_backward(const Exec& exec, const ValuesIn& source, const ValuesIn& out_gradient,
                         const ValuesOut& source_gradient, const Options& options = {}) const {
    Compiled::spread(call(exec, options), Spread::variance_backward, source.array, out_gradient.array,
                     source_gradient.array);
  }

  /// 0 in a group of equal values.
  void stddev_backward(const Exec& exec, const ValuesIn& source, const ValuesIn& out_gradient,
                       const ValuesOut& source_gradient, const Options& options = {}) const {
    Compiled::spread(call(exec, options), Spread::stddev_backward, source.array, out_gradient.array,
                     source_gradient.array);
  }

  void logsumexp_backward(const Exec& exec, const ValuesIn& source, const ValuesIn& out_gradient,
                          const ValuesOut& source_gradient, const Options& options = {}) const {
    Compiled::spread(call(exec, options), Spread::logsumexp_backward, source.array, out_gradient.array,
                     source_gradient.array);
  }

  void softmax_backward(const Exec& exec, const ValuesIn& out, const ValuesIn& out_gradient,
                        const ValuesOut& source_gradient, const Options& options = {}) const {
    Compiled::spread(call(exec, options), Spread::softmax_backward, out.array, out_gradient.array,
                     source_gradient.array);
  }

  void log_softmax_backward(const Exec& exec, const ValuesIn& out, const ValuesIn& out_gradient,
                            const ValuesOut& source_gradient, const Options& options = {}) const {
    Compiled::spread(call(exec, options), Spread::log_softmax_backward, out.array, out_gradient.array,
                     source_gradient.array);
  }

  void gather_backward(const Exec& exec, const ValuesIn& out_gradient, const ValuesOut& source_gradient,
                       const Options& options = {}) const {
    Compiled::gather_backward(call(exec, options), out_gradient.array, source_gradient.array);
  }

 private:
  Scatter(const detail::GroupRequest& request, const Exec& exec) : Base(exec, capacity_for(exec, request)) {
    shape_ = Compiled::group(exec, scratch(exec), request);
    exec.fence("vicinal::scatter::group");
  }

  static ScatterCapacity capacity_for(const Exec& exec, const detail::GroupRequest& request) {
    return detail::capacity_for(detail::shape_of_groups(detail::device_of(exec), request));
  }

  detail::ScatterScratch scratch(const Exec& exec) const {
    return {detail::memory_for(exec, workspace_of(*this)), this->capacity(), this->status()};
  }

  typename Compiled::Call call(const Exec& exec, const Options& options) const {
    return {exec, scratch(exec), shape_, options};
  }

  std::optional<detail::GroupShape> shape_;
};

template <ExecutionSpace Exec, class... Memory>
Scatter(const Exec&, const ScatterCapacity&, const Memory&...) -> Scatter<Exec>;

}  // namespace vicinal
