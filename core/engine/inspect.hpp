// Reads an agent's state out of its chunk, between ticks.
#pragma once

#include "core/engine/chunk.hpp"
#include "core/engine/world.hpp"
#include "core/engine/world_facts.hpp"

namespace brainyard {

// The blackboard, as a map.
Value own_variables(const WorldFacts& world, const Chunk& chunk, Row row);

// Whether own_variables() would give this map, without making one.
bool has_variables(const WorldFacts& world, const Chunk& chunk, Row row, const Value& map);

// Root first, then depth first.
std::vector<const Node*> running_nodes(const Chunk& chunk, Row row);

const std::string& text_of(const NameTable& words, const PendingCommand& request, Word word);
Value arguments_of(const NameTable& words, const PendingCommand& request);

AgentSummary summarise_agent(const WorldFacts& world, const Chunk& chunk, Row row);
// All but `vars` and `running`.
AgentDetails describe_settings(const WorldFacts& world, const Chunk& chunk, Row row);
AgentDetails describe_agent(const WorldFacts& world, const Chunk& chunk, Row row);

}  // namespace brainyard
