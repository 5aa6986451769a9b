// One agent's searches of the space around it, for expressions, nodes and scripts.
#pragma once

#include <optional>
#include <vector>

#include "core/engine/agent.hpp"
#include "core/value/point.hpp"

namespace brainyard {

// `own` is the value of its position variable. An entity of its id wins if agents are things.
std::optional<Position3> position_of(const Agent& agent, const Value& own);

// Adds the things within the radius, but for the agent itself, in no fixed order. It charges the agent for
// each, and gives false if that has spent its budget.
bool find_things(const Agent& agent, const Position3& centre, double radius, std::vector<NearThing>& found);

// The same for the nearest that passes. It looks in widening circles, and charges only for the things that
// are no farther than the answer, which does not depend on how wide the circles were.
bool find_nearest_thing(const Agent& agent, const Position3& centre, double radius, NearFilter& filter,
                        std::optional<NearThing>& nearest);

// The ids in its group, or else only its own. It charges the agent for each.
Value members_of(const Agent& agent);

}  // namespace brainyard
