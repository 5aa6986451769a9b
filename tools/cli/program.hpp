// Picks a command from the program's arguments, gathers its settings and runs it.
#pragma once

#include <string>
#include <vector>

#include "tools/cli/command.hpp"

namespace brainyard {

// `words` leaves out the program's own name. Gives the exit status.
int run_program(std::vector<CommandSpec> commands, std::vector<std::string> words);

}  // namespace brainyard
