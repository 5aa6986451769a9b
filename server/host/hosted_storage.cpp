#include <algorithm>
#include <utility>

#include "core/snapshot/snapshot.hpp"
#include "server/host/hosted_world.hpp"
#include "server/host/world_host.hpp"
#include "server/store/world_archive.hpp"

namespace brainyard {

bool HostedWorld::needs_store(const Session& from, const Request& request, const ThreadContext& context) {
  if (request.op == Op::kTick) return !find_pinned_version(from, request, context);
  if (!host_.archive()) return false;
  if (request.op == Op::kClose) return state_ && holder() == &from;
  if (request.op != Op::kOpen) return false;
  const bool plain_reconnect = state_ && request.epoch && request.hz.value_or(hz()) == hz();
  return !plain_reconnect;
}

// False if that takes a thread that may wait.
bool HostedWorld::find_pinned_version(const Session& from, const Request& tick,
                                      const ThreadContext& context) {
  if (tick.version.empty() || !state_ || holder() != &from) return true;
  if (tick.version == version().hash || tick.version == pinned_.hash) return true;
  if (tick.tick != world().tick_number() + 1) return true;
  std::shared_ptr<Version> found = host_.find_version(tick.version);
  if (!found && host_.archive()) {
    if (!context.may_wait) return false;
    found = host_.archive()->versions().recall(tick.version);
  }
  pinned_ = {tick.version, std::move(found)};
  return true;
}

void HostedWorld::resume(Resumption& found, std::shared_ptr<StoredWorld> stored) {
  const Checkpoint& checkpoint = found.checkpoint;
  if (found.world) {
    install(std::move(*found.world), found.version, found.claim.seed, found.claim.epoch);
  } else {
    create(found.claim.seed, found.claim.epoch);
  }
  settle_agents();
  State& state = *state_;
  attach(std::move(stored));
  state.catching_up = true;
  if (found.claim.hz > 0) state.free_run = FreeRun{.hz = found.claim.hz};
  if (checkpoint.epoch != state.epoch) return;  // The rest was a former holder's.
  if (state.free_run) {
    state.free_run->last_seq = state.free_run->applied_seq = checkpoint.applied_seq;
    state.free_run->acknowledges = checkpoint.acknowledges;
  }
  for (const std::string& reply : checkpoint.replies) {
    if (std::optional<TickOutput> output = restore_output(reply))
      state.kept.keep(std::make_unique<TickOutput>(std::move(*output)), reply.size());
  }
}

void HostedWorld::attach(std::shared_ptr<StoredWorld> stored) {
  state_->stored = std::move(stored);
  state_->stored->needs().change_to(version().hash, world().tick_number());
  state_->checkpoint_tick = world().tick_number();
  state_->checkpoint_time = SteadyClock::now();
}

void HostedWorld::store_opening(bool rebase) {
  StoredWorld& stored = *state_->stored;
  stored.claim({.world = name_, .epoch = epoch(), .seed = state_->seed, .hz = hz()});
  if (rebase) stored.rebase(world().tick_number(), [this] { return capture(); });
}

Checkpoint HostedWorld::capture() const {
  const State& state = *state_;
  Checkpoint checkpoint{.epoch = state.epoch,
                        .tick = state.world.tick_number(),
                        .version = state.version->hash,
                        .snapshot = save_world(state.world),
                        .hz = hz()};
  checkpoint.replies.reserve(state.kept.all().size());
  for (const KeptReplies::Kept& kept : state.kept.all())
    checkpoint.replies.push_back(save_output(*kept.output));
  if (state.free_run) {
    checkpoint.applied_seq = state.free_run->applied_seq;
    checkpoint.acknowledges = state.free_run->acknowledges;
  }
  return checkpoint;
}

void HostedWorld::checkpoint_if_due(Instant now, bool resent, ThreadContext& context) {
  State& state = *state_;
  if (!state.stored) return;
  const TickNumber tick = world().tick_number();
  if (!resent && std::exchange(state.catching_up, false)) state.stored->needs().catch_up(tick);
  const StoreOptions& options = host_.archive()->options();
  if (tick - state.checkpoint_tick >= options.checkpoint_ticks ||
      seconds_in(now - state.checkpoint_time) >= options.checkpoint_seconds) {
    begin_checkpoint(context);
  }
}

void HostedWorld::begin_checkpoint(ThreadContext& context) {
  State& state = *state_;
  if (!state.stored || state.checkpoint_tick == world().tick_number() || !state.stored->takes_checkpoint())
    return;
  const Instant began = SteadyClock::now();
  if (std::function<void()> write = state.stored->begin_checkpoint([this] { return capture(); }))
    host_.send_to_store(std::move(write));
  state.checkpoint_tick = world().tick_number();
  state.checkpoint_time = SteadyClock::now();
  context.counters.add(Count::kCaptureNanoseconds,
                       std::chrono::nanoseconds(state.checkpoint_time - began).count());
}

bool HostedWorld::put_away(ThreadContext& context) {
  if (state_->stored && !state_->stored->put_away(world().tick_number(), [this] { return capture(); }))
    return false;
  discard(context);
  return true;
}

// Never past the reply's own tick: a game must keep the ticks whose replies it still has to ask for.
std::optional<TickNumber> HostedWorld::durable_for(const TickOutput& output) const {
  const std::optional<TickNumber> durable = state_->stored ? state_->stored->durable() : std::nullopt;
  return durable ? std::optional(std::min(*durable, output.tick)) : std::nullopt;
}

}  // namespace brainyard
