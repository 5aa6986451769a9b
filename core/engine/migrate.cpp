#include "core/engine/migrate.hpp"

#include <fmt/core.h>

#include <map>

#include "core/engine/blackboard.hpp"
#include "core/engine/inspect.hpp"
#include "core/engine/rules.hpp"
#include "core/engine/transfer.hpp"
#include "core/engine/world_state.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

// For each old name, its new number or kNoSlot.
std::vector<std::uint32_t> renumbering(const NameTable& before, const NameTable& after) {
  std::vector<std::uint32_t> moves;
  moves.reserve(before.size());
  for (const std::string& name : before.names()) moves.push_back(after.find(name).value_or(kNoSlot));
  return moves;
}

}  // namespace

// What a thread has worked out for one step between two versions, which all its worlds then take.
struct ReloadPlans {
  ReloadPlans(const std::shared_ptr<const Library>& before, const std::shared_ptr<const Library>& after)
      : from(before),
        to(after),
        same_keys(before->keys.names() == after->keys.names()),
        same_words(before->words->names() == after->words->names()),
        slots(renumbering(before->keys, after->keys)),
        words(renumbering(*before->words, *after->words)) {}

  const Transfer& transfer(const Program& before, const Program& after) {
    const auto known = transfers.find(before.name);
    if (known != transfers.end()) return known->second;
    return transfers.try_emplace(before.name, outline_of(before), after).first->second;
  }

  std::weak_ptr<const Library> from;
  std::weak_ptr<const Library> to;
  bool same_keys;
  bool same_words;
  std::vector<Slot> slots;
  std::vector<Word> words;
  std::map<std::string, Transfer> transfers;
};

namespace {

// The agents of one tree that lost their place at a node.
struct Restarted {
  AgentId first = 0;
  std::size_t count = 0;
};
using RestartsByNode = std::map<NodeIndex, Restarted>;

void log_restarts(WorldState& world, const Program& program, const RestartsByNode& restarts) {
  TickReport& report = world.progress->outputs.front().report;
  for (const auto& [index, agents] : restarts) {
    if (report.log.size() >= world.library->limits.tick_log_lines) {
      ++report.log_lines_left_out;
      continue;
    }
    const Node& node = program.nodes[index];
    report.log.push_back(
        {LogLevel::kInfo, agents.first,
         fmt::format("tree {}, node {} ({}): the reload changed it, so it was aborted in {} agent{}",
                     program.name, to_text(node.id), node.name, agents.count, agents.count == 1 ? "" : "s")});
  }
}

void update_paused_agents(const WorldState& world, Chunk& chunk) {
  if (chunk.program().paused_at)
    chunk.held.for_each([&](Row row) { update_skipped_time(world, chunk, row); });
}

void abort_changed_nodes(WorldState& world, Chunk& chunk, const Transfer& transfer, WorkspaceState& workspace,
                         RestartsByNode& tally) {
  std::vector<Row> rows;
  chunk.occupied.for_each([&](Row row) {
    if (chunk.words(kRootCursor)[row] != cursor::kIdle) rows.push_back(row);
  });
  std::array<NodeIndex, kChunkRows> restarts{};
  // An agent may have such a node on each of several strands.
  while (true) {
    std::erase_if(rows, [&](Row row) {
      return (restarts[row] = transfer.find_restart(chunk.all_words(), row)) == kNoNode;
    });
    if (rows.empty()) return;
    for (const Row row : rows)
      ++tally.try_emplace(restarts[row], Restarted{chunk.ids[row]}).first->second.count;
    ChunkRun(world, chunk, workspace, world.progress->output->batches.front(),
             world.progress->outputs.front())
        .restart_nodes(rows, restarts.data());
  }
}

void renumber_words(PendingCommand& request, const NameTable& before, const NameTable& after,
                    const std::vector<Word>& moves) {
  std::vector<std::string> own_words;
  const auto renumber = [&](Word& word) {
    const std::string& text = text_of(before, request, word);
    word = word < moves.size() ? moves[word] : after.find(text).value_or(kNoSlot);
    if (word != kNoSlot) return;
    word = static_cast<Word>(after.size() + own_words.size());
    own_words.push_back(text);
  };
  renumber(request.action);
  for (Argument& argument : request.arguments) renumber(argument.name);
  request.own_words = std::move(own_words);
}

// What the aborts sent goes out in a reply that has the new version's words.
void renumber_words(CommandBatch& batch, const NameTable& before, const NameTable& after) {
  const NameTable old_own = std::exchange(batch.own_words, {});
  const auto renumber = [&](Word& word) {
    const std::string& text = word < before.size() ? before[word] : old_own[word - before.size()];
    const auto known = after.find(text);
    word = known ? *known : after.size() + batch.own_words.intern(text);
  };
  for (Command& command : batch.commands) {
    if (command.action != kCancel) renumber(command.action);
  }
  for (Argument& argument : batch.arguments) renumber(argument.name);
}

void carry_requests(Chunk& chunk, const Transfer& transfer, const ReloadPlans& plans, const Library& before,
                    const Library& after) {
  if (!chunk.has_extras() || (plans.same_words && !transfer.renumbers_nodes())) return;
  chunk.occupied.for_each([&](Row row) {
    AgentExtras* extras = chunk.find_extras(row);
    if (!extras) return;
    for (PendingCommand& request : extras->requests) {
      if (request.id == 0) continue;
      request.node = request.node == kNoNode ? kNoNode : transfer.match(request.node);
      if (!plans.same_words) renumber_words(request, *before.words, *after.words, plans.words);
    }
  });
}

void carry_memory(WorldState& world, Chunk& chunk, const Program& program, const Transfer& transfer) {
  if (transfer.is_identity()) return chunk.keep_memory_for(program);
  world.give_back_bytes(chunk.cells.footprint());
  const WordColumns old = chunk.change_program(program);
  chunk.cells.renumber(transfer.value_moves(), program.value_cells);
  chunk.occupied.for_each([&](Row row) {
    if (old[kRootCursor][row] != cursor::kIdle || transfer.has_lasting_words())
      transfer.carry(old, row, chunk, row);
  });
  world.stored_bytes += static_cast<std::int64_t>(chunk.cells.footprint());
  // The new tree may wait for other things, and earlier.
  chunk.wake_all();
}

bool holds_any(const WorldState& world, Slot slot) {
  bool found = false;
  world.for_each_chunk([&](const Chunk& chunk) {
    const Value* column = chunk.vars[slot];
    if (found || column == ValueColumns::nulls()) return;
    found =
        std::any_of(column, column + chunk.capacity(), [](const Value& value) { return !value.is_null(); });
  });
  return found;
}

// Columns change their numbers, and no value moves, unless a key gains or loses its slot.
void carry_blackboards(WorldState& world, std::shared_ptr<const Library> library, const ReloadPlans& plans) {
  if (plans.same_keys) {
    world.library = std::move(library);
    return;
  }
  std::vector<Slot> moves = plans.slots;
  for (const std::string& key : world.extra_keys.names())
    moves.push_back(library->keys.find(key).value_or(kNoSlot));
  NameTable extra_keys;
  std::size_t kept_keys = 0;
  for (Slot slot = 0; slot < moves.size(); ++slot) {
    kept_keys += moves[slot] != kNoSlot;
    if (moves[slot] != kNoSlot || !holds_any(world, slot)) continue;
    if (extra_keys.size() < WorldFacts::kMostExtraKeys) {
      moves[slot] = library->keys.size() + extra_keys.intern(world.key_of(slot));
    } else {
      world.for_each_chunk([&](Chunk& chunk) { move_out_of_slot(chunk, slot, world.key_of(slot)); });
    }
  }
  world.library = std::move(library);
  world.extra_keys = std::move(extra_keys);
  world.copy_shared_to_slots();
  world.entities.bind(world.library->keys);
  world.for_each_chunk([&](Chunk& chunk) {
    chunk.vars.renumber(moves, world.slot_count());
    if (kept_keys < world.library->keys.size()) move_into_slots(chunk, world);
  });
}

}  // namespace

void migrate(WorldState& world, std::shared_ptr<const Library> library, WorkspaceState& workspace) {
  const std::shared_ptr<const Library> before = world.library;
  if (!workspace.reload_plans || workspace.reload_plans->from.lock() != before ||
      workspace.reload_plans->to.lock() != library) {
    workspace.reload_plans = std::make_shared<ReloadPlans>(before, library);
  }
  ReloadPlans& plans = *workspace.reload_plans;
  for (auto& entry : world.trees) {
    const Program& program = *library->find(entry.first);
    const Transfer& transfer = plans.transfer(*before->find(entry.first), program);
    RestartsByNode restarts;
    for (const auto& chunk : entry.second.chunks) {
      update_paused_agents(world, *chunk);
      if (transfer.may_restart()) abort_changed_nodes(world, *chunk, transfer, workspace, restarts);
      carry_requests(*chunk, transfer, plans, *before, *library);
      carry_memory(world, *chunk, program, transfer);
      update_paused_agents(world, *chunk);
    }
    log_restarts(world, *before->find(entry.first), restarts);
  }
  if (!plans.same_words)
    renumber_words(world.progress->output->batches.front(), *before->words, *library->words);
  carry_blackboards(world, std::move(library), plans);
}

}  // namespace brainyard
