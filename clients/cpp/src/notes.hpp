// What the game has said since the last tick. Every call checks all that it is given before it notes any.
#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <map>

#include "clients/cpp/src/pending_rows.hpp"
#include "clients/cpp/src/table.hpp"

namespace brainyard::game {

class Notes {
 public:
  explicit Notes(std::size_t max_events) : max_events_(max_events) {}

  void spawn(AgentId agent, protobuf::SpawnField source, std::string_view text, const Spawn& details);
  // False if the server has never heard of this agent.
  bool despawn(AgentId agent);
  void control(AgentId agent, const Control& change);
  void forget(EntityId id);
  void result(AgentId agent, CommandId id, bool success, const std::vector<Value>& values);
  bool emit(std::optional<AgentId> agent, std::optional<std::string_view> group, std::string_view name,
            const Value& data);

  // `field` is kColumns or kEntities.
  void set_many(protobuf::ChangesField field, bulk::Ids ids, std::span<const bulk::Column> columns);
  void result_many(bulk::Ids agent_ids, bulk::Ids ids, const bulk::AnyArray& successes,
                   std::span<const bulk::Column> values);
  bool emit_many(std::string_view name, bulk::Ids agent_ids, std::span<const bulk::Column> data);

  // The notes are then empty.
  TickChanges take();

  Table agents;
  Table entities;
  Table shared;

 private:
  // A spawn, result or event, already encoded. One of size 0 stands for the next of item_blocks_.
  struct Item {
    protobuf::ChangesField field;
    std::optional<AgentId> agent;
    std::size_t size;
  };

  // A set that keeps the order of its ids.
  struct IdList {
    void add(std::uint64_t id);
    void take(std::string& out, protobuf::Tag field);

    boost::unordered_flat_set<std::uint64_t> members;
    std::string packed;
  };

  template <class Write>
  void add_item(protobuf::ChangesField field, std::optional<AgentId> agent, Write write);
  void add_item_block(Block block);
  void name_columns(Block& block);
  void drop_void_items();
  void take_blocks(std::vector<Block>& out);
  void write_control(AgentId agent, const Control& change);

  std::size_t max_events_;
  std::size_t events_ = 0;
  std::uint64_t ticks_ = 0;
  TickNames names_;
  IdList despawned_;
  IdList forgotten_;
  boost::unordered_flat_set<AgentId> newcomers_;  // Spawned in these notes, and not known before.

  std::vector<Item> items_;
  std::string fields_;
  std::vector<Block> item_blocks_;
  std::size_t item_block_rows_ = 0;
  PendingRows agent_rows_;
  PendingRows entity_rows_;
  boost::unordered_flat_map<AgentId, std::size_t> void_before_;  // Its items before this index are void.

  std::map<std::uint64_t, std::pair<AgentId, Control>> controls_;  // In the order given.
  boost::unordered_flat_map<AgentId, std::uint64_t> control_places_;
  std::uint64_t next_control_place_ = 0;
};

}  // namespace brainyard::game
