// Finds a project's game file and reads its declarations.
#pragma once

#include <optional>
#include <string_view>

#include "core/game/game_file.hpp"
#include "core/load/project.hpp"

namespace brainyard {

// Whatever --max-file-bytes says, since it is read at each look for changes.
constexpr std::size_t kMostGameFileBytes = 16 << 20;

// NAME.game.json, in any letter case.
bool has_game_file_name(std::string_view path);

// False for a file of such a name that holds a tree, or JSON with none of a game file's sections.
bool is_game_file(const SourceFile& file);

// Nothing if the project has no game file, or if it has errors. Tables are left without their rows.
std::optional<GameFile> read_game_file(const ProjectFiles& files, Diagnostics& diagnostics);

}  // namespace brainyard
