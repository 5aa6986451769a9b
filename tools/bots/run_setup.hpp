// What all the threads of a run share.
#pragma once

#include "tools/bots/net/destination.hpp"
#include "tools/bots/plan.hpp"

namespace brainyard::swarm {

struct RunSetup {
  Plan plan;
  GameUrl target;
  TlsContext tls;
  std::vector<std::uint32_t> cast;
  std::vector<Value> accounts;  // One for each bot, or none.
  std::uint64_t first_bot = 1;
  std::size_t bot_threads = 1;
};

}  // namespace brainyard::swarm
