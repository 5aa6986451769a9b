#include "core/check/check_project.hpp"

#include <fmt/core.h>

#include <set>
#include <vector>

#include "core/check/node_checker.hpp"
#include "core/check/node_writes.hpp"
#include "core/check/script_names.hpp"
#include "core/compile/script_host.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

// A variable copied from a variable takes a round for each step. Past this, no shape is assumed.
constexpr int kMostShapeRounds = 12;

class ProjectChecker {
 public:
  ProjectChecker(const CompiledProject& project, const GameFile& game, Diagnostics& diagnostics)
      : project_(project), game_(game), names_{game}, diagnostics_(diagnostics) {}

  void run() {
    declare_names();
    for (const TreeSource& tree : project_.trees) add_tree(tree);
    for (const NodeWrite& write : writes_) {
      if (!write.changes_only) names_.variables.write(write.name, UseSite::of(*write.node));
    }
    if (project_.scripts) scripts_ = check_scripts(project_.scripts->mentions, nodes_, names_, diagnostics_);
    if (project_.game) work_out_shapes();
    for (const NodeSource* node : nodes_) check_node(*node, uses_of(*node), names_, parsed_, diagnostics_);
    for (const NodeWrite& write : writes_) check_write(write);
    for (const NodeSource* node : nodes_) check_call(*node);
    report_names();
  }

 private:
  // A typo that may be harmless.
  Severity doubt() const { return project_.game ? Severity::kWarning : Severity::kNote; }

  const NodeUses& uses_of(const NodeSource& node) const {
    static const NodeUses none;
    const auto found = project_.uses.find(&node);
    return found == project_.uses.end() ? none : found->second;
  }

  const GameField* declared_variable(std::string_view name) const {
    const GameField* field = game_.vars ? game_.vars->find(name) : nullptr;
    return field || !game_.shared ? field : game_.shared->find(name);
  }

  void declare_names() {
    const auto declare = [](const auto& section, NameUses& uses) {
      if (!section) return;
      for (const auto& item : *section) uses.declare(item.name);
    };
    declare(game_.vars, names_.variables);
    declare(game_.shared, names_.variables);
    declare(game_.entities, names_.facts);
    declare(game_.events, names_.events);
    declare(game_.commands, names_.actions);
    for (const std::string_view event : kTreeEvents) names_.events.declare(event);
    if (game_.space) declare_space(*game_.space);
  }

  // Agents' keys are read from their blackboards, and are then facts about them.
  void declare_space(const GameSpace& space) {
    const UseSite site{&space.position};
    if (!space.agent_keys) return names_.facts.read(space.position_key, site);
    std::vector<std::string> keys = *space.agent_keys;
    keys.push_back(space.position_key);
    for (const std::string& key : keys) {
      names_.variables.read(key, site);
      names_.facts.declare(key);
    }
  }

  void add_tree(const TreeSource& tree) {
    // Only a caller fills a parameter, and there may be none yet.
    for (const std::string& name : tree.input)
      writes_.push_back({.node = &tree.root, .name = name, .shape = {}, .local = true});
    for (const std::string& name : tree.output) results_.insert(name);
    add_node(tree.root);
  }

  void add_node(const NodeSource& node) {
    nodes_.push_back(&node);
    add_node_writes(node, game_, writes_);
    for (const std::string& key : uses_of(node).keys) {
      writes_.push_back({&node, key});
      names_.variables.read(key, UseSite::of(node));
    }
    for (const ArgSpec& arg : node.spec->args) {
      if (arg.names == Named::kSentEvent && !node.args.field(arg.name).is_null())
        names_.events.write(node.args.field(arg.name).as_string(), UseSite::of(node));
    }
    for (const NodeSource& child : node.children) add_node(child);
  }

  Shape written_shape(const NodeWrite& write) {
    using enum NodeWrite::From;
    if (write.from == kConstant) return Shape::of(write.constant);
    if (write.from == kVariable) return names_.shape_of(write.text);
    if (write.from == kItem) return names_.shape_of(write.text).item_shape();
    if (write.from == kShape) return write.shape;
    if (uses_of(*write.node).expressions.empty()) return Shape::any();
    return ExpressionChecker(names_, {}, nullptr).check(parsed_[write.text]);
  }

  // An undeclared variable has the shape of whatever is written to it anywhere. One that a scope hides may
  // have either.
  void work_out_shapes() {
    for (const auto* section : {&game_.shared, &game_.vars}) {
      if (!*section) continue;
      for (const GameField& field : **section) names_.shapes[field.name] = Shape::of(field.type);
    }
    for (const NodeWrite& write : writes_) {
      if (write.local) locals_.insert(write.name);
    }
    std::vector<const NodeWrite*> inferred;
    for (const NodeWrite& write : writes_) {
      const bool declared = declared_variable(write.name) != nullptr;
      if (declared && !locals_.contains(write.name)) continue;
      // Without `vars`, the game may send any name.
      const bool open =
          !declared && (!game_.vars || scripts_.write_any_key || scripts_.written.contains(write.name));
      names_.shapes.try_emplace(write.name, open ? Shape::any() : Shape());
      inferred.push_back(&write);
    }
    for (int round = 0; round < kMostShapeRounds; ++round) {
      if (!widen_shapes(inferred)) return;
    }
    for (const NodeWrite* write : inferred) names_.shapes[write->name] = Shape::any();
  }

  bool widen_shapes(const std::vector<const NodeWrite*>& writes) {
    bool widened = false;
    for (const NodeWrite* write : writes) {
      Shape& shape = names_.shapes[write->name];
      Shape wider = either(shape, written_shape(*write));
      widened |= !(wider == shape);
      shape = std::move(wider);
    }
    return widened;
  }

  void check_write(const NodeWrite& write) {
    ExpressionChecker checker(names_, UseSite::of(*write.node), &diagnostics_);
    if (write.from == NodeWrite::From::kVariable) checker.read_variable(write.text);
    if (results_.contains(write.name)) checker.read_variable(write.name);
    if (game_.tables.find(write.name))
      checker.report(Severity::kError,
                     fmt::format("'{}' is a table, so it cannot name a variable", write.name));
    const GameField* field = declared_variable(write.name);
    if (!field || write.changes_only || locals_.contains(write.name)) return;
    const std::string what = fmt::format("the variable '{}'", write.name);
    if (write.from == NodeWrite::From::kConstant) {
      checker.expect(write.constant, field->type, what);
    } else if (write.from == NodeWrite::From::kExpression && !uses_of(*write.node).expressions.empty()) {
      checker.expect(parsed_[write.text], field->type, what);
    } else {
      checker.expect(written_shape(write), field->type, what);
    }
  }

  static void add_keys_read(const expr::Term& term, std::set<std::string>& names) {
    for (std::size_t parts = 1; term.kind == expr::Term::Kind::kVariable && parts <= term.path.size();
         ++parts)
      names.insert(expr::join_path(term.path, parts));
    for (const expr::Term& operand : term.operands) add_keys_read(operand, names);
  }

  void add_variables_named(const NodeSource& node, std::set<std::string>& names, bool& has_script) {
    const NodeUses& uses = uses_of(node);
    for (const auto* some : {&node.input, &node.output, &uses.reads, &uses.keys})
      names.insert(some->begin(), some->end());
    for (const std::string& text : uses.expressions) add_keys_read(parsed_[text], names);
    for (const std::string& text : uses.candidate_expressions) add_keys_read(parsed_[text], names);
    has_script |= node.spec->scripted;
    for (const NodeSource& child : node.children) add_variables_named(child, names, has_script);
  }

  // A Subtree's `vars` that the callee neither declares nor uses.
  void check_call(const NodeSource& node) {
    if (node.spec->role != Role::kSubtree || node.args.field("vars").as_map().empty()) return;
    std::set<std::string> names(node.callee_input.begin(), node.callee_input.end());
    names.insert(node.callee_output.begin(), node.callee_output.end());
    bool has_script = false;
    for (const NodeSource& child : node.children) add_variables_named(child, names, has_script);
    const std::vector<std::string_view> known(names.begin(), names.end());
    for (const MapEntry& entry : node.args.field("vars").as_map()) {
      const std::string name = to_text(entry.key);
      if (names.contains(name) || (has_script && scripts_.may_read(name))) continue;
      diagnostics_.push_back(UseSite::of(node).diagnostic(
          doubt(), fmt::format("the tree {} has no parameter '{}'{}", to_json(node.args.field("path")),
                               shortened(name, 200), did_you_mean(name, known, '\''))));
    }
  }

  // `open` says that a script may provide any name, so that none is sure to be wrong.
  void report(const NameUses& uses, bool listed, bool open) {
    if (!listed) return uses.report_lone_reads(doubt(), diagnostics_);
    uses.report_unprovided(open ? Severity::kWarning : Severity::kError, diagnostics_);
  }

  void report_names() {
    report(names_.variables, game_.vars.has_value(), scripts_.write_any_key);
    report(names_.facts, game_.entities.has_value(), false);
    report(names_.events, game_.events.has_value(), scripts_.send_any_event);
    report(names_.actions, game_.commands.has_value(), false);
    if (game_.vars) names_.variables.report_unread(Severity::kWarning, true, diagnostics_);
    if (game_.events)
      names_.events.report_unread(scripts_.take_any_event ? Severity::kWarning : Severity::kError, false,
                                  diagnostics_);
  }

  const CompiledProject& project_;
  const GameFile& game_;
  ProjectNames names_;
  Diagnostics& diagnostics_;
  ParsedExpressions parsed_;
  std::vector<const NodeSource*> nodes_;
  std::vector<NodeWrite> writes_;
  std::set<std::string> locals_;
  std::set<std::string> results_;  // Of trees, which their callers read.
  ScriptNames scripts_;
};

}  // namespace

void check_project(const CompiledProject& project, Diagnostics& diagnostics) {
  const GameFile none;
  ProjectChecker(project, project.game ? *project.game : none, diagnostics).run();
}

}  // namespace brainyard
