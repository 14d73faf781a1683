#include <cstddef>
#include <thread>

#include "support.hpp"

namespace vicinal::test {
namespace {

struct Arguments : OnEachDevice {
  Arguments() {
    options.cutoff = 1.5;
    list.counts = on.ints(3);
  }

  vicinal_result search() { return vicinal_radius_search(on.queue, plan, nullptr, &points, nullptr, &options, &list); }

  vicinal_plan* plan = on.plan(VICINAL_RADIUS_PLAN);
  vicinal_points points = on.points({0, 1, 2});
  vicinal_radius_options options = VICINAL_NEW(vicinal_radius_options);
  vicinal_list list = VICINAL_NEW(vicinal_list);
};
INSTANTIATE_TEST_SUITE_P(C, Arguments, ::testing::ValuesIn(all_devices()));

TEST_P(Arguments, AnOlderStructLacksTheLaterFields) {
  options.struct_size = offsetof(vicinal_radius_options, half);
  options.half = 1;
  VICINAL_EXPECT_OK(search());
  EXPECT_THAT(on.read(list.counts), ::testing::ElementsAre(1, 2, 1));
  options.struct_size = 0;
  expect_refusal(search(), "VICINAL_NEW");
}

TEST_P(Arguments, ANewerStructWorksWhileItsLaterFieldsAreZero) {
  struct {
    vicinal_radius_options known;
    std::int64_t later = 0;
  } newer{options};
  newer.known.struct_size = sizeof(newer);
  VICINAL_EXPECT_OK(vicinal_radius_search(on.queue, plan, nullptr, &points, nullptr, &newer.known, &list));
  newer.later = 1;
  expect_refusal(vicinal_radius_search(on.queue, plan, nullptr, &points, nullptr, &newer.known, &list),
                 "newer library");
}

TEST_P(Arguments, OneElementMayStandForAll) {
  points.positions.flags = VICINAL_BROADCAST;
  VICINAL_EXPECT_OK(search());
  EXPECT_THAT(on.read(list.counts), ::testing::ElementsAre(2, 2, 2));
}

TEST_P(Arguments, WrongArraysAreNamed) {
  const auto refused = [&](const char* words, const auto& spoil) {
    const vicinal_array before = points.positions;
    spoil(points.positions);
    expect_refusal(search(), words);
    points.positions = before;
  };
  refused("positions has the type int32, but must be float32 or float64", [](auto& x) { x.type = VICINAL_INT32; });
  refused("positions has the type 0", [](auto& x) { x.type = 0; });
  refused("positions has the type 99", [](auto& x) { x.type = 99; });
  refused("positions has rank 9", [](auto& x) { x.rank = 9; });
  refused("neither may be negative", [](auto& x) { x.shape[0] = -1; });
  refused("neither may be negative", [](auto& x) { x.strides[0] = -1; });
  refused("set all its strides", [](auto& x) { x.strides[1] = 1; });
  refused("unknown flags", [](auto& x) { x.flags = 2; });
  refused("more elements", [](auto& x) { x.shape[0] = x.shape[1] = INT64_MAX / 16; });
  refused("its data is NULL", [](auto& x) { x.data = nullptr; });
  refused("not aligned", [](auto& x) { x.data = static_cast<char*>(x.data) + 4; });
  refused("positions is missing", [](auto& x) { x = {}; });

  points.batch = vicinal_vector(nullptr, VICINAL_INT32, 0);
  expect_refusal(search(), "batch has shape (0)");
  points.batch = {};

  list.neighbors = on.ints(6, 2);
  list.neighbors.strides[1] = 1;
  expect_refusal(search(), "stride 0");
  list.neighbors.strides[0] = 2;
  list.size = on.ints(1);
  expect_refusal(search(), "size is given, but a padded list");
}

TEST_P(Arguments, WrongHandlesAreNamed) {
  expect_refusal(vicinal_radius_search(nullptr, plan, nullptr, &points, nullptr, &options, &list), "queue is NULL");
  expect_refusal(vicinal_radius_search(on.queue, nullptr, nullptr, &points, nullptr, &options, &list), "plan is NULL");
  expect_refusal(vicinal_radius_search(on.queue, plan, nullptr, nullptr, nullptr, &options, &list), "points is NULL");
  expect_refusal(vicinal_verlet_trim(on.queue, plan, &list),
                 "is a VICINAL_RADIUS_PLAN, but this call needs a VICINAL_VERLET_PLAN");
  expect_refusal(vicinal_plan_create(on.queue, 0, nullptr, nullptr, 0, &plan), "kind is 0");
  EXPECT_EQ(plan, nullptr);
  vicinal_plan_destroy(nullptr);
  vicinal_queue_destroy(nullptr);
}

TEST_P(Arguments, APlanOnTheCallersMemoryCanBeMadeInACapture) {
  auto capacity = VICINAL_NEW(vicinal_capacity);
  capacity.points = 3;
  std::size_t bytes = 0;
  VICINAL_EXPECT_OK(vicinal_plan_bytes(on.queue, VICINAL_RADIUS_PLAN, &capacity, &bytes));
  void* const memory = on.allocate(bytes);
  expect_refusal(vicinal_plan_create(on.queue, VICINAL_RADIUS_PLAN, &capacity, memory, bytes - 1, &plan),
                 "the plan needs");
  on.replay([&] {
    const vicinal_result made = vicinal_plan_create(on.queue, VICINAL_RADIUS_PLAN, &capacity, memory, bytes, &plan);
    return made != VICINAL_OK ? made : search();
  });
  EXPECT_THAT(on.read(list.counts), ::testing::ElementsAre(1, 2, 1));
  vicinal_plan_destroy(plan);
}

TEST_P(Arguments, EachThreadHasItsOwnMessage) {
  options.cutoff = -1;
  expect_refusal(search(), "cutoff");
  std::thread([] { expect_refusal(vicinal_queue_wait(nullptr), "queue is NULL"); }).join();
  EXPECT_THAT(vicinal_message(), ::testing::HasSubstr("cutoff"));
}

TEST_P(Arguments, ACellWithoutFlagsIsNotTakenForOpenSpace) {
  auto cell = VICINAL_NEW(vicinal_cell);
  cell.vectors[0][0] = 3;
  expect_refusal(vicinal_radius_search(on.queue, plan, nullptr, &points, &cell, &options, &list),
                 "no axis is periodic");
  cell.periodic[0] = 1;
  VICINAL_EXPECT_OK(vicinal_radius_search(on.queue, plan, nullptr, &points, &cell, &options, &list));
  EXPECT_THAT(on.read(list.counts), ::testing::ElementsAre(2, 2, 2));
}

}  // namespace
}  // namespace vicinal::test
