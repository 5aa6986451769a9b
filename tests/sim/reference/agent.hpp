// An agent of the reference interpreter: it walks its tree from the root, recursively, on every tick.
#pragma once

#include <deque>
#include <memory>

#include "tests/sim/reference/node.hpp"

namespace brainyard::reference {

struct World;

// Fails the node that throws it.
struct Fault {
  std::string_view code = "script_error";
};

// Unwinds the whole agent.
struct BudgetSpent {};

struct Event {
  std::string name;
  Value data;
  Micros time = 0;
  EventMark number = 0;
  bool heard = false;  // By a Listen, in the tick in hand.
};

struct Answer {
  bool success = false;
  Value values;
  Micros arrived = 0;
};

struct Agent {
  World& world;
  AgentId id = 0;
  std::uint64_t random_state = 0;
  CommandId last_command = 0;

  std::string group;
  std::uint64_t every = 1;
  bool enabled = true;
  std::optional<Micros> paused_since;
  Micros paused_for = 0;  // In all, before that.

  std::string tree;
  std::unique_ptr<Node> root;
  std::vector<Node*> background;                           // Every Listen and Delay, in tree order.
  std::map<std::string, std::optional<Micros>> cooldowns;  // The last success under each key.
  std::map<std::string, Draw> cooldown_draws;
  std::optional<std::pair<std::uint64_t, Micros>> taunt;  // By whom, and until when.
  Variables variables;
  std::deque<Event> events;
  EventMark next_event = 0;
  EventMark first_unseen = 0;  // The first to arrive since its previous tick.
  std::map<CommandId, std::optional<Answer>> awaited;

  // Of the tick in hand.
  std::vector<std::string> commands;
  std::vector<std::string_view> errors;
  std::uint64_t sends = 0;  // Commands and events.
  std::uint64_t steps = 0;
  bool over_budget = false;
  bool restarting = false;

  // The time that its timers go by.
  Micros now() const;
  void set_paused(bool paused);
  // Whether a node of the tree removes such events from the queue.
  bool takes(std::string_view event) const;
  bool can_notice(const std::string& event) const;

  void adopt_tree(const std::string& name);
  void tick();
  // Aborts whatever is running, at the game's request.
  void interrupt();

  Status run(Node& node);
  // Gives a node its first step and no more.
  Status run_once(Node& node);
  void abort(Node& node);
  // Aborts a node, and lists what that sends at `position` among this tick's commands.
  void abort_listing_at(Node& node, std::size_t position);
  void take_step();
  void count_send();

  // `from` decides which scopes are in sight.
  const Value& read(const Node& from, std::string_view key) const;
  void write(Node& from, const std::string& key, const Value& value);
  Value evaluate(const Node& from, std::string_view text);
  double random();

  void send(std::string_view action, const Value& args, CommandId command = 0);
  CommandId request(std::string_view action, const Value& args);
  void cancel(CommandId& command);

  void receive(const std::string& name, const Value& data);
  // The oldest event of that name which arrived at or after `mark`, or events.end().
  std::deque<Event>::iterator find_event(std::string_view name, EventMark mark);

 private:
  void drop_an_event();
  void finish_restart();
  void reset_budgets();
  void announce_interruption();
  void leave(Node& node);
};

}  // namespace brainyard::reference
