#include "chemfiles_frames.hpp"

#include <algorithm>
#include <chemfiles.hpp>
#include <cmath>
#include <utility>

#include "binary_checks.hpp"
#include "cell_text.hpp"
#include "checks.hpp"
#include "frame_text.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

/// Calls `work`, and turns an error of chemfiles into a FileError.
template <class Work>
auto decoding(const LineSource& source, std::int64_t line, std::string_view what, const Work& work) {
  try {
    return work();
  } catch (const std::exception& error) {
    source.fail_at(line, "cannot read ", what, ": ", error.what());
  }
}

/// chemfiles has converted all lengths to ångström.
void copy_positions(const LineSource& source, const chemfiles::Frame& decoded, Frame& frame) {
  frame.positions.reserve(decoded.size());
  for (const chemfiles::Vector3D& x : decoded.positions()) {
    if (!std::isfinite(x[0] + x[1] + x[2])) {
      source.fail_at(frame.line, "atom ", frame.positions.size(), " (from 0) has a coordinate that is NaN or infinite");
    }
    frame.positions.push_back({x[0], x[1], x[2]});
  }
}

void copy_cell(const chemfiles::Frame& decoded, Frame& frame) {
  const chemfiles::Matrix3D columns = decoded.cell().matrix();
  const chemfiles::Vector3D lengths = decoded.cell().lengths();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    frame.cell.periodic[axis] = lengths[axis] != 0;
    for (std::size_t k = 0; k < 3; ++k) {
      // A right angle leaves 6e-17 of the length, and an orthogonal cell should stay one.
      frame.cell.vectors[axis][k] = std::abs(columns[k][axis]) < 1e-15 * lengths[axis] ? 0 : columns[k][axis];
    }
  }
}

class TextFrames : public ChemfilesFrames {
 public:
  TextFrames(LineSource& source, Format format, const ReadOptions& options)
      : source_(source), cutter_(source, format, !options.cell && options.pbc != Flags{}), options_(options) {}

  bool next(Frame& frame, bool wanted) override {
    while (!models_ || models_->done()) {
      std::optional<FrameText> piece = cutter_.next();
      if (!piece) return false;
      models_.reset();
      piece_ = std::move(*piece);
      if (!wanted && !is("mmCIF")) return true;
      models_ = decoding(source_, piece_.line, "the frame that begins here", [&] {
        return chemfiles::Trajectory::memory_reader(piece_.text.data(), piece_.text.size(), piece_.chemfiles_format);
      });
    }
    frame.line = piece_.line;
    frame.cell_line = piece_.cell_line;
    const chemfiles::Frame decoded =
        decoding(source_, frame.line, "the frame that begins here", [&] { return models_->read(); });
    copy_positions(source_, decoded, frame);
    for (const chemfiles::Atom& atom : decoded) frame.species.push_back(atom.name());
    frame.cell = piece_.cell;
    apply_symmetry(frame);
    return true;
  }

  std::optional<double> progress() const override { return source_.progress(); }

 private:
  bool is(std::string_view format) const { return piece_.chemfiles_format == format; }

  void apply_symmetry(Frame& frame) const {
    if (piece_.operations.size() > 1 && has_vectors(frame.cell)) return fill_unit_cell(piece_.operations, frame);
    if (piece_.space_group.empty() || !has_vectors(frame.cell) || options_.pbc || options_.cell) return;
    source_.fail_at(frame.cell_line, "the space group is ", quote(piece_.space_group), ", so the atoms may be only a ",
                    "part of the cell; open all axes with --pbc FFF to take them alone, or pass --pbc TTT if they are ",
                    "the whole cell", is("CIF") ? ", or save the file with its symmetry operations" : "");
  }

  LineSource& source_;
  FrameCutter cutter_;
  const ReadOptions& options_;
  FrameText piece_;
  std::optional<chemfiles::Trajectory> models_;  ///< Reads piece_.text.
};

class BinaryFrames : public ChemfilesFrames {
 public:
  BinaryFrames(const LineSource& source, Format format)
      : source_(source), format_(format), file_(decoding(source, 0, "the file", [&] { return open(); })) {
    if (format == Format::xtc) xtc_.emplace(source);
  }

  bool next(Frame& frame, bool wanted) override {
    while (step_ < file_.nsteps()) {
      const std::size_t step = step_++;
      if (xtc_) xtc_->next(wanted);
      if (!wanted && format_ != Format::trr) return true;
      const chemfiles::Frame decoded = decoding(source_, 0, vicinal::detail::concatenate("step ", step, " of the file"),
                                                [&] { return file_.read_step(step); });
      // A TRR file may hold velocities or forces at more steps than positions.
      if (!decoded.get<chemfiles::Property::BOOL>("has_positions").value_or(true)) continue;
      copy_positions(source_, decoded, frame);
      copy_cell(decoded, frame);
      if (decoded.size() > 1 && std::ranges::all_of(frame.positions, [](const Vector& x) { return x == Vector{}; })) {
        source_.fail_at(0, "step ", step, " of the file has no positions, or only zeros");
      }
      return true;
    }
    return false;
  }

  std::optional<double> progress() const override {
    return static_cast<double>(step_) / static_cast<double>(std::max<std::size_t>(file_.nsteps(), 1));
  }

 private:
  chemfiles::Trajectory open() const {
    const bool is_restart = source_.first_bytes(4096).find("AMBERRESTART") != std::string_view::npos;
    const char* const netcdf = is_restart ? "Amber Restart" : "Amber NetCDF";
    return chemfiles::Trajectory(source_.path().string(), 'r', format_ == Format::netcdf ? netcdf : name_of(format_));
  }

  const LineSource& source_;
  Format format_;
  chemfiles::Trajectory file_;
  std::optional<XtcChecker> xtc_;
  std::size_t step_ = 0;
};

}  // namespace

std::unique_ptr<ChemfilesFrames> open_with_chemfiles(LineSource& source, Format format, const ReadOptions& options) {
  if (format == Format::pdb || format == Format::gro || format == Format::cif || format == Format::tinker) {
    return std::make_unique<TextFrames>(source, format, options);
  }
  if (!source.bytes_left()) {
    source.fail_at(0, name_of(format), " is read from a plain file only, and not from a pipe or a compressed file");
  }
  if (format == Format::dcd) check_dcd_title(source);
  if (format == Format::netcdf) check_netcdf_units(source);
  if (format == Format::xtc) XtcChecker(source).next(false);
  return std::make_unique<BinaryFrames>(source, format);
}

}  // namespace vicinal::io::detail
