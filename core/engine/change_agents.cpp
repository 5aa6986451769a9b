// Spawns, despawns and controls agents, and gives them the results of their commands.
#include <fmt/core.h>

#include "core/engine/blackboard.hpp"
#include "core/engine/changes.hpp"
#include "core/engine/exported_brain.hpp"
#include "core/engine/rules.hpp"
#include "core/engine/world_bytes.hpp"
#include "core/value/text.hpp"

namespace brainyard {

void Changes::despawn() {
  // Neighbours are cleared together, as one row's values each lie in a page of their own.
  Chunk* chunk = nullptr;
  std::size_t count = 0;
  const auto clear = [&] {
    if (chunk)
      world_.give_back_bytes(chunk->clear_values({workspace_.spare_rows.data(), std::exchange(count, 0)}));
  };
  for_each_located(input_.despawn, "despawn", [&](Location at, AgentId) {
    if (at.chunk != chunk) clear();
    chunk = at.chunk;
    workspace_.spare_rows[count++] = at.row;
    world_.remove_agent(at);
  });
  clear();
}

const Program* Changes::find_tree(InputName name, AgentId agent) {
  const std::string& tree = input_.names[name];
  if (const Program* program = world_.library->find(tree)) return program;
  std::string message = fmt::format("there is no tree '{:.200}'", tree);
  if (output_.report.errors.size() < limits_.reply_errors) {
    std::vector<std::string_view> known;
    for (const auto& program : world_.library->programs) known.push_back(program->name);
    message += did_you_mean(tree, known, '\'');
  }
  error(ErrorCode::kUnknownTree, agent, std::move(message));
  return nullptr;
}

void Changes::spawn(const Spawn& item) {
  if (world_.index.find(item.agent)) {
    return error(ErrorCode::kDuplicateAgent, item.agent,
                 fmt::format("spawn: agent {} exists already", item.agent));
  }
  if (output_.room.left() < static_cast<std::int64_t>(kAgentBytes + item.brain.bytes()))
    return error(ErrorCode::kLimit, item.agent, "spawn: " + no_room_for("another agent", limits_));
  Location at;
  if (!item.brain.is_null()) {
    at = import_brain(world_, item.agent, item.brain.as_string(), batch_, output_.report);
  } else if (const Program* program = find_tree(item.tree, item.agent)) {
    at = world_.add_agent(*program, item.agent);
  }
  if (!at) return;
  output_.room.force(item.brain.is_null() ? kAgentBytes : stored_bytes_of(at));
  if (item.group) world_.join_group(at, input_.names[*item.group]);
  if (item.every) {
    at.chunk->extras(at.row).every = *item.every;
    at.chunk->apply_settings(at.row);
  }
  update_skipped_time(world_, *at.chunk, at.row);
  set_all(at, item.vars);
}

void Changes::control(const Control& item) {
  Location at = locate(item.agent, "control");
  if (!at) return;
  const Program* program = item.tree ? find_tree(*item.tree, item.agent) : nullptr;
  if (item.tree && !program) return;
  update_skipped_time(world_, *at.chunk, at.row);
  if (program || item.reset || item.enabled == false) {
    ChunkRun(world_, *at.chunk, workspace_, batch_, output_).interrupt(at.row);
  }
  if (program) at = world_.change_tree(at, *program);
  if ((program || item.reset) && world_.library->rules >= 2) {
    output_.room.give_back(stored_bytes_of(at));
    forget_events_and_memory(*at.chunk, at.row);
    output_.room.force(stored_bytes_of(at));
  }
  if (item.group) world_.join_group(at, input_.names[*item.group]);
  if (item.enabled) at.chunk->extras(at.row).enabled = *item.enabled;
  if (item.paused) at.chunk->extras(at.row).paused = *item.paused;
  if (item.every) at.chunk->extras(at.row).every = *item.every;
  at.chunk->apply_settings(at.row);
  update_skipped_time(world_, *at.chunk, at.row);
}

void Changes::answer(Location at, const CommandResult& item) {
  AgentExtras* extras = at.chunk->find_extras(at.row);
  if (!extras || item.id == 0) return;
  for (PendingCommand& request : extras->requests) {
    if (request.id != item.id || request.status != PendingCommand::Status::kWaiting) continue;
    request.status = item.success ? PendingCommand::Status::kSucceeded : PendingCommand::Status::kFailed;
    request.values = item.values;
    if (world_.library->rules >= 2) announce_result(world_, *at.chunk, at.row, request.node);
    output_.room.force(item.values.footprint());  // Refusing it would leave the agent waiting for ever.
    at.chunk->wake(at.row);
  }
}

}  // namespace brainyard
