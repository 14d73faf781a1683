#pragma once

#include <benchmark/benchmark.h>

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include <vicinal/harmonics/harmonics.hpp>

#include "harmonics/reference.hpp"
#include "scatter/inputs.hpp"
#include "timing.hpp"

namespace vicinal::perf {

/// A standard normal number, by Box and Muller.
template <class T>
KOKKOS_FUNCTION T hashed_normal(std::int64_t position) {
  const double radius = Kokkos::sqrt(-2 * Kokkos::log(1 - hashed_uniform(Stream::index, 2 * position)));
  return static_cast<T>(radius *
                        Kokkos::cos(2 * Kokkos::numbers::pi * hashed_uniform(Stream::index, 2 * position + 1)));
}

template <class T>
struct DrawNormals {
  T* values;

  KOKKOS_FUNCTION void operator()(std::int64_t k) const { values[k] = hashed_normal<T>(k); }
};

/// Stores as wide as a GPU has them, and several for each thread, so that only the memory sets the pace.
struct PlainFill {
  struct alignas(16) Chunk {
    float lanes[4];
  };
  static constexpr int stores = 4;

  Chunk* chunks;
  std::int64_t items;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    for (int k = 0; k < stores; ++k) chunks[k * items + item] = Chunk{{1, 2, 3, 4}};
  }
};

/// The points of one precision, and the timing and checking of an operation on them. All other arrays are cut from one
/// block, since gigabytes take longer to allocate than a case takes to run.
template <class Exec, class T>
class HarmonicsRun {
 public:
  HarmonicsRun()
      : coordinates_(uninitialized("vicinal::perf::vectors"), 3 * points),
        block_(uninitialized("vicinal::perf::arrays"), (on_host ? 4400 : 1200) * points) {
    Kokkos::parallel_for("vicinal::perf::draw_normals", ItemRange<Exec>(exec_, 0, 3 * points),
                         DrawNormals<T>{coordinates_.data()});
    draw_rows();
  }

  void measure(benchmark::State& state, const std::string& operation, int l_max) {
    state_ = &state;
    harmonics_ = Harmonics(l_max);
    n_ = !on_host && l_max > 16 ? points / 4 : points;
    used_ = 0;
    probes_.clear();

    if (operation == "fill") fill();
    if (operation == "values") evaluate<Right>(0);
    if (operation == "gradients") evaluate<Right>(1);
    if (operation == "hessians") evaluate<Right>(2);
    if (operation == "values_left") evaluate<Kokkos::LayoutLeft>(0);
    if (operation == "gradients_left") evaluate<Kokkos::LayoutLeft>(1);
    if (operation == "backward") backward();
    if (operation == "sum_1") sum(1);
    if (operation == "sum_8") sum(8);
    if (operation == "sum_backward_8") sum_backward(8);
  }

 private:
  using Memory = typename Exec::memory_space;
  using Right = Kokkos::LayoutRight;
  static constexpr bool on_host = std::is_same_v<Memory, Kokkos::HostSpace>;
  static constexpr std::int64_t points = on_host ? 10'000 : 1 << 21;

  /// An element of an output, and what it must hold afterwards.
  struct Probe {
    Kokkos::View<T, Memory> element;
    double wanted;
  };

  void fill() {
    const auto array = cut<Right>(n_, 512);
    const auto items =
        static_cast<std::int64_t>(array.size() * sizeof(T) / sizeof(PlainFill::Chunk)) / PlainFill::stores;
    const PlainFill kernel{reinterpret_cast<PlainFill::Chunk*>(array.data()), items};
    time([&] { Kokkos::parallel_for("vicinal::perf::fill", ItemRange<Exec>(exec_, 0, items), kernel); }, bytes(array));
  }

  /// The values, and the derivatives up to `order`.
  template <class Layout>
  void evaluate(int order) {
    const int size = harmonics_.size(), slot = size - harmonics_.l_max();
    const auto vectors = vectors_in<Layout>();
    const auto values = cut<Layout>(n_, size);
    const auto gradients = cut<Layout>(order >= 1 ? n_ : 0, 3, size);
    const auto hessians = cut<Layout>(order >= 2 ? n_ : 0, 3, 3, size);

    HarmonicsOutput output{values};
    if (order >= 1) output.gradients = gradients;
    if (order >= 2) output.hessians = hessians;
    const auto by_y = reference::derivative(1, reference::harmonic);
    for (const std::int64_t e : {n_ / 3, n_ - 1}) {
      const reference::Vector v = vector_at(vectors, e);
      probe(reference::harmonic(slot, v), values, e, slot);
      if (order >= 1) probe(by_y(slot, v), gradients, e, 1, slot);
      if (order >= 2) probe(reference::derivative(2, by_y)(slot, v), hessians, e, 2, 1, slot);
    }
    time([&] { harmonics_(exec_, {vectors}, output); }, bytes(vectors, values, gradients, hessians));
  }

  void backward() {
    const auto vectors = vectors_in<Right>(), vectors_gradient = cut<Right>(n_, 3);
    const auto values_gradient = drawn(Stream::table, n_, harmonics_.size());

    const auto by_y = reference::derivative(1, reference::harmonic);
    for (const std::int64_t e : {n_ / 3, n_ - 1}) {
      double wanted = 0;
      for (int slot = 0; slot < harmonics_.size(); ++slot) {
        wanted += drawn_at(Stream::table, values_gradient, e, slot) * by_y(slot, vector_at(vectors, e));
      }
      probe(wanted, vectors_gradient, e, 1);
    }
    time([&] { harmonics_.backward(exec_, {vectors}, values_gradient, vectors_gradient); },
         bytes(vectors, values_gradient, vectors_gradient));
  }

  void sum(int channels) {
    const int size = harmonics_.size(), slot = size - harmonics_.l_max();
    const auto vectors = vectors_in<Right>(), weights = drawn(Stream::source, n_, channels);
    const auto sums = cut<Right>(rows(), channels, size);

    for (const std::int64_t row : {rows() / 3, rows() - 1}) {
      double wanted = 0;
      for (int e = host_offsets_[row]; e < host_offsets_[row + 1]; ++e) {
        wanted += drawn_at(Stream::source, weights, e, channels - 1) * reference::harmonic(slot, vector_at(vectors, e));
      }
      probe(wanted, sums, row, channels - 1, slot);
    }
    time([&] { harmonics_.sum(exec_, {vectors, {}, offsets_}, weights, sums); },
         bytes(vectors, offsets_, weights, sums));
  }

  void sum_backward(int channels) {
    const auto vectors = vectors_in<Right>(), vectors_gradient = cut<Right>(n_, 3);
    const auto weights = drawn(Stream::source, n_, channels), weights_gradient = cut<Right>(n_, channels);
    const auto sums_gradient = drawn(Stream::table, rows(), channels, harmonics_.size());

    const auto by_y = reference::derivative(1, reference::harmonic);
    const std::int64_t row = rows() - 1, e = host_offsets_.back() - 1;
    const reference::Vector v = vector_at(vectors, e);
    double by_vector = 0;
    for (int c = 0; c < channels; ++c) {
      double by_weight = 0;
      for (int slot = 0; slot < harmonics_.size(); ++slot) {
        const double by_sum = drawn_at(Stream::table, sums_gradient, row, c, slot);
        by_weight += by_sum * reference::harmonic(slot, v);
        by_vector += by_sum * drawn_at(Stream::source, weights, e, c) * by_y(slot, v);
      }
      probe(by_weight, weights_gradient, e, c);
    }
    probe(by_vector, vectors_gradient, e, 1);
    time(
        [&] {
          harmonics_.sum_backward(exec_, {vectors, {}, offsets_}, weights, sums_gradient,
                                  {vectors_gradient, weights_gradient});
        },
        bytes(vectors, offsets_, weights, sums_gradient, vectors_gradient, weights_gradient));
  }

  /// Rows of 40 to 72 entries, as many as the points fill.
  void draw_rows() {
    host_offsets_ = {0};
    while (host_offsets_.back() + 72 <= points) {
      host_offsets_.push_back(host_offsets_.back() + 40 + static_cast<int>(33 * hashed_uniform(Stream::noise, rows())));
    }
    offsets_ = Kokkos::View<int*, Memory>(uninitialized("vicinal::perf::offsets"), host_offsets_.size());
    Kokkos::deep_copy(offsets_, Kokkos::View<int*, Kokkos::HostSpace>(host_offsets_.data(), host_offsets_.size()));
  }

  std::int64_t rows() const { return std::ssize(host_offsets_) - 1; }

  auto uninitialized(const std::string& label) const { return Kokkos::view_alloc(Kokkos::WithoutInitializing, label); }

  template <class Layout>
  Kokkos::View<T**, Layout, Memory> vectors_in() const {
    return Kokkos::View<T**, Layout, Memory>(coordinates_.data(), n_, 3);
  }

  /// The next array of the block, aligned as an allocation of its own would be.
  template <class Layout, class... Extents>
  auto cut(Extents... extents) {
    using Data = std::tuple_element_t<sizeof...(Extents) - 2, std::tuple<T**, T***, T****>>;
    Kokkos::View<Data, Layout, Memory> array(block_.data() + used_, extents...);
    used_ += (array.size() + 63) / 64 * 64;
    if (used_ > block_.size()) Kokkos::abort("the block is too small for this case");
    return array;
  }

  template <class... Extents>
  auto drawn(Stream stream, Extents... extents) {
    auto array = cut<Right>(extents...);
    draw_values(exec_, stream, array);
    return array;
  }

  template <class View, class... Indices>
  static std::int64_t position(const View& view, Indices... indices) {
    std::int64_t sum = 0;
    int axis = 0;
    for (const std::int64_t index : {std::int64_t{indices}...}) {
      sum += index * static_cast<std::int64_t>(view.stride(axis++));
    }
    return sum;
  }

  template <class View, class... Indices>
  static double drawn_at(Stream stream, const View& view, Indices... indices) {
    return hashed_value<T>(stream, position(view, indices...));
  }

  template <class View>
  static reference::Vector vector_at(const View& vectors, std::int64_t entry) {
    reference::Vector v{};
    for (int a = 0; a < 3; ++a) v[a] = hashed_normal<T>(position(vectors, entry, a));
    return v;
  }

  /// Spoils the element, so that an earlier case's result cannot pass for this one's.
  template <class View, class... Indices>
  void probe(double wanted, const View& output, Indices... indices) {
    probes_.push_back(Probe{Kokkos::View<T, Memory>(output.data() + position(output, indices...)), wanted});
    Kokkos::deep_copy(probes_.back().element, std::numeric_limits<T>::quiet_NaN());
  }

  template <class... Views>
  static double bytes(const Views&... views) {
    return static_cast<double>(((views.size() * sizeof(typename Views::value_type)) + ...));
  }

  void time(const std::function<void()>& work, double floor_bytes) {
    time_work(*state_, exec_, work);
    state_->counters["floor_bytes"] = floor_bytes;
    state_->counters["points"] = static_cast<double>(n_);
    for (const Probe& p : probes_) {
      T found{};
      Kokkos::deep_copy(found, p.element);
      if (std::abs(found - p.wanted) <= 1e-3 * (std::abs(p.wanted) + 1)) continue;
      state_->SkipWithError(("found " + std::to_string(found) + " in place of " + std::to_string(p.wanted)).c_str());
    }
  }

  Exec exec_;
  Kokkos::View<T*, Memory> coordinates_, block_;
  Kokkos::View<int*, Memory> offsets_;
  std::vector<int> host_offsets_;

  // Of the case that is running.
  benchmark::State* state_ = nullptr;
  Harmonics harmonics_;
  std::int64_t n_ = 0;
  std::size_t used_ = 0;
  std::vector<Probe> probes_;
};

}  // namespace vicinal::perf
