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

/// The atoms of the ranks before `rank`.
std::int64_t atoms_before(int rank, const Processes& processes, std::int64_t atoms) {
  return atoms / processes.size() * rank + std::min<std::int64_t>(rank, atoms % processes.size());
}

}  // namespace

Share::Share(const io::Frame& frame)
    : positions_(&frame.positions),
      original_(outline_of(frame)),
      whole_(original_),
      runs_{{0, whole_.atoms}},
      size_(whole_.atoms) {}

Share::Share(const Processes& processes, io::Frame& frame, const Repeats& copies)
    : positions_(&frame.positions), copies_(copies) {
  if (processes.leads()) original_ = outline_of(frame);
  processes.broadcast(original_);
  whole_ = original_;
  const bool repeats = copies != Repeats{1, 1, 1};
  if (repeats) processes.together([&] { repeat(processes); });

  const auto part = [&](int rank) {
    return Run{atoms_before(rank, processes, whole_.atoms), atoms_before(rank + 1, processes, whole_.atoms)};
  };
  const Run mine = part(processes.rank());
  size_ = mine.end - mine.begin;
  processes.together([&] {
    if (size_ > 0) add_runs({0, 0, 0}, copies, 0, mine);
    std::ranges::sort(runs_, {}, &Run::begin);
    frame.positions.reserve(repeats ? original_.atoms : size_);
  });

  if (repeats) {
    processes.broadcast_items(frame.positions);
  } else if (processes.leads()) {
    for (int rank = 1; rank < processes.size(); ++rank) {
      const Run theirs = part(rank);
      processes.send(std::span<const Position>(frame.positions).subspan(theirs.begin, theirs.end - theirs.begin), rank);
    }
  } else {
    processes.receive(frame.positions, 0);
    first_position_ = mine.begin;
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

// Halving the longest side again and again puts the atoms in an order in which any stretch is compact. The block of
// copies at `corner` begins at the place `first` of that order.
void Share::add_runs(const Repeats& corner, const Repeats& sides, std::int64_t first, const Run& wanted) {
  const std::int64_t n = original_.atoms, atoms = n * sides[0] * sides[1] * sides[2];
  const std::int64_t from = std::max(wanted.begin - first, std::int64_t{0}), to = std::min(wanted.end - first, atoms);
  if (from >= to) return;
  const auto first_id = [&](std::int64_t a, std::int64_t b) {
    return ((a * copies_[1] + b) * copies_[2] + corner[2]) * n;
  };
  if (atoms == n) {
    runs_.push_back({first_id(corner[0], corner[1]) + from, first_id(corner[0], corner[1]) + to});
  } else if (to - from == atoms) {
    for (std::int64_t a = corner[0]; a < corner[0] + sides[0]; ++a) {
      for (std::int64_t b = corner[1]; b < corner[1] + sides[1]; ++b) {
        if (runs_.empty() || runs_.back().end != first_id(a, b)) runs_.push_back({first_id(a, b), first_id(a, b)});
        runs_.back().end += sides[2] * n;
      }
    }
  } else {
    const auto axis = std::ranges::max_element(sides) - sides.begin();
    Repeats lower = sides, upper = sides, upper_corner = corner;
    lower[axis] /= 2;
    upper[axis] -= lower[axis];
    upper_corner[axis] += lower[axis];
    add_runs(corner, lower, first, wanted);
    add_runs(upper_corner, upper, first + atoms / sides[axis] * lower[axis], wanted);
  }
}

std::int64_t Share::id(std::int64_t index) const {
  for (const Run& run : runs_) {
    if (index < run.end - run.begin) return run.begin + index;
    index -= run.end - run.begin;
  }
  return -1;
}

Position Share::position(std::int64_t atom) const {
  if (atom < original_.atoms) return (*positions_)[atom - first_position_];
  const std::int64_t copy = atom / original_.atoms;
  const std::int64_t steps[3] = {copy / copies_[2] / copies_[1], copy / copies_[2] % copies_[1], copy % copies_[2]};
  Position x = (*positions_)[atom % original_.atoms];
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
