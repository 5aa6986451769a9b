// Everything that a world holds, and the bookkeeping of where its agents are.
#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/engine/agent_index.hpp"
#include "core/engine/chunk_run.hpp"
#include "core/engine/world.hpp"

namespace brainyard {

// A server may have thousands of such worlds, and their ticks mostly wait for memory.
constexpr std::size_t kMostAgentsInASmallWorld = 128;

// The agents of one tree. Only the last chunk is sure not to be empty.
struct TreeAgents {
  std::vector<std::unique_ptr<Chunk>> chunks;
  std::size_t first_with_room = 0;  // No chunk before it has any.
  bool lost_agents = false;
  // It has run in this version, and was not cut short in the last tick. Otherwise its jobs start a few at a
  // time.
  bool proven = false;
  std::vector<QueuedEvent> ignored_events;  // Oldest first. See event_queues.hpp.
};

// Some of a block's ids, found by one job.
struct ColumnSlice {
  struct Run {
    Chunk* chunk;  // Null for an id that no agent has.
    ColumnWrite write;
  };

  alignas(64) std::vector<Run> runs;  // Threads fill neighbouring slices at once.
};

// Some chunks that one thread ticks in order, with one batch of commands.
struct TickJob {
  std::size_t next = 0;  // Into TickInProgress::chunks.
  std::size_t end = 0;
  std::size_t place = 0;              // Among the jobs that begin with the same tree.
  bool held = false;                  // It does not start with the others.
  std::unique_ptr<PausedRun> paused;  // Of the chunk `next`.
  std::vector<std::pair<const Program*, Spending>> spent;
};

// An event to a group or to the world.
struct Broadcast {
  const Group* group = nullptr;  // Null for the world.
  std::string_view name;
  bool skipped = false;
};

// What the parts of one tick hand to each other.
struct TickInProgress {
  const TickInput* input = nullptr;
  TickOutput* output = nullptr;
  std::vector<Slot> slots;  // By input name.
  std::vector<ColumnSlice> slices;
  std::vector<Chunk*> chunks;
  std::vector<TickJob> jobs;
  std::vector<JobOutput> outputs;  // By batch: first that of the changes, then one for each job.
  std::vector<Value> event_names;  // By input name, kept so that the same names need no new strings.
  std::vector<std::uint32_t> order;
  std::vector<Location> overfull;  // Agents whose events are to be trimmed.
  std::vector<Broadcast> broadcasts;
  std::vector<Entities::Key> entity_keys;  // Of one block.
  std::vector<EntityId> changed_entities;
};

struct WorldState : WorldFacts {
  Location add_agent(const Program& program, AgentId id);
  void remove_agent(Location at);  // The caller must then call Chunk::clear_values.
  // Moves an agent to a new row, with fresh node memory. None of its nodes may be running.
  Location change_tree(Location from, const Program& program);
  void drop_empty_chunks();
  void join_group(Location at, std::string_view name);  // The empty name only leaves.
  void add_extra_key(std::string_view key);
  void copy_shared_to_slots();
  Variables::Outcome write_group_variable(Group& group, std::string_view key, const Value& value,
                                          ByteRoom& room);
  // For what is freed outside any job.
  void give_back_bytes(std::uint64_t bytes) { stored_bytes -= static_cast<std::int64_t>(bytes); }
  void wake_changed_groups();
  void wake_readers_of(std::span<const EntityId> changed);

  template <class Visit>
  void for_each_chunk(Visit visit) const {
    for (const auto& tree_agents : trees) {
      for (const auto& chunk : tree_agents.second.chunks) visit(*chunk);
    }
  }
  template <class Visit>
  void for_each_agent(Visit visit) const {
    for_each_chunk([&](Chunk& chunk) {
      chunk.occupied.for_each([&](Row row) { visit(Location{&chunk, row}); });
    });
  }

  std::uint64_t seed = 0;
  CommandId highest_departed_id = 0;
  std::int64_t stored_bytes = 0;  // See world_bytes.hpp.
  std::uint64_t memory_room = kNoLimit;
  std::map<std::string, TreeAgents, std::less<>> trees;  // By tree.
  AgentIndex index;
  std::map<std::string, Group, std::less<>> groups;
  std::shared_ptr<const Library> next_library;
  std::unique_ptr<TickInProgress> progress;  // Between ticks, a small world has none. See World::tick.

 private:
  Location claim_row(const Program& program, AgentId id);
  void free_row(Location at);

  std::vector<Group*> changed_groups_;
  boost::unordered_flat_set<EntityId> changed_ids_;  // Scratch.
};

// One of the game's writes to an agent's own variable.
void perceive(Chunk& chunk, Row row, Slot slot, std::string_view key, const Value& value,
              const Limits& limits, TickReport& report, ByteRoom& room);

TickError unknown_agent(AgentId id, std::string_view field);

// Tells each chunk where its rows lie in one of the input's `columns`.
void plan_columns(WorldState& world, std::uint32_t block, Team* team, TickReport& report);
void prefetch_columns(const WorldState& world, const Chunk& chunk);
void write_columns(const WorldState& world, Chunk& chunk, JobOutput& output);
void deliver_mail(WorldState& world, TickReport& report, ByteRoom& room);

}  // namespace brainyard
