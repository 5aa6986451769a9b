#include "core/lua/script_facts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/value/suggest.hpp"

namespace brainyard::lua {
namespace {

std::string hint_among(std::string_view name, const std::set<std::string, std::less<>>& known) {
  return did_you_mean(name, std::vector<std::string_view>(known.begin(), known.end()), '\'');
}

// As path_of() in runtime/sandbox.lua finds it.
bool is_module_at(std::string name, std::string_view path) {
  if (name.empty()) return path.starts_with("lib/");
  std::replace(name.begin(), name.end(), '.', '/');
  return path == "lib/" + name + ".lua" || path == "lib/" + name + "/init.lua" || path == name + ".lua";
}

std::vector<const Rewritten*> within_reach(const ScriptsByPath& files, std::string_view path) {
  std::vector<const Rewritten*> reached;
  std::set<std::string_view> seen;
  const auto reach = [&](const auto& is_wanted) {
    for (const auto& [other, script] : files) {
      if (script.was_run && is_wanted(other, script.rewritten) && seen.insert(other).second)
        reached.push_back(&script.rewritten);
    }
  };
  reach([&](std::string_view other, const Rewritten& script) {
    return other == path || script.shares_functions;
  });
  std::set<std::string_view> modules;
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (std::size_t at = 0; at < reached.size(); ++at) {
    for (const std::string& module : reached[at]->modules) {
      if (modules.insert(module).second)
        reach([&](std::string_view other, const Rewritten&) { return is_module_at(module, other); });
    }
  }
  return reached;
}

}  // namespace

Diagnostics unknown_names(const Rewritten& script, const DefinedNames& defined, Severity severity) {
  Diagnostics found;
  for (const auto& [name, position] : script.globals) {
    const std::size_t dot = name.find('.');
    if (defined.globals.contains(name) ||
        (dot != std::string::npos && !defined.libraries.contains(name.substr(0, dot))))
      continue;
    found.push_back({severity,
                     position,
                     {},
                     {},
                     fmt::format("no script defines the global '{:.200}', so it is nil{}", name,
                                 hint_among(name, defined.globals))});
  }
  for (const auto& [name, position] : script.methods) {
    if (defined.methods.contains(name)) continue;
    found.push_back({severity,
                     position,
                     {},
                     {},
                     fmt::format("bb has no method '{:.200}'{}", name, hint_among(name, defined.methods))});
  }
  return found;
}

ScriptEvents event_uses(const ScriptsByPath& files, std::string_view path) {
  ScriptEvents uses;
  std::set<std::string> names;
  for (const Rewritten* script : within_reach(files, path)) {
    uses.wakes_on_any |= script->may_wait;
    for (const ScriptMention& mention : script->mentions) {
      if (mention.kind != ScriptMention::Kind::kTakesEvent) continue;
      if (!mention.name.empty()) {
        names.insert(mention.name);
      } else {
        uses.takes_any = true;
      }
    }
  }
  uses.taken.assign(names.begin(), names.end());
  return uses;
}

}  // namespace brainyard::lua
