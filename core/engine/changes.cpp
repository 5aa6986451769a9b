// Applies a tick's input to a world, and afterwards what its agents sent each other.
#include <fmt/core.h>

#include <numeric>

#include "core/engine/blackboard.hpp"
#include "core/engine/exported_brain.hpp"
#include "core/engine/world_state.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

std::string group_too_large(std::string_view key, const Limits& limits) {
  return too_large(key, "the group's variables", "shared_bytes", limits.shared_bytes);
}

void deliver(WorldState& world, EventInput::To to, Location agent, std::string_view group, QueuedEvent event,
             TickReport& report) {
  if (to == EventInput::To::kWorld) {
    world.for_each_agent([&](Location at) { world.queue_event(at, event, report); });
  } else if (to == EventInput::To::kAgent) {
    if (agent) world.queue_event(agent, std::move(event), report);
  } else if (const auto found = world.groups.find(group); found != world.groups.end()) {
    for (const AgentId member : found->second.members)
      world.queue_event(world.index.find(member), event, report);
  }
}

class Changes {
 public:
  Changes(WorldState& world, WorkspaceState& workspace)
      : world_(world),
        workspace_(workspace),
        input_(*world.progress.input),
        limits_(world.library->limits),
        batch_(world.progress.output->batches.front()),
        output_(world.progress.outputs.front()) {}

  void despawn() {
    // Neighbours are cleared together, as one row's values each lie in a page of their own.
    Chunk* chunk = nullptr;
    std::size_t count = 0;
    const auto clear = [&] {
      if (chunk) chunk->clear_values({workspace_.spare_rows.data(), std::exchange(count, 0)});
    };
    for_each_located(input_.despawn, "despawn", [&](Location at, AgentId) {
      if (at.chunk != chunk) clear();
      chunk = at.chunk;
      workspace_.spare_rows[count++] = at.row;
      world_.remove_agent(at);
    });
    clear();
  }

  void apply(Team* team) {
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

 private:
  void error(ErrorCode code, std::optional<AgentId> agent, std::string message) {
    add_error(output_.report, limits_, {code, agent, std::move(message)});
  }

  Location locate(AgentId id, std::string_view field) {
    const Location at = world_.index.find(id);
    if (!at) add_error(output_.report, limits_, unknown_agent(id, field));
    return at;
  }

  static const AgentExtras* extras_of(Location at) { return at ? at.chunk->find_extras(at.row) : nullptr; }

  static AgentId id_of(AgentId id) { return id; }
  template <class Item>
  static AgentId id_of(const Item& item) {
    return item.agent;
  }

  // Looks agents up several at a time, so that the cache misses overlap. `visit` may despawn.
  template <class Item, class Visit>
  void for_each_located(const std::vector<Item>& items, std::string_view field, Visit visit) {
    std::array<Location, AgentIndex::kLookUpsTogether> found;
    for (std::size_t first = 0; first < items.size(); first += found.size()) {
      const std::size_t count = std::min(found.size(), items.size() - first);
      for (std::size_t at = 0; at < count; ++at) found[at] = world_.index.find(id_of(items[first + at]));
      if constexpr (std::is_same_v<Item, CommandResult>) {
        for (const Location at : std::span(found).first(count)) {
          if (const AgentExtras* extras = extras_of(at)) __builtin_prefetch(extras->requests.data());
        }
      }
      for (std::size_t at = 0; at < count; ++at) {
        const bool present = found[at] && found[at].chunk->occupied.has(found[at].row);
        if (present || locate(id_of(items[first + at]), field)) visit(found[at], items[first + at]);
      }
    }
  }

  const Program* find_tree(InputName name, AgentId agent) {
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

  void find_slots() {
    std::vector<Slot>& slots = world_.progress.slots;
    slots.clear();
    for (const std::string& name : input_.names.names()) slots.push_back(world_.find_slot(name));
    for (const ColumnBlock& block : input_.columns) {
      for (const Column& column : block.columns) {
        if (slots[column.key] != kNoSlot || world_.extra_keys.size() >= WorldFacts::kMostExtraKeys) continue;
        world_.add_extra_key(input_.names[column.key]);
        slots[column.key] = static_cast<Slot>(world_.slot_count() - 1);
      }
    }
  }

  void spawn(const Spawn& item) {
    if (world_.index.find(item.agent)) {
      return error(ErrorCode::kDuplicateAgent, item.agent,
                   fmt::format("spawn: agent {} exists already", item.agent));
    }
    Location at;
    if (!item.brain.is_null()) {
      at = import_brain(world_, item.agent, item.brain.as_string(), batch_, output_.report);
    } else if (const Program* program = find_tree(item.tree, item.agent)) {
      at = world_.add_agent(*program, item.agent);
    }
    if (!at) return;
    if (item.group) world_.join_group(at, input_.names[*item.group]);
    if (item.every) {
      at.chunk->extras(at.row).every = *item.every;
      at.chunk->apply_settings(at.row);
    }
    set_all(at, item.vars);
  }

  void control(const Control& item) {
    Location at = locate(item.agent, "control");
    if (!at) return;
    const Program* program = item.tree ? find_tree(*item.tree, item.agent) : nullptr;
    if (item.tree && !program) return;
    if (program || item.reset || item.enabled == false) {
      ChunkRun(world_, *at.chunk, workspace_, batch_, output_).interrupt(at.row);
    }
    if (program) at = world_.change_tree(at, *program);
    if (item.group) world_.join_group(at, input_.names[*item.group]);
    if (item.enabled) at.chunk->extras(at.row).enabled = *item.enabled;
    if (item.paused) at.chunk->extras(at.row).paused = *item.paused;
    if (item.every) at.chunk->extras(at.row).every = *item.every;
    at.chunk->apply_settings(at.row);
  }

  void share() {
    std::vector<std::uint32_t>& changed = workspace_.positions;
    changed.clear();
    for (const Assignment& item : input_.vars(input_.shared)) {
      const std::string& key = input_.names[item.key];
      const Variables::Outcome outcome = world_.shared.set(key, item.value, limits_.shared_bytes);
      const Slot slot = world_.progress.slots[item.key];
      if (outcome == Variables::Outcome::kTooLarge) {
        error(ErrorCode::kLimit, {},
              too_large(key, "the shared variables", "shared_bytes", limits_.shared_bytes));
      } else if (outcome == Variables::Outcome::kChanged && slot < world_.library->keys.size()) {
        world_.shared_slots.resize(world_.library->keys.size());
        world_.shared_slots[slot] = item.value;
        changed.push_back(slot);
      }
    }
    if (changed.empty()) return;
    wake_trees([&](const Program& program) {
      return std::any_of(changed.begin(), changed.end(), [&](Slot slot) { return program.watches(slot); });
    });
  }

  void update_entities() {
    Entities& entities = world_.entities;
    bool changed = false;
    for (const EntityId id : input_.forget) changed |= entities.erase(id);
    std::vector<Entities::Key>& keys = world_.progress.entity_keys;
    for (const ColumnBlock& block : input_.entities) {
      keys.clear();
      for (const Column& column : block.columns) keys.push_back(entities.key(input_.names[column.key]));
      for (std::size_t index = 0; index < block.ids.size(); ++index)
        changed |= update_entity(block, keys, index);
    }
    if (entities.needs_binding()) entities.bind(world_.library->keys);
    if (changed) wake_trees([](const Program& program) { return program.watches_entities; });
  }

  bool update_entity(const ColumnBlock& block, std::span<const Entities::Key> keys, std::size_t index) {
    Entities& entities = world_.entities;
    const EntityId id = block.ids[index];
    if (entities.size() >= limits_.entities && !entities.find(id)) {
      error(ErrorCode::kLimit, {},
            fmt::format("entity {} would pass the limit entities ({})", id, limits_.entities));
      return false;
    }
    const Entities::Place place = entities.find_or_add(id);
    bool changed = false;
    for (std::size_t column = 0; column < keys.size(); ++column) {
      const Variables::Outcome outcome =
          entities.set(place, keys[column], block.columns[column].values[index], limits_.blackboard_bytes);
      changed |= outcome == Variables::Outcome::kChanged;
      if (outcome != Variables::Outcome::kTooLarge) continue;
      error(ErrorCode::kLimit, {},
            too_large(keys[column].name, fmt::format("entity {}", id), "blackboard_bytes",
                      limits_.blackboard_bytes));
    }
    return changed;
  }

  template <class Affected>
  void wake_trees(Affected affected) {
    for (auto& entry : world_.trees) {
      if (!affected(entry.second.chunks.front()->program())) continue;
      for (const auto& chunk : entry.second.chunks) chunk->wake_all();
    }
  }

  void set_all(Location at, AssignmentRange vars) {
    for (const Assignment& item : input_.vars(vars)) set(at, item.key, item.value);
  }

  void set(Location at, InputName name, const Value& value) {
    const std::string& key = input_.names[name];
    const AgentExtras* extras = is_group_key(key) ? at.chunk->find_extras(at.row) : nullptr;
    if (!extras || !extras->group) {
      perceive(*at.chunk, at.row, world_.progress.slots[name], key, value, limits_, output_.report);
    } else if (!world_.write_group_variable(*extras->group, key, value)) {
      error(ErrorCode::kLimit, at.chunk->ids[at.row], group_too_large(key, limits_));
    }
  }

  // A group's variables are shared between chunks, so they cannot wait for the chunks' jobs.
  void set_group_columns(const ColumnBlock& block) {
    for (const Column& column : block.columns) {
      if (!is_group_key(input_.names[column.key])) continue;
      for (std::size_t index = 0; index < block.ids.size(); ++index) {
        if (const Location at = world_.index.find(block.ids[index]))
          set(at, column.key, column.values[index]);
      }
    }
  }

  void answer(Location at, const CommandResult& item) {
    AgentExtras* extras = at.chunk->find_extras(at.row);
    if (!extras || item.id == 0) return;
    for (PendingCommand& request : extras->requests) {
      if (request.id != item.id || request.status != PendingCommand::Status::kWaiting) continue;
      request.status = item.success ? PendingCommand::Status::kSucceeded : PendingCommand::Status::kFailed;
      request.values = item.values;
      at.chunk->wake(at.row);
    }
  }

  void send_events() {
    if (input_.events.empty()) return;
    std::vector<Value>& names = world_.progress.event_names;
    names.resize(std::max<std::size_t>(names.size(), input_.names.size()));
    for (const EventInput& item : input_.events) {
      if (const AgentExtras* extras = extras_of(world_.index.find(item.agent)))
        __builtin_prefetch(extras->events.data());
    }
    for (const EventInput& item : input_.events) {
      const bool to_one = item.to == EventInput::To::kAgent;
      const std::string& name = input_.names[item.name];
      if (item.data.bytes() > limits_.blackboard_bytes) {
        error(ErrorCode::kLimit, to_one ? std::optional(item.agent) : std::nullopt,
              too_large(name, "an event", "blackboard_bytes", limits_.blackboard_bytes));
        continue;
      }
      Value& shared_name = names[item.name];
      if (!shared_name.is_string() || shared_name.as_string() != name) shared_name = Value::string(name);
      deliver(world_, item.to, to_one ? locate(item.agent, "events") : Location(),
              item.to == EventInput::To::kGroup ? input_.names[item.group] : std::string_view(),
              {shared_name, item.data, world_.now, static_cast<std::int64_t>(world_.tick)}, output_.report);
    }
  }

  WorldState& world_;
  WorkspaceState& workspace_;
  const TickInput& input_;
  const Limits& limits_;
  CommandBatch& batch_;
  JobOutput& output_;
};

// In order of sender, and for one sender in the order sent.
template <class Item, class Visit>
void in_sender_order(std::vector<JobOutput>& outputs, std::vector<Item> Mail::*box,
                     std::vector<std::uint32_t>& order, Visit visit) {
  std::vector<Item>& all = outputs.front().mail.*box;
  for (JobOutput& output : std::span(outputs).subspan(1)) {
    std::vector<Item>& items = output.mail.*box;
    std::move(items.begin(), items.end(), std::back_inserter(all));
    items.clear();
  }
  order.resize(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return std::pair(all[a].from, a) < std::pair(all[b].from, b);
  });
  for (const std::uint32_t index : order) visit(all[index]);
  all.clear();
}

}  // namespace

TickError unknown_agent(AgentId id, std::string_view field) {
  return {ErrorCode::kUnknownAgent, id, fmt::format("{}: there is no agent {}", field, id)};
}

void apply_despawns(WorldState& world, WorkspaceState& workspace) { Changes(world, workspace).despawn(); }

void apply_changes(WorldState& world, WorkspaceState& workspace, Team* team) {
  Changes(world, workspace).apply(team);
}

void deliver_mail(WorldState& world, TickReport& report) {
  TickInProgress& progress = world.progress;
  const Limits& limits = world.library->limits;
  in_sender_order(progress.outputs, &Mail::group_writes, progress.order, [&](const Mail::GroupWrite& write) {
    const auto group = world.groups.find(write.group);
    if (group != world.groups.end() && !world.write_group_variable(group->second, write.key, write.value)) {
      add_error(report, limits, {ErrorCode::kLimit, write.from, group_too_large(write.key, limits)});
    }
  });
  world.wake_changed_groups();
  in_sender_order(progress.outputs, &Mail::events, progress.order, [&](const Mail::SentEvent& sent) {
    deliver(world, sent.to, world.index.find(sent.agent), sent.group,
            {sent.name, sent.data, world.now, static_cast<std::int64_t>(world.tick + 1)}, report);
  });
}

}  // namespace brainyard
