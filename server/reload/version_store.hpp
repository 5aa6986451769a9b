// The files of past versions by hash, and which of them is live. Kept in the state folder, if there is one.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/load/project.hpp"

namespace brainyard {

struct PastVersion {
  std::string hash;
  std::uint64_t live_since = 0;  // Unix time, of the last time that it went live.
  bool rolled_back = false;
};

struct VersionHistory {
  std::vector<PastVersion> versions;  // Oldest first; the last is live.
  std::string canary;
  std::vector<std::string> canary_worlds;
  std::string held;  // The hash of files that were rolled back, and must not be loaded again by themselves.
};

// A version's files as one checksummed string, and back.
std::string pack_version(const ProjectFiles& files);
std::optional<ProjectFiles> unpack_version(std::string_view bytes);

// A disk that fails is logged and counted. It stops nothing, and what it missed is written with the next
// save. Any thread may use it.
class VersionStore {
 public:
  // With no folder, all is kept in memory.
  explicit VersionStore(std::string state_folder) : folder_(std::move(state_folder)) {}

  // Empty if none is stored. Throws if it was written in a newer format.
  VersionHistory load_history() const;
  // Also drops the files of every version that neither it nor `needed` names. kAnyVersion keeps all.
  void save_history(const VersionHistory& history, std::set<std::string> needed);
  // Writes the versions that a failing disk missed. Throws if it still fails.
  void write_missed();

  void put(const std::string& hash, const ProjectFiles& files);
  // Nothing if the version is missing or damaged.
  std::optional<ProjectFiles> get(const std::string& hash) const;

  std::uint64_t failed_writes() const { return failed_writes_; }

 private:
  std::string history_path() const { return folder_ + "/versions.json"; }
  std::string versions_folder() const { return folder_ + "/versions"; }
  std::string pack_path(const std::string& hash) const;
  void write_packs();

  const std::string folder_;
  mutable std::mutex mutex_;
  std::map<std::string, std::string> unwritten_;
  std::atomic<std::uint64_t> failed_writes_ = 0;
};

}  // namespace brainyard
