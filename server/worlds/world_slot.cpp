#include "server/worlds/world_slot.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "server/worlds/admission.hpp"
#include "server/worlds/shared_by_worlds.hpp"

namespace brainyard {
namespace {

// The least time between two tries to store a world that nobody came back for.
constexpr double kPutAwayRetrySeconds = 1;

Refusal cannot_remove(std::string_view name) {
  return {RefusalCode::kUnavailable, fmt::format("world '{}' cannot be removed from the store", name)};
}

ReplyBody export_brains(const World& world, const std::vector<AgentId>& agents, std::uint64_t most_bytes) {
  Exported exported{world.tick_number()};
  std::uint64_t bytes = 0;
  for (const AgentId agent : agents) {
    bytes += exported.brains.emplace_back(world.export_brain(agent).value_or("")).size();
    if (bytes <= most_bytes) continue;
    return Refusal{RefusalCode::kLimit,
                   fmt::format("these brains take more than {} bytes (--max-export-bytes)", most_bytes)};
  }
  return exported;
}

}  // namespace

Refusal unknown_world(std::string_view name) {
  return {RefusalCode::kUnknownWorld, fmt::format("there is no world '{}'; send open first", name)};
}

WorldSlot::WorldSlot(SharedByWorlds& shared, std::string name)
    : shared_(shared), name_(std::move(name)), place_(shared.worlds) {}

bool WorldSlot::needs_store(const GameConnection& from, const Request& request,
                            const ThreadContext& context) {
  const bool holds = world_ && world_->ownership().holder() == &from;
  if (request.op == Op::kTick) return holds && !find_named_version(request, context);
  if (!shared_.setup.archive) return false;
  if (request.op == Op::kClose) return holds;
  const bool plain_reconnect = world_ && request.epoch && request.hz.value_or(world_->hz()) == world_->hz();
  return request.op == Op::kOpen && !plain_reconnect;
}

// False if that takes a store thread.
bool WorldSlot::find_named_version(const Request& tick, const ThreadContext& context) {
  if (tick.version.empty() || tick.version == world_->version().hash || tick.version == named_.hash)
    return true;
  if (tick.tick != world_->world().tick_number() + 1) return true;
  NamedVersion found{tick.version, shared_.deployment.get()->find(tick.version)};
  if (!found.version && shared_.setup.archive) {
    if (!context.may_wait) return false;
    try {
      found.version = shared_.setup.archive->versions().recall(tick.version);
    } catch (const std::runtime_error& error) {
      found.trouble = fmt::format("version '{}' cannot be read now: {}", tick.version, error.what());
    }
  }
  named_ = std::move(found);
  return true;
}

void WorldSlot::answer(GameConnection& from, Request& request, std::size_t bytes, ThreadContext& context) {
  std::optional<ReplyBody> body;
  if (drop_if_lease_ended(context)) {
    body = lease_ended(name_);
  } else {
    body = dispatch(from, request, bytes, context);
    if (body && drop_if_lease_ended(context)) body = lease_ended(name_);
  }
  if (body) from.reply({request.ref, name_, std::move(*body)}, context);
}

// Gives the reply, unless it has been sent.
std::optional<ReplyBody> WorldSlot::dispatch(GameConnection& from, Request& request, std::size_t bytes,
                                             ThreadContext& context) {
  if (request.op == Op::kOpen) return open(from, request, context);
  if (!world_) return from.held.why_absent(name_, unknown_world(name_));
  if (std::optional<Refusal> refusal = world_->ownership().check(from)) return refusal;
  switch (request.op) {
    case Op::kTick:
      return tick(request, context);
    case Op::kUpdate:
      return world_->update(request, bytes);
    case Op::kInspect:
      if (std::optional<AgentDetails> details = world_->world().inspect(request.agent))
        return std::move(*details);
      return Refusal{RefusalCode::kUnknownAgent,
                     fmt::format("world '{}' has no agent {}", name_, request.agent)};
    case Op::kList:
      return AgentList{world_->world().list()};
    case Op::kExport:
      return export_brains(world_->world(), request.agents, shared_.setup.options.export_bytes);
    case Op::kClose:
      if (!world_->storage().remove()) return cannot_remove(name_);
      discard(context);
      return Closed{};
    default:
      return Refusal{RefusalCode::kBadMessage, fmt::format("{} is not for a world", name_of(request.op))};
  }
}

std::optional<Refusal> WorldSlot::tick(const Request& request, ThreadContext& context) {
  if (request.version.empty()) return world_->tick(request, nullptr, context);
  const NamedVersion named = std::exchange(named_, {});
  std::optional<Refusal> refusal = world_->tick(request, named.version, context);
  if (refusal && refusal->code == RefusalCode::kUnknownVersion && !named.trouble.empty())
    return Refusal{RefusalCode::kUnavailable, named.trouble};
  return refusal;
}

std::optional<Refusal> WorldSlot::open(GameConnection& from, const Request& request, ThreadContext& context) {
  WorldArchive* const archive = shared_.setup.archive;
  const std::shared_ptr<StoredWorld> stored = world_    ? world_->storage().stored()
                                              : archive ? archive->world(name_)
                                                        : nullptr;
  if (!shared_.in_cluster()) return open_here(from, request, stored, context);
  if (shared_.takes_no_worlds())
    return Refusal{RefusalCode::kDraining, "this server is draining; connect to another"};
  std::optional<Refusal> refusal = world_ ? std::nullopt : stored->take(name_);
  if (!refusal) refusal = open_here(from, request, stored, context);
  if (refusal && !world_) stored->release();
  return refusal;
}

std::optional<Refusal> WorldSlot::open_here(GameConnection& from, const Request& request,
                                            const std::shared_ptr<StoredWorld>& stored,
                                            ThreadContext& context) {
  StoredWorld::Loaded loaded;
  if (stored && !world_ && !request.fresh) loaded = stored->load(name_);
  if (loaded.refusal) return loaded.refusal;
  Resumption* const found = loaded.found ? &*loaded.found : nullptr;
  if (std::optional<Refusal> refusal = refuse_open(request, world(), found, shared_)) return refusal;
  if (!world_ && !place_.grow(1)) {
    return Refusal{RefusalCode::kLimit, fmt::format("the server is at its limit of {} worlds (--max-worlds)",
                                                    shared_.worlds.most)};
  }
  if (stored && request.fresh && !stored->remove()) {
    if (!world_) place_.set(0);
    return cannot_remove(name_);
  }

  const bool resumed = found || (world_ && !request.fresh);
  const bool takes_over = resumed && !request.epoch;
  if (world_ && request.fresh) std::exchange(world_, nullptr)->end(context);
  if (!world_) install(found, request.seed, stored);
  cancel_alarm();
  world_->reopen(request, takes_over);
  if (const WorldClock* clock = world_->clock()) set_alarm(clock->due(), &WorldSlot::tick_freely);
  // A plain reconnect is not on a store thread, and changes nothing that is stored. A new holder cannot
  // resend the ticks of the one before, so it needs checkpoints of the world as it is now.
  if (context.may_wait) {
    world_->storage().claim(
        {.world = name_, .epoch = world_->epoch(), .seed = world_->seed(), .hz = world_->hz()},
        takes_over || (found && found->damaged));
  }
  if (drop_if_lease_ended(context)) return lease_ended(name_);
  hand_to(from, request, resumed, context);
  return std::nullopt;
}

void WorldSlot::install(Resumption* found, std::uint64_t seed, const std::shared_ptr<StoredWorld>& stored) {
  WorldArchive* const archive = shared_.setup.archive;
  std::uint64_t epoch = shared_.epochs.highest(name_) + 1;
  if (found) {
    seed = found->claim.seed;
    epoch = found->claim.epoch;
  } else if (stored) {
    epoch = std::max({epoch - 1, stored->epoch(), stored->cluster_epoch(), archive->forgotten_epoch()}) + 1;
  }
  const std::shared_ptr<Version> version =
      found && found->world ? found->version : shared_.deployment.get()->version_for(name_);
  World world = found && found->world ? std::move(*found->world) : World(version->library, seed);
  world_ = std::make_unique<HostedWorld>(shared_, name_, std::move(world), version, seed, epoch);
  if (shared_.setup.on_new_world) shared_.setup.on_new_world(*world_);
  if (stored) world_->storage().attach(stored, archive->options(), found != nullptr);
  if (found) world_->restore(*found);
}

void WorldSlot::hand_to(GameConnection& from, const Request& request, bool resumed, ThreadContext& context) {
  Ownership& ownership = world_->ownership();
  // A server that was paused may read an abandoned connection's `open` after that of its successor.
  if (shared_.in_cluster() && request.epoch && ownership.holder() != &from) {
    ownership.take_away(
        {RefusalCode::kUnavailable, fmt::format("world '{}' was reopened on another connection", name_)},
        world_->hz() > 0);
  }
  // If the connection has closed already, that news queues behind the requests that it sent first.
  if (!ownership.hand_to(from)) shared_.mailboxes.holder_left(name_, from.shared_from_this());
  const World& world = world_->world();
  const Opened opened{world.tick_number(), world.time(), world.agent_count(), resumed,
                      ownership.epoch(),   true};
  log_debug("world '{}' opened by {} at tick {}, in epoch {}", name_, from.peer(), opened.tick, opened.epoch);
  from.reply({request.ref, name_, opened}, context);
  world_->repeat_pushes(context);
}

void WorldSlot::holder_left(const GameConnection& connection, ThreadContext& context) {
  if (world_->ownership().holder() != &connection) return;
  world_->ownership().release();
  set_alarm(SteadyClock::now() + duration_of(shared_.setup.options.linger), &WorldSlot::expire);
  // Its game may never be back to resend anything. A server that is stopping stores it in a moment anyway.
  if (!shared_.takes_no_worlds()) world_->storage().begin_checkpoint(context);
}

bool WorldSlot::put_away(ThreadContext& context) {
  if (drop_if_lease_ended(context)) return true;
  if (!world_->storage().put_away()) return false;
  if (shared_.handing_over()) context.counters.add(Count::kWorldsHandedOver);
  give_up(
      {RefusalCode::kDraining, fmt::format("world '{}' was handed over; connect again and open it", name_)},
      context);
  return true;
}

bool WorldSlot::drop_if_lease_ended(ThreadContext& context) {
  if (!world_ || !world_->storage().lease_ended()) return false;
  context.counters.add(Count::kWorldsLapsed);
  give_up(lease_ended(name_), context);
  return true;
}

void WorldSlot::lose(std::string_view cause, ThreadContext& context) {
  if (!world_) return place_.set(0);
  discard(context);
  context.counters.add(Count::kWorldsLost);
  shared_.reports.fault_log.write(LogLevel::kError, fmt::format("a world was lost: {}", cause),
                                  {{"world", name_}});
}

void WorldSlot::give_up(const Refusal& why, ThreadContext& context) {
  world_->ownership().take_away(why, world_->hz() > 0);
  discard(context);
}

void WorldSlot::discard(ThreadContext& context) {
  cancel_alarm();
  place_.set(0);
  std::exchange(world_, nullptr)->end(context);
  named_ = {};
}

void WorldSlot::set_alarm(Instant when, void (WorldSlot::*ring)(ThreadContext&)) {
  cancel_alarm();
  alarm_ =
      shared_.threads.alarms.set(when, [&mailboxes = shared_.mailboxes, name = name_, ring](Alarm alarm) {
        const auto task = [alarm, ring](WorldSlot& slot, ThreadContext& context) {
          if (slot.alarm_ != alarm) return;  // It was replaced while the task was queued.
          slot.alarm_ = {};
          (slot.*ring)(context);
        };
        mailboxes.send_task(name, task, ring == &WorldSlot::expire);
      });
}

void WorldSlot::cancel_alarm() {
  if (alarm_ != Alarm()) shared_.threads.alarms.cancel(std::exchange(alarm_, {}));
}

void WorldSlot::tick_freely(ThreadContext& context) {
  WorldClock* const clock = world_->clock();
  if (!clock) return;
  const std::int64_t missed = clock->advance(SteadyClock::now());
  set_alarm(clock->due(), &WorldSlot::tick_freely);
  world_->tick_freely(missed, context);
  drop_if_lease_ended(context);
}

void WorldSlot::expire(ThreadContext& context) {
  if (put_away(context)) return log_debug("world '{}' left memory, as nobody came back for it", name_);
  const double wait = std::max(shared_.setup.options.linger, kPutAwayRetrySeconds);
  set_alarm(SteadyClock::now() + duration_of(wait), &WorldSlot::expire);
}

}  // namespace brainyard
