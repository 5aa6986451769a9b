// A compiled tree, shared by every agent that runs it.
//
// Points. Most runtimes walk the tree once for each agent. This one runs one node for all the agents that
// have reached it, and then the next node. A point is one thing that can happen to one node: it is entered,
// it is resumed, one of its children has succeeded, and so on (see Signal). Each point has a queue of agents.
// Running a point calls the node's Behavior once, which moves each agent of the queue on to one other point.
// A tick puts every awake agent in a queue, and runs the lowest point that has any until all are empty.
// Points are numbered in the order in which agents mostly pass them, so a queue has filled before its turn
// comes.
//
// A node that remembers nothing, such as Sequence or Selector, has no points. It only decides where its
// children's results lead: in Sequence[a, b], the on_success of `a` is the enter of `b`. The engine adds a
// few points of its own, at which an agent's tick ends (see control_points.hpp).
//
// Strands. An agent keeps no stack of running nodes. If `b` above is running, so are all its ancestors, and
// the tree says which those are. So it is enough to remember `b`, in one word that is called a cursor. The
// next tick puts the agent straight into the queue that resumes `b`, and its ancestors cost nothing.
//
// That will not do for a node that must act before its running child does, as Guard must check its condition,
// nor for one with several running children, like Parallel. Such a node gives its child, or each child, a
// cursor of its own. The nodes that share a cursor are a strand. The outer strand's cursor then names the
// Guard, so a tick resumes the Guard, and the Guard sends the agent on to where the inner cursor points. When
// the child waits again, the Guard hears kChildRunning and waits too. An abort follows the cursors down to
// the deepest running node, and works back up from there.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/engine/behavior.hpp"
#include "core/value/name_table.hpp"
#include "core/value/value.hpp"

namespace brainyard {

using Slot = std::uint32_t;  // A blackboard key's number within a version.
constexpr Slot kNoSlot = UINT32_MAX;
constexpr PointIndex kNoPoint = UINT32_MAX;
constexpr std::uint32_t kNoScope = UINT32_MAX;

// Node memory. A word is a raw 64-bit integer. Most are needed only while their node runs ("passing"), and
// are shared with nodes that cannot run at the same time, so they may hold anything when the node is entered.
// Words that outlast a run ("lasting") have negative indexes, and are never shared.
struct WordCell {
  std::int32_t index = 0;
};
struct ValueCell {
  std::uint32_t index = 0;
};

struct FirstValue {
  ValueCell cell;
  Value value;
};

// The initial value of a lasting time or tick: it has never happened.
constexpr std::int64_t kNotYet = INT64_MIN;

// The engine's own words.
constexpr WordCell kRootCursor{0};
constexpr WordCell kWakeTime{1};
constexpr WordCell kRandomStream{2};
constexpr WordCell kLastCommandId{3};
constexpr std::int32_t kEngineWords = 4;

// What a cell's number means, so that it can be carried to another version or another world's clock.
enum class Unit : std::uint8_t {
  kPlain,
  // In these two, a lasting word's initial value, unless it is 0, means "none" and is never shifted.
  kTime,  // In a value cell: the first item of each list in a list.
  kTick,
  kChild,  // A child's index; negative for none.
};

struct CellInfo {
  std::string name;
  Unit unit = Unit::kPlain;
  bool lasting = false;  // Outlives the node's run.
  bool holds_value = false;
  std::int32_t index = 0;
  std::int64_t initial = 0;  // For a lasting word.
};

// A strand's cursor: positive while it runs, else one of these.
namespace cursor {
constexpr std::int64_t kIdle = 0;
constexpr std::int64_t kSucceeded = -1;
constexpr std::int64_t kFailed = -2;
constexpr std::int64_t kAbortAsked = -3;

constexpr std::int64_t resuming(NodeIndex node) { return 2 * std::int64_t{node} + 2; }
// After a reload: the node's ancestors are running, and it is yet to be entered.
constexpr std::int64_t restarting(NodeIndex node) { return resuming(node) + 1; }
constexpr NodeIndex node_of(std::int64_t cursor) { return static_cast<NodeIndex>(cursor / 2 - 1); }
constexpr bool is_restart(std::int64_t cursor) { return cursor % 2 == 1; }
}  // namespace cursor

// A name, resolved as far as it can be from one place in a tree.
struct Variable {
  enum class Place : std::uint8_t {
    kUnused,  // Reads as null, and takes no write.
    kAgent,
    kLocal,
    kGroup,
    kSearched,  // Under a scope to which scripts can add keys.
  };

  bool used() const { return place != Place::kUnused; }

  Place place = Place::kUnused;
  Slot slot = kNoSlot;
  std::uint32_t index = 0;  // kLocal: a value cell. kSearched: the innermost scope.
};

struct Scope {
  struct Local {
    Slot slot;
    ValueCell cell;
  };

  std::uint32_t parent = kNoScope;
  std::vector<Local> locals;
  std::optional<ValueCell> added;  // A map of the keys that scripts added.
};

// What every step reads comes first, in two cache lines.
struct alignas(64) Node {
  bool has_strands() const { return flow >= Flow::kOneStrand; }
  bool contains(NodeIndex other) const { return other >= index && other < end; }

  PointIndex enter = kNoPoint;
  PointIndex abort = kNoPoint;
  PointIndex on_success = kNoPoint;
  PointIndex on_failure = kNoPoint;
  PointIndex on_running = kNoPoint;
  PointIndex on_aborted = kNoPoint;  // Only where the parent has strands.
  WordCell strand;
  NodeIndex index = 0;  // Depth first.
  std::uint32_t scope = kNoScope;
  Flow flow = Flow::kInline;
  std::vector<ValueCell> passing_values;  // Cleared when it ends or is aborted.
  std::vector<const Node*> children;
  std::vector<Variable> outputs;
  std::vector<Variable> inputs;

  NodeIndex end = 0;  // Past its last descendant.
  std::uint32_t place = 0;
  const Node* parent = nullptr;
  std::array<PointIndex, kHookCount> after_hook{};
  std::unique_ptr<Behavior> behavior;
  std::vector<CellInfo> cells;
  std::string name;
  Value id;
  std::string uuid;
  bool debug = false;
  std::uint64_t kind_hash = 0;     // Of its name and kind.
  std::uint64_t own_hash = 0;      // With its arguments, inputs and outputs.
  std::uint64_t subtree_hash = 0;  // With all its descendants'.
};

// One child for each of the node's strands.
inline std::span<const Node* const> strand_heads(const Node& node) {
  const std::span<const Node* const> children = node.children;
  if (node.flow == Flow::kStrandEach) return children;
  return children.first(node.has_strands() && !children.empty());
}

// A place where agents queue: one signal to one node.
struct Point {
  const Behavior* behavior = nullptr;
  const Node* node = nullptr;
  Signal signal = Signal::kEnter;
  std::uint32_t child = 0;   // Or for kHook, the Hook.
  bool rouses = false;       // Keeps the agent awake: entering the node again next tick would matter.
  bool has_strands = false;  // A signal to a node whose children have strands.
};

// Some event names, or all.
struct EventNames {
  bool has(std::string_view name) const { return all || names.find(name).has_value(); }

  NameTable names;
  bool all = false;
};

struct Program {
  const Node& root() const { return nodes.front(); }
  bool watches(Slot slot) const { return slot < watched.size() && watched[slot]; }
  // Whether any node, expression or script of the tree could notice such an event.
  bool can_take(std::string_view event) const { return events_taken.has(event) || events_read.has(event); }

  std::string name;
  std::vector<Node> nodes;  // The tree, then any background nodes that scripts add to every tree.
  std::vector<Point> points;
  std::vector<PointIndex> cursor_points;  // Where each cursor resumes; for kIdle, the start of the tree.
  PointIndex tick_start = kNoPoint;       // Only with hooks; without, agents start at their cursors.
  PointIndex finished = kNoPoint;         // The agent starts afresh next tick.
  PointIndex interrupted = kNoPoint;
  PointIndex stopped = kNoPoint;  // After an abort.
  // The repeatable nodes that a fresh start meets first. An agent that finishes after only these can sleep.
  std::vector<PointIndex> opening_tests;

  std::vector<Variable> variables;  // By VariableHandle.
  std::vector<Scope> scopes;
  std::vector<CellInfo> shared_cells;  // Lasting, and named by key, not by node.
  std::int32_t lasting_words = 0;
  std::int32_t passing_words = kEngineWords;
  std::uint32_t value_cells = 0;
  std::vector<std::int64_t> initial_words;  // The lasting ones, from index -1 down.

  // A change to one of these wakes a sleeping agent.
  std::vector<std::uint8_t> watched;  // By slot.
  bool watches_entities = false;
  bool watches_group = false;
  bool watches_space = false;  // Only within the radius of an agent's last searches.
  bool watches_members = false;

  int rules = 1;
  std::optional<WordCell>
      restart_asked;                  // If the tree has a Restart: set until the abort that it began is over.
  std::optional<WordCell> paused_at;  // Under rules 2: since when the agent's timers have stood still.
  EventNames events_taken;            // By a node or script that removes them from the queue.
  EventNames events_read;             // By a Listen, an expression, or a task that waits.

  // Whether an agent could pass these limits.
  bool counts_steps = false;
  bool counts_commands = false;
  bool reorders_commands = false;

  // The cache lines that its steps read. Asking for all at once beats missing each in turn.
  std::vector<const void*> hot_lines;
};

}  // namespace brainyard
