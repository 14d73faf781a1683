// Launch, scan and the sorts, against the standard library.

#include <algorithm>
#include <numeric>
#include <random>

#include <vicinal/core/detail/bucket_sort.hpp>
#include <vicinal/core/hardware/lanes_sort.hpp>

#include "support/contract.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {

using detail::Queue;

struct InPlace {
  using Value = std::int64_t;
  const int* length;
  std::int64_t* values;

  KOKKOS_FUNCTION std::int64_t size() const { return *length; }
  KOKKOS_FUNCTION std::int64_t read(std::int64_t k) const { return values[k]; }
  KOKKOS_FUNCTION void write(std::int64_t k, std::int64_t sum) const { values[k] = sum; }
};

struct FillBuckets {
  detail::BucketSort sort;
  detail::SortSize size;
  const int* keys;  // Null for the pass that clears.

  KOKKOS_FUNCTION void operator()(std::int64_t k) const {
    if (keys != nullptr) return sort.add(static_cast<int>(k), keys[k]);
    sort.clear(k);
    if (k == 0) *sort.size = size;
  }
};

struct NoteOrder {
  int* order;
  KOKKOS_FUNCTION void operator()(int item, int position) const { order[position] = item; }
};

/// Task t sorts the first t values of its row.
struct SortRows {
  static constexpr int capacity = 448;
  template <class Lanes>
  struct Scratch {
    detail::SmallSort<Lanes, capacity> order;
  };
  int* rows;

  template <class Lanes>
  KOKKOS_FUNCTION void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    int* const values = rows + task * capacity;
    const int n = static_cast<int>(task);
    scratch.order.sort(n, [&](int k) { return values[k] >> 10; }, [&](int a, int b) { return values[a] < values[b]; });
    scratch.order.apply(values, n);
  }
};

namespace {

VICINAL_ON_EACH_SPACE(Primitives);

template <class T>
std::vector<T> random_values(std::size_t n, T largest) {
  std::mt19937_64 random(n);
  std::vector<T> values(n);
  for (T& value : values) value = std::uniform_int_distribution<T>(0, largest)(random);
  return values;
}

/// An object laid out in memory of its own.
template <class Exec, class T>
struct InArena {
  View<Exec, char*> block;
  T object;

  template <class... Sizes>
  explicit InArena(Sizes... sizes) {
    detail::Arena counter;
    object = T(counter, sizes..., detail::has_warps<Exec>);
    block = View<Exec, char*>("block", counter.bytes());
    detail::Arena memory(block.data());
    object = T(memory, sizes..., detail::has_warps<Exec>);
  }
};

TYPED_TEST(Primitives, ScanTakesItsLengthFromTheDevice) {
  constexpr int capacity = 600000;
  const TypeParam exec;
  const InArena<TypeParam, detail::Scan> scan(capacity);
  const View<TypeParam, std::int64_t*> values("values", capacity + 1);
  const View<TypeParam, int> length("length");
  for (const int n : {0, 1, 255, 256, 257, 16384, 524287, 524288, capacity}) {
    std::vector<std::int64_t> expected = random_values<std::int64_t>(capacity + 1, std::int64_t{1} << 40);
    assign(values, expected);
    assign(length, {n});
    scan.object(Queue<TypeParam>{exec}, capacity, InPlace{length.data(), values.data()});
    std::exclusive_scan(expected.begin(), expected.begin() + n + 1, expected.begin(), std::int64_t{0});
    EXPECT_TRUE(values_of(values) == expected) << n;
  }
}

TYPED_TEST(Primitives, BucketSortIsStableAndKeepsTheContract) {
  constexpr int n = 5000;
  const TypeParam exec = new_instance<TypeParam>();
  for (const int buckets : {2, 3, 700, 20000}) {
    const auto wanted = buckets % 2 == 0 ? detail::BucketOrder::stable_in_crowds : detail::BucketOrder::stable;
    const View<TypeParam, int*> keys("keys", n), order("order", n);
    const auto run = [&](const detail::BucketSort& sort) {
      const Queue<TypeParam> queue{exec};
      detail::launch(queue, "vicinal::test::clear", buckets, FillBuckets{sort, {n, buckets}, nullptr});
      detail::launch(queue, "vicinal::test::add", n, FillBuckets{sort, {}, keys.data()});
      sort.finish(queue, {n, buckets}, NoteOrder{order.data()}, wanted);
    };
    using Sort = InArena<TypeParam, detail::BucketSort>;
    const Sort sort(n, buckets), larger(2 * n, 2 * buckets);
    const std::vector<int> key = random_values(n, buckets - 1);
    expect_contract(exec, {[&] { run(sort.object); }, [&] { assign(keys, key); }, [&] { run(larger.object); }},
                    Outputs(order));

    std::vector<int> expected(n);
    std::iota(expected.begin(), expected.end(), 0);
    std::stable_sort(expected.begin(), expected.end(), [&](int a, int b) { return key[a] < key[b]; });
    EXPECT_EQ(values_of(order), expected);
  }
}

TYPED_TEST(Primitives, LanesSortEveryLength) {
  constexpr std::size_t width = SortRows::capacity;
  const TypeParam exec;
  const View<TypeParam, int*> rows("rows", (width + 1) * width);
  for (const int largest : {20000, INT32_MAX}) {  // With and without ties in the rough key.
    const std::vector<int> before = random_values(rows.size(), largest);
    assign(rows, before);
    detail::launch_lanes(Queue<TypeParam>{exec}, "vicinal::test::sort", width + 1, SortRows{rows.data()});
    const std::vector<int> after = values_of(rows);
    for (std::size_t n = 0; n <= width; ++n) {
      std::vector<int> expected(&before[n * width], &before[n * width] + n);
      std::sort(expected.begin(), expected.end());
      ASSERT_EQ(std::vector<int>(&after[n * width], &after[n * width] + n), expected);
    }
  }
}

TYPED_TEST(Primitives, HarnessSeesEachKindOfBreach) {
  const TypeParam exec;
  const View<TypeParam, int*> values("values", 1);
  const auto reports = [&](const char* breach, std::uint32_t instance, const std::function<void()>& run) {
    const std::vector<std::string> found = breaches(instance, run);
    return std::any_of(found.begin(), found.end(), [&](const std::string& line) { return line.starts_with(breach); });
  };
  const auto launch = [&](const char* label) {
    detail::launch(Queue<TypeParam>{exec}, label, 1, detail::LocalKernel{});
  };
  const std::uint32_t id = Kokkos::Tools::Experimental::device_id(exec);
  EXPECT_TRUE(reports("no kernel", id, [] {}));
  EXPECT_TRUE(reports("allocation", id, [] { const View<TypeParam, int*> scratch("scratch", 5); }));
  EXPECT_TRUE(reports("fence", id, [&] { exec.fence(); }));
  EXPECT_TRUE(reports("copy", id, [&] { Kokkos::deep_copy(exec, values, 1); }));
  EXPECT_TRUE(reports("unlabelled", id, [&] { launch("vicinal::kernel"); }));
  EXPECT_TRUE(reports("kernel on another", id + 1, [&] { launch("vicinal::test::kernel"); }));
}

TYPED_TEST(Primitives, FailedCaptureLeavesTheInstanceUsable) {
  const TypeParam exec = new_instance<TypeParam>();
  EXPECT_THROW(capture(exec, [] { detail::refuse("no"); }).replay(), InvalidArgument);
  EXPECT_THROW(CapturedWork().replay(), InvalidArgument);
  const View<TypeParam, int> value("value");
  capture(exec, [&] { Kokkos::deep_copy(exec, value, 7); }).replay();
  EXPECT_EQ(values_of(value)[0], 7);
}

}  // namespace
}  // namespace vicinal::test
