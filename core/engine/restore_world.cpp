// Reads a world's snapshot, in format 1 or 2. snapshot.cpp writes it.
#include <fmt/core.h>

#include "core/engine/snapshot.hpp"
#include "core/engine/snapshot_agents.hpp"
#include "core/engine/world_bytes.hpp"

namespace brainyard {
namespace {

void read_event_places(ByteReader& in, Chunk& chunk, std::size_t ignored) {
  chunk.occupied.for_each([&](Row row) {
    if (ignored != 0) chunk.set_ignored_events(row, static_cast<std::uint32_t>(in.number_below(ignored + 1)));
    AgentExtras* extras = chunk.find_extras(row);
    if (!extras) return;
    for (QueuedEvent& event : extras->events) {
      event.bytes = static_cast<std::uint32_t>(in.number_below(1ULL << 32));
      event.ignored_before = chunk.ignored_events - static_cast<std::uint32_t>(in.number_below(ignored + 1));
    }
  });
}

void read_ignored_events(ByteReader& in, std::vector<QueuedEvent>& events) {
  for (std::size_t left = in.count(4); left > 0 && in.ok(); --left) {
    events.push_back({Value::string(in.text()), in.value(), shifted(in.signed_number(), 0),
                      shifted(in.signed_number(), 0)});
    events.back().bytes = share_of_event(events.back().name, events.back().data, 1);
  }
}

void read_chunk(ByteReader& in, WorldState& world, Chunk& chunk, const Transfer& transfer) {
  const std::size_t count = in.number_below(kChunkRows + 1);
  std::vector<std::pair<Row, AgentId>> agents;
  for (std::size_t next = 0; agents.size() < count && in.ok(); ++next) {
    next += in.number_below(kChunkRows - next);
    agents.emplace_back(next, in.number());
  }
  StoredAgents stored(in, transfer.before(), agents.size());
  if (agents.empty() || !in.ok()) return;
  chunk.reserve(agents.back().first + 1U);
  for (std::size_t index = 0; index < agents.size(); ++index) {
    const auto [row, id] = agents[index];
    if (!in.require(!world.index.find(id))) return;
    chunk.occupy(row, id);
    world.index.place(id, {&chunk, row});
    in.require(stored.place(index, world, {&chunk, row}, transfer, {}).empty());
    stored.restore_sleep(index, {&chunk, row});
  }
  chunk.note_earliest_wake();
}

void read_tree_agents(ByteReader& in, WorldState& world) {
  const std::string_view tree = in.text();
  const Program* program = world.library->find(tree);
  Outline outline = read_outline(in);
  if (!in.require(in.ok() && program && !world.trees.contains(tree))) return;
  const Transfer transfer(std::move(outline), *program, true);
  TreeAgents& tree_agents = world.trees[program->name];
  if (in.format() >= 2) {
    tree_agents.proven = in.number_below(2);
    read_ignored_events(in, tree_agents.ignored_events);
  }
  for (std::size_t left = in.count(); left > 0 && in.ok(); --left) {
    read_chunk(in, world,
               *tree_agents.chunks.emplace_back(std::make_unique<Chunk>(*program, world.slot_count())),
               transfer);
    if (in.format() >= 2)
      read_event_places(in, *tree_agents.chunks.back(), tree_agents.ignored_events.size());
  }
  in.require(!tree_agents.chunks.empty() && tree_agents.chunks.back()->size() > 0);
}

}  // namespace

RestoredWorld restore_world(std::string_view bytes, std::shared_ptr<const Library> library) {
  ByteReader in(bytes, kSnapshotFormat);
  if (in.format() >= 2) in.read_pool();
  auto state = std::make_unique<WorldState>();
  WorldState& world = *state;
  world.library = std::move(library);
  if (const std::string_view version = in.text(); version != world.library->version) {
    in.fail(fmt::format("the world was saved under version {:.64}, not {}", version, world.library->version));
  }
  world.seed = in.number();
  world.tick = in.number_below(Value::kMaxExactInteger);
  world.now = in.signed_number();
  in.require(world.now >= -kLatestTime && world.now <= kLatestTime);
  world.highest_departed_id = in.number_below(Value::kMaxExactInteger + 1);
  for (std::size_t left = in.number_below(WorldFacts::kMostExtraKeys + 1); left > 0; --left) {
    if (const std::string_view key = in.text(); world.find_slot(key) == kNoSlot) world.extra_keys.intern(key);
  }
  world.shared = in.variables();
  world.copy_shared_to_slots();
  for (std::size_t left = in.count(2); left > 0 && in.ok(); --left) {
    const Entities::Place place = world.entities.find_or_add(in.number());
    for (const auto& fact : in.variables())
      world.entities.set(place, world.entities.key(fact.first), fact.second);
  }
  world.entities.bind(world.library->keys);
  for (std::size_t left = in.count(); left > 0 && in.ok(); --left) read_tree_agents(in, world);
  for (std::size_t left = in.count(2); left > 0 && in.ok(); --left) {
    const auto group = world.groups.find(in.text());
    if (in.require(group != world.groups.end())) group->second.vars = in.variables();
  }
  in.require(in.bytes_left() == 0);
  if (!in.ok()) return {std::nullopt, in.problem()};
  world.stored_bytes = static_cast<std::int64_t>(count_stored_bytes(world));
  return {World(std::move(state))};
}

}  // namespace brainyard
