// Holds the arguments of a command that is about to be sent to its declaration.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/game/game_file.hpp"

namespace brainyard {

struct NamedValue {
  std::string_view name;
  const Value* value = nullptr;
};

// Why the command may not be sent: an argument is undeclared, has the wrong type, or is required and unset.
// Empty if it may.
std::string find_argument_fault(const GameCommand& command, std::span<const NamedValue> arguments);

}  // namespace brainyard
