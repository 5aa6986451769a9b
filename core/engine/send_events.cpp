// Queues events from the game, and at the end of a tick delivers what agents sent each other.
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "core/engine/blackboard.hpp"
#include "core/engine/changes.hpp"
#include "core/engine/event_queues.hpp"
#include "core/value/prefetch.hpp"

namespace brainyard {
namespace {

// Whom an event to more than one agent is for: a group, or null for the world. Nothing if there is no such
// group.
std::optional<const Group*> audience_of(const WorldState& world, EventInput::To to, std::string_view group) {
  if (to == EventInput::To::kWorld) return nullptr;
  const auto found = to == EventInput::To::kGroup ? world.groups.find(group) : world.groups.end();
  return found == world.groups.end() ? std::nullopt : std::optional(&found->second);
}

// One tick's flood of mail must not keep its memory for good.
template <class Item>
void clear_and_trim(std::vector<Item>& items) {
  constexpr std::size_t kMostKept = 1 << 14;
  items.clear();
  if (items.capacity() > kMostKept) items.shrink_to_fit();
}

// Gathers one kind of mail from all jobs. `progress.order` then lists it by sender, and for one sender as
// sent.
template <class Item>
std::vector<Item>& gather_mail(TickInProgress& progress, std::vector<Item> Mail::*box) {
  std::vector<Item>& all = progress.outputs.front().mail.*box;
  for (JobOutput& output : std::span(progress.outputs).subspan(1)) {
    std::vector<Item>& items = output.mail.*box;
    std::move(items.begin(), items.end(), std::back_inserter(all));
    clear_and_trim(items);
  }
  progress.order.resize(all.size());
  std::iota(progress.order.begin(), progress.order.end(), 0);
  std::sort(progress.order.begin(), progress.order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return std::pair(all[a].from, a) < std::pair(all[b].from, b);
  });
  return all;
}

// What an earlier write of the tick has made something other than a number counts as 0.
Value value_after(const Mail::GroupWrite& write, const Group& group, const WorldState& world) {
  if (!write.adds) return write.value;
  const Value& own = group.vars.get(write.key);
  const double before = (own.is_null() ? world.shared.get(write.key) : own).to_double();
  return Value::number((std::isnan(before) ? 0 : before) + write.value.to_double());
}

void deliver_group_writes(WorldState& world, TickReport& report, ByteRoom& room) {
  const Limits& limits = world.library->limits;
  std::vector<Mail::GroupWrite>& writes = gather_mail(*world.progress, &Mail::group_writes);
  for (const std::uint32_t index : world.progress->order) {
    const Mail::GroupWrite& write = writes[index];
    const auto group = world.groups.find(write.group);
    if (group == world.groups.end()) continue;
    const Variables::Outcome outcome =
        world.write_group_variable(group->second, write.key, value_after(write, group->second, world), room);
    if (!Variables::refused(outcome)) continue;
    ++report.faults;
    add_error(report, limits, {ErrorCode::kLimit, write.from, group_refusal(outcome, write.key, limits)});
  }
  clear_and_trim(writes);
  world.wake_changed_groups();
}

void deliver_sent_events(WorldState& world, TickReport& report, ByteRoom& room) {
  const Limits& limits = world.library->limits;
  std::vector<Mail::SentEvent>& events = gather_mail(*world.progress, &Mail::events);
  if (events.empty()) return;
  EventDelivery delivery(world, report, room);
  for (const std::uint32_t index : world.progress->order) {
    const Mail::SentEvent& sent = events[index];
    if (const auto audience = audience_of(world, sent.to, sent.group))
      delivery.expect(*audience, sent.name.as_string());
  }
  for (const std::uint32_t index : world.progress->order) {
    const Mail::SentEvent& sent = events[index];
    QueuedEvent event{sent.name, sent.data, world.now, static_cast<std::int64_t>(world.tick + 1)};
    const Location at = sent.to == EventInput::To::kAgent ? world.index.find(sent.agent) : Location();
    const auto audience = audience_of(world, sent.to, sent.group);
    if (at ? delivery.send(at, std::move(event)) : !audience || delivery.send(*audience, std::move(event)))
      continue;
    ++report.faults;
    add_error(report, limits, {ErrorCode::kLimit, sent.from, no_room_for("the event that it sent", limits)});
  }
  delivery.finish();
  clear_and_trim(events);
}

}  // namespace

void Changes::send_events() {
  const std::span<const EventInput> items = input_.events;
  if (items.empty()) return;
  std::vector<Value>& names = world_.progress->event_names;
  names.resize(std::max<std::size_t>(names.size(), input_.names.size()));
  const auto is_too_large = [this](const EventInput& item) {
    return item.data.bytes() > limits_.blackboard_bytes;
  };
  const auto audience_for = [this](const EventInput& item) {
    return audience_of(world_, item.to,
                       item.to == EventInput::To::kGroup ? input_.names[item.group] : std::string_view());
  };
  EventDelivery delivery(world_, output_.report, output_.room);
  std::optional<InputName> last_name;
  for (const EventInput& item : items) {
    if (std::exchange(last_name, item.name) != item.name) {
      const std::string& name = input_.names[item.name];
      if (!names[item.name].is_string() || names[item.name].as_string() != name)
        names[item.name] = Value::repeated_string(name);
    }
    if (item.to == EventInput::To::kAgent || is_too_large(item)) continue;
    if (const auto audience = audience_for(item)) delivery.expect(*audience, input_.names[item.name]);
  }
  const auto refuse = [&](const EventInput& item, Location at) __attribute__((noinline)) {
    const auto agent = item.to == EventInput::To::kAgent ? std::optional(item.agent) : std::nullopt;
    if (is_too_large(item)) {
      error(ErrorCode::kLimit, agent,
            too_large(input_.names[item.name], "an event", "blackboard_bytes", limits_.blackboard_bytes));
    } else if (at || !agent || locate(*agent, "events")) {
      error(ErrorCode::kLimit, agent, "events: " + no_room_for("an event", limits_));
    }
  };
  const auto send_to_many = [&](const EventInput& item) __attribute__((noinline)) {
    const auto audience = audience_for(item);
    return !audience || delivery.send(*audience, {names[item.name], item.data, world_.now,
                                                  static_cast<std::int64_t>(world_.tick)});
  };
  // Agents are found several at a time, so that the cache misses overlap.
  std::array<Location, AgentIndex::kLookUpsTogether> found;
  const auto send = [&](std::span<const EventInput> some) __attribute__((flatten)) {
    for (std::size_t at = 0; at < some.size(); ++at) {
      found[at] = world_.index.find(some[at].agent);
      if (const AgentExtras* extras = extras_of(found[at])) __builtin_prefetch(&extras->events);
      prefetch_contents(some[at].data);
    }
    for (std::size_t at = 0; at < some.size(); ++at) {
      const EventInput& item = some[at];
      const bool sent =
          !is_too_large(item) && (item.to == EventInput::To::kAgent
                                      ? found[at] && delivery.send_now(found[at], names[item.name], item.data)
                                      : send_to_many(item));
      if (!sent) refuse(item, found[at]);
    }
  };
  for (std::size_t first = 0; first < items.size(); first += found.size())
    send(items.subspan(first, std::min(found.size(), items.size() - first)));
  delivery.finish();
}

void deliver_mail(WorldState& world, TickReport& report, ByteRoom& room) {
  for (Chunk* chunk : world.progress->chunks)
    chunk->new_events.clear([chunk](Row row) { chunk->queue_new_event(row); });
  const auto has_mail = [](const JobOutput& output) {
    return !output.mail.group_writes.empty() || !output.mail.events.empty();
  };
  if (std::ranges::none_of(world.progress->outputs, has_mail)) return;
  deliver_group_writes(world, report, room);
  deliver_sent_events(world, report, room);
}

}  // namespace brainyard
