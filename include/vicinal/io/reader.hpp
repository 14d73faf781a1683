#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <vicinal/core/error.hpp>
#include <vicinal/io/frame.hpp>
#include <vicinal/io/options.hpp>

namespace vicinal::io {

/// A file that cannot be read. The message is "PATH:LINE: cause", or "PATH: cause" where no line is at fault.
class FileError : public Error {
 public:
  /// `line` is 0 if the cause lies in no one line.
  FileError(std::filesystem::path path, std::int64_t line, const std::string& cause);

  /// The path as it was given to the Reader.
  const std::filesystem::path& path() const noexcept { return path_; }

  /// The line at fault, from 1, or 0 if there is none, as in a binary file.
  std::int64_t line() const noexcept { return line_; }

 private:
  std::filesystem::path path_;
  std::int64_t line_;
};

/// The formats that a Reader recognises. Those from `pdb` on need a build with chemfiles, and give lengths in ångström.
enum class Format {
  xyz,          ///< Plain or extended XYZ.
  lammps_data,  ///< What LAMMPS's `write_data` writes.
  lammps_dump,  ///< A text dump of LAMMPS.
  pdb,          ///< The Protein Data Bank's text format.
  gro,          ///< GROMACS's text format.
  cif,          ///< CIF or mmCIF.
  tinker,       ///< Tinker's XYZ and archive files.
  dcd,          ///< The binary trajectory of CHARMM, NAMD and OpenMM.
  xtc,          ///< GROMACS's compressed trajectory.
  trr,          ///< GROMACS's trajectory in full precision.
  netcdf,       ///< Amber's trajectory or restart file.
};

/// The usual name of a format, such as "LAMMPS dump".
const char* name_of(Format format);

/// Streams the frames of a file or a pipe, holding one at a time. docs/file-formats.md gives the conventions.
class Reader {
 public:
  /// Opens the file and recognises its format and compression from the content. Throws FileError, or InvalidArgument
  /// for options that make no sense. What is appended to the file from now on is not read.
  explicit Reader(const std::filesystem::path& path, const ReadOptions& options = {});

  /// Takes over the open file. `other` can then only be assigned to or destroyed.
  Reader(Reader&& other) noexcept;
  /// Closes this reader's file, and takes over that of `other`.
  Reader& operator=(Reader&& other) noexcept;
  /// Closes the file.
  ~Reader();

  /// Reads the next frame into `frame`, reusing its memory. At the end, returns false and leaves `frame` as it was.
  /// A range that begins past the last frame is a FileError.
  /// After a FileError, `frame` holds nothing of use and every later call throws the same error.
  bool read(Frame& frame);

  /// The format that was recognised.
  Format format() const;

  /// The fraction of the file's bytes consumed so far. Empty for a pipe.
  std::optional<double> progress() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace vicinal::io
