#pragma once

#include <vicinal/vicinal.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "fwd.hpp"

namespace vicinal::lammps {

/// A radius search on the host, and the memory of its rows, into which a LAMMPS list points.
///
/// Rows of one width take a single pass over the bins, so that is the usual layout. Packed rows take two passes, and
/// serve when no width is known yet, when a row has outgrown it, and when a few long rows would make it wasteful.
class RowSearch {
 public:
  /// Sets `firstneigh` and `numneigh` of the first `rows` points, which stay valid until the next call. Throws
  /// std::runtime_error with the library's message.
  void run(int threads, int rows, vicinal_points points, const vicinal_radius_options& options, NeighList& list);

 private:
  struct Request {
    int rows;
    const vicinal_points& points;
    const vicinal_radius_options& options;
  };

  void prepare(int threads, std::int64_t points);
  void grow_entries(std::int64_t size);
  bool store_padded(const Request& request, NeighList& list);
  void store_packed(const Request& request, NeighList& list);
  void choose_width(int rows, const int* lengths);

  std::unique_ptr<vicinal_queue, decltype(&vicinal_queue_destroy)> queue_{nullptr, &vicinal_queue_destroy};
  std::unique_ptr<vicinal_plan, decltype(&vicinal_plan_destroy)> plan_{nullptr, &vicinal_plan_destroy};
  int threads_ = 0;
  std::int64_t most_points_ = 0;
  std::int64_t width_ = 0;  ///< For the next search. 0 asks for packed rows.
  std::vector<int> entries_;
  std::vector<std::int64_t> offsets_;
};

}  // namespace vicinal::lammps
