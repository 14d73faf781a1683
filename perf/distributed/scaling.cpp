// One point of a scaling curve: times the phases of a distributed search, and prints them as a line of JSON.

#include <mpi.h>
#include <sys/resource.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cctype>
#include <chrono>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include <vicinal/core/build_info.hpp>
#include <vicinal/core/hardware/spaces.hpp>

#include "json_line.hpp"
#include "rank_liquid.hpp"
#include "settings.hpp"

namespace vicinal::perf {
namespace {

/// The liquid moves to and fro by this much along each axis, so that all steps are alike however many there are.
constexpr double step_length = 0.1;

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

/// The times of named phases. All ranks of the job start a phase together, and it lasts until those of `group` are
/// done.
class PhaseTimes {
 public:
  explicit PhaseTimes(MPI_Comm group) : group_(group) {}

  template <class Exec, class Work>
  void time(const std::string& phase, const Exec& exec, const Work& work) {
    exec.fence("vicinal::perf::start");
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = now();
    work();
    exec.fence("vicinal::perf::wait");
    const double seconds = now() - start;
    times_[phase].push_back(reduced(group_, MPI_MAX, seconds));
  }

  void clear() { times_.clear(); }

  /// In seconds. Independent ranks each have a median; their harmonic mean is the time that gives the summed rate.
  double median(const std::string& phase) {
    return size_of(MPI_COMM_WORLD) / reduced(MPI_COMM_WORLD, MPI_SUM, 1 / median_of(times_.at(phase)));
  }

  /// What independent ranks would take if each step waited for the slowest, as in a distributed run.
  double median_of_slowest(const std::string& phase) {
    std::vector<double> times = times_.at(phase);
    for (double& time : times) time = reduced(MPI_COMM_WORLD, MPI_MAX, time);
    return median_of(times);
  }

 private:
  static double median_of(std::vector<double> times) {
    std::ranges::sort(times);
    return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  }

  MPI_Comm group_;
  std::map<std::string, std::vector<double>> times_;
};

std::int64_t most_of_any_rank(std::int64_t value) { return reduced(MPI_COMM_WORLD, MPI_MAX, value); }

std::int64_t peak_resident_bytes() {
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return std::int64_t{1024} * usage.ru_maxrss;
}

template <class Triple>
std::string crossed(const Triple& sizes) {
  return std::to_string(sizes[0]) + "x" + std::to_string(sizes[1]) + "x" + std::to_string(sizes[2]);
}

template <class Exec, class Scalar>
void measure(const Settings& settings, JsonLine& report) {
  MPI_Comm group = settings.independent ? MPI_COMM_SELF : MPI_COMM_WORLD;
  const int copies = size_of(MPI_COMM_WORLD) / size_of(group);
  std::array<int, 3> grid = {};
  MPI_Dims_create(size_of(group), 3, grid.data());
  Lattice lattice = {};
  for (int a = 0; a < 3; ++a) lattice.cells[a] = std::int64_t{settings.cells[a]} * (settings.weak ? grid[a] : 1);

  const Exec exec;
  RankLiquid<Exec, Scalar> liquid(exec, group, lattice, grid,
                                  settings.list == "half" ? ListKind::half : ListKind::full);
  GhostPlan<Exec> ghost_plan(exec, group, liquid.capacity);
  GhostExchange<Exec> exchange(exec, ghost_plan.ghosts(), liquid.positions);
  const RadiusSearch<Exec> local(exec, {.points = settings.independent ? lattice.points() : 0});

  PhaseTimes phases(group);
  const auto search = [&] {
    const PaddedList list = liquid.list();
    phases.time("total", exec, [&] {
      liquid.search(exec, liquid.decomposition, liquid.points(), liquid.owned, liquid.options, list);
    });
  };
  const auto search_locally = [&] {
    const PaddedList list = liquid.list();
    const auto positions = Kokkos::subview(liquid.positions, liquid.rows(), Kokkos::ALL);
    phases.time("local", exec, [&] { local(exec, positions, liquid.decomposition.cell(), liquid.options, list); });
    local.status().check(exec);
  };
  const auto step = [&](int number) {
    liquid.place(number % 2 == 0 ? step_length : 0);
    phases.time("migration", exec, [&] { liquid.migrate(); });
    // The two take turns to go first, since the second finds warmer caches.
    const bool local_first = number / 2 % 2 == 0;
    if (settings.independent && local_first) search_locally();
    search();
    if (settings.independent && !local_first) search_locally();
    phases.time("ghosts", exec, [&] { ghost_plan.build(exec, liquid.decomposition, liquid.points(), liquid.owned); });
    exchange.forward(exec);  // The first after a build compares the ranks' Views.
    phases.time("forward", exec, [&] { exchange.forward(exec); });
  };

  step(0);
  step(1);
  phases.clear();
  int steps = 0;
  const double start = now();
  while (steps < settings.repeats || reduced(MPI_COMM_WORLD, MPI_MAX, now() - start) < settings.seconds) step(steps++);

  const auto points = static_cast<double>(lattice.points() * copies);
  const double total = phases.median("total"), ghosts = phases.median("ghosts");
  report.add("threads", exec.concurrency());
  report.add("grid", crossed(grid));
  report.add("cells", crossed(lattice.cells));
  report.add("points", lattice.points() * copies);
  report.add("steps", steps);
  report.add("migration_ms", 1e3 * phases.median("migration"));
  report.add("ghosts_ms", 1e3 * ghosts);
  report.add("search_ms", 1e3 * std::max(total - ghosts, 0.0));
  report.add("total_ms", 1e3 * total);
  report.add("forward_ms", 1e3 * phases.median("forward"));
  report.add("rate", points / total);
  if (settings.independent) {
    const double seconds = phases.median("local");
    report.add("local_ms", 1e3 * seconds);
    report.add("local_rate", points / seconds);
    report.add("slowest_local_ms", 1e3 * phases.median_of_slowest("local"));
  }
  report.add("peak_rss_bytes", most_of_any_rank(peak_resident_bytes()));  // Before the checks copy the list.

  // The counts come from the unshifted liquid, so they do not depend on the number of steps.
  liquid.place(0);
  liquid.migrate();
  search();
  const std::int64_t pairs = liquid.verify();
  if (settings.independent) {
    search_locally();
    if (liquid.verify() != pairs) throw std::runtime_error("the local search finds another number of pairs");
  }

  const Ghosts<Exec> found = liquid.search.ghosts();
  const std::int64_t sent = most_of_any_rank(found.traffic().sent);
  const std::size_t plan_bytes =
      Migration<Exec>::bytes_needed(liquid.capacity) + DistributedRadiusSearch<Exec>::bytes_needed(liquid.capacity);
  report.add("pairs", pairs * copies);
  report.add("owned", most_of_any_rank(liquid.owned));
  report.add("ghosts", most_of_any_rank(found.count() - found.owned()));
  report.add("migrated", most_of_any_rank(liquid.arrivals_from(step_length)));
  report.add("messages", most_of_any_rank(found.traffic().destinations));
  report.add("sent_rows", sent);
  report.add("ghost_bytes", sent * liquid.search.needed().bytes_per_point);
  report.add("forward_bytes", sent * 3 * std::int64_t{sizeof(Scalar)});
  report.add("plan_bytes", plan_bytes);
  report.add("transport", liquid.search.mpi().transport == MpiTransport::staged ? "staged" : "direct");
}

template <class Exec>
void measure_if_chosen(const Settings& settings, JsonLine& report) {
  const auto same = [](char lower, char any) { return lower == std::tolower(any); };
  if (!std::ranges::equal(settings.backend, std::string(Exec::name()), same)) return;
  if (settings.precision == "f32") {
    measure<Exec, float>(settings, report);
  } else {
    measure<Exec, double>(settings, report);
  }
}

std::string mpi_library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text = {};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

void run_scaling(const Settings& settings) {
  const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_device_id(pick_device(MPI_COMM_WORLD)));
  JsonLine report;
  report.add("mode", settings.independent ? "independent" : settings.weak ? "weak" : "strong");
  report.add("ranks", size_of(MPI_COMM_WORLD));
  report.add("nodes", count_nodes(MPI_COMM_WORLD));
  report.add("backend", settings.backend);
  report.add("precision", settings.precision);
  report.add("list", settings.list);
#define VICINAL_REGISTER(Exec) measure_if_chosen<Exec>(settings, report);
  VICINAL_FOR_EACH_SPACE(VICINAL_REGISTER)

  const BuildInfo build = build_info();
  report.add("mpi", mpi_library());
  report.add("vicinal", build.version + ", " + build.build_type + ", " + build.compiler);
  report.add("kokkos", build.kokkos_version);
  report.add("cpu_lanes", build.cpu_lanes);
  if (rank_in(MPI_COMM_WORLD) == 0) std::cout << report.text() << '\n' << std::flush;
}

/// All ranks have the same arguments, so the first speaks for them.
int run_command(const std::vector<std::string>& words) {
  const bool speaks = rank_in(MPI_COMM_WORLD) == 0;
  Settings settings;
  try {
    settings = parse_settings(words);
  } catch (const std::invalid_argument& error) {
    if (speaks) std::cerr << "vicinal_scaling: " << error.what() << '\n';
    return 2;
  }
  if (!settings.help) {
    run_scaling(settings);
  } else if (speaks) {
    std::cout << scaling_usage;
  }
  return 0;
}

}  // namespace
}  // namespace vicinal::perf

int main(int argc, char** argv) {
  int threading = 0, status = 1;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  try {
    status = vicinal::perf::run_command({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << std::string("vicinal_scaling: ") + error.what() + "\n";
    MPI_Abort(MPI_COMM_WORLD, 1);  // A failed check may be this rank's alone.
  }
  MPI_Finalize();
  return status;
}
