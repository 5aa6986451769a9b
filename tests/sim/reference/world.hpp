// A plain interpreter of brainyard's rules, to check the engine against. It compiles no tree, lets no agent
// sleep, and shares only values, expressions and the random stream with the engine.
#pragma once

#include <functional>
#include <set>

#include "core/expr/expression.hpp"
#include "core/limits.hpp"
#include "tests/sim/reference/agent.hpp"
#include "tests/sim/reference/space.hpp"

namespace brainyard::reference {

struct Formula {
  Expression expression;
  std::vector<std::string> keys;  // By variable handle.
};

struct GroupWrite {
  std::string group;
  std::string key;
  Value value;
  bool adds = false;
};

// Null unsets.
void assign(Variables& variables, const std::string& key, const Value& value);

struct World {
  TreeFiles files;
  std::uint64_t seed = 0;
  Limits limits;
  int rules = 1;
  Space space;

  TickNumber tick_number = 0;
  Micros time = 0;
  std::map<AgentId, Agent> agents;
  CommandId highest_departed_command = 0;
  Variables shared;
  std::map<EntityId, Variables> entities;
  std::map<std::string, Variables> groups;
  // Both by sender. The events are in the form of a request's.
  std::multimap<AgentId, GroupWrite> group_writes;
  std::multimap<AgentId, Value> events_in_flight;

  std::map<std::string, Formula, std::less<>> formulas;
  std::set<const Kind*> kinds_run;
  // Hears of each node as it is entered, with no status, and as it ends.
  std::function<void(const Agent&, const Node&, std::optional<Status>)> witness;
  // Hears of each value that a node reads, by the name that the debugger gives it.
  std::function<void(const Agent&, const Node&, std::string_view, const Value&)> read_witness;

  // Takes a tick's changes in their wire form, and gives what test::outcome_by_agent() would.
  std::map<AgentId, std::string> tick(const Value& changes);

  // What `inspect` calls `vars` and `running`.
  Value variables_of(AgentId agent) const;
  Value running_nodes_of(AgentId agent) const;

  const Formula& formula(std::string_view text);
};

}  // namespace brainyard::reference
