// The processors and memory that the system lets this process use.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace brainyard {

// The tightest limits of the process's control group and those above it, in cgroup v1 or v2.
struct CgroupLimits {
  std::optional<double> processors;
  std::optional<double> memory_bytes;
};

// `root` goes before the paths in /proc and /sys.
CgroupLimits read_cgroup_limits(const std::string& root = "");

// Under its affinity mask and its cgroup's CPU quota.
std::size_t available_processors();
// Under its cgroup, RLIMIT_DATA and RLIMIT_AS. Nothing if none of them sets a limit.
std::optional<std::uint64_t> available_memory_bytes();

}  // namespace brainyard
