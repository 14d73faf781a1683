#include "vicinal_neighbor.hpp"

#include <lammps/atom.h>
#include <lammps/comm.h>
#include <lammps/error.h>
#include <lammps/input.h>
#include <lammps/neigh_list.h>
#include <lammps/update.h>

#include <algorithm>
#include <iterator>
#include <utility>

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
  Neighbor::init();
  // `plugin unload` only removes the command.
  mode_ = input->command_map->contains(command_name) ? next_mode_ : Mode::off;

  std::string summary;
  std::vector<bool> served(nlist);
  needs_bins_ = false;
  for (int k = 0; k < nlist && mode_ != Mode::off; ++k) {
    NeighList& list = *lists[k];
    if (list.pair_method == 0) continue;
    const auto verdict = classify(*lmp, list, pairmasks[list.pair_method - 1]);
    summary += "vicinal: " + name_of(*lmp, list);
    if (const ListKind* const kind = std::get_if<ListKind>(&verdict)) {
      if (searches_.size() == builders_.size()) searches_.emplace_back();
      builders_.emplace_back(*lmp, list, *kind, searches_[builders_.size()]);
      served[k] = true;
      summary += " is built by vicinal\n";
    } else {
      needs_bins_ = needs_bins_ || list.bin_method != 0;
      summary += " is left to LAMMPS, since " + std::get<Reason>(verdict) + "\n";
    }
  }
  other_lists_.clear();
  std::copy_if(plist, plist + npair_perpetual, std::back_inserter(other_lists_), [&](int k) { return !served[k]; });
  // An input with a thousand short runs should not repeat this a thousand times.
  if (summary != std::exchange(last_summary_, summary)) log(summary);
}

void VicinalNeighbor::build(int with_topology) {
  if (builders_.empty()) return Neighbor::build(with_topology);
  if (mode_ == Mode::check) return build_and_compare(with_topology);
  build_with_vicinal(with_topology);
}

void VicinalNeighbor::build_with_vicinal(int with_topology) {
  // Ours come first, since none has a parent, and LAMMPS derives other lists from them.
  for (ListBuilder& builder : builders_) builder.build();

  if (style != NSQ && last_setup_bins < 0) setup_bins();
  const Override bins(nbin, needs_bins_ ? nbin : 0);
  const Override indices(plist, other_lists_.data());
  const Override count(npair_perpetual, static_cast<int>(other_lists_.size()));
  Neighbor::build(with_topology);
}

void VicinalNeighbor::build_and_compare(int with_topology) {
  {
    const Override uncounted(ncalls, ncalls);
    Neighbor::build(0);
  }
  std::vector<Fingerprint> expected;
  expected.reserve(builders_.size());
  for (const ListBuilder& builder : builders_) expected.push_back(fingerprint_of(*lmp, builder.list(), builder.kind()));

  build_with_vicinal(with_topology);
  for (std::size_t k = 0; k < builders_.size(); ++k) {
    const Fingerprint found = fingerprint_of(*lmp, builders_[k].list(), builders_[k].kind());
    const std::string what = name_of(*lmp, builders_[k].list()) + " at step " + std::to_string(update->ntimestep);
    if (found != expected[k]) {
      error->all(FLERR, "vicinal and LAMMPS disagree on " + what + ", with " + std::to_string(found.pairs) + " and " +
                            std::to_string(expected[k].pairs) + " pairs. Use 'vicinal off' for this input");
    }
    log("vicinal: " + what + " has LAMMPS's " + std::to_string(found.pairs) + " pairs, " +
        std::to_string(found.special) + " of them special\n");
  }
}

void VicinalNeighbor::log(const std::string& text) const {
  if (comm->me == 0 && !text.empty()) LAMMPS_NS::utils::logmesg(lmp, text);
}

}  // namespace vicinal::lammps
