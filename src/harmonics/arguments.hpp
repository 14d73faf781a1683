#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include <vicinal/core/hardware/device.hpp>
#include <vicinal/harmonics/harmonics.hpp>

#include "../core/separate_outputs.hpp"
#include "job.hpp"

namespace vicinal::detail::harmonics {

/// The weights of a sum, and either its output or the gradient with respect to that output.
struct SumFields {
  Field weights;  ///< Its inner axis is the channel.
  Field sums;     ///< A line is a row, an entry is a channel, and its inner axis is the slot.
  std::int64_t channels = 1;
  bool has_channel_axis = false;
};

/// Checks the arrays of one call against its vectors, and describes them to the kernels.
class Arguments {
 public:
  Arguments(const Device& device, const HarmonicsCall& call);

  const Job& job() const { return job_; }
  bool no_entries() const { return job_.lines == 0 || job_.length == 0; }

  /// An array of shape (entries, inner...), where `meaning` spells the inner extents, such as ", 3, M".
  Field required(const char* name, const Array& array, std::initializer_list<std::int64_t> inner,
                 const char* meaning) const;

  Field optional(const char* name, const Array& array, std::initializer_list<std::int64_t> inner,
                 const char* meaning) const;

  void require_rows() const;
  SumFields of_sum(const Array& weights, const char* name, const Array& sums) const;

  /// An optional array in the shape of the weights.
  Field like_weights(const char* name, const Array& array, const SumFields& sum) const;

  /// Refuses an output that overlaps itself, another output, an input or the edges.
  void check_apart(std::initializer_list<NamedArray> inputs, std::initializer_list<NamedArray> outputs) const;

 private:
  void take_live_entries(const EdgeVectors& edges);
  void check(const char* name, const Array& array, const std::vector<std::int64_t>& shape,
             const std::string& meaning) const;

  Device device_;
  const EdgeVectors& edges_;
  bool padded_ = false;
  bool has_rows_ = false;
  Job job_;
};

}  // namespace vicinal::detail::harmonics
