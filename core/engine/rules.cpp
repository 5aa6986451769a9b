#include "core/engine/rules.hpp"

#include <algorithm>

#include "core/engine/inspect.hpp"
#include "core/engine/transfer.hpp"

namespace brainyard {
namespace {

void put_off_cells(const std::vector<CellInfo>& cells, bool lasting, Chunk& chunk, Row row, Micros by) {
  for (const CellInfo& cell : cells) {
    if (cell.unit != Unit::kTime || cell.lasting != lasting) continue;
    if (!cell.holds_value) {
      std::int64_t& time = chunk.words({cell.index})[row];
      if (cell.initial == 0 || time != cell.initial) time = shifted(time, by);
    } else if (const Value& timers = chunk.cells[cell.index][row]; !timers.is_null()) {
      chunk.cells.writable(cell.index)[row] = shift_timers(timers, by);
    }
  }
}

void put_off_timers(Chunk& chunk, Row row, Micros by, Micros now) {
  const Program& program = chunk.program();
  put_off_cells(program.shared_cells, true, chunk, row, by);
  for (const Node& node : program.nodes) put_off_cells(node.cells, true, chunk, row, by);
  // Nodes that are not running share their words with those that are.
  for (const Node* node : running_nodes(chunk, row)) put_off_cells(node->cells, false, chunk, row, by);
  for (QueuedEvent& event : chunk.extras(row).events) event.time = std::min(shifted(event.time, by), now);
}

}  // namespace

void forget_events_and_memory(Chunk& chunk, Row row) {
  const Program& program = chunk.program();
  if (AgentExtras* extras = chunk.find_extras(row)) extras->events.clear();
  chunk.new_events.remove(row);
  if (chunk.ignored_events_of(row) != 0) chunk.set_ignored_events(row, 0);
  for (std::int32_t word = 0; word < program.lasting_words; ++word)
    chunk.words({-1 - word})[row] = program.initial_words[word];
  chunk.cells.clear_rows({&row, 1});
}

void update_skipped_time(const WorldFacts& world, Chunk& chunk, Row row) {
  AgentExtras* extras = chunk.find_extras(row);
  if (!extras) return;
  const auto tick = static_cast<std::int64_t>(world.tick);
  // Under rules 1, only an event from a time under rules 2 can be dated later than this tick.
  const std::int64_t unseen = chunk.program().rules < 2 ? tick + 1 : tick;
  for (QueuedEvent& event : extras->events) {
    if (event.tick >= unseen) event.tick = first_tick_to_run(*extras, chunk.ids[row], tick);
  }
  if (!chunk.program().paused_at) return;
  Micros& paused_at = chunk.words(*chunk.program().paused_at)[row];
  if (paused_at != kNotYet && paused_at < world.now)
    put_off_timers(chunk, row, world.now - shifted(paused_at, 0), world.now);
  paused_at = extras->paused ? world.now : kNotYet;
}

void announce_result(const WorldFacts& world, Chunk& chunk, Row row, NodeIndex node) {
  const Program& program = chunk.program();
  if (!program.paused_at || node >= program.nodes.size()) return;
  const Micros paused_at = chunk.words(*program.paused_at)[row];
  for (const Node* above = program.nodes[node].parent; above; above = above->parent) {
    if (above->has_strands())
      above->behavior->note_result(chunk, row, paused_at == kNotYet ? world.now : paused_at);
  }
}

}  // namespace brainyard
