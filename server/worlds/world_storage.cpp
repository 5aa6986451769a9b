#include "server/worlds/world_storage.hpp"

#include <algorithm>
#include <utility>

#include "core/engine/column_memory.hpp"
#include "core/engine/snapshot.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kBytesWorthPreparing = 1 << 20;

}  // namespace

void WorldStorage::attach(std::shared_ptr<StoredWorld> stored, const StoreOptions& options, bool resumed) {
  stored_ = std::move(stored);
  lease_ = stored_->lease();
  options_ = &options;
  checkpoint_tick_ = world_.tick_number();
  checkpoint_time_ = SteadyClock::now();
  catching_up_ = resumed;
  note_version(version_of(*world_.library()));
}

// Never past the reply's own tick: a game must keep the ticks whose replies it still has to ask for.
std::optional<TickNumber> WorldStorage::durable_for(TickNumber tick) const {
  const std::optional<TickNumber> durable = stored_ ? stored_->durable() : std::nullopt;
  return durable ? std::optional(std::min(*durable, tick)) : std::nullopt;
}

void WorldStorage::note_version(const std::string& hash) {
  if (stored_) stored_->needs().change_to(hash, world_.tick_number());
}

void WorldStorage::after_tick(Instant now, bool resent, ThreadContext& context) {
  if (!stored_) return;
  const TickNumber tick = world_.tick_number();
  if (!resent && std::exchange(catching_up_, false)) stored_->needs().catch_up(tick);
  const StoreOptions& options = *options_;
  const TickNumber ticks = tick - checkpoint_tick_;
  const double seconds = seconds_in(now - checkpoint_time_);
  if (ticks >= options.checkpoint_ticks || seconds >= options.checkpoint_seconds)
    return begin_checkpoint(context);

  // Copying into new pages can take ten times as long, so a store thread touches them shortly before.
  const bool soon = ticks >= options.checkpoint_ticks - options.checkpoint_ticks / 8 ||
                    seconds >= options.checkpoint_seconds * 7 / 8;
  if (!soon || std::exchange(memory_prepared_, true)) return;
  if (const std::size_t bytes = column_bytes_of(world_); bytes >= kBytesWorthPreparing)
    threads_.send_to_store([bytes] { prepare_column_memory(bytes); });
}

void WorldStorage::begin_checkpoint(ThreadContext& context) {
  if (!stored_ || checkpoint_tick_ == world_.tick_number() || !stored_->takes_checkpoint()) return;
  const Instant began = SteadyClock::now();
  if (std::function<void()> write = stored_->begin_checkpoint(copy_))
    threads_.send_to_store(std::move(write));
  checkpoint_tick_ = world_.tick_number();
  checkpoint_time_ = SteadyClock::now();
  memory_prepared_ = false;
  context.counters.add(Count::kCaptureNanoseconds,
                       std::chrono::nanoseconds(checkpoint_time_ - began).count());
}

void WorldStorage::claim(const Claim& claim, bool replace_checkpoints) {
  stored_->claim(claim);
  if (replace_checkpoints) stored_->rebase(world_.tick_number(), capture());
}

bool WorldStorage::put_away() {
  if (stored_ && !stored_->put_away(world_.tick_number(), capture())) return false;
  if (lease_) stored_->release();
  return true;
}

bool WorldStorage::remove() {
  if (stored_ && !stored_->remove()) return false;
  if (lease_) stored_->release();
  return true;
}

StoredWorld::Capture WorldStorage::capture() const {
  return [this] { return copy_().capture(); };
}

}  // namespace brainyard
