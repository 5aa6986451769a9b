#include <fmt/core.h>

#include <algorithm>

#include "server/storage/world_archive.hpp"
#include "server/worlds/hosted_world.hpp"
#include "server/worlds/session.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard {
namespace {

Refusal cannot_remove(std::string_view name) {
  return {RefusalCode::kUnavailable, fmt::format("world '{}' cannot be removed from the store", name)};
}

}  // namespace

std::optional<Refusal> HostedWorld::open(Session& from, const Request& request, ThreadContext& context) {
  WorldArchive* const archive = host_.archive();
  const std::shared_ptr<StoredWorld> stored = state_    ? state_->stored
                                              : archive ? archive->world(name_)
                                                        : nullptr;
  if (!host_.in_cluster()) return open_here(from, request, stored, context);
  if (host_.draining()) return Refusal{RefusalCode::kDraining, "this server is draining; connect to another"};
  std::optional<Refusal> refusal = state_ ? std::nullopt : stored->take(name_);
  if (!refusal) refusal = open_here(from, request, stored, context);
  if (refusal && !state_) stored->release();
  return refusal;
}

std::optional<Refusal> HostedWorld::open_here(Session& from, const Request& request,
                                              const std::shared_ptr<StoredWorld>& stored,
                                              ThreadContext& context) {
  StoredWorld::Loaded loaded;
  if (stored && !state_ && !request.fresh) loaded = stored->load(name_);
  if (loaded.refusal) return loaded.refusal;
  Resumption* const found = loaded.found ? &*loaded.found : nullptr;
  if (std::optional<Refusal> refusal = check_open(request, found)) return refusal;
  if (std::optional<Refusal> refusal = take_places(found)) return refusal;
  if (stored && request.fresh && !stored->remove()) {
    if (!state_) host_.world_places().give_back(1);
    return cannot_remove(name_);
  }

  const bool resumed = found || (state_ && !request.fresh);
  const bool takes_over = resumed && !request.epoch;
  if (state_ && request.fresh) {
    host_.world_places().take_anyway(1);  // The new world has the old one's place.
    discard(context);
  }
  if (found) resume(*found, stored);
  if (!resumed) {
    const std::uint64_t stored_epoch =
        stored ? std::max({stored->epoch(), stored->cluster_epoch(), host_.archive()->forgotten_epoch()}) : 0;
    create(request.seed, std::max(host_.first_epoch(name_), stored_epoch + 1));
    if (stored) attach(stored);
  } else if (takes_over) {
    state_->epoch = std::max(epoch(), stored ? stored->cluster_epoch() : 0) + 1;
    state_->kept.acknowledge(world().tick_number());
  }
  cancel_alarm();
  set_pace(request);
  // A new holder cannot resend the ticks of the one before. A plain reconnect changes nothing that is stored.
  if (context.may_wait) store_opening(takes_over || (found && found->damaged));
  if (drop_if_lapsed(context)) return lease_lapsed();
  // A server that was paused may read an abandoned connection's `open` after that of its successor.
  if (host_.in_cluster() && request.epoch && holder() && holder() != &from) {
    state_->holder->give_up(name_, {RefusalCode::kUnavailable,
                                    fmt::format("world '{}' was reopened on another connection", name_)});
    if (state_->free_run) state_->holder->hang_up();
  }
  hand_to(from);
  confirm_open(from, request, resumed, context);
  return std::nullopt;
}

std::optional<Refusal> HostedWorld::check_open(const Request& request, const Resumption* found) const {
  const auto lost = [this](const std::string& why) {
    return Refusal{RefusalCode::kStateLost, fmt::format("world '{}' {}", name_, why)};
  };
  if (request.epoch) {
    if (!state_ && !found) return lost("is gone");
    const std::uint64_t current = found ? found->claim.epoch : epoch();
    if (*request.epoch > current) return lost(fmt::format("has no state of epoch {}", *request.epoch));
    if (*request.epoch < current) {
      return Refusal{RefusalCode::kNotOwner, fmt::format("epoch {} of world '{}' was superseded by {}",
                                                         *request.epoch, name_, current)};
    }
  }
  const TickNumber tick = found ? found->checkpoint.tick : state_ ? state_->world.tick_number() : 0;
  if (!request.fresh && tick < request.min_tick) {
    return lost(fmt::format("is at tick {}, before min_tick {}", tick, request.min_tick));
  }
  if (host_.draining() && !state_) {
    return Refusal{RefusalCode::kDraining,
                   "this server is draining, and takes up no world that it does not hold already"};
  }
  return std::nullopt;
}

// The agents' places are only tried here, and taken once the world is in memory.
std::optional<Refusal> HostedWorld::take_places(const Resumption* found) {
  if (state_) return std::nullopt;
  const std::uint64_t agents = found && found->world ? found->world->agent_count() : 0;
  if (agents > 0 && host_.agent_places().taken() + agents > host_.options().agents) {
    return Refusal{RefusalCode::kLimit,
                   fmt::format("this world's {} agents would pass the server's limit of {} (--max-agents)",
                               agents, host_.options().agents)};
  }
  if (host_.world_places().take(1)) return std::nullopt;
  return Refusal{RefusalCode::kLimit, fmt::format("the server is at its limit of {} worlds (--max-worlds)",
                                                  host_.options().worlds)};
}

void HostedWorld::confirm_open(Session& to, const Request& request, bool resumed, ThreadContext& context) {
  const Opened opened{world().tick_number(), world().time(), world().agent_count(), resumed, epoch()};
  log_debug("world '{}' opened by {} at tick {}, in epoch {}", name_, to.peer(), opened.tick, opened.epoch);
  to.reply({request.ref, name_, opened}, context);
  if (!state_->free_run) return;
  for (const KeptReplies::Kept& kept : state_->kept.all()) {
    to.reply(CommandsReply{{}, name_, *kept.output, durable_for(*kept.output), true}, context);
  }
}

ReplyBody HostedWorld::close(ThreadContext& context) {
  if (state_->stored && !state_->stored->remove()) return cannot_remove(name_);
  if (state_->lease) state_->stored->release();
  discard(context);
  return Closed{};
}

}  // namespace brainyard
