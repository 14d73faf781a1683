#pragma once

// Lanes are what works in lock step on one task: a warp on CUDA, a SIMD register on a CPU, and width 1 anywhere else.
// A kernel is written once against this interface, with the same control flow on all lanes.
//
// call(f) returns f(). On a CPU it is a real call, to a function that is compiled for the lanes' instruction set.
// Kernels wrap it around long steps that several of them share, so that those are compiled once. A GPU inlines it.
//
// Threads (those of a warp, else 1) share scratch memory and run ordinary scalar code:
//   thread(), sync()                      this thread's number; a barrier that orders memory among the threads
//   sum, running_sum, least, greatest     over the threads' values
//   broadcast(value)                      thread 0's
//   any_thread, tally                     over the threads' flags
//   fold(value, add)                      adds up the threads' values of any type, for thread 0
//   from_thread(value, other)             the value of any type that thread `other` holds
//   flagged(flag), equal_to(value)        a bit for each thread that raised the flag, or that holds the same value
//   tally_equal<KeyBits>(value)           the tally of the threads that hold the same value, which is below 2^KeyBits
//   Bits                                  an unsigned integer with a bit for each thread, or for each lane of a pack
//   Part, Half                            a share of the threads; it has only thread(), part(), sum, fold and tally
//   list_bits(word, first, to)            on one thread only: appends first + k for each set bit k; may write 32
//   list_values(word, values, to)         the same for values[k], which have 32 bits
//   shift_in(word, value, count)          on a warp only: shifts the top bits of `value` into `word` from below
//
// Packs (Float, Double, Int, Mask) hold `width` elements and have the usual operators:
//   load(p + at)                          the pack that each_pack or a Walk announced with `at`
//   numbers()                             0, 1, 2 and so on
//   look_up(table, size, index)           for each lane, a float of a table that is padded to whole packs
//   widen(bits), join(low, high)          a Double, from the bits of floats, or from its two words
//   gather(records, index)                for each lane, the four words of a 16-byte record
//   load_records(records + at)            the same for the records of a pack that lie side by side
//   permute(pack, index)                  on a warp only: for each lane, the lane that `index` names
//   vote(mask), count(ballot)             which lanes are set, and how many
//   set_lanes(mask)                       a bit for each lane that is set
//   any_bits(pack)                        the bits that any lane of an Int has
//   smallest(pack), largest(pack)         over the lanes of a pack without NaN, whose negative lanes are all equal
//   compress(ballot, pack, to)            stores the set lanes side by side in scratch; may overwrite `width` elements
//   Packs<R>                              one register of floats or doubles, for arithmetic alone; see ScalarPacks
//   stream(to, from, n)                   see can_stream
//   Walk                                  a resumable loop over the elements of up to warp_threads index ranges

#include <cstdint>
#include <type_traits>

#include <vicinal/core/hardware/arithmetic.hpp>
#include <vicinal/core/hardware/lanes_portable.hpp>
#include <vicinal/core/hardware/memory_hints.hpp>
#include <vicinal/core/hardware/tuning.hpp>

#if defined(__CUDA_ARCH__) || defined(VICINAL_EMULATED_WARP)
#define VICINAL_HAS_WARP_LANES
#include <vicinal/core/hardware/lanes_warp.hpp>
#endif

namespace vicinal::detail {

/// Lets the host work out the size of a warp's scratch.
struct WarpShape {
  static constexpr int threads = warp_threads;
  static constexpr int width = warp_threads;
  using Bits = WarpBits;
  template <class R>
  using Packs = ScalarPacks<R>;
};

/// Whether lanes have stream(), which copies n words past the caches, and so spares a CPU from reading the lines that
/// it is about to overwrite. The words fill at least a pack, and `from` lies as far into a cache line as `to` does.
/// Other threads may see them only after finish_streams().
template <class Lanes>
inline constexpr bool can_stream = requires { requires Lanes::streams; };

/// Calls f(k) for k = first, first + Step, and so on below n. A known bound on n can save the loop.
template <int Step, int Most, class F>
VICINAL_INLINE void each_step(int first, int n, const F& f) {
  if constexpr (Most <= Step) {
    if (first < n) f(first);
  } else {
    VICINAL_ROLLED
    for (int k = first; k < n; k += Step) f(k);
  }
}

/// Calls f(k) for each k in [0, n), spread over the threads.
template <class Lanes, int Most = INT32_MAX, class F>
VICINAL_INLINE void each(int n, const F& f) {
  each_step<Lanes::threads, Most>(Lanes::thread(), n, f);
}

/// The same for an f with atomics. If the threads of a warp can leave a loop with atomics at different times, nvcc no
/// longer counts on their meeting again. It then guards every vote and branch of the kernel against divergence, which
/// adds a third to its instructions.
template <class Lanes, class F>
VICINAL_INLINE void each_in_step(int n, const F& f) {
  VICINAL_ROLLED
  for (int first = 0; first < n; first += Lanes::threads) {
    if (first + Lanes::thread() < n) f(first + Lanes::thread());
    Lanes::sync();
  }
}

/// Calls f(k) for each k in [0, n), each on all threads of one Part.
template <class Part, int Most = INT32_MAX, class F>
VICINAL_INLINE void each_on_part(int n, const F& f) {
  each_step<Part::parts, Most>(Part::part(), n, f);
}

/// Calls use(k, fetch(k)) for each k in [0, n), spread over the threads. A GPU does not run ahead by itself, so there
/// each thread fetches several values before it uses one. Past the end it fetches the last again, since a branch would
/// make each fetch wait for the one before.
template <class Lanes, int Together = (Lanes::threads == warp_threads ? 3 : 4), class Fetch, class Use>
VICINAL_INLINE void each_fetched(int n, const Fetch& fetch, const Use& use) {
  if constexpr (Lanes::threads == 1) {
    for (int k = 0; k < n; ++k) use(k, fetch(k));
  } else {
    VICINAL_ROLLED
    for (int k = Lanes::thread(); k < n; k += Together * Lanes::threads) {
      std::remove_cvref_t<decltype(fetch(0))> values[Together];
      VICINAL_UNROLL
      for (int u = 0; u < Together; ++u) values[u] = fetch(Kokkos::min(k + u * Lanes::threads, n - 1));
      VICINAL_UNROLL
      for (int u = 0; u < Together; ++u) {
        if (u == 0 || k + u * Lanes::threads < n) use(k + u * Lanes::threads, values[u]);
      }
    }
  }
}

/// Calls f(at) for each pack of an array of n elements, which is padded to whole packs.
template <class Lanes, class F>
VICINAL_INLINE void each_pack(int n, const F& f) {
  VICINAL_ROLLED
  for (int base = 0; base < n; base += Lanes::width) f(base + Lanes::thread());
}

/// Two parts of a kernel's scratch that are never in use at the same time. They share a GPU's scarce fast memory.
template <class Lanes, class First, class Second, bool Shared = (Lanes::threads > 1)>
struct Overlay {
  union {
    First first;
    Second second;
  };
};

template <class Lanes, class First, class Second>
struct Overlay<Lanes, First, Second, false> {
  First first;
  Second second;
};

}  // namespace vicinal::detail
