#include "row_search.hpp"

#include <lammps/neigh_list.h>

#include <algorithm>
#include <stdexcept>

#include "threads.hpp"

namespace vicinal::lammps {
namespace {

void check(vicinal_result result) {
  if (result != VICINAL_OK) throw std::runtime_error(vicinal_message());
}

/// Room to grow, so that the fluctuations of a run seldom allocate.
std::int64_t with_margin(std::int64_t size) { return size + size / 8 + 4; }

}  // namespace

void RowSearch::run(int threads, int rows, vicinal_points points, const vicinal_radius_options& options,
                    NeighList& list) {
  prepare(threads, points.positions.shape[0]);
  points.owned = vicinal_scalar(&rows, VICINAL_INT32);
  const Request request{rows, points, options};
  if (width_ == 0 || !store_padded(request, list)) store_packed(request, list);
  choose_width(rows, list.numneigh);
}

void RowSearch::prepare(int threads, std::int64_t points) {
  if (!queue_) {
    // The first queue starts Kokkos, which would otherwise start a thread for each core on every rank.
    vicinal_queue* queue = nullptr;
    check(with_default_threads(threads, [&] { return vicinal_queue_create(VICINAL_HOST, nullptr, &queue); }));
    queue_.reset(queue);
  }
  if (threads != threads_) {
    check(vicinal_queue_set_threads(queue_.get(), threads));
    threads_ = threads;
  }
  if (!plan_ || points > most_points_) {
    plan_.reset();
    vicinal_capacity capacity = VICINAL_NEW(vicinal_capacity);
    capacity.points = most_points_ = with_margin(points);
    vicinal_plan* plan = nullptr;
    check(vicinal_plan_create(queue_.get(), VICINAL_RADIUS_PLAN, &capacity, nullptr, 0, &plan));
    plan_.reset(plan);
  }
}

void RowSearch::grow_entries(std::int64_t size) {
  if (size < std::ssize(entries_)) return;
  entries_ = std::vector<int>();  // Frees the old rows first, which halves the peak.
  entries_.resize(with_margin(size));
}

bool RowSearch::store_padded(const Request& request, NeighList& list) {
  grow_entries(request.rows * width_);
  vicinal_list rows = VICINAL_NEW(vicinal_list);
  rows.neighbors = vicinal_matrix(entries_.data(), VICINAL_INT32, request.rows, width_);
  rows.lengths = vicinal_vector(list.numneigh, VICINAL_INT32, request.rows);
  check(vicinal_plan_clear(queue_.get(), plan_.get()));
  check(vicinal_radius_search(queue_.get(), plan_.get(), nullptr, &request.points, nullptr, &request.options, &rows));
  // A fault other than an overflow comes up again in the packed search.
  if (vicinal_plan_check(queue_.get(), plan_.get(), nullptr) != VICINAL_OK) return false;
  for (int i = 0; i < request.rows; ++i) list.firstneigh[i] = entries_.data() + i * width_;
  return true;
}

void RowSearch::store_packed(const Request& request, NeighList& list) {
  std::int64_t size = 0, pairs = 0;
  vicinal_list counts = VICINAL_NEW(vicinal_list);
  counts.size = vicinal_scalar(&size, VICINAL_INT64);
  check(vicinal_plan_clear(queue_.get(), plan_.get()));
  check(vicinal_radius_search(queue_.get(), plan_.get(), nullptr, &request.points, nullptr, &request.options, &counts));
  check(vicinal_check_counted(queue_.get(), plan_.get(), &pairs));

  grow_entries(pairs);
  offsets_.resize(request.rows + 1);
  vicinal_list rows = VICINAL_NEW(vicinal_list);
  rows.neighbors = vicinal_vector(entries_.data(), VICINAL_INT32, pairs);
  rows.offsets = vicinal_vector(offsets_.data(), VICINAL_INT64, request.rows + 1);
  check(vicinal_store_counted(queue_.get(), plan_.get(), &rows));
  check(vicinal_plan_check(queue_.get(), plan_.get(), nullptr));
  for (int i = 0; i < request.rows; ++i) {
    list.firstneigh[i] = entries_.data() + offsets_[i];
    list.numneigh[i] = static_cast<int>(offsets_[i + 1] - offsets_[i]);
  }
}

void RowSearch::choose_width(int rows, const int* lengths) {
  std::int64_t pairs = 0;
  int longest = 0;
  for (int i = 0; i < rows; ++i) {
    pairs += lengths[i];
    longest = std::max(longest, lengths[i]);
  }
  // The search writes the padding too, so beyond this it costs more time than a second pass, and memory as well.
  const std::int64_t widest = 4 * pairs / rows + 32;
  width_ = with_margin(longest) <= widest ? with_margin(longest) : 0;
}

}  // namespace vicinal::lammps
