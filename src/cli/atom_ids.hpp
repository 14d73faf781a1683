#pragma once

#include <cstdint>

#include <vicinal/io/frame.hpp>

// For --ids, which names atoms as the file does.
namespace vicinal::cli {

/// Throws unless each atom has an id of its own.
void check_ids(const io::Frame& frame);

/// Puts the atoms in the order of their ids, so that pairs listed by index are in that order too, and a half list keeps
/// the lower id first.
void sort_by_id(io::Frame& frame);

/// The id of an atom of the sorted frame after --replicate. As in LAMMPS, each copy continues past the highest id.
std::int64_t id_of_copy(const io::Frame& frame, std::int64_t index);

}  // namespace vicinal::cli
