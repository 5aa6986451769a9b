// Which version of the brains each world should run.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "server/storage/version.hpp"

namespace brainyard {

struct Deployment {
  std::shared_ptr<Version> live;
  std::shared_ptr<Version> canary;         // Null when there is none.
  std::vector<std::string> canary_worlds;  // Names, in which "*" stands for any text.

  const std::shared_ptr<Version>& version_for(std::string_view world) const;
  // The live or the canary version, or null.
  const std::shared_ptr<Version>& newest() const { return canary ? canary : live; }
  std::shared_ptr<Version> find(std::string_view hash) const;
};

// The deployment in force. Any thread may use it.
class CurrentDeployment {
 public:
  void set(Deployment deployment);
  std::shared_ptr<const Deployment> get() const;
  // Rises with each change, so that a tick can check for one without a lock.
  std::uint64_t number() const { return number_; }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Deployment> deployment_;
  std::atomic<std::uint64_t> number_ = 0;
};

bool matches_pattern(std::string_view name, std::string_view pattern);

}  // namespace brainyard
