// Writes one module for the Python client, with hints that pass mypy --strict.
#include <fmt/core.h>

#include "tools/generate/api.hpp"

namespace brainyard::generate {
namespace {

constexpr std::string_view kPythonFile = R"(# {notice}
# flake8: noqa
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import brainyard

Vec = Sequence[float]  # Two or three numbers.
{types}

class Handlers(ABC):
    """Derive from this. A class that lacks a handler cannot be made."""
{handlers}

def _read_vec(value: Any) -> Vec:
    return tuple(value[axis] for axis in "xyz" if axis in value) if isinstance(value, dict) else tuple(value)


def _read(how: Any, lists: int, value: Any) -> Any:
    if value is None:
        return None
    return [_read(how, lists - 1, item) for item in value] if lists else how(value)


class TypedWorld:
    """The game file's calls on a world."""

    def __init__(self, world: brainyard.World) -> None:
        self.world = world

    def handle(self, handlers: Handlers) -> None:
        """Has the world's commands go to `handlers`."""
{bindings}{calls})";

std::string python_type(const Type& type) {
  constexpr std::string_view kTypes[] = {
      "Any", "bool", "int", "float", "str", "int", "Vec", "Sequence[Any]", "Mapping[Any, Any]"};
  if (type.optional) return python_type(type.required()) + " | None";
  if (type.lists > 0) return "Sequence[" + python_type(type.item()) + "]";
  return type.kind == Kind::kChoice ? type.choice : spelled(kTypes, type.kind);
}

std::string python_class(const Record& record, std::string_view first) {
  return fmt::format("\n\n@dataclass(slots=True, kw_only=True)\nclass {}:\n{}{}", record.name, first,
                     joined(record.fields, "", [](const Field& field) {
                       return fmt::format("    {}: {}{}\n", field.name, python_type(field.type),
                                          field.type.optional ? " = None" : "");
                     }));
}

std::string python_binding(const Handler& handler) {
  // JSON has no mark for a whole float, and Lua cannot tell an empty list from an empty map.
  constexpr std::string_view kReaders[] = {"lambda value: value", "bool", "int",  "float", "str", "int",
                                           "_read_vec",           "list", "dict", "str"};
  return fmt::format(R"(        self.world.on({})(lambda command: handlers.{}({}(
            agent=command.agent,
            id=command.id or 0,
{}        )))
)",
                     handler.wire, handler.name, handler.command.name,
                     joined(handler.command.fields, "", [&](const Field& field) {
                       return fmt::format("            {}=_read({}, {}, command.args.get({})),\n", field.name,
                                          spelled(kReaders, field.type.kind), field.type.lists, field.wire);
                     }));
}

std::string python_call(const Call& call) {
  constexpr std::string_view kBodies[] = {
      "set(agent, {0}, {1})", "overwrite(agent, {0}, {1})",  "set_entity(entity, {0}, {1})",
      "set_shared({0}, {1})", "emit({0}, {1}, agent=agent)", "emit({0}, {1}, group=group)",
      "emit({0}, {1})",       "result(agent, id, True, {1})"};
  constexpr ValueFormats kValues{"None", "{}: {}", "{{{}}}", "[{}]"};
  const std::string value = ", value: " + (call.sets() ? python_type(call.type) : call.record.name);
  return fmt::format("\n    def {}(self{}) -> {}:\n        {}self.world.{}\n", call.name,
                     parameters(call, ", {}: int", ", {}: str", value, ""), call.emits() ? "bool" : "None",
                     call.emits() ? "return " : "", body_of(call, kBodies, sent_value(call, kValues)));
}

std::string python_handler(std::string_view name, std::string_view list, const std::string& doc) {
  return fmt::format("\n{}    @abstractmethod\n    def {}(self, {}) -> None: ...\n",
                     doc.empty() ? "" : "    #: " + doc + "\n", name, list);
}

std::string write_python(const Api& api) {
  std::string types, handlers, bindings = joined(api.handlers, "", python_binding);
  for (const Choice& choice : api.choices)
    types += fmt::format("{} = Literal[{}]\n", choice.name, joined(choice.options, ", ", &Field::wire));
  for (const Record& record : api.records) types += python_class(record, "");
  for (const Handler& handler : api.handlers) {
    types += python_class(handler.command,
                          "    agent: int\n    id: int = 0  # If not 0, the brain awaits a result.\n");
    handlers += python_handler(handler.name, "command: " + handler.command.name, handler.doc);
  }
  if (api.awaits) {
    handlers +=
        python_handler("cancelled", "agent: int, id: int", "A brain has withdrawn an awaited command.");
    bindings += "        self.world.on_cancel = lambda cancel: handlers.cancelled(cancel.agent, cancel.id)\n";
  }
  return fmt::format(kPythonFile, fmt::arg("notice", api.notice()), fmt::arg("types", types),
                     fmt::arg("handlers", handlers), fmt::arg("bindings", bindings),
                     fmt::arg("calls", joined(api.calls, "", python_call)));
}

// With the types that a field would hide from the hints after it.
constexpr std::string_view kPythonKeywords =
    "and as assert async await break class continue def del elif else except finally for from global if "
    "import in "
    "is lambda nonlocal not or pass raise return try while with yield bool float int str";

}  // namespace

const Language kPython{"python", Case::kSnake, Case::kSnake, std::nullopt, kPythonKeywords, write_python};

}  // namespace brainyard::generate
