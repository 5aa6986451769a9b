// Finds the header of a table's file: the row that names the declared columns.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/game/game_file.hpp"

namespace brainyard {

struct TableHeader {
  char separator = ',';
  std::uint32_t row = 0;
  std::vector<std::string> cells;
  std::vector<std::size_t> places;  // Among the cells, for each declared column.
};

// `text` is from decode_csv(). Nothing, with an error, if no row near the top names each column once.
std::optional<TableHeader> find_table_header(std::string_view text, const GameFields& columns,
                                             std::string_view file, Diagnostics& diagnostics);

}  // namespace brainyard
