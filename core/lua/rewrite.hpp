// Rewrites Lua source so that it is metered and deterministic, keeping every token on its line.
//
// LuaJIT never calls a count hook from compiled code, so the counters have to be in the code itself. The
// result is a chunk that takes the helpers of runtime/hooks.lua and returns the script as a function.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/load/diagnostic.hpp"
#include "core/value/name_table.hpp"

namespace brainyard::lua {

struct Rewritten {
  std::string code;                        // Empty if a diagnostic is an error.
  Diagnostics diagnostics;                 // With line and column, but no file.
  std::vector<std::string> words;          // String literals that name a command or its arguments.
  std::vector<std::string> late_modules;   // Those that a function passes to require.
  std::vector<std::string> key_arguments;  // Node arguments that are used as keys: `bb:get(args.key)`.
};

// Takes UTF-8 with any line ends, and perhaps a "#!" line. For one of a version's files, `keys` gains
// the literals that are used as keys, and its numbers must become their slots.
Rewritten rewrite(std::string_view source, NameTable* keys = nullptr);

}  // namespace brainyard::lua
