// Applies a tick's input to a world, before any agent runs.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/engine/world_state.hpp"

namespace brainyard {

class Changes {
 public:
  Changes(WorldState& world, WorkspaceState& workspace);

  // Comes before a reload, so that the reload's aborts send no commands for agents that are gone.
  void despawn();
  // Everything else, in the order of TickInput's members.
  void apply(Team* team);

 private:
  // change_agents.cpp
  void spawn(const Spawn& item);
  void control(const Control& item);
  const Program* find_tree(InputName name, AgentId agent);
  void answer(Location at, const CommandResult& item);

  // change_variables.cpp
  void find_slots();
  void share();
  void update_entities();
  bool update_entity(const ColumnBlock& block, std::span<const Entities::Key> keys, std::size_t index);
  void set_all(Location at, AssignmentRange vars);
  void set(Location at, InputName name, const Value& value);
  void set_group_columns(const ColumnBlock& block);

  // send_events.cpp
  void send_events();

  void error(ErrorCode code, std::optional<AgentId> agent, std::string message) {
    add_error(output_.report, limits_, {code, agent, std::move(message)});
  }

  Location locate(AgentId id, std::string_view field) {
    const Location at = world_.index.find(id);
    if (!at) add_error(output_.report, limits_, unknown_agent(id, field));
    return at;
  }

  static const AgentExtras* extras_of(Location at) { return at ? at.chunk->find_extras(at.row) : nullptr; }

  static AgentId id_of(AgentId id) { return id; }
  template <class Item>
  static AgentId id_of(const Item& item) {
    return item.agent;
  }

  // Looks agents up several at a time, so that the cache misses overlap. `visit` may despawn.
  template <class Item, class Visit>
  void for_each_located(const std::vector<Item>& items, std::string_view field, Visit visit) {
    if (items.empty()) return;
    std::array<Location, AgentIndex::kLookUpsTogether> found;
    for (std::size_t first = 0; first < items.size(); first += found.size()) {
      const std::size_t count = std::min(found.size(), items.size() - first);
      for (std::size_t at = 0; at < count; ++at) found[at] = world_.index.find(id_of(items[first + at]));
      if constexpr (std::is_same_v<Item, CommandResult>) {
        for (const Location at : std::span(found).first(count)) {
          if (const AgentExtras* extras = extras_of(at)) __builtin_prefetch(extras->requests.data());
        }
      }
      for (std::size_t at = 0; at < count; ++at) {
        const bool present = found[at] && found[at].chunk->occupied.has(found[at].row);
        if (present || locate(id_of(items[first + at]), field)) visit(found[at], items[first + at]);
      }
    }
  }

  WorldState& world_;
  WorkspaceState& workspace_;
  const TickInput& input_;
  const Limits& limits_;
  CommandBatch& batch_;
  JobOutput& output_;
};

}  // namespace brainyard
