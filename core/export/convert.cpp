#include "core/export/convert.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/export/node_listing.hpp"
#include "core/load/dialects.hpp"
#include "core/load/fields.hpp"
#include "core/load/tree_index.hpp"
#include "core/value/utf8.hpp"

namespace brainyard {
namespace {

// A title is free text, and must become one file name that every system takes.
std::string as_file_name(std::string_view title) {
  constexpr std::size_t kLongestName = 200;
  std::string name(cut_utf8(title, kLongestName));
  for (char& c : name) {
    if (static_cast<unsigned char>(c) < ' ' ||
        std::string_view("/\\:*?\"<>|").find(c) != std::string_view::npos)
      c = '_';
  }
  // The loader passes over names that start with a dot, and those of scenarios and models.
  if (name.starts_with('.')) name[0] = '_';
  if (is_companion_file(name + ".json")) name[name.rfind('.')] = '_';
  return name;
}

// The member of that name, which is added, `first` or last, if it is absent.
Json& member_of(Json& object, std::string_view name, bool first = false) {
  const auto named = [&](const Json& item) { return item.key.as_string() == name; };
  const auto found = std::find_if(object.items.rbegin(), object.items.rend(), named);
  if (found != object.items.rend()) return *found;
  return *object.items.insert(first ? object.items.begin() : object.items.end(),
                              {.key = Value::string(name)});
}

void set_member(Json& object, std::string_view name, Json value, bool first = false) {
  value.key = Value::string(name);
  member_of(object, name, first) = std::move(value);
}

// Both editors drop every field at the top of a file that they do not know, and keep `custom`.
void keep_parameters(const WrittenTree& tree, Json& document) {
  if (tree.input.empty() && tree.output.empty()) return;
  if (document["custom"].is_null()) set_member(document, "custom", Json::object());
  if (!document["custom"].is_object()) return;
  std::erase_if(document.items, [](const Json& item) {
    return item.key.as_string() == "input" || item.key.as_string() == "output";
  });
  if (!tree.input.empty()) set_member(member_of(document, "custom"), "input", string_list(tree.input));
  if (!tree.output.empty()) set_member(member_of(document, "custom"), "output", string_list(tree.output));
}

void name_every_node(const WrittenNode& node, Json& json) {
  if (node.name.empty()) set_member(json, "name", Json::string("Sequence"), true);
  if (!node.has_id) set_member(json, "id", {.scalar = node.id}, true);
  for (std::size_t at = 0; at < node.children.size(); ++at)
    name_every_node(node.children[at], member_of(json, "children").items[at]);
}

// A nested file keeps the fields that only its editor knows, and gains those without which one will not open
// it.
Json mended_for_editors(Json document, const WrittenTree& tree) {
  if (document["name"].text().empty()) set_member(document, "name", Json::string(tree.name), true);
  keep_parameters(tree, document);
  name_every_node(tree.root, member_of(document, "root"));
  return document;
}

class Converter {
 public:
  Converter(const std::vector<WrittenTree>& trees, const ReadContext& context, const ConvertOptions& options)
      : trees_(trees), context_(context), options_(options) {
    std::set<std::string> taken;
    for (const WrittenTree& tree : trees) {
      const std::string stem =
          tree.name == context.name ? tree.name : context.name + "/" + as_file_name(title_of(tree));
      std::string path = stem + ".json";
      for (int copy = 2; !taken.insert(path).second; ++copy) path = fmt::format("{} ({}).json", stem, copy);
      places_[tree.name] = {&tree, path};
    }
  }

  std::vector<SourceFile> convert_all() {
    std::vector<SourceFile> files;
    for (const WrittenTree& tree : trees_) files.push_back(convert(tree));
    std::vector<ListedNode> nodes;
    for (const auto& entry : game_nodes_) nodes.push_back({entry.second});
    if (!nodes.empty())
      files.push_back({context_.name + ".b3-setting", to_pretty_json(to_editor_setting(nodes))});
    return files;
  }

  std::vector<SourceFile> convert_one(std::string_view title) {
    const WrittenTree* tree = title.empty() ? main_tree() : tree_titled(title);
    if (!tree) return {};
    std::vector<SourceFile> files{convert(*tree)};
    if (title.empty() && converted_.size() < trees_.size()) {
      warn(*tree,
           fmt::format(
               "converted only \"{}\" and its subtrees, of the project's {} trees; choose with --tree, or "
               "write them all with --output",
               title_of(*tree), trees_.size()));
    }
    std::vector<std::string_view> conditions;
    for (const auto& entry : game_nodes_) {
      if (entry.second.category == Category::kCondition) conditions.push_back(entry.first);
    }
    if (!conditions.empty()) {
      warn(*tree,
           fmt::format(
               "a nested tree cannot say that these are conditions, so declare them in a .b3-setting file, "
               "as --output does: {}",
               fmt::join(conditions, ", ")));
    }
    return files;
  }

 private:
  struct Place {
    const WrittenTree* tree = nullptr;
    std::string path;
  };

  std::string_view title_of(const WrittenTree& tree) const {
    return std::string_view(tree.name).substr(tree.name == context_.name ? 0 : context_.name.size() + 1);
  }

  void warn(const WrittenTree& tree, std::string message) const {
    context_.reporter.warning(tree.root.position, std::move(message));
  }

  const WrittenTree* main_tree() const {
    std::set<std::string_view> used;
    for (const WrittenTree& tree : trees_) {
      for (const WrittenNode* node : all_nodes_of(tree.root)) used.insert(node->path);
    }
    const auto unused = std::find_if(trees_.begin(), trees_.end(),
                                     [&](const WrittenTree& tree) { return !used.contains(tree.name); });
    return unused == trees_.end() ? &trees_.front() : &*unused;
  }

  const WrittenTree* tree_titled(std::string_view title) const {
    std::vector<std::string_view> titles;
    for (const WrittenTree& tree : trees_) {
      if (title_of(tree) == title) return &tree;
      titles.push_back(title_of(tree));
    }
    context_.reporter.error({context_.file}, fmt::format("no tree is titled \"{}\"; there are: {}", title,
                                                         fmt::join(titles, ", ")));
    return nullptr;
  }

  SourceFile convert(const WrittenTree& tree) {
    count_ = 0;
    converted_.insert(&tree);
    Json json = Json::object();
    json.add("name", Json::string(title_of(tree)));
    if (!tree.desc.empty()) json.add("desc", Json::string(tree.desc));
    keep_parameters(tree, json);
    Json root;
    convert_node(tree.root, tree.dialect, 1, false, root);
    json.add("root", std::move(root));
    return {places_.at(tree.name).path, to_pretty_json(json)};
  }

  void convert_node(const WrittenNode& node, Dialect dialect, std::uint64_t level, bool is_copy, Json& json) {
    if (!fits(node, level)) return;
    const auto subtree = dialect == Dialect::kClassic ? places_.find(node.path) : places_.end();
    if (subtree != places_.end() && options_.subtrees == Subtrees::kInPlace) {
      converted_.insert(subtree->second.tree);
      return convert_node(subtree->second.tree->root, dialect, level + 1, true, json);
    }
    json = own_fields(node, dialect, subtree == places_.end() ? nullptr : &subtree->second, is_copy);
    if (node.children.empty()) return;
    json.add("children", Json::list());
    for (const WrittenNode& child : node.children) {
      convert_node(child, dialect, level + 1, is_copy, json.items.back().items.emplace_back());
    }
  }

  bool fits(const WrittenNode& node, std::uint64_t level) {
    if (!too_large_ && (level > level_limit(context_.limits) || count_ >= context_.limits.tree_nodes)) {
      about(node, context_.reporter)
          .error(
              "with its subtrees in place the tree goes past the limit on levels or nodes; do they make a "
              "cycle?");
      too_large_ = true;
    }
    return !too_large_;
  }

  Json own_fields(const WrittenNode& node, Dialect dialect, const Place* subtree, bool is_copy) {
    ++count_;
    Json json = Json::object();
    json.add("id", {.scalar = node.has_id ? node.id : Value::unsigned_integer(count_)});
    // With its old id as its uuid, a classic node keeps its memory when the new file is reloaded.
    if (!node.uuid.empty() && !is_copy) json.add("uuid", Json::string(node.uuid));
    json.add("name", Json::string(nested_name(node, subtree)));
    if (!node.fields.desc.empty()) json.add("desc", Json::string(node.fields.desc));
    Json args = Json::object();
    for (const WrittenArg& arg : node.fields.args) {
      if (find_arg(node.fields.args, arg.name) == &arg) args.add(arg.name, Json::from_value(arg.value));
    }
    if (!args.items.empty()) json.add("args", std::move(args));
    if (!node.fields.input.empty()) json.add("input", string_list(node.fields.input));
    if (!node.fields.output.empty()) json.add("output", string_list(node.fields.output));
    if (node.fields.debug) json.add("debug", {.scalar = Value::boolean(true)});
    if (node.fields.disabled) json.add("disabled", {.scalar = Value::boolean(true)});
    if (subtree) {
      json.add("path", Json::string(options_.path_prefix + subtree->path));
    } else if (!node.tree_id.empty() || (dialect == Dialect::kClassic && !node.path.empty())) {
      about(node, context_.reporter)
          .error("the subtree is empty, or is not in this file; export the whole project and convert that");
    } else if (!node.path.empty()) {
      json.add("path", Json::string(fmt::format("{}.json", without_tree_extension(node.path))));
    }
    return json;
  }

  std::string nested_name(const WrittenNode& node, const Place* subtree) {
    // The editor shows a reference under the name of the subtree's root; nothing else reads it.
    if (subtree || !node.path.empty() || !node.tree_id.empty()) return "Sequence";
    if (context_.catalog.scripted(node.meaning)) return node.meaning;
    const NodeSpec* built_in = context_.catalog.built_in(node.meaning);
    if (built_in && !node.games_own) return built_in->name;
    if (built_in) {
      about(node, context_.reporter)
          .warning("in the nested dialect this name means a built-in node; rename it, or define it in Lua");
    } else if (node.category) {
      note_game_node(node);
    }
    return node.meaning;
  }

  void note_game_node(const WrittenNode& node) {
    NodeSpec& spec = game_nodes_[node.meaning];
    spec.name = node.meaning;
    spec.category = *node.category;
    if (spec.category >= Category::kDecorator) spec.max_children = kAnyNumber;
    for (const WrittenArg& arg : node.fields.args) {
      if (std::ranges::count(spec.args, arg.name, &ArgSpec::name) == 0)
        spec.args.push_back({.name = arg.name});
    }
  }

  const std::vector<WrittenTree>& trees_;
  const ReadContext& context_;
  const ConvertOptions& options_;
  std::map<std::string, Place, std::less<>> places_;
  std::map<std::string, NodeSpec> game_nodes_;
  std::set<const WrittenTree*> converted_;
  std::uint64_t count_ = 0;
  bool too_large_ = false;
};

}  // namespace

std::vector<SourceFile> convert_to_nested(const SourceFile& file, const KnownNodes& nodes,
                                          const ConvertOptions& options, Diagnostics& diagnostics) {
  const std::optional<Json> document =
      parse_json(file.bytes, file.path, diagnostics, json_depth_limit(options.limits));
  if (!document) return {};
  Reporter reporter(diagnostics);
  const Catalog catalog(nodes);
  const std::string_view base = std::string_view(file.path).substr(folder_of(file.path).size());
  const ReadContext context{std::string(without_tree_extension(base)), file.path, catalog, options.limits,
                            reporter};
  const std::optional<Dialect> dialect = detect_dialect(*document, catalog);
  const std::vector<WrittenTree> trees =
      dialect ? read_trees(*document, *dialect, context) : std::vector<WrittenTree>();
  if (trees.empty()) reporter.error(document->position(file.path), "there is no tree in this file");
  if (reporter.errors() > 0) return {};

  if (dialect == Dialect::kNested)
    return {{context.name + ".json", to_pretty_json(mended_for_editors(*document, trees.front()))}};
  Converter converter(trees, context, options);
  std::vector<SourceFile> files =
      options.subtrees == Subtrees::kAsFiles ? converter.convert_all() : converter.convert_one(options.title);
  if (reporter.errors() > 0) files.clear();
  return files;
}

}  // namespace brainyard
