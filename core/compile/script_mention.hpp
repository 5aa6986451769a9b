// A name of the game's that a script's text holds, so that it can be checked as a tree's names are.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/load/diagnostic.hpp"

namespace brainyard {

struct ScriptMention {
  enum class Kind : std::uint8_t {
    kReadsKey,
    kWritesKey,
    kEntityKey,
    kCommand,
    kTakesEvent,
    kSendsEvent,
    kTable
  };

  Kind kind = Kind::kReadsKey;
  std::string name;  // Empty if it is computed, or if the call may not be to the blackboard.
  Position position;
  std::string node_argument;  // For a computed name that is written `args.x`: "x".
  // For a command whose arguments are left out, or are a table of only `name = value` fields.
  bool has_literal_args = false;
  std::vector<std::string> arguments;
  bool is_field_of_owner = false;  // For a key that is written `env.owner.x`.
};

}  // namespace brainyard
