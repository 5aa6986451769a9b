// How a debugger sees a world's agents move from point to point. It must change nothing.
#pragma once

#include <span>

#include "core/engine/behavior.hpp"

namespace brainyard {

struct Program;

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
  virtual void took(const Program& /*program*/, const Node& /*transition*/) {}
};

}  // namespace brainyard
