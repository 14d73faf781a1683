// The radix sort and permute. They share a file, so that one warm-up serves a spatial sort and its use.

#include <algorithm>
#include <bit>
#include <string>
#include <utility>
#include <vector>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/detail/spaces.hpp>
#include <vicinal/core/permute.hpp>

#include "gather_rows.hpp"
#include "radix_pass.hpp"

namespace vicinal::detail {
namespace {

std::string shape_of(const AnyView& view) {
  std::string text;
  for (const std::int64_t extent : view.extents) text += concatenate(text.empty() ? "(" : ", ", extent);
  return text + ")";
}

std::uintptr_t begin_of(const AnyView& view) { return reinterpret_cast<std::uintptr_t>(view.first_axis.data); }

std::uintptr_t end_of(const AnyView& view) {
  std::uintptr_t end = begin_of(view) + view.first_axis.element_size;
  for (std::size_t r = 0; r < view.extents.size(); ++r) end += (view.extents[r] - 1) * view.strides[r];
  return end;
}

void check_apart(const char* name, std::uintptr_t begin, std::uintptr_t end, const AnyView& to) {
  if (begin < end_of(to) && begin_of(to) < end) {
    refuse("`to` overlaps ", name, " in memory, but rows cannot be permuted in place; pass a separate View");
  }
}

/// Cuts values into units, and merges the axes that run on in both Views.
RowCopy shape_copy(const AnyView& from, const AnyView& to, std::int64_t unit) {
  std::vector<CopyAxis> axes = {{from.first_axis.element_size / unit, unit, unit}};
  for (std::size_t r = 1; r < to.extents.size(); ++r) axes.push_back({to.extents[r], from.strides[r], to.strides[r]});
  std::erase_if(axes, [](const CopyAxis& axis) { return axis.extent == 1; });
  std::sort(axes.begin(), axes.end(), [](const CopyAxis& a, const CopyAxis& b) { return a.to < b.to; });

  RowCopy copy{.from = static_cast<const char*>(from.first_axis.data),
               .to = static_cast<char*>(to.first_axis.data),
               .rows = {to.extents[0], from.strides[0], to.strides[0]}};
  std::int64_t units = 1;
  CopyAxis* last = copy.axes;
  for (const CopyAxis& axis : axes) {
    units *= axis.extent;
    if (last->extent == 1) {
      *last = axis;
    } else if (axis.from == last->from * last->extent && axis.to == last->to * last->extent) {
      last->extent *= axis.extent;
    } else {
      *++last = axis;
    }
  }
  copy.lines = units / copy.axes[0].extent;
  copy.block = units > 16 ? 32 : 128;
  return copy;
}

}  // namespace

template <class Exec>
void CompiledPermute<Exec>::prepare(const Exec& exec, Carver /*memory*/, const Capacity& /*capacity*/) {
  warm_up_reordering(exec);
}

template <class Exec>
void CompiledPermute<Exec>::run(const Exec& exec, const Array& permutation, const AnyView& from, const AnyView& to,
                                const Status& status) {
  const Device device = device_of(exec);
  const std::int64_t rows = from.extents[0];
  if (from.extents != to.extents) {
    refuse("`to` has shape ", shape_of(to), ", but must have the shape of `from`, ", shape_of(from));
  }
  check_required(device, "permutation", permutation, {rows}, "(rows)");
  if (std::count(to.extents.begin(), to.extents.end(), 0) > 0) return;
  check_required(device, "`from`", from.first_axis, {rows}, "(rows, ...)");
  check_required(device, "`to`", to.first_axis, {rows}, "(rows, ...)");
  check_apart("`from`", begin_of(from), end_of(from), to);
  const auto entries = reinterpret_cast<std::uintptr_t>(permutation.data);
  check_apart("the permutation", entries, entries + (permutation.offset(rows - 1) + 1) * permutation.element_size, to);

  const auto gather = [&]<class Unit>(Unit /*type*/) {
    const RowCopy copy = shape_copy(from, to, sizeof(Unit));
    launch_lanes(Queue<Exec>{exec}, "vicinal::permute::gather", blocks_of(rows, copy.block),
                 GatherRows<Unit>{copy, permutation, status});
  };
  const std::uintptr_t alignment = begin_of(from) | begin_of(to) | to.first_axis.element_size;
  if (alignment % 8 == 0) return gather(std::uint64_t{});
  if (alignment % 4 == 0) return gather(std::uint32_t{});
  gather(std::uint8_t{});
}

template <class Exec>
KeyedItems sort_by_key(const Queue<Exec>& queue, const RadixSort& sort, std::int64_t size, std::uint32_t largest) {
  const int tasks = RadixSort::tasks_for(size, sort.most_tasks), bits = static_cast<int>(std::bit_width(largest));
  const std::int64_t entries = std::int64_t{RadixSort::radix} * tasks;
  KeyedItems from = sort.input, to = sort.spare;
  for (int shift = 0; shift < bits && size > 1; shift += RadixSort::digit_bits) {
    launch_lanes(queue, "vicinal::radix_sort::count", tasks,
                 RadixPass<false>{from, to, sort.table, size, tasks, shift});
    sort.scan(queue, entries, DigitStarts{sort.table, entries});
    launch_lanes(queue, "vicinal::radix_sort::move", tasks, RadixPass<true>{from, to, sort.table, size, tasks, shift});
    std::swap(from, to);
  }
  return from;
}

template <class Exec>
void warm_up_reordering(const Exec& exec) {
  warm_up_this_file(exec);
}

#define VICINAL_INSTANTIATE(Exec)                                                                     \
  template struct CompiledPermute<Exec>;                                                              \
  template KeyedItems sort_by_key(const Queue<Exec>&, const RadixSort&, std::int64_t, std::uint32_t); \
  template void warm_up_reordering(const Exec&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
