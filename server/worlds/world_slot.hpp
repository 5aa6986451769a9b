// The place for the world of one name, which may be empty. It answers requests, brings the world into memory
// and takes it out again. One thread uses it at a time, which its Mailbox ensures.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "server/worlds/hosted_world.hpp"

namespace brainyard {

Refusal unknown_world(std::string_view name);

class WorldSlot {
 public:
  WorldSlot(SharedByWorlds& shared, std::string name);

  const std::string& name() const { return name_; }
  // Null if it is not in memory.
  HostedWorld* world() const { return world_.get(); }

  // Ask before `answer`: true if the request belongs on a store thread. Asked on one, it loads the version
  // that a tick names, and then gives false.
  bool needs_store(const GameConnection& from, const Request& request, const ThreadContext& context);
  // Sends exactly one reply, unless it throws.
  void answer(GameConnection& from, Request& request, std::size_t bytes, ThreadContext& context);
  // Throws the world away after a failure that may have left it half changed.
  void lose(std::string_view cause, ThreadContext& context);

  // The rest need a world.
  void holder_left(const GameConnection& connection, ThreadContext& context);
  // On a store thread, if there is a store. Stores the world and drops it from memory; or gives false.
  bool put_away(ThreadContext& context);
  // True if it has just dropped the world, which another server may have by now.
  bool drop_if_lease_ended(ThreadContext& context);

 private:
  // What was found for the version that the next tick names.
  struct NamedVersion {
    std::string hash;
    std::shared_ptr<Version> version;
    std::string trouble;  // Why the store could not be asked.
  };

  std::optional<ReplyBody> dispatch(GameConnection& from, Request& request, std::size_t bytes,
                                    ThreadContext& context);
  bool find_named_version(const Request& tick, const ThreadContext& context);
  std::optional<Refusal> tick(const Request& request, ThreadContext& context);
  std::optional<Refusal> open(GameConnection& from, const Request& request, ThreadContext& context);
  std::optional<Refusal> open_here(GameConnection& from, const Request& request,
                                   const std::shared_ptr<StoredWorld>& stored, ThreadContext& context);
  void install(Resumption* found, std::uint64_t seed, const std::shared_ptr<StoredWorld>& stored);
  void hand_to(GameConnection& from, const Request& request, bool resumed, ThreadContext& context);
  void give_up(const Refusal& why, ThreadContext& context);
  void discard(ThreadContext& context);

  void set_alarm(Instant when, void (WorldSlot::*ring)(ThreadContext&));
  void cancel_alarm();
  void tick_freely(ThreadContext& context);
  void expire(ThreadContext& context);

  SharedByWorlds& shared_;
  const std::string name_;
  QuotaShare place_;  // One of --max-worlds, while there is a world.
  std::unique_ptr<HostedWorld> world_;
  NamedVersion named_;
  Alarm alarm_;  // The next free-running tick; without a holder, the end of --linger.
};

}  // namespace brainyard
