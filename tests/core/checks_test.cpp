#include <gmock/gmock.h>

#include <vicinal/core/build_info.hpp>
#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/error.hpp>

namespace vicinal::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Checks, PlanOnAnotherDeviceNamesBoth) {
  EXPECT_NO_THROW(detail::check_same_device({"Cuda", false, 1}, {"Cuda", false, 1}));
  EXPECT_THAT([] { detail::check_same_device({"Cuda", false, 1}, {"Cuda", false, 3}); },
              ThrowsMessage<InvalidArgument>(AllOf(HasSubstr("device 1"), HasSubstr("device 3"))));
}

TEST(Checks, DeviceMemoryOnTheHostNamesBoth) {
  double value = 0;
  detail::Array array;
  array.data = reinterpret_cast<char*>(&value);
  array.placement = {"Cuda", false, true};
  EXPECT_THAT([&] { detail::check_placement({"OpenMP"}, "positions", array); },
              ThrowsMessage<InvalidArgument>(HasSubstr("positions is in Cuda memory, which OpenMP cannot access")));
}

TEST(BuildInfo, NamesTheVersionAndABackend) {
  const BuildInfo build = build_info();
  EXPECT_THAT(build.version, ::testing::MatchesRegex("[0-9]+\\.[0-9]+\\.[0-9]+"));
  EXPECT_FALSE(build.backends.empty());
}

}  // namespace
}  // namespace vicinal::test
