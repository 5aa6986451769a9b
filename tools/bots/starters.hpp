// What `brainyard init --bots KIND` writes.
#pragma once

#include <string_view>
#include <vector>

#include "core/load/project.hpp"

namespace brainyard::swarm {

std::vector<std::string_view> bot_starter_kinds();
// The files of starters/common, and over them those of the kind's own folder.
std::vector<SourceFile> bot_starter(std::string_view kind);
// A --target for that kind of game, to show as an example.
std::string_view example_target(std::string_view kind);

}  // namespace brainyard::swarm
