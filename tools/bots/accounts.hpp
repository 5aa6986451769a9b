// The bots' accounts, from a CSV file whose first row names its columns.
#pragma once

#include <string>
#include <vector>

#include "core/value/value.hpp"

namespace brainyard::swarm {

// A map of text for each of `bots` bots. Bot N has the Nth account, so swarms with different --first-bot can
// share a file. Throws, with the line, if the file will not do or is too short.
std::vector<Value> read_accounts(const std::string& file, std::uint64_t first_bot, std::uint64_t bots);

}  // namespace brainyard::swarm
