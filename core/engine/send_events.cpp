// Queues events from the game, and at the end of a tick delivers what agents sent each other.
#include <numeric>

#include "core/engine/blackboard.hpp"
#include "core/engine/changes.hpp"

namespace brainyard {

namespace {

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

// One tick's flood of mail must not keep its memory for good.
template <class Item>
void clear_and_trim(std::vector<Item>& items) {
  constexpr std::size_t kMostKept = 1 << 14;
  items.clear();
  if (items.capacity() > kMostKept) items.shrink_to_fit();
}

// In order of sender, and for one sender in the order sent.
template <class Item, class Visit>
void in_sender_order(std::vector<JobOutput>& outputs, std::vector<Item> Mail::*box,
                     std::vector<std::uint32_t>& order, Visit visit) {
  std::vector<Item>& all = outputs.front().mail.*box;
  for (JobOutput& output : std::span(outputs).subspan(1)) {
    std::vector<Item>& items = output.mail.*box;
    std::move(items.begin(), items.end(), std::back_inserter(all));
    clear_and_trim(items);
  }
  order.resize(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return std::pair(all[a].from, a) < std::pair(all[b].from, b);
  });
  for (const std::uint32_t index : order) visit(all[index]);
  clear_and_trim(all);
}

}  // namespace

void Changes::send_events() {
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

void deliver_mail(WorldState& world, TickReport& report, ByteRoom& room) {
  TickInProgress& progress = world.progress;
  const Limits& limits = world.library->limits;
  in_sender_order(progress.outputs, &Mail::group_writes, progress.order, [&](const Mail::GroupWrite& write) {
    const auto group = world.groups.find(write.group);
    if (group == world.groups.end()) return;
    const Variables::Outcome outcome =
        world.write_group_variable(group->second, write.key, write.value, room);
    if (!Variables::refused(outcome)) return;
    ++report.faults;
    add_error(report, limits, {ErrorCode::kLimit, write.from, group_refusal(outcome, write.key, limits)});
  });
  world.wake_changed_groups();
  in_sender_order(progress.outputs, &Mail::events, progress.order, [&](const Mail::SentEvent& sent) {
    deliver(world, sent.to, world.index.find(sent.agent), sent.group,
            {sent.name, sent.data, world.now, static_cast<std::int64_t>(world.tick + 1)}, report);
  });
}

}  // namespace brainyard
