// A world with too many agents to write out as text.
#pragma once

#include <string>
#include <string_view>

#include "core/engine/world.hpp"
#include "tests/support/game.hpp"

namespace brainyard::test {

class Crowd {
 public:
  explicit Crowd(const Files& files, const Limits& limits = {})
      : world(library_of(files, {.limits = limits}), 1) {}

  // In the next tick, with the ids that follow the last.
  void spawn(std::string_view tree, std::size_t count, std::string_view vars = "{}") {
    const auto first = static_cast<std::uint32_t>(input.assignments.size());
    const Value map = value_of(vars);
    for (const MapEntry& entry : map.as_map())
      input.assignments.push_back({input.names.intern(entry.key.as_string()), entry.value});
    const AssignmentRange range{first, static_cast<std::uint32_t>(map.as_map().size())};
    for (; count > 0; --count) input.spawn.push_back({next_id_++, input.names.intern(tree), range});
  }

  const TickReport& tick() {
    input.time = world.time() + 1000000;
    world.tick(input, output, workspace);
    input = {};
    return output.report;
  }

  // In the last tick.
  std::size_t sent(std::string_view action) const {
    std::size_t count = 0;
    for (const CommandBatch& batch : output.batches) {
      for (const Command& command : batch.commands)
        count += (command.action == kCancel ? "cancel" : output.text_of(batch, command.action)) == action;
    }
    return count;
  }
  std::size_t errors_with(std::string_view text) const {
    std::size_t count = 0;
    for (const TickError& error : output.report.errors)
      count += error.message.find(text) != std::string::npos;
    return count;
  }

  World world;
  Workspace workspace;
  TickInput input;
  TickOutput output;

 private:
  AgentId next_id_ = 1;
};

}  // namespace brainyard::test
