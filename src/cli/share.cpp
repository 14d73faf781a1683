#include "share.hpp"

#include <algorithm>

#include <vicinal/core/error.hpp>

#include "limits.hpp"

namespace vicinal::cli {
namespace {

Outline outline_of(const io::Frame& frame) {
  Outline outline = {.cell = frame.cell, .atoms = std::ssize(frame.positions)};
  if (outline.atoms > 0) outline.low = outline.high = frame.positions[0];
  for (const Position& x : frame.positions) {
    for (int a = 0; a < 3; ++a) {
      outline.low[a] = std::min(outline.low[a], x[a]);
      outline.high[a] = std::max(outline.high[a], x[a]);
    }
  }
  return outline;
}

}  // namespace

Share::Share(const Processes& processes, io::Frame& frame, const Repeats& copies)
    : positions_(frame.positions), copies_(copies) {
  if (processes.leads()) original_ = outline_of(frame);
  processes.broadcast(original_);
  whole_ = original_;
  const bool repeats = copies != Repeats{1, 1, 1};
  if (repeats) processes.together([&] { repeat(processes); });

  const auto first_of = [&](std::int64_t rank) {
    return whole_.atoms / processes.size() * rank + std::min(rank, whole_.atoms % processes.size());
  };
  first_ = first_of(processes.rank());
  size_ = first_of(processes.rank() + 1) - first_;
  processes.together([&] { frame.positions.reserve(repeats ? original_.atoms : size_); });

  if (repeats) {
    processes.broadcast_items(frame.positions);
  } else if (processes.leads()) {
    for (int rank = 1; rank < processes.size(); ++rank) {
      processes.send(std::span(positions_).subspan(first_of(rank), first_of(rank + 1) - first_of(rank)), rank);
    }
  } else {
    processes.receive(frame.positions, 0);
    first_position_ = first_;
  }
}

void Share::repeat(const Processes& processes) {
  auto atoms = static_cast<double>(original_.atoms);
  for (int axis = 0; axis < 3; ++axis) {
    if (copies_[axis] == 1) continue;
    if (!original_.cell.periodic[axis]) {
      detail::refuse("--replicate asks for ", copies_[axis], " copies along ", "abc"[axis],
                     ", but that axis is not periodic; use 1 for it");
    }
    const auto copies = static_cast<double>(copies_[axis]);
    atoms *= copies;
    for (int a = 0; a < 3; ++a) {
      const double part = original_.cell.vectors[axis][a];
      (part < 0 ? whole_.low : whole_.high)[a] += (copies - 1) * part;
      whole_.cell.vectors[axis][a] = part * copies;
    }
  }
  check_atoms_fit(atoms, processes);
  whole_.atoms = original_.atoms * copies_[0] * copies_[1] * copies_[2];
}

Position Share::position(std::int64_t atom) const {
  if (atom < original_.atoms) return positions_[atom - first_position_];
  const std::int64_t copy = atom / original_.atoms;
  const std::int64_t steps[3] = {copy / copies_[2] / copies_[1], copy / copies_[2] % copies_[1], copy % copies_[2]};
  Position x = positions_[atom % original_.atoms];
  for (int a = 0; a < 3; ++a) {
    double offset = 0;
    for (int axis = 0; axis < 3; ++axis) {
      offset += steps[axis] > 0 ? static_cast<double>(steps[axis]) * original_.cell.vectors[axis][a] : 0;
    }
    x[a] += offset;
  }
  return x;
}

}  // namespace vicinal::cli
