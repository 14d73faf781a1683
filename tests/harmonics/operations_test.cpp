// The operations on seeded calls of every degree, listing and layout, and under the contract.

#include <cstring>
#include <numeric>

#include "harmonics/generator.hpp"
#include "harmonics/runner.hpp"

namespace vicinal::test::harmonic {
namespace {

// First, so that a graph is the first to use these kernels.
VICINAL_ON_EACH_BACKEND(Contract, HarmonicsTest);
VICINAL_ON_EACH_BACKEND(Operations, HarmonicsTest);

/// Another call with arrays of the same types and shapes.
Call successor_of(const Call& call, const Recipe& recipe, Generator& generator) {
  Call next = generator.call(recipe);
  for (auto& [name, array] : next.inputs) array.wide = call.inputs.at(name).wide;
  return next;
}

TEST_P(Contract, HoldsForEachOperation) {
  Generator generator(1);
  for (const Op op : all_ops) {
    for (const Listing listing : {Listing::device_count, Listing::offsets, Listing::lengths}) {
      if (is_sum(op) && listing == Listing::device_count) continue;
      for (const int l_max : {5, 17}) {
        const Recipe recipe{op, l_max, generator.coin(), l_max == 5 ? 133 : 13, 5, listing, 3};
        const Call call = generator.call(recipe);
        check_contract(call, successor_of(call, recipe, generator));
      }
    }
  }
}

TEST_P(Contract, BitsDependOnNeitherTheRunNorTheThreads) {
  Generator generator(2);
  for (const Op op : all_ops) {
    for (const auto& [l_max, entries] : {std::pair(3, 3001), {17, 133}}) {
      const Call call = generator.call({op, l_max, false, entries, 21, Listing::offsets, 3, 3});
      const Results first = run(call).results;
      for (const int threads : {0, 1, 3}) {
        for (const auto& [name, again] : run(call, {true, threads}).results) {
          EXPECT_EQ(std::memcmp(again.data(), first.at(name).data(), again.size() * sizeof(double)), 0)
              << name << " at l_max " << l_max << " on " << threads << " threads";
        }
      }
    }
  }
}

/// Every degree that has a kernel of its own, and some that share one.
std::vector<int> swept_degrees() {
  std::vector<int> degrees(19);
  std::iota(degrees.begin(), degrees.end(), 0);
  degrees.insert(degrees.end(), {24, 40, 64, 150, highest_harmonic_degree});
  return degrees;
}

/// As many entries as a quick test affords, if each has `width` numbers a harmonic. No tile divides them.
std::int64_t affordable(int l_max, int width) {
  for (const std::int64_t entries : {301, 133, 67, 33, 7}) {
    if (entries * width * harmonic_count(l_max) < 100000) return entries;
  }
  return 3;
}

/// A recipe whose listing and options are random.
Recipe any_recipe(Generator& generator, Op op, int l_max, bool wide, std::int64_t entries) {
  return {op,
          l_max,
          wide,
          entries,
          1 + generator.below(std::min<std::int64_t>(entries, 6)),
          generator.listing_for(op),
          one_weight,
          7,
          generator.pick(all_options())};
}

TEST_P(Operations, EvaluatesEachDegreeRowMajor) {
  Generator generator(3);
  for (const int l_max : swept_degrees()) {
    for (const bool wide : {false, true}) {
      for (const auto& [outputs, width] : {std::pair(1U, 1), {3U, 4}, {7U, 13}}) {
        if (l_max > 64 && outputs == 7) continue;
        Recipe recipe = any_recipe(generator, Op::evaluate, l_max, wide, affordable(l_max, width));
        recipe.outputs = outputs;
        check(generator.call(recipe));
      }
    }
  }
}

TEST_P(Operations, EvaluatesEachDegreeIntoAnyOutputsAndLayouts) {
  Generator generator(4);
  for (const int l_max : swept_degrees()) {
    for (unsigned outputs = 1; outputs < 8 && l_max <= 24; ++outputs) {
      const std::int64_t entries = std::min(generator.pick(Shape{1, 7, 33}), affordable(l_max, outputs < 4 ? 4 : 13));
      Recipe recipe = any_recipe(generator, Op::evaluate, l_max, generator.coin(), entries);
      recipe.outputs = outputs;
      check(generator.mixed(generator.call(recipe)));
    }
  }
}

TEST_P(Operations, BackwardAtEachDegree) {
  Generator generator(5);
  for (const int l_max : swept_degrees()) {
    for (const bool wide : {false, true}) {
      check(generator.call(any_recipe(generator, Op::backward, l_max, wide, affordable(l_max, 2))));
      if (l_max > 64) continue;
      const std::int64_t entries = generator.pick(Shape{1, 7, 33});
      check(generator.mixed(generator.call(any_recipe(generator, Op::backward, l_max, wide, entries))));
    }
  }
}

TEST_P(Operations, SecondBackwardAtEachDegree) {
  Generator generator(16);
  for (const int l_max : swept_degrees()) {
    if (l_max > 64) continue;
    for (const bool wide : {false, true}) {
      check(generator.call(any_recipe(generator, Op::second_backward, l_max, wide, affordable(l_max, 13))));
      Recipe recipe = any_recipe(generator, Op::second_backward, l_max, wide, generator.pick(Shape{1, 7, 33}));
      recipe.outputs = 1 + static_cast<unsigned>(generator.below(3));
      if (l_max <= 24) check(generator.mixed(generator.call(recipe)));
    }
  }
}

constexpr std::array all_channels = {no_weights, one_weight, 1, 3, 5, 9, 33};

TEST_P(Operations, SumsAndTheirGradientsAtEachDegree) {
  Generator generator(6);
  for (const int l_max : swept_degrees()) {
    for (const Op op : {Op::sum, Op::sum_backward}) {
      for (const bool wide : {false, true}) {
        const int channels = l_max > 18 ? static_cast<int>(generator.below(4)) - 1 : generator.pick(all_channels);
        Recipe recipe = any_recipe(generator, op, l_max, wide, affordable(l_max, std::max(channels, 2)));
        recipe.channels = channels;
        const Call call = generator.call(recipe);
        check(generator.coin() ? call : generator.mixed(call));
      }
    }
  }
}

TEST_P(Operations, SumsAndTheirGradientsWithEachNumberOfChannels) {
  Generator generator(7);
  for (const int channels : all_channels) {
    for (const int l_max : {0, 3, 8, 17}) {
      for (const bool wide : {false, true}) {
        Recipe recipe = any_recipe(generator, Op::sum, l_max, wide, l_max < 8 ? 67 : 7);
        recipe.channels = channels;
        check(generator.call(recipe));
        recipe.op = Op::sum_backward;
        recipe.outputs = 1 + static_cast<unsigned>(generator.below(3));
        check(generator.call(recipe));
      }
    }
  }
}

TEST_P(Operations, SumsOverRowsOfAnyLength) {
  Generator generator(8);
  const Doubles offsets = {3, 3, 4, 4, 4, 35, 67, 100, 164, 229, 490, 490};
  for (const Op op : {Op::sum, Op::sum_backward}) {
    for (const auto& [l_max, channels] : {std::pair(2, no_weights), {3, 9}, {8, one_weight}, {17, 2}}) {
      for (const bool wide : {false, true}) {
        Call call = generator.call({op, l_max, wide, 501, std::ssize(offsets) - 1, Listing::bare, channels});
        call.inputs["offsets"] = Array{{std::ssize(offsets)}, offsets, wide};
        check(spoil_unused(call));
      }
    }
  }
}

TEST_P(Operations, SumsOverManyShortRows) {
  Generator generator(9);
  for (const Op op : {Op::sum, Op::sum_backward}) {
    for (const Listing listing : listings_with_rows)
      check(generator.call({op, 2, generator.coin(), 700, 333, listing, 3}));
  }
}

// A GPU cuts up a long list differently.
TEST_P(Operations, TakesManyEntries) {
  Generator generator(15);
  const std::int64_t entries = GetParam().on_host ? 3001 : 200003;
  check(generator.call({Op::evaluate, 3, false, entries, 1, Listing::device_count, no_weights, 1}));
  check(generator.call({Op::evaluate, 1, true, entries, 1, Listing::host_count, no_weights, 3}));
  check(generator.call({Op::backward, 2, false, entries, entries / 70, Listing::lengths}));
}

TEST_P(Operations, TakesEachListingInEachLayout) {
  Generator generator(10);
  for (const Op op : all_ops) {
    for (const Listing listing : all_listings) {
      if (is_sum(op) && std::ranges::count(listings_with_rows, listing) == 0) continue;
      for (const Layout layout : all_layouts) {
        const int l_max = generator.pick(std::array{2, 3, 5, 17});
        Call call = generator.call({op, l_max, generator.coin(), l_max == 17 ? 7 : 67, 3, listing, 2});
        for (auto& [name, array] : call.inputs) array.layout = layout;
        for (auto& [name, array] : call.outputs) array.layout = layout;
        check(call);
      }
    }
  }
}

TEST_P(Operations, TakesEachOption) {
  Generator generator(11);
  for (const Op op : all_ops) {
    for (const HarmonicsOptions& options : all_options()) {
      for (const int l_max : {4, 17}) {
        check(generator.call({op, l_max, generator.coin(), 3, 1, Listing::padded, 2, 7, options}));
      }
    }
  }
}

TEST_P(Operations, ACountMayLeaveNoEntryOrAll) {
  Generator generator(12);
  for (const Op op : {Op::evaluate, Op::backward}) {
    for (const std::int64_t count : {0, 1, 32, 66, 67}) {
      Call on_host = generator.call({op, 3, generator.coin(), 67, 1, Listing::bare}), on_device = on_host;
      on_host.host_count = count;
      on_device.inputs["count"] = Array{{1}, {static_cast<double>(count)}, generator.coin()};
      check(spoil_unused(on_host));
      check(spoil_unused(on_device));
    }
  }
}

TEST_P(Operations, ACountMayPassTheLastRow) {
  Generator generator(13);
  for (const Op op : all_ops) {
    Call call = generator.call({op, 3, generator.coin(), 67, 3, Listing::bare, 2});
    call.inputs["offsets"] = Array{{4}, {0, 20, 30, 41}};
    call.inputs["count"] = Array{{}, {60}};
    check(spoil_unused(call));
  }
}

TEST_P(Operations, TakesNoEntriesWithNullData) {
  Generator generator(14);
  for (const Op op : all_ops) {
    for (const Listing listing : all_listings) {
      if (is_sum(op) && std::ranges::count(listings_with_rows, listing) == 0) continue;
      for (const int l_max : {3, 17}) check(generator.call({op, l_max, generator.coin(), 0, 4, listing, 2}));
    }
    Call no_rows = generator.call({op, 3, generator.coin(), 0, 0, Listing::bare});
    no_rows.inputs["offsets"] = Array{{1}, {0}};
    check(no_rows);
  }
}

}  // namespace
}  // namespace vicinal::test::harmonic
