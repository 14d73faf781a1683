// Gives each entry the value of its group, straight from the caller's index. The kernel runs over the elements of the
// output (see iteration_space.hpp), and reads the index again for each, so it needs no scratch.

#include <array>

#include <vicinal/core/hardware/spaces.hpp>

#include "../arguments.hpp"
#include "../gather_words.hpp"
#include "../one_call.hpp"
#include "index.hpp"

namespace vicinal::detail::scatter {
namespace {

/// A Word is one value, or a pack of features.
template <class Word>
struct CopyFromGroups {
  GivenIndex index;
  Operand source;
  char* out;
  Word filler;

  VICINAL_INLINE bool needed() const { return true; }

  template <class Lanes>
  VICINAL_INLINE void run(const StridedRun& elements) const {
    constexpr int unroll = 4;
    with_stored<std::int64_t>(index.array.storage, [&]<class Integer>(Integer) VICINAL_HOT {
      VICINAL_ROLLED
      for (int first = 0; first < elements.count; first += unroll) {
        const auto step = [&](int u) VICINAL_HOT { return Kokkos::min(first + u, elements.count - 1); };
        std::int64_t groups[unroll];
        Word words[unroll];
        VICINAL_UNROLL
        for (int u = 0; u < unroll; ++u) groups[u] = index.group<Integer>(elements, step(u));
        VICINAL_UNROLL
        for (int u = 0; u < unroll; ++u) {
          words[u] =
              index.is_group(groups[u], elements, step(u))
                  ? object_at<Word>(source.data + elements.at(by_group, step(u)) + groups[u] * source.axis_stride)
                  : filler;
        }
        VICINAL_UNROLL
        for (int u = 0; u < unroll; ++u) {
          if (first + u < elements.count) store_once(out + elements.at(by_entry, first + u), words[u]);
        }
      }
    });
  }
};

}  // namespace

template <class Exec>
void IndexGather<Exec>::warm_up(const Exec& exec) {
  warm_up_this_file(exec);
}

template <class Exec>
void IndexGather<Exec>::run(const Exec& exec, const OneCall& call, const GroupShape& shape, const Status& status) {
  const Array &source = call.source, &index = call.grouping.array, &out = call.out;
  need_overwrite(call.options);
  Arguments arguments(device_of(exec), shape, call.options, {"source", source, Side::groups});
  arguments.keep_apart("index", index);
  arguments.values_out({"out", out, Side::entries});
  const Number fill = fill_for(out.storage, call.options, 0);
  if (arguments.none_of(Side::entries)) return;

  const Frame& frame = arguments.frame();
  const std::array values = {out, source};
  const auto iteration = iteration_space_of({frame,
                                             {strides_of(out), strides_beside_axis(frame, source),
                                              index_strides(frame, index), numbering(frame, shape.length, 1)},
                                             has_warps<Exec>,
                                             pack_of(out.storage),
                                             values});
  const GivenIndex given{{index.data, index.storage}, shape.groups, 0, status};
  const Operand from{source.data, source.storage, source.byte_stride[frame.axis]};
  with_fill_word(out.storage, fill, iteration.pack, [&]<class Word>(Word filler) {
    launch_runs(exec, "vicinal::atomic_scatter::gather", iteration,
                CopyFromGroups<Word>{given, from, out.data, filler});
  });
}

#define VICINAL_INSTANTIATE(Exec) template struct IndexGather<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail::scatter
