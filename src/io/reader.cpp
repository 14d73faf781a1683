#include <vicinal/io/reader.hpp>

#include <exception>
#include <utility>

#include "data_header.hpp"
#include "dump_header.hpp"
#include "formats.hpp"
#include "line_source.hpp"
#include "text.hpp"

namespace vicinal::io {
namespace detail {
namespace {

// Whether the next line that is neither blank nor a comment belongs to the header of a LAMMPS data file.
bool data_header_follows(LineSource& source) { return next_data_line(source) && is_data_header_line(source.line()); }

Format recognise(LineSource& source) {
  if (!source.next_nonblank()) source.fail_at(1, "the file is empty");
  const std::int64_t first_number = source.number();
  const std::string first(source.line());
  if (is_dump_item(first)) return Format::lammps_dump;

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

bool read_frame(LineSource& source, Format format, Frame& frame) {
  // Only the title of a data file counts even when it is blank.
  if (!(format == Format::lammps_data ? source.next() : source.next_nonblank())) return false;
  frame.positions.clear();
  frame.species.clear();
  frame.cell = {};
  frame.line = source.number();
  frame.cell_line = 0;
  switch (format) {
    case Format::xyz: read_xyz(source, frame); break;
    case Format::lammps_data: read_lammps_data(source, frame); break;
    case Format::lammps_dump: read_lammps_dump(source, frame); break;
  }
  return true;
}

}  // namespace
}  // namespace detail

FileError::FileError(std::filesystem::path path, std::int64_t line, const std::string& cause)
    : Error(line > 0 ? vicinal::detail::concatenate(path.string(), ':', line, ": ", cause)
                     : path.string() + ": " + cause),
      path_(std::move(path)),
      line_(line) {}

struct Reader::State {
  explicit State(const std::filesystem::path& path) : source(path), format(detail::recognise(source)) {
    source.rewind();
  }

  detail::LineSource source;
  Format format;
  std::exception_ptr failure;  // Kept, because reading on from the middle of a frame could pass for a clean end.
};

Reader::Reader(const std::filesystem::path& path) : state_(std::make_unique<State>(path)) {}
Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

bool Reader::read(Frame& frame) {
  if (state_->failure) std::rethrow_exception(state_->failure);
  try {
    return detail::read_frame(state_->source, state_->format, frame);
  } catch (...) {
    state_->failure = std::current_exception();
    throw;
  }
}

Format Reader::format() const { return state_->format; }

std::optional<double> Reader::progress() const { return state_->source.progress(); }

}  // namespace vicinal::io
