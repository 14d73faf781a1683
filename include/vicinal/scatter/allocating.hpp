#pragma once

#include <cstdint>

#include <vicinal/scatter/detail/allocate.hpp>
#include <vicinal/scatter/scatter.hpp>

// The operations of a Scatter in one call. Each returns a new View, which has LayoutLeft if `source` has, and else
// LayoutRight. Each allocates, synchronises `exec`, and throws on any fault.
namespace vicinal {

/// The result of scatter_min and scatter_max.
template <class Values, class Positions>
struct Extrema {
  Values values;
  Positions arg;  ///< Of std::int64_t.
};

namespace detail {

template <class Exec, class Source, class By>
auto extrema_once(const Exec& exec, Reduction reduction, const Source& source, const By& by,
                  const ScatterOptions& options) {
  using Once = OneScatter<Exec, Source, By, Towards::groups>;
  const Once once(exec, source, by, options);
  const auto arg = once.template allocate<std::int64_t>();
  return Extrema<typename Once::template Result<>, typename Once::template Result<std::int64_t>>{
      once.run(reduction, source, options, arg), arg};
}

}  // namespace detail

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_sum(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::groups>(exec, detail::Reduction::sum, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_product(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::groups>(exec, detail::Reduction::product, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_mean(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::groups>(exec, detail::Reduction::mean, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_min(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::extrema_once(exec, detail::Reduction::min, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_max(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::extrema_once(exec, detail::Reduction::max, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_variance(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::groups>(exec, detail::Reduction::variance, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_stddev(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::groups>(exec, detail::Reduction::stddev, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_logsumexp(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::groups>(exec, detail::Reduction::logsumexp, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_softmax(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::same>(exec, detail::Spread::softmax, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_log_softmax(const Exec& exec, const Source& source, const By& grouping,
                         const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::same>(exec, detail::Spread::log_softmax, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto gather(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::entries>(exec, detail::Lookup::gather, source, grouping, options);
}

}  // namespace vicinal
