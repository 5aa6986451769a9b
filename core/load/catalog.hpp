// Every name that a tree's node may have: built in, scripted, or declared by the game.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/load/load_trees.hpp"
#include "core/load/settings.hpp"

namespace brainyard {

class Catalog {
 public:
  explicit Catalog(const KnownNodes& nodes);

  void declare(Declaration declaration);

  // These give null for an unknown name. Only hidden() finds a hidden node.
  const NodeSpec* scripted(std::string_view name) const;
  const NodeSpec* built_in(std::string_view name) const;
  const NodeSpec* hidden(std::string_view name) const;
  // Without a game file, built_in() leaves out the nodes that the first release lacked, as a project may use
  // those names for its game's own leaves. This finds them.
  const NodeSpec* new_built_in(std::string_view name) const;
  // Of several: the game file's, then one in a folder above `tree_file`, then one that makes it a command,
  // then the closest, then the last.
  const Declaration* declaration(std::string_view name, std::string_view tree_file) const;

  int rules() const { return rules_; }
  bool is_game_path(std::string_view path) const { return game_paths_.contains(path); }
  bool may_lack_scripted() const { return scripts_failed_; }
  // Whether the name's meaning comes from the game's scripts or settings, whatever is built in.
  bool is_replaced(std::string_view name) const;
  // The declared leaves that the game carries out, by name.
  std::vector<Declaration> game_nodes(UnknownLeaves unknown_leaves) const;
  // Those that work without --unknown-leaves, for suggestions.
  const std::vector<std::string_view>& names() const { return names_; }

 private:
  using SpecsByName = std::unordered_map<std::string_view, const NodeSpec*>;

  bool scripts_failed_;
  int rules_;
  std::set<std::string, std::less<>> game_paths_;
  SpecsByName scripted_;
  SpecsByName built_in_;
  SpecsByName new_built_in_;
  SpecsByName hidden_;
  std::map<std::string, std::vector<Declaration>, std::less<>> declarations_;
  std::vector<std::string_view> names_;
};

}  // namespace brainyard
