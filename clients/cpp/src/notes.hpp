// What the game has said since the last tick. Every call checks all that it is given before it notes any.
#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <map>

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

  // A Changes message. The notes are then empty.
  std::string take();

  Table agents;
  Table entities;
  Table shared;

 private:
  // A spawn, result or event, already encoded.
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
  void drop_void_items();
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
  boost::unordered_flat_map<AgentId, std::size_t> void_before_;  // Its items before this index are void.

  std::map<std::uint64_t, std::pair<AgentId, Control>> controls_;  // In the order given.
  boost::unordered_flat_map<AgentId, std::uint64_t> control_places_;
  std::uint64_t next_control_place_ = 0;
};

}  // namespace brainyard::game
