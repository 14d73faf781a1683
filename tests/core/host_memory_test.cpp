#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include <vicinal/core/detail/host_memory.hpp>

namespace vicinal::test {
namespace {

class HostMemory : public testing::Test {
 protected:
  HostMemory() { write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n"); }
  ~HostMemory() override { std::filesystem::remove_all(root_); }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name) << text;
  }

  std::int64_t available() const { return detail::available_host_memory(root_); }

 private:
  std::filesystem::path root_ = testing::TempDir() + "vicinal-memory-" + std::to_string(getpid());
};

TEST_F(HostMemory, IsWhatTheMachineHasWithoutACgroup) { EXPECT_EQ(available(), 8000 * 1024); }

TEST_F(HostMemory, FollowsTheJobAboveASlurmTask) {
  write("proc/self/cgroup", "0::/system.slice/job_7/step_0/user/task_0\n");
  write("sys/fs/cgroup/system.slice/job_7/step_0/user/task_0/memory.max", "max\n");
  write("sys/fs/cgroup/system.slice/job_7/memory.max", "5000\n");
  write("sys/fs/cgroup/system.slice/job_7/memory.current", "3000\n");
  write("sys/fs/cgroup/system.slice/job_7/memory.stat", "anon 1000\ninactive_file 1500\nactive_file 500\n");
  EXPECT_EQ(available(), 4000);
  write("sys/fs/cgroup/memory.max", "2000\n");
  EXPECT_EQ(available(), 2000);
}

TEST_F(HostMemory, FollowsVersionOne) {
  write("proc/self/cgroup", "5:cpuset:/other\n4:memory:/slurm/uid_1/job_7/step_0\n0::/\n");
  write("sys/fs/cgroup/memory/slurm/uid_1/job_7/step_0/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/fs/cgroup/memory/slurm/uid_1/job_7/memory.limit_in_bytes", "5000\n");
  write("sys/fs/cgroup/memory/slurm/uid_1/job_7/memory.usage_in_bytes", "1000\n");
  EXPECT_EQ(available(), 4000);
}

}  // namespace
}  // namespace vicinal::test
