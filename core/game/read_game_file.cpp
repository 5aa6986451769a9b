#include "core/game/read_game_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/load/fields.hpp"
#include "core/load/file_names.hpp"
#include "core/load/strict_fields.hpp"
#include "core/load/tree_index.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

constexpr std::string_view kSections[] = {"rules",  "vars",     "shared", "entities",
                                          "events", "commands", "tables", "space"};
constexpr int kMostListDepth = 8;
constexpr double kMostTimeoutSeconds = 1e9;

// Resolves "." and "..". Nothing if the path is absolute, or leaves the folder that `folder` starts from.
std::optional<std::string> joined_path(std::string_view folder, std::string_view path) {
  if (path.find_first_of("/\\") == 0 || path.find(':') != std::string_view::npos) return std::nullopt;
  std::string joined = normal_path(fmt::format("{}{}", folder, path));
  if (joined.empty() || joined == ".." || joined.starts_with("../")) return std::nullopt;
  return joined;
}

class GameFileReader : StrictFields {
 public:
  GameFileReader(const SourceFile& source, std::string shown) : StrictFields(std::move(shown), source.bytes) {
    game_.path = source.path;
  }

  GameFile read() {
    std::vector<std::string_view> known(std::begin(kSections), std::end(kSections));
    known.insert(known.end(), {"$schema", "doc"});
    allow_only(root(), "a game file", known);
    game_.rules = static_cast<int>(whole(root()["rules"], 1, 2, 1));
    for (const Json& table : members(root()["tables"])) tables_.emplace(table.key.as_string(), &table);
    game_.tables = read_all(root()["tables"], &GameFileReader::read_table);
    game_.vars = read_section("vars", &GameFileReader::read_field);
    game_.shared = read_section("shared", &GameFileReader::read_field);
    game_.entities = read_section("entities", &GameFileReader::read_field);
    game_.events = read_section("events", &GameFileReader::read_event);
    game_.commands = read_section("commands", &GameFileReader::read_command);
    if (!root()["space"].is_null()) game_.space = read_space(root()["space"]);
    refuse_hidden_variables();
    return std::move(game_);
  }

 private:
  template <class Item>
  Declared<Item> read_all(const Json& object, Item (GameFileReader::*read_one)(const Json&) const) const {
    Declared<Item> all;
    // Lua's JSON writers give [] for an empty table.
    if (object.is_list() && object.items.empty()) return all;
    for (const Json& member : members(object)) {
      Item item = (this->*read_one)(member);
      item.name = to_text(member.key);
      item.position = member.position(file());
      if (trim_spaces(item.name) != item.name || item.name.empty())
        refuse(member, fmt::format("the name '{}' is empty, or has spaces around it", item.name));
      if (!all.add(std::move(item))) refuse(member, fmt::format("'{}' is given twice", to_text(member.key)));
    }
    return all;
  }

  template <class Item>
  std::optional<Declared<Item>> read_section(std::string_view name,
                                             Item (GameFileReader::*read_one)(const Json&) const) const {
    if (root()[name].is_null()) return std::nullopt;
    return read_all(root()[name], read_one);
  }

  GameFields read_fields(const Json& object) const { return read_all(object, &GameFileReader::read_field); }
  GameField read_field(const Json& json) const { return {.type = read_type(json, 0)}; }
  GameEvent read_event(const Json& json) const { return {.fields = read_fields(json)}; }

  GameType read_choices(const Json& json) const {
    GameType type{.kind = GameType::Kind::kChoice};
    for (const Json& choice : json.items) {
      if (choice.is_null()) {
        type.optional = true;
      } else if (choice.scalar.is_string()) {
        type.choices.emplace_back(choice.text());
      } else {
        refuse_value(choice, "a string");
      }
    }
    if (type.choices.empty()) refuse(json, "a list of choices needs at least one string");
    return type;
  }

  // `hops` counts the tables whose keys led here.
  GameType read_type(const Json& json, std::size_t hops) const {
    if (json.is_list()) return read_choices(json);
    if (!json.scalar.is_string()) refuse_value(json, "a type such as \"int\", or a list of choices");
    std::string_view name = trim_spaces(json.text());
    const bool optional = name.ends_with('?');
    name = trim_spaces(name.substr(0, name.size() - optional));
    std::uint8_t depth = 0;
    for (; name.ends_with("[]") && depth < kMostListDepth; ++depth)
      name = trim_spaces(name.substr(0, name.size() - 2));
    GameType type = named_type(name, json, hops);
    type.optional = optional;
    type.list_depth = depth;
    return type;
  }

  GameType named_type(std::string_view name, const Json& place, std::size_t hops) const {
    if (const auto table = tables_.find(name); table != tables_.end()) {
      if (hops > kMostListDepth) refuse(place, fmt::format("the key of '{}' is defined by itself", name));
      GameType type = read_type(key_column(*table->second), hops + 1);
      type.table = name;
      return type;
    }
    std::vector<std::string_view> known(std::begin(kTypeNames), std::end(kTypeNames));
    for (std::size_t kind = 0; kind < known.size(); ++kind) {
      if (equal_ignoring_case(known[kind], name)) return {.kind = static_cast<GameType::Kind>(kind)};
    }
    for (const auto& table : tables_) known.push_back(table.first);
    const std::string hint = suggest(name, known);
    refuse(place, fmt::format("there is no type '{}'.{}", name,
                              hint.empty() ? " Use bool, int, float, string, id, vec, list, map, any, a "
                                             "table's name, or a list of choices"
                                           : hint));
  }

  GameCommand read_command(const Json& json) const {
    GameCommand command;
    if (json.is_list() && json.items.empty()) return command;
    allow_only(json, "a command", {"args", "await", "timeout", "results", "doc"});
    command.doc = text(json["doc"]);
    command.args = read_fields(json["args"]);
    command.results = read_fields(json["results"]);
    if (const Json& await = json["await"]; !await.is_null()) {
      const std::optional<bool> awaits = loose_bool(await.scalar);
      if (!awaits) refuse_value(await, "true or false");
      command.awaits = *awaits;
    }
    if (!json["timeout"].is_null()) command.timeout = number(json["timeout"], 0, kMostTimeoutSeconds);
    if (!command.awaits && (command.timeout || !command.results.empty()))
      refuse(json, "a command with a 'timeout' or 'results' needs \"await\": true");
    return command;
  }

  const Json& key_column(const Json& table) const {
    allow_only(table, "a table", {"file", "key", "group", "columns", "doc"});
    if (table["key"].is_null() == table["group"].is_null())
      refuse(table, "a table needs either 'key' or 'group', to name the column that rows are found by");
    const Json& key = table[table["key"].is_null() ? "group" : "key"];
    const Json& columns = required(table, "columns");
    if (!columns[text(key)].is_null()) return columns[text(key)];
    std::vector<std::string_view> names;
    for (const Json& column : members(columns)) names.push_back(column.key.as_string());
    refuse(key,
           fmt::format("'{}' is not among the table's columns.{}", text(key), suggest(text(key), names)));
  }

  GameTable read_table(const Json& json) const {
    const Json& key = key_column(json);
    if (std::find(std::begin(kTypeNames), std::end(kTypeNames), json.key.as_string()) != std::end(kTypeNames))
      refuse(json, fmt::format("'{}' is a type, so it cannot name a table", json.key.as_string()));
    const Json& name = required(json, "file");
    const std::optional<std::string> path = joined_path(folder_of(game_.path), trim_spaces(text(name)));
    if (!path) refuse_value(name, "a file under the trees folder, named from the game file's folder");
    GameTable table{.path = *path,
                    .key = to_text(key.key),
                    .grouped = json["key"].is_null(),
                    .columns = read_fields(json["columns"])};
    using enum GameType::Kind;
    const GameType type = read_type(key, 0);
    const bool is_key = type.kind == kInt || type.kind == kId || type.kind == kString || type.kind == kChoice;
    if (!is_key || type.list_depth != 0 || type.optional)
      refuse_value(key, "int, id, string, a choice or a table's name, since rows are found by it");
    return table;
  }

  GameSpace read_space(const Json& json) const {
    allow_only(json, "'space'", {"position", "agents"});
    GameSpace space{.position_key = text(required(json, "position")), .position = json.position(file())};
    if (json["agents"].is_null()) return space;
    space.agent_keys.emplace();
    for (const Json& key : list(json["agents"])) space.agent_keys->push_back(text(key));
    return space;
  }

  void refuse_hidden_variables() const {
    for (const std::string_view section : {"vars", "shared"}) {
      for (const Json& variable : root()[section].items) {
        if (!tables_.contains(variable.key.as_string())) continue;
        refuse(variable, fmt::format("'{}' is also a table's name", variable.key.as_string()));
      }
    }
  }

  GameFile game_;
  std::map<std::string_view, const Json*> tables_;
};

}  // namespace

bool has_game_file_name(std::string_view path) { return has_extension(path, ".game.json"); }

bool is_game_file(const SourceFile& file) {
  if (!has_game_file_name(file.path)) return false;
  Diagnostics ignored;
  // A tree may nest deeper than a game file, and is then read with its own limit.
  const std::optional<Json> json = parse_json(file.bytes, file.path, ignored);
  if (!json) return file.bytes.find("\"root\"") == std::string::npos;
  if (!json->is_object()) return false;
  for (const std::string_view sign_of_tree : {"root", "nodes", "trees", "type"}) {
    if (!(*json)[sign_of_tree].is_null()) return false;
  }
  return json->items.empty() || std::any_of(json->items.begin(), json->items.end(), [](const Json& member) {
           const std::string_view name = member.key.as_string();
           return std::find(std::begin(kSections), std::end(kSections), name) != std::end(kSections) ||
                  nearest_name(name, kSections);
         });
}

std::optional<GameFile> read_game_file(const ProjectFiles& files, Diagnostics& diagnostics) {
  std::vector<const SourceFile*> found;
  for (const SourceFile& file : files.trees) {
    if (is_game_file(file)) found.push_back(&file);
  }
  if (found.empty()) return std::nullopt;
  std::sort(found.begin(), found.end(), [](const auto* a, const auto* b) { return a->path < b->path; });
  const std::string shown = shown_path(files.trees_folder, found[0]->path);
  if (found.size() > 1) {
    diagnostics.push_back({.position = {shown_path(files.trees_folder, found[1]->path)},
                           .message = fmt::format("a project has one game file, and {} is another", shown)});
    return std::nullopt;
  }
  if (found[0]->bytes.size() > kMostGameFileBytes) {
    diagnostics.push_back({.position = {shown}, .message = "a game file may not be larger than 16 MiB"});
    return std::nullopt;
  }
  try {
    return GameFileReader(*found[0], shown).read();
  } catch (const FieldError& error) {
    diagnostics.push_back(error.diagnostic);
    return std::nullopt;
  }
}

}  // namespace brainyard
