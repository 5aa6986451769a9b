#include "core/load/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/load/fields.hpp"

namespace brainyard {
namespace {

// A slot's label is text, or in newer editors an object with a name.
std::vector<std::string> read_slot_labels(const Json& member) {
  std::vector<std::string> labels;
  for (const Json& item : member.items) labels.push_back(loose_text(item.is_object() ? item["name"] : item));
  return labels;
}

ArgType parse_editor_type(std::string_view type) {
  constexpr std::pair<std::string_view, ArgType> kTypes[] = {
      {"int", ArgType::kInt},         {"float", ArgType::kFloat},     {"number", ArgType::kFloat},
      {"bool", ArgType::kBool},       {"boolean", ArgType::kBool},    {"string", ArgType::kString},
      {"expr", ArgType::kExpression}, {"code", ArgType::kExpression}, {"lua", ArgType::kExpression}};
  for (const auto& [word, known] : kTypes) {
    if (equal_ignoring_case(type, word)) return known;
  }
  return ArgType::kJson;
}

// `options` is [{name, value}] or [{source: [{name, value}]}]. Only a choice among strings is kept.
std::vector<std::string> read_arg_options(const Json& member) {
  std::vector<std::string> options;
  for (const Json& entry : member.items) {
    const bool grouped = entry["source"].is_list();
    for (const Json& option : grouped ? std::span(entry["source"].items) : std::span(&entry, 1)) {
      const Json& value = option.is_object() ? option["value"] : option;
      if (!value.scalar.is_string()) return {};
      options.emplace_back(value.text());
    }
  }
  return options;
}

ArgSpec read_arg_declaration(const Json& entry, const std::vector<std::string>& inputs) {
  // The oldest form is a list of name, type and description.
  const auto part = [&](std::string_view name, std::size_t place) {
    return loose_text(entry.is_list() && place < entry.items.size() ? entry.items[place] : entry[name]);
  };
  const std::string type = part("type", 1);
  ArgSpec arg{.name = part("name", 0),
              .type = parse_editor_type(std::string_view(type).substr(0, type.find_first_of("[?"))),
              .doc = part("desc", 2),
              .required = !type.empty() && type.find('?') == std::string::npos,
              .list = type.find("[]") != std::string::npos,
              .fallback = entry["default"].to_value(),
              .options = read_arg_options(entry["options"])};
  if (!arg.options.empty()) arg.type = ArgType::kString;
  // The editor leaves out a box that was never ticked.
  if (arg.type == ArgType::kBool) arg.required = false;
  if (const std::string oneof = loose_text(entry["oneof"]); !oneof.empty()) {
    const auto input = std::find_if(inputs.begin(), inputs.end(),
                                    [&](const std::string& label) { return label.starts_with(oneof); });
    if (input != inputs.end()) arg.stand_in = static_cast<int>(input - inputs.begin());
  }
  return arg;
}

bool declares_children(const Json& entry, Category category) {
  if (const std::optional<Value> count = loose_number(entry["children"].scalar))
    return count->to_double() != 0;
  return category == Category::kDecorator || category == Category::kComposite;
}

std::optional<CommandMode> read_command_mode(const Json& member, const NodeSpec& spec,
                                             const FieldReader& fields) {
  const std::string mode = fields.text(member);
  if (mode.empty()) return std::nullopt;
  if (spec.max_children != 0) {
    fields.error(member, fmt::format("\"{}\" takes children, so it cannot be a command", spec.name));
  } else if (equal_ignoring_case(mode, "send")) {
    return CommandMode::kSend;
  } else if (!equal_ignoring_case(mode, "await")) {
    fields.error(member, fmt::format("the \"command\" of \"{}\" must be \"send\" or \"await\", not {}",
                                     spec.name, show_value(member.scalar)));
  }
  return CommandMode::kAwait;
}

Declaration read_declaration(const Json& entry, const FieldReader& fields) {
  NodeSpec spec{.name = loose_text(entry["name"]),
                .category = parse_category(entry["type"].text()).value_or(Category::kAction),
                .doc = loose_text(entry["desc"]),
                .input = read_slot_labels(entry["input"]),
                .output = read_slot_labels(entry["output"])};
  if (const std::string doc = loose_text(entry["doc"]); !doc.empty() && !doc.starts_with(spec.doc)) {
    spec.doc += "\n\n" + doc;
  } else if (!doc.empty()) {
    spec.doc = doc;
  }
  if (declares_children(entry, spec.category)) spec.max_children = kAnyNumber;
  for (const Json& arg : fields.list(entry["args"])) {
    ArgSpec declared = read_arg_declaration(arg, spec.input);
    if (!declared.name.empty()) spec.args.push_back(std::move(declared));
  }
  constexpr std::string_view kMustBeSpeltRight[] = {"command"};
  fields.warn_of_slips(entry, kMustBeSpeltRight);
  const std::optional<CommandMode> command = read_command_mode(entry["command"], spec, fields);
  return {.spec = std::move(spec), .command = command};
}

}  // namespace

std::string_view category_word(Category category) {
  constexpr std::string_view kWords[] = {"Action", "Condition", "Decorator", "Composite"};
  return kWords[static_cast<int>(category)];
}

std::string_view type_word(ArgType type) {
  constexpr std::string_view kWords[] = {"bool", "int", "float", "string", "expr", "json"};
  return kWords[static_cast<int>(type)];
}

std::string_view command_word(CommandMode mode) { return mode == CommandMode::kSend ? "send" : "await"; }

bool is_node_list(const Json& document) {
  if (document["type"].text() == "node_config") return true;
  return document.is_list() && !document.items.empty() &&
         std::all_of(document.items.begin(), document.items.end(), [](const Json& entry) {
           return !entry["name"].text().empty() && parse_category(entry["type"].text());
         });
}

std::vector<Declaration> read_declarations(const Json& document, std::string_view file, Reporter& reporter) {
  const Json& list = document["list"].is_list() ? document["list"] : document;
  const Position position = list.position(file);
  if (!list.is_list()) {
    reporter.warning(position, "skipped: this is not a list of node definitions");
    return {};
  }
  std::vector<Declaration> declarations;
  for (const Json& entry : list.items) {
    if (loose_text(entry["name"]).empty()) {
      reporter.warning(entry.position(file), "skipped: this node definition has no \"name\"");
    } else {
      declarations.push_back(read_declaration(entry, file_fields(position, reporter)));
    }
  }
  return declarations;
}

}  // namespace brainyard
