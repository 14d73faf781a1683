#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/distributed/verlet_list.hpp>

#include "partition.hpp"
#include "payload.hpp"

// What the host checks and remembers of the arguments of a distributed Verlet update.
namespace vicinal::detail {

inline bool is_among(const Array& array, Fields fields) {
  return std::ranges::any_of(fields, [&](const Field& field) { return field.view.data == array.data; });
}

inline void check_exclusions_migrate(const Exclusions& exclusions, Fields fields) {
  const Array& neighbors = exclusions.neighbors.array;
  if (exclusions.offsets.array.given() || (neighbors.given() && !is_among(neighbors, fields))) {
    refuse(
        "filter.exclusions would not migrate with the points; pad them to (room, width), and pass that View among "
        "the update's views too");
  }
}

inline void check_rebuild_options(const Device& device, const RebuildOptions& options, Fields fields) {
  if (options.sort_every < 0) refuse("sort_every is ", options.sort_every, ", but must not be negative");
  if (!(options.balance_above >= 1)) refuse("balance_above is ", options.balance_above, ", but must be at least 1");
  const Array& weights = options.weights.array;
  if (!weights.given()) return;
  check_required(device, "weights", weights, {any_extent}, "(room)");
  if (std::isinf(options.balance_above)) refuse("weights are given, but no balance_above; set that too");
  if (!is_among(weights, fields)) {
    refuse("weights would not migrate with the points; pass that View among the update's views too");
  }
}

/// Of what the ranks must have in common besides the options of the list.
template <class Exec>
std::uint64_t extras_of(const ListUpdate<Exec>& call) {
  Fingerprint all;
  all.add(call.at_rebuild.sort_every, call.at_rebuild.balance_above, call.travellers.histories.size());
  for (const Field& field : call.travellers.fields) all.add(field.role);
  return all.value();
}

/// Of the arguments that call for a rebuild when they change, and that are the same on all ranks. So the ranks need no
/// message to agree that these have changed. Never throws.
template <class Exec>
std::uint64_t shared_settings_of(const ListUpdate<Exec>& call) {
  const DecompositionParts& parts = parts_of(call.decomposition);
  const VerletOptions& options = call.options;
  return Fingerprint()
      .add(parts.partition ? parts.partition->fingerprint : 0, parts.ghost_width, options.cutoff, options.skin)
      .add(options.kind, options.self, options.filter.radius_rule, call.points.half_rule)
      .value();
}

/// Of all that the ghosts depend on, apart from the positions. It includes the addresses of the ids and types, since
/// only a build writes those of the ghosts. `named` has the Views of RankPoints, and `moving` those of each step.
template <class Exec>
std::uint64_t arrangement_of(const ListUpdate<Exec>& call, const Payload& named, const Payload& moving) {
  const DecompositionParts& parts = parts_of(call.decomposition);
  Fingerprint all;
  all.add(parts.partition->fingerprint, parts.ghost_width, call.owned, named.fingerprint(), named.room(),
          moving.fingerprint(), moving.room());
  for (const Array* array : {&call.points.ids.array, &call.points.types.array}) {
    all.add(reinterpret_cast<std::uintptr_t>(array->data), array->byte_stride[0]);
  }
  for (const History<Exec>& history : call.travellers.histories) {
    all.add(reinterpret_cast<std::uintptr_t>(history.memory().values));
  }
  return all.value();
}

}  // namespace vicinal::detail
