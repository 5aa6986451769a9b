// Reads settings from a TOML file that several commands may share.
#pragma once

#include <string>
#include <vector>

#include "tools/cli/command.hpp"

namespace brainyard {

// Fills in the settings of `command` that no stronger source gave. A line under [command] beats one at the
// top. Lines for other commands are passed over; a line that no command takes is a UsageError.
void read_config_file(const std::string& path, std::string_view command, Settings& settings,
                      const std::function<std::vector<std::string>(std::string_view)>& settings_of,
                      const std::vector<std::string_view>& commands);

}  // namespace brainyard
