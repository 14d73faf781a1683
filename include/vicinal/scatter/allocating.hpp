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

template <class Exec>
using ExtremumWithArg = void (Scatter<Exec>::*)(const Exec&, const ValuesIn&, const ValuesOut&, const IndicesOut&,
                                                const ScatterOptions&) const;

template <class Exec, class Source, class By>
auto extrema_once(const Exec& exec, ExtremumWithArg<Exec> member, const Source& source, const By& by,
                  const ScatterOptions& options) {
  using Once = OneScatter<Exec, Source, By, Towards::groups>;
  const Once once(exec, source, by, options);
  const auto arg = once.template allocate<std::int64_t>();
  return Extrema<typename Once::template Result<>, typename Once::template Result<std::int64_t>>{
      once.run(member, source, arg, options), arg};
}

}  // namespace detail

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_sum(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::groups>(exec, &Scatter<Exec>::sum, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_product(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::groups>(exec, &Scatter<Exec>::product, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_mean(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::groups>(exec, &Scatter<Exec>::mean, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_min(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::extrema_once(exec, &Scatter<Exec>::min, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_max(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::extrema_once(exec, &Scatter<Exec>::max, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_variance(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::groups>(exec, &Scatter<Exec>::variance, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_stddev(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::groups>(exec, &Scatter<Exec>::stddev, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_logsumexp(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::groups>(exec, &Scatter<Exec>::logsumexp, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_softmax(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::same>(exec, &Scatter<Exec>::softmax, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto scatter_log_softmax(const Exec& exec, const Source& source, const By& grouping,
                         const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::same>(exec, &Scatter<Exec>::log_softmax, source, grouping, options);
}

template <ExecutionSpace Exec, ValueView Source, Grouping By>
auto gather(const Exec& exec, const Source& source, const By& grouping, const ScatterOptions& options = {}) {
  return detail::scatter_once<detail::Towards::entries>(exec, &Scatter<Exec>::gather, source, grouping, options);
}

}  // namespace vicinal
