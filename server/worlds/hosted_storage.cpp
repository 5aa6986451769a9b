#include <algorithm>
#include <utility>

#include "core/engine/column_memory.hpp"
#include "core/engine/snapshot.hpp"
#include "server/storage/world_archive.hpp"
#include "server/worlds/hosted_world.hpp"
#include "server/worlds/session.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kBytesWorthPreparing = 1 << 20;

}  // namespace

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
  PinnedVersion found{tick.version, host_.find_version(tick.version)};
  if (!found.version && host_.archive()) {
    if (!context.may_wait) return false;
    try {
      found.version = host_.archive()->versions().recall(tick.version);
    } catch (const std::runtime_error& error) {
      found.trouble = fmt::format("version '{}' cannot be read now: {}", tick.version, error.what());
    }
  }
  pinned_ = std::move(found);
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
      state.kept.keep(std::make_shared<TickOutput>(std::move(*output)), reply.size());
  }
}

void HostedWorld::attach(std::shared_ptr<StoredWorld> stored) {
  state_->stored = std::move(stored);
  state_->lease = state_->stored->lease();
  state_->stored->needs().change_to(version().hash, world().tick_number());
  state_->checkpoint_tick = world().tick_number();
  state_->checkpoint_time = SteadyClock::now();
}

void HostedWorld::store_opening(bool rebase) {
  StoredWorld& stored = *state_->stored;
  stored.claim({.world = name_, .epoch = epoch(), .seed = state_->seed, .hz = hz()});
  if (rebase) stored.rebase(world().tick_number(), [this] { return capture(); });
}

// Only copies. What it gives does the dear part, on any thread.
std::function<Checkpoint()> HostedWorld::freeze(std::uint64_t& bytes) {
  State& state = *state_;
  Checkpoint head{.epoch = state.epoch, .tick = world().tick_number(), .version = version().hash, .hz = hz()};
  if (state.free_run) {
    head.applied_seq = state.free_run->applied_seq;
    head.acknowledges = state.free_run->acknowledges;
  }
  FrozenWorld frozen = freeze_world(world());
  bytes = frozen.bytes() + state.kept.bytes();
  // The next tick must replace a lent output, which takes longer than saving just the one does.
  std::vector<std::shared_ptr<const TickOutput>> outputs;
  if (state.kept.all().size() == 1) {
    head.replies.push_back(save_output(*state.kept.all().front().output));
  } else {
    outputs = state.kept.lend();
  }
  return [head = std::move(head), frozen = std::move(frozen), outputs = std::move(outputs)] {
    Checkpoint checkpoint = head;
    checkpoint.snapshot = frozen.save();
    checkpoint.replies.reserve(outputs.size());
    for (const auto& output : outputs) checkpoint.replies.push_back(save_output(*output));
    return checkpoint;
  };
}

Checkpoint HostedWorld::capture() {
  std::uint64_t bytes = 0;
  return freeze(bytes)();
}

void HostedWorld::checkpoint_if_due(Instant now, bool resent, ThreadContext& context) {
  State& state = *state_;
  if (!state.stored) return;
  const TickNumber tick = world().tick_number();
  if (!resent && std::exchange(state.catching_up, false)) state.stored->needs().catch_up(tick);
  const StoreOptions& options = host_.archive()->options();
  const TickNumber ticks = tick - state.checkpoint_tick;
  const double seconds = seconds_in(now - state.checkpoint_time);
  if (ticks >= options.checkpoint_ticks || seconds >= options.checkpoint_seconds)
    return begin_checkpoint(context);

  // New pages can take a large world's copy ten times as long, so a store thread gets them shortly before.
  const bool soon = ticks >= options.checkpoint_ticks - options.checkpoint_ticks / 8 ||
                    seconds >= options.checkpoint_seconds * 7 / 8;
  if (!soon || std::exchange(state.memory_prepared, true)) return;
  if (const std::size_t bytes = column_bytes_of(world()); bytes >= kBytesWorthPreparing)
    host_.send_to_store([bytes] { prepare_column_memory(bytes); });
}

void HostedWorld::begin_checkpoint(ThreadContext& context) {
  State& state = *state_;
  if (!state.stored || state.checkpoint_tick == world().tick_number() || !state.stored->takes_checkpoint())
    return;
  const Instant began = SteadyClock::now();
  const auto copy = [this] {
    StoredWorld::Copy made;
    made.capture = freeze(made.bytes);
    return made;
  };
  if (std::function<void()> write = state.stored->begin_checkpoint(copy))
    host_.send_to_store(std::move(write));
  state.checkpoint_tick = world().tick_number();
  state.memory_prepared = false;
  state.checkpoint_time = SteadyClock::now();
  context.counters.add(Count::kCaptureNanoseconds,
                       std::chrono::nanoseconds(state.checkpoint_time - began).count());
}

bool HostedWorld::put_away(ThreadContext& context) {
  if (drop_if_lapsed(context)) return true;
  if (state_->stored && !state_->stored->put_away(world().tick_number(), [this] { return capture(); }))
    return false;
  if (state_->lease) state_->stored->release();
  if (host_.handing_over()) context.counters.add(Count::kWorldsHandedOver);
  give_up(
      {RefusalCode::kDraining, fmt::format("world '{}' was handed over; connect again and open it", name_)},
      context);
  return true;
}

bool HostedWorld::drop_if_lapsed(ThreadContext& context) {
  if (!state_ || !state_->lease || state_->lease->holds()) return false;
  context.counters.add(Count::kWorldsLapsed);
  give_up(lease_lapsed(), context);
  return true;
}

Refusal HostedWorld::lease_lapsed() const {
  return {RefusalCode::kUnavailable,
          fmt::format("this server's lease on world '{}' has ended; connect again and open it", name_)};
}

void HostedWorld::give_up(const Refusal& why, ThreadContext& context) {
  if (const std::shared_ptr<Session>& holder = state_->holder) {
    holder->give_up(name_, why);
    if (state_->free_run) holder->hang_up();  // Its game may send nothing that could be refused.
  }
  discard(context);
}

// Never past the reply's own tick: a game must keep the ticks whose replies it still has to ask for.
std::optional<TickNumber> HostedWorld::durable_for(const TickOutput& output) const {
  const std::optional<TickNumber> durable = state_->stored ? state_->stored->durable() : std::nullopt;
  return durable ? std::optional(std::min(*durable, output.tick)) : std::nullopt;
}

}  // namespace brainyard
