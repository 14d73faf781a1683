#pragma once

// What lj_md needs around its engine: arguments, a starting state and a report.

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <vicinal/io.hpp>

inline constexpr const char* usage = R"(usage: lj_md [FILE] [OPTION...]

Runs the first frame of FILE, or else the melt of an fcc crystal of density 0.8442.
If built with MPI, `mpirun -n P lj_md ...` shares the atoms among P ranks.

  --cutoff R       truncation, with no shift and no tail (2.5)
  --skin S         of the Verlet list (0.3)
  --steps N        (100)
  --time-step DT   (0.005)
  --temperature T  of the random starting velocities (1.44)
  --cells N        of the crystal along each axis, with 4 atoms each (20)
  --width N        start with room for so many neighbours an atom, and grow it as needed
  --mixed          work out each pair in float, from coordinates in double
  --no-graph       launch each kernel by itself
  --json           print one JSON object
)";

inline void print_usage() { std::cout << usage; }

inline void print_error(const std::exception& error) { std::cerr << "lj_md: " + std::string(error.what()) + '\n'; }

struct Settings {
  std::string file;
  double cutoff = 2.5, skin = 0.3, time_step = 0.005, temperature = 1.44;
  std::int64_t steps = 100, cells = 20, width = 0;
  bool mixed = false, graph = true, json = false, help = false;
};

inline Settings parse_arguments(int argc, char** argv) {
  Settings settings;
  for (int k = 1; k < argc; ++k) {
    const std::string name = argv[k];
    const auto number = [&](const char* option, auto& value) {
      if (name != option) return false;
      const std::string text = ++k < argc ? argv[k] : "";
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
      if (error == std::errc{} && *end == '\0' && value >= 0 && std::isfinite(static_cast<double>(value))) return true;
      throw std::invalid_argument(name + " is '" + text + "', but must be a number of its kind from 0 on");
    };
    if (number("--cutoff", settings.cutoff) || number("--skin", settings.skin) || number("--steps", settings.steps) ||
        number("--time-step", settings.time_step) || number("--temperature", settings.temperature) ||
        number("--cells", settings.cells) || number("--width", settings.width)) {
      continue;
    }
    if (name == "--json") {
      settings.json = true;
    } else if (name == "--mixed") {
      settings.mixed = true;
    } else if (name == "--no-graph") {
      settings.graph = false;
    } else if (name == "--help" || name == "-h") {
      settings.help = true;
      return settings;
    } else if (name.empty() || name.starts_with('-') || !settings.file.empty()) {
      throw std::invalid_argument("unexpected argument '" + name + "'\n" + usage);
    } else {
      settings.file = name;
    }
  }
  if (settings.time_step == 0) throw std::invalid_argument("--time-step is 0, but must be positive");
  if (settings.cells < 1 || settings.cells > 500) throw std::invalid_argument("--cells must lie between 1 and 500");
  return settings;
}

/// A run of consecutive atoms, or all of them.
struct System {
  vicinal::Cell cell;
  std::int64_t total = 0;  ///< The atoms of all ranks.
  std::int64_t first = 0;  ///< The number of the first one here.
  std::vector<std::array<double, 3>> positions, velocities;

  double atoms() const { return static_cast<double>(total); }
  double degrees_of_freedom() const { return std::max(3 * atoms() - 3, 1.0); }
};

/// Uniform random velocities, without momentum and at exactly the temperature. Each rank draws the whole sequence and
/// keeps only its part, so that the bits do not depend on the number of ranks.
inline void draw_velocities(System& system, double temperature) {
  const auto draw_all = [&](const auto& use) {
    std::mt19937_64 random(87287);
    for (std::int64_t atom = 0; atom < system.total; ++atom) {
      for (int a = 0; a < 3; ++a) use(atom - system.first, a, static_cast<double>(random() >> 11) * 0x1p-53);
    }
  };
  std::array<double, 3> mean{};
  draw_all([&](std::int64_t /*row*/, int a, double value) { mean[a] += value / system.atoms(); });
  double squares = 0;
  system.velocities.resize(system.positions.size());
  draw_all([&](std::int64_t row, int a, double value) {
    squares += std::pow(value - mean[a], 2);
    if (row >= 0 && row < std::ssize(system.velocities)) system.velocities[row][a] = value - mean[a];
  });
  const double scale = squares > 0 ? std::sqrt(temperature * system.degrees_of_freedom() / squares) : 0;
  for (auto& v : system.velocities) {
    for (double& part : v) part *= scale;
  }
}

/// One rank's equal share of the atoms, wherever they lie. Only a file is held whole for a moment.
inline System make_system(const Settings& settings, int rank = 0, int ranks = 1) {
  vicinal::io::Frame frame;
  const bool crystal = settings.file.empty();
  if (!crystal && (!vicinal::io::Reader(settings.file).read(frame) || frame.positions.empty())) {
    throw std::invalid_argument(settings.file + " has no atoms");
  }
  const double half = std::cbrt(4 / 0.8442) / 2;
  const std::int64_t n = settings.cells;
  const auto lattice_site = [&](std::int64_t site) -> std::array<double, 3> {
    const std::int64_t c = site / 4, a = site % 2, b = site / 2 % 2;
    const std::int64_t x = 2 * (c % n) + a, y = 2 * (c / n % n) + b, z = 2 * (c / n / n) + (a ^ b);
    return {half * double(x), half * double(y), half * double(z)};
  };

  System system;
  system.cell = crystal ? vicinal::Cell::cubic(2 * half * static_cast<double>(n)) : frame.cell;
  system.total = crystal ? 4 * n * n * n : std::ssize(frame.positions);
  system.first = system.total * rank / ranks;
  for (std::int64_t atom = system.first; atom < system.total * (rank + 1) / ranks; ++atom) {
    system.positions.push_back(crystal ? lattice_site(atom) : frame.positions[atom]);
  }
  draw_velocities(system, settings.temperature);
  return system;
}

/// Totals over all atoms.
struct Thermo {
  double potential = 0, virial = 0, kinetic = 0;
};

struct Outcome {
  Thermo first, last;
  std::int64_t rebuilds = 0, width = 0;
  double seconds = 0;
};

template <class AnyEngine>
Outcome simulate(AnyEngine& engine, std::int64_t steps) {
  const Thermo first = engine.measure();
  const auto start = std::chrono::steady_clock::now();
  engine.run(steps);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  const Thermo last = engine.measure();
  return {first, last, engine.rebuilds(), engine.width(), seconds.count()};
}

inline void report(const Settings& settings, const System& system, const Outcome& outcome) {
  const auto& [first, last, rebuilds, width, seconds] = outcome;
  if (!std::isfinite(first.virial + last.virial + last.kinetic)) {
    throw std::runtime_error("the energy is not finite; atoms overlap, or the time step is too long");
  }
  const double steps = static_cast<double>(settings.steps);
  std::vector<std::pair<std::string, double>> figures = {
      {"atoms", system.atoms()},
      {"steps", steps},
      {"potential_energy", last.potential},
      {"virial", last.virial},
      {"kinetic_energy", last.kinetic},
      {"total_energy", last.potential + last.kinetic},
      {"initial_total_energy", first.potential + first.kinetic},
      {"temperature", 2 * last.kinetic / system.degrees_of_freedom()},
      {"rebuilds", static_cast<double>(rebuilds)},
      {"list_width", static_cast<double>(width)},
      {"seconds", seconds},
      {"atom_steps_per_second", steps > 0 ? system.atoms() * steps / seconds : 0}};
  if (const auto& [h, periodic] = system.cell; periodic[0] && periodic[1] && periodic[2]) {
    double volume = 0;
    for (int a = 0; a < 3; ++a)
      volume += h[0][a] * (h[1][(a + 1) % 3] * h[2][(a + 2) % 3] - h[1][(a + 2) % 3] * h[2][(a + 1) % 3]);
    figures.emplace_back("pressure", (2 * last.kinetic + last.virial) / (3 * std::abs(volume)));
  }

  std::cout.precision(settings.json ? 17 : 10);
  const char* before = "{";
  for (const auto& [name, value] : figures) {
    if (settings.json) {
      std::cout << std::exchange(before, ", ") << '"' << name << "\": " << value;
    } else {
      std::cout << name << std::string(23 - name.size(), ' ') << value << '\n';
    }
  }
  if (settings.json) std::cout << "}\n";
}
