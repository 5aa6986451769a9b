#include "server/worlds/mailboxes.hpp"

#include <algorithm>

#include "server/worlds/mailbox.hpp"
#include "server/worlds/shared_by_worlds.hpp"

namespace brainyard {

std::shared_ptr<Mailbox> Mailboxes::find(const std::string& name, bool create) {
  Shard& shard = shard_of(name);
  const std::lock_guard lock(shard.mutex);
  if (const auto found = shard.mailboxes.find(name); found != shard.mailboxes.end()) return found->second;
  if (!create) return nullptr;
  return shard.mailboxes.emplace(name, std::make_shared<Mailbox>(shared_, name)).first->second;
}

std::vector<std::shared_ptr<Mailbox>> Mailboxes::all() {
  std::vector<std::shared_ptr<Mailbox>> found;
  for (Shard& shard : shards_) {
    const std::lock_guard lock(shard.mutex);
    for (const auto& entry : shard.mailboxes) found.push_back(entry.second);
  }
  return found;
}

void Mailboxes::forget(const Mailbox& mailbox) {
  Shard& shard = shard_of(mailbox.name());
  const std::lock_guard lock(shard.mutex);
  const auto found = shard.mailboxes.find(mailbox.name());
  if (found != shard.mailboxes.end() && found->second.get() == &mailbox) shard.mailboxes.erase(found);
}

bool Mailboxes::post(const std::string& name, QueuedWork& work, bool create) {
  while (const std::shared_ptr<Mailbox> mailbox = find(name, create)) {
    if (mailbox->post(work)) return true;
    forget(*mailbox);
  }
  return false;
}

void Mailboxes::send_task(const std::string& name, WorldTask task, bool uses_store) {
  QueuedWork work{.task = std::move(task), .uses_store = uses_store && shared_.setup.archive};
  post(name, work);
}

void Mailboxes::send_to_all(const WorldTask& task, bool uses_store) {
  const std::vector<RunningTick> stuck = shared_.watchdog.stuck_ticks();
  for (const std::shared_ptr<Mailbox>& mailbox : all()) {
    const auto is_this = [&mailbox](const RunningTick& tick) { return tick.world == mailbox->name(); };
    if (std::ranges::none_of(stuck, is_this)) send_task(mailbox->name(), task, uses_store);
  }
}

void Mailboxes::holder_left(const std::string& name, std::shared_ptr<const GameConnection> holder) {
  send_task(name, [holder = std::move(holder)](WorldSlot& slot, ThreadContext& context) {
    slot.holder_left(*holder, context);
  });
}

void Mailboxes::resume(const std::string& name) {
  if (const std::shared_ptr<Mailbox> mailbox = find(name)) mailbox->resume();
}

}  // namespace brainyard
