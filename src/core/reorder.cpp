// The radix sort and permute. They share a file, so that one warm-up serves a spatial sort and its use.

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/detail/footprint.hpp>
#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/core/permute.hpp>

#include "copy_rows.hpp"
#include "radix_pass.hpp"
#include "separate_outputs.hpp"

namespace vicinal::detail {

RowCopy shape_copy(const Array& from, const Array& to, std::int64_t rows, std::int64_t unit) {
  CopyAxis axes[RowCopy::most_axes] = {{from.element_size / unit, unit, unit}};
  for (int r = 1; r < to.rank; ++r) axes[r] = {to.extent[r], from.byte_stride[r], to.byte_stride[r]};
  std::ranges::sort(axes, {}, &CopyAxis::to);

  RowCopy copy{.from = from.data, .to = to.data, .rows = {rows, from.byte_stride[0], to.byte_stride[0]}};
  std::int64_t units = 1;
  CopyAxis* last = copy.axes;
  for (const CopyAxis& axis : axes) {
    if (axis.extent == 1) continue;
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
  copy.block = copy_block(units);
  return copy;
}

struct Permutation {
  Strided entries;
  std::int64_t rows;
  Status status;

  VICINAL_INLINE RowPair operator()(std::int64_t row) const {
    const std::int64_t source = entries.integer(row);
    if (source >= 0 && source < rows) return {source, row};
    status.record_offender(Fault::bad_permutation, row);
    return {-1, row};
  }
};

template <class Exec>
void CompiledPermute<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  warm_up_reordering(exec);
}

template <class Exec>
void CompiledPermute<Exec>::run(const Exec& exec, const Array& permutation, const Array& from, const Array& to,
                                const Status& status) {
  const Device device = device_of(exec);
  const std::int64_t rows = from.extent[0];
  if (!std::ranges::equal(from.shape(), to.shape())) {
    refuse("`to` has shape ", shape_of(to), ", but must have the shape of `from`, ", shape_of(from));
  }
  check_required(device, "permutation", permutation, {rows}, "(rows)");
  if (rows == 0 || to.row_size() == 0) return;
  check_required(device, "`from`", from.first_column(), {rows}, "(rows, ...)");
  check_required(device, "`to`", to.first_column(), {rows}, "(rows, ...)");
  check_separate_outputs({{"`to`", to}}, {{"`from`", from}, {"the permutation", permutation}});

  copy_rows(exec, "vicinal::permute::gather", from, to, rows, Permutation{permutation, rows, status});
}

template <class Exec>
KeyedItems sort_by_key(const Queue<Exec>& queue, const RadixSort& sort, std::int64_t size, std::uint32_t largest) {
  const int tasks = RadixSort::tasks_for(size, sort.most_tasks), bits = static_cast<int>(std::bit_width(largest));
  const std::int64_t entries = std::int64_t{RadixSort::radix} * tasks;
  KeyedItems from = sort.input, to = sort.spare;
  // Digits of equal width keep the fewest places open for writing.
  const auto width =
      static_cast<int>(blocks_of(bits, std::max<std::int64_t>(blocks_of(bits, RadixSort::digit_bits), 1)));
  const std::uint32_t mask = (1U << width) - 1;
  for (int shift = 0; shift < bits && size > 1; shift += width) {
    const RadixPass pass{from, to, sort.table, size, tasks, shift, mask};
    launch_lanes(queue, "vicinal::radix_sort::count", tasks, CountDigits{pass});
    sort.scan(queue, entries, DigitStarts{sort.table, entries});
    launch_lanes(queue, "vicinal::radix_sort::move", tasks, MoveByDigit{pass});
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
