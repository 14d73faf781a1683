#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <vicinal/geometry/spatial_sort.hpp>

#include "rank_plan.hpp"

// Sorts a rank's owned rows in space, in place. Each View passes through the send buffer, in as many slices of its
// columns as that takes.
namespace vicinal::detail {

/// Calls use(slice) for parts of a View that together make it up, and whose rows have at most so many bytes.
template <class Use>
void each_slice(const Array& view, std::int64_t most_bytes, const Use& use) {
  if (view.row_size() * view.element_size <= most_bytes) return use(view);
  Array first = view, rest = view;
  if (const std::int64_t* const axis = std::max_element(view.extent + 1, std::end(view.extent)); *axis > 1) {
    const std::ptrdiff_t r = axis - view.extent;
    first.extent[r] /= 2;
    rest.extent[r] -= first.extent[r];
    rest.data += first.extent[r] * view.byte_stride[r];
  } else {
    first.element_size = static_cast<int>(most_bytes);
    rest.element_size -= first.element_size;
    rest.data += first.element_size;
  }
  each_slice(first, most_bytes, use);
  each_slice(rest, most_bytes, use);
}

template <class Exec>
class RowSorter {
 public:
  RowSorter(RankContext<Exec>& context, Arena& memory)
      : context_(context),
        sort_(memory, {context.capacity.points}),
        order_(memory.take<int>(context.capacity.points)) {}

  void prepare(const Exec& exec) { sort_.prepare(exec); }

  /// Collective. A point that the sort cannot place leaves the order as it is, and is for the rebuild to report.
  void run(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t owned,
           Fields fields, double cutoff) {
    std::vector<Array> views;
    agree(context_.ranks(), "sorting", [&](Agreement& agreement) {
      Payload payload;
      context_.check_call(exec, decomposition, points, owned, fields, payload, agreement);
      views = distinct_views(payload);
      if (!context_.require(agreement, context_.for_bytes(unit * owned, unit), payload.room())) return;
      (*sort_)(exec, Points{.positions = cut_to_rows<RealsIn>(points.positions, owned)}, decomposition.cell(), {cutoff},
               {UnmanagedView<Exec, int*>(order_, owned)});
    });
    if (owned == 0) return;
    for (const Array& view : views) {
      each_slice(view, context_.buffer_bytes() / owned / unit * unit, [&](const Array& slice) {
        const Array packed = packed_rows(slice, context_.send_buffer, slice.row_size() * slice.element_size);
        move_rows(exec, slice, {order_}, packed, {}, owned);
        move_rows(exec, packed, {}, slice, {}, owned);
      });
    }
  }

 private:
  static constexpr std::int64_t unit = 8;  ///< The least that the buffer must hold for each row.

  /// A View that is passed twice must be sorted once.
  static std::vector<Array> distinct_views(const Payload& payload) {
    std::vector<Array> views;
    for (const Payload::Item& item : payload.items()) {
      const Array& view = item.field.view;
      const auto overlaps = [&](const Array& other) { return Footprint(view).overlaps(Footprint(other)); };
      const auto other = std::ranges::find_if(views, overlaps);
      if (other == views.end()) {
        views.push_back(view);
      } else if (other->data != view.data || other->element_size != view.element_size ||
                 !std::ranges::equal(other->byte_stride, view.byte_stride) || other->row_size() != view.row_size()) {
        refuse("two Views of the update share some columns, which a sort would move twice; pass each column once");
      }
    }
    return views;
  }

  RankContext<Exec>& context_;
  InnerPlan<Exec, SpatialSort<Exec>> sort_;
  int* order_;
};

}  // namespace vicinal::detail
