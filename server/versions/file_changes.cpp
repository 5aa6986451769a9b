#include "server/versions/file_changes.hpp"

#include <fmt/core.h>

#include <dtl/dtl.hpp>
#include <map>
#include <sstream>

#include "base/project/read_project.hpp"
#include "core/load/decode_text.hpp"
#include "core/load/file_names.hpp"
#include "core/load/json.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

// Comparing lines takes time in step with their number times the number that differ.
constexpr std::size_t kMostComparedLines = 20000;

void add_changed_files(const std::vector<SourceFile>& before, const std::vector<SourceFile>& after,
                       bool scripts, std::vector<FileChange>& changes) {
  std::map<std::string, FileChange> files;
  for (const SourceFile& file : before) files[file.path].before = with_plain_line_ends(file.bytes);
  for (const SourceFile& file : after) files[file.path].after = with_plain_line_ends(file.bytes);
  for (auto& [path, file] : files) {
    if (file.before != file.after && !has_extension(path, ".test.json"))
      changes.push_back({scripts, path, std::move(file.before), std::move(file.after)});
  }
}

struct PlacedNode {
  Value fields;
  std::string parent;
  std::vector<std::string> children;
};
using NodesById = std::map<std::string, PlacedNode>;

std::string title_of(const std::string& id, const PlacedNode& node) {
  const Value& name = node.fields.field("name");
  return fmt::format("node {} ({})", id, to_text(name.is_null() ? node.fields.field("type") : name));
}

// `parent` is the id of the nearest node above.
void find_nodes(const Value& json, const std::string& parent, NodesById& nodes) {
  for (const Value& item : json.as_list()) find_nodes(item, parent, nodes);
  const bool is_node = !json.field("id").is_null() && json.field("nodes").is_null() &&
                       (json.field("name").is_true() || json.field("type").is_true());
  if (!is_node) {
    for (const MapEntry& entry : json.as_map()) find_nodes(entry.value, parent, nodes);
    return;
  }
  const std::string id = to_text(json.field("id"));
  if (!nodes.emplace(id, PlacedNode{json, parent}).second) return;
  if (!parent.empty()) nodes[parent].children.push_back(id);
  for (const char* below : {"children", "child"}) find_nodes(json.field(below), id, nodes);
}

NodesById nodes_in(const std::string& bytes) {
  Diagnostics ignored;
  NodesById nodes;
  find_nodes(parse_json_value(bytes, "", ignored).value_or(Value()), "", nodes);
  return nodes;
}

// By names such as "args.time". Children that are written in place are nodes of their own.
std::map<std::string, std::string> fields_of(const PlacedNode& node) {
  std::map<std::string, std::string> fields;
  for (const MapEntry& entry : node.fields.as_map()) {
    const std::string name = to_text(entry.key);
    if (name == "children" || name == "child") {
      if (node.children.empty() && !entry.value.as_list().empty()) fields[name] = to_json(entry.value);
    } else if (entry.value.is_map()) {
      for (const MapEntry& inner : entry.value.as_map())
        fields[name + "." + to_text(inner.key)] = to_json(inner.value);
    } else {
      fields[name] = to_json(entry.value);
    }
  }
  return fields;
}

// The children that it has in both versions, in this one's order.
std::vector<std::string> kept_children(const std::string& id, const PlacedNode& node,
                                       const NodesById& other) {
  std::vector<std::string> kept = node.children;
  std::erase_if(
      kept, [&](const std::string& child) { return !other.contains(child) || other.at(child).parent != id; });
  return kept;
}

void compare_node(const std::string& id, const NodesById& before, const NodesById& after,
                  std::vector<std::string>& lines) {
  const PlacedNode &old = before.at(id), &now = after.at(id);
  const std::string title = title_of(id, now);
  if (old.parent != now.parent)
    lines.push_back(title + (now.parent.empty() ? ": moved to the top" : ": moved under node " + now.parent));
  if (kept_children(id, old, after) != kept_children(id, now, before))
    lines.push_back(title + ": its children are in another order");
  std::map<std::string, std::string> old_fields = fields_of(old);
  for (const auto& [name, value] : fields_of(now)) {
    const auto was = old_fields.extract(name);
    if (was && was.mapped() == value) continue;
    lines.push_back(
        fmt::format("{}: {} is {}, and was {}", title, name, value, was ? was.mapped() : "unset"));
  }
  for (const auto& [name, value] : old_fields)
    lines.push_back(fmt::format("{}: {} is unset, and was {}", title, name, value));
}

std::vector<std::string> lines_in(const std::string& bytes) {
  Diagnostics ignored;
  std::istringstream text(decode_text(bytes, "", ignored).value_or("(not UTF-8 or UTF-16)"));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

}  // namespace

std::vector<FileChange> changed_files(const ProjectFiles& before, const ProjectFiles& after) {
  std::vector<FileChange> changes;
  add_changed_files(before.trees, after.trees, false, changes);
  add_changed_files(before.scripts, after.scripts, true, changes);
  return changes;
}

std::vector<std::string> changed_nodes(const FileChange& file) {
  if (file.is_script || !file.before || !file.after) return {};
  const NodesById before = nodes_in(*file.before), after = nodes_in(*file.after);
  if (before.empty() || after.empty()) return {};
  std::vector<std::string> lines;
  for (const auto& [id, node] : after) {
    if (before.contains(id)) {
      compare_node(id, before, after, lines);
    } else {
      lines.push_back(title_of(id, node) +
                      (node.parent.empty() ? ": added" : ": added under node " + node.parent));
    }
  }
  for (const auto& [id, node] : before) {
    if (!after.contains(id)) lines.push_back(title_of(id, node) + ": removed");
  }
  return lines;
}

std::vector<std::string> changed_lines(const FileChange& file) {
  const std::vector<std::string> before = lines_in(file.before.value_or("")),
                                 after = lines_in(file.after.value_or(""));
  if (before.size() + after.size() > kMostComparedLines)
    return {fmt::format("@@ not compared, as the two have over {} lines together @@", kMostComparedLines)};
  dtl::Diff<std::string> diff(before, after);
  diff.compose();
  diff.composeUnifiedHunks();
  std::ostringstream unified;
  diff.printUnifiedFormat(unified);
  return lines_in(unified.str());
}

}  // namespace brainyard
