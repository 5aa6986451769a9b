#include "core/engine/world_survey.hpp"

#include <algorithm>
#include <utility>

#include "core/engine/world_state.hpp"

namespace brainyard {

std::optional<UnansweredCommand> oldest_unanswered(const World& world) {
  const PendingCommand* oldest = nullptr;
  UnansweredCommand found;
  world.state().for_each_chunk([&](const Chunk& chunk) {
    if (!chunk.has_extras()) return;
    chunk.occupied.for_each([&](Row row) {
      const AgentExtras* extras = chunk.find_extras(row);
      if (!extras) return;
      for (const PendingCommand& command : extras->requests) {
        if (command.id == 0 || command.status != PendingCommand::Status::kWaiting) continue;
        if (oldest && oldest->sent_at <= command.sent_at) continue;
        oldest = &command;
        found.agent = chunk.ids[row];
      }
    });
  });
  if (!oldest) return std::nullopt;
  found.id = oldest->id;
  found.seconds = seconds_from_micros(world.time() - oldest->sent_at);
  AgentDetails details = world.inspect(found.agent).value_or(AgentDetails{});
  for (AwaitedCommand& awaited : details.awaiting) {
    if (awaited.id == found.id) found.action = std::move(awaited.action);
  }
  return found;
}

std::uint64_t bytes_outside_columns(const World& world) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(world.state().stored_bytes, 0));
}

}  // namespace brainyard
