// Writes one module for the TypeScript client.
#include <fmt/core.h>

#include "tools/generate/api.hpp"

namespace brainyard::generate {
namespace {

constexpr std::string_view kTypescriptFile = R"(// {notice}
/* eslint-disable */
import type * as brainyard from "brainyard";

export type Vec = readonly [number, number] | readonly [number, number, number];
{types}
export interface Handlers {{
{handlers}}}

/** Brings what the server sent to the declared types. */
export const read = {{
  same: (value: any): any => value,
  vec: (value: any): Vec => (Array.isArray(value) ? value : "z" in value ? [value.x, value.y, value.z] : [value.x, value.y]).map(Number) as any,
  list: (value: any): any[] => (Array.isArray(value) ? value : []),
  map: (value: any): any => (Array.isArray(value) ? {{}} : value),
  nested: (how: (value: any) => any, lists: number, value: any): any =>
    lists > 0 ? read.list(value).map((item) => read.nested(how, lists - 1, item)) : how(value),
  argument: ({{ args }}: brainyard.Command, name: string, how: (value: any) => any, lists: number): any =>
    Object.prototype.hasOwnProperty.call(args, name) && args[name] !== null ? read.nested(how, lists, args[name]) : undefined,
}};

/** The game file's calls on a world. */
export class TypedWorld {{
  readonly world: brainyard.World;

  constructor(world: brainyard.World) {{
    this.world = world;
  }}

  handle(handlers: Handlers): void {{
{bindings}  }}
{calls}}}
)";

// What the game gives may be looser than what it gets.
std::string typescript_type(const Type& type, bool given) {
  constexpr std::string_view kGot[] = {"brainyard.Value",
                                       "boolean",
                                       "number",
                                       "number",
                                       "string",
                                       "bigint",
                                       "Vec",
                                       "brainyard.Value[]",
                                       "Record<string, brainyard.Value>"};
  constexpr std::string_view kGiven[] = {
      "brainyard.Input", "boolean",      "number", "number",
      "string",          "brainyard.Id", "Vec",    "ReadonlyArray<brainyard.Input>",
      "object"};
  if (type.lists > 0)
    return fmt::format("{}<{}>", given ? "ReadonlyArray" : "Array", typescript_type(type.item(), given));
  return type.kind == Kind::kChoice ? type.choice : spelled(given ? kGiven : kGot, type.kind);
}

std::string typescript_interface(const Record& record, bool given) {
  return fmt::format(
      "\nexport interface {} {{\n{}{}}}\n", record.name,
      given ? "" : "  agent: bigint;\n  /** If not 0, the brain awaits a result. */\n  id: bigint;\n",
      joined(record.fields, "", [&](const Field& field) {
        const bool optional = field.type.optional;
        return fmt::format("  {}{}: {}{};\n", field.name, optional ? "?" : "",
                           typescript_type(field.type, given), optional ? " | undefined" : "");
      }));
}

std::string typescript_binding(const Handler& handler) {
  constexpr std::string_view kReaders[] = {"read.same", "Boolean",  "Number",    "Number",   "String",
                                           "BigInt",    "read.vec", "read.list", "read.map", "String"};
  return fmt::format(R"(    this.world.on({}, (command) => handlers.{}({{
      agent: command.agent,
      id: command.id ?? 0n,
{}    }}));
)",
                     handler.wire, handler.name, joined(handler.command.fields, "", [&](const Field& field) {
                       return fmt::format("      {}: read.argument(command, {}, {}, {}),\n", field.name,
                                          field.wire, spelled(kReaders, field.type.kind), field.type.lists);
                     }));
}

std::string typescript_call(const Call& call) {
  constexpr std::string_view kBodies[] = {
      "set(agent, {0}, {1})", "overwrite(agent, {0}, {1})",  "setEntity(entity, {0}, {1})",
      "setShared({0}, {1})",  "emit({0}, {1}, {{ agent }})", "emit({0}, {1}, {{ group }})",
      "emit({0}, {1})",       "result(agent, id, true, {1})"};
  // A key in brackets is a plain key even if it is "__proto__".
  constexpr ValueFormats kValues{"null", "[{}]: {}", "{{ {} }}", "[{}]"};
  const std::string value = "value: " + (call.sets() ? typescript_type(call.type, true) : call.record.name);
  return fmt::format("\n  {}({}): {} {{\n    {}this.world.{};\n  }}\n", call.name,
                     parameters(call, "{}: brainyard.Id", "{}: string", value),
                     call.emits() ? "boolean" : "void", call.emits() ? "return " : "",
                     body_of(call, kBodies, sent_value(call, kValues)));
}

std::string write_typescript(const Api& api) {
  std::string types, handlers, bindings = joined(api.handlers, "", typescript_binding);
  for (const Choice& choice : api.choices)
    types += fmt::format("export type {} = {};\n", choice.name, joined(choice.options, " | ", &Field::wire));
  for (const Record& record : api.records) types += typescript_interface(record, true);
  for (const Handler& handler : api.handlers) {
    types += typescript_interface(handler.command, false);
    if (!handler.doc.empty()) handlers += "  // " + handler.doc + "\n";
    handlers += fmt::format("  {}(command: {}): void;\n", handler.name, handler.command.name);
  }
  if (api.awaits) {
    handlers +=
        "  /** A brain has withdrawn an awaited command. */\n  cancelled(agent: bigint, id: bigint): void;\n";
    bindings += "    this.world.onCancel = ({ agent, id }) => handlers.cancelled(agent, id);\n";
  }
  if (bindings.empty()) bindings = "    void handlers;\n";
  return fmt::format(kTypescriptFile, fmt::arg("notice", api.notice()), fmt::arg("types", types),
                     fmt::arg("handlers", handlers), fmt::arg("bindings", bindings),
                     fmt::arg("calls", joined(api.calls, "", typescript_call)));
}

// A keyword can name a field. These cannot, since every object already has them.
constexpr std::string_view kTypescriptKeywords =
    "constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf";

}  // namespace

const Language kTypescript{"typescript", Case::kCamel,        Case::kCamel,
                           std::nullopt, kTypescriptKeywords, write_typescript};

}  // namespace brainyard::generate
