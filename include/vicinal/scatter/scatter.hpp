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
  using Op = detail::ScatterOp;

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
  void counts(const Exec& exec, const IndicesOut& out) const { run(exec, {Op::counts, {}, out.array}); }

  /// The sum of each group. As for all reductions, `out` has the shape of `source`, with the groups in place of the
  /// entries.
  void sum(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    run(exec, {Op::sum, source.array, out.array, options});
  }

  /// The product of each group.
  void product(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    run(exec, {Op::product, source.array, out.array, options});
  }

  /// The mean of each group. That of integers is rounded down.
  void mean(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    run(exec, {Op::mean, source.array, out.array, options});
  }

  /// The least value of each group.
  void min(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    min(exec, source, out, {}, options);
  }

  /// The greatest value of each group.
  void max(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    max(exec, source, out, {}, options);
  }

  /// The least value of each group, and where it is. `arg` has the shape of `out`. It takes the lowest position along
  /// the axis that holds the result, or the axis's length if none does.
  void min(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const IndicesOut& arg,
           const Options& options = {}) const {
    run(exec, {Op::min, source.array, out.array, options, arg.array});
  }

  /// The greatest value of each group, and in `arg` where it is, as for min().
  void max(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const IndicesOut& arg,
           const Options& options = {}) const {
    run(exec, {Op::max, source.array, out.array, options, arg.array});
  }

  /// The variance of each group, with the divisor that ScatterOptions::correction sets. Floats only.
  void variance(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    run(exec, {Op::variance, source.array, out.array, options});
  }

  /// The standard deviation of each group, which is the square root of variance(). Floats only.
  void stddev(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    run(exec, {Op::stddev, source.array, out.array, options});
  }

  /// log(sum(exp(x))) over each group, without overflow in the exponentials. Floats only.
  void logsumexp(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    run(exec, {Op::logsumexp, source.array, out.array, options});
  }

  /// The softmax within each group, in the shape of `source`. Floats only. A group that holds +infinity or NaN, or
  /// nothing but -infinity, comes out as NaN.
  void softmax(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    run(exec, {Op::softmax, source.array, out.array, options});
  }

  /// The logarithm of softmax(), with the same shapes and rules.
  void log_softmax(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    run(exec, {Op::log_softmax, source.array, out.array, options});
  }

  /// Gives each entry the value that `source` has for its group.
  void gather(const Exec& exec, const ValuesIn& source, const ValuesOut& out, const Options& options = {}) const {
    run(exec, {Op::gather, source.array, out.array, options});
  }

  /// The backward of sum(): each entry gets the gradient of its group. Every backward takes floats, and turns the
  /// gradient by the operation's `out` into that by its `source`. Where it needs an array of the forward call, that
  /// comes first.
  void sum_backward(const Exec& exec, const ValuesIn& out_gradient, const ValuesOut& source_gradient,
                    const Options& options = {}) const {
    run(exec, {Op::sum_backward, out_gradient.array, source_gradient.array, options});
  }

  /// The backward of product(), from the `source` of the forward call. It is also right where factors are zero.
  void product_backward(const Exec& exec, const ValuesIn& source, const ValuesIn& out_gradient,
                        const ValuesOut& source_gradient, const Options& options = {}) const {
    run(exec, {Op::product_backward, source.array, source_gradient.array, options, {}, out_gradient.array});
  }

  /// The backward of mean(): each entry gets the gradient of its group, divided by the group's size.
  void mean_backward(const Exec& exec, const ValuesIn& out_gradient, const ValuesOut& source_gradient,
                     const Options& options = {}) const {
    run(exec, {Op::mean_backward, out_gradient.array, source_gradient.array, options});
  }

  /// The backward of min(): the entry that `arg` names takes the whole gradient. One outside the group is
  /// Fault::bad_arg.
  void min_backward(const Exec& exec, const IndicesIn& arg, const ValuesIn& out_gradient,
                    const ValuesOut& source_gradient, const Options& options = {}) const {
    run(exec, {Op::extremum_backward, out_gradient.array, source_gradient.array, options, arg.array});
  }

  /// The backward of max(), which works as min_backward() does.
  void max_backward(const Exec& exec, const IndicesIn& arg, const ValuesIn& out_gradient,
                    const ValuesOut& source_gradient, const Options& options = {}) const {
    min_backward(exec, arg, out_gradient, source_gradient, options);
  }

  /// The backward of variance(), from the `source` of the forward call.
  void variance_backward(const Exec& exec, const ValuesIn& source, const ValuesIn& out_gradient,
                         const ValuesOut& source_gradient, const Options& options = {}) const {
    run(exec, {Op::variance_backward, source.array, source_gradient.array, options, {}, out_gradient.array});
  }

  /// The backward of stddev(), from the `source` of the forward call. It is 0 in a group of equal values.
  void stddev_backward(const Exec& exec, const ValuesIn& source, const ValuesIn& out_gradient,
                       const ValuesOut& source_gradient, const Options& options = {}) const {
    run(exec, {Op::stddev_backward, source.array, source_gradient.array, options, {}, out_gradient.array});
  }

  /// The backward of logsumexp(), from the `source` of the forward call.
  void logsumexp_backward(const Exec& exec, const ValuesIn& source, const ValuesIn& out_gradient,
                          const ValuesOut& source_gradient, const Options& options = {}) const {
    run(exec, {Op::logsumexp_backward, source.array, source_gradient.array, options, {}, out_gradient.array});
  }

  /// The backward of softmax(), from the `out` of the forward call.
  void softmax_backward(const Exec& exec, const ValuesIn& out, const ValuesIn& out_gradient,
                        const ValuesOut& source_gradient, const Options& options = {}) const {
    run(exec, {Op::softmax_backward, out.array, source_gradient.array, options, {}, out_gradient.array});
  }

  /// The backward of log_softmax(), from the `out` of the forward call.
  void log_softmax_backward(const Exec& exec, const ValuesIn& out, const ValuesIn& out_gradient,
                            const ValuesOut& source_gradient, const Options& options = {}) const {
    run(exec, {Op::log_softmax_backward, out.array, source_gradient.array, options, {}, out_gradient.array});
  }

  /// The backward of gather(): each group gets the sum of its entries' gradients.
  void gather_backward(const Exec& exec, const ValuesIn& out_gradient, const ValuesOut& source_gradient,
                       const Options& options = {}) const {
    run(exec, {Op::gather_backward, out_gradient.array, source_gradient.array, options});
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

  void run(const Exec& exec, const detail::ScatterCall& call) const {
    Compiled::run(exec, scratch(exec), shape_, call);
  }

  /// For a front end that is given the operation at run time.
  friend void run_call(const Exec& exec, const Scatter& plan, const detail::ScatterCall& call) { plan.run(exec, call); }

  std::optional<detail::GroupShape> shape_;
};

template <ExecutionSpace Exec, class... Memory>
Scatter(const Exec&, const ScatterCapacity&, const Memory&...) -> Scatter<Exec>;

}  // namespace vicinal
