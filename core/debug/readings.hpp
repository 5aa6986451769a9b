// What a node's expressions and inputs read for one agent. Looking draws no number and reports no fault.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/debug/tree_plan.hpp"
#include "core/engine/agent.hpp"

namespace brainyard::debug {

// Lets Agent read a chunk between ticks. Each call ends the use of the run before.
class Bystander {
 public:
  ChunkRun& beside(const WorldFacts& world, Chunk& chunk) {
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
  static std::optional<Question> compile(std::string_view text, std::string& error);

  // Nothing if it faults, or rests on chance. Adds what it read to `read`, if that is given.
  std::optional<bool> ask(const Agent& agent, std::vector<MapEntry>* read = nullptr) const;

 private:
  class Names;
  class Surroundings;

  Question(Expression expression, std::vector<Value> names)
      : expression_(std::move(expression)), names_(std::move(names)) {}

  Expression expression_;
  std::vector<Value> names_;  // By handle.
};

struct Reading {
  std::vector<MapEntry> values;
  std::optional<bool> holds;  // Only for a node whose test can be made without running it.
};

// Compiles a node's questions when they are first wanted. For one thread at a time.
class NodeReader {
 public:
  explicit NodeReader(std::shared_ptr<const TreePlan> plan) : plan_(std::move(plan)) {}

  const TreePlan& plan() const { return *plan_; }
  Reading read(const Agent& agent);

 private:
  struct Questions {
    std::vector<Question> all;
    std::vector<Value> variables;  // The names of its inputs.
  };

  const Questions& questions_of(const Node& node);

  std::shared_ptr<const TreePlan> plan_;
  std::unordered_map<NodeIndex, Questions> questions_;
};

// Whether the node is there to test something.
bool is_test(const TreePlan& plan, const Node& node);

}  // namespace brainyard::debug
