#pragma once

#include <cstdint>

#include <vicinal/io/frame.hpp>
#include <vicinal/neighbors/lists.hpp>

#include "backend.hpp"
#include "limits.hpp"

namespace vicinal::cli {

/// The vectors from each atom to its neighbours: for atom i, those from offsets(i) up to offsets(i + 1).
template <class Exec>
struct Bonds {
  ViewOn<Exec, std::int64_t*> offsets;
  ViewOn<Exec, double* [3]> vectors;
};

/// Those shorter than the cutoff, of the frame that the device has loaded. Throws if they would not fit in memory.
template <class Exec>
Bonds<Exec> bonds_within(const Backend<Exec, double>& device, const Outline& frame, double cutoff,
                         const Processes& processes) {
  const auto check_fit = [&](double pairs) {
    constexpr std::int64_t bytes_per_pair = sizeof(int) + 4 * sizeof(double);  // With a weight for the harmonics.
    // Asking the system for its memory takes longer than searching a small frame.
    if (pairs > 1e6) check_list_fits(pairs, bytes_per_pair, free_memory<Exec>(processes), processes);
  };
  const auto search = [&](const auto& output) {
    device.plan()(device.exec(), device.points(), frame.cell, RadiusOptions{cutoff}, output);
    device.plan().status().check(device.exec());
  };

  check_fit(fewest_pairs(frame, cutoff));
  Bonds<Exec> bonds;
  device.allocate(bonds.offsets, frame.atoms + 1);
  const auto total = Kokkos::subview(bonds.offsets, frame.atoms);
  search(NeighborCounts{.total = total});
  const std::int64_t pairs = device.on_host(total)();
  check_fit(static_cast<double>(pairs));

  ViewOn<Exec, int*> neighbors;
  device.allocate(neighbors, pairs);
  device.allocate(bonds.vectors, pairs);
  search(CsrList{bonds.offsets, neighbors, {}, {}, bonds.vectors});
  return bonds;
}

}  // namespace vicinal::cli
