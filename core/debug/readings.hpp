// What a node would read if it ran now. Looking draws no number and reports no fault.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/debug/evaluation.hpp"
#include "core/debug/tree_plan.hpp"

namespace brainyard::debug {

// Lets Agent read a chunk between ticks. Each call ends the use of the run before.
class Bystander {
 public:
  ChunkRun& beside(const WorldFacts& world, Chunk& chunk) {
    output_.mail.searches.clear();
    return run_.emplace(world, chunk, *workspace_, batch_, output_);
  }

 private:
  std::unique_ptr<WorkspaceState> workspace_ = std::make_unique<WorkspaceState>();
  CommandBatch batch_;
  JobOutput output_;
  std::optional<ChunkRun> run_;
};

// An expression that finds its variables by name, so that it suits any node of any tree.
class Question {
 public:
  // `game` may be null.
  static std::optional<Question> compile(std::string_view text, const GameFile* game, std::string& error);

  // Nothing if it faults or rests on chance; the agent's workspace then has the cause in `fault`. Adds what
  // it read to `reads`, if that is given. With a `stream`, it may draw numbers from that.
  std::optional<Value> ask(const Agent& agent, Reads* reads = nullptr,
                           std::optional<std::uint64_t> stream = {}) const;

 private:
  class Names;
  class Surroundings;

  Question(Expression expression, std::vector<std::string> names)
      : expression_(std::move(expression)), names_(std::move(names)) {}

  Expression expression_;
  std::vector<std::string> names_;  // By handle.
};

struct Reading {
  Reads values;
  std::optional<bool> holds;  // Only for a node whose test can be made without running it.
};

// Compiles a tree's questions when they are first wanted. For one thread at a time.
class NodeReader {
 public:
  explicit NodeReader(std::shared_ptr<const TreePlan> plan) : plan_(std::move(plan)) {}

  const TreePlan& plan() const { return *plan_; }
  Reading read(const Agent& agent);
  // The value of an argument: a constant, or the text of an expression.
  std::optional<Value> work_out(const Agent& agent, const Value& written, Reads* reads = nullptr,
                                std::optional<std::uint64_t> stream = {});

 private:
  std::shared_ptr<const TreePlan> plan_;
  std::map<std::string, std::optional<Question>, std::less<>> questions_;  // By text.
};

// What the agent's node reads on entry without an expression: its inputs, or a Cooldown's timer.
Reads inputs_of(const TreePlan& plan, const Agent& agent);
bool has_inputs(const TreePlan& plan, const Node& node);

// Whether the node is there to test something.
bool is_test(const TreePlan& plan, const Node& node);

// By node: whether the agent is running it.
std::vector<bool> running_set(const Chunk& chunk, Row row);
// The variables of a Scope exist only while it runs.
bool has_its_variables(const Node& node, const std::vector<bool>& running);

}  // namespace brainyard::debug
