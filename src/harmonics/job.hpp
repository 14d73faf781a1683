#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/status.hpp>
#include <vicinal/harmonics/options.hpp>

// A call as its kernels see it. An entry is one vector. Entries come in lines: a padded list has a line for each row,
// and a packed list is a single line. An entry is live unless it is padding or lies past the count. A slot is the
// position of a harmonic (l, m) among those of one entry.
namespace vicinal::detail::harmonics {

/// A caller's array, indexed by line, entry and up to three inner axes. Strides count elements.
struct Field {
  void* data = nullptr;
  std::int64_t line = 0, entry = 0;
  std::int64_t inner[3] = {};  ///< Of the axes after the entries.

  VICINAL_INLINE bool given() const { return data != nullptr; }

  template <class T>
  VICINAL_INLINE T* at(std::int64_t in_line, std::int64_t place) const {
    return static_cast<T*>(data) + in_line * line + place * entry;
  }
};

/// The entries [first, end) of a line, of which those before `live` are live. It is `broken` if a bad count, length or
/// offset leaves that unknown. All its entries then count as live, and their results are NaN.
struct Span {
  std::int64_t line, first, end, live;
  bool broken;
};

/// A part of a span whose directions are in scratch memory together. Its first `live` entries are live.
struct Batch {
  std::int64_t line, first;
  int size, live;
  bool broken;

  template <class T>
  VICINAL_INLINE T* in(const Field& field, int point = 0) const {
    return field.at<T>(line, first + point);
  }
};

/// How the work is divided. See tiling.hpp.
struct Tiling {
  int pitch = 0;  ///< Numbers in the table for each point.
  int tile = 0;   ///< Points in the table at a time.
  int batch = 0;
  int task = 0;  ///< The entries of a task, or for a sum its rows.
};

struct Job {
  int l_max = 0;
  HarmonicsOptions options;
  bool wide = false;  ///< Whether the arrays hold double.
  Field vectors;
  std::int64_t lines = 0, length = 0;
  std::int64_t rows = 0;  ///< Of a sum.
  std::int64_t host_count = -1;
  Strided count, offsets, lengths;
  Status status;
  Tiling tiling;

  VICINAL_INLINE int slots() const { return harmonic_count(l_max); }
  VICINAL_INLINE bool racah() const { return options.normalization == HarmonicsNormalization::norm; }

  VICINAL_INLINE void report(Fault fault, std::int64_t offender) const {
    if (status) status.record_offender(fault, offender);
  }

  /// A whole line, whose live entries are given by the lengths or the count.
  VICINAL_INLINE Span counted(std::int64_t line) const {
    if (lengths.given()) return checked(line, lengths.integer(line), Fault::bad_row_length, line);
    if (count.given()) return checked(line, count.integer(), Fault::bad_count, 0);
    return {line, 0, length, host_count < 0 ? length : host_count, false};
  }

  /// As counted(), but without a count the last offset says how many entries are live.
  VICINAL_INLINE Span whole(std::int64_t line) const {
    if (count.given() || host_count >= 0 || !offsets.given()) return counted(line);
    return checked(line, offsets.integer(rows), Fault::bad_segment, rows > 0 ? rows - 1 : 0);
  }

  /// A row of a sum. If its offsets are bad, it is clamped to the line and marked as broken.
  VICINAL_INLINE Span row(std::int64_t number) const {
    if (!offsets.given()) return counted(number);
    const std::int64_t first = offsets.integer(number), end = offsets.integer(number + 1);
    const Span all = counted(0);
    const bool bad = first < 0 || first > end || end > all.live;
    if (!bad && !all.broken) return {0, first, end, end, false};
    if (bad) report(Fault::bad_segment, number);
    const std::int64_t one = within(first), other = within(end), last = Kokkos::max(one, other);
    return {0, Kokkos::min(one, other), last, last, true};
  }

  /// Calls f(batch) for each batch of a span.
  template <class F>
  VICINAL_INLINE void each_batch(const Span& span, const F& f) const {
    for (std::int64_t first = span.first; first < span.end; first += tiling.batch) {
      const std::int64_t size = Kokkos::min(span.end - first, std::int64_t{tiling.batch});
      const std::int64_t live = Kokkos::max(std::int64_t{0}, Kokkos::min(span.live - first, size));
      f(Batch{span.line, first, static_cast<int>(size), static_cast<int>(live), span.broken});
    }
  }

  /// How many tasks cover all entries, each within one line.
  std::int64_t entry_tasks() const { return lines * blocks_of(length, tiling.task); }

  VICINAL_INLINE Span entries_of(std::int64_t task) const {
    std::int64_t line = 0;
    if (lines > 1) {
      const std::int64_t tasks_per_line = blocks_of(length, tiling.task);
      line = task / tasks_per_line;
      task -= line * tasks_per_line;
    }
    Span span = whole(line);
    span.first = task * tiling.task;
    span.end = Kokkos::min(length, span.first + tiling.task);
    return span;
  }

  std::int64_t row_tasks() const { return blocks_of(rows, tiling.task); }

  /// Calls f(number, span) for each row of a task.
  template <class F>
  VICINAL_INLINE void each_row(std::int64_t task, const F& f) const {
    const std::int64_t end = Kokkos::min(rows, (task + 1) * tiling.task);
    for (std::int64_t number = task * tiling.task; number < end; ++number) f(number, row(number));
  }

 private:
  VICINAL_INLINE std::int64_t within(std::int64_t place) const { return place < 0 ? 0 : Kokkos::min(place, length); }

  VICINAL_INLINE Span checked(std::int64_t line, std::int64_t live, Fault fault, std::int64_t offender) const {
    if (live >= 0 && live <= length) return {line, 0, length, live, false};
    report(fault, offender);
    return {line, 0, length, length, true};
  }
};

template <class T>
inline constexpr T not_a_number = Kokkos::Experimental::quiet_NaN_v<T>;

}  // namespace vicinal::detail::harmonics
