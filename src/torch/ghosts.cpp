// The exchange of ghosts between ranks. Its two directions are each other's backward.

#include "../pools/ghosts.hpp"

#include <algorithm>

#include "registry.hpp"

namespace vicinal::torch {
namespace {

/// A larger plan would have lost its ghosts, so rows that are too wide for its buffers go in parts.
void exchange_in_parts(const Call& call, const pools::Ghosts& ghosts, const vicinal_array& all, bool reverse) {
  const std::int64_t size = size_of(all.type), width = ghosts.most_row_bytes / size;
  for (std::int64_t first = 0; first < all.shape[1]; first += width) {
    vicinal_array part = all;
    if (all.data != nullptr) part.data = static_cast<char*>(all.data) + first * size;
    part.shape[1] = std::min(width, all.shape[1] - first);
    pools::check(ghosts.exchange(call.lease.queue, part, reverse));
  }
}

/// From a row for each owned point to one for each ghost too, or in reverse. `rows` are those of the result.
Results<1> exchange_ghosts(const Tensor& values, const Tensor& key, bool reverse, std::int64_t rows) {
  const Call call(values);
  call.lease.need_eager("it calls MPI");
  const std::shared_ptr<const pools::Ghosts> ghosts = pools::find_ghosts(key.read("key", 0));
  const vicinal_array given = call.in(values, "values", 2, "(rows, features)");
  const std::int64_t from = reverse ? ghosts->count : ghosts->owned, to = reverse ? ghosts->owned : ghosts->count;
  if (given.shape[0] != from || rows != to) {
    refuse("values has " + std::to_string(given.shape[0]) + " rows, but needs " + std::to_string(from) +
           (reverse ? ", one for each owned point and ghost" : ", one for each owned point"));
  }
  const Output all = call.empty({ghosts->count, given.shape[1]}, given.type);
  all.tensor.first_rows(from).copy_from(values);
  exchange_in_parts(call, *ghosts, all.array, reverse);
  return {all.tensor.first_rows(to)};
}

}  // namespace

void add_ghosts(Registry& registry) {
  registry.add<exchange_ghosts>("exchange_ghosts", "(Tensor values, Tensor key, bool reverse, SymInt rows) -> Tensor",
                                Derivatives::in_python);
}

}  // namespace vicinal::torch
