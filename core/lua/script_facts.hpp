// What the text of a version's scripts says once they have loaded: which names are unknown, and which events
// the nodes of a file can take.
#pragma once

#include <map>
#include <set>
#include <string>

#include "core/load/node_spec.hpp"
#include "core/lua/rewrite.hpp"

namespace brainyard::lua {

struct Script {
  std::string source;
  Rewritten rewritten;
  bool was_run = false;  // Not a file of lib/ that nothing requires.
};

using ScriptsByPath = std::map<std::string, Script, std::less<>>;

// As runtime/sandbox.lua lists them. A library's fields are among the globals: "math.floor".
struct DefinedNames {
  std::set<std::string, std::less<>> globals;
  std::set<std::string, std::less<>> libraries;
  std::set<std::string, std::less<>> methods;
};

Diagnostics unknown_names(const Rewritten& script, const DefinedNames& defined, Severity severity);

// Functions can pass between files through modules and globals. So this counts what every file holds, unless
// the one at `path` can have no such contact.
ScriptEvents event_uses(const ScriptsByPath& files, std::string_view path, bool globals_were_written);

}  // namespace brainyard::lua
