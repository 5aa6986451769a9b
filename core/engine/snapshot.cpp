#include "core/engine/snapshot.hpp"

#include <fmt/core.h>

#include "core/engine/snapshot_agents.hpp"
#include "core/engine/world_bytes.hpp"
#include "core/value/yield_point.hpp"

namespace brainyard {
namespace {

constexpr StoredFormat kSnapshotFormat{"BRNYWRLD", "world snapshot", 2};

std::vector<Row> occupied_rows(const Chunk& chunk) {
  std::vector<Row> rows;
  rows.reserve(chunk.size());
  chunk.occupied.for_each([&](Row row) { rows.push_back(row); });
  return rows;
}

// Rows are stored too, since they decide the order of commands.
void write_chunk(ByteWriter& out, const WorldFacts& world, const Chunk& chunk, bool with_extras) {
  const std::vector<Row> rows = occupied_rows(chunk);
  out.number(rows.size());
  if (rows.empty()) return;
  Row next = 0;
  for (const Row row : rows) {
    out.number(row - std::exchange(next, row + 1));
    out.number(chunk.ids[row]);
  }
  write_agent_columns(out, world, chunk, rows);
  if (with_extras) write_agent_extras(out, world, chunk, rows);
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
  if (in.format() >= 2) tree_agents.proven = in.number_below(2);
  for (std::size_t left = in.count(); left > 0 && in.ok(); --left) {
    read_chunk(in, world,
               *tree_agents.chunks.emplace_back(std::make_unique<Chunk>(*program, world.slot_count())),
               transfer);
  }
  in.require(!tree_agents.chunks.empty() && tree_agents.chunks.back()->size() > 0);
}

// `take_chunk` is called at each place where a chunk belongs.
template <class TakeChunk>
void write_world(ByteWriter& out, const WorldState& world, TakeChunk take_chunk) {
  out.text(world.library->version);
  out.number(world.seed);
  out.number(world.tick);
  out.signed_number(world.now);
  out.number(world.highest_departed_id);
  out.number(world.extra_keys.size());
  for (const std::string& key : world.extra_keys.names()) out.text(key);
  out.variables(world.shared);

  out.number(world.entities.size());
  std::vector<Entities::Fact> facts;
  for (const EntityId id : world.entities.sorted_ids()) {
    world.entities.list(id, facts);
    out.number(id);
    out.number(facts.size());
    for (const Entities::Fact& fact : facts) {
      out.text(fact.key);
      out.value(*fact.value);
    }
  }

  out.number(world.trees.size());
  for (const auto& tree_agents : world.trees) {
    out.text(tree_agents.first);
    write_outline(out, outline_of(tree_agents.second.chunks.front()->program()));
    out.number(tree_agents.second.proven);
    out.number(tree_agents.second.chunks.size());
    for (const auto& chunk : tree_agents.second.chunks) take_chunk(*chunk);
  }
  out.number(world.groups.size());
  for (const auto& group : world.groups) {
    out.text(group.first);
    out.variables(group.second.vars);
  }
}

}  // namespace

std::string save_world(const World& world) {
  ByteWriter out(kSnapshotFormat);
  write_world(out, world.state(), [&](const Chunk& chunk) { write_chunk(out, world.state(), chunk, true); });
  return out.finish();
}

// All but the columns is written at once, which takes less time than copying it would.
struct FrozenWorld::Parts {
  struct Piece {
    ByteWriter before;
    std::unique_ptr<const Chunk> chunk;
    bool extras_follow;
  };

  WorldFacts names;
  std::vector<Piece> pieces;
  ByteWriter rest;
};

FrozenWorld freeze_world(const World& world) {
  const WorldState& state = world.state();
  auto parts = std::make_shared<FrozenWorld::Parts>();
  parts->names.library = state.library;
  for (const std::string& key : state.extra_keys.names()) parts->names.extra_keys.intern(key);
  write_world(parts->rest, state, [&](const Chunk& chunk) {
    parts->pieces.push_back({std::exchange(parts->rest, {}), chunk.copy_columns(), chunk.has_extras()});
    if (chunk.has_extras()) write_agent_extras(parts->rest, state, chunk, occupied_rows(chunk));
  });
  return FrozenWorld(std::move(parts));
}

std::string FrozenWorld::save() const {
  ByteWriter out(kSnapshotFormat);
  out.reserve(bytes());  // Mostly more than enough, and what is never touched takes no memory.
  for (const Parts::Piece& piece : parts_->pieces) {
    out.append(piece.before);
    write_chunk(out, parts_->names, *piece.chunk, !piece.extras_follow);
    yield_point();
  }
  out.append(parts_->rest);
  return out.finish();
}

std::size_t FrozenWorld::bytes() const {
  std::size_t bytes = parts_->rest.size();
  for (const Parts::Piece& piece : parts_->pieces) bytes += piece.before.size() + piece.chunk->column_bytes();
  return bytes;
}

std::size_t column_bytes_of(const World& world) {
  std::size_t bytes = 0;
  world.state().for_each_chunk([&](const Chunk& chunk) { bytes += chunk.column_bytes(); });
  return bytes;
}

RestoredWorld restore_world(std::string_view bytes, std::shared_ptr<const Library> library) {
  ByteReader in(bytes, kSnapshotFormat);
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
