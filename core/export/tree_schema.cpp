// A JSON Schema for tree files, which gives text editors completion and hover help.
#include "core/export/node_listing.hpp"
#include "core/game/game_file.hpp"

namespace brainyard {
namespace {

// It lets any name through, since the game's leaves need no declaration. `brainyard check` is the judge.
constexpr std::string_view kSchemaOutline = R"({
  "$schema": "http://json-schema.org/draft-07/schema#",
  "title": "brainyard tree",
  "type": "object",
  "properties": {
    "desc": {"type": "string"},
    "input": {"$ref": "#/definitions/variables"},
    "output": {"$ref": "#/definitions/variables"},
    "custom": {"description": "Your own data, and a subtree's parameters and results, as `input` and `output`.",
               "properties": {"input": {}, "output": {}}},
    "overrides": {"type": "object", "description": "Changes to nodes inside subtrees, by uuid."},
    "root": {
      "if": {"type": "object"},
      "then": {"if": {"required": ["type"]}, "then": {"$ref": "#/definitions/task"},
               "else": {"$ref": "#/definitions/node"}}
    }
  },
  "if": {"required": ["type"]},
  "then": {"$ref": "#/definitions/task"}
})";

constexpr std::string_view kSchemaDefinitions = R"({
  "variables": {"type": "array", "items": {"type": ["string", "null"]},
                "description": "Names of variables, by position. \"\" leaves a slot unused."},
  "task": {
    "type": "object",
    "required": ["type"],
    "properties": {
      "type": {"anyOf": [
        {"enum": ["selector", "sequence", "parallel", "condition", "action", "decorator_repeat",
                  "decorator_cooldown", "decorator_inverter", "event_condition", "subtree"]},
        {"$ref": "#/definitions/name"}]},
      "task": {"$ref": "#/definitions/name"},
      "evaluator": {"$ref": "#/definitions/name"},
      "isTrue": {"type": "boolean", "description": "False inverts a condition."},
      "args": {"type": "object"},
      "input": {"$ref": "#/definitions/variables"},
      "output": {"$ref": "#/definitions/variables"},
      "children": {"type": "array", "items": {"$ref": "#/definitions/task"}}
    }
  }
})";

constexpr std::string_view kNodeSchema = R"({
  "type": "object",
  "anyOf": [{"required": ["name"]}, {"required": ["path"]}],
  "properties": {
    "id": {"type": ["integer", "string"], "description": "Names the node in messages."},
    "uuid": {"type": "string", "description": "Keeps the node's memory across a reload, wherever it moves."},
    "name": {"$ref": "#/definitions/name"},
    "desc": {"type": "string"},
    "args": {"type": "object"},
    "input": {"$ref": "#/definitions/variables"},
    "output": {"$ref": "#/definitions/variables"},
    "children": {"type": "array", "items": {"$ref": "#/definitions/node"}},
    "path": {"type": "string", "description": "A tree file to put in this node's place."},
    "debug": {"type": "boolean", "description": "Logs each result of this node."},
    "disabled": {"type": "boolean", "description": "Leaves this node out."}
  }
})";

Json schema_part(std::string_view text) {
  Diagnostics none;
  return parse_json(text, "schema", none).value();
}

Json wrap(std::string_view name, Json value) {
  Json object = Json::object();
  object.add(name, std::move(value));
  return object;
}

Json item_schema(const ArgSpec& arg) {
  if (!arg.options.empty()) return wrap("enum", string_list(arg.options));
  constexpr std::string_view kByType[] = {R"({"type": ["boolean", "null"]})",
                                          R"({"type": ["integer", "string", "null"]})",
                                          R"({"type": ["number", "string", "null"]})",
                                          R"({"type": ["string", "null"]})",
                                          R"({"type": ["string", "number", "boolean", "null"]})",
                                          "{}"};
  return schema_part(kByType[static_cast<int>(arg.type)]);
}

// Offers the names, and takes whatever `schema` does.
Json with_suggestions(std::span<const std::string> names, Json schema) {
  Json choices = Json::list();
  choices.items = {wrap("enum", string_list(names)), std::move(schema)};
  return wrap("anyOf", std::move(choices));
}

// Takes only these members.
Json closed_object(Json properties) {
  Json schema = wrap("properties", std::move(properties));
  schema.add("additionalProperties", {.scalar = Value::boolean(false)});
  return schema;
}

Json bind_schema(const GameCommand& command) {
  Json names = Json::object();
  for (const GameField& field : command.args)
    names.add(field.name,
              wrap("description", Json::string("An expression for " + to_string(field.type) + ".")));
  return closed_object(std::move(names));
}

void suggest_variables(const GameFile& game, Json& definitions) {
  std::vector<std::string> names;
  for (const GameFields& section : {game.vars.value_or(GameFields()), game.shared.value_or(GameFields())}) {
    for (const GameField& field : section) names.push_back(field.name);
  }
  if (names.empty()) return;
  Json& variables = definitions.items.front();
  for (Json& member : variables.items) {
    if (member.key.as_string() == "items") member.items = with_suggestions(names, member).items;
  }
}

Json arg_schema(const ArgSpec& arg, const ListedNode& node) {
  Json schema = arg.list ? wrap("items", item_schema(arg)) : item_schema(arg);
  if (names_event(arg) && !node.events.empty()) schema = with_suggestions(node.events, std::move(schema));
  if (!arg.doc.empty()) schema.add("description", Json::string(arg.doc));
  if (!arg.fallback.is_null()) schema.add("default", Json::from_value(arg.fallback));
  return schema;
}

std::vector<std::string> all_names(const NodeSpec& spec) {
  std::vector<std::string> names{spec.name};
  names.insert(names.end(), spec.aliases.begin(), spec.aliases.end());
  return names;
}

// If a node has this name, then it has these arguments.
Json args_rule(const ListedNode& node, const GameFile* game) {
  const NodeSpec& spec = node.spec;
  const GameCommand* command = game && node.in_game_file ? game->commands->find(spec.name) : nullptr;
  Json test = wrap("properties", wrap("name", wrap("enum", string_list(all_names(spec)))));
  test.add("required", schema_part(R"(["name"])"));
  Json args = Json::object();
  for (const ArgSpec& arg : spec.args)
    args.add(arg.name, command && arg.name == "bind" ? bind_schema(*command) : arg_schema(arg, node));
  Json rule = wrap("if", std::move(test));
  rule.add("then", wrap("properties", wrap("args", command ? closed_object(std::move(args))
                                                           : wrap("properties", std::move(args)))));
  return rule;
}

}  // namespace

Json to_tree_schema(std::span<const ListedNode> nodes, const GameFile* game) {
  Json names = Json::list(), rules = Json::list();
  for (const ListedNode& node : nodes) {
    names.items.push_back(wrap("enum", string_list(all_names(node.spec))));
    names.items.back().add("description", Json::string(node.spec.doc));
    if (!node.spec.args.empty()) rules.items.push_back(args_rule(node, game));
  }
  names.items.push_back(wrap("type", Json::string("string")));

  Json node = schema_part(kNodeSchema);
  if (!rules.items.empty()) node.add("allOf", std::move(rules));
  Json definitions = schema_part(kSchemaDefinitions);
  if (game) suggest_variables(*game, definitions);
  definitions.add("name", wrap("anyOf", std::move(names)));
  definitions.add("node", std::move(node));
  Json schema = schema_part(kSchemaOutline);
  schema.add("definitions", std::move(definitions));
  return schema;
}

}  // namespace brainyard
