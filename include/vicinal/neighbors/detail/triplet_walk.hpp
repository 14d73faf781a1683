#pragma once

#include <cstdint>

#include <vicinal/core/detail/add_to.hpp>
#include <vicinal/core/status.hpp>
#include <vicinal/neighbors/verlet_rows.hpp>

// The kernels over triplets. One thread takes a whole row, and visits its triplets in an order that depends only on the
// row. A point collects its shares of other points' triplets by walking their rows and evaluating those triplets again,
// so no thread writes to another's sum.
namespace vicinal::detail {

/// Whether an entry of row i can be a leg of a triplet. A point's pair with itself has no direction.
VICINAL_INLINE bool is_leg(const VerletRows& rows, int i, const VerletRows::Entry& entry) {
  return rows.is_pair(i, entry) && (entry.j != i || (entry.shift[0] | entry.shift[1] | entry.shift[2]) != 0);
}

/// Calls use(j, k) for each two pairs of row i, where j stands before k. The first pairs are kept in a buffer, and each
/// later one meets all that are there. A row with more pairs than that holds is walked again for each bufferful.
template <class Use>
VICINAL_INLINE void each_triplet_of(const VerletRows& rows, int i, const Use& use) {
  constexpr int room = 16;
  VerletRows::Entry buffer[room];
  for (int first = 0, pairs = 2; first + 1 < pairs; first += room) {
    int held = 0;
    pairs = 0;
    rows.each(i, [&](const VerletRows::Entry& entry) VICINAL_HOT {
      if (!is_leg(rows, i, entry) || pairs++ < first) return;
      for (int k = 0; k < held; ++k) use(buffer[k], entry);
      if (held < room) buffer[held++] = entry;
    });
  }
}

template <class Function>
struct VisitTriplets {
  VerletRows rows;
  Function function;

  VICINAL_INLINE void operator()(std::int64_t row) const {
    const int i = static_cast<int>(row);
    if (i >= live_rows(rows, -1, i == 0)) return;
    each_triplet_of(rows, i,
                    [&](const VerletRows::Entry& j, const VerletRows::Entry& k) VICINAL_HOT { function(i, j, k); });
  }
};

/// For each ghost, the rows that have an entry for it, as a linked list in rising order.
struct GhostCentres {
  struct Link {
    int centre, next;
  };

  int* first = nullptr;  ///< By ghost, or -1.
  Link* links = nullptr;
};

/// With `Shared`, the term has a share for each of the triplet's three points.
template <class Value, bool Shared, class Term, class Store>
struct SumTriplets {
  using Entry = VerletRows::Entry;

  VerletRows rows;
  Term term;
  Store store;
  std::int64_t result_rows;  ///< Of a View, or negative for a function.
  Status status;
  GhostCentres ghosts = {};  ///< If given, the result's rows past the live ones are ghosts, and get their shares.

  VICINAL_INLINE void operator()(std::int64_t row) const {
    const int i = static_cast<int>(row);
    const int live = live_rows(rows, result_rows, i == 0);
    if (i >= (result_rows >= 0 ? result_rows : live)) return;
    Value sum{};
    if (i < live) {
      add_row(i, sum);
    } else if constexpr (Shared) {
      if (ghosts.first != nullptr && live > 0) add_ghost(i, ghosts.first[i - live], sum);
    }
    store(i, sum);
  }

 private:
  VICINAL_INLINE void add_row(int i, Value& sum) const {
    if constexpr (Shared) {
      each_triplet_of(rows, i,
                      [&](const Entry& j, const Entry& k) VICINAL_HOT { add_to<Value>(sum, term(i, j, k).i); });
      rows.each(i, [&](const Entry& entry) VICINAL_HOT {
        if (is_leg(rows, i, entry)) add_as_end(i, entry, sum);
      });
    } else {
      each_triplet_of(rows, i, [&](const Entry& j, const Entry& k) VICINAL_HOT { add_to<Value>(sum, term(i, j, k)); });
    }
  }

  /// The triplets around a ghost are its owner's to add up.
  VICINAL_INLINE void add_as_end(int end, const Entry& to_centre, Value& sum) const {
    if (to_centre.j >= rows.size() && ghosts.first != nullptr) return;
    const auto is_reverse = [&](const Entry& entry) VICINAL_HOT {
      return entry.j == end && entry.shift[0] == -to_centre.shift[0] && entry.shift[1] == -to_centre.shift[1] &&
             entry.shift[2] == -to_centre.shift[2];
    };
    if (!add_shares(to_centre.j, is_reverse, sum)) status.record_offender(Fault::one_sided_pair, end);
  }

  /// Each image of a point is a ghost of its own, so a row has it once at most.
  VICINAL_INLINE void add_ghost(int ghost, int first_link, Value& sum) const {
    for (int link = first_link; link >= 0; link = ghosts.links[link].next) {
      add_shares(ghosts.links[link].centre, [&](const Entry& entry) VICINAL_HOT { return entry.j == ghost; }, sum);
    }
  }

  /// Adds the shares of one end in the triplets around a centre, and returns whether the centre has that pair. The term
  /// gets the same arguments as it does from the centre, so it need not be symmetric in j and k.
  template <class IsEnd>
  VICINAL_INLINE bool add_shares(int centre, const IsEnd& is_end, Value& sum) const {
    Entry back{};
    bool found = false, passed = false;
    rows.each(centre, [&](const Entry& entry) VICINAL_HOT {
      if (!is_end(entry)) return;
      back = entry;
      found = rows.is_pair(centre, entry);
    });
    if (!found) return false;
    rows.each(centre, [&](const Entry& other) VICINAL_HOT {
      if (other.number == back.number) {
        passed = true;
      } else if (is_leg(rows, centre, other)) {
        const auto shares = term(centre, passed ? back : other, passed ? other : back);
        add_to<Value>(sum, passed ? shares.j : shares.k);
      }
    });
    return true;
  }
};

}  // namespace vicinal::detail
