// The C++ half of runtime/blackboard.lua: what a call can do to its agent. Those that can be refused return
// 0.
#include <fmt/core.h>

#include <algorithm>

#include "core/engine/agent.hpp"
#include "core/engine/inspect.hpp"
#include "core/engine/random.hpp"
#include "core/engine/search.hpp"
#include "core/game/command_arguments.hpp"
#include "core/lua/context.hpp"
#include "core/lua/native.hpp"
#include "core/value/text.hpp"

namespace brainyard::lua {
namespace {

// A task that never ends may make any number of requests, so only its latest answers are kept.
constexpr std::size_t kAnswersKept = 64;
constexpr std::size_t kLinesPrintedAtLoad = 20;

Agent agent() { return {*current->run, *current->node, static_cast<Row>(current->frame.row)}; }

std::string_view view(const char* bytes, std::int32_t size) {
  return {bytes, static_cast<std::size_t>(size)};
}

// The engine has reported why it refused, so all that is left is to end the call.
std::int32_t accepted(bool done) {
  if (done) return 1;
  current->stop_for(Stop::kRefused);
  current->refusal_is_listed = current->run->report.errors_left_out == 0;
  return 0;
}

// Nothing for a number that is too large to be an id.
std::optional<std::uint64_t> take_id(Raw raw) { return current->take(raw).to_unsigned(); }

Raw get_variable(const char* key, std::int32_t size) { return raw_of(agent().get(view(key, size))); }

Variable variable_at(std::int32_t slot) {
  return {current->scoped ? Variable::Place::kSearched : Variable::Place::kAgent, static_cast<Slot>(slot),
          current->node->scope};
}

Raw get_slot(std::int32_t slot) { return raw_of(agent().get(variable_at(slot))); }

std::int32_t set_slot(std::int32_t slot, Raw value) {
  const bool written = agent().set(variable_at(slot), *Borrowed(value));
  current->made.clear();
  return accepted(written);
}

std::int32_t set_variable(const char* key, std::int32_t size, Raw value) {
  return accepted(agent().set(view(key, size), current->take(value)));
}

std::int32_t set_local(const char* key, std::int32_t size, Raw value) {
  return accepted(agent().set_local(view(key, size), current->take(value)));
}

void notify(const char* key, std::int32_t size) {
  for (const NodeCells::Notice& notice : current->cells->notices) {
    if (notice.key != view(key, size)) continue;
    agent()[notice.word] = 1;
    agent().stay_awake();
  }
}

Raw entity(Raw id, const char* key, std::int32_t size) {
  const std::optional<EntityId> known = take_id(id == 0 ? 0 : id);  // -0 too, as in a shortcut.
  return raw_of(known ? agent().entity(*known, view(key, size)) : Value::null());
}

// If there is no such table, Frame::length is negative and this is the error.
Raw table_row(const char* name, std::int32_t size, Raw raw_key) {
  const Value key = current->take(raw_key);
  const GameFile* game = current->run->world.library->game.get();
  const GameTable* table = game ? game->tables.find(view(name, size)) : nullptr;
  current->frame.length = table ? 0 : -1;
  if (table) return raw_of(table->find(key));
  const std::string hint = game ? did_you_mean(view(name, size), game->tables.names(), '\'') : "";
  return current->give(
      Value::string(fmt::format("no game file declares the table '{:.200}'{}", view(name, size), hint)));
}

// Ids and distances in turn, nearest first. Null if the game file has no `space`, and false if the budget is
// spent.
Raw search(Raw raw_point, std::int32_t at_point, double radius) {
  const Value point = current->take(raw_point);
  const Library& library = *current->run->world.library;
  if (!library.uses_space) return raw_of(Value::null());
  const std::optional<Position3> centre =
      at_point ? finite_point(point) : position_of(agent(), agent().get(library.game->space->position_key));
  std::vector<NearThing> things;
  if (centre && !find_things(agent(), *centre, radius, things)) {
    agent().report(ErrorCode::kBudgetExceeded, current->run->describe_spent_budget(agent().row()));
    accepted(false);
    return raw_of(Value::boolean(false));
  }
  std::sort(things.begin(), things.end());
  std::vector<Value> found;
  found.reserve(2 * things.size());
  for (const NearThing& thing : things) {
    found.push_back(Value::unsigned_integer(thing.id));
    found.push_back(Value::number(thing.distance));
  }
  return current->give(Value::list(std::move(found)));
}

Raw members() { return current->give(members_of(agent())); }

Raw variable_names() {
  const Value variables = own_variables(current->run->world, current->run->chunk, agent().row());
  std::vector<Value> names;
  for (const MapEntry& entry : variables.as_map()) names.push_back(Value::string(to_text(entry.key)));
  return current->give(Value::list(std::move(names)));
}

Raw input(std::int32_t index) { return raw_of(agent().input(index)); }

void add_output(Raw value) { current->outputs.push_back(current->take(value)); }

std::int32_t write_outputs() {
  const bool written = agent().write_outputs(current->outputs);
  current->outputs.clear();
  return accepted(written);
}

std::int32_t write_only_output(Raw value) {
  const bool written = agent().set(current->node->outputs.front(), *Borrowed(value));
  current->made.clear();
  return accepted(written);
}

// Null for none. An event without data becomes an empty table, since nil would end the list.
Raw take_events(const char* name, std::int32_t size) {
  std::vector<Value> taken;
  while (QueuedEvent* event = agent().find_event(view(name, size))) {
    Value data = agent().consume(*event);
    taken.push_back(data.is_null() ? Value::list({}) : std::move(data));
  }
  return current->give(taken.empty() ? Value() : Value::list(std::move(taken)));
}

std::int32_t send_event(Raw address, const char* name, std::int32_t size, Raw data) {
  const Value to = *Borrowed(address);
  const Value payload = current->take(data);
  const EventInput::To kind = !to.is_string()             ? EventInput::To::kAgent
                              : to.as_string() == "group" ? EventInput::To::kGroup
                                                          : EventInput::To::kWorld;
  const std::optional<AgentId> id = to.to_unsigned();
  if (kind == EventInput::To::kAgent && !id) return 1;
  return accepted(agent().send_event(kind, id.value_or(0), Value::string(view(name, size)), payload));
}

std::int32_t word(const char* name, std::int32_t size) {
  return static_cast<std::int32_t>(current->run->word_for(view(name, size)));
}

// Inserts the argument in name order. `name` must be one of the version's words, and not an integer.
void add_argument(std::int32_t name, Raw value) {
  current->arguments.push_back({static_cast<Word>(name), current->take(value)});
  std::vector<Argument>& arguments = current->arguments;
  const NameTable& words = *current->run->world.library->words;
  for (auto at = arguments.end() - 1; at != arguments.begin() && words[name] < words[at[-1].name]; --at) {
    std::swap(at[-1], *at);
  }
}

void set_arguments(Raw raw) {
  const Value table = current->take(raw);
  std::vector<Argument>& arguments = current->arguments;
  arguments.clear();
  for (const Value& item : table.as_list()) {
    arguments.push_back({current->run->word_for(std::to_string(arguments.size() + 1)), item});
  }
  for (const MapEntry& entry : table.as_map()) {
    arguments.push_back({current->run->word_for(to_text(entry.key)), entry.value});
  }
}

void forget_oldest_answer(const Agent& asker) {
  AgentExtras* extras = current->run->chunk.find_extras(asker.row());
  if (!extras || extras->requests.size() < kAnswersKept) return;
  PendingCommand* oldest = nullptr;
  std::size_t answers = 0;
  for (PendingCommand& request : extras->requests) {
    if (request.id == 0 || request.node != asker.node().index ||
        request.status == PendingCommand::Status::kWaiting)
      continue;
    ++answers;
    if (!oldest || request.id < oldest->id) oldest = &request;
  }
  if (answers >= kAnswersKept) asker.release(*oldest);
}

// False, with the fault reported, if the game file declares the action with other arguments.
[[gnu::noinline]] bool fits_declaration(const Declared<GameCommand>& commands, Word action) {
  const GameCommand* command = commands.find(current->run->text_of(action));
  if (!command) return true;
  std::vector<NamedValue>& named = current->named_arguments;
  named.clear();
  for (Argument& argument : current->arguments) {
    const std::string_view name = current->run->text_of(argument.name);
    if (const GameField* field = command->args.find(name))
      argument.value = as_declared(argument.value, field->type);
    named.push_back({name, &argument.value});
  }
  const std::string fault = find_argument_fault(*command, named);
  if (!fault.empty()) agent().report(ErrorCode::kScriptError, fault);
  return fault.empty();
}

Value value_of(const Frame::Field& field) {
  if (field.kind == Frame::Field::kRaw) return *Borrowed(field.value);
  return field.kind == Frame::Field::kId ? Value::id_at(&field.word) : Value::view(field.word, nullptr);
}

// An awaited command's id, or 1 for another. Its arguments are either in the frame or added already.
[[gnu::flatten]] double send_command(std::int32_t action, std::int32_t awaited, std::int32_t field_count) {
  for (const Frame::Field& field : std::span(current->frame.fields, field_count))
    current->arguments.push_back({field.name, value_of(field)});
  current->made.clear();
  current->list_staged_commands();
  const GameFile* game = current->run->world.library->game.get();
  if (game && game->commands && !fits_declaration(*game->commands, action)) return accepted(false);
  CommandId sent = 0;
  if (awaited) {
    current->made_request = true;
    forget_oldest_answer(agent());
    sent = agent().request(action, current->arguments);
  } else {
    sent = agent().emit(action, current->arguments);
  }
  current->arguments.clear();
  accepted(sent != 0);
  return static_cast<double>(sent);
}

void cancel(Raw id) {
  current->list_staged_commands();
  if (PendingCommand* request = agent().find_request(take_id(id).value_or(0))) agent().release(*request);
}

// A PendingCommand::Status, with the game's values in Context::returned. A command that is gone has failed.
std::int32_t request_status(Raw id) {
  const PendingCommand* request = agent().find_request(take_id(id).value_or(0));
  current->give(request ? request->values : Value());
  return static_cast<std::int32_t>(request ? request->status : PendingCommand::Status::kFailed);
}

Raw computed_args() {
  Value args = current->given->field("args");  // Of the site's description.
  for (const NodeCells::Argument& argument : current->cells->arguments)
    args = args.with_field(argument.key, agent()[argument.cell]);
  return current->give(std::move(args));
}

Raw node_memory() { return raw_of(agent()[current->cells->memory]); }

std::int32_t set_memory(Raw value) {
  return accepted(agent().store(current->cells->memory, current->take(value)));
}

Raw kept() {
  const NodeCells& cells = *current->cells;
  const bool forgotten =
      cells.interrupts && agent()[cells.interrupts->count] != agent()[cells.interrupts->when_kept];
  return raw_of(cells.kept && !forgotten ? agent()[*cells.kept] : Value::null());
}

std::int32_t keep(Raw value) {
  const NodeCells& cells = *current->cells;
  if (!cells.kept) return 1;
  if (cells.interrupts) agent()[cells.interrupts->when_kept] = agent()[cells.interrupts->count];
  return accepted(agent().store(*cells.kept, current->take(value)));
}

std::int32_t child_count() noexcept { return static_cast<std::int32_t>(current->node->children.size()); }
std::int32_t child() { return static_cast<std::int32_t>(agent()[current->cells->child]); }
void choose_child(std::int32_t index) { agent()[current->cells->chosen_child] = index; }

Raw agent_id() { return current->give(Value::unsigned_integer(agent().id())); }

// Once the run must pause, no further call of the batch begins.
void charge_steps(double steps) {
  agent().charge(static_cast<std::uint64_t>(steps));
  if (current->run->must_pause()) current->frame.count = current->frame.next;
}

double draw() { return current->run ? agent().random() : next_random(current->load_random); }

void log_line(const char* text, std::int32_t size) {
  if (current->run) return agent().log(LogLevel::kInfo, view(text, size));
  if (current->printed.size() < kLinesPrintedAtLoad) current->printed.emplace_back(view(text, size));
}

}  // namespace

void Context::list_staged_commands() {
  const std::size_t count = std::exchange(frame.staged_count, 0);
  if (count == 0) return;
  run->append_commands({frame.staged_rows, count}, 0, 0,
                       [this](std::size_t at) { return frame.staged_actions[at]; });
}

std::vector<Native> agent_natives() {
  return {native<get_variable>("get"),
          native<set_variable>("set"),
          native<get_slot>("get_slot"),
          native<set_slot>("set_slot"),
          native<set_local>("set_local"),
          native<notify>("notify"),
          native<entity>("entity"),
          native<search>("search"),
          native<members>("members"),
          native<table_row>("table_row"),
          native<variable_names>("variable_names"),
          native<input>("input"),
          native<add_output>("add_output"),
          native<write_outputs>("write_outputs"),
          native<write_only_output>("write_only_output"),
          native<take_events>("take_events"),
          native<send_event>("send_event"),
          native<word>("word"),
          native<add_argument>("add_argument"),
          native<set_arguments>("set_arguments"),
          native<send_command>("send_command"),
          native<cancel>("cancel"),
          native<request_status>("request_status"),
          native<computed_args>("computed_args"),
          native<node_memory>("memory"),
          native<set_memory>("set_memory"),
          native<kept>("kept"),
          native<keep>("keep"),
          native("child_count", child_count),
          native<child>("child"),
          native<choose_child>("choose_child"),
          native<agent_id>("agent_id"),
          native<charge_steps>("charge_steps"),
          native<draw>("random"),
          native<log_line>("log_line")};
}

}  // namespace brainyard::lua
