// All of a server's worlds and the threads that run them, as the rest of the server sees them.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>

#include "base/log/log.hpp"
#include "server/worlds/deployment.hpp"
#include "server/worlds/hosted_world.hpp"
#include "server/worlds/node_profile.hpp"

namespace brainyard {

class Mailboxes;

struct HostStatus {
  std::uint64_t worlds = 0;
  std::uint64_t agents = 0;
  std::uint64_t waiting_tasks = 0;  // For a worker.
  std::uint64_t memory_bytes = 0;
  std::vector<RunningTick> stuck;
  std::uint64_t times_stuck = 0;
  bool draining = false;  // Or stopping.
  bool handing_over = false;
  bool lacks_lease = false;
};

class WorldStuck : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class WorldHost {
 public:
  using Visitor = std::function<void(HostedWorld&)>;

  // Deploy a version before the first session starts.
  explicit WorldHost(const HostSetup& setup);
  ~WorldHost();

  // Each world moves to its new version as its next tick begins.
  void deploy(Deployment deployment);
  std::shared_ptr<const Deployment> deployment() const;
  // No new world starts. In a cluster, every world is handed over as well.
  void set_draining(bool draining);
  // No new world starts, and profiles end early.
  void begin_stopping();
  // Stores every world that is not stuck. False if one is, and then stop() would wait for it.
  bool put_all_away();
  // Stores every world and ends the threads. Every session must have been closed, and no visit may follow.
  void stop();

  const HostSetup& setup() const;
  HostStatus status() const;
  CountTotals totals() const;
  std::vector<RunningTick> running_ticks() const;
  // As of the call before, if that was a second or more ago.
  double oldest_unanswered_seconds();
  // See MemoryBound.
  void return_memory(bool anyway);
  // Nothing if another is being taken.
  std::optional<NodeProfile::Result> take_profile(Duration time);
  // These call `visitor` on this thread, between two ticks of a world. Never call them from a worker.
  // This one skips stuck worlds.
  void visit_all(const Visitor& visitor);
  // False if there is no such world. Throws WorldStuck.
  bool visit(const std::string& name, const Visitor& visitor);

  // For sessions, and for a simulation that runs the threads' work itself.
  Mailboxes& mailboxes();
  HostThreads& threads();
  ThreadContext& driver_context(std::size_t driver) { return threads().driver(driver); }

 private:
  void plan_sweep();
  void drop_worlds_of_ended_leases();
  void hand_all_over();

  const std::unique_ptr<SharedByWorlds> shared_;
  std::mutex hand_over_mutex_;
  std::weak_ptr<void> hand_over_round_;  // Alive while any task of the last round is.
  std::uint64_t leases_lost_ = 0;        // As of the last sweep.
  bool all_put_away_ = false;
  bool stopped_ = false;
};

}  // namespace brainyard
