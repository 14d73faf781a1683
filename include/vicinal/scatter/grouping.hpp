#pragma once

#include <optional>

#include <vicinal/scatter/values.hpp>

/// \file
/// The ways to say which entries of a source belong together. The entries are the source's positions along one axis,
/// and an output has the source's shape with the groups in their place.
///
/// An index or offsets of rank 1 lie along `axis` of each source. With a higher rank, their axes are the source's
/// leading ones. They are shared along its further axes, and along those of their own that have extent 1. Each position
/// on their other axes is a line, with groups of its own. A negative `axis` counts from the source's last, and needs a
/// grouping of rank 1 or of the source's rank.

namespace vicinal {

/// Entry e belongs to group index(e), or to none if that is -1. Any other value outside [0, groups) is
/// Fault::index_out_of_range, and is skipped too.
struct ByIndex {
  IndicesIn index = {};             ///< The group of each entry. Required.
  std::optional<Size> groups = {};  ///< The number of groups. Only an allocating form can find it by itself.
  int axis = 0;                     ///< The source's axis along which the entries lie.
};

/// The same for an index that never falls, apart from any -1. It needs no sort. If it falls, that is
/// Fault::unsorted_index and all groups are empty.
struct BySortedIndex {
  IndicesIn index = {};             ///< The group of each entry. Required.
  std::optional<Size> groups = {};  ///< The number of groups. Only an allocating form can find it by itself.
  int axis = 0;                     ///< The source's axis along which the entries lie.
};

/// Group g is the entries [offsets(g), offsets(g + 1)), and the others are skipped. If an offset is negative, falls or
/// passes the end, that is Fault::bad_segment and all groups are empty.
struct ByOffsets {
  IndicesIn offsets = {};  ///< (groups + 1) along the axis. Required.
  /// The source's extent along the axis. An allocating form takes it from the source, or else from the offsets.
  std::optional<Size> length = {};
  int axis = 0;  ///< The source's axis along which the entries lie.
};

/// The rows of a padded list. Sources have shape (rows, width, ...), and outputs (rows, ...).
struct ByRows {
  IndicesIn neighbors = {};  ///< (rows, width). Without `lengths`, the entries where it is -1 are skipped.
  IndicesIn lengths = {};    ///< (rows): how many entries of each row count. They are checked as offsets are.
};

/// The kinds of grouping, from the least plan memory to the most.
enum class GroupedBy {
  offsets,       ///< ByOffsets, and ByRows with lengths: 4 bytes an entry.
  sorted_index,  ///< Those, BySortedIndex and any ByRows: 8 bytes an entry.
  index,         ///< Any grouping: 20 bytes an entry.
};

namespace detail {

struct GroupRequest {
  GroupedBy kind = GroupedBy::index;
  Array array = {};               ///< The index, the offsets, or a list's neighbours.
  std::optional<Size> size = {};  ///< The extent that `array` does not show: the groups, or for offsets the length.
  int axis = 0;
  bool rows = false;
  Array lengths = {};
};

inline GroupRequest group_request(const GroupRequest& request) { return request; }

inline GroupRequest group_request(const ByIndex& by) { return {GroupedBy::index, by.index.array, by.groups, by.axis}; }

inline GroupRequest group_request(const BySortedIndex& by) {
  return {GroupedBy::sorted_index, by.index.array, by.groups, by.axis};
}

inline GroupRequest group_request(const ByOffsets& by) {
  return {GroupedBy::offsets, by.offsets.array, by.length, by.axis};
}

inline GroupRequest group_request(const ByRows& by) {
  const Array& lengths = by.lengths.array;
  const bool given = lengths.data != nullptr || (lengths.rank >= 0 && by.neighbors.array.extent[0] == 0);
  const GroupedBy kind = given ? GroupedBy::offsets : GroupedBy::sorted_index;
  return {kind, by.neighbors.array, 1, 1, true, lengths};
}

}  // namespace detail

/// ByIndex, BySortedIndex, ByOffsets or ByRows.
template <class T>
concept Grouping = requires(const T& grouping) { detail::group_request(grouping); };

}  // namespace vicinal
