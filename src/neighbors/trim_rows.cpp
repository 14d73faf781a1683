#include "trim_rows.hpp"

#include <vicinal/core/detail/spaces.hpp>

#include "packed_list.hpp"
#include "passes.hpp"

namespace vicinal::detail {

template <class Exec>
void TrimPass<Exec>::run(const Exec& exec, const StoredRows& stored, const ListOutput& list, bool already_counted) {
  auto* const starts = static_cast<std::int64_t*>(stored.row_scratch);
  if (list.shape != ListShape::padded) {
    if (!already_counted) {
      walk_rows(exec, "vicinal::trim::count", stored, list.rows, CountKept{list.counts, starts, stored.status});
    }
    finish_packed_list(Queue<Exec>{exec}, list, RowStarts{&stored.snapshot.state->walked_rows, starts}, stored.scan,
                       stored.shape.most_rows, already_counted, stored.status);
  }
  if (list.shape == ListShape::counts) return;

  const auto is_double = [](const Strided& array) { return array.given() && array.wide(); };
  const char* const label = "vicinal::trim::write";
  if (is_double(list.vectors) || is_double(list.distances)) {
    walk_rows(exec, label, stored, list.rows, WriteKept<double>{list, starts, stored.status});
  } else {
    walk_rows(exec, label, stored, list.rows, WriteKept<float>{list, starts, stored.status});
  }
}

template <class Exec>
void TrimPass<Exec>::warm_up(const Exec& exec) {
  warm_up_this_file(exec);
}

#define VICINAL_INSTANTIATE(Exec) template struct TrimPass<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
