#include "core/engine/snapshot_agents.hpp"

#include <fmt/core.h>

#include "core/engine/blackboard.hpp"
#include "core/engine/inspect.hpp"
#include "core/engine/world_bytes.hpp"

namespace brainyard {
namespace {

// Only the columns that hold something, in an order that does not depend on when they were first written.
template <class Less, class WriteName>
void write_value_columns(ByteWriter& out, const ValueColumns& columns, std::span<const Row> rows, Less less,
                         WriteName write_name) {
  std::vector<std::uint32_t> used = columns.allocated();
  std::erase_if(used, [&](std::uint32_t index) {
    return std::all_of(rows.begin(), rows.end(), [&](Row row) { return columns[index][row].is_null(); });
  });
  std::sort(used.begin(), used.end(), less);
  out.number(used.size());
  for (const std::uint32_t index : used) {
    write_name(index);
    out.values(columns[index], rows);
  }
}

void write_extras(ByteWriter& out, const NameTable& words, const AgentExtras& extras) {
  out.number(extras.enabled | extras.paused << 1);
  out.number(extras.every);
  out.text(extras.group ? extras.group->name : "");
  out.variables(extras.unslotted);
  out.number(extras.events.size());
  for (const QueuedEvent& event : extras.events) {
    out.text(event.name.as_string());
    out.value(event.data);
    out.signed_number(event.time);
    out.signed_number(event.tick);
  }
  const auto is_live = [](const PendingCommand& request) {
    return request.id != 0 && request.node != kNoNode;
  };
  out.number(std::count_if(extras.requests.begin(), extras.requests.end(), is_live));
  for (const PendingCommand& request : extras.requests) {
    if (!is_live(request)) continue;
    out.number(request.id);
    out.number(request.node);
    out.number(static_cast<std::uint64_t>(request.status));
    out.value(request.values);
    out.text(text_of(words, request, request.action));
    out.number(request.arguments.size());
    for (const Argument& argument : request.arguments) {
      out.text(text_of(words, request, argument.name));
      out.value(argument.value);
    }
  }
}

// What was within its limits when it was stored is restored whole, even under lower ones.
constexpr Limits kNoLimits{.blackboard_bytes = UINT64_MAX};

}  // namespace

void write_agent_columns(ByteWriter& out, const WorldFacts& world, const Chunk& chunk,
                         std::span<const Row> rows) {
  const Program& program = chunk.program();
  for (WordCell cell{-program.lasting_words}; cell.index < program.passing_words; ++cell.index) {
    // Most wake times are kNever, which this makes one byte.
    out.signed_numbers(chunk.words(cell), rows, cell.index == kWakeTime.index ? kNever : 0);
  }
  write_value_columns(out, chunk.cells, rows, std::less<>(), [&](std::uint32_t cell) { out.number(cell); });
  write_value_columns(
      out, chunk.vars, rows, [&](Slot a, Slot b) { return world.key_of(a) < world.key_of(b); },
      [&](Slot slot) { out.text(world.key_of(slot)); });
}

void write_agent_extras(ByteWriter& out, const WorldFacts& world, const Chunk& chunk,
                        std::span<const Row> rows) {
  for (const Row row : rows) write_agent_extras(out, world, chunk.awake.has(row), chunk.find_extras(row));
}

void write_agent_extras(ByteWriter& out, const WorldFacts& world, bool awake, const AgentExtras* extras) {
  out.number((awake ? 0 : 1) | (extras ? 2 : 0));
  if (extras) write_extras(out, *world.library->words, *extras);
}

StoredAgents::StoredAgents(ByteReader& in, const Outline& outline, std::size_t count) {
  if (count == 0 || !in.require((outline.lasting_words + outline.passing_words) * count <= in.bytes_left()))
    return;
  words_ = {outline.lasting_words, outline.passing_words, count};
  for (WordCell cell{-outline.lasting_words}; cell.index < outline.passing_words; ++cell.index) {
    for (std::size_t index = 0; index < count; ++index) words_[cell][index] = in.signed_number();
  }
  for (auto* columns : {&cells_, &vars_}) {
    for (std::size_t left = in.count(count); left > 0 && in.ok(); --left) {
      StoredColumn& column = columns->emplace_back();
      if (columns == &vars_) {
        column.key = in.text();
      } else {
        column.cell = static_cast<std::uint32_t>(in.number_below(outline.value_cells));
      }
      column.values.reserve(count);
      while (column.values.size() < count) column.values.push_back(in.value());
    }
  }
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint64_t flags = in.number_below(4);
    asleep_.push_back(flags & 1);
    extras_.push_back(flags & 2 ? read_extras(in, outline) : nullptr);
  }
}

std::unique_ptr<StoredAgents::StoredExtras> StoredAgents::read_extras(ByteReader& in,
                                                                      const Outline& outline) {
  auto stored = std::make_unique<StoredExtras>();
  AgentExtras& settings = stored->settings;
  const std::uint64_t flags = in.number_below(4);
  settings.enabled = flags & 1;
  settings.paused = flags & 2;
  settings.every = static_cast<std::uint32_t>(in.number_below(1ULL << 32));
  in.require(settings.every > 0);
  stored->group = in.text();
  settings.unslotted = in.variables();
  for (std::size_t left = in.count(4); left > 0 && in.ok(); --left) {
    settings.events.push_back({Value::string(in.text()), in.value(), in.signed_number(), in.signed_number()});
  }
  for (std::size_t left = in.count(6); left > 0 && in.ok(); --left) {
    StoredRequest request{in.number(), static_cast<NodeIndex>(in.number_below(outline.nodes.size())),
                          static_cast<PendingCommand::Status>(in.number_below(3)), in.value(), in.text()};
    for (std::size_t arguments = in.count(2); arguments > 0 && in.ok(); --arguments) {
      const std::string_view name = in.text();
      in.require(request.arguments.emplace_back(name, in.value()).second.is_sendable());
    }
    stored->requests.push_back(std::move(request));
  }
  return stored;
}

std::optional<std::string> StoredAgents::check_limits(std::size_t index, const Limits& limits) const {
  std::uint64_t blackboard = 0;
  std::uint64_t largest = 0;
  std::uint32_t deepest = 0;
  const auto measure = [&](const Value& value) {
    largest = std::max(largest, value.bytes());
    deepest = std::max(deepest, value.depth());
  };
  for (const StoredColumn& column : cells_) measure(column.values[index]);
  for (const StoredColumn& column : vars_) {
    measure(column.values[index]);
    blackboard += column.values[index].bytes();
  }
  if (const StoredExtras* stored = extras_[index].get()) {
    if (stored->settings.events.size() > limits.agent_events)
      return fmt::format("agent_events ({})", limits.agent_events);
    blackboard += stored->settings.unslotted.bytes();
    for (const auto& entry : stored->settings.unslotted) measure(entry.second);
    for (const QueuedEvent& event : stored->settings.events) measure(event.data);
    for (const StoredRequest& request : stored->requests) {
      for (const Value& value : request.values.as_list()) measure(value);
      for (const auto& argument : request.arguments) measure(argument.second);
    }
  }
  if (deepest > limits.value_depth) return fmt::format("value_depth ({})", limits.value_depth);
  if (std::max(blackboard, largest) > limits.blackboard_bytes)
    return fmt::format("blackboard_bytes ({})", limits.blackboard_bytes);
  return std::nullopt;
}

// The old code is not here to run their exit handlers.
std::vector<CommandId> StoredAgents::drop_changed_nodes(std::size_t index, const Transfer& transfer) {
  std::vector<CommandId> cancelled;
  const std::vector<OutlineNode>& nodes = transfer.before().nodes;
  for (std::size_t round = 0; transfer.may_restart() && round < nodes.size(); ++round) {
    const NodeIndex top = transfer.find_restart(words_, index);
    if (top == kNoNode) break;
    words_[nodes[top].strand][index] = cursor::restarting(top);
    for (NodeIndex node = top; node < nodes[top].end; ++node) {
      for (const CellInfo& cell : nodes[node].cells) {
        if (!cell.holds_value || cell.lasting) continue;
        for (StoredColumn& column : cells_) {
          if (column.cell == static_cast<std::uint32_t>(cell.index)) column.values[index] = {};
        }
      }
    }
    if (!extras_[index]) continue;
    std::erase_if(extras_[index]->requests, [&](const StoredRequest& request) {
      const bool dropped = request.node >= top && request.node < nodes[top].end;
      if (dropped && request.status == PendingCommand::Status::kWaiting) cancelled.push_back(request.id);
      return dropped;
    });
  }
  std::sort(cancelled.begin(), cancelled.end());
  return cancelled;
}

std::vector<CommandId> StoredAgents::place(std::size_t index, WorldState& world, Location at,
                                           const Transfer& transfer, ClockShift shift) {
  std::vector<CommandId> cancelled = drop_changed_nodes(index, transfer);
  Chunk& chunk = *at.chunk;
  transfer.carry(words_, index, chunk, at.row, shift);
  chunk.words(kRandomStream)[at.row] = words_[kRandomStream][index];
  chunk.words(kLastCommandId)[at.row] =
      std::clamp(words_[kLastCommandId][index], std::int64_t{0}, Value::kMaxExactInteger);
  place_cells(index, at, transfer, shift);
  ByteRoom any_room;
  const auto restore = [&](Slot slot, std::string_view key, const Value& value) {
    if (!value.is_null()) write_variable(chunk, at.row, slot, key, value, kNoLimits, any_room);
  };
  for (StoredColumn& column : vars_) {
    if (!column.slot) column.slot = world.find_slot(column.key);
    restore(*column.slot, column.key, column.values[index]);
  }
  if (StoredExtras* stored = extras_[index].get()) {
    for (const auto& entry : stored->settings.unslotted)
      restore(world.find_slot(entry.first), entry.first, entry.second);
    place_extras(*stored, world, at, transfer, shift);
  }
  return cancelled;
}

void StoredAgents::place_cells(std::size_t index, Location at, const Transfer& transfer, ClockShift shift) {
  ValueColumns& cells = at.chunk->cells;
  for (StoredColumn& column : cells_) {
    const std::uint32_t cell = transfer.value_moves()[column.cell];
    if (cell != kNoSlot && !column.values[index].is_null()) cells.put(cell, at.row, column.values[index]);
  }
  if (shift.time == 0) return;
  for (const Node& node : at.chunk->program().nodes) {
    for (const CellInfo& cell : node.cells) {
      if (!cell.holds_value || cell.unit != Unit::kTime || cells[cell.index][at.row].is_null()) continue;
      cells.writable(cell.index)[at.row] = shift_timers(cells[cell.index][at.row], shift.time);
    }
  }
}

void StoredAgents::place_extras(StoredExtras& stored, WorldState& world, Location at,
                                const Transfer& transfer, ClockShift shift) {
  AgentExtras& extras = at.chunk->extras(at.row);
  extras.enabled = stored.settings.enabled;
  extras.paused = stored.settings.paused;
  extras.every = stored.settings.every;
  at.chunk->apply_settings(at.row);
  world.join_group(at, stored.group);
  extras.events = std::move(stored.settings.events);
  for (QueuedEvent& event : extras.events) {
    event.time = shifted(event.time, shift.time);
    event.tick = shifted(event.tick, shift.ticks);
    event.bytes = share_of_event(event.name, event.data, 1);
    event.ignored_before = at.chunk->ignored_events;
  }
  const NameTable& words = *world.library->words;
  for (StoredRequest& from : stored.requests) {
    PendingCommand& request = extras.requests.emplace_back(
        PendingCommand{from.id, transfer.match(from.node), from.status, std::move(from.values)});
    const auto word_for = [&](std::string_view text) {
      if (const auto known = words.find(text)) return *known;
      request.own_words.emplace_back(text);
      return static_cast<Word>(words.size() + request.own_words.size() - 1);
    };
    request.action = word_for(from.action);
    request.sent_at = world.now;
    for (auto& argument : from.arguments)
      request.arguments.push_back({word_for(argument.first), std::move(argument.second)});
  }
}

void StoredAgents::restore_sleep(std::size_t index, Location at) const {
  if (!asleep_[index]) return;
  const Micros wake = words_[kWakeTime][index] ^ kNever;
  at.chunk->words(kWakeTime)[at.row] = wake;
  at.chunk->put_to_sleep(at.row, wake);
}

}  // namespace brainyard
