#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <vicinal/core.hpp>
#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/neighbors/radius_search.hpp>

#include "atom_error.hpp"
#include "limits.hpp"
#include "processes.hpp"
#include "share.hpp"

namespace vicinal::cli {

/// The backend of a command. Kokkos runs while any copy of this lives.
struct Running {
  std::shared_ptr<const Runtime> runtime;
  std::string name;
};

/// Starts the backend that --backend and --device name, or else the fastest that works here. Throws if it cannot.
Running start_backend(const SearchArguments& arguments, const Placement& placement);

/// Returns use(std::type_identity<Exec>, running) for that backend.
template <class Use>
auto with_backend(const SearchArguments& arguments, const Placement& placement, const Use& use) {
  const Running running = start_backend(arguments, placement);
  const std::vector<std::string> built = build_info().backends;  // In the order of the spaces.
  std::size_t k = 0;
#define VICINAL_USE_IF_RUNNING(Exec) \
  if (built.at(k++) == running.name) return use(std::type_identity<Exec>{}, running);
  VICINAL_FOR_EACH_SPACE(VICINAL_USE_IF_RUNNING)
#undef VICINAL_USE_IF_RUNNING
  throw Error("no backend is running");
}

template <class Exec, class T>
using ViewOn = Kokkos::View<T, Kokkos::LayoutRight, typename Exec::memory_space>;

/// The bytes that this process can still take in the backend's memory.
template <class Exec>
std::int64_t free_memory(const Processes& processes) {
  // A GPU's is not divided among ranks, which may each have one. Where they share it, an allocation fails cleanly.
  return detail::free_gpu_memory<Exec>().value_or(available_memory(processes));
}

/// Keeps Kokkos running, so it must be declared before any View. It holds one frame's positions and a plan to
/// search them, which grow as needed.
template <class Exec, class Scalar>
class Backend {
 public:
  explicit Backend(Running running) : running_(std::move(running)) {}

  const std::string& name() const { return running_.name; }

  const Exec& exec() const { return exec_; }

  /// For a radius search of the positions. It is made on first use.
  const RadiusSearch<Exec>& plan() const {
    if (atoms_ > plan_.capacity().points) plan_ = RadiusSearch(exec_, {.points = atoms_});
    return plan_;
  }

  Points points() const { return {.positions = positions_, .count = atoms_}; }

  void load(const Share& share) {
    atoms_ = share.size();
    if (!positions_.is_allocated() || atoms_ > static_cast<std::int64_t>(positions_.extent(0))) {
      allocate(positions_, atoms_);
      host_positions_ = Kokkos::create_mirror_view(positions_);
    }
    share.for_each([&](std::int64_t index, std::int64_t atom) {
      const Position x = share.position(atom);
      for (int a = 0; a < 3; ++a) {
        host_positions_(index, a) = static_cast<Scalar>(x[a]);
        if (!std::isinf(host_positions_(index, a))) continue;
        throw AtomError(atom,
                        detail::concatenate("atom ", atom, " has the coordinate ", x[a], ", which f32 cannot hold"));
      }
    });
    Kokkos::deep_copy(exec_, positions_, host_positions_);
    exec_.fence("vicinal::cli::load");
  }

  /// Gives the positions away, and frees the plan. After the next load they have exactly a row for each atom.
  ViewOn<Exec, Scalar* [3]> release() {
    plan_ = RadiusSearch<Exec>(exec_, {});
    host_positions_ = {};
    return std::exchange(positions_, {});
  }

  /// Filling a new array with zeros also maps its pages, which keeps that cost out of the search's time.
  template <class View, class... Extents>
  void allocate(View& view, Extents... extents) const {
    view = {};
    view = View(Kokkos::view_alloc(exec_, "vicinal::cli::array"), extents...);
  }

  template <class View>
  auto on_host(const View& view) const {
    auto host = Kokkos::create_mirror_view(Kokkos::WithoutInitializing, view);
    Kokkos::deep_copy(exec_, host, view);
    exec_.fence("vicinal::cli::copy");
    return host;
  }

 private:
  Running running_;
  Exec exec_;
  mutable RadiusSearch<Exec> plan_{exec_, {}};
  std::int64_t atoms_ = 0;
  ViewOn<Exec, Scalar* [3]> positions_;
  decltype(Kokkos::create_mirror_view(positions_)) host_positions_;
};

}  // namespace vicinal::cli
