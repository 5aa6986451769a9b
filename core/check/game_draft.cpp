#include "core/check/game_draft.hpp"

#include <algorithm>
#include <utility>

#include "core/check/node_writes.hpp"
#include "core/check/script_names.hpp"
#include "core/compile/script_host.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

// The narrowest type that has both.
std::string wider_type(std::string_view a, std::string_view b) {
  if (a.empty() || b.empty() || a == b) return std::string(a.empty() ? b : a);
  const auto are = [&](std::string_view one, std::string_view other) {
    return (a == one && b == other) || (a == other && b == one);
  };
  if (are("int", "float") || are("id", "float")) return "float";
  if (are("int", "id")) return "id";
  if (are("vec", "list")) return "list";
  return are("vec", "map") ? "map" : "any";
}

std::string_view type_of_value(const Value& value) {
  if (value.is_null()) return "";
  if (value.is_bool()) return "bool";
  if (value.is_string()) return "string";
  if (value.is_list()) return "list";
  if (value.is_map()) return "map";
  if (value.is_big_int()) return "id";
  return fits(value, {.kind = GameType::Kind::kInt}) ? "int" : "float";
}

void widen(std::string& type, std::string_view other) { type = wider_type(type, other); }

// What an operation suggests that its operands are.
std::string_view operand_type(const expr::Term& term) {
  if (term.kind == expr::Term::Kind::kEntity) return "id";
  if (term.kind != expr::Term::Kind::kApply) return "";
  const std::string_view name = term.operation->name;
  if (name == "distance") return "vec";
  if (name == "<" || name == "<=" || name == ">" || name == ">=") {
    const auto is_number = [](const expr::Term& operand) {
      return operand.value.is_number() || (operand.operation && operand.operation->name != "..");
    };
    return std::any_of(term.operands.begin(), term.operands.end(), is_number) ? "float" : "";
  }
  const bool arithmetic =
      name == "//" || (name.size() == 1 && std::string_view("+-*/%^").find(name) != std::string_view::npos);
  return arithmetic ? "float" : "";
}

void read_candidate_as_entity(expr::Term& term) {
  for (expr::Term& operand : term.operands) read_candidate_as_entity(operand);
  if (term.kind != expr::Term::Kind::kVariable || term.path[0] != "it") return;
  term.path.erase(term.path.begin());
  const bool is_fact = !term.path.empty() && term.path[0] != "id" && term.path[0] != "distance";
  term.kind = is_fact ? expr::Term::Kind::kEntity : expr::Term::Kind::kConstant;
}

}  // namespace

void GameDraft::saw_key(Section section, std::string_view key, const Value& value) {
  Fields& fields = section == Section::kVars ? vars_ : section == Section::kShared ? shared_ : entities_;
  auto field = fields.find(key);
  if (field == fields.end()) field = fields.emplace(key, Field()).first;
  widen(field->second.seen,
        fits(value, {.kind = GameType::Kind::kVec}) && !value.is_null() ? "vec" : type_of_value(value));
}

void GameDraft::saw_event(std::string_view name, const Value& data) {
  Event& event = events_[std::string(name)];
  event.has_other_data |= !data.is_null() && !data.is_map();
  for (const MapEntry& entry : data.as_map()) {
    event.has_other_data |= !entry.key.is_string();
    if (entry.key.is_string()) widen(event.fields[to_text(entry.key)].seen, type_of_value(entry.value));
  }
}

void GameDraft::saw_command(std::string_view action, const Value& arguments, bool awaited) {
  Command& command = commands_[std::string(action)];
  ++command.uses;
  command.awaits |= awaited;
  for (const MapEntry& entry : arguments.as_map()) {
    Field& field = command.args[to_text(entry.key)];
    widen(field.seen, type_of_value(entry.value));
    ++field.times_given;
  }
}

void GameDraft::add_project(const CompiledProject& project) {
  const GameFile none;
  std::vector<const NodeSource*> nodes;
  for (const TreeSource& tree : project.trees) {
    nodes.push_back(&tree.root);
    written_.insert(tree.input.begin(), tree.input.end());
  }
  std::vector<NodeWrite> writes;
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const NodeSource& node = *nodes[at];
    add_node_writes(node, none, writes);
    for (const NodeSource& child : node.children) nodes.push_back(&child);
    for (const ArgSpec& arg : node.spec->args) {
      if (arg.names == Named::kSentEvent) sent_events_.emplace(node.args.field(arg.name).as_string());
    }
  }
  // A scope's variable is no sign that the game does not send one of the same name, but is the likelier.
  for (const NodeWrite& write : writes) {
    if (!write.changes_only) written_.insert(write.name);
  }
  if (project.scripts) add_scripts(*project.scripts, nodes);
  for (const NodeSource* node : nodes) add_node(*node, project.uses);
}

void GameDraft::add_scripts(const ScriptHost& scripts, const std::vector<const NodeSource*>& nodes) {
  using enum ScriptMention::Kind;
  for (const ScriptMention& mention : scripts.mentions) {
    if (mention.kind == kWritesKey) written_.insert(mention.name);
    if (mention.kind == kSendsEvent) sent_events_.insert(mention.name);
  }
  for (const ScriptMention& mention : scripts.mentions) {
    for (const auto& [name, site] : names_meant(mention, nodes)) {
      if (mention.kind == kReadsKey || mention.kind == kEntityKey)
        add_read({name}, "", mention.kind == kEntityKey);
      if (mention.kind == kTakesEvent && !sent_events_.contains(name)) events_[name];
      if (mention.kind != kCommand) continue;
      Command& command = commands_[name];
      ++command.uses;
      for (const std::string& argument : mention.arguments) command.args[argument].used = "any";
      if (!mention.has_literal_args) unsure_actions_.insert(name);
    }
  }
}

void GameDraft::add_node(const NodeSource& node, const UsesByNode& uses) {
  for (const std::string& name : node.input) add_read({name}, "", false);
  if (const auto found = uses.find(&node); found != uses.end()) {
    for (const std::string& name : found->second.reads) add_read({name}, "", false);
    for (const std::string& text : found->second.expressions) add_term(expr::parse_expression(text), "");
    for (const std::string& text : found->second.candidate_expressions) {
      expr::Term term = expr::parse_expression(text);
      read_candidate_as_entity(term);
      add_term(term, "");
    }
  }
  for (const ArgSpec& arg : node.spec->args) {
    const std::string_view name = node.args.field(arg.name).as_string();
    if (arg.names == Named::kEvent && !name.empty() && !sent_events_.contains(name) &&
        std::find(std::begin(kTreeEvents), std::end(kTreeEvents), name) == std::end(kTreeEvents))
      events_[std::string(name)];
  }
  if (const std::string_view action = action_of(node); !action.empty()) add_command(node, action);
}

void GameDraft::add_command(const NodeSource& node, std::string_view action) {
  Command& command = commands_[std::string(action)];
  const bool own_node = sends_own_name(node);
  const bool awaits = own_node ? node.spec->role == Role::kGameCommand : node.args.field("await").is_true();
  ++command.uses;
  command.awaits |= awaits;
  if (awaits) command.results = std::max(command.results, node.output.size());
  for (const MapEntry& entry : (own_node ? node.args : node.args.field("params")).as_map()) {
    const std::string name = to_text(entry.key);
    const bool computed = std::ranges::count(node.computed_args, name, &ComputedArg::name) > 0;
    widen(command.args[name].used, computed ? "float" : type_of_value(entry.value));
    command.args[name].times_given += !entry.value.is_null();
  }
  // These may be anything, and are left out when they are unset.
  for (const std::string& name : node.input) {
    if (!name.empty()) command.args[name].used = "any";
  }
  for (const MapEntry& entry : own_node ? std::span<const MapEntry>() : node.args.field("bind").as_map())
    command.args[to_text(entry.key)].used = "any";
}

void GameDraft::add_term(const expr::Term& term, std::string_view type) {
  using enum expr::Term::Kind;
  if (term.kind == kVariable || term.kind == kEntity) add_read(term.path, type, term.kind == kEntity);
  if (term.kind == kEvent && !sent_events_.contains(term.value.as_string())) events_[to_text(term.value)];
  for (const expr::Term& operand : term.operands)
    add_term(operand, term.kind == kOr ? type : operand_type(term));
}

void GameDraft::add_read(const std::vector<std::string>& path, std::string_view type, bool of_entity) {
  if (path[0].empty()) return;
  Fields& own = of_entity ? entities_ : vars_;
  for (std::size_t parts = path.size(); parts > 0; --parts) {
    const std::string key = expr::join_path(path, parts);
    Fields& fields = !of_entity && !own.contains(key) && shared_.contains(key) ? shared_ : own;
    if (const auto found = fields.find(key); found != fields.end())
      return widen(found->second.used, parts == path.size() ? type : "");
    if (!of_entity && written_.contains(key)) return;
  }
  own[expr::join_path(path, path.size())].used = type;
}

Json GameDraft::fields_json(const Fields& fields, std::size_t uses) {
  Json json = Json::object();
  for (const auto& [name, field] : fields) {
    // What was seen says more than a use that could be anything, or any number.
    const bool vague =
        !field.seen.empty() && (field.used == "any" || (field.used == "float" && field.seen == "id"));
    const std::string type = vague ? field.seen : wider_type(field.seen, field.used);
    json.add(name, Json::string((type.empty() ? "any" : type) + (field.times_given < uses ? "?" : "")));
  }
  return json;
}

Json GameDraft::to_json() const {
  Json events = Json::object(), commands = Json::object();
  for (const auto& [name, event] : events_)
    events.add(name, event.has_other_data ? Json::object() : fields_json(event.fields));
  for (const auto& [name, command] : commands_) {
    Json json = Json::object(), results = Json::object();
    if (!command.args.empty()) json.add("args", fields_json(command.args, command.uses));
    if (command.awaits) json.add("await", {.scalar = Value::boolean(true)});
    for (std::size_t result = 1; result <= command.results; ++result)
      results.add("result" + std::to_string(result), Json::string("any"));
    if (command.results > 0) json.add("results", std::move(results));
    commands.add(name, std::move(json));
  }
  Json game = Json::object();
  game.add("rules", {.scalar = Value::integer(1)});
  game.add("vars", fields_json(vars_));
  if (!shared_.empty()) game.add("shared", fields_json(shared_));
  game.add("entities", fields_json(entities_));
  game.add("events", std::move(events));
  game.add("commands", std::move(commands));
  return game;
}

}  // namespace brainyard
