// Short ways to run a piece of Lua as a task.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "core/library/load_library.hpp"
#include "tests/support/game.hpp"

namespace brainyard::test {

inline std::string task(const std::string& name, const std::string& body) {
  return "brainyard.task('" + name + "', function(bb, args, ...) " + body + " end)\n";
}

// Agent 1 runs `tree`, with `script` as s.lua.
inline Game scripted(std::string_view tree, const std::string& script, const LoadOptions& options = {}) {
  return Game::with_agent(tree, {{"s.lua", script}}, options);
}

inline Game running_task(const std::string& body, const LoadOptions& options = {}) {
  return scripted("T", task("T", body), options);
}

// Lua that defines joined(...): its arguments as text, between commas.
inline const std::string kJoined =
    "local function joined(...) local parts = {} for i = 1, select('#', ...) do "
    "parts[i] = tostring((select(i, ...))) end return table.concat(parts, ',') end ";

// What a function with this body returns in a task, joined; or else the tick's errors.
inline std::string result_of(const std::string& body, const std::string& vars = "{}",
                             const LoadOptions& options = {}) {
  Game game = running_task(kJoined + "bb:set('result', joined((function() " + body + " end)()))", options);
  game.set(vars);
  return game.error_messages() + std::string(game.world().inspect(1)->vars.field("result").as_string());
}

inline std::string problems_of(const std::string& script) { return load_problems({{"s.lua", script}}); }

// Like load_problems(), with the notes too.
inline std::string all_diagnostics(const Files& files) {
  std::string text;
  for (const Diagnostic& each : load_library(project_of(files), {}).diagnostics)
    text += to_string(each) + '\n';
  return text;
}

inline testing::AssertionResult holds(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << text << "\" lacks \"" << part << '"';
}

// A tick that spawns agents `first` to `last` on one tree.
inline std::string spawning(int first, int last, const std::string& tree, const std::string& vars = "{}") {
  std::string list;
  for (int agent = first; agent <= last; ++agent) {
    list += list.empty() ? "" : ",";
    list.append("{agent: ")
        .append(std::to_string(agent))
        .append(", tree: '")
        .append(tree)
        .append("', vars: ")
        .append(vars)
        .append("}");
  }
  return "{spawn: [" + list + "]}";
}

}  // namespace brainyard::test
