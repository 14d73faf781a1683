#pragma once

#include <cstdint>

#include <vicinal/core/detail/bisect.hpp>
#include <vicinal/neighbors/detail/traversal.hpp>

#include "write_rows.hpp"

namespace vicinal::detail {

/// A row that is kept in order while its pairs arrive from several tiles.
///
/// A plan has no memory by pair, so the row lives in its own part of the output. Until it is finished, each index there
/// is a tag that holds both the point and its wrap code.
template <class Lanes>
class PendingRow {
 public:
  VICINAL_INLINE PendingRow(const Visit<Lanes>& visit, const Strided& indices, int row, const RowSpace& space)
      : tags_{indices.wide() ? static_cast<void*>(indices.at<std::int64_t>(visit.group.index(row), space.first))
                             : static_cast<void*>(indices.at<std::int32_t>(visit.group.index(row), space.first)),
              {indices.stride[1]},
              indices.element_size},
        first_point_(visit.space.bins.points.first[visit.system]),
        wrap_bits_(visit.grid.wrap_bits()) {}

  /// How many different tags the system has.
  VICINAL_INLINE static std::int64_t tag_count(const Visit<Lanes>& visit) {
    const int* const first = visit.space.bins.points.first + visit.system;
    return std::int64_t{first[1] - first[0]} << visit.grid.wrap_bits();
  }

  VICINAL_INLINE Candidate operator[](std::int64_t k) const {
    const std::int64_t tag = tags_.wide() ? tags_.integer(k) : static_cast<std::uint32_t>(tags_.integer(k));
    return {first_point_ + static_cast<int>(tag >> wrap_bits_),
            2 * static_cast<int>(tag & ((1 << wrap_bits_) - 1)) + 1};
  }

  /// Merges the ordered candidates incoming(0 .. n - 1) into the first `stored` entries, and keeps the first `room`.
  /// `places` is scratch for n numbers.
  template <class Candidates, class Less>
  VICINAL_INLINE void merge(std::int64_t stored, std::int64_t room, int n, const Candidates& incoming, const Less& less,
                            std::uint32_t* places) const {
    if (n == 0) return;
    each<Lanes>(n, [&](int k) {
      const Candidate next = incoming(k);
      places[k] = static_cast<std::uint32_t>(bisect(stored, [&](std::int64_t at) { return less((*this)[at], next); }));
    });
    Lanes::sync();

    // Each stored entry moves up by the number of newcomers before it. Going from the back overwrites none too early.
    for (std::int64_t end = stored; end > places[0]; end -= Lanes::threads) {
      const std::int64_t from = end - 1 - Lanes::thread();
      const bool moves = from >= places[0];
      const std::int64_t tag = moves ? tags_.integer(from) : 0;
      const std::int64_t to = from + bisect(n, [&](std::int64_t k) { return places[k] <= from; });
      Lanes::sync();
      if (moves && to < room) tags_.set_integer(to, tag);
    }
    Lanes::sync();

    each<Lanes>(n, [&](int k) {
      const Candidate next = incoming(k);
      const std::int64_t to = std::int64_t{places[k]} + k;
      if (to < room) tags_.set_integer(to, std::int64_t{next.j - first_point_} << wrap_bits_ | next.code >> 1);
    });
    Lanes::sync();
  }

 private:
  Strided tags_;
  int first_point_;
  int wrap_bits_;
};

}  // namespace vicinal::detail
