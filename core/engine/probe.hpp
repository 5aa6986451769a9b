// How a debugger sees a world's agents move from point to point. It must change nothing.
#pragma once

#include <span>

#include "core/engine/behavior.hpp"

namespace brainyard {

class Agent;
class Environment;
class Expression;
class Value;

// Hears what nodes read. A ChunkProbe sets it as ChunkRun::listener for a step. Code that evaluates an
// expression for a whole queue must then do so through Agent instead, one agent at a time.
class ReadListener {
 public:
  // Stands in for Expression::evaluate, which it must call once.
  virtual bool evaluate(const Agent& agent, const Expression& expression, Environment& environment,
                        Value& result) = 0;
  // A Pick has chosen these of its candidates.
  virtual void picked(const Agent& agent, std::span<const Value> chosen) = 0;

 protected:
  ~ReadListener() = default;
};

// Follows one pass over one chunk.
class ChunkProbe {
 public:
  // Stands in for the point's Behavior, which it must run once, on these rows.
  virtual void run(PointIndex point, std::span<const Row> rows) = 0;
  virtual void end() = 0;

 protected:
  ~ChunkProbe() = default;
};

class WorldProbe {
 public:
  virtual ~WorldProbe() = default;

  // Called by all of a tick's threads at once. Null leaves the pass alone.
  virtual ChunkProbe* begin(ChunkRun& run) = 0;
  // A machine has taken this Transition. Transitions have no points, so a ChunkProbe cannot see that.
  virtual void took(const Agent& /*at_transition*/) {}
};

}  // namespace brainyard
