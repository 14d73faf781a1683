#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <vicinal/core/hardware/lanes.hpp>

// A table of bits in fast memory, with a row for each query of a group and a column for each slot of a tile. Testing,
// counting and listing are separate steps over the whole table, so each is a short loop with few values in registers.
//
//   padded(size)                              how many slots the steps read of a tile with so many
//   mark(size, rows, within, load, begin, test)
//       Sets the bit of each row and slot to the sign of test(begin(row), load(slot)), which is the bits of a pack of
//       floats. If `within` is not null, only bits that are set there too remain. It returns the rows that may have a
//       set bit whose float lay above -2. Rows are taken in twos, so begin() must also take the row after the last.
//   drop(size, row, slot)                     clears one bit; several threads may do so at once
//   count(size, rows)                         sets `sizes`
//   marked_slots(size, rows)
//       The slots that any of the first so many rows has. It has their `count`, and each(fetch, use), which calls
//       use(slot, number, fetch(slot)) for each on some thread. The numbers count them from 0 in rising order.
//   each_row<Part>(size, rows, lists, label, use)
//       Calls use(row, hits) on all threads of a Part. hits[k] is label(slot) of the row's k-th set bit.
//       On a CPU, a list of slots is followed by a pack of zeros.
//
// `rows` has a bit for each row to work on. The bits of other rows are not preserved.
namespace vicinal::detail {

template <class Lanes>
using RowBits = std::conditional_t<(Tuning<Lanes>::group <= 32), std::uint32_t, std::uint64_t>;

template <class Lanes>
VICINAL_INLINE RowBits<Lanes> first_rows(int rows) {
  return ~RowBits<Lanes>{0} >> (8 * sizeof(RowBits<Lanes>) - rows);
}

/// The rows below `rows` for which chosen(row) holds.
template <class Lanes, class Chosen>
VICINAL_INLINE RowBits<Lanes> rows_where(int rows, const Chosen& chosen) {
  RowBits<Lanes> bits = 0;
  VICINAL_ROLLED
  for (int first = 0; first < rows; first += Lanes::threads) {
    const int row = first + Lanes::thread();
    bits |= static_cast<RowBits<Lanes>>(Lanes::flagged(row < rows && chosen(row))) << first;
  }
  return bits;
}

/// The label that is the slot itself.
struct SlotLabel {
  VICINAL_INLINE std::uint16_t operator()(int slot) const { return static_cast<std::uint16_t>(slot); }
};

/// Room for the hits of two rows. A warp has them on different banks of its shared memory. A CPU writes a few past
/// their end.
template <class Lanes, class Label = std::uint16_t>
struct HitLists {
  Label row[2][Tuning<Lanes>::tile + (Lanes::threads > 1 ? 16 : 32)];
};

/// Marks for lanes that belong to one thread: bit k of a row is slot k.
template <class Lanes>
class MarksByRow {
  static constexpr int capacity = Tuning<Lanes>::tile, word_bits = 32;
  using Rows = RowBits<Lanes>;

 public:
  int sizes[Tuning<Lanes>::group];

  VICINAL_INLINE static int padded(int size) { return (size + word_bits - 1) & -word_bits; }

  template <class Load, class Begin, class Test>
  VICINAL_INLINE Rows mark(int size, Rows rows, const MarksByRow* within, const Load& load, const Begin& begin,
                           const Test& test) {
    const int packs = padded(size) / Lanes::width;
    decltype(load(0)) held[capacity / Lanes::width];
    for (int pack = 0; pack < packs; ++pack) held[pack] = load(pack * Lanes::width);

    Rows doubts = 0;
    for (int row = 0; row < Tuning<Lanes>::group && rows >> row != 0; row += 2) {
      if ((rows >> row & 3) == 0) continue;
      std::uint32_t fresh[2][capacity / word_bits];
      const auto to = within == nullptr ? words_ + row : fresh;
      const auto first = begin(row), second = begin(row + 1);
      auto first_least = Lanes::splat(0), second_least = Lanes::splat(0);
      VICINAL_UNROLL
      for (int pack = 0; pack < packs; ++pack) {
        const auto a = test(first, held[pack]), b = test(second, held[pack]);
        store_signs(to[0], pack, a);
        store_signs(to[1], pack, b);
        first_least = Lanes::min(first_least, a);
        second_least = Lanes::min(second_least, b);
      }
      // As integers, the negative floats come first, from -0 down.
      const auto is_in_doubt = [](const auto& least)
                                   VICINAL_HOT { return Lanes::any(least < Lanes::bits(Lanes::splat(-2.0F))) ? 1 : 0; };
      doubts |= static_cast<Rows>(is_in_doubt(first_least) | is_in_doubt(second_least) << 1) << row;
      for (int r = 0; within != nullptr && r < 2; ++r) {
        for (int k = 0; k < padded(size) / word_bits; ++k)
          words_[row + r][k] = fresh[r][k] & within->words_[row + r][k];
      }
    }
    return doubts & rows;
  }

  VICINAL_INLINE void drop(int /*size*/, int row, int slot) {
    words_[row][unsigned(slot) / word_bits] &= ~(1U << unsigned(slot) % word_bits);
  }

  VICINAL_INLINE void count(int size, Rows rows) {
    for (; rows != 0; rows &= rows - 1) {
      const int row = Kokkos::Experimental::countr_zero_builtin(rows);
      int hits = 0;
      const int words = padded(size) / word_bits;
      for (int k = 0; k + 1 < words; k += 2) {
        std::uint64_t two;
        std::memcpy(&two, words_[row] + k, sizeof two);
        hits += Kokkos::Experimental::popcount_builtin(two);
      }
      if (words % 2 != 0) hits += Kokkos::Experimental::popcount_builtin(words_[row][words - 1]);
      sizes[row] = hits;
    }
  }

  struct MarkedSlots {
    int count;
    std::uint16_t slots[capacity + word_bits];

    template <class Fetch, class Use>
    VICINAL_INLINE void each(const Fetch& fetch, const Use& use) const {
      for (int k = 0; k < count; ++k) use(slots[k], k, fetch(slots[k]));
    }
  };

  VICINAL_INLINE MarkedSlots marked_slots(int size, int rows) const {
    std::uint32_t any[capacity / word_bits] = {};
    for (int row = 0; row < rows; ++row) {
      for (int k = 0; k < capacity / word_bits; ++k) any[k] |= words_[row][k];
    }
    MarkedSlots marked;
    std::uint16_t* end = marked.slots;
    for (int k = 0; k < padded(size) / word_bits; ++k) end = Lanes::list_bits(any[k], k * word_bits, end);
    marked.count = static_cast<int>(end - marked.slots);
    return marked;
  }

  template <class Part, class Value, class Label, class Use>
  VICINAL_INLINE void each_row(int size, Rows rows, HitLists<Lanes, Value>& lists, const Label& label, const Use& use) {
    constexpr bool lists_slots = std::is_same_v<Label, SlotLabel>;
    const int words = padded(size) / word_bits;
    alignas(cache_line) Value labels[lists_slots ? 1 : capacity];
    for (int slot = 0; !lists_slots && slot < words * word_bits; ++slot) labels[slot] = label(slot);
    const auto list = [&](int row, Value* end) VICINAL_HOT {
      for (int k = 0; k < words; ++k) {
        if constexpr (lists_slots) {
          end = Lanes::list_bits(words_[row][k], k * word_bits, end);
        } else {
          end = Lanes::list_values(words_[row][k], labels + k * word_bits, end);
        }
      }
      if constexpr (lists_slots) std::memset(end, 0, widest_cpu_pack * sizeof(Value));
    };
    // Each row is listed a turn ahead. Its overlapping stores can only be read once they have reached the cache.
    for (int listed = -1, turn = 0; rows != 0 || listed >= 0; rows &= rows - 1, turn ^= 1) {
      const int next = rows != 0 ? lowest_bit(rows) : -1;
      if (next >= 0) list(next, lists.row[turn]);
      if (listed >= 0) use(listed, +lists.row[turn ^ 1]);
      listed = next;
    }
  }

 private:
  template <class Int>
  VICINAL_INLINE static void store_signs(std::uint32_t* words, unsigned pack, const Int& values) {
    const unsigned signs = Lanes::set_lanes(Lanes::negative(values));
    if constexpr (Lanes::width >= 8) {
      std::memcpy(reinterpret_cast<char*>(words) + std::size_t{pack} * (Lanes::width / 8), &signs, Lanes::width / 8);
    } else {
      const unsigned word = pack * Lanes::width / word_bits, bit = pack * Lanes::width % word_bits;
      words[word] = (bit == 0 ? 0 : words[word]) | signs << bit;
    }
  }

  std::uint32_t words_[Tuning<Lanes>::group][capacity / word_bits];
};

/// Marks for a warp. Each thread owns a run of slots, keeps what it loads for them in registers, and has one word for
/// two rows. So a test ends in one shift, with no vote, and listing two rows takes one prefix sum.
template <class Lanes>
class MarksByThread {
  static constexpr int most_slots = Tuning<Lanes>::tile / Lanes::threads;
  static_assert(most_slots % 2 == 1 && most_slots <= 16);
  static constexpr std::uint32_t first_row_bits = 0xaaaaaaaaU;
  using Rows = RowBits<Lanes>;

 public:
  int sizes[Tuning<Lanes>::group];

  VICINAL_INLINE static int padded(int size) { return slots_each(size) * Lanes::threads; }

  template <class Load, class Begin, class Test>
  VICINAL_INLINE Rows mark(int size, Rows rows, const MarksByThread* within, const Load& load, const Begin& begin,
                           const Test& test) {
    const int slots = slots_each(size), thread = Lanes::thread();
    // All are loaded, also those that go unused. A register that is set only at times would stay taken all the time.
    decltype(load(0)) held[most_slots];
    each_own(most_slots, [&](int k) VICINAL_HOT { held[k] = load(thread * slots + k); });

    Rows doubts = 0;
    each_two(rows, [&](int row) VICINAL_HOT {
      const auto first = begin(row), second = begin(row + 1);
      // The two top bits of a float are its sign, and whether its magnitude is at least 2.
      std::uint32_t a = 0, b = 0;
      each_own(slots, [&](int k) VICINAL_HOT {
        a = Lanes::shift_in(a, test(first, held[k]), 2);
        b = Lanes::shift_in(b, test(second, held[k]), 2);
      });
      std::uint32_t hits = ((a & first_row_bits) | (b >> 1 & ~first_row_bits)) << (32 - 2 * slots);
      const std::uint32_t certain = ((a << 1 & first_row_bits) | (b & ~first_row_bits)) << (32 - 2 * slots);
      if (within != nullptr) hits &= within->word(row, thread);
      word(row, thread) = hits;
      if (const std::uint32_t unsure = hits & ~certain; Lanes::any_thread(unsure != 0)) [[unlikely]] {
        const std::uint32_t all = Lanes::any_bits(unsure);
        doubts |= Rows(((all & first_row_bits) != 0 ? 1 : 0) | ((all & ~first_row_bits) != 0 ? 2 : 0)) << row;
      }
    });
    Lanes::sync();
    return doubts & rows;
  }

  VICINAL_INLINE void drop(int size, int row, int slot) {
    const unsigned slots = slots_each(size), thread = slot / slots;
    clear_in_scratch(&word(row, thread), bit_of(row % 2, static_cast<int>(slot - thread * slots)));
  }

  VICINAL_INLINE void count(int /*size*/, Rows rows) {
    // Each row has a thread, which reads the words in an order that keeps it on a bank of its own.
    if (const int row = Lanes::thread(); row < Tuning<Lanes>::group && (rows >> row & 1) != 0) {
      const std::uint32_t own = first_row_bits >> row % 2;
      int hits = 0;
      VICINAL_UNROLL
      for (int k = 0; k < Lanes::threads; k += 4) {
        const Quad<std::uint32_t> four = words_[row / 2][(k / 4) ^ (row / 2 % (Lanes::threads / 4))];
        VICINAL_UNROLL
        for (const std::uint32_t bits : four.word) hits += Kokkos::Experimental::popcount_builtin(bits & own);
      }
      sizes[row] = hits;
    }
    Lanes::sync();
  }

  struct MarkedSlots {
    int count;
    int first_slot, first_number;  // Of this thread.
    std::uint32_t bits;

    template <class Fetch, class Use>
    VICINAL_INLINE void each(const Fetch& fetch, const Use& use) const {
      decltype(fetch(0)) fetched[most_slots] = {};
      each_own(most_slots, [&](int k) VICINAL_HOT {
        if ((bits & bit_of(0, k)) != 0) fetched[k] = fetch(first_slot + k);
      });
      int number = first_number;
      each_own(most_slots, [&](int k) VICINAL_HOT {
        if ((bits & bit_of(0, k)) != 0) use(first_slot + k, number++, fetched[k]);
      });
    }
  };

  VICINAL_INLINE MarkedSlots marked_slots(int size, int rows) const {
    std::uint32_t any = 0;
    VICINAL_ROLLED
    for (int row = 0; row < rows; row += 2) any |= word(row, Lanes::thread()) & (row + 1 < rows ? ~0U : first_row_bits);
    any = (any | any << 1) & first_row_bits;
    const int mine = Kokkos::Experimental::popcount_builtin(any);
    return {Lanes::sum(mine), Lanes::thread() * slots_each(size), Lanes::running_sum(mine) - mine, any};
  }

  template <class Part, class Value, class Label, class Use>
  VICINAL_INLINE void each_row(int size, Rows rows, HitLists<Lanes, Value>& lists, const Label& label, const Use& use) {
    const int slots = slots_each(size), thread = Lanes::thread();
    Value held[most_slots];
    each_own(most_slots, [&](int k) VICINAL_HOT { held[k] = label(thread * slots + k); });

    each_two(rows, [&](int row) VICINAL_HOT {
      const std::uint32_t hits = word(row, thread);
      const int mine = count_both(hits), before = Lanes::running_sum(mine) - mine;
      ScratchAppender<Value> first(lists.row[0] + (before & 0xffff)), second(lists.row[1] + (before >> 16));
      each_own(slots, [&](int k) VICINAL_HOT {
        first.append_if(hits & bit_of(0, k), held[k]);
        second.append_if(hits & bit_of(1, k), held[k]);
      });
      Lanes::sync();
      each_on_part<Part, 2>(2, [&](int r) VICINAL_HOT {
        if ((rows >> (row + r) & 1) != 0) use(row + r, +lists.row[r]);
      });
      Lanes::sync();
    });
  }

 private:
  /// An odd number, so that the threads' runs begin on different banks.
  VICINAL_INLINE static int slots_each(int size) {
    return static_cast<int>(unsigned(size + Lanes::threads - 1) / Lanes::threads) | (size <= Lanes::threads ? 3 : 1);
  }

  /// Calls f(k) for k in [0, slots). Each k is a constant, so that arrays indexed by it stay in registers.
  template <int K = 0, class F>
  VICINAL_INLINE static void each_own(int slots, const F& f) {
    f(K);
    if constexpr (K + 1 < most_slots) {
      if (K == 0 || K % 2 == 1 || K + 1 < slots) each_own<K + 1>(slots, f);
    }
  }

  template <class F>
  VICINAL_INLINE static void each_two(Rows rows, const F& f) {
    VICINAL_ROLLED
    for (int row = 0; rows != 0; row += 2, rows >>= 2) {
      if ((rows & 3) != 0) f(row);
    }
  }

  VICINAL_INLINE static constexpr std::uint32_t bit_of(int row_of_two, int k) {
    return 1U << (31 - 2 * k - row_of_two);
  }

  /// The first row's bits are counted in the low half, and the second's in the high half.
  VICINAL_INLINE static int count_both(std::uint32_t word) {
    using Kokkos::Experimental::popcount_builtin;
    return popcount_builtin(word & first_row_bits) + (popcount_builtin(word & ~first_row_bits) << 16);
  }

  VICINAL_INLINE std::uint32_t& word(unsigned row, unsigned thread) {
    return words_[row / 2][thread / 4].word[thread % 4];
  }
  VICINAL_INLINE std::uint32_t word(unsigned row, unsigned thread) const {
    return words_[row / 2][thread / 4].word[thread % 4];
  }

  Quad<std::uint32_t> words_[Tuning<Lanes>::group / 2][Lanes::threads / 4];
};

template <class Lanes>
using Marks = std::conditional_t<Lanes::threads == 1, MarksByRow<Lanes>, MarksByThread<Lanes>>;

}  // namespace vicinal::detail
