#include "core/game/command_arguments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/load/reporter.hpp"
#include "core/value/suggest.hpp"

namespace brainyard {

std::string find_argument_fault(const GameCommand& command, std::span<const NamedValue> arguments) {
  for (const auto& [name, value] : arguments) {
    const GameField* declared = command.args.find(name);
    if (!declared) {
      return fmt::format("{} takes no argument '{:.200}'{}", command.name, name,
                         did_you_mean(name, command.args.names(), '\''));
    }
    if (!fits(*value, declared->type)) {
      return fmt::format("the argument '{}' of {} must be {}, not {}", name, command.name,
                         to_string(declared->type), show_value(*value));
    }
  }
  for (const GameField& declared : command.args) {
    const auto sets_it = [&](const NamedValue& each) {
      return each.name == declared.name && !each.value->is_null();
    };
    if (!declared.type.optional && std::none_of(arguments.begin(), arguments.end(), sets_it))
      return fmt::format("{} needs the argument '{}', which is unset", command.name, declared.name);
  }
  return "";
}

}  // namespace brainyard
