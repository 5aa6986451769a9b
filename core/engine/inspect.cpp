#include "core/engine/inspect.hpp"

#include <algorithm>

#include "core/engine/world_state.hpp"

namespace brainyard {
namespace {

void add_running_nodes(const Chunk& chunk, Row row, const Node& head, std::vector<const Node*>& running) {
  const std::int64_t at = chunk.words(head.strand)[row];
  if (at <= 0) return;
  const Node& top = chunk.program().nodes[cursor::node_of(at)];
  const std::size_t first = running.size();
  for (const Node* node = cursor::is_restart(at) ? top.parent : &top; node != head.parent;
       node = node->parent) {
    running.push_back(node);
  }
  std::reverse(running.begin() + first, running.end());
  if (cursor::is_restart(at)) return;
  for (const Node* child : strand_heads(top)) add_running_nodes(chunk, row, *child, running);
}

}  // namespace

void World::set_probe(std::shared_ptr<WorldProbe> probe) { state_->probe = std::move(probe); }

const std::shared_ptr<WorldProbe>& World::probe() const { return state_->probe; }

Value own_variables(const WorldFacts& world, const Chunk& chunk, Row row) {
  std::vector<MapEntry> entries;
  entries.reserve(chunk.vars.allocated().size());
  for (const Slot slot : chunk.vars.allocated()) {
    const Value& value = chunk.vars[slot][row];
    if (!value.is_null()) entries.push_back({Value::string(world.key_of(slot)), value});
  }
  if (const AgentExtras* extras = chunk.find_extras(row)) {
    for (const auto& entry : extras->unslotted) entries.push_back({Value::string(entry.first), entry.second});
  }
  return Value::map(std::move(entries));
}

bool has_variables(const WorldFacts& world, const Chunk& chunk, Row row, const Value& map) {
  std::size_t count = 0;
  for (const Slot slot : chunk.vars.allocated()) {
    const Value& value = chunk.vars[slot][row];
    if (map.field(world.key_of(slot)) != value) return false;
    count += !value.is_null();
  }
  if (const AgentExtras* extras = chunk.find_extras(row)) {
    for (const auto& entry : extras->unslotted) {
      if (map.field(entry.first) != entry.second) return false;
    }
    count += extras->unslotted.size();
  }
  return map.is_map() && count == map.as_map().size();
}

std::vector<const Node*> running_nodes(const Chunk& chunk, Row row) {
  constexpr std::size_t kUsualDepth = 16;
  std::vector<const Node*> running;
  running.reserve(kUsualDepth);
  add_running_nodes(chunk, row, chunk.program().root(), running);
  return running;
}

const std::string& text_of(const NameTable& words, const PendingCommand& request, Word word) {
  return word < words.size() ? words[word] : request.own_words[word - words.size()];
}

Value arguments_of(const NameTable& words, const PendingCommand& request) {
  if (request.arguments.empty()) return {};
  std::vector<MapEntry> entries;
  entries.reserve(request.arguments.size());
  for (const Argument& argument : request.arguments) {
    entries.push_back({Value::string(text_of(words, request, argument.name)), argument.value});
  }
  return Value::map(std::move(entries));
}

AgentSummary summarise_agent(const WorldFacts& world, const Chunk& chunk, Row row) {
  AgentSummary summary{chunk.ids[row], chunk.program().name};
  const AgentExtras* extras = chunk.find_extras(row);
  if (!extras) return summary;
  const NameTable& words = *world.library->words;
  for (const PendingCommand& request : extras->requests) {
    if (request.id == 0 || request.status != PendingCommand::Status::kWaiting) continue;
    summary.awaiting.push_back(
        {request.id, text_of(words, request, request.action), arguments_of(words, request)});
  }
  std::sort(summary.awaiting.begin(), summary.awaiting.end(),
            [](const AwaitedCommand& a, const AwaitedCommand& b) { return a.id < b.id; });
  return summary;
}

AgentDetails describe_settings(const WorldFacts& world, const Chunk& chunk, Row row) {
  AgentDetails details{summarise_agent(world, chunk, row)};
  details.asleep = !chunk.awake.has(row);
  if (const AgentExtras* extras = chunk.find_extras(row)) {
    details.enabled = extras->enabled;
    details.paused = extras->paused;
    details.every = extras->every;
    if (extras->group) details.group = extras->group->name;
  }
  return details;
}

AgentDetails describe_agent(const WorldFacts& world, const Chunk& chunk, Row row) {
  AgentDetails details = describe_settings(world, chunk, row);
  details.vars = own_variables(world, chunk, row);
  for (const Node* node : running_nodes(chunk, row)) details.running.push_back(node->id);
  return details;
}

}  // namespace brainyard
