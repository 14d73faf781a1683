#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <vicinal/distributed/verlet_list.hpp>

#include "partition.hpp"
#include "payload.hpp"

// What the host checks and remembers of the arguments of a distributed Verlet update.
namespace vicinal::detail {

/// Whether each column of an array of one or two axes is one of a field's.
inline bool is_among(const Array& array, Fields fields) {
  if (array.extent[0] == 0) return true;
  Array element = array.first_column();
  element.extent[0] = 1;
  const auto holds_element = [&](const Field& field) {
    return field.view.byte_stride[0] == array.byte_stride[0] && Footprint(field.view).overlaps(Footprint(element));
  };
  for (std::int64_t column = 0; column < array.extent[1]; ++column) {
    element.data = array.data + column * array.byte_stride[1];
    if (std::ranges::none_of(fields, holds_element)) return false;
  }
  return true;
}

/// `earlier` has the identities of those of the last update.
template <class Exec>
void check_histories(const std::vector<History<Exec>>& histories, std::span<const std::weak_ptr<const char>> earlier) {
  const auto times_passed = [&](const auto& identity) {
    return std::ranges::count(histories, identity, &History<Exec>::identity);
  };
  for (const History<Exec>& history : histories) {
    if (times_passed(history.identity) > 1) refuse("a PairValues stands twice among the views; pass it once");
  }
  for (const std::weak_ptr<const char>& identity : earlier) {
    if (identity.expired() || times_passed(identity.lock()) > 0) continue;
    refuse("a PairValues of the last update is missing, and its values would not migrate; pass it to every update ",
           "while it lives");
  }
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

inline std::uint64_t roles_of(Fields fields) {
  Fingerprint all;
  for (const Field& field : fields) all.add(field.role);
  return all.value();
}

/// Of what the ranks must have in common besides the options of the list.
template <class Exec>
std::uint64_t extras_of(const ListUpdate<Exec>& call) {
  return Fingerprint()
      .add(call.at_rebuild.sort_every, call.at_rebuild.balance_above, call.travellers.histories.size())
      .add(roles_of(call.travellers.fields))
      .value();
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
      .add(roles_of(call.travellers.fields), call.travellers.histories.size())
      .value();
}

/// Of all that the ghosts depend on, apart from the positions. It includes the addresses of the ids and types, since
/// only a build writes those of the ghosts. `named` has the Views of RankPoints, and `moving` those of each step.
template <class Exec>
std::uint64_t arrangement_of(const ListUpdate<Exec>& call, const Payload& named, const Payload& moving) {
  const DecompositionParts& parts = parts_of(call.decomposition);
  Fingerprint all;
  all.add(parts.partition->fingerprint, parts.ghost_width, call.owned, named.fingerprint(), named.room(),
          moving.fingerprint(), moving.room(), roles_of(call.travellers.fields));
  for (const Array* array : {&call.points.ids.array, &call.points.types.array}) {
    all.add(reinterpret_cast<std::uintptr_t>(array->data), array->byte_stride[0]);
  }
  for (const History<Exec>& history : call.travellers.histories) {
    all.add(reinterpret_cast<std::uintptr_t>(history.memory().values));
  }
  return all.value();
}

}  // namespace vicinal::detail
