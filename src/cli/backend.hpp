#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <vicinal/core.hpp>
#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/geometry/points.hpp>

#include "limits.hpp"
#include "processes.hpp"
#include "share.hpp"

namespace vicinal::cli {

template <class Exec, class T>
using ViewOn = Kokkos::View<T, Kokkos::LayoutRight, typename Exec::memory_space>;

/// Whether what is kept from earlier frames has far more room than this one needs. A search overwrites all of its
/// outputs and a copy moves all rows, so a small frame would pay for that room. Small arrays are not worth replacing.
inline bool is_oversized(std::int64_t room, std::int64_t needed) { return room > 4 * needed + 4096; }

inline bool suits(std::int64_t room, std::int64_t needed) { return room >= needed && !is_oversized(room, needed); }

/// The execution space that a command runs on, with the positions of the current frame in its memory.
template <class Exec, class Scalar>
struct Backend {
  const Processes& processes;
  std::string name;  ///< In lower case, as --backend takes it.
  Exec exec = Exec();
  ViewOn<Exec, Scalar* [3]> positions = {};  ///< It is kept, so it may have more rows than there are atoms.
  std::int64_t atoms = 0;

  Points points() const { return {.positions = positions, .count = atoms}; }

  void load(const Share& share) {
    atoms = share.size();
    if (!positions.is_allocated() || !suits(positions.extent_int(0), atoms)) allocate(positions, atoms);
    const auto host = Kokkos::create_mirror_view(Kokkos::WithoutInitializing, positions);
    for (std::int64_t index = 0; index < atoms; ++index) {
      const std::int64_t atom = share.first() + index;
      const Position x = share.position(atom);
      for (int a = 0; a < 3; ++a) {
        host(index, a) = static_cast<Scalar>(x[a]);
        if (!std::isinf(host(index, a))) continue;
        throw AtomError(atom,
                        detail::concatenate("atom ", atom, " has the coordinate ", x[a], ", which f32 cannot hold"));
      }
    }
    copy(positions, host);
  }

  /// The bytes that this process can still take.
  std::int64_t free_memory() const {
    // A GPU's is not divided among ranks, which may each have one. Where they share it, an allocation fails cleanly.
    return detail::free_gpu_memory<Exec>().value_or(available_memory(processes));
  }

  /// Makes the plan anew, unless its room suits the points.
  template <class Plan>
  const Plan& plan_for(std::optional<Plan>& plan, const typename Plan::Capacity& capacity) const {
    if (!plan || !suits(plan->capacity().points, capacity.points)) plan.emplace(exec, capacity);
    return *plan;
  }

  /// Filling a new array with zeros also maps its pages, which keeps that cost out of the search's time.
  template <class View>
  void allocate(View& view, std::int64_t rows) const {
    view = {};
    view = View(Kokkos::view_alloc(exec, "vicinal::cli::array"), rows);
  }

  /// Between a View and its mirror. On the host they are one, and Kokkos's copy would only take long to compile.
  template <class To, class From>
  void copy([[maybe_unused]] const To& to, [[maybe_unused]] const From& from) const {
    if constexpr (!detail::runs_on_host<Exec>) Kokkos::deep_copy(exec, to, from);
    exec.fence("vicinal::cli::copy");
  }

  template <class View>
  auto on_host(const View& view) const {
    auto host = Kokkos::create_mirror_view(Kokkos::WithoutInitializing, view);
    copy(host, view);
    return host;
  }
};

/// Kokkos runs while this lives.
struct Running {
  std::unique_ptr<Runtime> runtime;
  std::string backend;
};

/// Starts the backend that --backend and --device name, or else the fastest that works here. Throws if it cannot.
Running start_backend(const SearchArguments& arguments, const Placement& placement);

/// Starts that backend, calls use(Backend<Exec, Scalar>&), and stops it. Collective.
template <class Scalar, class Use>
void with_backend(const SearchArguments& arguments, const Processes& processes, const Use& use) {
  const Placement placement = processes.placement();
  Running running;
  processes.together([&] { running = start_backend(arguments, placement); });
  const std::vector<std::string> built = build_info().backends;  // In the order of the spaces.
  std::size_t k = 0;
#define VICINAL_USE_IF_RUNNING(Exec)                           \
  if (built.at(k++) == running.backend) {                      \
    Backend<Exec, Scalar> backend{processes, running.backend}; \
    use(backend);                                              \
  }
  VICINAL_FOR_EACH_SPACE(VICINAL_USE_IF_RUNNING)
#undef VICINAL_USE_IF_RUNNING
}

/// The fault in the words of the command. `atom` is its offender as an index of the whole frame, or -1 if not known.
AtomError atom_error(std::int64_t atom, const DeviceFault& fault);

/// Runs `work`, and adds the frame's place in the file to its errors.
void locate_errors(const std::string& file, const io::Frame& frame, const std::function<void()>& work);

}  // namespace vicinal::cli
