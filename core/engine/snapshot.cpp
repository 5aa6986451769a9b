// Writes a world's snapshot. restore_world.cpp reads it.
#include "core/engine/snapshot.hpp"

#include <algorithm>
#include <utility>

#include "core/engine/snapshot_agents.hpp"
#include "core/engine/value_pool.hpp"
#include "core/value/yield_point.hpp"

namespace brainyard {

// Entities and columns are written later. The rest is written at once, which takes less time than copying it.
struct FrozenWorld::Parts {
  struct Piece {
    ByteWriter before;
    const Chunk* chunk;
    std::unique_ptr<const Chunk> copy;  // The same, unless it is saved before the world ticks again.
    bool extras_follow;
  };

  WorldFacts names;
  ValuePool pool;
  ByteWriter head;
  Entities::Copy entities;
  std::vector<Piece> pieces;
  ByteWriter rest;
};

namespace {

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

// How each agent's own events lie among its tree's ignored ones, and what they count for.
void write_event_places(ByteWriter& out, const Chunk& chunk, std::size_t ignored) {
  if (ignored == 0 && !chunk.has_extras()) return;
  chunk.occupied.for_each([&](Row row) {
    if (ignored != 0) out.number(chunk.ignored_events_of(row));
    const AgentExtras* extras = chunk.find_extras(row);
    if (!extras) return;
    for (const QueuedEvent& event : extras->events) {
      out.number(event.bytes);
      out.number(std::min<std::size_t>(chunk.ignored_events - event.ignored_before, ignored));
    }
  });
}

// By id, and each one's facts by key, since places and columns depend on the world's past.
void write_entities(ByteWriter& out, const Entities::Copy& entities) {
  constexpr std::size_t kBetweenYields = 1024;
  out.number(entities.ids.size());
  std::vector<Entities::Fact> facts;
  for (const auto& [id, place] : entities.by_id()) {
    entities.list(place, facts);
    out.number(id);
    out.number(facts.size());
    for (const Entities::Fact& fact : facts) {
      out.text(fact.key);
      out.value(*fact.value);
    }
    if (place % kBetweenYields == 0) yield_point();
  }
}

void write_head(ByteWriter& out, const WorldState& world) {
  out.text(world.library->version);
  out.number(world.seed);
  out.number(world.tick);
  out.signed_number(world.now);
  out.number(world.highest_departed_id);
  out.number(world.extra_keys.size());
  for (const std::string& key : world.extra_keys.names()) out.text(key);
  out.variables(world.shared);
}

void capture_tree(FrozenWorld::Parts& parts, const WorldState& world, const TreeAgents& tree, bool copies) {
  ByteWriter& out = parts.rest;
  const Program& program = tree.chunks.front()->program();
  out.text(program.name);
  write_outline(out, outline_of(program));
  out.number(tree.proven);
  out.number(tree.ignored_events.size());
  for (const QueuedEvent& event : tree.ignored_events) {
    out.text(event.name.as_string());
    out.value(event.data);
    out.signed_number(event.time);
    out.signed_number(event.tick);
  }
  out.number(tree.chunks.size());
  for (const auto& chunk : tree.chunks) {
    std::unique_ptr<const Chunk> copy = copies ? chunk->copy_columns() : nullptr;
    const Chunk* const columns = copies ? copy.get() : chunk.get();
    parts.pieces.push_back({std::exchange(out, {}), columns, std::move(copy), chunk->has_extras()});
    out.use_pool(parts.pool);
    if (chunk->has_extras()) write_agent_extras(out, world, *chunk, occupied_rows(*chunk));
    write_event_places(out, *chunk, tree.ignored_events.size());
  }
}

FrozenWorld capture(const WorldState& world, bool copies) {
  auto parts = std::make_shared<FrozenWorld::Parts>();
  parts->names.library = world.library;
  for (const std::string& key : world.extra_keys.names()) parts->names.extra_keys.intern(key);
  parts->head.use_pool(parts->pool);
  write_head(parts->head, world);
  parts->entities = world.entities.copy();
  ByteWriter& out = parts->rest;
  out.use_pool(parts->pool);
  out.number(world.trees.size());
  for (const auto& tree : world.trees) capture_tree(*parts, world, tree.second, copies);
  out.number(world.groups.size());
  for (const auto& group : world.groups) {
    out.text(group.first);
    out.variables(group.second.vars);
  }
  parts->pool.forget_addresses();
  return FrozenWorld(std::move(parts));
}

}  // namespace

std::string save_world(const World& world) { return capture(world.state(), false).save(); }

FrozenWorld freeze_world(const World& world) { return capture(world.state(), true); }

std::string FrozenWorld::save() const {
  ByteWriter out(kSnapshotFormat);
  ValuePool pool = parts_->pool;
  out.use_pool(pool);
  out.reserve(bytes());  // Mostly more than enough, and what is never touched takes no memory.
  out.append(parts_->head);
  write_entities(out, parts_->entities);
  for (const Parts::Piece& piece : parts_->pieces) {
    out.append(piece.before);
    write_chunk(out, parts_->names, *piece.chunk, !piece.extras_follow);
    yield_point();
  }
  out.append(parts_->rest);
  out.append(pool);
  return out.finish();
}

std::size_t FrozenWorld::bytes() const {
  std::size_t bytes =
      parts_->pool.bytes().size() + parts_->head.size() + parts_->entities.bytes() + parts_->rest.size();
  for (const Parts::Piece& piece : parts_->pieces) bytes += piece.before.size() + piece.chunk->column_bytes();
  return bytes;
}

std::size_t column_bytes_of(const World& world) {
  std::size_t bytes = 0;
  world.state().for_each_chunk([&](const Chunk& chunk) { bytes += chunk.column_bytes(); });
  return bytes;
}

}  // namespace brainyard
