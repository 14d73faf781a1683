// The entry point of vicinal_lammps.so, which `plugin load` calls.

#include <lammps/lammps.h>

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

}  // namespace
}  // namespace vicinal::lammps

extern "C" void lammpsplugin_init(void* instance, void* library, void* register_style) {
  using namespace vicinal::lammps;
  Lammps& lmp = *static_cast<Lammps*>(instance);
  check_compatibility(lmp);
  PluginRecord record{.lammps_version = lmp.version,
                      .kind = "command",
                      .name = command_name,
                      .description = "Neighbour lists",
                      .author = "vicinal",
                      .creator = &make_command,
                      .library = library};
  reinterpret_cast<void (*)(PluginRecord*, void*)>(register_style)(&record, instance);
  take_over_lists(lmp);
}
