// All the worlds in a server's store, in memory or not, and what they share. Any thread may use it.
#pragma once

#include <set>
#include <unordered_map>

#include "base/log/log.hpp"
#include "server/storage/store.hpp"
#include "server/storage/store_options.hpp"
#include "server/storage/stored_world.hpp"

namespace brainyard {

// Both may wait for the disk.
struct VersionSource {
  // Null if it is neither in memory nor stored.
  std::function<std::shared_ptr<Version>(const std::string& hash)> recall;
  // Throws unless every version that has run is stored.
  std::function<void()> secure;
};

struct ArchiveCounts {
  std::atomic<std::uint64_t> checkpoints = 0;
  std::atomic<std::uint64_t> written_bytes = 0;
  std::atomic<std::uint64_t> queued_bytes = 0;
  std::atomic<std::uint64_t> failures = 0;
  std::atomic<std::uint64_t> damaged = 0;
  std::atomic<std::uint64_t> expired = 0;
  std::atomic<std::uint64_t> taken = 0;   // From a shared store.
  std::atomic<std::uint64_t> worlds = 0;  // As of the last sweep.
};

class WorldArchive {
 public:
  // Throws if the store cannot be listed.
  WorldArchive(const std::shared_ptr<PrivateStore>& store, const StoreOptions& options,
               VersionSource versions);
  WorldArchive(const std::shared_ptr<SharedStore>& store, const StoreOptions& options,
               VersionSource versions);

  // A world does not expire while anybody has this.
  std::shared_ptr<StoredWorld> world(const std::string& name);
  // Waits. Removes the worlds whose time has run out, and releases those that a failure left taken.
  void sweep();
  // Those that must not be pruned; kAnyVersion may be among them.
  std::set<std::string> needed_versions() const;
  // At least the epoch of every world that has expired, or that an earlier process removed.
  std::uint64_t forgotten_epoch() const { return forgotten_epoch_; }

  const StoreOptions& options() const { return options_; }
  const VersionSource& versions() const { return versions_; }
  // Null outside a cluster.
  SharedStore* shared() const { return shared_; }
  ArchiveCounts& counts() { return counts_; }

  // For stored worlds.
  Store& store() { return *store_; }
  bool has_room() const { return counts_.queued_bytes < options_.queued_bytes; }
  // Waits, and throws. After a restart, new worlds will start above this epoch.
  void retire_epoch(std::uint64_t epoch);
  void report_failure(const std::string& world, std::string_view cause);
  void report_damage(const std::string& world, std::string_view what);
  void report_expiry(const std::string& world, std::uint64_t epoch);

 private:
  void sweep_shared_store();

  const std::shared_ptr<Store> store_;
  SharedStore* const shared_ = nullptr;
  const StoreOptions options_;
  const VersionSource versions_;
  ArchiveCounts counts_;
  LimitedLog failure_log_{0.1, 3};
  LimitedLog damage_log_{2, 20};
  std::atomic<std::uint64_t> forgotten_epoch_ = 0;

  std::mutex epoch_mutex_;
  std::uint64_t last_epoch_ = 0;

  mutable std::mutex mutex_;  // Never held while the store is used.
  std::unordered_map<std::string, std::shared_ptr<StoredWorld>> worlds_;
};

}  // namespace brainyard
