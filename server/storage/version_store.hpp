// The files of past versions by hash, and which of them is live. Kept in the store, if there is one.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/load/project.hpp"
#include "server/storage/version_files.hpp"
#include "server/storage/version_history.hpp"

namespace brainyard {

// A version's files as one checksummed string, and back.
std::string pack_version(const ProjectFiles& files);
std::optional<ProjectFiles> unpack_version(std::string_view bytes);

// A failure to store is logged and counted. It stops nothing, and what it missed is written with the next
// save. Any thread may use it.
class VersionStore {
 public:
  // With no storage, all is kept in memory. `server` tells this one from others that share the storage.
  explicit VersionStore(std::unique_ptr<VersionFiles> version_files, std::string server = "")
      : version_files_(std::move(version_files)), server_(std::move(server)) {}

  // Empty if none is stored. Throws if it was written in a newer format.
  VersionHistory load_history() const;
  // Also drops the files of every version that neither it nor `needed` names. kAnyVersion keeps all.
  void save_history(const VersionHistory& history, std::set<std::string> needed);
  // This server's, as the last process left it.
  TrialRecord trial_in(const VersionHistory& history) const;
  // Changes only this server's trial in the stored history.
  void save_trial(const TrialRecord& trial);
  // Writes the versions that failing storage missed. Throws if it still fails.
  void write_missed();
  // For shared storage: keeps the history's versions and these on it, and puts back any that it has lost.
  // Throws if it fails.
  void refresh(std::set<std::string> needed);

  void put(const std::string& hash, const ProjectFiles& files);
  // Nothing if the version is missing or damaged. Throws StoreAway.
  std::optional<ProjectFiles> get(const std::string& hash) const;

  bool shared() const { return version_files_ && version_files_->shared(); }
  std::uint64_t failed_writes() const { return failed_writes_; }

 private:
  bool complete_needs(std::set<std::string>& needed) const;
  void write_packs();
  void write_history();
  void write_with_trial(VersionHistory history);

  const std::unique_ptr<VersionFiles> version_files_;
  const std::string server_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::string> packs_;  // Those that the storage lacks, or might lose.
  std::set<std::string> unwritten_;
  VersionHistory history_;
  TrialRecord trial_;
  bool history_written_ = true;
  std::atomic<std::uint64_t> failed_writes_ = 0;
};

}  // namespace brainyard
