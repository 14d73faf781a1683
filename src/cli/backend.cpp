#include "backend.hpp"

#include <algorithm>

#include <vicinal/io/reader.hpp>

namespace vicinal::cli {

Running start_backend(const SearchArguments& arguments, const Placement& placement) {
  const std::vector<std::string> built = build_info().backends;
  const bool names_host = !arguments.backend.empty() && arguments.backend != "cuda";
  if (arguments.device && names_host) detail::refuse("--device is for the backend cuda, not for ", arguments.backend);
  const std::string wanted = arguments.device ? "cuda" : arguments.backend;
  if (!wanted.empty() && std::ranges::find(built, wanted) == built.end()) {
    std::string names;
    for (const std::string& name : built) names += (names.empty() ? "" : ", ") + name;
    detail::refuse(
        "the backend ", wanted, " is not in this build, which has: ", names,
        wanted == "serial" ? ". For one thread, set OMP_NUM_THREADS=1" : ". Build vicinal with a Kokkos that has it");
  }

  const Hardware hardware = wanted.empty() ? Hardware::automatic : names_host ? Hardware::host : Hardware::gpu;
  auto runtime = std::make_unique<Runtime>(RuntimeOptions{
      hardware, arguments.device ? arguments.device : placement.device, placement.threads, placement.quiet});
  if (!wanted.empty()) return {std::move(runtime), wanted};
  const bool skips_gpu = !runtime->has_gpu() && !detail::runs_on_host<Kokkos::DefaultExecutionSpace>;
  return {std::move(runtime), built.at(skips_gpu ? 1 : 0)};
}

AtomError atom_error(std::int64_t atom, const DeviceFault& fault) {
  if (!fault.report().has(Fault::coordinate_out_of_range)) return {atom, fault.what()};
  const std::string name = atom < 0 ? "an atom" : detail::concatenate("atom ", atom, " (from 0)");
  return {atom, name + " lies too far from the periodic cell, or past 1e150; wrap it"};
}

void locate_errors(const std::string& file, const io::Frame& frame, const std::function<void()>& work) {
  const auto in_frame = [&](const AtomError& error) {
    return io::FileError(
        file, frame.line,
        detail::concatenate("in frame ", frame.number, frame.line > 0 ? ", which begins here, " : ", ", error.what()));
  };
  try {
    work();
  } catch (const DeviceFault& fault) {
    throw in_frame(atom_error(fault.report().offender(Fault::coordinate_out_of_range), fault));
  } catch (const AtomError& error) {
    throw in_frame(error);
  } catch (const Error& error) {
    throw io::FileError(file, frame.cell_line > 0 ? frame.cell_line : frame.line,
                        detail::concatenate("frame ", frame.number, ": ", error.what()));
  }
}

}  // namespace vicinal::cli
