// One tree under either set of rules.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "core/library/load_library.hpp"
#include "tests/support/game.hpp"

namespace brainyard::test {

inline Files rules_file(int rules) {
  return {{"my.game.json", "{\"rules\": " + std::to_string(rules) + "}"}};
}

inline Files project_under(int rules, const std::string& notation) {
  Files files = rules_file(rules);
  files.push_back({"t.json", tree_file(notation)});
  return files;
}

inline Game game_under(int rules, const std::string& notation, const LoadOptions& options = {}) {
  return Game::with_agent(notation, rules_file(rules), options);
}

inline std::string control(Game& game, const std::string& settings) {
  return game.tick("{control: [{agent: 1, " + settings + "}]}");
}

// A tick in which agent 1 gets both events.
inline std::string two_events(Game& game, const std::string& first, const std::string& second) {
  return game.tick("{events: [{agent: 1, name: '" + first + "'}, {agent: 1, name: '" + second + "'}]}");
}

}  // namespace brainyard::test
