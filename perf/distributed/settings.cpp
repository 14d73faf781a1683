#include "settings.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include <vicinal/core/build_info.hpp>

namespace vicinal::perf {

const char* const scaling_usage = R"(Usage: mpirun -n P vicinal_scaling [OPTION]...
Times migration, ghosts and the radius search on a liquid, checks the result, and prints one line of JSON.
scaling.py runs it over several rank counts, and its --help gives the method.

  --cells N | X,Y,Z   fcc cells of 4 points along each axis, in all (32)
  --weak              --cells is for each rank of a near-cubic grid
  --independent       each rank runs the whole problem alone, through the distributed path and the local search
  --backend NAME      serial, openmp or cuda (the first of these that was built)
  --precision NAME    f32 or f64 (f32)
  --list KIND         full or half (full)
  --repeats N         time at least this many steps (11)
  --seconds S         and for at least this long (1)
)";

namespace {

template <class Number>
Number number_in(const std::string& option, const std::string& text, int least, int most) {
  std::istringstream stream(text);
  Number value = 0;
  if (!(stream >> value) || !stream.eof() || value < least || value > most) {
    throw std::invalid_argument(option + " has '" + text + "', but takes numbers from " + std::to_string(least) +
                                " to " + std::to_string(most));
  }
  return value;
}

std::string one_of(const std::string& option, const std::string& text, const std::vector<std::string>& choices) {
  if (std::ranges::find(choices, text) != choices.end()) return text;
  std::string message = option + " is '" + text + "', but must be one of:";
  for (const std::string& choice : choices) message.append(" ").append(choice);
  throw std::invalid_argument(message);
}

std::array<int, 3> cells_in(const std::string& text) {
  std::istringstream stream(text);
  std::vector<int> cells;
  // With 2 cells or more, no point is a neighbour of its own image.
  for (std::string part; std::getline(stream, part, ',');) cells.push_back(number_in<int>("--cells", part, 2, 100000));
  if (cells.size() == 1) return {cells[0], cells[0], cells[0]};
  if (cells.size() != 3) throw std::invalid_argument("--cells is '" + text + "', but must be N or X,Y,Z");
  return {cells[0], cells[1], cells[2]};
}

}  // namespace

Settings parse_settings(const std::vector<std::string>& words) {
  Settings settings;
  for (std::size_t k = 0; k < words.size(); ++k) {
    const std::string& option = words[k];
    const auto value = [&] {
      if (++k == words.size()) throw std::invalid_argument(option + " needs a value");
      return words[k];
    };
    if (option == "--help" || option == "-h") {
      settings.help = true;
    } else if (option == "--cells") {
      settings.cells = cells_in(value());
    } else if (option == "--weak") {
      settings.weak = true;
    } else if (option == "--independent") {
      settings.independent = true;
    } else if (option == "--backend") {
      settings.backend = value();
    } else if (option == "--precision") {
      settings.precision = one_of(option, value(), {"f32", "f64"});
    } else if (option == "--list") {
      settings.list = one_of(option, value(), {"full", "half"});
    } else if (option == "--repeats") {
      settings.repeats = number_in<int>(option, value(), 1, 1000000);
    } else if (option == "--seconds") {
      settings.seconds = number_in<double>(option, value(), 0, 86400);
    } else {
      throw std::invalid_argument("there is no option '" + option + "'; see --help");
    }
  }
  if (settings.backend.empty()) settings.backend = build_info().backends.back();
  if (!settings.help) one_of("--backend", settings.backend, build_info().backends);
  return settings;
}

}  // namespace vicinal::perf
