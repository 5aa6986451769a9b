// When and how a world in memory is stored. Until attach(), as on a server with no store, it stores nothing.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "server/storage/store_options.hpp"
#include "server/storage/stored_world.hpp"
#include "server/worlds/host_threads.hpp"

namespace brainyard {

class WorldStorage {
 public:
  using Copier = std::function<StoredWorld::Copy()>;

  WorldStorage(const World& world, Copier copy, HostThreads& threads)
      : world_(world), threads_(threads), copy_(std::move(copy)) {}

  void attach(std::shared_ptr<StoredWorld> stored, const StoreOptions& options, bool resumed);
  const std::shared_ptr<StoredWorld>& stored() const { return stored_; }

  // True once another server may have the world, which must then not answer again.
  bool lease_ended() const { return lease_ && (was_stuck_ || !lease_->holds()); }
  // For the watchdog, which releases a cluster's world when its tick is stuck.
  std::atomic<bool>& was_stuck() { return was_stuck_; }
  // What the reply of this tick says.
  std::optional<TickNumber> durable_for(TickNumber tick) const;

  // The next tick runs under this version, which must stay stored while the world may need it.
  void note_version(const std::string& hash);
  // Takes a checkpoint if one is due. `resent` is true for a tick that named its version.
  void after_tick(Instant now, bool resent, ThreadContext& context);
  // Copies the world now, and leaves the writing to a store thread.
  void begin_checkpoint(ThreadContext& context);

  // These wait for the store. The last two give false if they failed.
  void claim(const Claim& claim, bool replace_checkpoints);
  bool put_away();
  bool remove();

 private:
  StoredWorld::Capture capture() const;

  const World& world_;
  std::shared_ptr<StoredWorld> stored_;
  std::shared_ptr<const Lease> lease_;  // Null outside a cluster.
  std::atomic<bool> was_stuck_ = false;
  const StoreOptions* options_ = nullptr;
  TickNumber checkpoint_tick_ = 0;  // Of the last one begun.
  Instant checkpoint_time_;
  bool memory_prepared_ = false;  // For the next one.
  bool catching_up_ = false;      // It came from the store, and has since run only resent ticks.
  HostThreads& threads_;
  const Copier copy_;
};

}  // namespace brainyard
