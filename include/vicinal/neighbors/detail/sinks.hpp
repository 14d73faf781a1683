#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <vicinal/core/detail/add_to.hpp>
#include <vicinal/core/hardware/lanes.hpp>
#include <vicinal/neighbors/detail/pair_batch.hpp>

// A Sink holds the user's functions. The traversal and the walk feed it alike. It has
//   Slot                           plain bytes in which a row's sum waits between pieces of the row
//   start(slot), finish(slot, i)   on one thread, around a row
//   add<Lanes>(slot, i, pairs, live)
//       On all lanes, for one row on these Lanes or one on each Part. A Part that is not live has no pairs, and leaves
//       the slot alone. pairs.each(f) calls f(j, vector, square, entry) for this thread's share of at most 1,024 pairs.
//       On one thread, pairs.fill(batch) puts them all in a PairBatch.
//   skip(i)                        on one thread, for a row of the output that is not live
namespace vicinal::detail {

using PublicVector = Kokkos::Array<double, 3>;

inline constexpr std::size_t largest_sum = 256;

/// Whether a user's function wants the number of a Verlet list's entry after these arguments.
template <class Function, class... Arguments>
inline constexpr bool takes_entry = !std::is_invocable_v<const Function&, const Arguments&...> &&
                                    std::is_invocable_v<const Function&, const Arguments&..., std::int64_t>;

/// Calls function(arguments...), with the entry last if it takes one.
template <class Function, class... Arguments>
VICINAL_INLINE auto call_for_entry(const Function& function, [[maybe_unused]] std::int64_t entry,
                                   const Arguments&... arguments) {
  if constexpr (takes_entry<Function, Arguments...>) {
    return function(arguments..., entry);
  } else {
    return function(arguments...);
  }
}

template <class Function>
struct EachSink {
  struct Slot {};
  Function function;

  VICINAL_INLINE void start(Slot& /*slot*/) const {}
  VICINAL_INLINE void finish(const Slot& /*slot*/, int /*i*/) const {}
  VICINAL_INLINE void skip(std::int64_t /*i*/) const {}

  template <class Lanes, class RowPairs>
  VICINAL_INLINE void add(Slot& /*slot*/, int i, const RowPairs& pairs, bool /*live*/ = true) const {
    pairs.each([&](int j, const PublicVector& vector, double square, std::int64_t entry)
                   VICINAL_HOT { call_for_entry(function, entry, i, j, vector, square); });
  }
};

template <class Value, class Term, class Store>
struct SumSink {
  // Bytes, because shared memory cannot hold a type with initialisers.
  struct Slot {
    alignas(Value) unsigned char bytes[sizeof(Value)];
  };
  Term term;
  Store store;

  VICINAL_INLINE void start(Slot& slot) const { write(slot, Value{}); }
  VICINAL_INLINE void finish(const Slot& slot, int i) const { store(i, read(slot)); }
  VICINAL_INLINE void skip(std::int64_t i) const { store(static_cast<int>(i), Value{}); }

  template <class Lanes, class RowPairs>
  VICINAL_INLINE void add(Slot& slot, int i, const RowPairs& pairs, bool live = true) const {
    Value sum{};
    pairs.each([&](int j, const auto& vector, auto square, std::int64_t entry)
                   VICINAL_HOT { add_to<Value>(sum, call_for_entry(term, entry, i, j, vector, square)); });
    Lanes::fold(sum, [](Value& a, const Value& b) { add_to(a, b); });
    if (Lanes::thread() != 0 || !live) return;
    add_to(sum, read(slot));
    write(slot, sum);
  }

  VICINAL_INLINE static Value read(const Slot& slot) {
    Value value;
    std::memcpy(static_cast<void*>(&value), &slot, sizeof(Value));
    return value;
  }

 private:
  VICINAL_INLINE static void write(Slot& slot, const Value& value) { std::memcpy(&slot, &value, sizeof(Value)); }
};

/// Fills a batch from pairs that come one at a time.
template <class RowPairs>
VICINAL_INLINE void fill_in_turn(PairBatch<double>& batch, const RowPairs& pairs) {
  int size = 0;
  pairs.each([&](int j, const PublicVector& vector, double square, std::int64_t /*entry*/)
                 VICINAL_HOT { batch.set(size++, j, vector, square); });
  batch.take_first(size);
}

/// Any Sink, called through pointers for a whole row at a time. So on a CPU the search stays in the library, where the
/// user's compiler flags change neither its speed nor its pairs.
class HostSink {
 public:
  struct Slot {
    alignas(32) unsigned char bytes[largest_sum];
  };

  template <class Sink>
  explicit HostSink(const Sink* sink)
      : sink_(sink),
        start_([](const void* s, void* slot) { as<Sink>(s).start(slot_of<Sink>(slot)); }),
        add_([](const void* s, void* slot, int i, const PairBatch<double>& batch) {
          as<Sink>(s).template add<OneThread>(slot_of<Sink>(slot), i, batch);
        }),
        finish_([](const void* s, void* slot, int i) { as<Sink>(s).finish(slot_of<Sink>(slot), i); }),
        skip_([](const void* s, std::int64_t i) { as<Sink>(s).skip(i); }) {}

  VICINAL_INLINE void start(Slot& slot) const { start_(sink_, &slot); }
  VICINAL_INLINE void finish(Slot& slot, int i) const { finish_(sink_, &slot, i); }
  VICINAL_INLINE void skip(std::int64_t i) const { skip_(sink_, i); }

  template <class Lanes, class RowPairs>
  VICINAL_INLINE void add(Slot& slot, int i, const RowPairs& pairs, bool /*live*/ = true) const {
    PairBatch<double> batch;
    pairs.fill(batch);
    add_(sink_, &slot, i, batch);
  }

 private:
  template <class Sink>
  static const Sink& as(const void* sink) {
    return *static_cast<const Sink*>(sink);
  }
  template <class Sink>
  static typename Sink::Slot& slot_of(void* slot) {
    return *static_cast<typename Sink::Slot*>(slot);
  }

  const void* sink_;
  void (*start_)(const void*, void*);
  void (*add_)(const void*, void*, int, const PairBatch<double>&);
  void (*finish_)(const void*, void*, int);
  void (*skip_)(const void*, std::int64_t);
};

}  // namespace vicinal::detail
