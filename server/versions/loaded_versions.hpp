// The versions that are in memory. They are held here, so that no tick pays for destroying one.
// Any thread may use it.
#pragma once

#include <mutex>

#include "base/project/read_project.hpp"
#include "server/storage/version.hpp"
#include "server/storage/version_store.hpp"

namespace brainyard {

class LoadedVersions {
 public:
  // Both must outlive it.
  LoadedVersions(VersionStore& store, const LoadOptions& options) : store_(store), options_(options) {}

  // These two add to `problems`, and give null if there are errors.
  std::shared_ptr<Version> load(const ProjectOnDisk& project, Diagnostics& problems);
  // Under other settings the same files have another hash, and are then stored under that too.
  std::shared_ptr<Version> load_stored(const std::string& hash, Diagnostics& problems);

  // A version that is in memory or in the store, or null. This and stored_files() throw StoreAway.
  std::shared_ptr<Version> recall(const std::string& hash);
  std::optional<ProjectFiles> stored_files(const std::string& hash) const;

  std::vector<std::shared_ptr<Version>> all() const;
  // False if every one is in use.
  bool free_unused();
  // How long the last of load() and load_stored() that succeeded took.
  double load_seconds() const { return load_seconds_; }

 private:
  std::shared_ptr<Version> keep(std::shared_ptr<const Library> library);

  VersionStore& store_;
  const LoadOptions& options_;
  std::atomic<double> load_seconds_ = 0;
  std::mutex recall_mutex_;  // So that worlds which want the same version load it once.
  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<Version>> versions_;
};

}  // namespace brainyard
