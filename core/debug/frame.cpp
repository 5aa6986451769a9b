#include "core/debug/frame.hpp"

#include "core/engine/event_queues.hpp"
#include "core/engine/inspect.hpp"

namespace brainyard::debug {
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
  frame.events = events_of(world, at);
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

}  // namespace brainyard::debug
