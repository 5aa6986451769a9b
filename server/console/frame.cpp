#include "server/console/frame.hpp"

#include "core/engine/inspect.hpp"
#include "core/value/text.hpp"
#include "server/host/agent_trace.hpp"
#include "server/project/json_fields.hpp"

namespace brainyard::console {
namespace {

// The variables of a Scope exist only while it runs.
bool has_its_variables(const Node& node, const std::vector<bool>& running) {
  for (const Node* inner = &node; inner->parent; inner = inner->parent) {
    if (inner->scope != inner->parent->scope && !running[inner->parent->index]) return false;
  }
  return true;
}

std::uint64_t bytes_of(const std::vector<MapEntry>& entries) {
  std::uint64_t bytes = 0;
  for (const MapEntry& entry : entries) bytes += sizeof entry + entry.value.bytes();
  return bytes;
}

template <class Item, class ToJson>
std::vector<Value> each_as_json(const std::vector<Item>& items, ToJson to_json) {
  std::vector<Value> list;
  list.reserve(items.size());
  for (const Item& item : items) list.push_back(to_json(item));
  return list;
}

Value index_json(NodeIndex node) { return Value::integer(node); }

Value mark_json(const NodeMark& mark) {
  constexpr std::string_view kStatuses[] = {"success", "failure", "running", "aborted"};
  const JsonField node("node", index_json(mark.node));
  const JsonField status("status", kStatuses[static_cast<std::size_t>(mark.status)]);
  if (mark.values.empty()) return json_object({node, status});
  return json_object({node, status, {"values", Value::map(mark.values)}});
}

Value command_json(const SentCommand& command) {
  if (command.action.empty()) return json_object({{"cancel", id_json(command.id)}});
  const Value plain = json_object({{"action", command.action}, {"args", Value::map(command.args)}});
  return command.id == 0 ? plain : plain.with_field(Value::string("id"), id_json(command.id));
}

Value awaited_json(const AwaitedCommand& command) {
  return json_object({{"action", command.action},
                      {"args", command.args.is_null() ? Value::map({}) : command.args},
                      {"id", id_json(command.id)}});
}

Value event_json(const QueuedEvent& event) {
  return json_object({{"name", event.name}, {"data", event.data}});
}

Value error_json(const TickError& error) {
  return json_object({{"code", name_of(error.code)}, {"message", error.message}});
}

Value condition_json(const Condition& condition) {
  const std::optional<bool>& holds = condition.reading.holds;
  return json_object({{"node", index_json(condition.node)},
                      {"holds", holds ? Value::boolean(*holds) : Value()},
                      {"values", Value::map(condition.reading.values)}});
}

std::vector<std::string> changed_names(const Value& before, const Value& now) {
  std::vector<std::string> names;
  if (before.is_null() || before.bits() == now.bits()) return names;
  const Value changes = changed_variables(before, now);
  for (const MapEntry& entry : changes.as_map()) names.push_back(to_text(entry.key));
  return names;
}

}  // namespace

std::uint64_t Frame::bytes() const {
  std::uint64_t total = sizeof *this + agent.vars.bytes() + running.size() * 2 * sizeof(Value);
  for (const NodeMark& mark : nodes) total += sizeof mark + bytes_of(mark.values);
  for (const SentCommand& command : commands) total += sizeof command + bytes_of(command.args);
  for (const AwaitedCommand& command : agent.awaiting) total += sizeof command + command.args.bytes();
  for (const QueuedEvent& event : events) total += sizeof event + event.data.bytes();
  for (const TickError& error : errors) total += sizeof error + error.message.size();
  for (const std::string& line : log) total += sizeof(std::string) + line.size();
  return total;
}

Frame take_frame(const WorldState& world, Location at, AgentPath& path, Value vars) {
  const Chunk& chunk = *at.chunk;
  path.use_tree(world.library, chunk.program());
  Frame frame{world.tick, world.now, path.plan().version(), describe_settings(world, chunk, at.row)};
  frame.agent.vars = std::move(vars);
  if (frame.agent.asleep) frame.wakes_at = chunk.words(kWakeTime)[at.row];
  const std::vector<const Node*> running = running_nodes(chunk, at.row);
  frame.running.reserve(running.size());
  for (const Node* node : running) frame.running.push_back(node->index);
  if (const AgentExtras* extras = chunk.find_extras(at.row)) frame.events = extras->events;
  frame.ran = path.ran();
  frame.nodes = path.take_marks(frame.running);
  frame.commands = path.take_commands();
  return frame;
}

void add_reports(Frame& frame, const TickReport& report) {
  for (const TickError& error : report.errors) {
    if (error.agent == frame.agent.id) frame.errors.push_back(error);
  }
  for (const LogLine& line : report.log) {
    if (line.agent == frame.agent.id) frame.log.push_back(line.text);
  }
}

Explanation explain(const WorldState& world, Location at, NodeReader& reader, Bystander& bystander) {
  const TreePlan& plan = reader.plan();
  const Program& program = plan.program();
  std::vector<bool> running(plan.size());
  for (const Node* node : running_nodes(*at.chunk, at.row)) running[node->index] = true;
  ChunkRun& run = bystander.beside(world, *at.chunk);
  Explanation explanation;
  for (const Node& node : std::span(program.nodes).first(plan.size())) {
    if (!is_test(plan, node)) continue;
    const bool readable = has_its_variables(node, running);
    explanation.conditions.push_back(
        {node.index, readable ? reader.read(Agent(run, node, at.row)) : Reading()});
  }
  for (Slot slot = 0; slot < program.watched.size(); ++slot) {
    if (program.watches(slot)) explanation.wakes_on.push_back(world.key_of(slot));
  }
  std::sort(explanation.wakes_on.begin(), explanation.wakes_on.end());
  return explanation;
}

Value id_json(std::uint64_t id) { return Value::string(std::to_string(id)); }

Value frame_json(const Frame& frame) {
  const AgentDetails& agent = frame.agent;
  const bool has_alarm = frame.wakes_at != kNever;
  return json_object({{"agent", id_json(agent.id)},
                      {"tick", frame.tick},
                      {"time", seconds_from_micros(frame.time)},
                      {"version", frame.version},
                      {"tree", agent.tree},
                      {"ran", frame.ran},
                      {"asleep", agent.asleep},
                      {"wakes_at", has_alarm ? Value::number(seconds_from_micros(frame.wakes_at)) : Value()},
                      {"enabled", agent.enabled},
                      {"paused", agent.paused},
                      {"every", std::uint64_t{agent.every}},
                      {"group", text_or_null(agent.group)},
                      {"running", each_as_json(frame.running, index_json)},
                      {"nodes", each_as_json(frame.nodes, mark_json)},
                      {"vars", agent.vars},
                      {"changed", changed_names(frame.vars_before, agent.vars)},
                      {"commands", each_as_json(frame.commands, command_json)},
                      {"awaiting", each_as_json(agent.awaiting, awaited_json)},
                      {"events", each_as_json(frame.events, event_json)},
                      {"errors", each_as_json(frame.errors, error_json)},
                      {"log", frame.log}});
}

Value present_json(const Present& present) {
  if (!present.frame) return {};
  const Explanation& why = present.explanation;
  return frame_json(*present.frame)
      .with_field(Value::string("conditions"), Value::list(each_as_json(why.conditions, condition_json)))
      .with_field(Value::string("wakes_on"), Value::list(JsonField::list_of(why.wakes_on)));
}

Value frames_json(const Frames& frames) {
  return Value::list(each_as_json(frames, [](const auto& frame) { return frame_json(*frame); }));
}

}  // namespace brainyard::console
