// A world in a server's memory. It runs ticks under the deployed version, and keeps the replies that may be
// asked for again. One thread uses it at a time, which its Mailbox ensures.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "server/worlds/kept_replies.hpp"
#include "server/worlds/memory_bound.hpp"
#include "server/worlds/ownership.hpp"
#include "server/worlds/quota.hpp"
#include "server/worlds/tick_cost.hpp"
#include "server/worlds/world_clock.hpp"
#include "server/worlds/world_observer.hpp"
#include "server/worlds/world_storage.hpp"

namespace brainyard {

class AgentTrace;
class HotMemory;
struct SharedByWorlds;

class HostedWorld {
 public:
  // `name` must outlive it. `version` is that of `world`.
  HostedWorld(SharedByWorlds& shared, const std::string& name, World world, std::shared_ptr<Version> version,
              std::uint64_t seed, std::uint64_t epoch);
  // Takes the clock and the kept replies from what was stored.
  void restore(const Resumption& found);
  // Call it just before the world leaves memory.
  void end(ThreadContext& context);

  const std::string& name() const { return name_; }
  World& world() { return world_; }
  const Version& version() const { return *version_; }
  Ownership& ownership() { return ownership_; }
  WorldStorage& storage() { return storage_; }
  // Empty unless the world is free-running.
  WorldClock* clock() { return clock_.get(); }
  std::uint64_t epoch() const { return ownership_.epoch(); }
  std::uint64_t seed() const { return seed_; }
  double hz() const { return clock_ ? clock_->hz() : 0; }
  std::uint64_t agents_awake() const { return agents_awake_; }
  Duration tick_cost() const { return cost_.average(); }
  // Where a request should run. With none, it is for a task, which may be a free-running tick.
  WorldWeight weight(const Request* request) const;
  void note_hot_memory(HotMemory& memory) const;

  // Applies an `open`: starts, changes or stops the clock, and for a takeover begins a new epoch.
  void reopen(const Request& open, bool takes_over);
  // Sends the holder the pushes that it has not acknowledged.
  void repeat_pushes(ThreadContext& context);
  // Replies to the holder, unless it refuses. `named` is the request's version, if the server has that.
  std::optional<Refusal> tick(const Request& request, const std::shared_ptr<Version>& named,
                              ThreadContext& context);
  ReplyBody update(Request& request, std::size_t bytes);
  void tick_freely(std::int64_t missed, ThreadContext& context);

  void observe(std::shared_ptr<WorldObserver> observer) { observers_.push_back(std::move(observer)); }
  // False if another trace is under way.
  bool begin_trace(const std::shared_ptr<AgentTrace>& trace);
  void end_trace(const AgentTrace& trace);

 private:
  std::optional<Refusal> check_tick(const Request& request) const;
  std::optional<Refusal> reserve_agents(const TickInput& changes, bool despawns_count);
  bool move_to(const std::shared_ptr<Version>& version);
  void follow_deployment();
  ThreadTicks::Entry list_as_running(Instant began, ThreadContext& context);
  std::shared_ptr<TickOutput> run_tick(const TickInput& changes, ThreadContext& context);
  std::size_t send(const TickOutput& output, const Request* asked, ThreadContext& context);
  void account_for(const TickInput& changes, const TickOutput& output, Instant began, ThreadContext& context);
  StoredWorld::Copy copy();

  SharedByWorlds& shared_;
  const std::string& name_;
  World world_;
  std::shared_ptr<Version> version_;
  std::uint64_t deployment_ = 0;  // The number of the last one that it followed.
  const std::uint64_t seed_;
  KeptReplies kept_;
  QuotaShare agents_;  // Its agents, and those about to spawn.
  std::uint64_t agents_awake_ = 0;
  MemoryShare memory_;
  TickCost cost_;
  std::shared_ptr<AgentTrace> trace_;
  std::vector<std::shared_ptr<WorldObserver>> observers_;
  Ownership ownership_;
  WorldStorage storage_;
  std::unique_ptr<WorldClock> clock_;  // Apart, so that a world in lockstep takes less of the cache.
  bool pushes_tables_ = false;
};

Refusal lease_ended(std::string_view world);

}  // namespace brainyard
