#include "server/store/world_archive.hpp"

#include <algorithm>

namespace brainyard {

WorldArchive::WorldArchive(std::unique_ptr<Store> store, const StoreOptions& options, VersionSource versions)
    : store_(std::move(store)), options_(options), versions_(std::move(versions)) {
  if (const std::optional<std::string> bytes = store_->read_last_epoch()) {
    const std::optional<std::uint64_t> epoch = decode_last_epoch(*bytes);
    if (!epoch) log_error("the stored last-epoch is damaged; a new world may repeat a closed one's epoch");
    last_epoch_ = epoch.value_or(0);
    forgotten_epoch_ = last_epoch_;
  }
  for (const std::string& key : store_->keys()) {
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
    return !world.empty() && static_cast<double>(world.time_unused()) >= options_.expiry * 1000;
  };
  std::vector<std::shared_ptr<StoredWorld>> due;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(worlds_,
                  [](const auto& entry) { return entry.second.use_count() == 1 && entry.second->empty(); });
    for (const auto& entry : worlds_) {
      if (entry.second.use_count() == 1 && overdue(*entry.second)) due.push_back(entry.second);
    }
    counts_.worlds = worlds_.size();
  }
  for (const std::shared_ptr<StoredWorld>& world : due) {
    world->expire([&] {
      const std::lock_guard lock(mutex_);
      return world.use_count() == 2 && overdue(*world);
    });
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
  store_->write_last_epoch(encode_last_epoch(epoch));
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
