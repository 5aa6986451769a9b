// What the engine needs from a kind of node. One Behavior serves every agent that runs its node.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/value/ids.hpp"

namespace brainyard {

class Chunk;
class ChunkRun;
class NodeBuilder;
struct FirstValue;
struct Node;
struct OutlineNode;
struct Point;

using Row = std::uint16_t;  // An agent's place in its chunk.
using NodeIndex = std::uint32_t;
using PointIndex = std::uint32_t;
using Next = PointIndex;  // Where an agent goes from a step.

enum class Signal : std::uint8_t {
  kEnter,
  kResume,  // The node suspended in an earlier tick.
  kAbort,   // Its children have been aborted already. The step ends with Agent::aborted().
  kChildSucceeded,
  kChildFailed,
  kChildRunning,  // Only for a node whose children have strands.
  kChildAborted,  // The abort that the node asked for is over.
  kHook,
};

// How a node runs its children. program.hpp explains strands.
enum class Flow : std::uint8_t {
  kJumps,       // Has no state: compiled into jumps between its children, by jump().
  kInline,      // Children run on the node's own strand, and it hears only when they end.
  kOneStrand,   // One child at a time, on a new strand.
  kStrandEach,  // Children side by side.
  kBackground,  // The child runs from a hook, outside the stack, and must not be left running.
};

// Moments at which a background node can ask to run.
enum class Hook : std::uint8_t {
  kTickStart,
  kBeforeRoot,
  kEndedInSuccess,  // Comes before kSucceeded, as kEndedInFailure does before kFailed.
  kSucceeded,
  kEndedInFailure,
  kFailed,
  kInterrupted,
};
constexpr std::size_t kHookCount = 7;

struct Jump {
  enum class To : std::uint8_t {
    kChild,
    kSuccess,
    kFailure,
    kNextSibling,  // Or with none left, the parent's failure.
  };

  static Jump child(std::size_t index) { return {To::kChild, index}; }
  static Jump result(bool success) { return {success ? To::kSuccess : To::kFailure}; }

  To to = To::kFailure;
  std::size_t index = 0;
};

class Behavior {
 public:
  struct Traits {
    Flow flow = Flow::kInline;
    // Entering it again, on the same variables and events, would change nothing and lead the same way; or
    // else it says when it would, by stay_awake() or wake_at(). An agent can sleep while it would meet only
    // such nodes.
    bool repeatable = false;
    bool takes_steps = false;        // It loops, and calls Agent::take_step for each turn.
    bool calls_script = false;       // Which is one step, and may send any number of commands.
    bool reorders_commands = false;  // Calls Agent::move_commands_ahead.
    bool writes_outputs = false;     // If not, the engine unsets the node's outputs when it ends.
    // Its memory means nothing once its children change, so a reload that changes them starts it again.
    bool tied_to_children = false;
    // If a reload takes away its running child, only the child is aborted. The node is then resumed as usual.
    bool outlives_child = false;
    std::uint8_t hooks = 0;  // A bit for each Hook.
  };

  virtual ~Behavior() = default;

  // Moves each row on to exactly one next point. Steps<> does this one agent at a time.
  virtual void run(const Point& point, std::span<const Row> rows, ChunkRun& run) const = 0;
  // Whether it wants kAbort. Its value cells are cleared in any case.
  virtual bool cleans_up() const { return false; }
  // Called once the node's children are built.
  virtual void link(NodeBuilder& /*builder*/) {}

  // Asked when a reload has changed the arguments of a running node. If it can carry on all the same, it
  // returns true, and lists the first values of its new cells.
  virtual bool carries_on_from(const OutlineNode& /*before*/, std::vector<FirstValue>& /*added*/) const {
    return false;
  }
  // Under rules 2: the game has answered a command that a node below this one awaits.
  virtual void note_result(Chunk& /*chunk*/, Row /*row*/, Micros /*arrived*/) const {}

  // For Flow::kJumps.
  virtual Jump first_jump() const { return {}; }
  virtual Jump jump(std::size_t /*child*/, bool /*succeeded*/) const { return {}; }

  Traits traits;
};

}  // namespace brainyard
