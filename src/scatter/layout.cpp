#include "layout.hpp"

#include <algorithm>
#include <array>

namespace vicinal::detail::scatter {

Layout layout_of(const Frame& frame, std::span<const Tensor> tensors) {
  Layout layout;
  const auto each_operand = [&](const auto& f) {
    for (std::size_t role = 0; role < std::min<std::size_t>(tensors.size(), roles); ++role) {
      if (tensors[role].data != nullptr) f(layout.operand[role], tensors[role]);
    }
  };
  each_operand([&](Operand& operand, const Tensor& tensor) {
    operand = Operand{tensor.data, tensor.storage, tensor.stride[frame.axis]};
  });

  for (int r = frame.rank - 1, found = 0; r >= 0; --r) {
    if (!frame.varies[r]) continue;
    each_operand([&](Operand& operand, const Tensor& tensor) { operand.line[found] = tensor.stride[r]; });
    layout.lines.extent[found++] = frame.extent[r];
  }

  std::array<int, most_tensor_axes> axes = {3, 2, 1, 0};
  std::ranges::sort(axes, {}, [&](int r) { return std::pair(tensors[0].stride[r], -r); });
  int last = -1;
  for (const int r : axes) {
    if (r == frame.axis || frame.varies[r] || frame.extent[r] == 1) continue;
    bool continues = last >= 0;
    each_operand([&](const Operand& operand, const Tensor& tensor) {
      continues = continues && tensor.stride[r] == operand.feature[last] * layout.features.extent[last];
    });
    if (!continues) {
      ++last;
      each_operand([&](Operand& operand, const Tensor& tensor) { operand.feature[last] = tensor.stride[r]; });
    }
    layout.features.extent[last] *= frame.extent[r];
  }
  return layout;
}

}  // namespace vicinal::detail::scatter
