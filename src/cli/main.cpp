#include <CLI/CLI.hpp>
#include <chrono>
#include <functional>
#include <iostream>
#include <thread>

#include <vicinal/core/build_info.hpp>
#include <vicinal/core/error.hpp>

#include "commands.hpp"
#include "option_values.hpp"
#include "processes.hpp"

namespace vicinal::cli {
namespace {

CLI::Option* add_text(CLI::App& command, const char* name, const char* type, const char* help,
                      const std::function<void(const std::string&)>& store) {
  return command.add_option_function<std::string>(name, store, help)->type_name(type);
}

void add_read_options(CLI::App& command, io::ReadOptions& options) {
  add_text(command, "--frame,--frames", "F|A:B:S", "Take only frame F, or every S-th from A up to B; they count from 0",
           [&](const std::string& text) { options.frames = parse_frames(text); });
  add_text(command, "--pbc", "TTF", "Which cell vectors are periodic (default: as in the file)",
           [&](const std::string& text) { options.pbc = parse_pbc(text); });
  add_text(command, "--cell", "A,B,C", "In place of the file's: sides, lengths and angles, or vectors",
           [&](const std::string& text) { options.cell = parse_cell(text); });
  add_text(
      command, "--dimensions", "2|3", "Whether the system is a plane (default: as the file shows)",
      [&](const std::string& text) { options.dimensions = static_cast<int>(parse_whole("--dimensions", text, 2, 3)); });
  add_text(command, "--atom-style", "STYLE", "Of a LAMMPS data file, such as full (default: as the file shows)",
           [&](const std::string& text) { options.atom_style = parse_atom_style(text); });
}

void add_file_options(CLI::App& command, SearchArguments& arguments) {
  command.add_option("FILE", arguments.file, "A structure or trajectory; `vicinal info` lists the formats")
      ->required()
      ->type_name("");
  add_read_options(command, arguments.reading);
  command.add_option("--backend", arguments.backend, "Where to search (default: the fastest that works here)")
      ->check(CLI::IsMember({"serial", "openmp", "cuda"}))
      ->type_name("");
  add_text(command, "--device", "N", "Search on the GPU with this CUDA ordinal", [&](const std::string& text) {
    arguments.device = static_cast<int>(parse_whole("--device", text, 0, 1 << 20));
  });
}

CLI::Option* add_cutoff(CLI::App& command, SearchArguments& arguments) {
  return add_text(command, "--cutoff", "R", "Keep pairs closer than this, in the file's unit",
                  [&](const std::string& text) { arguments.cutoff = parse_real("--cutoff", text, "3.5"); });
}

CLI::Option* add_k(CLI::App& command, SearchArguments& arguments) {
  return add_text(command, "-k", "K", "Take each atom's K nearest neighbours",
                  [&](const std::string& text) { arguments.k = parse_whole("-k", text, 1, 1 << 29); });
}

void add_list_options(CLI::App& command, NeighborsArguments& arguments) {
  command.add_option("--precision", arguments.precision, "Type of the positions and distances (default: f64)")
      ->check(CLI::IsMember({"f32", "f64"}))
      ->type_name("");
  add_text(command, "--replicate", "A,B,C", "Repeat the cell along its three vectors first",
           [&](const std::string& text) { arguments.replicate = parse_replicate(text); });
  command.add_flag("--json", arguments.json, "Print one JSON object a frame");
  CLI::Option* const output =
      add_text(command, "--output", "FILE", "Write one frame's pairs as TSV; - is standard output",
               [&](const std::string& path) { arguments.output = parse_output(path); });
  command.add_flag("--ids", arguments.ids, "List the pairs by the file's atom ids, not by index")->needs(output);
}

void add_neighbors(CLI::App& app, NeighborsArguments& arguments, const Processes& processes) {
  CLI::App& command = *app.add_subcommand("neighbors", "Find all pairs of atoms within a cutoff");
  add_cutoff(command, arguments)->required();
  add_file_options(command, arguments);
  command.add_flag("--half", arguments.half, "List each pair once");
  add_list_options(command, arguments);
  command.callback([&] { run_neighbors(arguments, processes); });
}

void add_knn(CLI::App& app, NeighborsArguments& arguments, Processes& processes) {
  CLI::App& command = *app.add_subcommand("knn", "Find each atom's k nearest neighbours");
  add_k(command, arguments)->required();
  add_cutoff(command, arguments);
  add_file_options(command, arguments);
  command.add_flag("--half", arguments.half)->group("");
  add_list_options(command, arguments);
  command.callback([&] {
    if (arguments.half)
      throw CLI::ValidationError("--half is for neighbors, since being among the nearest is not mutual");
    processes.leave_to_leader([&] { run_neighbors(arguments, processes); });
  });
}

void add_sample(CLI::App& app, SampleArguments& arguments, Processes& processes) {
  CLI::App& command = *app.add_subcommand("sample", "Choose atoms by farthest-point sampling, starting from atom 0");
  add_text(command, "--count", "M", "How many atoms to choose", [&](const std::string& text) {
    arguments.count = parse_whole("--count", text, 1);
  })->required();
  add_file_options(command, arguments);
  command.add_flag("--ids", arguments.ids, "Print the file's atom ids, not indices");
  command.callback([&] { processes.leave_to_leader([&] { run_sample(arguments, processes); }); });
}

void add_rdf(CLI::App& app, RdfArguments& arguments, Processes& processes) {
  CLI::App& command = *app.add_subcommand("rdf", "Average the radial distribution function g(r) over the frames");
  add_cutoff(command, arguments)->required();
  add_file_options(command, arguments);
  add_text(command, "--bins", "N", "Equal bins from 0 to the cutoff (default: 200)", [&](const std::string& text) {
    arguments.bins = static_cast<int>(parse_whole("--bins", text, 1, RdfArguments::most_bins));
  });
  add_text(command, "--density", "RHO",
           "Atoms per volume, or per area in a plane, at which g is 1; open axes need it (default: each frame's own)",
           [&](const std::string& text) { arguments.density = parse_real("--density", text, "0.05"); });
  add_text(command, "--output", "FILE", "Write the TSV here, not to standard output",
           [&](const std::string& path) { arguments.output = parse_output(path); });
  add_text(command, "--plot", "FILE.svg", "Also draw g(r) as SVG",
           [&](const std::string& path) { arguments.plot = parse_output(path); });
  command.callback([&] { processes.leave_to_leader([&] { run_rdf(arguments, processes); }); });
}

void add_order(CLI::App& app, OrderArguments& arguments, Processes& processes) {
  CLI::App& command = *app.add_subcommand("order", "Compute each atom's Steinhardt order parameters q_l and w_l");
  CLI::Option* const cutoff = add_cutoff(command, arguments);
  add_k(command, arguments)->excludes(cutoff);
  add_file_options(command, arguments);
  add_text(command, "--degrees", "L,...", "The degrees l (default: 4,6)",
           [&](const std::string& text) { arguments.degrees = parse_degrees(text); });
  command.add_flag("--json", arguments.json, "Print each frame's means as one JSON object, in place of the atoms");
  add_text(command, "--output", "FILE", "Write the extended XYZ here, not to standard output",
           [&](const std::string& path) { arguments.output = parse_output(path); });
  command.callback([&, cutoff] {
    if (!arguments.k && cutoff->empty()) throw CLI::RequiredError("--cutoff or -k");
    processes.leave_to_leader([&] { run_order(arguments, processes); });
  });
}

/// Ranks with different arguments would wait for each other in different places.
bool all_have_these_arguments(int argc, char** argv, const Processes& processes) {
  std::string mine;
  for (int k = 1; k < argc; ++k) mine.append(argv[k]).push_back('\0');
  std::string leaders = mine;
  processes.broadcast_items(leaders);
  std::int64_t others = mine == leaders ? 0 : 1;
  processes.reduce({&others, 1}, Processes::Reduction::sum);
  return others == 0;
}

int run(int argc, char** argv, Processes& processes) {
  if (!all_have_these_arguments(argc, argv, processes)) {
    processes.report_failure(
        "vicinal: the ranks have different arguments; give all the same, or set VICINAL_MPI=0 to run each process on "
        "its own\n");
    return 2;
  }
  CLI::App app("The geometry of particle simulations", "vicinal");
  app.set_version_flag("--version", [] { return build_info().version; });
  app.require_subcommand(0, 1);
  NeighborsArguments neighbors;
  add_neighbors(app, neighbors, processes);
  NeighborsArguments knn;
  add_knn(app, knn, processes);
  SampleArguments sample;
  add_sample(app, sample, processes);
  RdfArguments rdf;
  add_rdf(app, rdf, processes);
  OrderArguments order;
  add_order(app, order, processes);
  app.add_subcommand("info", "Show the version, the build options and the GPUs")->callback([&] {
    if (processes.leads()) run_info();
  });

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (processes.leads()) app.exit(error);
    std::cout.flush();
    return error.get_exit_code() == 0 ? 0 : 2;
  }
  if (app.get_subcommands().empty()) {
    if (processes.leads()) std::cerr << app.help();
    return 2;
  }
  processes.on_leader([] {
    if (!std::cout.flush()) throw Error("cannot write to standard output");
  });
  return 0;
}

int run_with_processes(int argc, char** argv, const Launch& launch) {
  Processes processes(launch);
  try {
    return run(argc, argv, processes);
  } catch (const std::exception& error) {
    processes.report_failure("vicinal: " + message_of(error) + '\n');
  }
  return 1;
}

}  // namespace
}  // namespace vicinal::cli

int main(int argc, char** argv) {
  const auto launch = vicinal::cli::Launch::detect();
  try {
    return vicinal::cli::run_with_processes(argc, argv, launch);
  } catch (const std::exception& error) {
    if (launch.speaks()) {
      std::cerr << "vicinal: " + vicinal::cli::message_of(error) + '\n';
    } else {
      std::this_thread::sleep_for(std::chrono::seconds(2));  // Or the launcher might end the one that speaks first.
    }
  }
  return 1;
}
