// The versions that one world may need after a crash: those of its durable tick and of every later one.
// Any thread may use it.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace brainyard {

class VersionNeeds {
 public:
  // For a stored world. Which ticks ran under these is not known, so they are needed until it has caught up.
  void reset(const std::vector<std::string>& inherited = {}) {
    const std::lock_guard lock(mutex_);
    current_.clear();
    last_ticks_.clear();
    for (const std::string& version : inherited) last_ticks_[version] = kUnknown;
  }

  // The ticks after `tick` run under `version`.
  void change_to(const std::string& version, std::uint64_t tick) {
    const std::lock_guard lock(mutex_);
    if (!current_.empty() && last_ticks_[current_] < tick) last_ticks_[current_] = tick;
    current_ = version;
  }

  // Its game has no tick after this one to send again.
  void catch_up(std::uint64_t tick) {
    const std::lock_guard lock(mutex_);
    for (auto& entry : last_ticks_) {
      if (entry.second == kUnknown) entry.second = tick;
    }
  }

  void forget_before(std::uint64_t durable) {
    const std::lock_guard lock(mutex_);
    std::erase_if(last_ticks_, [durable](const auto& entry) { return entry.second < durable; });
  }

  std::vector<std::string> all() const {
    const std::lock_guard lock(mutex_);
    std::vector<std::string> versions;
    versions.reserve(last_ticks_.size() + 1);
    for (const auto& entry : last_ticks_) versions.push_back(entry.first);
    if (!current_.empty() && !last_ticks_.contains(current_)) versions.push_back(current_);
    return versions;
  }

 private:
  static constexpr std::uint64_t kUnknown = UINT64_MAX;

  mutable std::mutex mutex_;
  std::string current_;
  std::map<std::string, std::uint64_t> last_ticks_;
};

}  // namespace brainyard
