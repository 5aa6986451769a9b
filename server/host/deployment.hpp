// Which version of the brains each world should run.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace brainyard {

struct Library;

// A loaded version, and how it has fared.
struct Version {
  explicit Version(std::shared_ptr<const Library> loaded);

  const std::shared_ptr<const Library> library;
  const std::string hash;
  std::atomic<std::uint64_t> worlds = 0;  // Those whose last tick ran it.
  std::atomic<std::uint64_t> agents_run = 0;
  std::atomic<std::uint64_t> faults = 0;
};

struct Deployment {
  std::shared_ptr<Version> live;
  std::shared_ptr<Version> canary;         // Null when there is none.
  std::vector<std::string> canary_worlds;  // Names, in which "*" stands for any text.

  const std::shared_ptr<Version>& version_for(std::string_view world) const;
};

bool matches_pattern(std::string_view name, std::string_view pattern);

}  // namespace brainyard
