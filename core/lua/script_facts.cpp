#include "core/lua/script_facts.hpp"

#include <fmt/core.h>

#include "core/value/suggest.hpp"

namespace brainyard::lua {

Diagnostics unknown_names(const Rewritten& script, const DefinedNames& defined, Severity severity) {
  Diagnostics found;
  const auto report = [&](const PlacedName& unknown, const std::string& problem, const auto& known) {
    const std::vector<std::string_view> names(known.begin(), known.end());
    found.push_back({severity, unknown.position, "", "", problem + did_you_mean(unknown.name, names, '\'')});
  };
  for (const PlacedName& global : script.globals) {
    const std::string& name = global.name;
    const std::size_t dot = name.find('.');
    if (defined.globals.contains(name) ||
        (dot != std::string::npos && !defined.libraries.contains(name.substr(0, dot))))
      continue;
    report(global, fmt::format("no script defines the global '{:.200}', so it is nil", name),
           defined.globals);
  }
  for (const PlacedName& method : script.methods) {
    if (defined.methods.contains(method.name)) continue;
    report(method, fmt::format("bb has no method '{:.200}'", method.name), defined.methods);
  }
  return found;
}

ScriptEvents event_uses(const ScriptsByPath& files, std::string_view path, bool globals_were_written) {
  const auto own = files.find(path);
  const bool stands_alone = own != files.end() && !globals_were_written && !path.starts_with("lib/") &&
                            !own->second.rewritten.reaches_other_files;
  ScriptEvents uses;
  std::set<std::string> names;
  for (const auto& [other, script] : files) {
    if (!script.was_run || (stands_alone && other != path)) continue;
    uses.wakes_on_any |= script.rewritten.may_wait;
    for (const ScriptMention& mention : script.rewritten.mentions) {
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
