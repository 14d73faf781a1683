#include "scatter/runner.hpp"

#include <cmath>
#include <memory>

#include <vicinal/scatter.hpp>

#include "support/contract.hpp"
#include "support/device_array.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {
namespace {

ScatterOptions library_options(const Options& options) {
  ScatterOptions result;
  result.axis = options.axis;
  result.mode = options.combine ? OutputMode::combine : OutputMode::overwrite;
  result.correction = options.correction;
  if (options.fill) {
    const Real fill = *options.fill;
    const bool whole = std::abs(fill) < 0x1p63L && fill == std::floor(fill);
    result.fill = whole ? Number(static_cast<std::int64_t>(fill)) : Number(static_cast<double>(fill));
  }
  return result;
}

Faults faults_in(const StatusReport& report) {
  const std::pair<Fault, const char*> names[] = {{Fault::index_out_of_range, "index_out_of_range"},
                                                 {Fault::unsorted_index, "unsorted_index"},
                                                 {Fault::bad_segment, "bad_segment"},
                                                 {Fault::bad_arg, "bad_arg"},
                                                 {Fault::result_overflow, "result_overflow"},
                                                 {Fault::stale_grouping, "stale_grouping"}};
  Faults faults;
  for (const auto& [fault, name] : names) {
    if (report.has(fault)) faults[name] = report.offender(fault);
  }
  if (faults.empty() && !report.ok()) faults[report.message()] = -1;
  return faults;
}

ScatterCapacity capacity_of(const Groups& groups) {
  const bool offsets = groups.kind == Kind::offsets || groups.kind == Kind::row_lengths;
  const GroupedBy by = groups.kind == Kind::index ? GroupedBy::index
                       : offsets                  ? GroupedBy::offsets
                                                  : GroupedBy::sorted_index;
  return {groups.lines() * groups.length(), groups.lines() * groups.count(), by};
}

ScatterCapacity roomy_capacity(const Groups& groups) {
  const ScatterCapacity needed = capacity_of(groups);
  return {needed.entries * 3 / 2 + 777, needed.groups + 55, GroupedBy::index};
}

/// An Array of up to four axes in a memory space.
template <class Memory>
struct Operand : DeviceArray<Memory> {
  explicit Operand(const Array& array)
      : DeviceArray<Memory>(array.given() ? DeviceArray<Memory>(array.type, array.shape, array.layout)
                                          : DeviceArray<Memory>()) {
    this->write(array.values);
  }

  template <class Argument>
  Argument argument() const {
    return this->template as<Argument, 4>();
  }
};

template <class Memory>
struct DeviceGroups {
  explicit DeviceGroups(const Groups& groups)
      : kind(groups.kind), size(groups.size), axis(groups.axis), array(groups.array), lengths(groups.lengths) {}

  template <class Use>
  void with_grouping(const Use& use) const {
    const auto integers = array.template argument<IndicesIn>();
    if (kind == Kind::index) use(ByIndex{integers, size, axis});
    if (kind == Kind::sorted_index) use(BySortedIndex{integers, size, axis});
    if (kind == Kind::offsets) use(ByOffsets{integers, size, axis});
    if (is_rows(kind)) use(ByRows{integers, lengths.template argument<IndicesIn>()});
  }

  Kind kind;
  std::optional<Size> size;
  int axis;
  Operand<Memory> array, lengths;
};

template <class Memory>
struct DeviceCall {
  explicit DeviceCall(const Call& call)
      : op(call.op),
        in_place(call.in_place),
        options(library_options(call.options)),
        input(call.input),
        gradient(call.gradient),
        out(call.out),
        arg(call.arg) {}

  const Operand<Memory>& target() const {
    return in_place == InPlace::input ? input : in_place == InPlace::gradient ? gradient : out;
  }

  template <class Exec>
  void enqueue(const Exec& exec, const Scatter<Exec>& plan) const {
    if (op == Op::counts) return plan.counts(exec, out.template argument<IndicesOut>());
    const Signature& signature = signature_of(op);
    const auto x = (signature.input != Side::none ? input : gradient).template argument<ValuesIn>();
    const auto g = (signature.gradient != Side::none ? gradient : input).template argument<ValuesIn>();
    const auto y = target().template argument<ValuesOut>();
    switch (op) {
      case Op::sum: return plan.sum(exec, x, y, options);
      case Op::product: return plan.product(exec, x, y, options);
      case Op::mean: return plan.mean(exec, x, y, options);
      case Op::min: return plan.min(exec, x, y, arg.template argument<IndicesOut>(), options);
      case Op::max: return plan.max(exec, x, y, arg.template argument<IndicesOut>(), options);
      case Op::variance: return plan.variance(exec, x, y, options);
      case Op::stddev: return plan.stddev(exec, x, y, options);
      case Op::logsumexp: return plan.logsumexp(exec, x, y, options);
      case Op::softmax: return plan.softmax(exec, x, y, options);
      case Op::log_softmax: return plan.log_softmax(exec, x, y, options);
      case Op::gather: return plan.gather(exec, x, y, options);
      case Op::sum_backward: return plan.sum_backward(exec, g, y, options);
      case Op::product_backward: return plan.product_backward(exec, x, g, y, options);
      case Op::mean_backward: return plan.mean_backward(exec, g, y, options);
      case Op::min_backward: return plan.min_backward(exec, arg.template argument<IndicesIn>(), g, y, options);
      case Op::max_backward: return plan.max_backward(exec, arg.template argument<IndicesIn>(), g, y, options);
      case Op::variance_backward: return plan.variance_backward(exec, x, g, y, options);
      case Op::stddev_backward: return plan.stddev_backward(exec, x, g, y, options);
      case Op::logsumexp_backward: return plan.logsumexp_backward(exec, x, g, y, options);
      case Op::softmax_backward: return plan.softmax_backward(exec, x, g, y, options);
      case Op::log_softmax_backward: return plan.log_softmax_backward(exec, x, g, y, options);
      default: return plan.gather_backward(exec, g, y, options);
    }
  }

  /// For an AtomicScatter or a SegmentReduction.
  template <class Exec, class Plan>
  void enqueue(const Exec& exec, const Plan& plan, const DeviceGroups<Memory>& groups) const {
    ScatterOptions with_axis = options;
    if (!options.axis && groups.axis != 0) with_axis.axis = groups.axis;
    const auto x = input.template argument<ValuesIn>();
    const auto by = groups.array.template argument<IndicesIn>();
    const auto y = target().template argument<ValuesOut>();
    if (op == Op::sum) plan.sum(exec, x, by, y, with_axis);
    if (op == Op::mean) plan.mean(exec, x, by, y, with_axis);
    if (op == Op::gather) plan.gather(exec, x, by, y, with_axis);
    if (op == Op::min) plan.min(exec, x, by, y, arg.template argument<IndicesOut>(), with_axis);
    if (op == Op::max) plan.max(exec, x, by, y, arg.template argument<IndicesOut>(), with_axis);
  }

  Outcome outcome(const StatusReport& report) const {
    const bool intact = (in_place == InPlace::input || input.unchanged()) &&
                        (in_place == InPlace::gradient || gradient.unchanged()) && (is_extremum(op) || arg.unchanged());
    EXPECT_TRUE(intact) << "an input was written";
    return {target().template read<Real>(), arg.template read<Real>(), target().block(), faults_in(report)};
  }

  Op op;
  InPlace in_place;
  ScatterOptions options;
  Operand<Memory> input, gradient, out, arg;
};

template <class Exec>
class HeldPlan {
  using Memory = typename Exec::memory_space;
  using Bytes = typename DeviceArray<Memory>::Bytes;

 public:
  HeldPlan(const Groups& groups, const Holding& holding) : exec_(with_threads<Exec>(holding.threads)), groups_(groups) {
    if (groups.kind == Kind::atomic) {
      atomic_ = on_poison<AtomicScatter<Exec>>({holding.atomic_bytes});
      return;
    }
    if (holding.ungrouped) {
      segments_ = on_poison<SegmentReduction<Exec>>({});
      return;
    }
    if (holding.roomy) {
      plan_ = on_poison<Scatter<Exec>>(roomy_capacity(groups));
      groups_.with_grouping([&](const auto& by) { plan_->group(exec_, by); });
    } else {
      groups_.with_grouping([&](const auto& by) { plan_ = std::make_unique<Scatter<Exec>>(exec_, by); });
    }
    // Only the grouping may read these.
    groups_.array.write();
    groups_.lengths.write();
  }

  Outcome run(const Call& call) const {
    const DeviceCall<Memory> arrays(call);
    if (plan_) arrays.enqueue(exec_, *plan_);
    if (atomic_) arrays.enqueue(exec_, *atomic_, groups_);
    if (segments_) arrays.enqueue(exec_, *segments_, groups_);
    const Status status = plan_ ? plan_->status() : atomic_ ? atomic_->status() : segments_->status();
    const StatusReport report = status.read(exec_);
    if (!report.ok()) status.clear(exec_);
    if (memory_.size() > 0) {
      const std::vector<char> end = values_of(Bytes(memory_.data() + memory_.size() - guard_bytes, guard_bytes));
      EXPECT_EQ(std::count(end.begin(), end.end(), huge_poison), guard_bytes) << "written past the plan's memory";
    }
    return arrays.outcome(report);
  }

 private:
  template <class Plan>
  std::unique_ptr<Plan> on_poison(const typename Plan::Capacity& capacity) {
    const std::size_t bytes = Plan::bytes_needed(capacity);
    memory_ = Bytes("test", bytes + guard_bytes);
    Kokkos::deep_copy(memory_, huge_poison);
    return std::make_unique<Plan>(exec_, capacity, Bytes(memory_.data(), bytes));
  }

  Exec exec_;
  DeviceGroups<Memory> groups_;
  Bytes memory_;
  std::unique_ptr<Scatter<Exec>> plan_;
  std::unique_ptr<AtomicScatter<Exec>> atomic_;
  std::unique_ptr<SegmentReduction<Exec>> segments_;
};

template <class Exec>
void expect_contract_on(const Groups& groups, const Call& call, const Groups& next_groups, const Call& next_call) {
  using Memory = typename Exec::memory_space;
  const Exec exec = new_instance<Exec>();
  DeviceGroups<Memory> by(groups);
  DeviceCall<Memory> arrays(call);
  Scatter<Exec> plan(exec, capacity_of(groups));
  const AtomicScatter atomic(exec, {.bytes = 1 << 20});
  const auto enqueue = [&](Scatter<Exec>& planned, const AtomicScatter<Exec>& unplanned) {
    by.with_grouping([&](const auto& grouping) { planned.group(exec, grouping); });
    groups.kind == Kind::atomic ? arrays.enqueue(exec, unplanned, by) : arrays.enqueue(exec, planned);
  };

  Operation operation;
  operation.run = [&] { enqueue(plan, atomic); };
  operation.change_inputs = [&] {
    by.array.write(next_groups.array.values);
    by.lengths.write(next_groups.lengths.values);
    arrays.input.write(next_call.input.values);
    arrays.gradient.write(next_call.gradient.values);
    arrays.arg.write(next_call.arg.values);
  };
  operation.run_fresh = [&] {
    Scatter<Exec> larger(exec, roomy_capacity(groups));
    const AtomicScatter other(exec, {.bytes = 1 << 21});
    enqueue(larger, other);
    exec.fence();
  };
  const bool writes_arg = is_extremum(call.op) && call.arg.given();
  expect_contract(exec, operation,
                  writes_arg ? Outputs(arrays.out.elements(), arrays.arg.elements()) : Outputs(arrays.out.elements()));
  EXPECT_TRUE(plan.status().read(exec).ok() && atomic.status().read(exec).ok());
}

}  // namespace

Runner open_on(const Backend& backend, const Groups& groups, const Holding& holding) {
  return with_space(backend, [&]<class Exec>(const Exec& /*exec*/) -> Runner {
    const auto held = std::make_shared<HeldPlan<Exec>>(groups, holding);
    return [held](const Call& call) { return held->run(call); };
  });
}

void ScatterTest::check_contract(const Groups& groups, const Call& call, const Groups& next_groups,
                                 const Call& next_call) {
  with_space(GetParam(),
             [&]<class Exec>(const Exec& /*exec*/) { expect_contract_on<Exec>(groups, call, next_groups, next_call); });
}

}  // namespace vicinal::test
