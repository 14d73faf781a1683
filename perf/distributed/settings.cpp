#include "settings.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include <vicinal/core/build_info.hpp>

namespace vicinal::perf {

const char* const scaling_usage = R"(Usage: mpirun -n P vicinal_scaling_run [--backend NAME] CASE [+ CASE]...
Times a Lennard-Jones melt on P ranks, and prints a line of JSON for each case. The command vicinal_scaling runs this
program over several rank counts, and its --help gives the method.

  --backend NAME      serial, openmp or cuda (the first of these that was built)

A case is any of these options:
  --system NAME       liquid or droplet (liquid)
  --method NAME       full, overlap, half or search (full)
  --cells N | X,Y,Z   the box, in fcc cells of 4 atoms (20)
  --balance           move the subdomains whenever a rank has 1.1 times the mean number of atoms
  --independent       each rank runs the whole case alone
  --rebuild-every N   rebuild the list at every Nth step without a check, or with 0 when it is needed (0)
  --sort-every N      sort the atoms in space at every Nth rebuild, or with 0 never (10)
  --warm-up N         steps before the timing (100)
  --steps N           steps in each timed repeat; a search counts as ten (100)
  --repeats N         timed repeats (3)
)";

namespace {

int number_in(const std::string& option, const std::string& text, int least, int most) {
  std::istringstream stream(text);
  int value = 0;
  if (!(stream >> value) || !stream.eof() || value < least || value > most) {
    throw std::invalid_argument(option + " has '" + text + "', but takes whole numbers from " + std::to_string(least) +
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
  // With 2 cells or more, no atom is a neighbour of its own image.
  for (std::string part; std::getline(stream, part, ',');) cells.push_back(number_in("--cells", part, 2, 100000));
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
    Case& current = settings.cases.back();
    if (option == "--help" || option == "-h") {
      settings.help = true;
    } else if (option == "--backend") {
      settings.backend = one_of(option, value(), build_info().backends);
    } else if (option == "+") {
      settings.cases.emplace_back();
    } else if (option == "--system") {
      current.system = one_of(option, value(), {"liquid", "droplet"});
    } else if (option == "--method") {
      current.method = one_of(option, value(), {"full", "overlap", "half", "search"});
    } else if (option == "--cells") {
      current.cells = cells_in(value());
    } else if (option == "--balance") {
      current.balance = true;
    } else if (option == "--independent") {
      current.independent = true;
    } else if (option == "--rebuild-every") {
      current.rebuild_every = number_in(option, value(), 0, 1000);
    } else if (option == "--sort-every") {
      current.sort_every = number_in(option, value(), 0, 1000000);
    } else if (option == "--warm-up") {
      current.warm_up = number_in(option, value(), 1, 500);  // Later, chaos would spoil the comparison of energies.
    } else if (option == "--steps") {
      current.steps = number_in(option, value(), 1, 1000000);
    } else if (option == "--repeats") {
      current.repeats = number_in(option, value(), 1, 1000);
    } else {
      throw std::invalid_argument("there is no option '" + option + "'; see --help");
    }
  }
  if (settings.backend.empty()) settings.backend = build_info().backends.back();
  return settings;
}

}  // namespace vicinal::perf
