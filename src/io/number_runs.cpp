#include "number_runs.hpp"

#include <algorithm>
#include <utility>

#include "text.hpp"

namespace vicinal::io::detail {
namespace {

bool is_other_unit(std::string_view word) {
  return is_among(word, {"bohr", "bohrs", "au", "a.u.", "nm", "nanometer", "nanometers", "pm", "alat", "reduced"});
}

bool is_filler(std::string_view word) {
  return is_among(word, {"size",      "sizes",     "side",       "sides",  "edge",       "edges",    "length",
                         "lengths",   "dimension", "dimensions", "dims",   "parameters", "params",   "constants",
                         "vector",    "vectors",   "matrix",     "bounds", "info",       "is",       "are",
                         "of",        "in",        "with",       "ang",    "angs",       "angstrom", "angstroms",
                         "angstroem", "\u00c5",    "\u212b",     "deg",    "degrees",    "array"});
}

/// The words of the line, with each of "10x10x10" on its own, and without what stands between the numbers of an array.
Words tokens_of(std::string_view text) {
  Words tokens;
  for (const std::string_view word : split(text, ",;:=()[]{}<>|#\"'")) {
    const Words factors = split(word, "x");
    if (std::ranges::all_of(factors, [](auto factor) { return to_real(factor).has_value(); })) {
      tokens.insert(tokens.end(), factors.begin(), factors.end());
    } else if (word != "\u00d7" && word != "*" && word != "by") {
      tokens.push_back(word);
    }
  }
  return tokens;
}

}  // namespace

std::vector<NumberRun> find_number_runs(std::string_view line) {
  std::string text = keyword(line);
  // In brackets an A is the unit, and not the name of a cell vector.
  for (const std::string_view unit : {"(a)", "[a]", "(a,b,c)", "(a, b, c)", "(x,y,z)", "(x, y, z)"}) {
    for (std::size_t at = 0; (at = text.find(unit, at)) != std::string::npos;) std::fill_n(&text[at], unit.size(), ' ');
  }

  std::vector<NumberRun> runs;
  NumberRun next;
  bool in_run = false;
  for (const std::string_view token : tokens_of(text)) {
    if (const auto number = to_real(token)) {
      if (!in_run) runs.push_back(std::exchange(next, {}));
      runs.back().numbers.push_back(*number);
      runs.back().whole += to_integer(token) ? 1 : 0;
      in_run = true;
      continue;
    }
    if (in_run) runs.back().after = token;
    if (is_other_unit(token)) {
      (in_run ? runs.back() : next).unit = token;
    } else if (!is_filler(token)) {
      next = {};
      next.label = token;
    }
    in_run = false;
  }
  return runs;
}

}  // namespace vicinal::io::detail
