#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <vicinal/core/detail/fingerprint.hpp>
#include <vicinal/distributed/detail/field.hpp>
#include <vicinal/distributed/rank_points.hpp>

#include "agreement.hpp"

namespace vicinal::detail {

/// The rows that a copy reads or writes: the k-th is list[k], or first + k without a list.
struct RowList {
  const int* list = nullptr;
  std::int64_t first = 0;

  VICINAL_INLINE std::int64_t operator[](std::int64_t k) const { return list != nullptr ? list[k] : first + k; }
};

/// Enqueues the copy of `rows` rows. One that goes to a negative row is left out.
template <class Exec>
void move_rows(const Exec& exec, const Array& from, const RowList& from_rows, const Array& to, const RowList& to_rows,
               std::int64_t rows);

/// An array of the shape of `view`, whose rows are contiguous and lie so many bytes apart.
Array packed_rows(const Array& view, char* first_row, std::int64_t row_bytes);

/// The Views that are sent with the points. A message has one packed row for each point, which holds that point's
/// values from all the Views at fixed offsets. The offsets do not depend on the Views' layouts, so those may differ
/// between ranks.
class Payload {
 public:
  struct Item {
    Field field;
    std::int64_t offset;
  };

  /// Each throws InvalidArgument for a View that the device cannot use.
  void add(const Device& device, const char* name, const Array& array);
  void add(const Device& device, Fields fields, std::optional<Role> only = std::nullopt);
  void add(const Device& device, const RankPoints& points, int dimensions);

  /// Reserves room in a packed row for ints that come from no View, and returns their offset.
  std::int64_t add_ints(int count) { return place(count * std::int64_t{sizeof(int)}, sizeof(int)); }

  const std::vector<Item>& items() const { return items_; }
  std::int64_t row_bytes() const { return blocks_of(end_, alignment_) * alignment_; }

  /// The rows of the shortest View.
  std::int64_t room() const { return room_; }

  /// Throws InvalidArgument unless all Views have so many rows.
  void check_rows(const char* name, std::int64_t rows) const;

  /// Of the value types and the shapes of a row.
  std::uint64_t fingerprint() const { return fingerprint_.value(); }

  /// Requires the same fingerprint on all ranks. A rank with an empty View is left out, since such a View may lack its
  /// shape, and the rank has no room to send or receive anyway.
  void compare(Agreement& agreement) const {
    agreement.require_same("the number, value types or row shapes of their Views",
                           room_ > 0 ? std::optional(fingerprint()) : std::nullopt);
  }

  /// The values of one View within the packed rows in `buffer`, as an array of the same shape.
  Array packed(const Array& view, std::int64_t offset, char* buffer) const {
    return packed_rows(view, buffer + offset, row_bytes());
  }

  template <class Exec>
  void pack(const Exec& exec, const RowList& from, char* buffer, std::int64_t first, std::int64_t rows) const {
    for (const auto& [field, offset] : items_) {
      move_rows(exec, field.view, from, packed(field.view, offset, buffer), {.first = first}, rows);
    }
  }

  template <class Exec>
  void unpack(const Exec& exec, char* buffer, const RowList& to, std::int64_t rows) const {
    for (const auto& [field, offset] : items_)
      move_rows(exec, packed(field.view, offset, buffer), {}, field.view, to, rows);
  }

  /// Copies rows within each View.
  template <class Exec>
  void copy(const Exec& exec, const RowList& from, const RowList& to, std::int64_t rows) const {
    for (const Item& item : items_) move_rows(exec, item.field.view, from, item.field.view, to, rows);
  }

  /// Throws InvalidArgument unless add_ghost_values can take all Views.
  void check_summable() const;

  /// Enqueues the reverse sum: adds the `count` packed rows in `buffer` to the rows of the points that they are copies
  /// of. `exec` points to the execution space that the fields were made for.
  void add_ghost_values(const void* exec, const Copies& copies, const char* buffer, std::int64_t count) const;

 private:
  void add(const Device& device, const std::string& name, const Field& field);
  std::int64_t place(std::int64_t bytes, std::int64_t alignment);

  std::vector<Item> items_;
  std::int64_t end_ = 0, alignment_ = 1;
  std::int64_t room_ = INT64_MAX;
  std::string shortest_;
  Fingerprint fingerprint_;
};

}  // namespace vicinal::detail
