#include "core/export/node_listing.hpp"

#include <algorithm>
#include <map>

namespace brainyard {
namespace {

std::string_view bare_label(std::string_view label) {
  return label.substr(0, label.find_last_not_of("?.") + 1);
}

std::string_view first_sentence(std::string_view doc) {
  return doc.substr(0, std::min({doc.find(". "), doc.find('\n'), doc.size() - doc.ends_with('.')}));
}

Json editor_arg(const ArgSpec& arg, const NodeSpec& spec) {
  const bool has_stand_in = arg.stand_in >= 0 && static_cast<std::size_t>(arg.stand_in) < spec.input.size();
  Json json = Json::object();
  json.add("name", Json::string(arg.name));
  json.add("type", Json::string(describe_arg_type(arg) + (arg.required && !has_stand_in ? "" : "?")));
  json.add("desc", Json::string(arg.doc.empty() ? arg.name : arg.doc));
  if (!arg.fallback.is_null()) json.add("default", Json::from_value(arg.fallback));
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
  // The editor knows an exact count, or any.
  const int children =
      spec.min_children == spec.max_children || spec.max_children == 1 ? spec.max_children : kAnyNumber;
  Json json = Json::object();
  json.add("name", Json::string(name));
  json.add("type", Json::string(category_word(spec.category)));
  json.add("desc", Json::string(name == spec.name ? std::string(first_sentence(spec.doc))
                                                  : "Another name for " + spec.name));
  if (node.command) json.add("command", Json::string(command_word(*node.command)));
  json.add("children", {.scalar = Value::integer(children)});
  Json args = Json::list();
  for (const ArgSpec& arg : spec.args) args.items.push_back(editor_arg(arg, spec));
  json.add("args", std::move(args));
  json.add("input", string_list(spec.input));
  json.add("output", string_list(spec.output));
  json.add("doc", Json::string(spec.doc));
  return json;
}

Json listed_arg(const ArgSpec& arg) {
  Json json = Json::object();
  json.add("name", Json::string(arg.name));
  json.add("type", Json::string(describe_arg_type(arg)));
  json.add("required", {.scalar = Value::boolean(arg.required)});
  json.add("doc", Json::string(arg.doc));
  if (!arg.fallback.is_null()) json.add("default", Json::from_value(arg.fallback));
  if (!arg.options.empty()) json.add("options", string_list(arg.options));
  if (arg.stand_in >= 0) json.add("or_input", {.scalar = Value::integer(arg.stand_in + 1)});
  return json;
}

}  // namespace

std::vector<ListedNode> list_nodes(std::span<const NodeSpec> specs, std::span<const Declaration> commands) {
  std::map<std::string_view, ListedNode> by_name;
  for (const NodeSpec& spec : specs) {
    if (!spec.hidden && !spec.scripted) by_name.emplace(spec.name, ListedNode{spec});
  }
  for (const Declaration& leaf : commands) by_name[leaf.spec.name] = {leaf.spec, leaf.command};
  for (const NodeSpec& spec : specs) {
    if (!spec.hidden && spec.scripted) by_name[spec.name] = {spec};
  }
  std::vector<ListedNode> nodes;
  for (auto& entry : by_name) {
    std::erase_if(entry.second.spec.aliases,
                  [&](const std::string& alias) { return by_name.contains(alias); });
    nodes.push_back(std::move(entry.second));
  }
  return nodes;
}

Json to_editor_setting(std::span<const ListedNode> nodes, const Json& existing) {
  std::map<std::string, Json, std::less<>> entries;
  for (const ListedNode& node : nodes) {
    entries[node.spec.name] = editor_entry(node, node.spec.name);
    for (const std::string& alias : node.spec.aliases) entries[alias] = editor_entry(node, alias);
  }
  for (const Json& old : (existing.is_object() ? existing["list"] : existing).items) {
    const auto [entry, is_new] = entries.try_emplace(std::string(old["name"].text()), old);
    if (!old["command"].is_null()) entry->second = old;
    if (is_new || !old["command"].is_null()) continue;
    for (const Json& member : old.items) {
      if (entry->second[member.key.as_string()].is_null()) entry->second.items.push_back(member);
    }
  }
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
    for (const ArgSpec& arg : spec.args) args.items.push_back(listed_arg(arg));
    json.add("args", std::move(args));
    json.add("input", string_list(spec.input));
    json.add("output", string_list(spec.output));
  }
  return list;
}

std::string describe_arg_type(const ArgSpec& arg) {
  return std::string(type_word(arg.type)) + (arg.list ? "[]" : "");
}

Json string_list(std::span<const std::string> strings) {
  Json list = Json::list();
  for (const std::string& string : strings) list.items.push_back(Json::string(string));
  return list;
}

}  // namespace brainyard
