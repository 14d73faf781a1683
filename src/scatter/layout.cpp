#include "layout.hpp"

#include <algorithm>
#include <utility>

namespace vicinal::detail::scatter {

std::array<int, most_scatter_axes> axes_by_stride(const std::int64_t* strides) {
  std::array<int, most_scatter_axes> axes = {3, 2, 1, 0};
  std::ranges::sort(axes, {}, [&](int r) { return std::pair(strides[r], -r); });
  return axes;
}

Layout layout_of(const Frame& frame, std::span<const Array> arrays) {
  Layout layout;
  const auto each_operand = [&](const auto& f) {
    for (std::size_t role = 0; role < std::min<std::size_t>(arrays.size(), roles); ++role) {
      if (arrays[role].data != nullptr) f(layout.operand[role], arrays[role]);
    }
  };
  each_operand([&](Operand& operand, const Array& array) {
    operand = Operand{array.data, array.storage, array.byte_stride[frame.axis]};
  });

  for (int r = frame.rank - 1, found = 0; r >= 0; --r) {
    if (!frame.varies[r]) continue;
    each_operand([&](Operand& operand, const Array& array) { operand.line[found] = array.byte_stride[r]; });
    layout.lines.extent[found++] = frame.extent[r];
  }

  int last = -1;
  for (const int r : axes_by_stride(arrays[0].byte_stride)) {
    if (r == frame.axis || frame.varies[r] || frame.extent[r] == 1) continue;
    bool continues = last >= 0;
    each_operand([&](const Operand& operand, const Array& array) {
      continues = continues && array.byte_stride[r] == operand.feature[last] * layout.features.extent[last];
    });
    if (!continues) {
      ++last;
      each_operand([&](Operand& operand, const Array& array) { operand.feature[last] = array.byte_stride[r]; });
    }
    layout.features.extent[last] *= frame.extent[r];
  }
  return layout;
}

}  // namespace vicinal::detail::scatter
