#include "server/storage/world_archive.hpp"

#include <algorithm>

namespace brainyard {

WorldArchive::WorldArchive(const std::shared_ptr<SharedStore>& store, const StoreOptions& options,
                           VersionSource versions)
    : store_(store), shared_(store.get()), options_(options), versions_(std::move(versions)) {}

WorldArchive::WorldArchive(const std::shared_ptr<PrivateStore>& store, const StoreOptions& options,
                           VersionSource versions)
    : store_(store), options_(options), versions_(std::move(versions)), last_epoch_(store->last_epoch()) {
  forgotten_epoch_ = last_epoch_;
  for (const std::string& key : store->keys()) {
    worlds_.emplace(key, std::make_shared<StoredWorld>(*this, key)).first->second->survey();
  }
  counts_.worlds = worlds_.size();
  if (!worlds_.empty()) log_info("stored worlds that can be resumed: {}", worlds_.size());
}

std::shared_ptr<StoredWorld> WorldArchive::world(const std::string& name) {
  const std::string key = world_key(name);
  const std::lock_guard lock(mutex_);
  if (const auto found = worlds_.find(key); found != worlds_.end()) return found->second;
  return worlds_.emplace(key, std::make_shared<StoredWorld>(*this, key)).first->second;
}

void WorldArchive::sweep() {
  const auto overdue = [this](StoredWorld& world) {
    return !world.empty() && (shared_ || static_cast<double>(world.time_unused()) >= options_.expiry * 1000);
  };
  std::vector<std::shared_ptr<StoredWorld>> due;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(worlds_,
                  [](const auto& entry) { return entry.second.use_count() == 1 && entry.second->empty(); });
    for (const auto& entry : worlds_) {
      if (entry.second.use_count() == 1 && overdue(*entry.second)) due.push_back(entry.second);
    }
    if (!shared_) counts_.worlds = worlds_.size();
  }
  for (const std::shared_ptr<StoredWorld>& world : due) {
    world->drop([&] {
      const std::lock_guard lock(mutex_);
      return world.use_count() == 2 && overdue(*world);
    });
  }
  if (shared_ && shared_->has_lease()) sweep_shared_store();
}

void WorldArchive::sweep_shared_store() {
  try {
    const SharedStore::Swept swept = shared_->sweep(options_.expiry);
    counts_.worlds = swept.worlds;
    counts_.expired += swept.expired;
  } catch (const std::exception& error) {
    failure_log_.write(LogLevel::kWarn, fmt::format("stored worlds cannot be swept: {}", error.what()));
  }
}

std::set<std::string> WorldArchive::needed_versions() const {
  std::set<std::string> needed;
  const std::lock_guard lock(mutex_);
  for (const auto& entry : worlds_) {
    for (std::string& version : entry.second->needs().all()) needed.insert(std::move(version));
  }
  return needed;
}

void WorldArchive::retire_epoch(std::uint64_t epoch) {
  const std::lock_guard lock(epoch_mutex_);
  if (epoch <= last_epoch_) return;
  store_->retire_epoch(epoch);
  last_epoch_ = epoch;
}

void WorldArchive::report_failure(const std::string& world, std::string_view cause) {
  ++counts_.failures;
  failure_log_.write(LogLevel::kError, fmt::format("the store of worlds is failing: {}", cause),
                     {{"world", world}});
}

void WorldArchive::report_damage(const std::string& world, std::string_view what) {
  ++counts_.damaged;
  damage_log_.write(LogLevel::kError, fmt::format("a stored world {}", what), {{"world", world}});
}

void WorldArchive::report_expiry(const std::string& world, std::uint64_t epoch) {
  const std::lock_guard lock(epoch_mutex_);
  forgotten_epoch_ = std::max(forgotten_epoch_.load(), epoch);
  ++counts_.expired;
  log_debug("stored world '{}' expired", world);
}

}  // namespace brainyard
