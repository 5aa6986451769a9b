#include "core/export/node_listing.hpp"

#include <algorithm>
#include <map>

#include "core/game/command_nodes.hpp"

namespace brainyard {
namespace {

std::string_view bare_label(std::string_view label) {
  return label.substr(0, label.find_last_not_of("?.") + 1);
}

std::string_view first_sentence(std::string_view doc) {
  return doc.substr(0, std::min({doc.find(". "), doc.find('\n'), doc.size() - doc.ends_with('.')}));
}

bool is_number_or_expression(const ArgSpec& arg, const ListedNode& node) {
  return (arg.type == ArgType::kInt || arg.type == ArgType::kFloat) && !node.spec.scripted && !node.command;
}

Json editor_arg(const ArgSpec& arg, const ListedNode& node) {
  const NodeSpec& spec = node.spec;
  const bool has_stand_in = arg.stand_in >= 0 && static_cast<std::size_t>(arg.stand_in) < spec.input.size();
  Json json = Json::object();
  json.add("name", Json::string(arg.name));
  // Of the editors' types, only json holds both a number and an expression.
  const bool computed = is_number_or_expression(arg, node);
  const std::string type = computed ? (arg.list ? "json[]" : "json") : describe_arg_type(arg);
  const std::string desc = arg.doc.empty() ? arg.name : arg.doc;
  json.add("type", Json::string(type + (arg.required && !has_stand_in ? "" : "?")));
  json.add("desc", Json::string(computed ? desc + " (A number, or an expression in double quotes.)" : desc));
  // The editor would copy a default into trees, where a change to the game file could not reach it.
  if (!arg.fallback.is_null() && !node.in_game_file) json.add("default", Json::from_value(arg.fallback));
  // The editor then insists on one of the two.
  if (has_stand_in && arg.required) json.add("oneof", Json::string(bare_label(spec.input[arg.stand_in])));
  Json options = Json::list();
  for (const std::string& option : arg.options) {
    Json& entry = options.items.emplace_back(Json::object());
    entry.add("name", Json::string(option));
    entry.add("value", Json::string(option));
  }
  if (!options.items.empty()) json.add("options", std::move(options));
  return json;
}

Json editor_entry(const ListedNode& node, std::string_view name) {
  const NodeSpec& spec = node.spec;
  // The editors know an exact count, or any. A Subtree's children are for the tree that it calls.
  const bool counted = spec.min_children == spec.max_children && spec.role != Role::kSubtree;
  const int children = counted ? spec.max_children : kAnyNumber;
  Json json = Json::object();
  json.add("name", Json::string(name));
  json.add("type", Json::string(category_word(spec.category)));
  json.add("desc", Json::string(name == spec.name ? std::string(first_sentence(spec.doc))
                                                  : "Another name for " + spec.name));
  if (node.command) json.add("command", Json::string(command_word(*node.command)));
  if (node.command || spec.scripted) json.add("generated", {.scalar = Value::boolean(true)});
  json.add("children", {.scalar = Value::integer(children)});
  Json args = Json::list();
  for (const ArgSpec& arg : spec.args) args.items.push_back(editor_arg(arg, node));
  json.add("args", std::move(args));
  // An input binds the argument of its name, and the editors' builds drop the inputs of a node that lists
  // none.
  const bool binds_inputs = node.in_game_file && spec.input.empty();
  json.add("input", string_list(binds_inputs ? std::vector<std::string>{"argument..."} : spec.input));
  json.add("output", string_list(spec.output));
  json.add("doc", Json::string(spec.doc));
  return json;
}

// Earlier releases wrote commands without the mark, but with each of these.
bool has_generated_form(const Json& entry) {
  constexpr std::string_view kMembers[] = {"desc", "children", "args", "input", "output", "doc"};
  return std::none_of(std::begin(kMembers), std::end(kMembers),
                      [&](std::string_view name) { return entry[name].is_null(); });
}

void merge_old_entry(const Json& old, std::map<std::string, Json, std::less<>>& entries) {
  const bool generated = old["generated"].scalar.is_true();
  const auto entry = entries.find(old["name"].text());
  if (entry == entries.end()) {
    if (!generated) entries.emplace(old["name"].text(), old);
    return;
  }
  const bool copied = generated || (has_generated_form(old) && !entry->second["command"].is_null());
  if (!old["command"].is_null() && !copied) {
    entry->second = old;
    return;
  }
  for (const Json& member : old.items) {
    const std::string_view name = member.key.as_string();
    if (name != "command" && name != "generated" && entry->second[name].is_null())
      entry->second.items.push_back(member);
  }
}

Json listed_arg(const ArgSpec& arg, const ListedNode& node) {
  Json json = Json::object();
  json.add("name", Json::string(arg.name));
  json.add("type", Json::string(describe_arg_type(arg)));
  json.add("required", {.scalar = Value::boolean(arg.required)});
  json.add("doc", Json::string(arg.doc));
  if (!arg.fallback.is_null()) json.add("default", Json::from_value(arg.fallback));
  if (!arg.options.empty()) json.add("options", string_list(arg.options));
  if (names_event(arg) && !node.events.empty()) json.add("suggestions", string_list(node.events));
  if (arg.stand_in >= 0) json.add("or_input", {.scalar = Value::integer(arg.stand_in + 1)});
  return json;
}

}  // namespace

std::vector<ListedNode> list_nodes(std::span<const NodeSpec> specs, std::vector<Declaration> commands,
                                   const GameFile& game) {
  for (Declaration& command : command_nodes(game)) commands.push_back(std::move(command));
  std::map<std::string_view, ListedNode> by_name;
  for (const NodeSpec& spec : specs) {
    if (!spec.hidden && !spec.scripted) by_name.emplace(spec.name, ListedNode{spec});
  }
  for (const Declaration& leaf : commands)
    by_name[leaf.spec.name] = {leaf.spec, leaf.command, leaf.in_game_file};
  for (const NodeSpec& spec : specs) {
    if (!spec.hidden && spec.scripted) by_name[spec.name] = {spec};
  }
  const auto names_in = [](const auto& section) {
    const std::vector<std::string_view> names = section ? section->names() : std::vector<std::string_view>();
    return std::vector<std::string>(names.begin(), names.end());
  };
  std::vector<ListedNode> nodes;
  for (auto& [name, node] : by_name) {
    std::erase_if(node.spec.aliases, [&](const std::string& alias) { return by_name.contains(alias); });
    for (ArgSpec& arg : node.spec.args) {
      if (arg.names == Named::kAction) arg.options = names_in(game.commands);
      if (names_event(arg)) node.events = names_in(game.events);
    }
    nodes.push_back(std::move(node));
  }
  return nodes;
}

Json to_editor_setting(std::span<const ListedNode> nodes, const Json& existing) {
  std::map<std::string, Json, std::less<>> entries;
  for (const ListedNode& node : nodes) {
    entries[node.spec.name] = editor_entry(node, node.spec.name);
    for (const std::string& alias : node.spec.aliases) entries[alias] = editor_entry(node, alias);
  }
  for (const Json& old : (existing.is_object() ? existing["list"] : existing).items)
    merge_old_entry(old, entries);
  Json list = Json::list();
  for (auto& entry : entries) list.items.push_back(std::move(entry.second));
  return list;
}

Json to_node_list(std::span<const ListedNode> nodes) {
  Json list = Json::list();
  for (const ListedNode& node : nodes) {
    const NodeSpec& spec = node.spec;
    Json& json = list.items.emplace_back(Json::object());
    json.add("name", Json::string(spec.name));
    json.add("type", Json::string(category_word(spec.category)));
    if (spec.scripted) json.add("lua", {.scalar = Value::boolean(true)});
    if (node.command) json.add("command", Json::string(command_word(*node.command)));
    if (!role_word(spec.role).empty()) json.add("role", Json::string(role_word(spec.role)));
    if (!spec.subject.empty()) json.add("subject", Json::string(spec.subject));
    json.add("doc", Json::string(spec.doc));
    json.add("aliases", string_list(spec.aliases));
    json.add("min_children", {.scalar = Value::integer(spec.min_children)});
    json.add("max_children",
             {.scalar = spec.max_children == kAnyNumber ? Value() : Value::integer(spec.max_children)});
    Json args = Json::list();
    for (const ArgSpec& arg : spec.args) args.items.push_back(listed_arg(arg, node));
    json.add("args", std::move(args));
    json.add("input", string_list(spec.input));
    json.add("output", string_list(spec.output));
  }
  return list;
}

bool names_event(const ArgSpec& arg) { return arg.names == Named::kEvent || arg.names == Named::kSentEvent; }

std::string describe_arg_type(const ArgSpec& arg) {
  return std::string(type_word(arg.type)) + (arg.list ? "[]" : "");
}

Json string_list(std::span<const std::string> strings) {
  Json list = Json::list();
  for (const std::string& string : strings) list.items.push_back(Json::string(string));
  return list;
}

}  // namespace brainyard
