#include "core/game/command_nodes.hpp"

#include <fmt/core.h>

namespace brainyard {
namespace {

ArgType arg_type_of(const GameType& type) {
  using enum GameType::Kind;
  if (type.list_depth != 0) return ArgType::kJson;
  if (type.kind == kBool) return ArgType::kBool;
  if (type.kind == kInt || type.kind == kId) return ArgType::kInt;
  if (type.kind == kFloat) return ArgType::kFloat;
  return type.kind == kString || type.kind == kChoice ? ArgType::kString : ArgType::kJson;
}

// None is `required` as a constant, since `bind` may give it.
ArgSpec arg_spec_of(const GameField& field) {
  return {.name = field.name,
          .type = arg_type_of(field.type),
          .doc = fmt::format("{}. {}", to_string(field.type),
                             field.type.optional ? "May be left out." : "Give it here, or in `bind`."),
          .options = field.type.list_depth == 0 ? field.type.choices : std::vector<std::string>()};
}

void add_node_settings(const GameCommand& command, NodeSpec& spec) {
  const auto add = [&](ArgSpec arg) {
    if (is_node_setting(command, arg.name)) spec.args.push_back(std::move(arg));
  };
  add({"bind", ArgType::kJson, "Arguments that vary: each name, and the expression that gives its value."});
  if (!command.awaits) return;
  add({.name = "timeout",
       .type = ArgType::kFloat,
       .doc = "Seconds after which an unanswered command is cancelled, and the node fails.",
       .fallback = command.timeout ? Value::number(*command.timeout) : Value()});
  add({"restartOnChange", ArgType::kBool, "Cancel and send again when the arguments change."});
}

}  // namespace

std::vector<Declaration> command_nodes(const GameFile& game) {
  std::vector<Declaration> nodes;
  if (!game.commands) return nodes;
  for (const GameCommand& command : *game.commands) {
    NodeSpec spec{.name = command.name, .doc = command.doc};
    if (spec.doc.empty())
      spec.doc = command.awaits ? "Sends this command, and waits for its result." : "Sends this command.";
    for (const GameField& field : command.args) {
      if (!is_node_setting(command, field.name)) spec.args.push_back(arg_spec_of(field));
    }
    add_node_settings(command, spec);
    for (const GameField& result : command.results) spec.output.push_back(result.name + "?");
    nodes.push_back({.spec = std::move(spec),
                     .command = command.awaits ? CommandMode::kAwait : CommandMode::kSend,
                     .in_game_file = true});
  }
  return nodes;
}

bool is_node_setting(const GameCommand& command, std::string_view name) {
  return name == "bind" || ((name == "timeout" || name == "restartOnChange") && !command.args.find(name));
}

}  // namespace brainyard
