// Reads the `expect` fields of a scenario's step.
#pragma once

#include "core/load/strict_fields.hpp"
#include "server/scenario/scenario.hpp"

namespace brainyard::scenario {

// `agent` is the one that the step's short forms concern. Throws FieldError.
void read_expectations(const StrictFields& fields, const Json& json, AgentId agent, Step& step);

// The key of a member of an object whose keys are ids.
std::uint64_t id_in_key(const StrictFields& fields, const Json& member);

}  // namespace brainyard::scenario
