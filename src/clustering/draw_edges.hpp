#pragma once

#include <cstdint>

#include <vicinal/core/detail/scan.hpp>
#include <vicinal/core/status.hpp>

#include "../core/hardware/walk_tuning.hpp"
#include "draws.hpp"

// Draws edges without replacement from rows of a CSR list. A thread for each start checks its row and works out the
// size of its sample, and a scan turns the sizes into places in the output. A thread for each start then draws the
// sample, with no memory but its own part of the output. Its random numbers are a function of the seed and of the
// start's number, so no result depends on the threads.
namespace vicinal::detail {

/// The arguments of all kernels, and the Sequence for the scan.
struct EdgeSamples {
  using Value = std::int64_t;

  std::int64_t* places;  ///< (starts + 1): first the size of each sample, and then where it begins.
  Strided row_offsets, starts, edges;
  std::int64_t rows, samples;
  std::int64_t room;  ///< Of `edges`. A run that only counts has no limit.
  Status status;

  VICINAL_INLINE std::int64_t size() const { return samples; }
  VICINAL_INLINE Value read(std::int64_t sample) const { return places[sample]; }
  VICINAL_INLINE void write(std::int64_t sample, Value sum) const { places[sample] = sum; }

  VICINAL_INLINE std::int64_t stored_before(std::int64_t sample) const { return Kokkos::min(places[sample], room); }

  /// Records a fault unless an output can hold the value.
  VICINAL_INLINE bool check_fit(const Strided& output, std::int64_t value) const {
    if (value <= INT32_MAX || !output.given() || output.wide()) return true;
    status.record_need(Fault::integer_overflow, value);
    return false;
  }
};

struct SizeEdgeSamples : EdgeSamples {
  std::int64_t count;  ///< INT64_MAX if the caller gave a ratio.
  double ratio;        ///< 1 if the caller gave a count.

  VICINAL_INLINE void operator()(std::int64_t sample) const {
    const auto degree = static_cast<double>(checked_degree(sample));
    places[sample] = Kokkos::min(count, static_cast<std::int64_t>(Kokkos::ceil(ratio * degree)));
  }

 private:
  /// 0 after a fault.
  VICINAL_INLINE std::int64_t checked_degree(std::int64_t sample) const {
    const std::int64_t row = starts.integer(sample);
    if (row < 0 || row >= rows) {
      status.record_offender(Fault::bad_start, sample);
      return 0;
    }
    const std::int64_t first = row_offsets.integer(row), end = row_offsets.integer(row + 1);
    if (first < 0 || end < first || end - first > INT32_MAX) {
      status.record_offender(Fault::bad_row_length, row);
      return 0;
    }
    return first == end || check_fit(edges, end - 1) ? end - first : 0;
  }
};

/// One sample of `wanted` of the edges [first, first + degree). Both methods make all subsets equally likely.
struct EdgeDraw {
  const Strided& edges;
  std::int64_t place, wanted, first, degree;
  std::uint64_t key;

  /// Selection sampling: takes each edge in turn, with the probability (still wanted) / (still left). It stores every
  /// edge and advances only past those taken, since a CPU could not predict a branch.
  VICINAL_INLINE void by_selection() const {
    for (std::int64_t k = 0, taken = 0; taken < wanted; ++k) {
      edges.set_integer(place + taken, first + k);
      taken += scale_below(random_bits(key, k), degree - k) < wanted - taken ? 1 : 0;
    }
  }

  /// For a small share of a row: draws any edge, and again if it has that one already. The output is the hash table
  /// that finds those. Each edge probes it in a random order of its own, so filling it takes about ln(wanted) probes an
  /// edge.
  VICINAL_INLINE void by_rejection() const {
    for (std::int64_t slot = 0; slot < wanted; ++slot) edges.set_integer(place + slot, -1);
    for (std::int64_t trial = 0, taken = 0; taken < wanted; ++trial) {
      const std::int64_t edge = first + scale_below(random_bits(key, trial), degree);
      const std::uint64_t order = key + edge;
      std::int64_t slot = 0, held = 0, probe = 0;
      do {
        slot = place + scale_below(random_bits(~order, probe++), wanted);
        held = edges.integer(slot);
      } while (held != -1 && held != edge);
      edges.set_integer(slot, edge);
      taken += held == -1 ? 1 : 0;
    }
  }
};

struct DrawEdgeSamples : EdgeSamples {
  GivenSeed seed;

  VICINAL_INLINE void operator()(std::int64_t sample) const {
    const std::int64_t place = stored_before(sample), wanted = stored_before(sample + 1) - place;
    if (wanted == 0) return;
    const std::int64_t row = starts.integer(sample), first = row_offsets.integer(row);
    const EdgeDraw draw{edges, place, wanted, first, row_offsets.integer(row + 1) - first, random_bits(seed(), sample)};
    if (draw.degree <= walk_tuning::selection_span * wanted) {
      draw.by_selection();
    } else {
      draw.by_rejection();
    }
  }
};

struct PadEdgeSamples : EdgeSamples {
  VICINAL_INLINE void operator()(std::int64_t place) const {
    if (place >= places[samples]) edges.set_integer(place, -1);
  }
};

/// Item 0 is the end of the last sample, which is all that `total` needs.
struct WriteEdgeSampleOffsets : EdgeSamples {
  Strided offsets, total;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const std::int64_t stored = stored_before(samples);
    if (offsets.given())
      offsets.set_integer(samples - item, check_fit(offsets, stored) ? stored_before(samples - item) : 0);
    if (item != 0) return;
    if (total.given()) total.set_integer(0, check_fit(total, stored) ? stored : 0);
    if (places[samples] > room) status.record_need(Fault::list_overflow, places[samples]);
  }
};

}  // namespace vicinal::detail
