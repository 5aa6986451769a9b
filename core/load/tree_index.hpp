// Finds the tree that a subtree reference means.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/load/written_tree.hpp"

namespace brainyard {

// With "/" between parts, and without "." or any ".." that can be worked out.
std::string normal_path(std::string_view path);
// "a/b.json" gives "a/b". Only the extensions of tree files are removed.
std::string_view without_tree_extension(std::string_view path);
// Scenarios, Policy networks and schemas lie among trees, and have readers of their own.
bool is_companion_file(std::string_view path);
// "a/b.json" gives "a/", and "b.json" nothing.
std::string_view folder_of(std::string_view path);
// The one of `workspaces` from which a file's subtree paths start; else nothing, for the trees folder.
std::string_view workspace_of(std::string_view file, std::span<const std::string> workspaces);

class TreeIndex {
 public:
  // `workspaces` are the folders that hold a *.b3-workspace, as folder_of gives them.
  TreeIndex(std::span<const WrittenTree> trees, std::vector<std::string> workspaces,
            std::string trees_folder_name);

  // These give a place in `trees`.
  std::optional<std::size_t> find_path(std::string_view path, const WrittenTree& from) const;
  std::optional<std::size_t> find_target(const WrittenNode& node, const WrittenTree& from) const;
  // `starts` and all the trees that they use, each after its own subtrees unless they make a cycle.
  std::vector<std::size_t> subtrees_first(std::span<const std::size_t> starts) const;

  std::string explain_missing(std::string_view path, const WrittenTree& from) const;

 private:
  std::vector<std::size_t> subtrees_of(std::size_t tree) const;
  std::optional<std::size_t> find_from(std::string_view folder, std::string_view path) const;

  std::span<const WrittenTree> trees_;
  std::unordered_map<std::string_view, std::size_t> by_name_;
  std::unordered_map<std::string_view, std::size_t> by_id_;
  std::vector<std::string_view> names_;
  std::unordered_set<std::string_view> top_folders_;
  std::vector<std::string> workspaces_;
  std::string trees_folder_name_;
};

}  // namespace brainyard
