// The lanes of a SIMD register, on Highway's operations. simd.hpp includes this file once for each instruction set, and
// Highway gives each inclusion its own namespace and its own target attribute. So it has no include guard.
//
// Kernels are compiled without such an attribute, and cannot inline these functions by themselves. SimdLanes::call
// inlines a whole kernel, and these functions with it, into one function that has the attribute. Nothing outside that
// function uses the wider instructions, so one program runs on every CPU of its family.

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vicinal::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;

/// Whether masks have registers of their own, with a bit for each lane. Elsewhere a mask is a vector.
inline constexpr bool has_mask_registers = HWY_TARGET == HWY_AVX3_DL;

/// Holds one of Highway's vectors or masks. The copy constructor makes functions pass it through memory. Without it, a
/// function that was not inlined would expect it in a register that its caller does not have.
template <class Raw>
struct Register {
  Raw raw;

  Register() = default;
  explicit Register(Raw value) : raw(value) {}
  Register(const Register& other) : raw(other.raw) {}  // NOLINT(modernize-use-equals-default)
  Register& operator=(const Register&) = default;
};

using SimdMask = Register<hn::Mask<Tag<int>>>;

/// One register of numbers, with the usual operators. A number beside it stands for a pack of that number.
template <class T>
struct SimdPack : Register<hn::Vec<Tag<T>>> {
  using Raw = hn::Vec<Tag<T>>;
  using In = const SimdPack&;

  SimdPack() = default;
  SimdPack(Raw value) : Register<Raw>(value) {}
  SimdPack(T value) : Register<Raw>(hn::Set(Tag<T>(), value)) {}

  // g++ does not apply a target pragma to friends.
  HWY_ATTR friend SimdPack operator+(In a, In b) { return hn::Add(a.raw, b.raw); }
  HWY_ATTR friend SimdPack operator-(In a, In b) { return hn::Sub(a.raw, b.raw); }
  HWY_ATTR friend SimdPack operator*(In a, In b) { return hn::Mul(a.raw, b.raw); }
  HWY_ATTR friend SimdPack operator&(In a, In b) { return hn::And(a.raw, b.raw); }
  HWY_ATTR friend SimdPack operator|(In a, In b) { return hn::Or(a.raw, b.raw); }
  HWY_ATTR friend SimdPack operator^(In a, In b) { return hn::Xor(a.raw, b.raw); }
  SimdPack operator-() const { return hn::Neg(this->raw); }
  SimdPack operator<<(int bits) const { return hn::ShiftLeftSame(this->raw, bits); }
  SimdPack operator>>(int bits) const { return hn::ShiftRightSame(this->raw, bits); }
  SimdPack& operator+=(In other) { return *this = *this + other; }
  SimdPack& operator-=(In other) { return *this = *this - other; }

  SimdMask operator<(In other) const { return SimdMask(hn::RebindMask(Tag<int>(), hn::Lt(this->raw, other.raw))); }
  SimdMask operator>(In other) const { return other < *this; }
  SimdMask operator>=(In other) const { return SimdMask(hn::Not((*this < other).raw)); }
  SimdMask operator==(In other) const { return SimdMask(hn::Eq(this->raw, other.raw)); }
  SimdMask operator!=(In other) const { return SimdMask(hn::Ne(this->raw, other.raw)); }
};

/// A bit for each set lane.
template <class D>
HWY_INLINE unsigned bits_of_mask(D tag, hn::Mask<D> mask) {
  std::uint8_t bytes[8];
  std::conditional_t<(hn::MaxLanes(D()) > 8), std::uint16_t, std::uint8_t> bits;
  hn::StoreMaskBits(tag, mask, bytes);
  std::memcpy(&bits, bytes, sizeof bits);
  return bits;
}

/// Moves the set lanes to the front, and leaves the others undefined. Highway would zero those, and AMD's CPUs then
/// wait for the old value of the result's register, which makes one chain of all the compressions in a loop.
template <class D>
HWY_INLINE hn::Vec<D> compressed(D tag, hn::Vec<D> values, hn::Mask<D> mask) {
#if HWY_TARGET == HWY_AVX3_DL
  const hn::RebindToUnsigned<D> words;
  const __m512i all = hn::BitCast(words, values).raw;
  const __m512i front = sizeof(hn::TFromD<D>) == 2 ? _mm512_mask_compress_epi16(all, mask.raw, all)
                                                   : _mm512_mask_compress_epi32(all, mask.raw, all);
  return hn::BitCast(tag, hn::Vec<decltype(words)>{front});
#else
  return hn::BitCast(tag, hn::Compress(values, mask));
#endif
}

/// As many doubles as a register holds floats.
struct SimdDoubles {
  using In = const SimdDoubles&;

  SimdPack<double> low, high;

  SimdDoubles operator+(In other) const { return {low + other.low, high + other.high}; }
  SimdDoubles operator-(In other) const { return {low - other.low, high - other.high}; }
  SimdDoubles operator*(In other) const { return {low * other.low, high * other.high}; }
  SimdMask operator<(In other) const { return join(hn::Lt(low.raw, other.low.raw), hn::Lt(high.raw, other.high.raw)); }
  SimdMask operator<=(In other) const { return join(hn::Le(low.raw, other.low.raw), hn::Le(high.raw, other.high.raw)); }

 private:
  HWY_INLINE static SimdMask join(hn::Mask<Tag<double>> first, hn::Mask<Tag<double>> second) {
    const Tag<double> wide;
    const Tag<float> narrow;
    if constexpr (has_mask_registers) {
      const std::uint64_t bits = bits_of_mask(wide, first) | bits_of_mask(wide, second) << hn::MaxLanes(wide);
      return SimdMask(hn::LoadMaskBits(Tag<int>(), reinterpret_cast<const std::uint8_t*>(&bits)));
    } else {
      const auto words = hn::ConcatEven(narrow, hn::BitCast(narrow, hn::VecFromMask(wide, second)),
                                        hn::BitCast(narrow, hn::VecFromMask(wide, first)));
      return SimdMask(hn::MaskFromVec(hn::BitCast(Tag<int>(), words)));
    }
  }
};

/// See ScalarPacks. Rows are transposed within each block of four lanes, which every instruction set does
/// quickly. So a block is loaded from, or stored to, each row by itself.
template <class R>
struct SimdPacks {
  using Pack = SimdPack<R>;
  static constexpr int width = hn::MaxLanes(Tag<R>());

  static Pack load(const R* from) { return hn::LoadU(Tag<R>(), from); }
  template <class T>
  static void store(T* to, const Pack& pack) {
    store_as(Tag<R>(), pack.raw, to);
  }
  static R total(const Pack& pack) { return hn::GetLane(hn::SumOfLanes(Tag<R>(), pack.raw)); }

  using Choice = Register<hn::Mask<Tag<R>>>;
  static Choice below(const Pack& a, const Pack& limit) { return Choice(hn::Lt(a.raw, limit.raw)); }
  static Choice at_least(const Pack& a, const Pack& limit) { return Choice(hn::Ge(a.raw, limit.raw)); }
  static Pack where(const Choice& choice, const Pack& a, const Pack& b) {
    return hn::IfThenElse(choice.raw, a.raw, b.raw);
  }
  static unsigned bits_of(const Choice& choice) { return bits_of_mask(Tag<R>(), choice.raw); }
  static Choice choice_of(std::uint64_t bits) {
    return Choice(hn::LoadMaskBits(Tag<R>(), reinterpret_cast<const std::uint8_t*>(&bits)));
  }

  template <class Row>
  static void load_rows(const Row& row, Pack (&packs)[4]) {
    VICINAL_UNROLL
    for (int k = 0; k < 4; ++k) packs[k] = load_blocks(Tag<R>(), row, k % block, k - k % block);
    transpose(packs);
  }

  /// The reverse. It leaves the packs in no useful order.
  template <class Row>
  static void store_rows(const Row& row, Pack (&packs)[4]) {
    transpose(packs);
    VICINAL_UNROLL
    for (int k = 0; k < 4; ++k) store_blocks(Tag<R>(), packs[k].raw, row, k % block, k - k % block);
  }

 private:
  static constexpr int block = width < 4 ? width : 4;

  template <class D, class T>
  HWY_INLINE static void store_as(D tag, hn::Vec<D> values, T* to) {
    if constexpr (std::is_same_v<T, R>) {
      hn::StoreU(values, tag, to);
    } else {
      hn::StoreU(hn::DemoteTo(hn::Rebind<T, D>(), values), hn::Rebind<T, D>(), to);
    }
  }

  template <class D, class Row>
  HWY_INLINE static hn::Vec<D> load_blocks(D tag, const Row& row, int lane, int column) {
    if constexpr (constexpr int lanes = hn::MaxLanes(D()); lanes == block) {
      return hn::LoadU(tag, row(lane) + column);
    } else {
      const hn::Half<D> half;
      return hn::Combine(tag, load_blocks(half, row, lane + lanes / 2, column), load_blocks(half, row, lane, column));
    }
  }

  template <class D, class Row>
  HWY_INLINE static void store_blocks(D tag, hn::Vec<D> values, const Row& row, int lane, int column) {
    if constexpr (constexpr int lanes = hn::MaxLanes(D()); lanes == block) {
      store_as(tag, values, row(lane) + column);
    } else {
      const hn::Half<D> half;
      store_blocks(half, hn::LowerHalf(half, values), row, lane, column);
      store_blocks(half, hn::UpperHalf(half, values), row, lane + lanes / 2, column);
    }
  }

  HWY_INLINE static void interleave(Pack& a, Pack& b) {
    const auto lower = hn::InterleaveLower(Tag<R>(), a.raw, b.raw);
    b.raw = hn::InterleaveUpper(Tag<R>(), a.raw, b.raw);
    a.raw = lower;
  }

  /// Interleaving stays within 16 bytes, which is half a block of doubles.
  HWY_INLINE static void transpose(Pack (&packs)[4]) {
    if constexpr (sizeof(R) == 4) {
      interleave(packs[0], packs[2]);
      interleave(packs[1], packs[3]);
    }
    interleave(packs[0], packs[1]);
    interleave(packs[2], packs[3]);
    if constexpr (sizeof(R) == 8 && width > block) {
      for (int k = 0; k < 2; ++k) {
        const auto lower = hn::OddEvenBlocks(hn::SwapAdjacentBlocks(packs[k + 2].raw), packs[k].raw);
        packs[k + 2].raw = hn::OddEvenBlocks(packs[k + 2].raw, hn::SwapAdjacentBlocks(packs[k].raw));
        packs[k].raw = lower;
      }
    } else if constexpr (sizeof(R) == 8 && width == block) {
      for (int k = 0; k < 2; ++k) {
        const auto lower = hn::ConcatLowerLower(Tag<R>(), packs[k + 2].raw, packs[k].raw);
        packs[k + 2].raw = hn::ConcatUpperUpper(Tag<R>(), packs[k + 2].raw, packs[k].raw);
        packs[k].raw = lower;
      }
    }
  }
};

/// See lanes.hpp. Kokkos's own SIMD types would not do: they follow the architecture that Kokkos was configured for,
/// which in packaged builds means width 1.
struct SimdLanes : OneThread {
  using Float = SimdPack<float>;
  using Int = SimdPack<int>;
  using Double = SimdDoubles;
  using Mask = SimdMask;
  using Ballot = SimdMask;
  using Walk = RangeByRangeWalk<SimdLanes>;
  template <class R>
  using Packs = SimdPacks<R>;
  using Half = SimdLanes;
  static constexpr int width = Packs<float>::width;
  static constexpr bool streams = has_mask_registers;

  template <class F>
  VICINAL_FLATTENED static auto call(const F& f) {
    return f();
  }

  template <class T>
  static SimdPack<T> load(const T* from) {
    return Packs<T>::load(from);
  }
  static Double load(const double* from) { return {Packs<double>::load(from), Packs<double>::load(from + width / 2)}; }
  static Quad<Int> load_records(const Quad<int>* records) {
    Quad<Int> words;
    hn::LoadInterleaved4(ints, reinterpret_cast<const int*>(records), words.word[0].raw, words.word[1].raw,
                         words.word[2].raw, words.word[3].raw);
    return words;
  }
  template <class T>
  static SimdPack<T> splat(T value) {
    return value;
  }
  static Double splat(double value) { return {value, value}; }
  template <class T>
  static void store(T* to, const SimdPack<T>& pack) {
    Packs<T>::store(to, pack);
  }
  static void store(double* to, const Double& pack) {
    store(to, pack.low);
    store(to + width / 2, pack.high);
  }

  static void stream(int* to, const int* from, int n) {
    const int lead = static_cast<int>(reinterpret_cast<std::uintptr_t>(to) / sizeof(int) % width);
    int at = -lead;
    if (lead > 0) {
      hn::BlendedStore(hn::Load(ints, from + at), hn::Not(first(lead).raw), ints, to + at);
      at += width;
    }
    for (; at + width <= n; at += width) hn::Stream(hn::Load(ints, from + at), ints, to + at);
    if (at < n) hn::BlendedStore(hn::Load(ints, from + at), first(n - at).raw, ints, to + at);
  }
  static void finish_streams() { hwy::FlushStream(); }

  /// Whole records and a transposition, since the gather instructions are slow on many CPUs.
  static Quad<Int> gather(const Quad<int>* records, const int* index) {
    Quad<Int> words;
    Packs<int>::load_rows([&](int lane) { return records[static_cast<unsigned>(index[lane])].word; }, words.word);
    return words;
  }
  static Float look_up(const float* table, int size, const Int& index) {
    if (size > width) return hn::GatherIndex(floats, table, index.raw);
    return hn::TableLookupLanes(hn::LoadU(floats, table), hn::IndicesFromVec(floats, index.raw));
  }

  static Int bits(const Float& a) { return hn::BitCast(ints, a.raw); }
  static Float from_bits(const Int& a) { return hn::BitCast(floats, a.raw); }
  static Double widen(const Int& a) {
    const hn::Half<Tag<float>> half;
    const auto values = hn::BitCast(floats, a.raw);
    return {hn::PromoteTo(doubles, hn::LowerHalf(half, values)), hn::PromoteTo(doubles, hn::UpperHalf(half, values))};
  }
  static Float narrow(const Double& a) {
    const hn::Half<Tag<float>> half;
    return hn::Combine(floats, hn::DemoteTo(half, a.high.raw), hn::DemoteTo(half, a.low.raw));
  }
  static Double join(const Int& low, const Int& high) {
    double joined[width];
    hn::StoreInterleaved2(low.raw, high.raw, ints, reinterpret_cast<int*>(joined));
    return load(joined);
  }

  template <class T>
  static SimdPack<T> multiply_add(const SimdPack<T>& a, const SimdPack<T>& b, const SimdPack<T>& c) {
    return hn::MulAdd(a.raw, b.raw, c.raw);
  }
  static Double multiply_add(const Double& a, const Double& b, const Double& c) {
    static_assert(HWY_NATIVE_FMA, "the pair test rounds once");
    return {multiply_add(a.low, b.low, c.low), multiply_add(a.high, b.high, c.high)};
  }
  template <class T>
  static SimdPack<T> min(const SimdPack<T>& a, const SimdPack<T>& b) {
    return hn::Min(a.raw, b.raw);
  }
  template <class T>
  static SimdPack<T> max(const SimdPack<T>& a, const SimdPack<T>& b) {
    return hn::Max(a.raw, b.raw);
  }
  static Float abs(const Float& a) { return hn::Abs(a.raw); }
  static Double abs(const Double& a) { return {hn::Abs(a.low.raw), hn::Abs(a.high.raw)}; }

  static Int numbers() { return hn::Iota(ints, 0); }
  static Mask first(int count) { return numbers() < count; }
  /// AVX2 reads only the sign bits of a mask, except in where(), which must not be given this one.
  static Mask negative(const Int& a) { return HWY_TARGET == HWY_AVX2 ? Mask(hn::MaskFromVec(a.raw)) : a < 0; }
  static Mask both(const Mask& a, const Mask& b) { return Mask(hn::And(a.raw, b.raw)); }
  static Mask unless(const Mask& a, const Mask& b) { return Mask(hn::AndNot(b.raw, a.raw)); }
  static Int where(const Mask& mask, const Int& a, const Int& b) { return hn::IfThenElse(mask.raw, a.raw, b.raw); }

  static Ballot vote(const Mask& mask) { return mask; }
  static Bits set_lanes(const Mask& mask) { return bits_of_mask(ints, mask.raw); }
  static int count(const Ballot& ballot) { return static_cast<int>(hn::CountTrue(ints, ballot.raw)); }
  static bool any(const Mask& mask) { return !hn::AllFalse(ints, mask.raw); }
  static int total(const Int& a) { return Packs<int>::total(a); }
  static unsigned any_bits(const Int& a) { return or_of_lanes(ints, a.raw); }
  static float largest(const Float& a) { return hn::GetLane(hn::MaxOfLanes(floats, a.raw)); }
  static double largest(const Double& a) { return hn::GetLane(hn::MaxOfLanes(doubles, max(a.low, a.high).raw)); }
  static double smallest(const Double& a) { return hn::GetLane(hn::MinOfLanes(doubles, min(a.low, a.high).raw)); }

  template <class T>
  static void compress(const Ballot& ballot, const SimdPack<T>& values, T* to) {
    hn::StoreU(compressed(Tag<T>(), values.raw, hn::RebindMask(Tag<T>(), ballot.raw)), Tag<T>(), to);
  }

  static std::uint16_t* list_bits(std::uint32_t word, int first, std::uint16_t* to) {
    const hn::FixedTag<std::uint16_t, has_mask_registers ? 32 : 8> shorts;
    auto firsts = hn::Set(shorts, static_cast<std::uint16_t>(first));
    if constexpr (has_mask_registers) {
      const std::uint64_t bytes = word;
      const auto mask = hn::LoadMaskBits(shorts, reinterpret_cast<const std::uint8_t*>(&bytes));
      hn::StoreU(compressed(shorts, hn::Add(hn::Iota(shorts, 0), firsts), mask), shorts, to);
      return to + std::popcount(word);
    }
    VICINAL_UNROLL
    for (int k = 0; k < 4; ++k, word >>= 8, firsts = hn::Add(firsts, hn::Set(shorts, 8))) {
      hn::StoreU(hn::Add(hn::Load(shorts, set_bit_table.numbers[word & 255]), firsts), shorts, to);
      to += std::popcount(word & 255);
    }
    return to;
  }

  template <class T>
  static T* list_values(std::uint32_t word, const T* values, T* to) {
    VICINAL_UNROLL_ALL
    for (int first = 0; first < 32; first += width) {
      const std::uint64_t bytes = word >> first & ((1U << width) - 1);
      const auto pack = hn::LoadU(Tag<T>(), values + first);
      const auto* const bits = reinterpret_cast<const std::uint8_t*>(&bytes);
      if constexpr (has_mask_registers) {
        hn::StoreU(compressed(Tag<T>(), pack, hn::LoadMaskBits(Tag<T>(), bits)), Tag<T>(), to);
      } else {
        hn::StoreU(hn::CompressBits(pack, bits), Tag<T>(), to);
      }
      to += std::popcount(bytes);
    }
    return to;
  }

 private:
  static constexpr Tag<int> ints{};
  static constexpr Tag<float> floats{};
  static constexpr Tag<double> doubles{};

  template <class D>
  HWY_INLINE static unsigned or_of_lanes(D /*tag*/, hn::Vec<D> values) {
    if constexpr (hn::MaxLanes(D()) == 1) {
      return hn::GetLane(values);
    } else {
      const hn::Half<D> half;
      return or_of_lanes(half, hn::Or(hn::LowerHalf(half, values), hn::UpperHalf(half, values)));
    }
  }
};

}  // namespace vicinal::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
