// Agents as bytes. Their memory is stored with the outline of their tree, so the bytes say what they mean
// whatever layout the reader gives that tree.
#pragma once

#include "core/engine/snapshot_bytes.hpp"
#include "core/engine/transfer.hpp"
#include "core/engine/world_state.hpp"

namespace brainyard {

// Format 2 added the pool of large values, ignored events, and what the budgets remember.
constexpr StoredFormat kSnapshotFormat{"BRNYWRLD", "world snapshot", 2};

void write_outline(ByteWriter& out, const Outline& outline);
Outline read_outline(ByteReader& in);

// Agents are their columns, and then their extras.
void write_agent_columns(ByteWriter& out, const WorldFacts& world, const Chunk& chunk,
                         std::span<const Row> rows);
void write_agent_extras(ByteWriter& out, const WorldFacts& world, const Chunk& chunk,
                        std::span<const Row> rows);
void write_agent_extras(ByteWriter& out, const WorldFacts& world, bool awake, const AgentExtras* extras);

// Agents that have been read and checked, and are not yet in any world.
class StoredAgents {
 public:
  StoredAgents(ByteReader& in, const Outline& outline, std::size_t count);

  // The first problem that the limits find with one agent, or nothing.
  std::optional<std::string> check_limits(std::size_t index, const Limits& limits) const;
  // Fills a newly occupied row. Returns the awaited commands whose nodes could not go on, to be cancelled.
  std::vector<CommandId> place(std::size_t index, WorldState& world, Location at, const Transfer& transfer,
                               ClockShift shift);
  // Puts an agent back to sleep, if it was asleep.
  void restore_sleep(std::size_t index, Location at) const;

 private:
  struct StoredRequest {
    CommandId id;
    NodeIndex node;
    PendingCommand::Status status;
    Value values;
    std::string_view action;
    std::vector<std::pair<std::string_view, Value>> arguments;
  };
  struct StoredExtras {
    AgentExtras settings;  // With the events and the unslotted variables.
    std::string_view group;
    std::vector<StoredRequest> requests;
  };
  struct StoredColumn {
    std::string_view key;  // For a variable.
    std::uint32_t cell;
    std::optional<Slot> slot;  // Of the key, once it has been looked up.
    std::vector<Value> values;
  };

  static std::unique_ptr<StoredExtras> read_extras(ByteReader& in, const Outline& outline);
  std::vector<CommandId> drop_changed_nodes(std::size_t index, const Transfer& transfer);
  void place_cells(std::size_t index, Location at, const Transfer& transfer, ClockShift shift);
  void place_extras(StoredExtras& stored, WorldState& world, Location at, const Transfer& transfer,
                    ClockShift shift);

  WordColumns words_;
  std::vector<bool> asleep_;
  std::vector<StoredColumn> cells_;
  std::vector<StoredColumn> vars_;
  std::vector<std::unique_ptr<StoredExtras>> extras_;
};

}  // namespace brainyard
