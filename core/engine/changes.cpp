#include "core/engine/changes.hpp"

#include <fmt/core.h>

namespace brainyard {

TickError unknown_agent(AgentId id, std::string_view field) {
  return {ErrorCode::kUnknownAgent, id, fmt::format("{}: there is no agent {}", field, id)};
}

Changes::Changes(WorldState& world, WorkspaceState& workspace)
    : world_(world),
      workspace_(workspace),
      input_(*world.progress->input),
      limits_(world.library->limits),
      batch_(world.progress->output->batches.front()),
      output_(world.progress->outputs.front()) {}

void Changes::apply(Team* team) {
  find_slots();
  for (const Spawn& item : input_.spawn) spawn(item);
  for (const Control& item : input_.control) control(item);
  world_.drop_empty_chunks();
  share();
  update_entities();
  for_each_located(input_.set, "set", [&](Location at, const AgentVars& item) { set_all(at, item.vars); });
  for (std::uint32_t block = 0; block < input_.columns.size(); ++block) {
    plan_columns(world_, block, team, output_.report);
    set_group_columns(input_.columns[block]);
  }
  world_.wake_changed_groups();
  for_each_located(input_.results, "results",
                   [&](Location at, const CommandResult& item) { answer(at, item); });
  send_events();
}

}  // namespace brainyard
