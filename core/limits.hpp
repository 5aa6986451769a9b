// Every limit that the engine and its loader enforce. A row of the table is all that a new one needs: its
// member of Limits, its flag (--max-file-bytes), its place in recordings and its name for embedding follow.
#pragma once

#include <cstdint>
#include <string_view>

namespace brainyard {

// Never reached, and small enough that sums of a few do not overflow.
constexpr std::uint64_t kNoLimit = 1ULL << 60;

// LIMIT(name, default, least, most, help), under the reason for it. A name that ends in _bytes is a size.
// clang-format off
#define BRAINYARD_LIMITS(LIMIT)                                                                             \
  /* These bound the time and memory that loading one version can take. Trees are walked recursively. */    \
  LIMIT(file_bytes, 16 << 20, 1, 1 << 30, "The size of one tree or script file")                            \
  LIMIT(tree_levels, 200, 1, 1000, "A tree's depth, across subtrees")                                       \
  LIMIT(tree_nodes, 65535, 1, 1 << 24, "A tree's nodes, with subtrees in place")                            \
  /* These keep one broken brain from hurting its neighbours. */                                            \
  LIMIT(agent_steps, 100000, 1, INT32_MAX, "One agent's loop turns and Lua calls in a tick")                \
  LIMIT(agent_commands, 1024, 1, INT32_MAX, "One agent's commands in a tick")                               \
  LIMIT(agent_events, 256, 1, INT32_MAX, "One agent's queued events")                                       \
  LIMIT(blackboard_bytes, 1 << 20, 1, INT32_MAX, "One agent's blackboard")                                  \
  /* These bound a tick's time. A unit of work is one Lua step: core/engine/budget.hpp prices the rest. */  \
  LIMIT(agent_work, 10000000, 1, kNoLimit, "One agent's work in a tick, in Lua steps")                      \
  LIMIT(world_work, 400000000, 1, kNoLimit, "One world's work in a tick, in Lua steps")                     \
  LIMIT(runaway_agents, 8, 1, kNoLimit, "The agents that run away before their tree's tick is cut short")   \
  /* This bounds a world's memory. It leaves a kilobyte for each of four million agents. */                 \
  LIMIT(world_bytes, 4ULL << 30, 1, kNoLimit, "What one world stores")                                      \
  /* These bound what a world's agents share. Each entity may hold as much as a blackboard. */              \
  LIMIT(shared_bytes, 64 << 20, 1, 1ULL << 40, "One world's shared variables, and each group's")            \
  LIMIT(entities, 4000000, 1, INT32_MAX, "One world's entities")                                            \
  /* Values are walked recursively, so a deep one could overflow the stack. */                              \
  LIMIT(value_depth, 32, 1, 200, "The nesting of one value")                                                \
  /* These stop a script that loops for ever or eats memory. */                                             \
  LIMIT(script_steps, 1000000, 1, INT32_MAX, "Loop turns, calls and library work in one Lua call")          \
  LIMIT(script_bytes, 256 << 20, 1 << 20, 1ULL << 40, "The memory of each Lua VM")                          \
  /* A fault in every agent must flood neither the reply nor the log. */                                    \
  LIMIT(reply_errors, 100, 1, INT32_MAX, "The errors listed in one reply")                                  \
  LIMIT(tick_log_lines, 100, 0, INT32_MAX, "The lines that one tick may log")
// clang-format on

struct Limits {
#define BRAINYARD_LIMIT_MEMBER(name, initial, least, most, help) std::uint64_t name = (initial);
  BRAINYARD_LIMITS(BRAINYARD_LIMIT_MEMBER)
#undef BRAINYARD_LIMIT_MEMBER
};

struct LimitInfo {
  std::string_view name;
  std::uint64_t Limits::*member;
  std::uint64_t least;
  std::uint64_t most;
  std::string_view help;
};

inline constexpr LimitInfo kLimitTable[] = {
#define BRAINYARD_LIMIT_INFO(name, initial, least, most, help) \
  {#name, &Limits::name, (least), (most), (help)},
    BRAINYARD_LIMITS(BRAINYARD_LIMIT_INFO)
#undef BRAINYARD_LIMIT_INFO
};

}  // namespace brainyard
