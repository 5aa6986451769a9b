#include "core/export/lua_stubs.hpp"

#include <fmt/format.h>

#include <vector>

#include "core/value/text.hpp"

namespace brainyard {
namespace {

std::string lua_string(std::string_view text) { return to_json(Value::string(text)); }

std::string lua_type(const GameType& type) {
  constexpr std::string_view kByKind[] = {"any", "boolean",  "integer", "number", "string",
                                          "Id",  "number[]", "any[]",   "table"};
  std::string text;
  for (const std::string& choice : type.choices) text += (text.empty() ? "" : "|") + lua_string(choice);
  text = text.empty() ? std::string(kByKind[static_cast<std::size_t>(type.kind)]) : "(" + text + ")";
  for (int depth = 0; depth < type.list_depth; ++depth) text += "[]";
  return text;
}

std::string lua_record(const GameFields& fields) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
  std::vector<std::string> members;
  for (const GameField& field : fields) {
    const bool plain = field.name.find_first_not_of(kLetters) == std::string::npos && field.name[0] > '9';
    members.push_back(fmt::format("{}: {}{}", plain ? field.name : "[" + lua_string(field.name) + "]",
                                  lua_type(field.type), field.type.optional ? "?" : ""));
  }
  return members.empty() ? "table" : fmt::format("{{ {} }}", fmt::join(members, ", "));
}

// The overloads of one method of Blackboard.
class StubMethod {
 public:
  explicit StubMethod(std::string_view heading) : heading_(heading) {}

  void add(std::string_view parameters, std::string_view result = "") {
    overloads_ += fmt::format("---@overload fun(self: Blackboard, {}){}{}\n", parameters,
                              result.empty() ? "" : ": ", result);
  }
  std::string text() const {
    return overloads_.empty() ? "" : fmt::format("\n{}function bb:{} end\n", overloads_, heading_);
  }

 private:
  std::string_view heading_;
  std::string overloads_;
};

std::string variable_stubs(const GameFile& game) {
  StubMethod get("get(key, default)"), set("set(key, value, notify)"), entity("entity(id, key)");
  for (const GameFields& section : {game.vars.value_or(GameFields()), game.shared.value_or(GameFields())}) {
    for (const GameField& field : section) {
      const std::string key = lua_string(field.name), type = lua_type(field.type);
      get.add(fmt::format("key: {}, default?: {}", key, type), type + "?");
      set.add(fmt::format("key: {}, value: {}?, notify?: boolean", key, type));
    }
  }
  for (const GameField& field : game.entities.value_or(GameFields()))
    entity.add("id: Id?, key: " + lua_string(field.name), lua_type(field.type) + "?");
  return get.text() + set.text() + entity.text();
}

std::string message_stubs(const GameFile& game) {
  StubMethod events("events(name)"), emit("emit(action, args)"), request("request(action, args)");
  for (const GameEvent& event : game.events.value_or(Declared<GameEvent>()))
    events.add("name: " + lua_string(event.name),
               (event.fields.empty() ? "any" : lua_record(event.fields)) + "[]");
  for (const GameCommand& command : game.commands.value_or(Declared<GameCommand>())) {
    const std::string parameters = "action: " + lua_string(command.name) +
                                   (command.args.empty() ? "" : ", args: " + lua_record(command.args));
    command.awaits ? request.add(parameters, "integer") : emit.add(parameters);
  }
  return events.text() + emit.text() + request.text();
}

}  // namespace

std::string to_lua_stubs(const GameFile& game) {
  StubMethod row("row(table, key)");
  for (const GameTable& table : game.tables) {
    row.add(fmt::format("table: {}, key: {}?", lua_string(table.name),
                        lua_type(table.columns.find(table.key)->type)),
            lua_record(table.columns) + (table.grouped ? "[]" : "?"));
  }
  return "---@meta\n-- Made from the game file by `brainyard nodes --format lua`.\n\n"
         "---@class Blackboard\nlocal bb = {}\n" +
         variable_stubs(game) + message_stubs(game) + row.text();
}

}  // namespace brainyard
