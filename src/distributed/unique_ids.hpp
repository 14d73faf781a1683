#pragma once

#include <cstdint>

#include <vicinal/core/detail/fingerprint.hpp>
#include <vicinal/geometry/detail/inputs.hpp>

// Finds two different points with one id among a rank's owned points and ghosts. The owned rows enter a hash table by
// id, and the ghosts then look themselves up in it. A ghost may share its id with an owned row only as a periodic image
// of it, and then has the same coordinates.
//
// The table holds row numbers, and uses open addressing. Each kernel has a thread for each slot or row.
namespace vicinal::detail {

struct IdTable {
  static constexpr int vacant = -1;
  /// The probing step. Runs of 16 consecutive ids take consecutive slots, so a prime above 16 moves a whole run past
  /// another that it collides with.
  static constexpr std::uint32_t step = 17;

  /// At most two for each row, and never a multiple of `step`, so that probing reaches every slot.
  static std::uint32_t slots_for(std::int64_t rows) { return 2 * rows - (rows % step == 0 ? 1 : 0); }

  int* rows;
  std::uint32_t slots;  ///< From slots_for.
  Positions positions;
  Strided ids;
  const Shift* images;
  Status status;

  /// Ids that follow each other get neighbouring slots, since their rows often follow each other too.
  VICINAL_INLINE std::uint32_t first_slot(std::int64_t id) const {
    const std::uint64_t hash = Fingerprint().add(id >> 4).value() >> 32;
    const auto slot = static_cast<std::uint32_t>(hash * slots >> 32) + static_cast<std::uint32_t>(id & 15);
    return slot < slots ? slot : slot % slots;
  }

  VICINAL_INLINE std::uint32_t next_slot(std::uint32_t slot) const {
    return slot + step < slots ? slot + step : (slot + step) % slots;
  }
};

struct EnterOwnedIds : IdTable {
  VICINAL_INLINE void operator()(std::int64_t row) const {
    const std::int64_t id = ids.integer(row);
    for (std::uint32_t slot = first_slot(id);; slot = next_slot(slot)) {
      int other = *static_cast<volatile int*>(rows + slot);
      if (other == vacant) other = Kokkos::atomic_compare_exchange(rows + slot, +vacant, static_cast<int>(row));
      if (other == vacant) return;
      if (ids.integer(other) == id)
        return status.record_offender(Fault::duplicate_id, Kokkos::min<std::int64_t>(row, other));
    }
  }
};

struct LookUpGhostIds : IdTable {
  std::int64_t owned;

  VICINAL_INLINE void operator()(std::int64_t ghost) const {
    const std::int64_t row = owned + ghost, id = ids.integer(row);
    for (std::uint32_t slot = first_slot(id); rows[slot] != vacant; slot = next_slot(slot)) {
      const int other = rows[slot];
      if (ids.integer(other) != id) continue;
      const bool is_image = (positions[row] - positions[other]).is_zero() && !(images[row] - images[other]).is_zero();
      if (!is_image) status.record_offender(Fault::duplicate_id, other);
      return;
    }
  }
};

}  // namespace vicinal::detail
