// A command's settings as flags: reading them from the command line, and listing them for --help.
#pragma once

#include <string>
#include <vector>

#include "base/settings/settings.hpp"

namespace brainyard {

// Throws UsageError.
void read_flags(const std::vector<std::string>& words, Settings& settings);
std::string flags_help(Settings& settings);

}  // namespace brainyard
