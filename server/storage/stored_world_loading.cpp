// Which of a world's records it resumes from, and what is said when none will do.
#include <algorithm>
#include <utility>

#include "core/engine/snapshot.hpp"
#include "server/storage/world_archive.hpp"

namespace brainyard {

StoredWorld::Loaded StoredWorld::load(const std::string& name) {
  const std::lock_guard lock(mutex_);
  ++turn_;
  if (empty_) return {};
  try {
    return read_records(name);
  } catch (const std::exception& error) {
    // Nothing older is tried: the records may be sound, and ticking on would overwrite them.
    return {std::nullopt, cannot_resume(name, error)};
  }
}

Refusal StoredWorld::cannot_resume(const std::string& name, const std::exception& error) {
  if (dynamic_cast<const StoreAway*>(&error))
    return {RefusalCode::kUnavailable,
            fmt::format("world '{}' cannot be opened now: {}", name, error.what())};
  const std::string problem = fmt::format("cannot be resumed: {}", error.what());
  archive_.report_damage(name, problem);
  return {RefusalCode::kUnavailable, fmt::format("world '{}' {}", name, problem)};
}

StoredWorld::Loaded StoredWorld::read_records(const std::string& name) {
  const std::optional<std::string> claim_bytes = store().read(key_, RecordName::kClaim);
  const std::optional<Claim> claim = decode_claim(claim_bytes.value_or(""));
  std::array<std::optional<Checkpoint>, 2> slots;
  std::string problem;
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    std::optional<std::string> bytes = store().read(key_, kSlotRecords[slot]);
    ticks_[slot] = bytes ? kNoTick : 0;
    if (bytes) slots[slot] = decode_checkpoint(std::move(*bytes));
    if (bytes && !slots[slot]) problem = "a checkpoint is damaged";
    if (!slots[slot]) continue;
    ticks_[slot] = slots[slot]->tick;
    sequence_ = std::max(sequence_, slots[slot]->sequence);
    epoch_ = std::max(epoch_.load(), slots[slot]->epoch);
  }
  if (!claim_bytes && ticks_[0] == 0 && ticks_[1] == 0) return {};

  Resumption found;
  const std::size_t newer = slots[1] && (!slots[0] || slots[1]->sequence > slots[0]->sequence) ? 1 : 0;
  older_ = 0;
  for (const std::size_t slot : {newer, 1 - newer}) {
    if (found.world || !slots[slot]) continue;
    if (restore(*slots[slot], found, problem)) {
      older_ = 1 - slot;
    } else {
      ticks_[slot] = kNoTick;
    }
  }
  // Slot A is written first, so while B is empty the claim is the checkpoint before.
  if (!found.world && (!claim || ticks_[1] != 0)) {
    if (problem.empty()) problem = "its claim is damaged";
    archive_.report_damage(name, fmt::format("is lost: {}", problem));
    return {std::nullopt,
            Refusal{RefusalCode::kStateLost,
                    fmt::format("world '{}' cannot be resumed, as {}; open it with fresh", name, problem)}};
  }
  found.damaged = !problem.empty();
  if (found.damaged) {
    archive_.report_damage(name, fmt::format("falls back to tick {}, as {}", found.checkpoint.tick, problem));
  }
  if (!claim) archive_.report_damage(name, "has a damaged claim, so its epoch is that of its checkpoint");
  found.claim = claim.value_or(Claim{.world = name, .hz = found.checkpoint.hz});
  found.claim.epoch = std::max(found.claim.epoch, epoch_.load());
  least_durable_ = 0;
  return {std::move(found), std::nullopt};
}

bool StoredWorld::restore(Checkpoint& checkpoint, Resumption& into, std::string& problem) {
  std::shared_ptr<Version> version = archive_.versions().recall(checkpoint.version);
  if (!version) {
    problem = fmt::format("version {} cannot be loaded", checkpoint.version);
    return false;
  }
  RestoredWorld restored = restore_world(std::exchange(checkpoint.snapshot, {}), version->library);
  if (!restored.world) {
    problem = restored.error;
    return false;
  }
  into.world = std::move(restored.world);
  into.version = std::move(version);
  into.checkpoint = std::move(checkpoint);
  return true;
}

}  // namespace brainyard
