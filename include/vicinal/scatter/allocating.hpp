#pragma once

#include <vicinal/scatter/detail/allocate.hpp>
#include <vicinal/scatter/scatter.hpp>

/// \file
/// The operations of a Scatter in one call. Each returns a new View, which has LayoutLeft if `source` has, and else
/// LayoutRight. Each allocates, synchronises `exec`, and throws on any fault. A minimum or maximum returns an Extrema.

namespace vicinal {

/// The sum of each group, as Scatter::sum gives it.
template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_sum(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::ScatterOp::sum>(exec, source, grouping, options);
}

/// The product of each group, as Scatter::product gives it.
template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_product(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::ScatterOp::product>(exec, source, grouping, options);
}

/// The mean of each group, as Scatter::mean gives it.
template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_mean(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::ScatterOp::mean>(exec, source, grouping, options);
}

/// The least value of each group and its position, as an Extrema. See Scatter::min.
template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_min(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::ScatterOp::min>(exec, source, grouping, options);
}

/// The greatest value of each group and its position, as an Extrema. See Scatter::max.
template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_max(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::ScatterOp::max>(exec, source, grouping, options);
}

/// The variance of each group, as Scatter::variance gives it.
template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_variance(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::ScatterOp::variance>(exec, source, grouping, options);
}

/// The standard deviation of each group, as Scatter::stddev gives it.
template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_stddev(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::ScatterOp::stddev>(exec, source, grouping, options);
}

/// log(sum(exp(x))) over each group, as Scatter::logsumexp gives it.
template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_logsumexp(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::ScatterOp::logsumexp>(exec, source, grouping, options);
}

/// The softmax within each group, in the shape of `source`. See Scatter::softmax.
template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_softmax(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::ScatterOp::softmax>(exec, source, grouping, options);
}

/// The logarithm of the softmax within each group, in the shape of `source`. See Scatter::log_softmax.
template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_log_softmax(const Exec& exec, const Source& source, const By& grouping,
                         const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::ScatterOp::log_softmax>(exec, source, grouping, options);
}

/// Gives each entry the value that `source` has for its group, as Scatter::gather does.
template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto gather(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::ScatterOp::gather>(exec, source, grouping, options);
}

}  // namespace vicinal
