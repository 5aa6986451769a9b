#include "core/check/node_writes.hpp"

#include <algorithm>
#include <utility>

#include "core/value/text.hpp"

namespace brainyard {
namespace {

using From = NodeWrite::From;

Shape event_data_of(const NodeSource& node, const GameFile& game) {
  for (const ArgSpec& arg : node.spec->args) {
    if (arg.names != Named::kEvent || !game.events) continue;
    if (const GameEvent* event = game.events->find(node.args.field(arg.name).as_string()))
      return Shape::of(*event);
  }
  return Shape::any();
}

Shape result_of(const NodeSource& node, const GameFile& game, std::size_t slot) {
  const GameCommand* command = game.commands ? game.commands->find(action_of(node)) : nullptr;
  return command && slot < command->results.size() ? Shape::of(command->results[slot].type) : Shape::any();
}

// A built-in node's declaration labels each output, and the label says what it holds.
NodeWrite output_write(const NodeSource& node, const GameFile& game, std::size_t slot) {
  NodeWrite write{&node, node.output[slot]};
  const std::string_view label = slot_label(node, node.spec->output, slot);
  const std::string input = node.input.empty() ? "" : node.input.front();
  const Value& value = node.args.field("value");
  const auto from = [&write](From source, std::string text) {
    write.from = source;
    write.text = std::move(text);
  };
  if (label == "index" || label == "time" || label == "number") write.shape = {Shape::kNumber};
  if (label == "list") write.shape = {Shape::kList};
  if (label == "variables") write.shape = {};
  if (label == "data") write.shape = event_data_of(node, game);
  if (label == "values") write.shape = result_of(node, game, slot);
  if (label == "item" && !input.empty()) from(From::kItem, input);
  if (label == "kept" && !input.empty()) from(From::kVariable, input);
  if (label == "result" && value.is_string()) from(From::kExpression, to_text(value));
  if (label == "results" && slot < node.callee_output.size()) from(From::kVariable, node.callee_output[slot]);
  if (label == "variable" && input.empty()) from(From::kConstant, "");
  if (label == "variable" && !input.empty() && value.is_null()) from(From::kVariable, input);
  write.constant = value;
  return write;
}

void add_scope_writes(const NodeSource& node, std::vector<NodeWrite>& writes) {
  for (const MapEntry& entry : node.args.field("vars").as_map()) {
    writes.push_back({.node = &node,
                      .name = to_text(entry.key),
                      .from = From::kConstant,
                      .constant = entry.value,
                      .local = true});
  }
  for (std::size_t slot = 0; slot < node.callee_input.size(); ++slot) {
    const bool given = slot < node.input.size() && !node.input[slot].empty();
    writes.push_back({.node = &node,
                      .name = node.callee_input[slot],
                      .from = given ? From::kVariable : From::kConstant,
                      .text = given ? node.input[slot] : "",
                      .local = true});
  }
}

}  // namespace

void add_node_writes(const NodeSource& node, const GameFile& game, std::vector<NodeWrite>& writes) {
  for (std::size_t slot = 0; slot < node.output.size(); ++slot) {
    if (!node.output[slot].empty()) writes.push_back(output_write(node, game, slot));
  }
  if (node.spec->scripted || node.spec->hidden) return;
  add_scope_writes(node, writes);
  // These two change the variable that is their first input.
  const bool pushes = node.spec->name == "Push";
  if ((pushes || node.spec->name == "SetField") && !node.input.empty() && !node.input.front().empty()) {
    writes.push_back({.node = &node,
                      .name = node.input.front(),
                      .shape = {pushes ? Shape::kList : Shape::kMap},
                      .changes_only = true});
  }
}

std::string_view action_of(const NodeSource& node) {
  if (node.spec->scripted) return "";
  if (node.spec->name == "GameCommand" || node.spec->name == "GameSend") return node.name;
  for (const ArgSpec& arg : node.spec->args) {
    if (arg.names == Named::kAction) return node.args.field(arg.name).as_string();
  }
  return "";
}

std::string_view slot_label(const NodeSource& node, const std::vector<std::string>& labels,
                            std::size_t slot) {
  if (node.spec->scripted || labels.empty()) return "";
  const std::string_view label = labels[std::min(slot, labels.size() - 1)];
  return label.substr(0, label.find_first_of("?."));
}

}  // namespace brainyard
