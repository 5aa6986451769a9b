// Rewrites Lua source so that it is metered and deterministic, keeping every token on its line.
//
// LuaJIT never calls a count hook from compiled code, so the counters have to be in the code itself. The
// result is a chunk that takes the helpers of runtime/hooks.lua and returns the script as a function.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "core/compile/script_mention.hpp"
#include "core/load/diagnostic.hpp"
#include "core/value/name_table.hpp"

namespace brainyard::lua {

struct PlacedName {
  std::string name;
  Position position;
};

// No position in it names a file.
struct Rewritten {
  std::string code;  // Empty if a diagnostic is an error.
  Diagnostics diagnostics;
  std::vector<std::string> words;          // String literals that name a command or its arguments.
  std::vector<std::string> late_modules;   // Those that a function passes to require.
  std::vector<std::string> key_arguments;  // Node arguments that are used as keys: `bb:get(args.key)`.

  std::deque<ScriptMention> mentions;
  std::deque<PlacedName> globals;  // The first read of each, and of each field of one: "math", "math.floor".
  std::deque<PlacedName> methods;  // Each that is called on `bb`.
  // These are from its words alone, so each may be true needlessly.
  bool reaches_other_files = false;  // Through require or TaskRegistry.get.
  bool may_wait = false;             // It holds the text "waiting".
  bool may_read_items = false;       // Of a list.
  bool may_grow_tables = false;      // After it has loaded.
};

// Takes UTF-8 with any line ends, and perhaps a "#!" line. For one of a version's files, `keys` gains
// the literals that are used as keys, and its numbers must become their slots.
Rewritten rewrite(std::string_view source, NameTable* keys = nullptr);

}  // namespace brainyard::lua
