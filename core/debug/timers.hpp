// An agent's timers and threat tables, read out of its nodes' memory by the names of their cells.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/debug/readings.hpp"

namespace brainyard::debug {

struct Timer {
  enum class State : std::uint8_t {
    kCounting,
    kDue,      // An Every whose Schedule is held or busy.
    kRunning,  // An Every or a ThinkEvery that runs. Its next wait has begun.
    kFrozen,
    kOver,   // An Every that will not start again.
    kUntil,  // A WaitUntil.
  };

  NodeIndex node = 0;
  State state = State::kCounting;
  // Negative once it is overdue. Nothing if it has no end, or one that is not known.
  std::optional<Micros> left;
  Value per;  // For a Cooldown with `per`.
};

std::string_view word_for(Timer::State state);

// Of the nodes that run, the transitions and Every nodes directly below them, and the waits of Cooldown
// and Throttle nodes that are not over.
std::vector<Timer> timers_of(NodeReader& reader, ChunkRun& run, Row row, const std::vector<bool>& running);

// These two are for an agent at a Cooldown without `per`.
std::optional<Micros> time_since_success(const TreePlan& plan, const Agent& agent);
// Nothing if it faults, or its random numbers are yet to be drawn.
std::optional<Micros> cooldown_length(NodeReader& reader, const Agent& agent);

struct ThreatTable {
  std::string variable;
  Value threats;  // By id.
  Value victim;
  Value taunter;
  Micros taunt_left = 0;
};

// Those that the tree's threat nodes name, and that are in sight.
std::vector<ThreatTable> threat_tables_of(const TreePlan& plan, ChunkRun& run, Row row,
                                          const std::vector<bool>& running);

}  // namespace brainyard::debug
