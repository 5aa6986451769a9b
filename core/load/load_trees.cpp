#include "core/load/load_trees.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/load/dialects.hpp"
#include "core/load/editor_advice.hpp"
#include "core/load/expand.hpp"
#include "core/load/fields.hpp"
#include "core/load/file_names.hpp"
#include "core/load/lint.hpp"
#include "core/load/rule_advice.hpp"
#include "core/load/survey.hpp"

namespace brainyard {
namespace {

class ProjectReader {
 public:
  ProjectReader(const ProjectFiles& files, Catalog& catalog, const Limits& limits, Reporter& reporter)
      : files_(files), catalog_(catalog), limits_(limits), reporter_(reporter) {}

  // By name.
  std::vector<WrittenTree> read(std::span<const ScriptTree> script_trees) {
    std::vector<const SourceFile*> sorted;
    for (const SourceFile& file : files_.trees) sorted.push_back(&file);
    std::ranges::sort(sorted, {}, &SourceFile::path);

    // What a tree's names mean depends on every declaration, so trees wait until all are known.
    std::vector<std::pair<const SourceFile*, Json>> waiting;
    for (const SourceFile* file : sorted) {
      if (std::optional<Json> document = read_unless_tree(*file))
        waiting.emplace_back(file, std::move(*document));
    }
    for (auto& [file, document] : waiting) read_tree_file(*file, std::exchange(document, {}));
    for (const ScriptTree& tree : script_trees) read_script_tree(tree);
    return sorted_trees();
  }

  const std::vector<std::string>& workspaces() const { return workspaces_; }

 private:
  // Gives the document if it may be a tree.
  std::optional<Json> read_unless_tree(const SourceFile& file) {
    if (is_companion_file(file.path) || catalog_.is_game_path(file.path)) return std::nullopt;
    if (has_extension(file.path, ".b3-workspace")) {
      workspaces_.emplace_back(folder_of(file.path));
      return std::nullopt;
    }
    const bool beside = file.path.starts_with("../");
    const bool setting = beside || has_extension(file.path, ".b3-setting");
    const std::string shown = shown_path(files_.trees_folder, file.path);
    // `brainyard nodes > node-config.b3-setting` empties the file before it is read.
    if (setting && file.bytes.empty()) {
      reporter_.warning({shown}, "skipped: the file is empty");
      return std::nullopt;
    }
    std::optional<Json> document = parse_within_limits(file, shown);
    if (!document) {
      if (!setting) add_unreadable(std::string(without_tree_extension(file.path)), file.path, {shown});
      return std::nullopt;
    }
    if (!setting && !is_node_list(*document)) return document;
    for (Declaration& declaration : read_declarations(*document, shown, reporter_)) {
      declaration.folder = beside ? "" : folder_of(file.path);
      catalog_.declare(std::move(declaration));
    }
    return std::nullopt;
  }

  std::optional<Json> parse_within_limits(const SourceFile& file, const std::string& shown) {
    if (file.bytes.size() > limits_.file_bytes) {
      reporter_.error({shown},
                      fmt::format("the file is larger than the limit of {} bytes", limits_.file_bytes));
      return std::nullopt;
    }
    Diagnostics problems;
    std::optional<Json> document = parse_json(file.bytes, shown, problems, json_depth_limit(limits_));
    for (Diagnostic& problem : problems) reporter_.add(std::move(problem));
    return document;
  }

  void read_tree_file(const SourceFile& file, const Json& document) {
    const ReadContext context{std::string(without_tree_extension(file.path)),
                              shown_path(files_.trees_folder, file.path), catalog_, limits_, reporter_};
    const std::optional<Dialect> dialect = detect_dialect(document, catalog_);
    if (!dialect) {
      return reporter_.warning(document.position(context.file),
                               "skipped: this is no tree, as it has no \"root\" node");
    }
    for (WrittenTree& tree : read_trees(document, *dialect, context)) {
      tree.file = file.path;
      trees_.push_back(std::move(tree));
    }
  }

  void read_script_tree(const ScriptTree& script) {
    const auto refuse = [&](const std::string& why) {
      reporter_.error(script.position, fmt::format("the tree \"{}\" {}", script.name, why));
      add_unreadable(script.name, "", script.position);
    };
    if (script.document.depth() > json_depth_limit(limits_)) {
      return refuse(fmt::format("goes past the limit of {} levels", level_limit(limits_)));
    }
    Json document = Json::from_value(script.document, script.position.line, script.position.column);
    // A table is known to be a tree, so it may be a bare node in either dialect.
    std::optional<Dialect> dialect = detect_dialect(document, catalog_);
    if (!dialect && !document["type"].is_null()) dialect = Dialect::kTask;
    if (!dialect && !document["name"].is_null() && document["root"].is_null()) dialect = Dialect::kNested;
    if (!dialect)
      return refuse("needs a \"root\" node, or must itself be a node with a \"name\" or \"type\"");
    for (WrittenTree& tree :
         read_trees(document, *dialect, {script.name, script.position.file, catalog_, limits_, reporter_})) {
      trees_.push_back(std::move(tree));
    }
  }

  // Keeps its name known, so that the trees that use it add no errors of their own.
  void add_unreadable(std::string name, std::string file, Position position) {
    trees_.push_back({.name = std::move(name),
                      .file = std::move(file),
                      .root = {.position = std::move(position)},
                      .faulty = true});
  }

  std::vector<WrittenTree> sorted_trees() {
    std::ranges::stable_sort(trees_, {}, &WrittenTree::name);
    std::vector<WrittenTree> distinct;
    for (WrittenTree& tree : trees_) {
      if (distinct.empty() || distinct.back().name != tree.name) {
        distinct.push_back(std::move(tree));
      } else {
        reporter_.error(tree.root.position, fmt::format("{} also has a tree named \"{}\"; rename one of them",
                                                        distinct.back().root.position.file, tree.name));
      }
    }
    return distinct;
  }

  const ProjectFiles& files_;
  Catalog& catalog_;
  const Limits& limits_;
  Reporter& reporter_;
  std::vector<WrittenTree> trees_;
  std::vector<std::string> workspaces_;
};

}  // namespace

LoadedTrees load_trees(const ProjectFiles& files, std::span<const ScriptTree> script_trees,
                       const KnownNodes& nodes, const LoadOptions& options, Diagnostics& diagnostics) {
  Diagnostics found;
  Reporter reporter(found);
  Catalog catalog(nodes);
  ProjectReader reader(files, catalog, options.limits, reporter);
  const std::vector<WrittenTree> written = reader.read(script_trees);
  const TreeIndex index(written, reader.workspaces(), files.trees_folder_name);
  LoadedTrees loaded{expand_trees(written, index, {catalog, options, reporter})};
  for (Declaration& leaf : catalog.game_nodes(options.unknown_leaves))
    loaded.game_nodes.push_back(std::move(leaf.spec));

  for (const WrittenTree& tree : written) warn_of_duplicate_ids(tree, reporter);
  advise_on_editors(files, written, reporter);
  for (const TreeSource& tree : loaded.trees) {
    warn_of_dead_ends(tree.root, reporter);
    advise_on_rules(tree.root, catalog.rules(), reporter);
  }
  sort_and_deduplicate(found);
  diagnostics.insert(diagnostics.end(), std::make_move_iterator(found.begin()),
                     std::make_move_iterator(found.end()));
  return loaded;
}

std::vector<Declaration> declared_commands(const ProjectFiles& files, const Limits& limits) {
  Diagnostics ignored;
  Reporter reporter(ignored);
  Catalog catalog({});
  ProjectReader(files, catalog, limits, reporter).read({});
  return catalog.game_nodes(UnknownLeaves::kError);
}

std::vector<Declaration> leaves_declared_for(std::string_view folder, const ProjectFiles& files,
                                             const Limits& limits) {
  Diagnostics ignored;
  Reporter reporter(ignored);
  Catalog catalog({});
  ProjectReader(files, catalog, limits, reporter).read({});
  std::vector<Declaration> leaves = catalog.game_nodes(UnknownLeaves::kCommand);
  for (Declaration& leaf : leaves) leaf = *catalog.declaration(leaf.spec.name, folder);
  return leaves;
}

std::vector<std::string> files_used_by(std::span<const std::string> paths, const ProjectFiles& files,
                                       const Limits& limits) {
  Diagnostics ignored;
  Reporter reporter(ignored);
  Catalog catalog({});
  ProjectReader reader(files, catalog, limits, reporter);
  const std::vector<WrittenTree> trees = reader.read({});
  const TreeIndex index(trees, reader.workspaces(), files.trees_folder_name);
  std::vector<std::size_t> starts;
  for (std::size_t tree = 0; tree < trees.size(); ++tree) {
    if (std::find(paths.begin(), paths.end(), trees[tree].file) != paths.end()) starts.push_back(tree);
  }
  std::vector<std::string> used(paths.begin(), paths.end());
  for (const std::size_t tree : index.subtrees_first(starts)) used.push_back(trees[tree].file);
  return used;
}

}  // namespace brainyard
