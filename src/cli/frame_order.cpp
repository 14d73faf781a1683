#include "frame_order.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <vicinal/harmonics/steinhardt.hpp>

#include "backend.hpp"
#include "bonds.hpp"
#include "nearest_rows.hpp"
#include "stopwatch.hpp"

namespace vicinal::cli {
namespace {

/// How far rounding may set apart two copies of an atom on opposite faces of the cell.
double rounding_across(const Cell& cell, double cutoff) {
  if (std::isinf(cutoff)) return 0;  // Only each atom's longest bond then sets the scale.
  double longest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const auto& [x, y, z] = cell.vectors[axis];
    if (cell.periodic[axis]) longest = std::max(longest, std::hypot(x, y, z));
  }
  return 1e-6 * std::min(longest, cutoff);
}

template <class Exec>
class OrderOn final : public FrameOrder {
 public:
  OrderOn(const OrderArguments& arguments, const Processes& processes, const Running& running)
      : arguments_(arguments), processes_(processes), device_(running) {}

  std::string backend() const override { return device_.name(); }

  OrderResult compute(const io::Frame& frame) override {
    const Share share(frame);
    device_.load(share);
    const Stopwatch watch;
    const auto order_of = [&](const EdgeVectors& bonds) {
      return steinhardt_order(device_.exec(), bonds, arguments_.degrees,
                              SteinhardtOptions{rounding_across(frame.cell, arguments_.cutoff)});
    };
    OrderResult result;
    SteinhardtOrder<typename Exec::memory_space> order;
    if (arguments_.k) {
      nearest_.search(share.whole());
      order = order_of(EdgeVectors{nearest_.vectors, {}, {}, nearest_.lengths});
      result.pairs = nearest_.pairs();
    } else {
      const Bonds<Exec> bonds = bonds_within(device_, share.whole(), arguments_.cutoff, processes_);
      order = order_of(EdgeVectors{bonds.vectors, {}, bonds.offsets});
      result.pairs = static_cast<std::int64_t>(bonds.vectors.extent(0));
    }
    result.seconds = watch.seconds();
    add_columns(result, 'q', order.q);
    add_columns(result, 'w', order.w);
    const auto counts = device_.on_host(order.bonds);
    for (std::int64_t atom = 0; atom < share.size(); ++atom) result.isolated += counts(atom) == 0;
    return result;
  }

 private:
  void add_columns(OrderResult& result, char letter, const ViewOn<Exec, double**>& by_degree) const {
    const auto values = device_.on_host(by_degree);
    for (std::size_t k = 0; k < values.extent(1); ++k) {
      AtomColumn column{letter + std::to_string(arguments_.degrees[k]), std::vector<double>(values.extent(0))};
      for (std::size_t atom = 0; atom < values.extent(0); ++atom) column.values[atom] = values(atom, k);
      result.columns.push_back(std::move(column));
    }
  }

  const OrderArguments& arguments_;
  const Processes& processes_;
  Backend<Exec, double> device_;
  NearestRows<Exec, double> nearest_{device_, arguments_, processes_, false, true};
};

}  // namespace

std::unique_ptr<FrameOrder> FrameOrder::start(const OrderArguments& arguments, const Processes& processes) {
  return with_backend(arguments, {}, [&](auto space, const Running& running) -> std::unique_ptr<FrameOrder> {
    return std::make_unique<OrderOn<typename decltype(space)::type>>(arguments, processes, running);
  });
}

}  // namespace vicinal::cli
