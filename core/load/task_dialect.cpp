// The task dialect, which people write by hand: {"type": "action", "task": "attack"}.
#include <fmt/core.h>

#include <algorithm>

#include "core/load/dialects.hpp"
#include "core/load/fields.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

struct TaskType {
  std::string_view type;
  std::string_view meaning;
  std::string_view written_arg;  // An argument that the nested dialect names otherwise.
  std::string_view nested_arg;
  bool needs_arg = false;
};

constexpr TaskType kTaskTypes[] = {{"selector", "Selector"},
                                   {"sequence", "Sequence"},
                                   {"parallel", "Parallel"},
                                   {"condition"},
                                   {"action"},
                                   {"decorator_repeat", "Repeat", "times", "count"},
                                   {"decorator_cooldown", "Cooldown", "cooldownKey", "key"},
                                   {"decorator_inverter", "Not"},
                                   {"event_condition", "Event", "eventType", "name", true},
                                   {"subtree", "Subtree"}};

// Any other field of a node is one of its arguments.
constexpr std::string_view kTaskFields[] = {
    "type",  "id",       "uuid", "args", "children", "child", "input",       "output",  "task",   "evaluator",
    "debug", "disabled", "name", "desc", "title",    "label", "description", "comment", "$schema"};

const TaskType* find_task_type(std::string_view type) {
  const auto* found = std::ranges::find(kTaskTypes, type, &TaskType::type);
  return found == std::end(kTaskTypes) ? nullptr : found;
}

void put_under_not(WrittenNode& node) {
  WrittenNode inverter{.name = "Not",
                       .meaning = "Not",
                       .id = Value::string(to_text(node.id) + ".not"),
                       .position = node.position};
  inverter.fields.disabled = std::exchange(node.fields.disabled, false);
  inverter.children.push_back(std::move(node));
  node = std::move(inverter);
}

void translate_leaf(const Json& json, const NodeReporter& report, WrittenNode& node) {
  const bool condition = node.name == "condition";
  const std::string_view field = condition ? "evaluator" : "task";
  node.meaning = loose_text(json[field]);
  if (node.meaning.empty()) node.meaning = loose_text(json[condition ? "task" : "evaluator"]);
  if (node.meaning.empty()) {
    if (!node.fields.disabled) report.error(fmt::format("the node needs \"{}\"", field));
    return;
  }
  node.name = node.meaning;
  node.category = condition ? Category::kCondition : Category::kAction;
}

void take_as_node_name(const Catalog& catalog, const NodeReporter& report, WrittenNode& node) {
  if (node.name.empty()) return report.error("the node has no \"type\"");
  node.meaning = node.name;
  if (node.fields.disabled || catalog.built_in(node.name) || catalog.is_replaced(node.name) ||
      catalog.declaration(node.name, "")) {
    return;
  }
  // A slip in one of the dialect's own words must not become a command to the game.
  std::vector<std::string_view> types;
  for (const TaskType& each : kTaskTypes) {
    if (equal_ignoring_case(node.name.substr(0, 3), each.type.substr(0, 3))) types.push_back(each.type);
  }
  if (const std::string hint = likely_typo_hint(node.name, types); !hint.empty()) {
    report.error(fmt::format("unknown type \"{}\"{}", node.name, hint));
    node.meaning.clear();
  }
}

void translate_task(const Json& json, const Catalog& catalog, const NodeReporter& report, WrittenNode& node) {
  const TaskType* type = find_task_type(node.name);
  std::vector<WrittenArg>& args = node.fields.args;
  if (!type) return take_as_node_name(catalog, report, node);
  if (type->meaning.empty()) return translate_leaf(json, report, node);

  node.meaning = type->meaning;
  if (!type->written_arg.empty()) rename_arg(args, type->written_arg, type->nested_arg);
  if (type->needs_arg && !find_arg(args, type->nested_arg) && node.fields.input.empty() &&
      !node.fields.disabled) {
    report.error(fmt::format("the node needs \"{}\"", type->written_arg));
    node.meaning.clear();
  } else if (node.name == "decorator_repeat" && !find_arg(args, "count") && node.fields.input.empty()) {
    args.push_back({"count", Value::integer(1), node.position});
  } else if (node.name == "parallel" && !find_arg(args, "policy")) {
    args.push_back({"policy", Value::string("requireAll"), node.position});
  } else if (node.name == "event_condition") {
    args.push_back({"all", Value::boolean(true), node.position});
    const WrittenArg* name = find_arg(args, "name");
    if (name && name->value.is_string() && !find_arg(args, "variable"))
      args.push_back({"variable", Value::string("event." + to_text(name->value)), node.position});
  } else if (node.name == "subtree" && args.size() == 1 && node.fields.input.empty() &&
             node.fields.output.empty()) {
    // With nothing to pass, it is the other tree put in place, not a call.
    const WrittenArg* path = find_arg(args, "path");
    node.path = path ? trim_spaces(path->value.as_string()) : "";
    if (!node.path.empty()) args.clear();
  }
}

}  // namespace

bool is_task_type(std::string_view type) { return find_task_type(type) != nullptr; }

std::span<const Json> read_task_node(const Json& json, const ReadContext& context, WrittenNode& node) {
  const NodeReporter report = about(node, context.reporter);
  const FieldReader fields(report, context.file);
  node.uuid = loose_text(json["uuid"]);
  node.fields = fields.node_fields(json);
  std::vector<WrittenArg> beside;
  for (const Json& member : json.items) {
    const std::string_view key = member.key.as_string();
    if (std::find(std::begin(kTaskFields), std::end(kTaskFields), key) != std::end(kTaskFields)) continue;
    beside.push_back({std::string(trim_spaces(key)), member.to_value(), member.position(context.file)});
  }
  node.fields.args.insert(node.fields.args.begin(), beside.begin(), beside.end());
  for (const std::string_view label : {"description", "comment", "title", "label", "name"}) {
    if (node.fields.desc.empty()) node.fields.desc = loose_text(json[label]);
  }
  translate_task(json, context.catalog, report, node);
  if (json["child"].is_null()) return fields.list(json["children"]);
  if (!json["children"].items.empty()) report.error("the node has both \"child\" and \"children\"; keep one");
  return {&json["child"], 1};
}

void apply_is_true(WrittenNode& condition, Reporter& reporter) {
  const WrittenArg* wanted = find_arg(condition.fields.args, "isTrue");
  const std::optional<bool> truth = wanted ? loose_bool(wanted->value) : true;
  if (!truth) {
    about(condition, reporter)
        .add(Severity::kError, wanted->position,
             "\"isTrue\" must be true or false, not " + show_value(wanted->value));
  }
  std::erase_if(condition.fields.args, [](const WrittenArg& arg) { return arg.name == "isTrue"; });
  if (truth == false) put_under_not(condition);
}

}  // namespace brainyard
