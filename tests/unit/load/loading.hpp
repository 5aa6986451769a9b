// Loads trees against the real built-in nodes, without compiling them, and shows the outcome as text.
#pragma once

#include <string>
#include <vector>

#include "core/load/load_trees.hpp"
#include "tests/support/files.hpp"

namespace brainyard::test {

struct Loading {
  LoadOptions options;
  std::vector<NodeSpec> scripted;
  std::vector<ScriptTree> script_trees;
  std::string folder = "trees";

  LoadedTrees loaded;
  Diagnostics diagnostics;

  // Single quotes in the files stand for double ones.
  Loading& load(Files files);

  const NodeSource& root(std::string_view tree = "t") const;
  // Sequence[Wait{time:2}, GameCommand:Walk(target->took)], without arguments that have their default.
  std::string shape(std::string_view tree = "t") const;
  std::string names() const;
  // A line for each, with single quotes.
  std::string problems() const;
  // The same, without places and nodes.
  std::string messages() const;
};

Loading load(Files files);
Loading load_with_commands(Files files);
// The file "t.json" with this root, in JSON.
SourceFile rooted(std::string_view root, std::string path = "t.json");
std::string with_double_quotes(std::string text);

}  // namespace brainyard::test
