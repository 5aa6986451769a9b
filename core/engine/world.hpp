// A world: agents, their clock and their shared facts. State, version and input decide every result.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/engine/tick_input.hpp"
#include "core/engine/tick_output.hpp"

namespace brainyard {

class WorldProbe;
struct Library;
struct TickInProgress;
struct WorkspaceState;
struct WorldState;

// One thread's scratch memory. `index` picks its Lua VM: it is below LoadOptions::workers, and no two
// threads use one index at once.
class Workspace {
 public:
  explicit Workspace(std::size_t index = 0);
  Workspace(Workspace&&) noexcept;
  ~Workspace();

  // Any thread may ask. If the thread is running a node, that tick's report gains a sample of it.
  void request_sample();

  WorkspaceState& state() { return *state_; }

 private:
  friend class World;

  std::unique_ptr<WorkspaceState> state_;
  std::unique_ptr<TickInProgress> spare_progress_;
};

// Threads that share the work of a large tick.
class Team {
 public:
  using Job = std::function<void(std::size_t, Workspace&)>;

  virtual ~Team() = default;
  // Runs job(0) to job(count - 1), in any order and on any threads. Returns when all have ended, and then
  // throws what any of them threw.
  virtual void share(std::size_t count, const Job& job) = 0;
};

struct AwaitedCommand {
  CommandId id = 0;
  std::string action;
  Value args;  // A map, or null when there are none.
};

struct AgentSummary {
  AgentId id = 0;
  std::string tree;
  std::vector<AwaitedCommand> awaiting;
};

struct AgentDetails : AgentSummary {
  bool enabled = true;
  bool paused = false;
  bool asleep = false;
  std::uint32_t every = 1;
  std::string group;
  Value vars;                  // A map.
  std::vector<Value> running;  // Node ids as their files give them, root first.
};

// One thread uses a world at a time.
class World {
 public:
  World(std::shared_ptr<const Library> library, std::uint64_t seed);
  explicit World(std::unique_ptr<WorldState> state);
  World(World&&) noexcept;
  World& operator=(World&&) noexcept;
  ~World();

  // `workspace` is the calling thread's. The result is the same with any team, or none.
  void tick(const TickInput& input, TickOutput& output, Workspace& workspace, Team* team = nullptr);

  // Moves to another version as the next tick begins. False, and no change, if it lacks a tree in use.
  bool adopt(std::shared_ptr<const Library> library);
  // The version that the world's state belongs to: that of the last tick.
  const std::shared_ptr<const Library>& library() const;
  std::vector<std::string> trees_in_use() const;

  // Each tick's report then lists the steps of this agent. It changes no result.
  void trace(std::optional<AgentId> agent);
  // Between ticks. A world has one probe at most.
  void set_probe(std::shared_ptr<WorldProbe> probe);
  const std::shared_ptr<WorldProbe>& probe() const;

  TickNumber tick_number() const;
  Micros time() const;
  std::size_t agent_count() const;
  // About how much memory it takes. A value that many agents hold counts for each of them.
  std::uint64_t memory_bytes() const;
  // Each tick from now on may add at most this to what the world stores, as under the limit world_bytes.
  // It can change results, and is not saved with the world.
  void set_memory_room(std::uint64_t bytes);
  bool has_agent(AgentId agent) const;
  std::optional<AgentDetails> inspect(AgentId agent) const;
  std::vector<AgentSummary> list() const;  // By id.

  // The agent's whole state as opaque text, for Spawn::brain. Nothing if there is no such agent.
  std::optional<std::string> export_brain(AgentId agent) const;

  const WorldState& state() const { return *state_; }

 private:
  std::unique_ptr<WorldState> state_;
};

}  // namespace brainyard
