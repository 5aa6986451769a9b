// The requests that play the client's bulk calls.
#pragma once

#include <optional>

#include "words.hpp"

namespace driver {

// Gives what follows "ok", or nothing if the verb is none of them.
std::optional<std::string> obey_bulk(const std::string& verb, Words& in, brainyard::game::World& world);

std::string play_hunt(brainyard::game::World& world, std::uint64_t agents, std::uint64_t ticks);

}  // namespace driver
