#include <vicinal/io/reader.hpp>

#include <exception>
#include <utility>

#include "atom_style.hpp"
#include "chemfiles_frames.hpp"
#include "formats.hpp"
#include "line_source.hpp"
#include "recognise.hpp"
#include "text.hpp"
#include "xyz_between_frames.hpp"

namespace vicinal::io {
namespace detail {
namespace {

/// Moves to the first line of the next frame. False at the end of the file.
bool next_frame(LineSource& source, Format format, const ReadOptions& options) {
  switch (format) {
    case Format::xyz: return next_xyz_frame(source, options);
    case Format::lammps_data: return source.next();  // Its title counts even when it is blank.
    default: return source.next_with_content();
  }
}

/// Keeps its memory.
void clear(Frame& frame) {
  frame.positions.clear();
  frame.species.clear();
  frame.ids.clear();
  frame.cell = {};
  frame.line = frame.cell_line = 0;
  frame.dimensions = 3;
}

bool is_own(Format format) {
  return format == Format::xyz || format == Format::lammps_data || format == Format::lammps_dump;
}

void read_frame(LineSource& source, Format format, const ReadOptions& options, Frame& frame) {
  clear(frame);
  frame.line = source.number();
  switch (format) {
    case Format::xyz: return read_xyz(source, options, frame);
    case Format::lammps_data: return read_lammps_data(source, options, frame);
    default: return read_lammps_dump(source, options, frame);
  }
}

ReadOptions checked(const ReadOptions& options) {
  using vicinal::detail::refuse;
  const auto& [start, stop, step] = options.frames;
  if (start < 0 || stop <= start || step < 1) {
    refuse("the frames are ", start, ":", stop, ":", step, ", but need 0 <= start < stop and a step of at least 1");
  }
  if (options.dimensions && options.dimensions != 2 && options.dimensions != 3) {
    refuse("dimensions is ", *options.dimensions, ", but must be 2 or 3");
  }
  if (options.dimensions == 2 && options.pbc && (*options.pbc)[2]) {
    refuse("pbc makes z periodic, but there are two dimensions; open z, as in TTF");
  }
  if (options.cell && !options.pbc && vicinal::detail::may_lack_flags(*options.cell))
    refuse("the cell was given vectors, but no axis is periodic; set cell.periodic or pbc");
  if (!options.atom_style.empty() && !find_atom_style(options.atom_style)) {
    refuse("the atom style ", quote(options.atom_style), " is not known; the styles are ", atom_style_names());
  }
  return options;
}

}  // namespace
}  // namespace detail

const char* name_of(Format format) {
  switch (format) {
    case Format::xyz: return "XYZ";
    case Format::lammps_data: return "LAMMPS data";
    case Format::lammps_dump: return "LAMMPS dump";
    case Format::pdb: return "PDB";
    case Format::gro: return "GRO";
    case Format::cif: return "CIF";
    case Format::tinker: return "Tinker";
    case Format::dcd: return "DCD";
    case Format::xtc: return "XTC";
    case Format::trr: return "TRR";
    case Format::netcdf: return "NetCDF";
  }
  return "unknown";
}

FileError::FileError(std::filesystem::path path, std::int64_t line, const std::string& cause)
    : Error(line > 0 ? vicinal::detail::concatenate(path.string(), ':', line, ": ", cause)
                     : path.string() + ": " + cause),
      path_(std::move(path)),
      line_(line) {}

struct Reader::State {
  State(const std::filesystem::path& path, const ReadOptions& given)
      : options(detail::checked(given)), source(path), format(detail::recognise(source)) {
    if (!options.atom_style.empty() && format != Format::lammps_data) {
      source.fail("an atom style is given, but this is not a LAMMPS data file");
    }
    if (!detail::is_own(format)) others = detail::open_with_chemfiles(source, format, options);
  }

  /// Leaves `frame` as it was at the end of the file, or if the next frame is not wanted.
  bool next(Frame& frame, bool wanted) {
    if (others) {
      detail::clear(spare);
      if (!others->next(spare, wanted)) return false;
      if (wanted) std::swap(frame, spare);
    } else {
      if (!detail::next_frame(source, format, options)) return false;
      detail::read_frame(source, format, options, wanted ? frame : spare);
    }
    return true;
  }

  bool read(Frame& frame) {
    const auto& [start, stop, step] = options.frames;
    const bool has_delivered = frames_read > start;
    if (has_delivered && stop - frames_read < step) return false;
    for (const std::int64_t wanted = has_delivered ? frames_read - 1 + step : start; frames_read <= wanted;
         ++frames_read) {
      if (!next(frame, frames_read == wanted)) {
        if (has_delivered) return false;
        source.fail("there is no frame ", start, ": the file has ", frames_read,
                    frames_read == 1 ? " frame" : " frames", ", counted from 0");
      }
    }
    frame.number = frames_read - 1;
    detail::settle_cell(source, options, frame);
    return true;
  }

  ReadOptions options;
  detail::LineSource source;
  Format format;
  std::int64_t frames_read = 0;
  Frame spare;
  std::unique_ptr<detail::ChemfilesFrames> others;  // Null for our own formats.
  std::exception_ptr failure;  // Kept, because reading on from the middle of a frame could pass for a clean end.
};

Reader::Reader(const std::filesystem::path& path, const ReadOptions& options)
    : state_(std::make_unique<State>(path, options)) {}
Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

bool Reader::read(Frame& frame) {
  if (state_->failure) std::rethrow_exception(state_->failure);
  try {
    return state_->read(frame);
  } catch (...) {
    state_->failure = std::current_exception();
    throw;
  }
}

Format Reader::format() const { return state_->format; }

std::optional<double> Reader::progress() const {
  return state_->others ? state_->others->progress() : state_->source.progress();
}

}  // namespace vicinal::io
