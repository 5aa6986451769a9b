// The classic dialect, as the behavior3 web editor writes it: one tree, or a project of them.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "core/load/dialects.hpp"
#include "core/load/fields.hpp"

namespace brainyard {
namespace {

// The nodes of behavior3js and behavior3go, each with the built-in node that does the same.
constexpr std::pair<std::string_view, std::string_view> kClassicNames[] = {
    {"Sequence", "ReactiveSequence"},
    {"Priority", "ReactiveSelector"},
    {"MemSequence", "Sequence"},
    {"MemPriority", "Selector"},
    {"Inverter", "Inverter"},
    {"Repeater", "Repeater"},
    {"RepeatUntilFailure", "LoopUntilFailure"},
    {"RepeatUntilSuccess", "LoopUntilSuccess"},
    {"Limiter", "Limiter"},
    {"MaxTime", "MaxTime"},
    {"Wait", "WaitMilliseconds"},
    {"Succeeder", "Succeeder"},
    {"Failer", "Failer"},
    {"Runner", "Runner"},
    {"Error", "Error"},
    {"Log", "Log"}};

const Json& classic_project_of(const Json& document) {
  return document["data"].is_object() ? document["data"] : document;
}

bool is_classic_tree(const Json& json) {
  return json["nodes"].is_object() && (json["root"].scalar.is_key() || !json["title"].is_null());
}

// Classic games name their nodes freely, and their "Clear" or "Random" is not ours. So one of the other
// built-in nodes is meant only where the use shows it: by children or properties, all of which it takes.
bool use_fits(const NodeSpec& spec, const WrittenNode& node, bool has_children) {
  const std::vector<WrittenArg>& args = node.fields.args;
  if (has_children != (spec.max_children != 0) || (!has_children && args.empty())) return false;
  // This dialect cannot name variables.
  if (std::any_of(spec.input.begin(), spec.input.end(), is_required_slot) ||
      std::any_of(spec.output.begin(), spec.output.end(), is_required_slot)) {
    return false;
  }
  return std::ranges::all_of(args, [&](const WrittenArg& arg) {
    return std::ranges::count(spec.args, arg.name, &ArgSpec::name) > 0;
  });
}

class ClassicReader {
 public:
  ClassicReader(const Json& document, const ReadContext& context)
      : project_(classic_project_of(document)), context_(context), copies_left_(context.limits.tree_nodes) {}

  std::vector<WrittenTree> read() {
    const bool several = project_["trees"].is_list();
    const std::span<const Json> entries =
        several ? std::span(project_["trees"].items) : std::span(&project_, 1);
    note_custom_nodes(project_);
    std::vector<WrittenTree> trees(entries.size());
    for (std::size_t at = 0; at < entries.size(); ++at) {
      trees[at].id = loose_text(entries[at]["id"]);
      trees[at].name = several ? name_in_project(entries[at], at) : context_.name;
      if (!trees[at].id.empty()) names_by_id_.emplace(trees[at].id, trees[at].name);
      note_custom_nodes(entries[at]);
    }
    std::vector<WrittenTree> kept;
    for (std::size_t at = 0; at < entries.size(); ++at) {
      if (read_tree(entries[at], trees[at])) kept.push_back(std::move(trees[at]));
    }
    return kept;
  }

 private:
  struct Entry {
    const Json* json = nullptr;
    bool reached = false;
    bool open = false;  // An ancestor of the node being read.
  };

  void note_custom_nodes(const Json& holder) {
    for (const Json& custom : holder["custom_nodes"].items) {
      categories_[loose_text(custom["name"])] = parse_category(custom["category"].text());
    }
  }

  std::string name_in_project(const Json& tree, std::size_t place) {
    std::string title = loose_text(tree["title"]);
    if (title.empty()) title = std::to_string(place + 1);
    std::string wanted = context_.name + "/" + title;
    std::size_t& uses = uses_of_name_[wanted];
    if (++uses == 1) return wanted;
    std::string name = fmt::format("{} ({})", wanted, uses);
    while (!uses_of_name_.emplace(name, 1).second) name = fmt::format("{} ({})", wanted, ++uses);
    context_.reporter.warning(
        tree.position(context_.file),
        fmt::format("an earlier tree has the title \"{}\", so this one is named \"{}\"", title, name));
    return name;
  }

  bool read_tree(const Json& json, WrittenTree& tree) {
    const Position position = json.position(context_.file);
    const std::string root = loose_text(json["root"]);
    if (root.empty()) {
      context_.reporter.warning(position,
                                fmt::format("skipped: the tree \"{}\" has nothing on its root", tree.name));
      return false;
    }
    const std::size_t errors = context_.reporter.errors();
    const FieldReader fields = file_fields(position, context_.reporter);
    const std::span<const Json> nodes = fields.object(json["nodes"]);
    entries_ = {};
    for (const Json& node : nodes) entries_[trim_spaces(node.key.as_string())] = {&node};
    tree.dialect = Dialect::kClassic;
    tree.desc = loose_text(json["description"]);
    tree.root.position = position;
    if (const auto entry = entries_.find(root); entry != entries_.end()) {
      read_node(entry->second, 1, tree.root);
    } else {
      fields.error(json["root"], fmt::format("the root \"{}\" is not among the tree's nodes", root));
    }
    tree.faulty = context_.reporter.errors() != errors;
    if (!tree.faulty) warn_of_loose_nodes(nodes);
    return true;
  }

  void read_node(Entry& entry, std::size_t level, WrittenNode& node) {
    const std::span<const Json> children = read_own_fields(*entry.json, level, node);
    entry.reached = entry.open = true;
    node.children.reserve(children.size());
    for (const Json& id : children) {
      if (Entry* child = find_child(id, node)) read_node(*child, level + 1, node.children.emplace_back());
    }
    entry.open = false;
  }

  // Gives the ids of the children that are left to read.
  std::span<const Json> read_own_fields(const Json& json, std::size_t level, WrittenNode& node) {
    node.position = json.position(context_.file);
    node.id = json.key;
    node.uuid = json.key.as_string();
    node.name = loose_text(json["name"]);
    const NodeReporter report = about(node, context_.reporter);
    if (node.name.empty() || level > level_limit(context_.limits)) {
      report.error(node.name.empty() ? "the node has no \"name\"" : level_limit_message(context_.limits));
      return {};
    }
    const FieldReader fields(report, context_.file);
    node.fields.desc = loose_text(json["description"]);
    if (node.fields.desc.empty() && loose_text(json["title"]) != node.name)
      node.fields.desc = loose_text(json["title"]);
    node.fields.args = fields.args(json["parameters"]);
    for (WrittenArg& arg : fields.args(json["properties"])) node.fields.args.push_back(std::move(arg));
    const std::span<const Json> children =
        loose_text(json["child"]).empty() ? fields.list(json["children"]) : std::span(&json["child"], 1);
    translate(json, !children.empty(), node);
    return children;
  }

  void translate(const Json& json, bool has_children, WrittenNode& node) const {
    node.meaning = node.name;
    if (const auto tree = names_by_id_.find(node.name); tree != names_by_id_.end()) {
      node.path = tree->second;
      return;
    }
    if (json["category"].text() == "tree") {
      node.tree_id = node.name;
      return;
    }
    const auto custom = categories_.find(node.name);
    node.category = custom != categories_.end() ? custom->second : parse_category(json["category"].text());
    if (context_.catalog.is_replaced(node.name)) return;
    for (const auto& [classic, nested] : kClassicNames) {
      if (node.name != classic) continue;
      node.meaning = nested;
      if (classic == "Log") rename_arg(node.fields.args, "info", "message");
      return;
    }
    const NodeSpec* namesake = context_.catalog.built_in(node.name);
    node.games_own = namesake && !use_fits(*namesake, node, has_children);
  }

  Entry* find_child(const Json& id, WrittenNode& parent) {
    const std::string key = loose_text(id);
    const auto found = entries_.find(key);
    std::string problem;
    if (found == entries_.end()) {
      problem = fmt::format("the child {} is not among the tree's nodes", show_value(id.to_value()));
    } else if (found->second.open) {
      problem = fmt::format("the child \"{}\" is this node or one above it, which makes a cycle", key);
    } else if (!found->second.reached) {
      return &found->second;
    } else if (copies_left_ > 0) {
      // A node with several parents is copied for each, which could double the tree at every level.
      --copies_left_;
      return &found->second;
    }
    if (problem.empty()) {
      context_.reporter.error(project_.position(context_.file),
                              fmt::format("nodes with several parents go past the limit of {} nodes",
                                          context_.limits.tree_nodes));
    } else {
      about(parent, context_.reporter).add(Severity::kError, id.position(context_.file), problem);
    }
    parent.meaning.clear();
    return nullptr;
  }

  // One warning for each loose branch, at its top.
  void warn_of_loose_nodes(std::span<const Json> nodes) {
    std::unordered_set<std::string> held;
    for (const Json& node : nodes) {
      held.insert(loose_text(node["child"]));
      for (const Json& id : node["children"].items) held.insert(loose_text(id));
    }
    for (const Json& node : nodes) {
      const std::string id(trim_spaces(node.key.as_string()));
      if (entries_.at(id).reached || held.contains(id)) continue;
      context_.reporter.add({Severity::kWarning, node.position(context_.file), id, loose_text(node["name"]),
                             "unreachable: it is not connected to the root"});
    }
  }

  const Json& project_;
  const ReadContext& context_;
  std::uint64_t copies_left_;
  std::unordered_map<std::string, std::optional<Category>> categories_;
  std::unordered_map<std::string, std::string> names_by_id_;
  std::unordered_map<std::string, std::size_t> uses_of_name_;
  std::unordered_map<std::string_view, Entry> entries_;  // Of the tree being read.
};

}  // namespace

bool is_classic(const Json& document) {
  const Json& project = classic_project_of(document);
  const std::vector<Json>& trees = project["trees"].items;
  return is_classic_tree(project) ||
         (project["trees"].is_list() && std::any_of(trees.begin(), trees.end(), is_classic_tree));
}

std::vector<WrittenTree> read_classic_trees(const Json& document, const ReadContext& context) {
  return ClassicReader(document, context).read();
}

}  // namespace brainyard
