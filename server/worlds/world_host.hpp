// All of a server's worlds, the threads that run them, and what they share. It knows nothing of sockets.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "base/log/log.hpp"
#include "core/limits.hpp"
#include "proto/codec.hpp"
#include "server/worlds/host_options.hpp"
#include "server/worlds/hosted_world.hpp"
#include "server/worlds/node_profile.hpp"

namespace brainyard {

class Mailbox;
class WorldArchive;
struct QueuedWork;

// A server-wide limit on a count.
class Places {
 public:
  explicit Places(std::uint64_t most) : most_(most) {}

  // All or none.
  bool take(std::uint64_t count) {
    for (std::uint64_t before = taken_; count > 0;) {
      if (before + count > most_) return false;
      if (taken_.compare_exchange_weak(before, before + count)) break;
    }
    return true;
  }
  void take_anyway(std::uint64_t count) { taken_ += count; }
  void give_back(std::uint64_t count) { taken_ -= count; }
  std::uint64_t taken() const { return taken_; }

 private:
  const std::uint64_t most_;
  std::atomic<std::uint64_t> taken_ = 0;
};

struct HostSetup {
  HostOptions options;
  Limits limits;
  std::size_t workers = 1;
  std::size_t drivers = 1;          // The threads that drive sessions. They tick light worlds themselves.
  std::uint64_t connections = 1;    // Only to report it.
  WorldArchive* archive = nullptr;  // Null to store nothing. It must outlive the host.
  std::function<void(HostedWorld&)> on_new_world;  // As a world is made or restored, before any tick.
  bool threaded = true;  // If not, a simulation runs its pools' tasks and rings its alarms.

  // What LoadOptions::workers must be for this host's versions.
  std::size_t threads() const { return workers + drivers; }
};

class WorldHost {
 public:
  // Deploy a version before the first session starts.
  explicit WorldHost(const HostSetup& setup);
  ~WorldHost() { stop(); }

  // For the server around it.
  ThreadContext& driver_context(std::size_t driver) { return *contexts_[setup_.workers + driver]; }
  // Each world moves to its new version as its next tick begins.
  void deploy(Deployment deployment);
  // No new world starts. In a cluster, every world is handed over as well.
  void set_draining(bool draining);
  // Like a drain that leaves the worlds to stop().
  void begin_stopping() { stopping_ = true; }
  bool handing_over() const { return draining_ && in_cluster(); }
  bool lacks_lease() const;
  // Stores every world and ends the threads. Every session must have been closed, and no visit may follow.
  void stop();
  CountTotals totals() const;
  // Each thread that is running a node adds it to the profile.
  void request_samples();
  // These call `visit` between two ticks of a world, on a worker, and return when it has. The calls for
  // different worlds take turns. Never call them from a worker.
  void visit_all(const std::function<void(HostedWorld&)>& visit);
  // False if there is no such world.
  bool visit(const std::string& name, const std::function<void(HostedWorld&)>& visit);

  // For sessions. A mailbox is made only for `open`, and goes when it has neither world nor work.
  std::shared_ptr<Mailbox> find(const std::string& name, bool create = false);
  // False, with the work untouched, if there is no mailbox.
  bool post(const std::string& name, QueuedWork& work, bool create = false);
  void resume(const std::string& name);
  void holder_left(const std::string& name, std::shared_ptr<const Session> holder);
  Welcome welcome() const;

  // For worlds.
  void send_task(const std::string& name, WorldTask task, bool uses_store = false);
  // Has a store thread do it, after any requests that wait for one.
  void send_to_store(std::function<void()> work);
  void announce(HostedWorld& world) const {
    if (setup_.on_new_world) setup_.on_new_world(world);
  }
  void forget(const Mailbox& mailbox);
  std::shared_ptr<const Deployment> deployment() const;
  std::uint64_t deployment_number() const { return deployment_number_; }
  // The live or the canary version, or null.
  std::shared_ptr<Version> find_version(std::string_view hash) const;
  // A new world starts above every epoch that an earlier one of its name had.
  std::uint64_t first_epoch(const std::string& name);
  void retire_epoch(const std::string& name, std::uint64_t epoch);

  const HostOptions& options() const { return setup_.options; }
  const WireLimits& wire_limits() const { return wire_limits_; }
  bool draining() const { return draining_ || stopping_; }
  bool in_cluster() const;
  Places& world_places() { return world_places_; }
  Places& agent_places() { return agent_places_; }
  WorkerPool& pool() { return pool_; }
  WorkerPool& store_pool() { return store_pool_; }
  WorldArchive* archive() const { return setup_.archive; }
  AlarmClock& alarms() { return alarms_; }
  NodeProfile& profile() { return profile_; }
  LimitedLog& brain_log() { return brain_log_; }
  LimitedLog& fault_log() { return fault_log_; }
  LimitedLog& connection_log() { return connection_log_; }

 private:
  struct alignas(64) Shard {
    std::mutex mutex;
    std::unordered_map<std::string, std::shared_ptr<Mailbox>> mailboxes;
    // By a hash of the name, so that names that come and go take no memory. A clash only skips numbers.
    std::array<std::uint64_t, 256> retired_epochs{};
  };

  Shard& shard_of(const std::string& name);
  static std::uint64_t& retired_epoch(Shard& shard, const std::string& name);
  std::vector<std::string> names();
  void put_all_away();
  void plan_sweep();
  void drop_lapsed_worlds();
  void hand_all_over();
  void visit_each(const std::vector<std::string>& names, const std::function<void(HostedWorld&)>& visit);

  const HostSetup setup_;
  const WireLimits wire_limits_;
  Places world_places_;
  Places agent_places_;
  std::atomic<bool> draining_ = false;
  std::atomic<bool> stopping_ = false;
  std::mutex hand_over_mutex_;
  std::weak_ptr<void> hand_over_round_;  // Its tasks hold it.
  std::uint64_t leases_lost_ = 0;        // As of the last sweep.
  bool stopped_ = false;
  NodeProfile profile_;
  LimitedLog brain_log_;
  LimitedLog fault_log_{2, 20};
  LimitedLog connection_log_{1, 10};

  mutable std::mutex deployment_mutex_;
  std::shared_ptr<const Deployment> deployment_;
  std::atomic<std::uint64_t> deployment_number_ = 0;

  std::vector<std::unique_ptr<ThreadContext>> contexts_;
  std::vector<Shard> shards_;
  AlarmClock alarms_;
  WorkerPool pool_;
  WorkerPool store_pool_;
};

}  // namespace brainyard
