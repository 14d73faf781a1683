#include "limits.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <numbers>
#include <string>

#include <vicinal/core/detail/host_memory.hpp>
#include <vicinal/core/error.hpp>

namespace vicinal::cli {
namespace {

constexpr double bytes_per_atom = 24 + 24 + 64 + 16;  // The positions, their copy, the plan, and the arrays by row.
constexpr double bytes_per_rank_point = 2 * bytes_per_atom;  // Also its id, its image and the message buffers.

/// How many more atoms fit on this rank.
double room_for_atoms(const Processes& processes) {
  return std::floor(static_cast<double>(available_memory(processes)) /
                    (processes.uses_mpi() ? bytes_per_rank_point : bytes_per_atom));
}

}  // namespace

void check_positive(const char* option, double value) {
  if (!(value > 0) || std::isinf(value)) detail::refuse(option, " is ", value, ", but must be positive and finite");
}

void check_reach(const SearchArguments& arguments) {
  if (!arguments.k || arguments.cutoff != HUGE_VAL) check_positive("--cutoff", arguments.cutoff);
}

std::int64_t available_memory(const Processes& processes) {
  return detail::available_host_memory() / processes.size_on_node();
}

// Put a ball with the cutoff as its diameter around each atom. Only neighbours overlap, and by the Cauchy-Schwarz
// inequality n balls of volume v within a volume V overlap at least n^2 v / V times, each with itself included.
double fewest_pairs(const Outline& frame, double cutoff) {
  if (frame.atoms == 0) return 0;
  const Position &low = frame.low, &high = frame.high;
  const double diameter = std::hypot(high[0] - low[0], high[1] - low[1], high[2] - low[2]);
  double filled = std::numbers::pi / 6;
  for (int axis = 0; axis < 3; ++axis) {
    const double* const v = frame.cell.vectors[axis];
    filled *= cutoff / (frame.cell.periodic[axis] ? std::hypot(v[0], v[1], v[2]) : diameter + cutoff);
  }
  // The pairs without a shift alone bound a droplet in a large box better.
  double in_open_space = std::numbers::pi / 6;
  for (int a = 0; a < 3; ++a) in_open_space *= cutoff / (high[a] - low[a] + cutoff);
  filled = std::max(filled, in_open_space);

  const auto atoms = static_cast<double>(frame.atoms);
  return atoms * (atoms * filled - 1);
}

void check_list_fits(double pairs, std::int64_t bytes_per_pair, std::int64_t memory, const Processes& processes,
                     const char* remedy) {
  const double bytes = pairs * static_cast<double>(bytes_per_pair);
  if (bytes <= static_cast<double>(memory)) return;
  detail::refuse(std::setprecision(3), "there are at least ", pairs, " pairs",
                 processes.size() > 1 ? " on one rank" : "", ", which need ", bytes / 1e9,
                 " GB, but the memory limit is ", static_cast<double>(memory) / 1e9, " GB; ", remedy);
}

void check_atoms_fit(double atoms, const Processes& processes) {
  const double most = std::min(0x1p30, room_for_atoms(processes)) * processes.size();
  if (atoms <= most) return;
  detail::refuse(std::setprecision(12), "--replicate makes ", atoms, " atoms, but the limit on ",
                 processes.size() > 1 ? detail::concatenate("these ", processes.size(), " ranks") : "this machine",
                 " is ", most);
}

void check_ghosts_fit(std::int64_t points, std::int64_t allocated, const Processes& processes) {
  const double most = std::min(0x1p30, static_cast<double>(allocated) + room_for_atoms(processes));
  if (static_cast<double>(points) <= most) return;
  detail::refuse(std::setprecision(12), "one rank needs ", points, " atoms and ghosts, but its memory limit is ", most,
                 " of them; check that the cutoff is in the file's unit, or use more nodes");
}

}  // namespace vicinal::cli
