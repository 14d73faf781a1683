#include "processes.hpp"

#include <new>

namespace vicinal::cli {

std::string message_of(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

Processes::Processes(const Launch& launch) {
  const MpiUse use = mpi_use(launch);
  if (use == MpiUse::never || (use == MpiUse::if_built && library().empty())) return;
  const char* const remedy = ", or set VICINAL_MPI=0 to run each process on its own";
  if (library().empty()) {
    detail::refuse("this build has no MPI, but ", launch.has_others() ? launch.variable : "VICINAL_MPI",
                   " asks for a run across ranks; build with -DVICINAL_WITH_MPI=ON", remedy);
  }
  start_mpi();
  if (size_ > 1 || !launch.has_others()) return;
  end_mpi();
  detail::refuse(launch.variable, " shows that several processes were launched, but MPI sees only one; use the ",
                 "launcher of ", library(), remedy);
}

void Processes::together(const std::function<void()>& work) const {
  if (!uses_mpi_) return work();
  constexpr std::int64_t none = INT64_MAX, no_atom = -2;
  std::int64_t atom = none;
  std::string message;
  try {
    work();
  } catch (const AtomError& error) {
    atom = error.atom;
    message = error.what();
  } catch (const std::exception& error) {
    atom = no_atom;
    message = message_of(error);
  }

  std::int64_t first_atom = atom;
  reduce({&first_atom, 1}, Reduction::least);
  if (first_atom == none) return;
  std::int64_t first_rank = atom == first_atom ? rank_ : none;
  reduce({&first_rank, 1}, Reduction::least);
  broadcast_items(message, static_cast<int>(first_rank));
  if (first_atom == no_atom) throw Error(message);
  throw AtomError(first_atom, message);
}

void Processes::on_leader(const std::function<void()>& work) const {
  together([&] {
    if (leads()) work();
  });
}

void Processes::leave_to_leader(const std::function<void()>& work) {
  end_mpi();
  if (leads()) work();
}

}  // namespace vicinal::cli
