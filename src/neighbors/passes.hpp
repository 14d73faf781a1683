#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/half_by_id.hpp>
#include <vicinal/neighbors/detail/traversal.hpp>

#include "list_output.hpp"

namespace vicinal::detail {

/// One search over filled bins.
struct Search {
  SearchSpace space;
  HalfById filter;
  ListOutput list;
  std::int64_t most_queries;
  std::int64_t* starts;  ///< Scratch for the live rows and one more.
  Status status;

  template <class Exec, class Consumer>
  void traverse(const Queue<Exec>& queue, const char* label, const Consumer& consumer) const {
    detail::traverse(queue, label, space, most_queries, list.rows, filter, consumer);
  }
};

/// The pass that stores sorted or truncated rows. It has a source file of its own, to be compiled beside the others.
template <class Exec>
struct OrderedPass {
  static void run(const Queue<Exec>& queue, const Search& search, const RadiusOptions& options);
  static void warm_up(const Exec& exec);
};

}  // namespace vicinal::detail
