// Finds expectations that name something which cannot occur. Some of them, such as a mistyped action in
// `expect_never`, would otherwise always pass.
#pragma once

#include <set>

#include "core/engine/library.hpp"
#include "core/load/tree_source.hpp"
#include "server/scenario/judge.hpp"

namespace brainyard::scenario {

// Names are looked for in the whole project, so that a scenario can check that one tree never does what
// another does.
class KnownNames {
 public:
  using Names = std::set<std::string, std::less<>>;

  // The library must outlast it.
  explicit KnownNames(const Library& library);

  std::optional<Failure> find_impossible(const Scenario& scenario) const;

 private:
  class Search;

  void add_tree(const std::string& tree, const NodeSource& node);

  const Library& library_;
  Names words_;  // Actions and their arguments.
  Names variables_;
  Names states_;
  Names texts_;  // The strings in nodes' arguments.
  Names trees_with_scripts_;
};

}  // namespace brainyard::scenario
