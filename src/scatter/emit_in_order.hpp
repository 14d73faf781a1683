#pragma once

#include <cstdint>

#include "in_blocks.hpp"
#include "job.hpp"

// The second half of a spreading operation, such as a softmax, for permuted entries with few features on a GPU.
//
// A GPU writes short scattered rows much more slowly than it reads them. So the reduction only stores each group's
// summary, in an array (groups, features). This kernel then goes over the entries in the source's order, looks up their
// summaries, and writes the output in order. An item is one feature of one entry, and neighbouring threads take
// neighbouring items.
namespace vicinal::detail::scatter {

template <class Op>
struct EmitInOrder : InBlocks {
  using Value = typename Op::Value;
  Job<Op> job;

  struct Fetched {
    typename Op::Summary summary;
    Member<Value> member;
    char* out;
  };

  /// A skipped entry gets a meaningless value here, which FillEntries then overwrites.
  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    if (!job.chunks.groups.current()) return;
    job.op.with_emit([&](auto emit) {
      each_item<Lanes>(
          task, [&](Position item) { return fetch(item); },
          [&](Position /*item*/, const Fetched& fetched) {
            store_value(job.layout.operand[output].storage, fetched.out, emit(fetched.summary, fetched.member));
          });
    });
  }

 private:
  VICINAL_INLINE Fetched fetch(Position item) const {
    const Groups& groups = job.chunks.groups;
    const auto features = static_cast<Position>(job.layout.features.extent[0]);
    const Position entry = features == 1 ? item : item / features, feature = item - entry * features;
    const Position line = groups.sizes.line_of(entry), place = entry - line * groups.sizes.length;
    const auto address = [&](Role role) {
      const Operand& array = job.layout.operand[role];
      return array.data + job.layout.line_offset(role, line) + place * array.axis_stride + feature * array.feature[0];
    };
    const auto value = [&](Role role) { return load_value<Value>(job.layout.operand[role].storage, address(role)); };
    const Position group = line * groups.sizes.groups + Kokkos::max(groups.group_of[entry], 0);
    return {job.summary(group, feature), {value(input), Op::reads_gradients ? value(gradient) : 0, 0}, address(output)};
  }
};

}  // namespace vicinal::detail::scatter
