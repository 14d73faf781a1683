#include "atom_ids.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include <vicinal/core/error.hpp>

namespace vicinal::cli {
namespace {

template <class T>
void reorder(std::vector<T>& values, const std::vector<std::size_t>& order) {
  const std::vector<T> before = values;
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = before[order[k]];
}

}  // namespace

void check_ids(const io::Frame& frame) {
  if (frame.ids.size() != frame.positions.size()) {
    detail::refuse("--ids needs a column of integers named id, but the frame has none; leave it out to get indices");
  }
  std::vector<std::int64_t> ids = frame.ids;
  std::ranges::sort(ids);
  if (const auto repeated = std::ranges::adjacent_find(ids); repeated != ids.end()) {
    detail::refuse("--ids needs an id for each atom, but two have the id ", *repeated, "; leave it out to get indices");
  }
}

void sort_by_id(io::Frame& frame) {
  check_ids(frame);
  std::vector<std::size_t> order(frame.ids.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, {}, [&](std::size_t atom) { return frame.ids[atom]; });
  reorder(frame.positions, order);
  reorder(frame.species, order);
  reorder(frame.ids, order);
}

std::int64_t id_of_copy(const io::Frame& frame, std::int64_t index) {
  const std::int64_t atoms = std::ssize(frame.ids), copy = index / atoms;
  if (copy == 0) return frame.ids[index];
  const std::int64_t lowest = std::min<std::int64_t>(frame.ids.front(), 1), highest = frame.ids.back();
  if ((static_cast<double>(highest) - static_cast<double>(lowest) + 1) * static_cast<double>(copy + 1) > 0x1p62) {
    detail::refuse("the ids of the copies of --replicate would not fit in 64 bits; leave out --ids");
  }
  return frame.ids[index % atoms] + copy * (highest - lowest + 1);
}

}  // namespace vicinal::cli
