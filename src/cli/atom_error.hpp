#pragma once

#include <cstdint>
#include <string>

#include <vicinal/core/status.hpp>

namespace vicinal::cli {

/// A fault in a frame's atoms. Of several on different ranks, that of the first atom is reported, as by one process.
class AtomError : public Error {
 public:
  AtomError(std::int64_t atom, const std::string& message) : Error(message), atom_(atom) {}

  /// `atom` is the fault's offender as an index of the whole frame, or -1 if that is not known.
  AtomError(std::int64_t atom, const DeviceFault& fault)
      : AtomError(atom, !fault.report().has(Fault::coordinate_out_of_range)
                            ? fault.what()
                            : (atom < 0 ? "an atom" : detail::concatenate("atom ", atom, " (from 0)")) +
                                  " lies too far from the periodic cell, or past 1e150; wrap it") {}

  std::int64_t atom() const { return atom_; }

 private:
  std::int64_t atom_;
};

}  // namespace vicinal::cli
