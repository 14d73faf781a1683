#include "packed_list.hpp"

#include <algorithm>

#include <vicinal/core/hardware/spaces.hpp>

#include "../core/hardware/edge_tuning.hpp"

// Writes what a packed list has besides its pairs: the offsets, the size, and the padding after the last pair. A fixed
// number of tasks take blocks of entries in turn.
namespace vicinal::detail {

struct FinishPackedList {
  static constexpr int block = edge_tuning::item_block;

  ListOutput list;
  RowStarts rows;
  Status status;
  std::int64_t tasks;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const std::int64_t live = rows.size(), total = rows.starts[live], stored = Kokkos::min(total, list.capacity);
    if (task == 0 && Lanes::thread() == 0) {
      if (total > stored) status.record_need(Fault::list_overflow, total);
      ListOutput::put(list.size, 0, stored, status);
    }
    const auto my_blocks = [&](std::int64_t first, std::int64_t end, const auto& f) {
      for (first += task * block; first < end; first += tasks * block) {
        f(first, static_cast<int>(Kokkos::min<std::int64_t>(end - first, +block)));
      }
    };
    if (list.offsets.given()) {
      my_blocks(0, list.rows + 1, [&](std::int64_t first, int n) {
        for (std::int64_t row = first + Lanes::thread(); row < first + n; row += Lanes::threads) {
          list.offsets.set_integer(row, Kokkos::min(rows.starts[Kokkos::min(row, live)], stored));
        }
      });
    }
    if (list.shape == ListShape::packed) {
      my_blocks(stored, list.capacity, [&](std::int64_t first, int n) {
        store_padding<Lanes, true>(list, 0, first, n);
        if (list.padding_length != 0) store_padding_length<Lanes>(first, n);
      });
    }
  }

 private:
  template <class Lanes>
  VICINAL_INLINE void store_padding_length(std::int64_t first, int n) const {
    Lanes::sync();  // Other threads have stored the zeros that this replaces.
    each<Lanes>(n, [&](int k) {
      if (list.vectors.given()) list.vectors.set<float, double>(list.padding_length, 0, first + k);
      if (list.distances.given()) list.distances.set<float, double>(list.padding_length, 0, first + k);
    });
  }
};

template <class Exec>
void finish_packed_list(const Queue<Exec>& queue, const ListOutput& list, const RowStarts& rows, const Scan& scan,
                        std::int64_t most_rows, bool scanned, const Status& status) {
  if (list.shape == ListShape::counts && !list.size.given() && !list.offsets.given()) return;
  if (!scanned) scan(queue, most_rows, rows);
  const std::int64_t entries = list.shape == ListShape::packed ? std::max(list.rows, list.capacity) : 0;
  const std::int64_t tasks =
      std::min<std::int64_t>(entries / FinishPackedList::block + 1, most_even_tasks(has_warps<Exec>));
  launch_lanes(queue, "vicinal::list::finish", tasks, FinishPackedList{list, rows, status, tasks});
}

template <class Exec>
void warm_up_packed_lists(const Exec& exec) {
  warm_up_this_file(exec);
}

#define VICINAL_INSTANTIATE(Exec)                                                                                      \
  template void finish_packed_list(const Queue<Exec>&, const ListOutput&, const RowStarts&, const Scan&, std::int64_t, \
                                   bool, const Status&);                                                               \
  template void warm_up_packed_lists(const Exec&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
