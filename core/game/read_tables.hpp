// Fills a game file's tables with the rows of their CSV files.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/game/game_file.hpp"
#include "core/load/project.hpp"

namespace brainyard {

// Rows times declared columns, over all tables. A version keeps about 16 bytes for each, besides text.
constexpr std::uint64_t kMostTableCells = 10'000'000;

// The path that `wanted` names: itself, or else one that differs only in letter case, as on Windows. Null if
// there is none.
const std::string* find_table_path(std::string_view wanted, std::span<const std::string> paths);

// Also sets each table's path to its file's own spelling.
void read_tables(GameFile& game, const ProjectFiles& files, const Limits& limits, Diagnostics& diagnostics);

}  // namespace brainyard
