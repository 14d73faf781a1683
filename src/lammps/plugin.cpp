// The entry point of vicinal_lammps.so, which `plugin load` calls.
//
// The work is in a second library, which is opened only once the running LAMMPS has proved to be the right one. In any
// other, that library would fail to load for want of some symbol, and LAMMPS would note the symbol and carry on.

#include <dlfcn.h>
#include <lammps/error.h>
#include <lammps/lammps.h>

#include <filesystem>
#include <string>

#include "compatibility.hpp"
#include "install.hpp"

namespace vicinal::lammps {
namespace {

/// What LAMMPS's loader takes for each style. Its header, lammpsplugin.h, is not among those that LAMMPS installs.
struct PluginRecord {
  const char* lammps_version;
  const char* kind;
  const char* name;
  const char* description;
  const char* author;
  LAMMPS_NS::Command* (*creator)(Lammps*);
  void* library;
};

/// It lies beside this file, even if LAMMPS was given a link to that. It is never closed, since LAMMPS keeps objects of
/// its classes after `plugin unload`.
void* open_lists_library(Lammps& lmp) {
  Dl_info plugin{};
  dladdr(reinterpret_cast<void*>(&open_lists_library), &plugin);
  const auto path = std::filesystem::weakly_canonical(plugin.dli_fname).replace_filename(VICINAL_LISTS_LIBRARY);
  void* const library = dlopen(path.c_str(), RTLD_NOW);
  if (library == nullptr) lmp.error->one(FLERR, std::string("vicinal could not load its second library: ") + dlerror());
  return library;
}

}  // namespace
}  // namespace vicinal::lammps

extern "C" void lammpsplugin_init(void* instance, void* library, void* register_style) {
  using namespace vicinal::lammps;
  Lammps& lmp = *static_cast<Lammps*>(instance);
  check_compatibility(lmp);
  void* const lists = open_lists_library(lmp);
  const auto make_command =
      reinterpret_cast<decltype(&vicinal_lammps_make_command)>(dlsym(lists, "vicinal_lammps_make_command"));
  const auto take_over =
      reinterpret_cast<decltype(&vicinal_lammps_take_over)>(dlsym(lists, "vicinal_lammps_take_over"));

  PluginRecord record{.lammps_version = lmp.version,
                      .kind = "command",
                      .name = command_name,
                      .description = "Neighbour lists",
                      .author = "vicinal",
                      .creator = make_command,
                      .library = library};
  reinterpret_cast<void (*)(PluginRecord*, void*)>(register_style)(&record, instance);
  take_over(lmp);
}
