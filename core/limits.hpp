// Every limit that the engine and its loader enforce, with its default and its reason.
#pragma once

#include <cstdint>

namespace brainyard {

struct Limits {
  // Loading: these bound the time and memory that one version can take.
  std::uint64_t file_bytes = 16 << 20;
  std::uint64_t tree_levels = 200;   // Counted across subtree files.
  std::uint64_t tree_nodes = 65535;  // After subtrees are put in place.

  // One agent: these keep a broken brain from hurting its neighbours.
  std::uint64_t agent_steps = 100000;  // Loop turns and Lua calls in one tick.
  std::uint64_t agent_commands = 1024;
  std::uint64_t agent_events = 256;
  std::uint64_t blackboard_bytes = 1 << 20;
  std::uint64_t value_depth = 32;  // Values are walked recursively.

  // One world: what its agents share.
  std::uint64_t shared_bytes = 64 << 20;  // Its shared variables, and each group's.
  std::uint64_t entities = 4000000;       // Each holds as much as a blackboard.

  // Lua.
  std::uint64_t script_steps = 1000000;    // Loop turns, calls and metered library work in one call.
  std::uint64_t script_bytes = 256 << 20;  // For each VM.

  // One tick of one world: a fault in every agent must flood neither the reply nor the log.
  std::uint64_t reply_errors = 100;
  std::uint64_t tick_log_lines = 100;
};

}  // namespace brainyard
