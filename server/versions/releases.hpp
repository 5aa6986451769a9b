// Decides which versions are live: reload, canary, promotion and rollback, by request or on faults.
// Any thread but a worker may call it. Calls take turns, and those that load block while they do.
#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "base/project/brain_options.hpp"
#include "base/threads/clock.hpp"
#include "server/versions/file_changes.hpp"
#include "server/versions/loaded_versions.hpp"
#include "server/versions/reload_options.hpp"
#include "server/versions/trial.hpp"
#include "server/worlds/deployment.hpp"

namespace brainyard {

class WorldHost;

enum class ReleaseOutcome : std::uint8_t { kUnchanged, kLive, kCanary, kRolledBack, kRefused };

struct ReleaseResult {
  ReleaseOutcome outcome = ReleaseOutcome::kUnchanged;
  Diagnostics problems;
};

inline ReleaseResult refused_because(std::string message) {
  return {ReleaseOutcome::kRefused, {{.message = std::move(message)}}};
}

struct ReloadRequest {
  std::vector<std::string> canary_worlds;  // Empty for what --canary says.
  bool force = false;                      // Load files that were rolled back, too.
  std::string expected;                    // If set, files whose hash does not start so are not loaded.
  ChangeCause cause{"signal"};
};

struct SaveRequest {
  std::vector<FileChange> changes;  // Only their `after` is used.
  // Gets the files on disk, as they are and as they would be. It writes the changes, or throws.
  std::function<void(const ProjectOnDisk& before, const ProjectOnDisk& after)> write;
  // The other files are those of the newest version, unless this is set: then those on disk, of this hash.
  std::string with_files;
  ChangeCause cause;
};

struct SaveResult {
  std::optional<ReleaseResult> release;  // Nothing unless a file of the version was written.
  std::vector<std::string> left_out;
};

struct FilesChanged : std::runtime_error {
  FilesChanged()
      : std::runtime_error("the files on disk have changed since you saw them, so nothing was done") {}
};

struct NamedFiles {
  std::string hash;
  ProjectFiles files;
};

struct ReleaseStatus {
  VersionHistory history;
  std::string files_version;  // The hash of the files on disk when they were last read.
  Diagnostics errors;         // Why those are not running.
  std::uint64_t reloads = 0;
  std::uint64_t refused_reloads = 0;
  std::uint64_t rollbacks = 0;
  std::uint64_t automatic_rollbacks = 0;
  std::string rollback_reason;  // Of the automatic rollback that is in force, if one is.
  std::uint64_t failed_writes = 0;
  std::uint64_t loaded_versions = 0;  // In memory: an idle world keeps its version until its next tick.
  std::uint64_t script_bytes = 0;     // Of all those.
  double load_seconds = 0;            // Of the last version.

  const std::string& version() const { return history.versions.back().hash; }
};

class Releases {
 public:
  // Deploys the first version, from the files or from the store. Throws if there is none.
  // `brains.load.workers` must be the host's number of threads. `version_files` may be null.
  // `server` names this one in a cluster, and must be the same after a restart.
  Releases(WorldHost& host, BrainOptions brains, ReloadOptions options,
           std::unique_ptr<VersionFiles> version_files, std::string server = "");
  // Notes that the process is ending in good order. No change of version may follow.
  void stop();

  // The files have settled after a change. They are read, and taken if they are `still_unchanged` then. False
  // if it is worth offering the same files again later.
  bool offer(const std::function<bool()>& still_unchanged);
  ReleaseResult reload(const ReloadRequest& request);
  ReleaseResult promote(const ChangeCause& cause = {});
  // To a version named by the start of its hash. With none: ends a canary, or else goes to the last version
  // that was not itself rolled back.
  // With `from`, only while the newest version's hash starts so.
  ReleaseResult roll_back(std::string_view to, std::string_view from = {}, const ChangeCause& cause = {});
  // These two change the files on disk and load the result. They throw FilesChanged.
  SaveResult save(const SaveRequest& request);
  ReleaseResult restore(std::string_view version, std::string_view expected_files, const ChangeCause& cause);
  // Takes the start of a kept version's hash, "live", or "files" for those on disk. Throws UsageError.
  NamedFiles files_of(std::string_view name) const;
  // The paths of those files that are not as in the newest version.
  std::vector<std::string> left_out(const ProjectFiles& on_disk) const;
  // Call often: it rolls back a new version that fails its trial, and frees those that no world runs.
  // In a cluster it also keeps the versions that are needed in Redis. Only one thread may call it.
  void tend();

  // For store threads. These take no turn, since a call that has one may be waiting for their world.
  // A version that is in memory or in the store, or null. Throws StoreAway.
  std::shared_ptr<Version> recall(const std::string& hash);
  // Throws unless every version that has been deployed is stored.
  void secure_versions() { store_.write_missed(); }

  // Never waits for a load.
  ReleaseStatus status() const;

 private:
  ProjectOnDisk read_files() const;
  TrialRecord count_crash();
  void resume_trial(const TrialRecord& before);
  bool start_as_before(const ProjectOnDisk& project);
  void start_from_files(const ProjectOnDisk& project);
  bool start_from_store(const std::string& reason);
  ReleaseResult take_files(const ProjectOnDisk& project, const ReloadRequest& request);
  ReleaseResult refuse_files(Diagnostics problems);
  ReleaseResult go_back(std::string_view to, const std::string& held, const ChangeCause& cause);
  void hold(const std::string& files);
  void rename_held_files();
  void note_files_after_rollback(const std::string& files);
  std::optional<std::string> rollback_target(std::string_view to, Diagnostics& problems) const;
  std::set<std::string> needed_versions();
  void save_history();
  void refresh_version_files();
  bool keeps_trees_in_use(const Deployment& next, Diagnostics& problems);
  void put_on_trial(const std::shared_ptr<Version>& version);
  TrialRecord trial_record() const;
  void judge_trial();
  void note_automatic_rollback(const std::string& version, const std::string& failure);
  void deploy(Deployment next);
  Diagnostic held_problem() const;
  void measure_memory();
  void publish();

  WorldHost& host_;
  const BrainOptions brains_;
  const ReloadOptions options_;

  std::mutex turn_;
  VersionStore store_;
  LoadedVersions loaded_{store_, brains_.load};
  ReleaseStatus state_;
  Deployment deployment_;
  std::optional<Trial> trial_;
  TrialRecord starting_trial_;   // Only while the constructor runs: the trial that this start carries on.
  bool may_pass_later_ = false;  // The files were refused for a cause outside them.

  Instant next_refresh_;

  mutable std::mutex published_mutex_;
  ReleaseStatus published_;
};

}  // namespace brainyard
