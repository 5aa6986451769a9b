// Agents' queues of events, and what goes in them.
//
// Under rules 1 an event is queued even if the agent's tree can never take it. It then does nothing but push
// older events out, until a reload or another tree finds a use for it. A world's events of that kind are
// "ignored": each is kept once for the whole tree, and wakes nobody. An agent's queue is its own events,
// merged with some of the newest ignored ones.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "core/engine/world_state.hpp"

namespace brainyard {

// The whole queue, oldest first.
std::vector<QueuedEvent> events_of(const WorldState& world, Location at);
// Makes the ignored events in an agent's queue its own.
void take_in_ignored_events(WorldState& world, Location at);
// After a reload: does that for all the tree's agents, if it must no longer ignore them.
void review_ignored_events(WorldState& world, TreeAgents& tree);

// Queues one set of events. The result is that of queueing each in turn, but full queues are trimmed only
// once, and an event to many agents is skipped if those that follow would push it out of every queue.
class EventDelivery {
 public:
  EventDelivery(WorldState& world, TickReport& report, ByteRoom& room);

  // First announce each event that goes to a group, or for null to the world. The name must outlast this.
  void expect(const Group* group, std::string_view name);
  // Then send all of them, in order. False if the world had no room, for some receiver or all.
  bool send(Location at, QueuedEvent&& event);
  // The game's, just before the agents run. It may go into their chunks' NewEvents.
  bool send_now(Location at, const Value& name, const Value& data);
  bool send(const Group* group, QueuedEvent event);
  void finish();

 private:
  void choose_what_to_skip();
  std::size_t count_takers(const Group* group, std::string_view name) const;
  bool takes(const Program& program, std::string_view name) const;
  bool is_taken(const Program& program, const Value& name);
  bool send_to_tree(TreeAgents& tree, QueuedEvent event);
  bool push(Location at, QueuedEvent&& event);
  void trim(Location at);
  void trim_commonest(std::vector<QueuedEvent>& queue);
  void trim_tree(TreeAgents& tree);

  WorldState& world_;
  TickReport& report_;
  ByteRoom& room_;
  const std::size_t most_;
  const bool rules_2_;
  std::size_t next_broadcast_ = 0;
  std::vector<TreeAgents*> ignoring_;
  // Games send many of one event to agents of one tree, so its name is looked up once for them all.
  const Program* last_program_ = nullptr;
  Value last_name_;
  bool last_was_taken_ = false;
};

}  // namespace brainyard
