#include <vicinal/io/reader.hpp>

#include <exception>
#include <utility>

#include "atom_style.hpp"
#include "data_header.hpp"
#include "formats.hpp"
#include "line_source.hpp"
#include "text.hpp"
#include "xyz_between_frames.hpp"

namespace vicinal::io {
namespace detail {
namespace {

// Whether the next line that is neither blank nor a comment belongs to the header of a LAMMPS data file.
bool data_header_follows(LineSource& source) {
  return source.next_with_content() && is_data_header_line(source.line());
}

Format recognise(LineSource& source) {
  if (!source.next_with_content()) source.fail_at(1, "the file is empty");
  const std::int64_t first_number = source.number();
  const std::string first(source.line());
  if (is_dump_item(first)) return Format::lammps_dump;
  if (is_data_header_line(first)) return Format::lammps_data;

  // The title of a data file may be a number, and the comment of an XYZ file may read "3 atoms", so the line after
  // those two decides.
  if (to_real(without_comment(first))) {
    return source.next() && data_header_follows(source) ? Format::lammps_data : Format::xyz;
  }
  // A few lines, because the header may open with counts that only some LAMMPS package knows.
  for (int tries = 0; tries < 8; ++tries) {
    if (data_header_follows(source)) return Format::lammps_data;
  }
  source.fail_at(first_number, "unknown format: expected an atom count (XYZ), 'ITEM:' (LAMMPS dump) or a title and a ",
                 "header (LAMMPS data), found ", quote(first));
}

/// Moves to the first line of the next frame. False at the end of the file.
bool next_frame(LineSource& source, Format format, const ReadOptions& options) {
  switch (format) {
    case Format::xyz: return next_xyz_frame(source, options);
    case Format::lammps_data: return source.next();  // Its title counts even when it is blank.
    default: return source.next_with_content();
  }
}

void read_frame(LineSource& source, Format format, const ReadOptions& options, Frame& frame) {
  frame.positions.clear();
  frame.species.clear();
  frame.ids.clear();
  frame.cell = {};
  frame.line = source.number();
  frame.cell_line = 0;
  frame.dimensions = 3;
  switch (format) {
    case Format::xyz: read_xyz(source, options, frame); break;
    case Format::lammps_data: read_lammps_data(source, options, frame); break;
    case Format::lammps_dump: read_lammps_dump(source, options, frame); break;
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

FileError::FileError(std::filesystem::path path, std::int64_t line, const std::string& cause)
    : Error(line > 0 ? vicinal::detail::concatenate(path.string(), ':', line, ": ", cause)
                     : path.string() + ": " + cause),
      path_(std::move(path)),
      line_(line) {}

struct Reader::State {
  State(const std::filesystem::path& path, const ReadOptions& given)
      : options(detail::checked(given)), source(path), format(detail::recognise(source)) {
    source.rewind();
    if (!options.atom_style.empty() && format != Format::lammps_data) {
      source.fail("an atom style is given, but this is not a LAMMPS data file");
    }
  }

  bool read(Frame& frame) {
    const auto& [start, stop, step] = options.frames;
    const bool has_delivered = frames_read > start;
    if (has_delivered && stop - frames_read < step) return false;
    for (const std::int64_t wanted = has_delivered ? frames_read - 1 + step : start; frames_read <= wanted;
         ++frames_read) {
      if (!detail::next_frame(source, format, options)) {
        if (has_delivered) return false;
        source.fail("there is no frame ", start, ": the file has ", frames_read,
                    frames_read == 1 ? " frame" : " frames", ", counted from 0");
      }
      detail::read_frame(source, format, options, frames_read == wanted ? frame : skipped);
    }
    frame.number = frames_read - 1;
    detail::settle_cell(source, options, frame);
    return true;
  }

  ReadOptions options;
  detail::LineSource source;
  Format format;
  std::int64_t frames_read = 0;
  Frame skipped;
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

std::optional<double> Reader::progress() const { return state_->source.progress(); }

}  // namespace vicinal::io
