#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include <vicinal/core/hardware/lanes_portable.hpp>
#include <vicinal/core/hardware/memory_hints.hpp>
#include <vicinal/core/hardware/tuning.hpp>

#ifdef VICINAL_EMULATED_WARP
#include <vicinal/core/hardware/warp_emulated.hpp>
#else
#include <vicinal/core/hardware/warp_cuda.hpp>
#endif

namespace vicinal::detail {

/// Adds up `value` within each run of so many threads. The whole warp calls this together.
template <int Threads, class T, class Add>
VICINAL_WARP void fold_threads(T& value, const Add& add) {
  VICINAL_UNROLL
  for (int distance = Threads / 2; distance > 0; distance /= 2) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    std::memcpy(words, &value, sizeof(T));
    VICINAL_UNROLL
    for (unsigned& word : words) word = Warp::shuffle_xor(word, distance);
    T other;
    std::memcpy(static_cast<void*>(&other), words, sizeof(T));
    add(value, other);
  }
}

/// For work that is too short for a whole warp.
template <int Parts>
struct WarpPart {
  static constexpr int parts = Parts;
  static constexpr int threads = warp_threads / parts;

  VICINAL_WARP static int part() { return static_cast<int>(unsigned(Warp::thread()) / threads); }
  VICINAL_WARP static int thread() { return static_cast<int>(unsigned(Warp::thread()) % threads); }

  /// The whole warp calls fold and tally together.
  template <class T, class Add>
  VICINAL_WARP static void fold(T& value, const Add& add) {
    fold_threads<threads>(value, add);
  }

  VICINAL_WARP static Tally tally(bool flag) {
    const WarpBits mine = Warp::ballot(flag) & members();
    return {Warp::count(mine & ((WarpBits{1} << Warp::thread()) - 1)), Warp::count(mine)};
  }

  template <class T>
  VICINAL_WARP static T sum(T value) {
    VICINAL_UNROLL
    for (int distance = threads / 2; distance > 0; distance /= 2)
      value += Warp::shuffle_xor(value, distance, members());
    return value;
  }

 private:
  VICINAL_WARP static WarpBits members() { return ((WarpBits{1} << threads) - 1) << part() * threads; }
};

/// The threads of a warp, each with one element of a pack.
struct WarpLanes : ElementPerThread {
  static constexpr int threads = warp_threads;
  static constexpr int width = warp_threads;

  static constexpr int parts = 1;
  using Part = WarpPart<4>;
  using Half = WarpPart<2>;
  using Bits = WarpBits;

  template <class F>
  VICINAL_WARP static auto call(const F& f) {
    return f();
  }

  VICINAL_WARP static int part() { return 0; }
  VICINAL_WARP static int thread() { return Warp::thread(); }
  VICINAL_WARP static void sync() { Warp::sync(); }
  VICINAL_WARP static bool any_thread(bool flag) { return Warp::any(flag); }

  VICINAL_WARP static Tally tally(bool flag) {
    const Ballot ballot = vote(flag);
    return {before(ballot), count(ballot)};
  }

  template <int KeyBits>
  VICINAL_WARP static Tally tally_equal(int value) {
    Ballot equal = {Warp::all, true};
    VICINAL_UNROLL
    for (int bit = 0; bit < KeyBits; ++bit) {
      const Ballot set = vote((value >> bit & 1) != 0);
      equal.bits &= set.mine ? set.bits : ~set.bits;
    }
    return {before(equal), count(equal)};
  }

  template <class T>
  VICINAL_WARP static T sum(T value) {
    if constexpr (Warp::reduces_words && std::is_integral_v<T> && sizeof(T) == 4) return Warp::reduce_add(value);
    return reduce(value, [](T a, T b) { return a + b; });
  }
  template <class T>
  VICINAL_WARP static T running_sum(T value) {
    VICINAL_UNROLL
    for (int distance = 1; distance < threads; distance *= 2) value = Warp::add_from_below(value, distance);
    return value;
  }
  template <class T>
  VICINAL_WARP static T least(T value) {
    if constexpr (Warp::reduces_words && sizeof(T) == 4) return from_ordered<T>(Warp::reduce_min(ordered(value)));
    return reduce(value, [](T a, T b) { return Warp::min(a, b); });
  }
  template <class T>
  VICINAL_WARP static T greatest(T value) {
    if constexpr (Warp::reduces_words && sizeof(T) == 4) return from_ordered<T>(Warp::reduce_max(ordered(value)));
    return reduce(value, [](T a, T b) { return Warp::max(a, b); });
  }

  template <class T, class Add>
  VICINAL_WARP static void fold(T& value, const Add& add) {
    fold_threads<threads>(value, add);
  }

  VICINAL_WARP static int broadcast(int value) { return Warp::shuffle(value, 0); }
  VICINAL_WARP static Bits flagged(bool flag) { return Warp::ballot(flag); }
  VICINAL_WARP static Bits equal_to(std::int64_t value) { return Warp::equal_to(value); }

  template <class T>
  VICINAL_WARP static T from_thread(T value, int other) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    std::memcpy(words, &value, sizeof(T));
    VICINAL_UNROLL
    for (unsigned& word : words) word = Warp::shuffle(word, other);
    std::memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
  }

  VICINAL_WARP static Float permute(Float pack, Int index) { return Warp::shuffle(pack, index); }

  struct Ballot {
    Bits bits;
    bool mine;
  };

  VICINAL_WARP static Int numbers() { return thread(); }
  VICINAL_WARP static Mask first(int count) { return thread() < count; }
  VICINAL_WARP static bool any(Mask mask) { return any_thread(mask); }
  VICINAL_WARP static int total(Int value) { return sum(value); }
  VICINAL_WARP static Ballot vote(Mask mask) { return {Warp::ballot(mask), mask}; }
  VICINAL_WARP static int count(Ballot ballot) { return Warp::count(ballot.bits); }
  VICINAL_WARP static Bits set_lanes(Mask mask) { return flagged(mask); }

  template <class Word>
  VICINAL_WARP static std::make_unsigned_t<Word> any_bits(Word word) {
    if constexpr (Warp::reduces_words) return Warp::reduce_or(static_cast<std::make_unsigned_t<Word>>(word));
    return reduce(word, [](Word a, Word b) { return a | b; });
  }

  // The hardware reduces 32 bits at a time.
  VICINAL_WARP static double smallest(Double pack) {
    const int high = least(high_word(pack));
    const int low = least(high_word(pack) == high ? low_word(pack) ^ INT32_MIN : INT32_MAX);
    return join(low ^ INT32_MIN, high);
  }
  VICINAL_WARP static float largest(Float pack) { return greatest(pack); }
  VICINAL_WARP static double largest(Double pack) {
    const int high = greatest(high_word(pack));
    const int low = greatest(high_word(pack) == high ? low_word(pack) ^ INT32_MIN : INT32_MIN);
    return join(low ^ INT32_MIN, high);
  }

  template <class T>
  VICINAL_WARP static void compress(Ballot ballot, T value, T* to) {
    store_in_scratch_if(ballot.mine, to + before(ballot), value);
  }

  VICINAL_WARP static std::uint32_t shift_in(std::uint32_t word, int value, int count) {
    return Warp::funnel_shift(word, static_cast<std::uint32_t>(value), count);
  }

  /// Walks over ranges laid end to end, so that short ranges share a pack. Each thread keeps one range.
  class Walk {
   public:
    VICINAL_WARP void start(const int* begin, const int* size, int ranges) {
      const int mine = thread() < ranges ? size[thread()] : 0;
      end_ = running_sum(static_cast<unsigned>(mine));
      shift_ = mine > 0 ? static_cast<unsigned>(begin[thread()]) - (end_ - mine) : 0;
      total_ = static_cast<unsigned>(sum(mine));
      done_ = 0;
    }
    VICINAL_WARP bool finished() const { return done_ >= total_; }
    VICINAL_WARP Strip<Mask> peek(int ahead) const {
      // A thread's range is the number of ranges that end at or before its position.
      const unsigned first = done_ + ahead * width, into_pack = end_ - first - 1;
      const Bits ends = any_bits(into_pack < width ? Bits{1} << into_pack : 0);
      const int range = count(vote(end_ <= first)) + before({ends, false});
      const bool valid = first + thread() < total_;
      const unsigned at = first + thread() + Warp::shuffle(shift_, range);
      return {valid ? range : 0, valid ? static_cast<int>(at) : 0, valid};
    }
    VICINAL_WARP void advance(int packs) { done_ += packs * width; }

   private:
    unsigned end_ = 0, shift_ = 0, total_ = 0, done_ = 0;
  };

 private:
  VICINAL_WARP static int before(Ballot ballot) { return Warp::count(ballot.bits & ((Bits{1} << thread()) - 1)); }

  VICINAL_WARP static int low_word(double value) { return static_cast<int>(Kokkos::bit_cast<std::int64_t>(value)); }
  VICINAL_WARP static int high_word(double value) {
    return static_cast<int>(Kokkos::bit_cast<std::int64_t>(value) >> 32);
  }

  // The hardware reduces only integers, so floats pass through integers of the same order.
  VICINAL_WARP static int flip_negative(int word) { return word ^ (word >> 31 & INT32_MAX); }
  VICINAL_WARP static int ordered(int value) { return value; }
  VICINAL_WARP static int ordered(float value) { return flip_negative(bits(value)); }
  template <class T>
  VICINAL_WARP static T from_ordered(int value) {
    if constexpr (std::is_same_v<T, float>) {
      return from_bits(flip_negative(value));
    } else {
      return value;
    }
  }

  template <class T, class Combine>
  VICINAL_WARP static T reduce(T value, Combine combine) {
    VICINAL_UNROLL
    for (int distance = threads / 2; distance > 0; distance /= 2) {
      value = combine(value, Warp::shuffle_xor(value, distance));
    }
    return value;
  }
};

}  // namespace vicinal::detail
