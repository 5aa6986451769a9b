#include "server/worlds/ownership.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace brainyard {

std::optional<Refusal> Ownership::check(const GameConnection& from) const {
  if (holder() == &from) return std::nullopt;
  return from.held.why_absent(
      world_,
      {RefusalCode::kNotOwner,
       fmt::format("this connection does not hold world '{}', which is in epoch {}", world_, epoch_)});
}

void Ownership::begin_epoch(std::uint64_t other) { epoch_ = std::max(epoch_, other) + 1; }

bool Ownership::hand_to(GameConnection& connection) {
  release();
  holder_ = connection.shared_from_this();
  return connection.held.add(world_);
}

void Ownership::take_away(const Refusal& why, bool hang_up) {
  if (!holder_) return;
  holder_->held.take_away(world_, why);
  if (hang_up) holder_->hang_up();
}

void Ownership::release() {
  if (holder_) std::exchange(holder_, nullptr)->held.remove(world_);
}

void RetiredEpochs::retire(const std::string& world, std::uint64_t epoch) {
  const std::lock_guard lock(mutex_);
  entry(world) = std::max(entry(world), epoch);
}

std::uint64_t RetiredEpochs::highest(const std::string& world) {
  const std::lock_guard lock(mutex_);
  return entry(world);
}

std::uint64_t& RetiredEpochs::entry(const std::string& world) {
  return highest_[std::hash<std::string>()(world) % highest_.size()];
}

}  // namespace brainyard
