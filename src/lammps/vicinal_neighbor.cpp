#include "vicinal_neighbor.hpp"

#include <lammps/atom.h>
#include <lammps/comm.h>
#include <lammps/error.h>
#include <lammps/input.h>
#include <lammps/neigh_list.h>
#include <lammps/update.h>
#include <mpi.h>

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "fingerprint.hpp"
#include "install.hpp"

namespace vicinal::lammps {
namespace {

/// Gives a variable another value until the end of the scope, which an error of LAMMPS's may bring about.
template <class T>
class Override {
 public:
  Override(T& variable, T value) : variable_(variable), saved_(std::exchange(variable, value)) {}
  Override(const Override&) = delete;
  ~Override() { variable_ = saved_; }

 private:
  T& variable_;
  T saved_;
};

}  // namespace

// The copy is shallow. With copymode set, the original frees nothing, as for the copies that the KOKKOS package makes.
VicinalNeighbor::VicinalNeighbor(Neighbor* original) : Neighbor(*original), original_(original) {
  original->*(&VicinalNeighbor::copymode) = 1;
}

void VicinalNeighbor::init() {
  builders_.clear();
  reasons_.clear();
  Neighbor::init();
  is_first_build_ = true;
  // `plugin unload` only removes the command.
  mode_ = input->command_map->contains(command_name) ? next_mode_ : Mode::off;
  if (mode_ == Mode::off) return;

  for (int k = 0; k < nlist; ++k) {
    NeighList& list = *lists[k];
    if (list.pair_method == 0) continue;
    const auto verdict = classify(*lmp, list, pairmasks[list.pair_method - 1]);
    if (const ListKind* const kind = std::get_if<ListKind>(&verdict)) {
      if (searches_.size() == builders_.size()) searches_.emplace_back();
      builders_.try_emplace(k, *lmp, list, *kind, searches_[builders_.size()]);
    } else {
      reasons_[k] = std::get<Reason>(verdict);
    }
  }
}

void VicinalNeighbor::build(int with_topology) {
  if (builders_.empty()) {
    Neighbor::build(with_topology);
  } else if (mode_ == Mode::check) {
    build_and_compare(with_topology);
  } else {
    build_with_vicinal(with_topology);
  }
  if (std::exchange(is_first_build_, false)) log_summary();
}

void VicinalNeighbor::build_with_vicinal(int with_topology) {
  // Ours come first, since none has a parent, and LAMMPS derives other lists from them.
  for (auto& [k, builder] : builders_) {
    const int longest = builder.build();
    if (is_first_build_ && is_crowded(builder, longest)) {
      reasons_[k] = "vicinal's rows would come close to the limit of neigh_modify one";
    } else if (longest > lists[k]->oneatom) {
      // Derived lists and pair styles size their buffers by this limit.
      error->one(FLERR, "Neighbor list overflow, boost neigh_modify one to at least " + std::to_string(longest));
    }
  }
  std::erase_if(builders_, [&](const auto& entry) { return reasons_.contains(entry.first); });

  std::vector<int> other_lists;
  std::copy_if(plist, plist + npair_perpetual, std::back_inserter(other_lists),
               [&](int k) { return !builders_.contains(k); });
  // A list that is built on demand also uses the bins that are filled now.
  const bool needs_bins =
      std::ranges::any_of(reasons_, [&](const auto& entry) { return lists[entry.first]->bin_method != 0; });
  if (style != NSQ && last_setup_bins < 0) setup_bins();

  const Override bins(nbin, needs_bins ? nbin : 0);
  const Override indices(plist, other_lists.data());
  const Override count(npair_perpetual, static_cast<int>(other_lists.size()));
  Neighbor::build(with_topology);
}

/// With Newton's third law on, vicinal shares the pairs among the rows differently, and its longest row may be longer
/// than LAMMPS's. An input that just fits the limit in LAMMPS must still run. All ranks have to hand a list back
/// together, so this is asked once a run, which keeps messages out of the other builds.
bool VicinalNeighbor::is_crowded(const ListBuilder& builder, int longest_row) const {
  if (builder.kind().pairing != Pairing::half_newton_on) return false;
  MPI_Allreduce(MPI_IN_PLACE, &longest_row, 1, MPI_INT, MPI_MAX, world);
  return longest_row > 0.8 * builder.list().oneatom;
}

void VicinalNeighbor::build_and_compare(int with_topology) {
  {
    const Override uncounted(ncalls, ncalls);
    Neighbor::build(0);
  }
  std::map<int, Fingerprint> expected;
  for (const auto& [k, builder] : builders_) expected[k] = fingerprint_of(*lmp, builder.list(), builder.kind());

  build_with_vicinal(with_topology);
  for (const auto& [k, builder] : builders_) {
    const Fingerprint found = fingerprint_of(*lmp, builder.list(), builder.kind());
    const std::string what = name_of(*lmp, builder.list()) + " at step " + std::to_string(update->ntimestep);
    if (found != expected[k]) {
      error->all(FLERR, "vicinal and LAMMPS disagree on " + what + ", with " + std::to_string(found.pairs) + " and " +
                            std::to_string(expected[k].pairs) +
                            " pairs. Check again with the neighbor style nsq, since LAMMPS's bins can miss pairs. If "
                            "they still disagree, use 'vicinal off' for this input");
    }
    log("vicinal: " + what + " has LAMMPS's " + std::to_string(found.pairs) + " pairs, " +
        std::to_string(found.special) + " of them special\n");
  }
}

void VicinalNeighbor::log_summary() {
  std::string summary;
  for (int k = 0; k < nlist; ++k) {
    if (builders_.contains(k)) summary += "vicinal: " + name_of(*lmp, *lists[k]) + " is built by vicinal\n";
    if (reasons_.contains(k))
      summary += "vicinal: " + name_of(*lmp, *lists[k]) + " is left to LAMMPS, since " + reasons_[k] + "\n";
  }
  // An input with a thousand short runs should not repeat this a thousand times.
  if (summary == last_summary_) return;
  log(summary);
  last_summary_ = summary;
}

void VicinalNeighbor::log(const std::string& text) const {
  if (comm->me == 0 && !text.empty()) LAMMPS_NS::utils::logmesg(lmp, text);
}

}  // namespace vicinal::lammps
