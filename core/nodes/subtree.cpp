// Subtree and Scope: variables that only their descendants see.
#include <set>

#include "core/compile/node_hash.hpp"
#include "core/engine/outline.hpp"
#include "core/nodes/kit.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

// A Scope is a Subtree with no parameters.
class Subtree : public Steps<Subtree> {
 public:
  explicit Subtree(NodeBuilder& builder) {
    traits.writes_outputs = true;
    const NodeSource& source = builder.source();
    std::vector<std::string> keys;
    for (const MapEntry& entry : map_argument(builder, "vars", builder.arg("vars"))) {
      keys.push_back(to_text(entry.key));
      constants_.push_back(entry.value);
    }
    keys.insert(keys.end(), source.callee_input.begin(), source.callee_input.end());
    keys.insert(keys.end(), source.callee_output.begin(), source.callee_output.end());
    cells_ = builder.open_scope(keys);
    parameters_ = source.callee_input.size();
    written_ = {.spec = source.spec,
                .args = source.args,
                .input = source.input,
                .output = source.output,
                .callee_input = source.callee_input,
                .callee_output = source.callee_output};
  }

  // It carries on if the edit only added variables: without them, it would be the old node.
  bool carries_on_from(const OutlineNode& before, std::vector<FirstValue>& added) const override {
    std::set<std::string_view> old_cells;
    for (const CellInfo& cell : before.cells) old_cells.insert(cell.name);
    std::vector<MapEntry> kept;
    const std::span<const MapEntry> vars = written_.args.field("vars").as_map();
    for (std::size_t index = 0; index < vars.size(); ++index) {
      if (old_cells.contains("var " + to_text(vars[index].key))) {
        kept.push_back(vars[index]);
      } else {
        added.push_back({cells_[index], constants_[index]});
      }
    }
    const auto was_written_with = [&](const Value& old_vars) {
      NodeSource old = written_;
      old.args = old.args.with_field(Value::string("vars"), old_vars);
      return own_hash_of(old) == before.own_hash;
    };
    return was_written_with(Value::map(kept)) || (kept.empty() && was_written_with({}));
  }

  void run(const Point& point, std::span<const Row> rows, ChunkRun& run) const override {
    const Node& node = *point.node;
    if (!node.passing_values.empty() || !node.outputs.empty()) return Steps::run(point, rows, run);
    // With no variables and no outputs, there is nothing to do for each agent.
    if (point.signal == Signal::kEnter) return run.queues.push(node.children.front()->enter, rows);
    end_all_as_child_did(point, rows, run);
  }

  Next enter(Agent agent) const {
    agent.clear_passing_values();  // A listener below may have written to them since.
    bool stored = true;
    for (std::size_t index = 0; index < constants_.size(); ++index)
      stored &= agent.store(cells_[index], constants_[index]);
    for (std::size_t index = 0; index < parameters_; ++index) {
      const Value& given = agent.input(index);
      if (!given.is_null()) stored &= agent.store(cells_[constants_.size() + index], given);
    }
    return stored ? agent.enter_child(0) : agent.give_up();
  }

  Next child_ended(Agent agent, std::size_t, bool succeeded) const {
    const std::span<const ValueCell> results = std::span(cells_).subspan(constants_.size() + parameters_);
    const std::vector<Variable>& outputs = agent.node().outputs;
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      succeeded &= agent.set(outputs[index], index < results.size() ? agent[results[index]] : Value());
    }
    return agent.end(succeeded);
  }

 private:
  std::vector<Value> constants_;
  std::size_t parameters_ = 0;
  std::vector<ValueCell> cells_;  // Constants, parameters, results.
  NodeSource written_;            // Without its children.
};

}  // namespace

void add_subtree_nodes(std::vector<NodeKind>& kinds) {
  declare<Subtree>(kinds, Category::kDecorator, "Scope",
                   "Gives its descendants variables that hide the agent's, and are gone when it ends.")
      .arg("vars", ArgType::kJson, "Each variable's name and first value.")
      .names(Named::kLocals)
      .outcomes(outcomes::as_child)
      .role(Role::kScope);
  declare<Subtree>(
      kinds, Category::kAction, "Subtree",
      "Calls another tree. The `input` and `output` in that file's `custom` name its parameters and "
      "results, which are local to the call; this node's own fill them in order. Its children "
      "fill that tree's Branch nodes.")
      .arg("path", ArgType::kString, "The tree's file.")
      .required()
      .arg("vars", ArgType::kJson,
           "More local variables, or the values of parameters whose inputs are unset.")
      .names(Named::kLocals)
      .input({"arguments..."})
      .output({"results..."}, {Holds::kCalleeResult})
      .outcomes(outcomes::as_child)
      .role(Role::kSubtree);
}

}  // namespace brainyard
