// The reference's space, which has no index: a search measures the distance to every thing.
#pragma once

#include "core/expr/expression.hpp"
#include "tests/sim/reference/agent.hpp"

namespace brainyard::reference {

struct Space {
  std::string_view position_key() const {
    return declared.is_null() ? "pos" : declared.field("position").as_string();
  }
  bool has_agents() const { return !declared.field("agents").is_null(); }
  // Copies what others may see of each agent.
  void look_at_agents(const World& world);

  Value declared;  // As in the game file.
  std::map<AgentId, Variables> agents = {};
};

const Value& thing_fact(const World& world, std::uint64_t id, std::string_view key);
// `variable` is the value of its position variable.
const Value& own_position(const Agent& agent, const Value& variable);
// Nothing unless both are finite points.
std::optional<double> distance_between(const Value& a, const Value& b);
void add_things_near(const Agent& agent, const Value& centre, double radius, std::vector<NearThing>& found);
Value group_members(const Agent& agent);

}  // namespace brainyard::reference
