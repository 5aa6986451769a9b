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
  const auto* found = std::find_if(std::begin(kTaskTypes), std::end(kTaskTypes),
                                   [&](const TaskType& each) { return each.type == type; });
  return found == std::end(kTaskTypes) ? nullptr : found;
}

std::optional<WrittenArg> take_arg(std::vector<WrittenArg>& args, std::string_view name) {
  const WrittenArg* found = find_arg(args, name);
  std::optional<WrittenArg> taken = found ? std::optional(*found) : std::nullopt;
  std::erase_if(args, [&](const WrittenArg& arg) { return arg.name == name; });
  return taken;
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

class TaskReader {
 public:
  explicit TaskReader(const ReadContext& context) : context_(context) {}

  void read(const Json& json, std::size_t level, WrittenNode& node) {
    const std::span<const Json> children = read_own_fields(json, level, node);
    node.children.resize(children.size());
    for (std::size_t at = 0; at < children.size(); ++at) read(children[at], level + 1, node.children[at]);
    if (node.category == Category::kCondition && wants_false(node)) put_under_not(node);
  }

 private:
  // Gives the children that are left to read.
  std::span<const Json> read_own_fields(const Json& json, std::size_t level, WrittenNode& node) {
    if (!begin_node(json, "type", ++count_, level, context_, node)) return {};
    const NodeReporter report = about(node, context_.reporter);
    const FieldReader fields(report, context_.file);
    node.uuid = loose_text(json["uuid"]);
    node.fields = {.args = read_args(json, fields),
                   .input = fields.names(json["input"]),
                   .output = fields.names(json["output"]),
                   .debug = fields.flag(json["debug"]),
                   .disabled = fields.flag(json["disabled"])};
    for (const std::string_view label : {"desc", "description", "comment", "title", "label", "name"}) {
      if (node.fields.desc.empty()) node.fields.desc = loose_text(json[label]);
    }
    translate(json, node);
    if (json["child"].is_null()) return fields.list(json["children"]);
    if (!json["children"].items.empty())
      report.error("the node has both \"child\" and \"children\"; keep one");
    return {&json["child"], 1};
  }

  std::vector<WrittenArg> read_args(const Json& json, const FieldReader& fields) const {
    std::vector<WrittenArg> args;
    for (const Json& member : json.items) {
      const std::string_view key = member.key.as_string();
      if (std::find(std::begin(kTaskFields), std::end(kTaskFields), key) != std::end(kTaskFields)) continue;
      args.push_back({std::string(trim_spaces(key)), member.to_value(), member.position(context_.file)});
    }
    for (WrittenArg& arg : fields.args(json["args"])) args.push_back(std::move(arg));
    return args;
  }

  void translate(const Json& json, WrittenNode& node) const {
    const TaskType* type = find_task_type(node.name);
    std::vector<WrittenArg>& args = node.fields.args;
    if (!type) return take_as_node_name(node);
    if (type->meaning.empty()) return translate_leaf(json, node);

    node.meaning = type->meaning;
    if (!type->written_arg.empty()) rename_arg(args, type->written_arg, type->nested_arg);
    if (type->needs_arg && !find_arg(args, type->nested_arg) && node.fields.input.empty() &&
        !node.fields.disabled) {
      about(node, context_.reporter).error(fmt::format("the node needs \"{}\"", type->written_arg));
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

  void translate_leaf(const Json& json, WrittenNode& node) const {
    const bool condition = node.name == "condition";
    const std::string_view field = condition ? "evaluator" : "task";
    node.meaning = loose_text(json[field]);
    if (node.meaning.empty()) node.meaning = loose_text(json[condition ? "task" : "evaluator"]);
    if (node.meaning.empty()) {
      if (!node.fields.disabled)
        about(node, context_.reporter).error(fmt::format("the node needs \"{}\"", field));
      return;
    }
    node.name = node.meaning;
    node.category = condition ? Category::kCondition : Category::kAction;
  }

  void take_as_node_name(WrittenNode& node) const {
    const NodeReporter report = about(node, context_.reporter);
    if (node.name.empty()) return report.error("the node has no \"type\"");
    node.meaning = node.name;
    if (node.fields.disabled || context_.catalog.built_in(node.name) ||
        context_.catalog.is_replaced(node.name) || context_.catalog.declaration(node.name, "")) {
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

  bool wants_false(WrittenNode& node) const {
    const std::optional<WrittenArg> wanted = take_arg(node.fields.args, "isTrue");
    const std::optional<bool> truth = wanted ? loose_bool(wanted->value) : true;
    if (!truth) {
      about(node, context_.reporter)
          .add(Severity::kError, wanted->position,
               "\"isTrue\" must be true or false, not " + show_value(wanted->value));
    }
    return truth == false;
  }

  const ReadContext& context_;
  std::int64_t count_ = 0;
};

}  // namespace

bool is_task_type(std::string_view type) { return find_task_type(type) != nullptr; }

WrittenNode read_task_root(const Json& root, const ReadContext& context) {
  WrittenNode node;
  TaskReader(context).read(root, 1, node);
  return node;
}

}  // namespace brainyard
