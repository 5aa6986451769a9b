// What a version needs from its scripts. core/lua implements it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/compile/node_builder.hpp"
#include "core/compile/script_mention.hpp"
#include "core/load/load_trees.hpp"
#include "core/value/name_table.hpp"

namespace brainyard {

struct GameFile;
struct Library;

class ScriptHost {
 public:
  virtual ~ScriptHost() = default;

  // Gives empty tables the keys, and the action and argument names, that the scripts' text holds.
  virtual void declare_names(NameTable& keys, NameTable& words) const = 0;
  // Called once, when every tree is compiled and the names are final.
  virtual void bind(const Library& library) = 0;
  // Bytes in all VMs. Any thread may ask.
  virtual std::uint64_t memory_bytes() const = 0;

  std::vector<NodeKind> kinds;
  std::vector<ScriptTree> trees;
  // Nodes of Flow::kBackground, without children, to add to every tree. Their specs are among `kinds`.
  std::vector<NodeSource> watchers;
  bool sets_locals = false;             // Some script could add a key to a scope.
  std::vector<ScriptMention> mentions;  // From every file that was run or required, until bind().
};

// Runs the scripts in one VM for each thread. Null if there are no scripts.
std::shared_ptr<ScriptHost> load_scripts(const ProjectFiles& files, const LoadOptions& options,
                                         Diagnostics& diagnostics, const GameFile* game = nullptr);

}  // namespace brainyard
