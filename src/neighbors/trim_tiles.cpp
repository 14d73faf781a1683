#include "trim_tiles.hpp"

#include <vicinal/core/hardware/spaces.hpp>

#include "packed_list.hpp"
#include "passes.hpp"

namespace vicinal::detail {

template <class Exec>
void VerletTrimPass<Exec>::run(const Exec& exec, const VerletStorage& stored, const ListOutput& list,
                               bool already_counted) {
  if (list.shape != ListShape::padded) {
    if (!already_counted) {
      walk_tiles(exec, "vicinal::verlet::count", stored, list.rows,
                 CountPairs{list.counts, stored.row_scratch, stored.status});
    }
    finish_packed_list(exec, list, stored, already_counted);
  }
  if (list.shape == ListShape::counts) return;

  const char* const label = "vicinal::verlet::write";
  if (list.has_geometry()) return walk_tiles(exec, label, stored, list.rows, WritePairs<true>(list, stored));
  walk_tiles(exec, label, stored, list.rows, WritePairs<false>(list, stored));
}

template <class Exec>
void VerletTrimPass<Exec>::warm_up(const Exec& exec) {
  warm_up_this_file(exec);
  warm_up_packed_lists(exec);
}

#define VICINAL_INSTANTIATE(Exec) template struct VerletTrimPass<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
