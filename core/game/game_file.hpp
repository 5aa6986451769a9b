// A project's NAME.game.json, parsed: what the game sends, what it understands, and its tables.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/game/game_type.hpp"
#include "core/load/diagnostic.hpp"
#include "core/value/name_table.hpp"
#include "core/value/value.hpp"

namespace brainyard {

// Things with a `name`, in the order of the file.
template <class Item>
class Declared {
 public:
  // False if the name is taken.
  bool add(Item item) {
    if (names_.intern(item.name) != items_.size()) return false;
    items_.push_back(std::move(item));
    return true;
  }
  // Null if there is none.
  const Item* find(std::string_view name) const {
    const std::optional<std::uint32_t> index = names_.find(name);
    return index ? &items_[*index] : nullptr;
  }
  std::vector<std::string_view> names() const { return {names_.names().begin(), names_.names().end()}; }

  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  std::size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  const Item& operator[](std::size_t index) const { return items_[index]; }

 private:
  std::vector<Item> items_;
  NameTable names_;
};

struct GameField {
  std::string name;
  GameType type;
  Position position;
};
using GameFields = Declared<GameField>;

struct GameEvent {
  std::string name;
  GameFields fields;  // Of its data, which is a map.
  Position position;
};

struct GameCommand {
  std::string name;
  std::string doc;
  GameFields args;
  bool awaits = false;
  std::optional<double> timeout;  // Seconds.
  GameFields results;
  Position position;
};

struct GameTable {
  std::string name;
  std::string path;      // Of its file, from the trees folder.
  std::string key;       // The column that rows are found by.
  bool grouped = false;  // Many rows may have one key.
  GameFields columns;
  Position position;
  // A map from each key to its row, or if `grouped` to the list of its rows. A row is a map by column name.
  Value rows;

  // What `table[key]` gives: null, or an empty list if `grouped`, when no row has the key.
  const Value& find(const Value& row_key) const;
};

struct GameSpace {
  std::string position_key;
  std::optional<std::vector<std::string>> agent_keys;
  Position position;
};

// A section that the file leaves out is nothing, and is not checked.
struct GameFile {
  std::string path;  // From the trees folder.
  int rules = 1;
  std::optional<GameFields> vars;
  std::optional<GameFields> shared;
  std::optional<GameFields> entities;
  std::optional<Declared<GameEvent>> events;
  std::optional<Declared<GameCommand>> commands;
  Declared<GameTable> tables;
  std::optional<GameSpace> space;
  // Changes when a cell or a table's declaration may have. 0 if there are no tables.
  std::uint64_t tables_hash = 0;
};

// In both of these, `game` may be null.
inline std::uint64_t tables_hash_of(const GameFile* game) { return game ? game->tables_hash : 0; }
// The variable that holds positions.
inline std::string_view position_key_of(const GameFile* game) {
  return game && game->space ? std::string_view(game->space->position_key) : "pos";
}

}  // namespace brainyard
