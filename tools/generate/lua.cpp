// Writes one module for the Lua client, with annotations for the Lua language server.
#include <fmt/core.h>

#include "tools/generate/api.hpp"

namespace brainyard::generate {
namespace {

constexpr std::string_view kLuaFile = R"(-- {notice}
-- luacheck: ignore
local brainyard = require("brainyard")

---@alias {space}.Vec number[] Two or three numbers.
{types}
---@class {space}.Handlers
{handlers}
local function read_vec(value)
  return type(value) == "table" and value.x and {{ value.x, value.y, value.z }} or value
end

-- Without the mark, an empty table or one with the keys 1 to n would go as a list.
local function write_map(value)
  if type(value) ~= "table" or value == brainyard.null then
    return value
  end
  local copy = {{}}
  for key, item in pairs(value) do
    copy[key] = item
  end
  return brainyard.map(copy)
end

local function convert(how, lists, value)
  if lists == 0 or type(value) ~= "table" then
    return how(value)
  end
  local items = {{}}
  for index, item in ipairs(value) do
    items[index] = convert(how, lists - 1, item)
  end
  return items
end

---The game file's calls on a world.
---@class {space}.TypedWorld
---@field world brainyard.World
local TypedWorld = {{}}
TypedWorld.__index = TypedWorld

---@param world brainyard.World
---@return {space}.TypedWorld
function TypedWorld.new(world)
  return setmetatable({{ world = world }}, TypedWorld)
end

---Raises an error, and changes nothing, if a handler is missing.
---@param handlers {space}.Handlers
function TypedWorld:handle(handlers)
  local missing = {{}}
  for _, name in ipairs({{ {needed} }}) do
    missing[#missing + 1] = not handlers[name] and name or nil
  end
  if missing[1] then
    error("the handlers lack " .. table.concat(missing, ", "), 2)
  end
{bindings}end
{calls}
return TypedWorld
)";

std::string lua_type(const Api& api, const Type& type) {
  constexpr std::string_view kTypes[] = {
      "brainyard.Value",   "boolean", "integer",           "number", "string",
      "brainyard.Integer", "",        "brainyard.Value[]", "table"};
  if (type.lists > 0) return lua_type(api, type.item()) + "[]";
  if (type.kind == Kind::kVec) return api.space + ".Vec";
  return type.kind == Kind::kChoice ? api.space + "." + type.choice : spelled(kTypes, type.kind);
}

// Only values of one kind need anything done to them, in each direction.
std::string lua_converted(Kind kind, const Type& type, const std::string& value) {
  if (type.kind != kind) return value;
  return fmt::format("convert({}, {}, {})", kind == Kind::kVec ? "read_vec" : "write_map", type.lists, value);
}

std::string lua_class(const Api& api, const Record& record, std::string_view first) {
  return fmt::format("\n---@class {}.{}\n{}{}", api.space, record.name, first,
                     joined(record.fields, "", [&](const Field& field) {
                       return fmt::format("---@field {}{} {}\n", field.name, field.type.optional ? "?" : "",
                                          lua_type(api, field.type));
                     }));
}

std::string lua_binding(const Handler& handler) {
  return fmt::format(R"(  self.world:on({}, function(from)
    handlers:{}({{
      agent = from.agent,
      id = from.id,
{}    }})
  end)
)",
                     handler.wire, handler.name, joined(handler.command.fields, "", [](const Field& field) {
                       return fmt::format(
                           "      {} = {},\n", field.name,
                           lua_converted(Kind::kVec, field.type, "from.args[" + field.wire + "]"));
                     }));
}

std::string lua_write(const Type& type, const std::string& value) {
  return lua_converted(Kind::kMap, type, value);
}

std::string lua_call(const Api& api, const Call& call) {
  constexpr std::string_view kBodies[] = {"set(agent, {0}, {1})",
                                          "overwrite(agent, {0}, {1})",
                                          "set_entity(entity, {0}, {1})",
                                          "set_shared({0}, {1})",
                                          "emit({0}, {1}, {{ agent = assert(agent) }})",
                                          "emit({0}, {1}, {{ group = assert(group) }})",
                                          "emit({0}, {1})",
                                          "result(agent, id, true{1})"};
  constexpr ValueFormats kValues{"nil", "[{}] = {}", "brainyard.map({{ {} }})", "", lua_write};
  const std::string type = call.sets() ? lua_type(api, call.type) : api.space + "." + call.record.name;
  const std::string annotations = parameters(call, "---@param {} brainyard.Id\n", "---@param {} string\n",
                                             "---@param value " + type + "\n", "");
  return fmt::format("\n{}{}function TypedWorld:{}({})\n  {}self.world:{}\nend\n", annotations,
                     call.emits() ? "---@return boolean taken\n" : "", call.name,
                     parameters(call, "{}", "{}", "value"), call.emits() ? "return " : "",
                     body_of(call, kBodies, sent_value(call, kValues)));
}

std::string write_lua(const Api& api) {
  std::string types, handlers, needed, bindings = joined(api.handlers, "", lua_binding);
  for (const Choice& choice : api.choices) {
    types += fmt::format("---@alias {}.{} {}\n", api.space, choice.name,
                         joined(choice.options, "|", &Field::wire));
  }
  for (const Record& record : api.records) types += lua_class(api, record, "");
  for (const Handler& handler : api.handlers) {
    types += lua_class(
        api, handler.command,
        "---@field agent brainyard.Integer\n---@field id? brainyard.Integer If the brain awaits a result.\n");
    handlers += fmt::format("---@field {} fun(self, command: {}.{}){}\n", handler.name, api.space,
                            handler.command.name, handler.doc.empty() ? "" : " # " + handler.doc);
    needed += literal(handler.name) + ", ";
  }
  if (api.awaits) {
    handlers += "---@field cancelled fun(self, agent: brainyard.Integer, id: brainyard.Integer)\n";
    needed += literal("cancelled");
    bindings +=
        "  function self.world.on_cancel(cancel)\n    handlers:cancelled(cancel.agent, cancel.id)\n  end\n";
  }
  return fmt::format(
      kLuaFile, fmt::arg("notice", api.notice()), fmt::arg("space", api.space), fmt::arg("types", types),
      fmt::arg("handlers", handlers), fmt::arg("needed", needed), fmt::arg("bindings", bindings),
      fmt::arg("calls", joined(api.calls, "", [&](const Call& call) { return lua_call(api, call); })));
}

constexpr std::string_view kLuaKeywords =
    "and break do else elseif end false for function global goto if in local nil not or repeat return then "
    "true until while";

}  // namespace

const Language kLua{"lua", Case::kSnake, Case::kSnake, std::nullopt, kLuaKeywords, write_lua};

}  // namespace brainyard::generate
