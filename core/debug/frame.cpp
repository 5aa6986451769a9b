#include "core/debug/frame.hpp"

#include <algorithm>

#include "core/engine/event_queues.hpp"
#include "core/engine/inspect.hpp"

namespace brainyard::debug {
namespace {

Value variables_of_scope(const Agent& at_scope) {
  constexpr std::string_view kDeclared = "var ";
  std::vector<MapEntry> vars;
  for (const CellInfo& cell : at_scope.node().cells) {
    if (!cell.holds_value) continue;
    const Value& value = at_scope[ValueCell{static_cast<std::uint32_t>(cell.index)}];
    if (cell.name.starts_with(kDeclared)) {
      vars.push_back({Value::string(std::string_view(cell.name).substr(kDeclared.size())), value});
    } else {
      vars.insert(vars.end(), value.as_map().begin(), value.as_map().end());  // Those that scripts added.
    }
  }
  return Value::map(std::move(vars));
}

void add_node_memory(Frame& frame, NodeReader& reader, ChunkRun& run, Row row) {
  const TreePlan& plan = reader.plan();
  std::vector<bool> running(plan.size());
  for (const NodeIndex index : frame.running) {
    running[index] = true;
    const Node& node = plan.nodes()[index];
    if (!node.cells.empty() && (plan.is(node, Role::kScope) || plan.is(node, Role::kSubtree)))
      frame.scopes.push_back({index, variables_of_scope(Agent(run, node, row))});
  }
  frame.timers = timers_of(reader, run, row, running);
  frame.threats = threat_tables_of(plan, run, row, running);
}

std::uint64_t bytes_of(const Reads& reads) {
  std::uint64_t bytes = 0;
  for (const Read& read : reads) bytes += sizeof read + read.value.bytes();
  return bytes;
}

std::uint64_t bytes_of(const std::vector<NodeMark>& marks) {
  std::uint64_t bytes = 0;
  for (const NodeMark& mark : marks) {
    bytes += sizeof mark + bytes_of(mark.values);
    if (!mark.choice) continue;
    for (const CandidateFate& fate : mark.choice->listed)
      bytes += sizeof fate + fate.item.bytes() + bytes_of(fate.values);
  }
  return bytes;
}

std::uint64_t bytes_of(const std::vector<MapEntry>& entries) {
  std::uint64_t bytes = 0;
  for (const MapEntry& entry : entries) bytes += sizeof entry + entry.value.bytes();
  return bytes;
}

}  // namespace

std::uint64_t Frame::bytes() const {
  std::uint64_t total = sizeof *this + agent.vars.bytes() + running.size() * 2 * sizeof(Value);
  total += bytes_of(nodes) + bytes_of(earlier) + timers.size() * sizeof(Timer);
  for (const ScopeVariables& scope : scopes) total += sizeof scope + scope.vars.bytes();
  for (const ThreatTable& table : threats) total += sizeof table + table.threats.bytes();
  for (const OutsideRead& one : outside) total += sizeof one + one.read.value.bytes();
  for (const SentCommand& command : commands) total += sizeof command + bytes_of(command.args);
  for (const AwaitedCommand& command : agent.awaiting) total += sizeof command + command.args.bytes();
  for (const QueuedEvent& event : events) total += sizeof event + event.data.bytes();
  for (const Fault& error : errors) total += sizeof error + error.message.size();
  for (const std::string& line : log) total += sizeof(std::string) + line.size();
  return total;
}

Frame take_frame(const WorldState& world, Location at, AgentPath& path, Value vars, Bystander& bystander) {
  const Chunk& chunk = *at.chunk;
  path.use_tree(world.library, chunk.program());
  Frame frame{world.tick, world.now, path.plan().version(), describe_settings(world, chunk, at.row)};
  frame.agent.vars = std::move(vars);
  if (frame.agent.asleep) frame.wakes_at = chunk.words(kWakeTime)[at.row];
  const std::vector<const Node*> running = running_nodes(chunk, at.row);
  frame.running.reserve(running.size());
  for (const Node* node : running) frame.running.push_back(node->index);
  frame.events = events_of(world, at);
  frame.ran = path.ran();
  Marks marks = path.take_marks(frame.running, world.tick);
  frame.nodes = std::move(marks.own);
  frame.earlier = std::move(marks.earlier);
  add_node_memory(frame, path.reader(), bystander.beside(world, *at.chunk), at.row);
  frame.commands = path.take_commands();
  return frame;
}

void add_reports(Frame& frame, const TickReport& report, const Program& program) {
  for (const TickError& error : report.errors) {
    if (error.agent == frame.agent.id)
      frame.errors.push_back({error.code, error.message, faulted_node(error, program)});
  }
  for (const LogLine& line : report.log) {
    if (line.agent == frame.agent.id) frame.log.push_back(line.text);
  }
}

bool is_outside(const Read& read) {
  return read.from == ReadFrom::kShared || read.from == ReadFrom::kGroup || read.from == ReadFrom::kEntity;
}

std::vector<OutsideRead> outside_reads(const Frame& frame) {
  Reads reads;
  for (const NodeMark& mark : frame.nodes) {
    for (const Read& read : mark.values) {
      if (is_outside(read)) add_read(reads, read);
    }
  }
  std::vector<OutsideRead> outside;
  outside.reserve(reads.size());
  for (Read& read : reads) outside.push_back({std::move(read)});
  return outside;
}

bool is_spawned(AgentId agent, const TickInput& input, const TickReport& report) {
  if (std::ranges::count(input.spawn, agent, &Spawn::agent) == 0) return false;
  const auto is_refusal = [agent](const TickError& error) {
    return error.agent == agent && error.code == ErrorCode::kDuplicateAgent;
  };
  return std::none_of(report.errors.begin(), report.errors.end(), is_refusal) ||
         std::find(input.despawn.begin(), input.despawn.end(), agent) != input.despawn.end();
}

std::optional<NodeIndex> faulted_node(const TickError& error, const Program& program) {
  for (NodeIndex index = 0; error.node && index < program.root().end; ++index) {
    if (&program.nodes[index] == error.node) return index;
  }
  return std::nullopt;
}

Explanation explain(const WorldState& world, Location at, NodeReader& reader, Bystander& bystander) {
  const TreePlan& plan = reader.plan();
  const Program& program = plan.program();
  const std::vector<bool> running = running_set(*at.chunk, at.row);
  ChunkRun& run = bystander.beside(world, *at.chunk);
  Explanation explanation;
  for (const Node& node : plan.nodes()) {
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

}  // namespace brainyard::debug
