#include "core/check/node_checker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/check/node_writes.hpp"
#include "core/game/command_nodes.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

class NodeChecker {
 public:
  NodeChecker(const NodeSource& node, ProjectNames& names, ParsedExpressions& parsed,
              Diagnostics& diagnostics)
      : node_(node), names_(names), parsed_(parsed), checker_(names, UseSite::of(node), &diagnostics) {}

  void check(const NodeUses& uses) {
    for (const std::string& name : uses.reads) checker_.read_variable(name);
    for (const std::string& text : uses.expressions) check_expression(text);
    for (const std::string& text : uses.candidate_expressions)
      checker_.check_for(parsed_[text], checker_.check(parsed_[uses.candidates_from]).item_shape());
    check_inputs();
    for (const ArgSpec& arg : node_.spec->args) {
      const std::string_view name = node_.args.field(arg.name).as_string();
      if (arg.names == Named::kEvent && !name.empty()) names_.events.read(name, UseSite::of(node_));
    }
    const std::string_view action = action_of(node_);
    if (action.empty()) return;
    names_.actions.read(action, UseSite::of(node_));
    if (const GameCommand* command = names_.game.commands ? names_.game.commands->find(action) : nullptr)
      check_command(*command, uses);
  }

 private:
  void check_expression(const std::string& text) {
    const Shape shape = checker_.check(parsed_[text]);
    for (const ArgSpec& arg : node_.spec->args) {
      const bool numeric = arg.type == ArgType::kInt || arg.type == ArgType::kFloat;
      if (numeric && node_.args.field(arg.name).as_string() == text)
        checker_.expect_kinds(shape, text, Shape::kNumber, fmt::format("'{}'", arg.name));
    }
  }

  void check_inputs() {
    for (std::size_t slot = 0; slot < node_.input.size(); ++slot) {
      const std::string& name = node_.input[slot];
      if (name.empty()) continue;
      const Shape shape = checker_.read_variable(name);
      checker_.expect_kinds(shape, name, kinds_of(input_holds(node_, slot)),
                            fmt::format("input {}", slot + 1));
      const Value& field = node_.args.field("field");
      if (slot == 0 && output_holds(node_, 0) == Holds::kField && !field.is_null())
        checker_.field_of(shape, name, field);
    }
  }

  template <class Given>
  void check_argument(const GameCommand& command, const std::string& name, const Given& given) {
    given_.push_back(name);
    if (const GameField* field = command.args.find(name))
      checker_.expect(given, field->type, fmt::format("the argument '{}' of {}", name, command.name));
  }

  void check_command(const GameCommand& command, const NodeUses& uses) {
    const auto check_computed = [&](const std::string& name, const std::string& text) {
      // One with a syntax error has been reported.
      if (std::find(uses.expressions.begin(), uses.expressions.end(), text) == uses.expressions.end())
        return given_.push_back(name);
      check_argument(command, name, parsed_[text]);
    };
    const bool own_node = sends_own_name(node_);
    for (const MapEntry& entry : (own_node ? node_.args : node_.args.field("params")).as_map()) {
      const std::string name = to_text(entry.key);
      if (own_node && is_node_setting(command, name)) continue;
      const bool computed = std::ranges::count(node_.computed_args, name, &ComputedArg::name) > 0;
      computed ? check_computed(name, to_text(entry.value)) : check_argument(command, name, entry.value);
    }
    for (const std::string& name : node_.input) {
      if (!name.empty()) check_argument(command, name, names_.shape_of(name));
    }
    for (const MapEntry& entry : node_.args.field("bind").as_map())
      check_computed(to_text(entry.key), to_text(entry.value));
    check_argument_names(command, given_, checker_);
    for (std::size_t slot = command.results.size(); own_node && slot < node_.output.size(); ++slot) {
      if (node_.output[slot].empty()) continue;
      checker_.report(Severity::kError,
                      fmt::format("{} has {} in the game file, so nothing fills '{}'", command.name,
                                  counted(command.results.size(), "result"), node_.output[slot]));
    }
  }

  const NodeSource& node_;
  ProjectNames& names_;
  ParsedExpressions& parsed_;
  ExpressionChecker checker_;
  std::vector<std::string> given_;  // The names of a command's arguments.
};

}  // namespace

const expr::Term& ParsedExpressions::operator[](const std::string& text) {
  const auto [entry, is_new] = terms_.try_emplace(text);
  if (is_new) entry->second = expr::parse_expression(entry->first);
  return entry->second;
}

void check_node(const NodeSource& node, const NodeUses& uses, ProjectNames& names, ParsedExpressions& parsed,
                Diagnostics& diagnostics) {
  NodeChecker(node, names, parsed, diagnostics).check(uses);
}

void check_argument_names(const GameCommand& command, const std::vector<std::string>& given,
                          ExpressionChecker& checker) {
  for (const std::string& name : given) {
    if (command.args.find(name)) continue;
    // It is likely a typo for a required one, which would be a second error.
    return checker.report(Severity::kError,
                          fmt::format("{} takes no argument '{}'{}", command.name, shortened(name, 200),
                                      did_you_mean(name, command.args.names(), '\'')));
  }
  for (const GameField& field : command.args) {
    if (!field.type.optional && std::find(given.begin(), given.end(), field.name) == given.end())
      checker.report(Severity::kError, fmt::format("{} needs the argument '{}'", command.name, field.name));
  }
}

}  // namespace brainyard
