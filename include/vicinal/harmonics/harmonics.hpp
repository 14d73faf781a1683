#pragma once

#include <vicinal/core/status.hpp>
#include <vicinal/harmonics/arguments.hpp>
#include <vicinal/harmonics/options.hpp>

namespace vicinal {

class Harmonics;

namespace detail {

/// What all operations have in common.
struct HarmonicsCall {
  const Harmonics& harmonics;
  const EdgeVectors& edges;
  Status status;
};

template <class Exec>
struct CompiledHarmonics {
  static void evaluate(const Exec& exec, const HarmonicsCall& call, const HarmonicsOutput& output);
  static void backward(const Exec& exec, const HarmonicsCall& call, const Array& values_gradient,
                       const Array& vectors_gradient);
  static void second_backward(const Exec& exec, const HarmonicsCall& call, const Array& direction,
                              const Array& values_gradient, const HarmonicsSecondGradients& gradients);
  static void sum(const Exec& exec, const HarmonicsCall& call, const Array& weights, const Array& sums);
  static void sum_backward(const Exec& exec, const HarmonicsCall& call, const Array& weights,
                           const Array& sums_gradient, const HarmonicsSumGradients& gradients);
};

}  // namespace detail

/// A calculator of the real harmonics of all degrees up to l_max. It is a few numbers and owns no memory, so it serves
/// any execution space and any thread, and may outlive Kokkos. No call allocates or synchronises, so all can be
/// captured.
///
/// What only the device can see to be wrong makes the results that depend on it NaN, and is recorded in `status` if one
/// is passed, such as that of the search: Fault::non_finite_vector, bad_count, bad_row_length, or bad_segment for
/// offsets.
class Harmonics {
 public:
  Harmonics() = default;

  /// Sets the highest degree and the conventions. Throws InvalidArgument unless 0 <= l_max <= highest_harmonic_degree.
  explicit Harmonics(Size l_max, const HarmonicsOptions& options = {});

  /// The highest degree.
  int l_max() const { return l_max_; }
  /// The conventions that it was made with.
  const HarmonicsOptions& options() const { return options_; }

  /// M, the number of harmonics.
  int size() const { return harmonic_count(l_max_); }

  bool operator==(const Harmonics&) const = default;

  /// The harmonics of each entry, and their derivatives.
  template <ExecutionSpace Exec>
  void operator()(const Exec& exec, const EdgeVectors& edges, const HarmonicsOutput& output, Status status = {}) const {
    detail::CompiledHarmonics<Exec>::evaluate(exec, {*this, edges, status}, output);
  }

  /// From the gradient of a number by the values (entries, M) to that by the vectors (entries, 3).
  template <ExecutionSpace Exec>
  void backward(const Exec& exec, const EdgeVectors& edges, const RealsIn& values_gradient,
                const RealsOut& vectors_gradient, Status status = {}) const {
    detail::CompiledHarmonics<Exec>::backward(exec, {*this, edges, status}, values_gradient.array,
                                              vectors_gradient.array);
  }

  /// The backward of backward(), as a loss on forces needs it. `direction` (entries, 3) is the gradient of a number by
  /// backward's result. `values_gradient` is as backward() got it, and is needed only for `gradients.vectors`.
  template <ExecutionSpace Exec>
  void second_backward(const Exec& exec, const EdgeVectors& edges, const RealsIn& direction,
                       const RealsIn& values_gradient, const HarmonicsSecondGradients& gradients,
                       Status status = {}) const {
    detail::CompiledHarmonics<Exec>::second_backward(exec, {*this, edges, status}, direction.array,
                                                     values_gradient.array, gradients);
  }

  /// For each row, the sum over its live entries of weight times harmonics. `weights` (entries) give `sums` (rows, M),
  /// and (entries, channels) give (rows, channels, M). Without weights, each is 1.
  template <ExecutionSpace Exec>
  void sum(const Exec& exec, const EdgeVectors& edges, const RealsIn& weights, const RealsOut& sums,
           Status status = {}) const {
    detail::CompiledHarmonics<Exec>::sum(exec, {*this, edges, status}, weights.array, sums.array);
  }

  /// From the gradient of a number by the sums to those by the vectors and the weights. An entry of no row gets 0.
  template <ExecutionSpace Exec>
  void sum_backward(const Exec& exec, const EdgeVectors& edges, const RealsIn& weights, const RealsIn& sums_gradient,
                    const HarmonicsSumGradients& gradients, Status status = {}) const {
    detail::CompiledHarmonics<Exec>::sum_backward(exec, {*this, edges, status}, weights.array, sums_gradient.array,
                                                  gradients);
  }

 private:
  int l_max_ = 0;
  HarmonicsOptions options_;
};

}  // namespace vicinal
