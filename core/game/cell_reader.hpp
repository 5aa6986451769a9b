// Turns the text of a table's cell into a value of its column's type.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/game/game_type.hpp"

namespace brainyard {

// Why a cell is wrong or ambiguous.
struct CellError {
  std::string message;
};

// Reads the cells of one file, whose way of writing numbers it learns as it goes.
class CellReader {
 public:
  explicit CellReader(char separator) : may_group_with_points_(separator != ',') {}

  // Null for an empty cell that may be empty. Throws CellError.
  Value read(std::string_view text, const GameType& type);

  // Whether 1.000 may mean a thousand. A decimal comma makes it so in any file.
  bool may_group_with_points() const { return may_group_with_points_; }

 private:
  Value read_item(std::string_view text, const GameType& type);
  Value read_number(std::string_view text, bool whole);
  Value read_any(std::string_view text);
  Value read_vector(std::string_view text);
  Value read_list(std::string_view text, const GameType& type);

  bool may_group_with_points_;
};

}  // namespace brainyard
