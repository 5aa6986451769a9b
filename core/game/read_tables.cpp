#include "core/game/read_tables.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/game/cell_reader.hpp"
#include "core/game/csv.hpp"
#include "core/game/table_header.hpp"
#include "core/load/fields.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kMostErrorsInATable = 20;

class TableReader {
 public:
  TableReader(GameTable& table, std::string file, TableHeader header)
      : table_(table), file_(std::move(file)), header_(std::move(header)), cells_(header_.separator) {
    for (const GameField& column : table.columns) {
      if (column.name == table.key) key_column_ = names_.size();
      names_.push_back(Value::string(column.name).as_key());
    }
  }

  // False if the rows do not fit in `cells_left`.
  bool count_cells(std::string_view text, std::uint64_t& cells_left) {
    // Lines bound the rows, so only a file that may be too large is read twice.
    auto rows = static_cast<std::uint64_t>(std::count(text.begin(), text.end(), '\n')) - header_.row;
    const std::uint64_t most_rows = cells_left / names_.size();
    if (rows > most_rows) {
      rows = 0;
      Diagnostics ignored;
      read_csv(text, header_.separator, file_, ignored,
               [&](const CsvRow& row) { return row.number <= header_.row || ++rows <= most_rows; });
    }
    if (rows <= most_rows) {
      cells_left -= rows * names_.size();
      return true;
    }
    errors_.push_back({.position = {file_},
                       .message = fmt::format("with this file, the tables go past the limit of {} cells, "
                                              "counted as rows times declared columns",
                                              kMostTableCells)});
    return false;
  }

  void read(std::string_view text) {
    const bool grouped_with_points = cells_.may_group_with_points();
    read_rows(text);
    // A decimal comma has turned up, so numbers above it may be ambiguous after all.
    if (cells_.may_group_with_points() != grouped_with_points) read_rows(text);
    index_rows();
  }

  // Once every table has its rows.
  void check_references(const GameFile& game) {
    for (std::size_t column = 0; column < names_.size(); ++column) {
      const GameTable* target = game.tables.find(table_.columns[column].type.table);
      if (!target) continue;
      for (const Row& row : rows_) check_reference(row.value.field(names_[column]), *target, row, column);
    }
  }

  const Diagnostics& errors() const { return errors_; }

 private:
  struct Row {
    std::uint32_t number = 0;
    std::uint32_t line = 0;
    Value key;
    Value value;
  };

  void read_rows(std::string_view text) {
    rows_.clear();
    errors_.clear();
    read_csv(text, header_.separator, file_, errors_, [this](const CsvRow& row) {
      if (row.number > header_.row && holds_data(row)) read_row(row);
      return errors_.size() < kMostErrorsInATable;
    });
  }

  std::string_view cell(const CsvRow& row, std::size_t column) const {
    const std::size_t place = header_.places[column];
    return place < row.cells.size() ? std::string_view(row.cells[place]) : std::string_view();
  }

  // Not a row with only a note in some other column, and not the header again.
  bool holds_data(const CsvRow& row) const {
    bool empty = true, repeats_header = true;
    for (std::size_t column = 0; column < names_.size(); ++column) {
      empty &= cell(row, column).empty();
      repeats_header &= cell(row, column) == header_.cells[header_.places[column]];
    }
    return !empty && !(repeats_header && names_.size() > 1);
  }

  void read_row(const CsvRow& written) {
    Row row{written.number, written.line};
    for (std::size_t place = header_.cells.size(); place < written.cells.size(); ++place) {
      if (written.cells[place].empty()) continue;
      return refuse(row, place, "",
                    fmt::format("the row has more cells than the header; put a cell that "
                                "holds '{}' in quotes",
                                header_.separator));
    }
    std::vector<MapEntry> entries;
    entries.reserve(names_.size());
    for (std::size_t column = 0; column < names_.size(); ++column) {
      try {
        Value value = cells_.read(cell(written, column), table_.columns[column].type);
        if (column == key_column_) row.key = value.as_key();
        if (!value.is_null()) entries.push_back({names_[column], std::move(value)});
      } catch (const CellError& error) {
        refuse(row, column, error.message);
      }
    }
    row.value = Value::map(std::move(entries));
    if (!row.key.is_null()) rows_.push_back(std::move(row));
  }

  void index_rows() {
    std::stable_sort(rows_.begin(), rows_.end(),
                     [](const Row& a, const Row& b) { return key_less(a.key, b.key); });
    std::vector<MapEntry> index;
    for (auto first = rows_.begin(); first != rows_.end();) {
      const auto end =
          std::find_if(first, rows_.end(), [&](const Row& row) { return row.key != first->key; });
      if (table_.grouped) {
        std::vector<Value> group;
        std::for_each(first, end, [&](const Row& row) { group.push_back(row.value); });
        index.push_back({first->key, Value::list(std::move(group))});
      } else {
        std::for_each(first + 1, end, [&](const Row& row) {
          refuse(row, key_column_,
                 fmt::format("row {} also has the key {}", first->number, show_value(row.key)));
        });
        index.push_back({first->key, first->value});
      }
      first = end;
    }
    table_.rows = Value::map(std::move(index));
  }

  void check_reference(const Value& key, const GameTable& target, const Row& row, std::size_t column) {
    for (const Value& item : key.as_list()) check_reference(item, target, row, column);
    if (key.is_key() && target.rows.field(key).is_null())
      refuse(row, column, fmt::format("the table '{}' has no row {}", target.name, show_value(key)));
  }

  void refuse(const Row& row, std::size_t column, std::string_view why) {
    refuse(row, header_.places[column], fmt::format(" ({})", table_.columns[column].name), why);
  }
  void refuse(const Row& row, std::size_t place, std::string_view name, std::string_view why) {
    if (errors_.size() >= kMostErrorsInATable) return;
    errors_.push_back(
        {.position = {file_, row.line, static_cast<std::uint32_t>(place + 1)},
         .message = fmt::format("row {}, column {}{}: {}", row.number, column_letters(place), name, why)});
  }

  GameTable& table_;
  std::string file_;
  TableHeader header_;
  CellReader cells_;
  std::vector<Value> names_;  // Of the declared columns, shared by all rows.
  std::size_t key_column_ = 0;
  std::vector<Row> rows_;
  Diagnostics errors_;
};

std::uint64_t hash_table(const GameTable& table, const SourceFile& file, std::uint64_t seed) {
  std::string declared = fmt::format("{} {} {}", table.name, table.key, table.grouped);
  for (const GameField& column : table.columns)
    declared += fmt::format(" {} {}", column.name, to_string(column.type));
  return XXH64(file.bytes.data(), file.bytes.size(), XXH64(declared.data(), declared.size(), seed));
}

// Null, with an error, if it is missing or too large.
const SourceFile* find_table_file(const GameTable& table, const ProjectFiles& files,
                                  std::span<const std::string> paths, const Limits& limits,
                                  Diagnostics& diagnostics) {
  const std::string* path = find_table_path(table.path, paths);
  const SourceFile* file = path ? &files.trees[path - paths.data()] : nullptr;
  if (file && file->bytes.size() <= limits.file_bytes) return file;
  const std::string shown = shown_path(files.trees_folder, table.path);
  diagnostics.push_back(
      {.position = table.position,
       .message = file ? fmt::format("{} is larger than the limit of {} bytes", shown, limits.file_bytes)
                       : fmt::format("there is no file {}", shown)});
  return nullptr;
}

}  // namespace

const std::string* find_table_path(std::string_view wanted, std::span<const std::string> paths) {
  auto found = std::find(paths.begin(), paths.end(), wanted);
  if (found == paths.end()) {
    found = std::find_if(paths.begin(), paths.end(),
                         [wanted](const std::string& path) { return equal_ignoring_case(path, wanted); });
  }
  return found == paths.end() ? nullptr : &*found;
}

void read_tables(GameFile& game, const ProjectFiles& files, const Limits& limits, Diagnostics& diagnostics) {
  std::vector<std::string> paths;
  paths.reserve(files.trees.size());
  for (const SourceFile& file : files.trees) paths.push_back(file.path);
  std::vector<TableReader> readers;
  std::uint64_t cells_left = kMostTableCells;
  for (GameTable& table : game.tables) {
    const SourceFile* file = find_table_file(table, files, paths, limits, diagnostics);
    if (!file) continue;
    table.path = file->path;
    game.tables_hash = hash_table(table, *file, game.tables_hash);
    const std::string shown = shown_path(files.trees_folder, file->path);
    const std::optional<std::string> text = decode_csv(file->bytes, shown, diagnostics);
    if (!text) continue;
    std::optional<TableHeader> header = find_table_header(*text, table.columns, shown, diagnostics);
    if (!header) continue;
    TableReader& reader = readers.emplace_back(table, shown, std::move(*header));
    if (reader.count_cells(*text, cells_left)) reader.read(*text);
  }
  // A table with a fault may lack rows, and every reference to them would add an error.
  const bool complete = readers.size() == game.tables.size() &&
                        std::all_of(readers.begin(), readers.end(),
                                    [](const TableReader& reader) { return reader.errors().empty(); });
  for (TableReader& reader : readers) {
    if (complete) reader.check_references(game);
    diagnostics.insert(diagnostics.end(), reader.errors().begin(), reader.errors().end());
  }
}

}  // namespace brainyard
