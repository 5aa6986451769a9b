#include "core/load/tree_index.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/load/fields.hpp"
#include "core/load/file_names.hpp"
#include "core/load/reporter.hpp"

namespace brainyard {

std::string normal_path(std::string_view path) {
  std::vector<std::string_view> parts;
  while (!path.empty()) {
    const std::string_view part = path.substr(0, path.find_first_of("/\\"));
    path.remove_prefix(std::min(part.size() + 1, path.size()));
    if (part == ".." && !parts.empty() && parts.back() != "..") {
      parts.pop_back();
    } else if (!part.empty() && part != ".") {
      parts.push_back(part);
    }
  }
  return fmt::format("{}", fmt::join(parts, "/"));
}

std::string_view without_tree_extension(std::string_view path) {
  const std::string_view extension = path.substr(std::min(path.rfind('.'), path.size()));
  const bool known = equal_ignoring_case(extension, ".json") || equal_ignoring_case(extension, ".b3");
  return known ? path.substr(0, path.size() - extension.size()) : path;
}

bool is_companion_file(std::string_view path) {
  return has_extension(path, ".test.json") || has_extension(path, ".model.json") ||
         has_extension(path, ".schema.json");
}

std::string_view folder_of(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

TreeIndex::TreeIndex(std::span<const WrittenTree> trees, std::vector<std::string> workspaces,
                     std::string trees_folder_name)
    : trees_(trees), workspaces_(std::move(workspaces)), trees_folder_name_(std::move(trees_folder_name)) {
  for (std::size_t at = 0; at < trees.size(); ++at) {
    by_name_.emplace(trees[at].name, at);
    names_.push_back(trees[at].name);
    top_folders_.insert(names_.back().substr(0, names_.back().find('/') + 1));
    if (!trees[at].id.empty()) by_id_.emplace(trees[at].id, at);
  }
}

std::optional<std::size_t> TreeIndex::find_path(std::string_view path, const WrittenTree& from) const {
  // The classic reader gives a tree's very name, and a title may hold anything.
  if (from.dialect == Dialect::kClassic) {
    if (const auto found = by_name_.find(path); found != by_name_.end()) return found->second;
  }
  const std::string_view workspace = workspace_of(from.file, workspaces_);
  std::optional<std::size_t> found = find_from(workspace, path);
  if (!found) found = find_from("", path);
  if (found || workspace != "../") return found;
  // The trees folder was renamed or mounted elsewhere, and the path still starts with its old name.
  const std::string normal = normal_path(path);
  const std::size_t slash = normal.find('/');
  const bool is_subfolder = top_folders_.contains(std::string_view(normal).substr(0, slash + 1));
  return is_subfolder ? std::nullopt : find_from("", normal.substr(slash + 1));
}

std::optional<std::size_t> TreeIndex::find_target(const WrittenNode& node, const WrittenTree& from) const {
  if (!node.tree_id.empty()) {
    const auto found = by_id_.find(node.tree_id);
    return found == by_id_.end() ? std::nullopt : std::optional(found->second);
  }
  if (!node.path.empty()) return find_path(node.path, from);
  const WrittenArg* called = node.meaning == "Subtree" ? find_arg(node.fields.args, "path") : nullptr;
  return called ? find_path(trim_spaces(called->value.as_string()), from) : std::nullopt;
}

// Without recursion, since a chain of files may be any length.
std::vector<std::size_t> TreeIndex::subtrees_first(std::span<const std::size_t> starts) const {
  std::vector<std::size_t> order;
  std::vector<bool> seen(trees_.size());
  std::vector<std::pair<std::size_t, std::vector<std::size_t>>> open;
  const auto visit = [&](std::size_t tree) {
    if (!seen[tree]) open.emplace_back(tree, subtrees_of(tree));
    seen[tree] = true;
  };
  for (const std::size_t start : starts) {
    for (visit(start); !open.empty();) {
      std::vector<std::size_t>& targets = open.back().second;
      if (targets.empty()) {
        order.push_back(open.back().first);
        open.pop_back();
      } else {
        const std::size_t target = targets.back();
        targets.pop_back();
        visit(target);
      }
    }
  }
  return order;
}

std::vector<std::size_t> TreeIndex::subtrees_of(std::size_t tree) const {
  std::vector<std::size_t> targets;
  for (std::vector<const WrittenNode*> left{&trees_[tree].root}; !left.empty();) {
    const WrittenNode& node = *left.back();
    left.pop_back();
    if (const std::optional<std::size_t> target = find_target(node, trees_[tree])) targets.push_back(*target);
    for (const WrittenNode& child : node.children) left.push_back(&child);
  }
  return targets;
}

std::string TreeIndex::explain_missing(std::string_view path, const WrittenTree& from) const {
  const std::string_view workspace = workspace_of(from.file, workspaces_);
  const std::string start = workspace.empty() ? "the trees folder" : "the workspace's folder";
  const std::string prefix = workspace == "../" ? trees_folder_name_ + "/" : "";
  const std::size_t hidden = workspace == "../" ? 0 : workspace.size();
  const std::optional<std::size_t> sibling = find_from(folder_of(from.file), path);
  std::vector<std::string> paths;
  for (const std::string_view name : sibling ? std::span(&names_[*sibling], 1) : std::span(names_)) {
    if (name.starts_with(workspace.substr(0, hidden)))
      paths.push_back(fmt::format("{}{}.json", prefix, name.substr(hidden)));
  }
  const std::vector<std::string_view> candidates(paths.begin(), paths.end());
  const std::string written = fmt::format("{}.json", without_tree_extension(normal_path(path)));
  return fmt::format("no tree lies at \"{}\", counted from {}{}", path, start,
                     likely_typo_hint(sibling && !paths.empty() ? paths.front() : written, candidates));
}

std::optional<std::size_t> TreeIndex::find_from(std::string_view folder, std::string_view path) const {
  const std::string normal = normal_path(fmt::format("{}{}", folder, path));
  const std::string back_inside = "../" + trees_folder_name_ + "/";
  const std::string_view inside =
      std::string_view(normal).substr(normal.starts_with(back_inside) ? back_inside.size() : 0);
  const auto found = by_name_.find(without_tree_extension(inside));
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

std::string_view workspace_of(std::string_view file, std::span<const std::string> workspaces) {
  std::optional<std::string_view> closest;
  for (const std::string& folder : workspaces) {
    if (file.starts_with(folder) && (!closest || folder.size() > closest->size())) closest = folder;
  }
  if (closest) return *closest;
  return std::find(workspaces.begin(), workspaces.end(), "../") == workspaces.end() ? "" : "../";
}

}  // namespace brainyard
