#include "trim_rows.hpp"

#include <vicinal/core/hardware/spaces.hpp>

#include "packed_list.hpp"
#include "passes.hpp"

namespace vicinal::detail {

template <class Exec>
void TrimPass<Exec>::run(const Exec& exec, const StoredRows& stored, const ListOutput& list, bool already_counted) {
  std::int64_t* const starts = stored.row_scratch;
  if (list.shape != ListShape::padded) {
    if (!already_counted) {
      walk_rows(exec, "vicinal::trim::count", stored, list.rows, CountKept{list.counts, starts, stored.status});
    }
    finish_packed_list(exec, list, stored, already_counted);
  }
  if (list.shape == ListShape::counts) return;

  const char* const label = "vicinal::trim::write";
  if ((list.vectors.given() && list.vectors.wide()) || list.shifts.given() || list.distances.given() ||
      list.entries.given()) {
    walk_rows(exec, label, stored, list.rows, WriteKept<false>{list, starts, stored.status});
  } else {
    walk_rows(exec, label, stored, list.rows, WriteKept<true>{list, starts, stored.status});
  }
}

template <class Exec>
void TrimPass<Exec>::warm_up(const Exec& exec) {
  warm_up_this_file(exec);
  warm_up_packed_lists(exec);
}

#define VICINAL_INSTANTIATE(Exec) template struct TrimPass<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
