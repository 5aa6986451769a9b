#include "core/engine/exported_brain.hpp"

#include <fmt/core.h>

#include "core/engine/event_queues.hpp"
#include "core/engine/snapshot_agents.hpp"

namespace brainyard {
namespace {

constexpr StoredFormat kBrainFormat{"BRNYBRAN", "brain from `export`", 1};
constexpr std::string_view kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

std::string to_base64(std::string_view bytes) {
  std::string text;
  std::uint32_t bits = 0;
  unsigned held = 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<unsigned char>(byte);
    for (held += 8; held >= 6; held -= 6) text += kBase64Digits[bits >> (held - 6) & 63];
  }
  if (held > 0) text += kBase64Digits[bits << (6 - held) & 63];
  return text;
}

// Empty if the text is not base 64.
std::string from_base64(std::string_view text) {
  std::string bytes;
  std::uint32_t bits = 0;
  unsigned held = 0;
  for (const char digit : text) {
    const std::size_t worth = kBase64Digits.find(digit);
    if (worth == std::string_view::npos) return {};
    bits = bits << 6 | static_cast<std::uint32_t>(worth);
    for (held += 6; held >= 8; held -= 8) bytes += static_cast<char>(bits >> (held - 8));
  }
  return bytes;
}

}  // namespace

std::string export_brain(const WorldState& world, Location at) {
  ByteWriter out(kBrainFormat);
  out.text(at.chunk->program().name);
  out.signed_number(world.now);
  out.number(world.tick);
  write_outline(out, outline_of(at.chunk->program()));
  write_agent_columns(out, world, *at.chunk, {&at.row, 1});
  const AgentExtras* extras = at.chunk->find_extras(at.row);
  AgentExtras with_ignored_events;
  if (at.chunk->ignored_events_of(at.row) != 0) {
    if (extras) with_ignored_events = *extras;
    with_ignored_events.events = events_of(world, at);
    extras = &with_ignored_events;
  }
  write_agent_extras(out, world, at.chunk->awake.has(at.row), extras);
  return to_base64(out.finish());
}

Location import_brain(WorldState& world, AgentId id, std::string_view brain, CommandBatch& batch,
                      TickReport& report) {
  const Limits& limits = world.library->limits;
  const auto refuse = [&](ErrorCode code, const std::string& why) {
    add_error(report, limits, {code, id, "spawn: " + why});
    return Location();
  };
  const std::string bytes = from_base64(brain);
  ByteReader in(bytes, kBrainFormat);
  const std::string_view tree = in.text();
  // The agent's next tick there would have been its first one here.
  const ClockShift shift{
      world.now - shifted(in.signed_number(), 0),
      static_cast<std::int64_t>(world.tick - 1 - in.number_below(Value::kMaxExactInteger))};
  Outline outline = read_outline(in);
  StoredAgents stored(in, outline, in.ok() ? 1 : 0);
  in.require(in.bytes_left() == 0);
  if (!in.ok()) return refuse(ErrorCode::kBadBrain, in.problem());
  const Program* program = world.library->find(tree);
  if (!program)
    return refuse(ErrorCode::kUnknownTree,
                  fmt::format("the brain runs the tree '{:.200}', which is not here", tree));
  if (const auto limit = stored.check_limits(0, limits))
    return refuse(ErrorCode::kLimit, "the brain passes the limit " + *limit);

  const Location at = world.add_agent(*program, id);
  for (const CommandId cancelled :
       stored.place(0, world, at, Transfer(std::move(outline), *program), shift)) {
    batch.details.push_back({cancelled});
    batch.commands.push_back({id, kCancel, static_cast<std::uint32_t>(batch.details.size())});
  }
  std::int64_t& last_id = at.chunk->words(kLastCommandId)[at.row];
  last_id = std::max(last_id, static_cast<std::int64_t>(world.highest_departed_id));
  return at;
}

}  // namespace brainyard
