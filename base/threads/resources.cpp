#include "base/threads/resources.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/files/files.hpp"

namespace brainyard {
namespace {

constexpr std::uint64_t kCgroupFileBytes = 64 << 10;
// Cgroup v1 writes "no limit" as a number near 2^63.
constexpr double kUnlimitedFrom = 1e18;

// The numbers in a file are 0 where it is missing or says "max", and -1 is "no limit" too.
void tighten(std::optional<double>& limit, double found) {
  if (found > 0 && found < kUnlimitedFrom) limit = std::min(limit.value_or(found), found);
}

void read_cgroup_folder(const std::string& folder, CgroupLimits& limits) {
  const auto text = [&folder](const char* file) { return read_file(folder + file, kCgroupFileBytes).bytes; };
  for (const char* file : {"/memory.max", "/memory.limit_in_bytes"}) {
    double bytes = 0;
    std::istringstream(text(file)) >> bytes;
    tighten(limits.memory_bytes, bytes);
  }
  // Version 2 has both numbers in one file, and version 1 has a file for each.
  double quota = 0;
  double period = 0;
  std::istringstream(text("/cpu.max") + text("/cpu.cfs_quota_us") + " " + text("/cpu.cfs_period_us")) >>
      quota >> period;
  if (period > 0) tighten(limits.processors, quota / period);
}

}  // namespace

CgroupLimits read_cgroup_limits(const std::string& root) {
  CgroupLimits limits;
  std::istringstream lines(read_file(root + "/proc/self/cgroup", kCgroupFileBytes).bytes);
  // Each line is ID:CONTROLLERS:PATH. Version 2 names no controller.
  for (std::string id, controllers, path;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    std::string folder = root + "/sys/fs/cgroup/";
    const std::size_t top = folder.append(controllers).size();
    // A container may see its own group at the top, and no folder at PATH.
    for (folder += path; folder.size() > top; folder.resize(folder.rfind('/')))
      read_cgroup_folder(folder, limits);
    read_cgroup_folder(folder, limits);
  }
  return limits;
}

std::size_t available_processors() {
  cpu_set_t allowed;
  std::optional<double> count = read_cgroup_limits().processors;
  tighten(count, sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1);
  return static_cast<std::size_t>(std::ceil(count.value_or(1)));
}

std::optional<std::uint64_t> available_memory_bytes() {
  std::optional<double> bytes = read_cgroup_limits().memory_bytes;
  for (const auto resource : {RLIMIT_DATA, RLIMIT_AS}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) tighten(bytes, static_cast<double>(limit.rlim_cur));
  }
  return bytes ? std::optional(static_cast<std::uint64_t>(*bytes)) : std::nullopt;
}

}  // namespace brainyard
