// Bad input: what the device reports, and what the host refuses.

#include <functional>

#include "harmonics/generator.hpp"
#include "harmonics/runner.hpp"
#include "scatter/refusal.hpp"

namespace vicinal::test::harmonic {
namespace {

class DeviceFaultsFixture : public HarmonicsTest {
 protected:
  /// Calls `visit` with a sound call of each operation, kind of kernel and type.
  void for_each_call(Listing listing, const std::function<void(Call)>& visit) {
    for (const Op op : all_ops) {
      for (const int l_max : {0, 3, 17}) {
        for (const bool wide : {false, true}) {
          const unsigned outputs = l_max == 17 ? 3 : 7;
          visit(
              generator_.call({op, l_max, wide, 40, 4, listing, wide ? 2 : one_weight, outputs, {generator_.coin()}}));
        }
      }
    }
  }

  /// The results are the same whether or not there is a status to report to.
  static void expect_fault(const Call& call, const std::string& fault, std::int64_t offender) {
    check(call, {{fault, offender}});
    EXPECT_EQ(mismatch(call, run(call, {false}).results), "");
  }

  /// Just past either end of [0, end], or as far out as the type allows.
  double outside(double end, bool wide) {
    const double far = wide ? 0x1p62 : 0x1p31 - 1;
    return generator_.pick(Doubles{-1, end + 1, far, wide ? -0x1p63 : -0x1p31, wide ? 0x1p32 + 1 : end + 64});
  }

  Generator generator_{1};
};
VICINAL_ON_EACH_BACKEND(DeviceFaults, DeviceFaultsFixture);

TEST_P(DeviceFaults, ANonFiniteVectorSpoilsOnlyItsOwnResults) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  for (const Listing listing : {Listing::bare, Listing::padded}) {
    for_each_call(listing, [&](Call call) {
      if (listing == Listing::bare) call.inputs["offsets"] = Array{{5}, {0, 10, 20, 30, 40}};
      for (const std::int64_t entry : {13, 14, 37}) {
        call.input("vectors")[3 * entry + generator_.below(3)] =
            generator_.pick(Doubles{not_a_number, infinity, -infinity});
      }
      expect_fault(call, "non_finite_vector", 13);
    });
  }
}

TEST_P(DeviceFaults, ABadCountSpoilsAllResults) {
  for_each_call(Listing::offsets_and_count, [&](Call call) {
    if (!is_sum(call.op)) call.inputs.erase("offsets");
    call.input("count") = {outside(40, call.inputs.at("count").wide)};
    expect_fault(call, "bad_count", 0);
  });
}

TEST_P(DeviceFaults, ABadLengthSpoilsItsRow) {
  for_each_call(Listing::lengths, [&](Call call) {
    for (const int row : {1, 3}) call.input("lengths")[row] = outside(10, call.inputs.at("lengths").wide);
    expect_fault(call, "bad_row_length", 1);
  });
}

TEST_P(DeviceFaults, BadOffsetsSpoilTheSumsOfTheirRows) {
  const std::pair<Doubles, int> cases[] = {{{-1, 10, 20, 30, 40}, 0},     {{0, 10, 20, 30, 41}, 3},
                                           {{0, 10, 20, 20, 15}, 3},      {{0, 30, 10, 35, 40}, 1},
                                           {{0, 10, -0x1p31, 30, 40}, 1}, {{0, 10, 20, 0x1p30, 40}, 2},
                                           {{50, 60, 70, 80, 90}, 0},     {{0, 10, 20, 0x1p32 + 30, 40}, 2}};
  for (const auto& bad : cases) {
    for_each_call(Listing::bare, [&](Call call) {
      const auto& [offsets, offender] = bad;
      if (!is_sum(call.op)) return;
      call.inputs["offsets"] = Array{{5}, offsets, offsets[3] > 0x1p31 || generator_.coin()};
      if (call.op == Op::sum) return expect_fault(call, "bad_segment", offender);
      // A broken row has no definite entries, but each gradient must be overwritten with a plausible number or NaN.
      EXPECT_EQ(run(call).faults, (Faults{{"bad_segment", offender}}));
      for (const auto& [name, values] : run(call, {false}).results) {
        EXPECT_TRUE(std::ranges::none_of(values, [](double value) { return value > 1e30; })) << name;
      }
    });
  }
}

TEST_P(DeviceFaults, ABadLastOffsetSpoilsAllEntries) {
  for_each_call(Listing::offsets, [&](Call call) {
    if (is_sum(call.op)) return;
    call.input("offsets").back() = outside(40, call.inputs.at("offsets").wide);
    expect_fault(call, "bad_segment", 3);
  });
}

TEST_P(DeviceFaults, ARowMayNotPassTheCount) {
  for_each_call(Listing::bare, [&](Call call) {
    if (call.op != Op::sum) return;
    call.inputs["offsets"] = Array{{5}, {0, 10, 20, 30, 40}};
    call.inputs["count"] = Array{{}, {25}};
    expect_fault(call, "bad_segment", 2);
  });
}

class RefusalsFixture : public HarmonicsTest {
 protected:
  static Call sound(Op op, Listing listing, int channels = 2) {
    return Generator(2).call({op, 2, true, 12, 3, listing, channels});
  }

  static void expect_refused(const Call& call, const std::string& argument) {
    EXPECT_TRUE(refuses(argument, [&] { run(call); })) << argument << " of op " << static_cast<int>(call.op);
  }

  /// Changes each array other than the vectors in turn, and expects a refusal that names it if `change` returns true.
  static void expect_each_refused(const std::function<bool(const std::string&, Array&)>& change) {
    for (const Op op : all_ops) {
      for (const Listing listing : {Listing::offsets, Listing::lengths}) {
        Call call = sound(op, listing);
        for (auto* arrays : {&call.inputs, &call.outputs}) {
          for (auto& [name, array] : *arrays) {
            const Array before = array;
            if (name != "vectors" && name != "offsets" && change(name, array)) {
              array.values.resize(size_of(array.shape));
              expect_refused(call, name);
            }
            array = before;
          }
        }
      }
    }
  }
};
VICINAL_ON_EACH_BACKEND(Refusals, RefusalsFixture);

TEST_P(Refusals, AWrongExtent) {
  for (std::size_t axis = 0; axis < 5; ++axis) {
    for (const int step : {-1, 1}) {
      expect_each_refused([&](const std::string& name, Array& array) {
        // The last axis of the weights says how many channels there are.
        if (axis + (name == "weights" ? 1 : 0) >= array.shape.size()) return false;
        array.shape[axis] += step;
        return true;
      });
    }
  }
}

TEST_P(Refusals, AWrongRank) {
  expect_each_refused([](const std::string& name, Array& array) {
    if (name == "weights") return false;
    array.shape.size() == 1 ? array.shape.push_back(2) : array.shape.pop_back();
    return true;
  });
}

TEST_P(Refusals, FloatAmongDouble) {
  expect_each_refused([](const std::string& name, Array& array) {
    array.wide = false;
    return name != "lengths";
  });
}

TEST_P(Refusals, VectorsThatAreNotInThreeDimensions) {
  for (const Op op : all_ops) {
    for (const Shape& shape : {Shape{12, 2}, Shape{12, 4}, Shape{36}}) {
      Call call = sound(op, Listing::offsets);
      call.inputs["vectors"] = Array{shape, Doubles(size_of(shape))};
      expect_refused(call, "vectors");
    }
  }
}

TEST_P(Refusals, AMissingArray) {
  const std::pair<Op, std::vector<std::string>> cases[] = {
      {Op::evaluate, {"vectors"}},
      {Op::evaluate, {"values", "gradients", "hessians"}},
      {Op::backward, {"vectors"}},
      {Op::backward, {"values_gradient"}},
      {Op::backward, {"vectors_gradient"}},
      {Op::second_backward, {"direction"}},
      {Op::second_backward, {"values_gradient"}},
      {Op::second_backward, {"gradients.vectors", "gradients.directional"}},
      {Op::sum, {"offsets"}},
      {Op::sum, {"sums"}},
      {Op::sum_backward, {"offsets"}},
      {Op::sum_backward, {"sums_gradient"}},
      {Op::sum_backward, {"gradients.vectors", "gradients.weights"}}};
  for (const auto& [op, names] : cases) {
    Call call = sound(op, Listing::offsets, one_weight);
    for (const std::string& name : names) {
      call.inputs.erase(name);
      call.outputs.erase(name);
    }
    expect_refused(call, names.front());
  }
}

TEST_P(Refusals, ABadCountOnTheHost) {
  for (const Op op : all_ops) {
    for (const std::int64_t count : Shape{-1, 13, std::int64_t{1} << 32}) {
      Call call = sound(op, Listing::offsets);
      call.host_count = count;
      expect_refused(call, "count");
    }
  }
}

TEST_P(Refusals, AListingThatDoesNotSuitTheVectors) {
  const auto with = [](Listing listing, const std::string& name, const Shape& shape) {
    Call call = sound(Op::evaluate, listing);
    call.inputs[name] = Array{shape, Doubles(size_of(shape))};
    return call;
  };
  expect_refused(with(Listing::bare, "lengths", {12}), "lengths");
  expect_refused(with(Listing::bare, "count", {2}), "count");
  expect_refused(with(Listing::bare, "offsets", {2, 2}), "offsets");
  expect_refused(with(Listing::padded, "offsets", {4}), "offsets");
  expect_refused(with(Listing::padded, "count", {}), "count");
}

}  // namespace
}  // namespace vicinal::test::harmonic
