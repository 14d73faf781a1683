#include "harmonics/runner.hpp"

#include <vicinal/harmonics/harmonics.hpp>

#include "support/contract.hpp"
#include "support/device_array.hpp"
#include "support/spaces.hpp"

namespace vicinal::test::harmonic {
namespace {

Faults faults_of(const StatusReport& report) {
  const std::map<Fault, std::string> names = {{Fault::non_finite_vector, "non_finite_vector"},
                                              {Fault::bad_count, "bad_count"},
                                              {Fault::bad_row_length, "bad_row_length"},
                                              {Fault::bad_segment, "bad_segment"}};
  Faults faults;
  for (int number = 0; number < 63; ++number) {
    const auto fault = static_cast<Fault>(number);
    if (report.has(fault)) faults[names.contains(fault) ? names.at(fault) : report.message()] = report.offender(fault);
  }
  return faults;
}

Type real_type(const Array& array) { return array.wide ? Type::f64 : Type::f32; }

/// The arrays of a call in a memory space, and a status.
template <class Memory>
class DeviceCall {
 public:
  explicit DeviceCall(const Call& call) : call_(call) {
    for (const auto& [name, array] : call.inputs) {
      const bool integers = name == "count" || name == "offsets" || name == "lengths";
      const Type type = integers ? (array.wide ? Type::i64 : Type::i32) : real_type(array);
      arrays_[name] = {type, array.shape, array.layout, nan_poison};
    }
    assign_inputs(call);
    for (const auto& [name, array] : call.outputs) {
      arrays_[name] = {real_type(array), array.shape, array.layout};
      arrays_[name].write();
    }
    Kokkos::fence();
  }

  Status status() const { return Status(report_.data()); }

  void assign_inputs(const Call& other) {
    for (const auto& [name, array] : other.inputs) arrays_.at(name).write(array.values);
  }

  template <class Exec>
  void enqueue(const Exec& exec, const Harmonics& harmonics, Status to) const {
    const EdgeVectors edges{get<RealsIn>("vectors"), call_.host_count ? Count(*call_.host_count) : get<Count>("count"),
                            get<IntegersIn>("offsets"), get<IntegersIn>("lengths")};
    switch (call_.op) {
      case Op::evaluate:
        return harmonics(exec, edges,
                         {get<RealsOut>("values"), get<DerivativesOut>("gradients"), get<DerivativesOut>("hessians")},
                         to);
      case Op::backward:
        return harmonics.backward(exec, edges, get<RealsIn>("values_gradient"), get<RealsOut>("vectors_gradient"), to);
      case Op::second_backward:
        return harmonics.second_backward(exec, edges, get<RealsIn>("direction"), get<RealsIn>("values_gradient"),
                                         {get<RealsOut>("gradients.vectors"), get<RealsOut>("gradients.directional")},
                                         to);
      case Op::sum: return harmonics.sum(exec, edges, get<RealsIn>("weights"), get<RealsOut>("sums"), to);
      case Op::sum_backward:
        return harmonics.sum_backward(exec, edges, get<RealsIn>("weights"), get<RealsIn>("sums_gradient"),
                                      {get<RealsOut>("gradients.vectors"), get<RealsOut>("gradients.weights")}, to);
    }
  }

  Results download() const {
    Results results;
    for (const auto& [name, array] : arrays_) {
      if (call_.outputs.contains(name)) results[name] = array.template read<double>();
      EXPECT_TRUE(call_.outputs.contains(name) || array.unchanged()) << "the input " << name << " was written";
    }
    return results;
  }

  Outputs outputs() const {
    std::vector<typename DeviceArray<Memory>::Bytes> bytes;
    bytes.reserve(3);
    for (const auto& [name, array] : call_.outputs) bytes.push_back(arrays_.at(name).elements());
    return Outputs(bytes.front(), bytes[bytes.size() / 2], bytes.back());
  }

 private:
  template <class Argument>
  Argument get(const std::string& name) const {
    constexpr int most_rank = std::same_as<Argument, DerivativesOut> ? 5 : 3;
    return arrays_.contains(name) ? arrays_.at(name).template as<Argument, most_rank>() : Argument();
  }

  const Call& call_;
  Kokkos::View<StatusReport, Memory> report_{"test"};
  std::map<std::string, DeviceArray<Memory>> arrays_;
};

template <class Exec>
Outcome run_on(const Call& call, const Manner& manner) {
  const Exec exec = with_threads<Exec>(manner.threads);
  const DeviceCall<typename Exec::memory_space> arrays(call);
  arrays.enqueue(exec, Harmonics(call.l_max, call.options), manner.with_status ? arrays.status() : Status());
  const StatusReport report = arrays.status().read(exec);
  return {arrays.download(), faults_of(report)};
}

template <class Exec>
void expect_contract_on(const Call& call, const Call& next) {
  const Exec exec = new_instance<Exec>();
  DeviceCall<typename Exec::memory_space> arrays(call);
  const Harmonics harmonics(call.l_max, call.options);
  Operation operation;
  operation.run = [&] { arrays.enqueue(exec, harmonics, arrays.status()); };
  operation.change_inputs = [&] { arrays.assign_inputs(next); };
  operation.run_fresh = [&] { arrays.enqueue(exec, Harmonics(call.l_max, call.options), Status()); };
  expect_contract(exec, operation, arrays.outputs());
  EXPECT_TRUE(arrays.status().read(exec).ok());
  EXPECT_EQ(mismatch(next, arrays.download()), "");
}

}  // namespace

Outcome HarmonicsTest::run(const Call& call, const Manner& manner) {
  return with_space(GetParam(), [&]<class Exec>(const Exec& /*exec*/) { return run_on<Exec>(call, manner); });
}

void HarmonicsTest::check_contract(const Call& call, const Call& next) {
  with_space(GetParam(), [&]<class Exec>(const Exec& /*exec*/) { expect_contract_on<Exec>(call, next); });
}

}  // namespace vicinal::test::harmonic
