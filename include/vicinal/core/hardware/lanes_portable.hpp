#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/hardware/macros.hpp>

namespace vicinal::detail {

/// Of the threads that raised a flag: how many come before this one, and how many there are.
struct Tally {
  int before;
  int total;
};

/// Four words, or four packs of them.
template <class Int>
struct Quad {
  alignas(16) alignas(Int) Int word[4];
};

/// The thread operations of lanes that belong to one thread. See lanes.hpp.
struct OneThread {
  static constexpr int threads = 1;

  static constexpr int parts = 1;
  using Part = OneThread;
  using Half = OneThread;
  using Bits = unsigned;

  VICINAL_INLINE static int part() { return 0; }
  VICINAL_INLINE static int thread() { return 0; }
  VICINAL_INLINE static void sync() {}
  VICINAL_INLINE static bool any_thread(bool flag) { return flag; }
  VICINAL_INLINE static Tally tally(bool flag) { return {0, flag ? 1 : 0}; }

  template <int KeyBits>
  VICINAL_INLINE static Tally tally_equal(int /*value*/) {
    return {0, 1};
  }

  template <class T>
  VICINAL_INLINE static T sum(T value) {
    return value;
  }
  template <class T>
  VICINAL_INLINE static T running_sum(T value) {
    return value;
  }
  template <class T>
  VICINAL_INLINE static T least(T value) {
    return value;
  }
  template <class T>
  VICINAL_INLINE static T greatest(T value) {
    return value;
  }
  VICINAL_INLINE static int broadcast(int value) { return value; }
  VICINAL_INLINE static Bits flagged(bool flag) { return flag ? 1U : 0U; }
  VICINAL_INLINE static Bits equal_to(std::int64_t /*value*/) { return 1U; }
  template <class T>
  VICINAL_INLINE static T from_thread(T value, int /*other*/) {
    return value;
  }
  template <class T, class Add>
  VICINAL_INLINE static void fold(T& /*value*/, const Add& /*add*/) {}
};

/// One number for each of the points that a thread works on at once, which here is one. In SimdPacks it is a register
/// of floats or of doubles, with store_rows besides.
template <class R>
struct ScalarPacks {
  using Pack = R;
  static constexpr int width = 1;

  VICINAL_INLINE static R load(const R* from) { return *from; }
  VICINAL_INLINE static void store(R* to, R value) { *to = value; }
  VICINAL_INLINE static R total(R value) { return value; }

  /// A Choice has a flag for each lane. NaN is neither below a limit nor at least as large.
  using Choice = bool;
  VICINAL_INLINE static Choice below(R a, R limit) { return a < limit; }
  VICINAL_INLINE static Choice at_least(R a, R limit) { return a >= limit; }
  VICINAL_INLINE static R where(Choice choice, R a, R b) { return choice ? a : b; }
  VICINAL_INLINE static unsigned bits_of(Choice choice) { return choice ? 1 : 0; }
  /// From the low bits, one for each lane.
  VICINAL_INLINE static Choice choice_of(std::uint64_t bits) { return (bits & 1) != 0; }

  /// Sets lane k of packs[c] to row(k)[c].
  template <class Row>
  VICINAL_INLINE static void load_rows(const Row& row, R (&packs)[4]) {
    for (int column = 0; column < 4; ++column) packs[column] = row(0)[column];
  }
};

/// The pack operations of lanes where each thread holds one element of a pack.
struct ElementPerThread {
  using Float = float;
  using Double = double;
  using Int = int;
  using Mask = bool;
  template <class R>
  using Packs = ScalarPacks<R>;

  template <class T>
  VICINAL_INLINE static T load(const T* from) {
    return *from;
  }
  VICINAL_INLINE static Quad<Int> load_records(const Quad<int>* records) { return *records; }
  template <class T>
  VICINAL_INLINE static T splat(T value) {
    return value;
  }
  template <class T>
  VICINAL_INLINE static void store(T* to, T value) {
    *to = value;
  }
  VICINAL_INLINE static Quad<Int> gather(const Quad<int>* records, const int* index) {
    return records[static_cast<unsigned>(*index)];
  }
  VICINAL_INLINE static Float look_up(const float* table, int /*size*/, Int index) {
    return table[static_cast<unsigned>(index)];
  }
  VICINAL_INLINE static Double widen(Int bits) { return Kokkos::Experimental::bit_cast_builtin<float>(bits); }
  VICINAL_INLINE static Double join(Int low, Int high) {
    return Kokkos::Experimental::bit_cast_builtin<double>(std::uint64_t{unsigned(high)} << 32 | unsigned(low));
  }

  VICINAL_INLINE static Float multiply_add(Float a, Float b, Float c) { return a * b + c; }
  /// Rounds once.
  VICINAL_INLINE static Double multiply_add(Double a, Double b, Double c) { return Kokkos::fma(a, b, c); }
  VICINAL_INLINE static Int where(Mask mask, Int a, Int b) { return mask ? a : b; }
  VICINAL_INLINE static Float max(Float a, Float b) { return Kokkos::fmax(a, b); }
  VICINAL_INLINE static Float min(Float a, Float b) { return Kokkos::fmin(a, b); }
  VICINAL_INLINE static Double abs(Double a) { return Kokkos::fabs(a); }
  VICINAL_INLINE static Float narrow(Double a) { return static_cast<Float>(a); }
  VICINAL_INLINE static Float from_bits(Int a) { return Kokkos::Experimental::bit_cast_builtin<Float>(a); }
  VICINAL_INLINE static Int max(Int a, Int b) { return a > b ? a : b; }
  VICINAL_INLINE static Float abs(Float a) { return Kokkos::fabs(a); }
  VICINAL_INLINE static Mask both(Mask a, Mask b) { return a && b; }
  VICINAL_INLINE static Mask unless(Mask a, Mask b) { return a && !b; }
  VICINAL_INLINE static Int bits(Float a) { return Kokkos::Experimental::bit_cast_builtin<Int>(a); }
  VICINAL_INLINE static Mask negative(Int a) { return a < 0; }
  VICINAL_INLINE static Int min(Int a, Int b) { return a < b ? a : b; }
};

/// One pack of a walk over ranges: `at` is where to load it from, and `valid` marks the lanes inside the range.
template <class Mask>
struct Strip {
  int range;
  int at;
  Mask valid;
};

/// Walks over ranges one after another, one pack at a time, and no pack spans two of them.
template <class Lanes>
class RangeByRangeWalk {
 public:
  /// None of the ranges is empty.
  VICINAL_INLINE void start(const int* begin, const int* size, int ranges) {
    begin_ = begin;
    size_ = size;
    ranges_ = ranges;
    range_ = done_ = 0;
  }
  VICINAL_INLINE bool finished() const { return range_ >= ranges_; }
  VICINAL_INLINE auto peek(int /*ahead*/) const {
    return Strip<typename Lanes::Mask>{range_, begin_[range_] + done_, Lanes::first(size_[range_] - done_)};
  }
  VICINAL_INLINE void advance(int /*packs*/) {
    done_ += Lanes::width;
    const int next = done_ >= size_[range_] ? 1 : 0;  // Arithmetic, since a branch here is a coin toss.
    range_ += next;
    done_ &= next - 1;
  }

 private:
  const int* begin_ = nullptr;
  const int* size_ = nullptr;
  int ranges_ = 0, range_ = 0, done_ = 0;
};

/// Width 1: right on any hardware.
struct PortableLanes : OneThread, ElementPerThread {
  static constexpr int width = 1;
  using Ballot = bool;
  using Walk = RangeByRangeWalk<PortableLanes>;

  template <class F>
  VICINAL_PORTABLE_CALL static auto call(const F& f) {
    return f();
  }

  VICINAL_INLINE static Int numbers() { return 0; }
  VICINAL_INLINE static Mask first(int count) { return count > 0; }
  VICINAL_INLINE static bool any(Mask mask) { return mask; }
  VICINAL_INLINE static int total(Int value) { return value; }
  VICINAL_INLINE static Ballot vote(Mask mask) { return mask; }
  VICINAL_INLINE static int count(Ballot ballot) { return ballot ? 1 : 0; }
  VICINAL_INLINE static Bits set_lanes(Mask mask) { return mask ? 1U : 0U; }
  VICINAL_INLINE static unsigned any_bits(Int pack) { return pack; }
  VICINAL_INLINE static double smallest(Double pack) { return pack; }
  VICINAL_INLINE static double largest(Double pack) { return pack; }
  VICINAL_INLINE static float largest(Float pack) { return pack; }

  template <class T>
  VICINAL_INLINE static void compress(Ballot /*ballot*/, T value, T* to) {
    *to = value;
  }

  template <class T>
  VICINAL_INLINE static T* list_values(std::uint32_t word, const T* values, T* to) {
    for (; word != 0; word &= word - 1) *to++ = values[Kokkos::Experimental::countr_zero_builtin(word)];
    return to;
  }

  VICINAL_INLINE static std::uint16_t* list_bits(std::uint32_t word, int first, std::uint16_t* to) {
    for (; word != 0; word &= word - 1) {
      *to++ = static_cast<std::uint16_t>(first + Kokkos::Experimental::countr_zero_builtin(word));
    }
    return to;
  }
};

}  // namespace vicinal::detail
