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

NodeWrite output_write(const NodeSource& node, const GameFile& game, std::size_t slot) {
  const std::string input = node.input.empty() ? "" : node.input.front();
  const Value& value = node.args.field("value");
  const auto from = [&](From source, std::string text = "") {
    return NodeWrite{&node, node.output[slot], source, std::move(text), value};
  };
  const auto of_shape = [&](Shape shape) {
    return NodeWrite{.node = &node, .name = node.output[slot], .shape = std::move(shape)};
  };
  switch (output_holds(node, slot)) {
    case Holds::kNumber:
      return of_shape({Shape::kNumber});
    case Holds::kList:
      return of_shape({Shape::kList});
    case Holds::kNothing:
      return of_shape({});
    case Holds::kEventData:
      return of_shape(event_data_of(node, game));
    case Holds::kCommandResult:
      return of_shape(result_of(node, game, slot));
    case Holds::kItem:
      return from(From::kItem, input);
    case Holds::kSomeItems:
      return from(From::kVariable, input);
    case Holds::kExpression:
      return from(From::kExpression, to_text(value));
    case Holds::kCalleeResult:
      return from(From::kVariable, node.callee_output[slot]);
    case Holds::kValue:
      if (input.empty()) return from(From::kConstant);
      return value.is_null() ? from(From::kVariable, input) : of_shape(Shape::any());
    default:
      return of_shape(Shape::any());
  }
}

Holds slot_holds(const std::vector<Holds>& holds, const std::vector<std::string>& labels, std::size_t slot) {
  // The last label may repeat.
  const std::size_t label = std::min(slot, labels.size() - 1);
  return label < holds.size() ? holds[label] : Holds::kAnything;
}

void add_scope_writes(const NodeSource& node, std::vector<NodeWrite>& writes) {
  for (const ArgSpec& arg : node.spec->args) {
    if (arg.names != Named::kLocals) continue;
    for (const MapEntry& entry : node.args.field(arg.name).as_map()) {
      writes.push_back({.node = &node,
                        .name = to_text(entry.key),
                        .from = From::kConstant,
                        .constant = entry.value,
                        .local = true});
    }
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
  add_scope_writes(node, writes);
  for (std::size_t slot = 0; slot < node.input.size(); ++slot) {
    const Holds holds = input_holds(node, slot);
    if (node.input[slot].empty() || (holds != Holds::kChangedList && holds != Holds::kChangedMap)) continue;
    writes.push_back(
        {.node = &node, .name = node.input[slot], .shape = {kinds_of(holds)}, .changes_only = true});
  }
}

bool sends_own_name(const NodeSource& node) {
  return node.spec->role == Role::kGameCommand || node.spec->role == Role::kGameSend;
}

std::string_view action_of(const NodeSource& node) {
  if (sends_own_name(node)) return node.name;
  for (const ArgSpec& arg : node.spec->args) {
    if (arg.names == Named::kAction) return node.args.field(arg.name).as_string();
  }
  return "";
}

Holds input_holds(const NodeSource& node, std::size_t slot) {
  return slot_holds(node.spec->input_holds, node.spec->input, slot);
}

Holds output_holds(const NodeSource& node, std::size_t slot) {
  return slot_holds(node.spec->output_holds, node.spec->output, slot);
}

Shape::Kinds kinds_of(Holds input) {
  if (input == Holds::kNumber) return Shape::kNumber;
  if (input == Holds::kList || input == Holds::kChangedList) return Shape::kList;
  return input == Holds::kMap || input == Holds::kChangedMap ? Shape::kMap : Shape::kAny;
}

}  // namespace brainyard
