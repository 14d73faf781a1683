#include "informal_cell.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "cell_text.hpp"
#include "checks.hpp"
#include "lammps_box.hpp"
#include "number_runs.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

using Evidence = InformalCell::Evidence;
using Runs = std::vector<NumberRun>;
using Names = std::array<std::string_view, 3>;

[[noreturn]] void fail_unreadable(const LineSource& source, std::string_view why) {
  source.fail("the comment seems to give a cell, but ", why, "; write it as Lattice=\"...\" with three vectors",
              cell_remedy);
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string without_underscores(std::string word) {
  std::erase(word, '_');
  return word;
}

/// Such as "cell", "unit_cell" or "BoxSize".
bool names_the_cell(const std::string& word) {
  const std::string label = without_underscores(word);
  if (is_among(label, {"abc", "lxyz", "cryst1", "periodic", "pbc", "lbox", "boxl"})) return true;
  for (const std::string_view noun : {"cell", "box", "lattice"}) {
    const std::size_t at = label.find(noun);
    if (at != std::string::npos && is_among(label.substr(0, at), {"", "unit", "sim", "simulation"}) &&
        is_among(label.substr(at + noun.size()), {"", "size", "length", "lengths", "dims", "dimensions", "vectors",
                                                  "vecs", "par", "params", "parameters", "matrix"})) {
      return true;
    }
  }
  return false;
}

/// An origin, the original cell of a molecule and the repeats of a supercell are not the frame's cell.
bool hints_at_a_cell(const NumberRun& run) {
  const std::string_view label = run.label;
  if (contains(label, "orig")) return false;
  if (contains(label, "super") || is_among(label, {"h", "hmat"})) return run.numbers.size() == 9;
  return contains(label, "cell") || contains(label, "box") || contains(label, "latt") || contains(label, "pbc") ||
         is_among(label, {"xyz", "surface", "tv"});
}

bool are_flags(const NumberRun& run) {
  return run.label == "pbc" && std::ranges::all_of(run.numbers, [](double x) { return x == 0 || x == 1; });
}

/// Whether the last six numbers could be the lengths and angles of a real cell.
bool ends_in_lengths_and_angles(const NumberRun& run) {
  if (run.numbers.size() < 6) return false;
  const auto six = std::span(run.numbers).last(6);
  return std::ranges::all_of(six.last(3), [](double x) { return x >= 30 && x <= 150; }) && cell_from_numbers(six);
}

InformalCell read_numbers(const LineSource& source, const NumberRun& run, Evidence evidence) {
  if (!run.unit.empty()) fail_unreadable(source, "it is in " + run.unit + ", and the positions have no unit");
  const double first = run.numbers[0];
  const std::optional<Cell> cell = run.numbers.size() == 1 ? Cell::cubic(first) : cell_from_numbers(run.numbers);
  if (!cell || (run.numbers.size() == 6 && !ends_in_lengths_and_angles(run))) {
    fail_unreadable(source, "its numbers are neither 3 sides, 3 lengths and 3 angles, nor 3 vectors");
  }
  // Triangular cells have a along x. A matrix whose first column lies along x and whose first row does not may hold the
  // vectors in its columns.
  const auto& [a, b, c] = cell->vectors;
  if (b[0] == 0 && c[0] == 0 && c[1] == 0 && (a[1] != 0 || a[2] != 0 || b[2] != 0)) {
    fail_unreadable(source, "its vectors may be the rows or the columns of that matrix");
  }
  return {*cell, evidence, source.number()};
}

const NumberRun* find_run(const Runs& runs, std::string_view label) {
  const auto found =
      std::ranges::find(runs, label, [](const NumberRun& run) { return without_underscores(run.label); });
  return found == runs.end() ? nullptr : &*found;
}

/// Appends the numbers under all three names, or returns false.
bool append_named(const Runs& runs, const Names& names, NumberRun& joined) {
  if (!std::ranges::all_of(names, [&](auto name) { return find_run(runs, name) != nullptr; })) return false;
  for (const std::string_view name : names) {
    const NumberRun& run = *find_run(runs, name);
    joined.numbers.insert(joined.numbers.end(), run.numbers.begin(), run.numbers.end());
    joined.unit += joined.unit.empty() ? run.unit : "";
  }
  return true;
}

/// Such as "a=4 b=4 c=6 alpha=90 beta=90 gamma=120", or "cell_vec1 4 0 0 cell_vec2 0 4 0 cell_vec3 0 0 6".
std::optional<InformalCell> find_named_parts(const LineSource& source, const Runs& runs) {
  constexpr Names all_names[] = {{"cellvec1", "cellvec2", "cellvec3"},
                                 {"lx", "ly", "lz"},
                                 {"boxx", "boxy", "boxz"},
                                 {"xbox", "ybox", "zbox"},
                                 {"cella", "cellb", "cellc"},
                                 {"tv1", "tv2", "tv3"},
                                 {"vec1", "vec2", "vec3"},
                                 {"avec", "bvec", "cvec"},
                                 {"a1", "a2", "a3"},
                                 {"a", "b", "c"}};
  for (const Names& names : all_names) {
    NumberRun joined;
    if (!append_named(runs, names, joined)) continue;
    if (joined.numbers.size() == 3 && !append_named(runs, {"alpha", "beta", "gamma"}, joined)) {
      for (const std::string_view name : {"alpha", "beta", "gamma", "xy", "xz", "yz"}) {
        if (find_run(runs, name)) fail_unreadable(source, "its angles are incomplete, or given as tilts");
      }
    }
    // Prose also gives the lattice constants of the crystal that a cluster was cut from, or rotational constants.
    const bool may_be_prose = joined.numbers.size() < 9 && is_among(names[0], {"a", "a1"});
    return read_numbers(source, joined, may_be_prose ? Evidence::likely : Evidence::certain);
  }
  return std::nullopt;
}

/// A comment of nothing but numbers. One that mixes integers and reals is more often a step, a time and an energy.
std::optional<InformalCell> find_bare_numbers(const LineSource& source, const NumberRun& run) {
  const std::vector<double>& x = run.numbers;
  if (x.size() == 6 && ends_in_lengths_and_angles(run)) return read_numbers(source, run, Evidence::certain);
  if (x.size() != 3 && x.size() != 9) return std::nullopt;
  const std::optional<Cell> cell = cell_from_numbers(x);
  if (!cell || is_singular(*cell) || (x.size() == 3 && std::ranges::min(x) < 0)) return std::nullopt;
  const bool likely = run.whole == 0 || (x[0] == x[1] && x[0] == x[2]) || std::ranges::count(x, 0.0) >= 3;
  return likely ? read_numbers(source, run, Evidence::likely)
                : InformalCell{*cell, Evidence::possible, source.number()};
}

std::optional<InformalCell> find_labelled(const LineSource& source, const Runs& runs) {
  for (std::size_t k = 0; k < runs.size(); ++k) {
    NumberRun run = runs[k];
    const bool is_side =
        run.numbers.size() < 3 && (contains(run.label, "box") || (run.label == "cell" && run.whole == 0));
    if (!names_the_cell(run.label) || are_flags(run) || (run.numbers.size() < 3 && !is_side)) continue;
    if (k + 1 < runs.size() && contains(runs[k + 1].label, "angle")) {
      run.numbers.insert(run.numbers.end(), runs[k + 1].numbers.begin(), runs[k + 1].numbers.end());
    }
    // Small integers may count unit cells, and a lone number may be anything.
    const bool doubtful = is_side || (run.numbers.size() == 3 && run.whole == 3);
    return read_numbers(source, run, doubtful ? Evidence::likely : Evidence::certain);
  }
  return std::nullopt;
}

/// Such as "100 9.5 9.5 9.5", or a step and a time before a triangular matrix.
std::optional<Cell> cell_after_a_step(const NumberRun& run) {
  const std::size_t size = run.numbers.size() < 9 ? 3 : 9;
  if (run.numbers.size() != size + 1 && run.numbers.size() != size + 2) return std::nullopt;
  const auto x = std::span(run.numbers).last(size);
  if (size == 3 ? x[0] != x[1] && x[1] != x[2] : std::ranges::count(x, 0.0) < 3) return std::nullopt;
  const std::optional<Cell> cell = cell_from_numbers(x);
  return cell && x[0] > 0 && !is_singular(*cell) ? cell : std::nullopt;
}

/// Those that follow the word "pbc", if any do.
std::optional<Flags> flags_in_free_text(std::string_view line) {
  const std::string text = keyword(line);
  const Words words = split(text, ",;:=()[]{}\"'");
  const auto key = std::ranges::find(words, "pbc");
  for (const std::ptrdiff_t count : {3, 1}) {
    if (words.end() - key <= count) continue;
    const std::string_view first = key[1], last = key[count];
    if (const auto flags = to_flags({first.begin(), last.end()})) return flags;
  }
  return std::nullopt;
}

std::optional<InformalCell> find_unlabelled(const LineSource& source, const Runs& runs) {
  for (const NumberRun& run : runs) {
    const bool is_array = run.numbers.size() >= 3 && !are_flags(run);
    if ((is_array && (hints_at_a_cell(run) || run.after == "box")) ||
        is_among(run.label, {"lx", "xlo", "xhi", "cell_vec1"}) || run.after == "xlo") {
      fail_unreadable(source, "not in a notation that is known");
    }
    if (const auto cell = cell_after_a_step(run)) return InformalCell{*cell, Evidence::possible, source.number()};
    if (!ends_in_lengths_and_angles(run)) continue;
    // ReaxFF ends its comment like this. It turns a triclinic cell otherwise than most programs do.
    const auto six = std::span(run.numbers).last(6);
    if (std::ranges::count(six.last(3), 90.0) < 3) fail_unreadable(source, "nothing says how it is oriented");
    return InformalCell{Cell::orthogonal(six[0], six[1], six[2]), Evidence::certain, source.number()};
  }
  const NumberRun* const side = find_run(runs, "l");
  if (!side || !(side->numbers[0] > 0)) return std::nullopt;
  return InformalCell{Cell::cubic(side->numbers[0]), Evidence::possible, source.number()};
}

}  // namespace

std::optional<InformalCell> find_informal_cell(const LineSource& source) {
  const Runs runs = find_number_runs(source.line());
  std::optional<InformalCell> found = find_named_parts(source, runs);
  if (!found) found = find_labelled(source, runs);
  if (!found && runs.size() == 1 && runs[0].label.empty() && runs[0].after.empty()) {
    found = find_bare_numbers(source, runs[0]);
  }
  if (!found) found = find_unlabelled(source, runs);

  if (const auto flags = found ? flags_in_free_text(source.line()) : std::nullopt)
    std::ranges::copy(*flags, found->cell.periodic);
  return found;
}

bool confirm(const LineSource& source, const InformalCell& found, std::span<const Vector> positions) {
  // A singular cell gets its own message later.
  if (found.evidence == Evidence::certain || is_singular(found.cell)) return true;
  const double extent = std::ranges::max(LammpsBox{found.cell}.spread_of(positions).extent());
  const bool fits = extent <= 1.25;  // Whole molecules stick out of a cell.
  if (found.evidence == Evidence::likely && fits) return true;
  if (found.evidence == Evidence::possible && !(fits && extent >= 0.25)) return false;
  source.fail_at(found.line, "the numbers in the comment may or may not be a cell",
                 fits ? "" : ", since the atoms do not fit in it", "; if they are, write them as Lattice=\"...\"",
                 cell_remedy);
}

}  // namespace vicinal::io::detail
