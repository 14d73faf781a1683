#pragma once

#include <cstdint>

#include <vicinal/core/detail/fingerprint.hpp>
#include <vicinal/neighbors/detail/list_follower.hpp>

// The kernels of SpecialPairs. One thread takes a row. It checks the row of the table against those of its partners,
// and then walks the row of the list to find the nearest stored image of each partner.
namespace vicinal::detail {

/// The distance, with a slight bias along a direction to which no lattice vector is at right angles. So both rows of a
/// pair choose the same one of two images that are equally near, however those were rounded.
VICINAL_INLINE double rank_of_image(const Kokkos::Array<double, 3>& vector, double square, bool from_lower_id) {
  const double along = vector[0] + 0.36787944117144233 * vector[1] + 0.10132118364233778 * vector[2];
  return Kokkos::sqrt(square) + (from_lower_id ? -1e-9 : 1e-9) * along;
}

struct SpecialRows {
  static constexpr std::int64_t padding = -1, largest_class = 255;

  Strided partners, classes;
  std::int64_t rows, width;

  VICINAL_INLINE void add_row(Fingerprint& fingerprint, std::int64_t i) const {
    for (std::int64_t k = 0; k < width; ++k) {
      const std::int64_t partner = partners.integer(i, k);
      if (partner != padding) fingerprint.add(partner, classes.integer(i, k));
    }
  }

  /// The class at the first place where row i names the partner, or 0.
  VICINAL_INLINE std::int64_t class_of(int i, std::int64_t partner) const {
    for (std::int64_t k = 0; k < width && partner != padding; ++k) {
      if (partners.integer(i, k) == partner) return classes.integer(i, k);
    }
    return 0;
  }
};

struct IndexRowIds {
  ListFollower follower;
  VICINAL_INLINE void operator()(std::int64_t item) const { follower.begin_index(item); }
};

struct ClassifyPairs {
  ListFollower follower;
  SpecialRows table;
  std::int64_t most_points;  ///< No index reaches it.
  std::uint8_t* classes;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    if (!follower.begin_fill(item)) return;
    const int i = static_cast<int>(item);
    follower.rows.each(i, [&](const VerletRows::Entry& entry) {
      classes[entry.number] = 0;
      follower.id_of(entry.j);  // For its check.
    });
    if (i >= table.rows) return follower.fail_for_need(Fault::too_few_rows, follower.rows.size());
    if (!follower.check_unique(i) || !check_partners(i)) return;
    for (std::int64_t first = 0; first < table.width; first += batch) mark_nearest(i, first);
  }

 private:
  static constexpr int batch = 16;  ///< Places of the table for one walk of the row.

  VICINAL_INLINE bool check_partners(int i) const {
    const std::int64_t id = follower.id_of(i);
    bool valid = true;
    for (std::int64_t k = 0; k < table.width; ++k) {
      const std::int64_t partner = table.partners.integer(i, k);
      if (partner == SpecialRows::padding) continue;
      // An id that is not here may belong to another rank.
      const bool exists = partner >= 0 && (follower.ids.given() || partner < most_points);
      const std::int64_t given = table.classes.integer(i, k);
      if (!exists || partner == id || given < 1 || given > SpecialRows::largest_class ||
          given != table.class_of(i, partner)) {
        follower.fail(Fault::bad_special, i);
        valid = false;
      } else if (const int row = follower.rows_by_id(follower.state->next.now).find(partner);
                 row >= 0 && row < table.rows && table.class_of(row, id) != given) {
        follower.fail(Fault::one_sided_special, i);
        valid = false;
      }
    }
    return valid;
  }

  VICINAL_INLINE void mark_nearest(int i, std::int64_t first) const {
    struct Nearest {
      std::int64_t partner, number;
      double rank;
      std::uint8_t given;
    } nearest[batch];
    int count = 0;
    for (std::int64_t k = first; k < first + batch && k < table.width; ++k) {
      const std::int64_t partner = table.partners.integer(i, k);
      if (partner == SpecialRows::padding) continue;
      nearest[count++] = {partner, -1, 0, static_cast<std::uint8_t>(table.classes.integer(i, k))};
    }
    if (count == 0) return;

    const std::int64_t id = follower.id_of(i);
    follower.rows.each(i, [&](const VerletRows::Entry& entry) {
      const std::int64_t other = follower.id_of(entry.j);
      for (int k = 0; k < count; ++k) {
        if (nearest[k].partner != other) continue;
        const double rank = rank_of_image(entry.vector, entry.square, id < other);
        if (nearest[k].number >= 0 && rank >= nearest[k].rank) continue;
        nearest[k].number = entry.number;
        nearest[k].rank = rank;
      }
    });
    for (int k = 0; k < count; ++k) {
      if (nearest[k].number >= 0) classes[nearest[k].number] = nearest[k].given;
    }
  }
};

}  // namespace vicinal::detail
