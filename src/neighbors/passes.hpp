#pragma once

#include <vicinal/neighbors/detail/search.hpp>
#include <vicinal/neighbors/detail/verlet_storage.hpp>

#include "list_output.hpp"

// Passes with source files of their own, to be compiled beside the others. A plan warms up each file that it uses.
namespace vicinal::detail {

/// Sizes truncated rows, for which it counts all their pairs only if the list has `counts`. Stores sorted or truncated
/// rows.
template <class Exec>
struct OrderedPass {
  static void count(const Exec& exec, const Search& search, const ListOutput& list, const RadiusOptions& options);
  static void write(const Exec& exec, const Search& search, const ListOutput& list, const RadiusOptions& options);
  static void warm_up(const Exec& exec);
};

/// Stores those entries of a StoredList that are pairs.
template <class Exec>
struct TrimPass {
  static void run(const Exec& exec, const StoredRows& stored, const ListOutput& list, bool already_counted);
  static void warm_up(const Exec& exec);
};

/// The same for a Verlet list.
template <class Exec>
struct VerletTrimPass {
  static void run(const Exec& exec, const VerletStorage& stored, const ListOutput& list, bool already_counted);
  static void warm_up(const Exec& exec);
};

template <class Exec>
void warm_up_search(const Exec& exec);

template <class Exec>
void warm_up_callbacks(const Exec& exec);

template <class Exec>
void warm_up_central_forces(const Exec& exec);

}  // namespace vicinal::detail
