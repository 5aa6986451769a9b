#include "core/engine/event_queues.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/engine/rules.hpp"
#include "core/engine/world_bytes.hpp"

namespace brainyard {
namespace {

// Under rules 2 a full queue drops from its commonest name, so a flood is thinned name by name. That can
// change which of two equally common names keeps one event more, so small floods are left alone.
constexpr std::size_t kFewestInAFlood = 256;
constexpr std::size_t kNamesInAFlood = 16;

std::size_t agent_count(const TreeAgents& tree) {
  std::size_t count = 0;
  for (const auto& chunk : tree.chunks) count += chunk->size();
  return count;
}

// How many of the tree's ignored events came after it.
std::uint32_t ignored_since(const Chunk& chunk, const QueuedEvent& event) {
  return chunk.ignored_events - event.ignored_before;
}

template <class Keep>
std::vector<QueuedEvent> merged_queue(const TreeAgents& tree, Location at, std::size_t sharers, Keep keep) {
  std::vector<QueuedEvent> queue;
  std::size_t held = at.chunk->ignored_events_of(at.row);
  const auto add_ignored_until = [&](std::size_t left) {
    for (; held > left; --held) {
      const QueuedEvent& event = tree.ignored_events[tree.ignored_events.size() - held];
      if (keep(event)) queue.emplace_back(event).bytes = share_of_event(event.name, event.data, sharers);
    }
  };
  for (const QueuedEvent& event : at.chunk->events(at.row)) {
    add_ignored_until(ignored_since(*at.chunk, event));
    queue.push_back(event);
  }
  add_ignored_until(0);
  return queue;
}

void take_in(WorldState& world, const TreeAgents& tree, Location at, std::size_t sharers) {
  if (at.chunk->ignored_events_of(at.row) == 0) return;
  const Program& program = at.chunk->program();
  std::vector<QueuedEvent> queue = merged_queue(tree, at, sharers, [&program](const QueuedEvent& event) {
    return program.rules < 2 || program.can_take(event.name.as_string());
  });
  at.chunk->set_ignored_events(at.row, 0);
  if (queue.empty()) return;
  for (QueuedEvent& event : queue) event.ignored_before = at.chunk->ignored_events;
  std::vector<QueuedEvent>& own = at.chunk->extras(at.row).events;
  world.stored_bytes += static_cast<std::int64_t>(stored_bytes_of(queue) - stored_bytes_of(own));
  own = std::move(queue);
  at.chunk->wake(at.row);
}

}  // namespace

std::vector<QueuedEvent> events_of(const WorldState& world, Location at) {
  return merged_queue(world.trees.find(at.chunk->program().name)->second, at, 1,
                      [](const QueuedEvent&) { return true; });
}

void take_in_ignored_events(WorldState& world, Location at) {
  take_in(world, world.trees.find(at.chunk->program().name)->second, at, 1);
}

void review_ignored_events(WorldState& world, TreeAgents& tree) {
  if (tree.ignored_events.empty()) return;
  const Program& program = tree.chunks.front()->program();
  const auto is_wanted = [&program](const QueuedEvent& event) {
    return program.can_take(event.name.as_string());
  };
  if (program.rules < 2 && std::none_of(tree.ignored_events.begin(), tree.ignored_events.end(), is_wanted))
    return;
  const std::size_t sharers = agent_count(tree);
  for (const auto& chunk : tree.chunks)
    chunk->occupied.for_each([&](Row row) { take_in(world, tree, {chunk.get(), row}, sharers); });
  world.give_back_bytes(stored_bytes_of(std::exchange(tree.ignored_events, {})));
}

EventDelivery::EventDelivery(WorldState& world, TickReport& report, ByteRoom& room)
    : world_(world),
      report_(report),
      room_(room),
      most_(world.library->limits.agent_events),
      rules_2_(world.library->rules >= 2) {
  world.progress->broadcasts.clear();
  world.progress->overfull.clear();
}

void EventDelivery::expect(const Group* group, std::string_view name) {
  world_.progress->broadcasts.push_back({group, name});
}

[[gnu::noinline]] bool EventDelivery::takes(const Program& program, std::string_view name) const {
  return !rules_2_ || program.can_take(name);
}

std::size_t EventDelivery::count_takers(const Group* group, std::string_view name) const {
  std::size_t count = 0;
  if (group) {
    for (const AgentId member : group->members)
      count += takes(world_.index.find(member).chunk->program(), name);
    return count;
  }
  for (const auto& tree : world_.trees)
    count += takes(tree.second.chunks.front()->program(), name) ? agent_count(tree.second) : 0;
  return count;
}

void EventDelivery::choose_what_to_skip() {
  std::vector<Broadcast>& broadcasts = world_.progress->broadcasts;
  const std::size_t most_alike = rules_2_ ? std::max(most_, kFewestInAFlood) : most_;
  if (broadcasts.size() <= most_alike) return;
  struct Tally {
    std::size_t kept = 0;
    std::size_t skipped = 0;
  };
  std::map<std::pair<const Group*, std::string_view>, Tally> alike;
  std::map<const Group*, std::size_t> kept;
  for (auto event = broadcasts.rbegin(); event != broadcasts.rend(); ++event) {
    Tally& tally = alike[{event->group, rules_2_ ? event->name : std::string_view()}];
    event->skipped = tally.kept == most_alike || kept[event->group] == kNamesInAFlood * most_alike;
    ++(event->skipped ? tally.skipped : tally.kept);
    kept[event->group] += !event->skipped;
  }
  for (const auto& [kind, tally] : alike) {
    if (tally.skipped != 0) report_.events_dropped += tally.skipped * count_takers(kind.first, kind.second);
  }
}

bool EventDelivery::is_taken(const Program& program, const Value& name) {
  if (rules_2_ && (&program != last_program_ || name.bits() != last_name_.bits())) {
    last_program_ = &program;
    last_name_ = name;
    last_was_taken_ = takes(program, name.as_string());
  }
  return !rules_2_ || last_was_taken_;
}

[[gnu::noinline]] bool EventDelivery::send(Location at, QueuedEvent&& event) {
  if (!is_taken(at.chunk->program(), event.name)) return true;
  event.bytes = share_of_event(event.name, event.data, 1);
  return push(at, std::move(event));
}

bool EventDelivery::send_now(Location at, const Value& name, const Value& data) {
  Chunk& chunk = *at.chunk;
  const auto tick = static_cast<std::int64_t>(world_.tick);
  if (!chunk.events(at.row).empty() || chunk.ignored_events_of(at.row) != 0) [[unlikely]]
    return send(at, {name, data, world_.now, tick});
  if (!is_taken(chunk.program(), name)) return true;
  const std::uint32_t bytes = share_of_event(name, data, 1);
  if (!room_.take(bytes)) return false;
  const AgentExtras* const settings = rules_2_ ? chunk.find_extras(at.row) : nullptr;
  QueuedEvent& event = chunk.new_events.add(at.row, name, data);
  event.time = world_.now;
  event.tick = settings ? first_tick_to_run(*settings, chunk.ids[at.row], tick) : tick;
  event.bytes = bytes;
  event.ignored_before = chunk.ignored_events;
  chunk.wake(at.row);
  return true;
}

bool EventDelivery::send(const Group* group, QueuedEvent event) {
  if (next_broadcast_ == 0) choose_what_to_skip();
  if (world_.progress->broadcasts[next_broadcast_++].skipped) return true;
  if (!group) {
    return std::all_of(world_.trees.begin(), world_.trees.end(),
                       [&](auto& tree) { return send_to_tree(tree.second, event); });
  }
  event.bytes = share_of_event(event.name, event.data, group->members.size());
  return std::all_of(group->members.begin(), group->members.end(), [&](AgentId member) {
    const Location at = world_.index.find(member);
    return !takes(at.chunk->program(), event.name.as_string()) || push(at, QueuedEvent(event));
  });
}

bool EventDelivery::send_to_tree(TreeAgents& tree, QueuedEvent event) {
  if (tree.chunks.front()->program().can_take(event.name.as_string())) {
    event.bytes = share_of_event(event.name, event.data, agent_count(tree));
    return std::all_of(tree.chunks.begin(), tree.chunks.end(), [&](const auto& chunk) {
      bool fits = true;
      chunk->occupied.for_each([&](Row row) { fits = fits && push({chunk.get(), row}, QueuedEvent(event)); });
      return fits;
    });
  }
  if (rules_2_) return true;
  event.bytes = share_of_event(event.name, event.data, 1);
  if (!room_.take(event.bytes)) return false;
  tree.ignored_events.push_back(std::move(event));
  for (const auto& chunk : tree.chunks) chunk->add_ignored_event();
  if (std::find(ignoring_.begin(), ignoring_.end(), &tree) == ignoring_.end()) ignoring_.push_back(&tree);
  return true;
}

bool EventDelivery::push(Location at, QueuedEvent&& event) {
  if (!room_.take(event.bytes)) return false;
  Chunk& chunk = *at.chunk;
  chunk.queue_new_event(at.row);
  AgentExtras& extras = chunk.extras(at.row);
  if (rules_2_) event.tick = first_tick_to_run(extras, chunk.ids[at.row], event.tick);
  event.ignored_before = chunk.ignored_events;
  extras.events.push_back(std::move(event));
  if (extras.events.size() + chunk.ignored_events_of(at.row) > most_ && !std::exchange(extras.overfull, true))
    world_.progress->overfull.push_back(at);
  chunk.wake(at.row);
  return true;
}

void EventDelivery::finish() {
  for (const Location at : world_.progress->overfull) {
    AgentExtras& extras = at.chunk->extras(at.row);
    extras.overfull = false;
    rules_2_ ? trim_commonest(extras.events) : trim(at);
    if (extras.events.capacity() > 4 * most_) extras.events.shrink_to_fit();
  }
  for (TreeAgents* tree : ignoring_) trim_tree(*tree);
}

// Drops the oldest, whether they are the agent's own or ignored ones.
void EventDelivery::trim(Location at) {
  Chunk& chunk = *at.chunk;
  chunk.queue_new_event(at.row);
  AgentExtras* const extras = chunk.find_extras(at.row);
  const std::span<const QueuedEvent> own = chunk.events(at.row);
  std::uint32_t held = chunk.ignored_events_of(at.row);
  if (own.size() + held <= most_) return;
  report_.events_dropped += own.size() + held - most_;
  std::size_t dropped = 0;
  while (dropped < own.size() && own.size() - dropped + held > most_)
    ignored_since(chunk, own[dropped]) >= held ? void(++dropped) : void(--held);
  chunk.set_ignored_events(at.row, static_cast<std::uint32_t>(std::min<std::size_t>(held, most_)));
  if (dropped == 0) return;
  room_.give_back(stored_bytes_of(own.first(dropped)));
  extras->events.erase(extras->events.begin(), extras->events.begin() + static_cast<std::ptrdiff_t>(dropped));
  chunk.wake(at.row);  // It may be waiting on `event.NAME`.
}

void EventDelivery::trim_tree(TreeAgents& tree) {
  for (const auto& chunk : tree.chunks) chunk->occupied.for_each([&](Row row) { trim({chunk.get(), row}); });
  std::vector<QueuedEvent>& events = tree.ignored_events;
  const std::size_t extra = events.size() - std::min(events.size(), most_);
  room_.give_back(stored_bytes_of(std::span(events).first(extra)));
  events.erase(events.begin(), events.begin() + static_cast<std::ptrdiff_t>(extra));
}

// As if, after each event that came to a full queue, the oldest of the commonest names had been dropped.
void EventDelivery::trim_commonest(std::vector<QueuedEvent>& queue) {
  struct Name {
    Value text;
    std::size_t count;
    std::size_t oldest;
    std::size_t newest;
  };
  std::vector<Name> names;
  std::vector<std::size_t> next_alike(queue.size());
  for (std::size_t at = 0; at < queue.size(); ++at) {
    const auto own = std::find_if(names.begin(), names.end(),
                                  [&](const Name& name) { return name.text == queue[at].name; });
    if (own == names.end()) {
      names.push_back({queue[at].name, 1, at, at});
    } else {
      ++own->count;
      next_alike[std::exchange(own->newest, at)] = at;
    }
    if (at < most_) continue;
    const auto commonest = std::max_element(names.begin(), names.end(), [](const Name& a, const Name& b) {
      return std::pair(a.count, b.oldest) < std::pair(b.count, a.oldest);
    });
    QueuedEvent& dropped = queue[std::exchange(commonest->oldest, next_alike[commonest->oldest])];
    room_.give_back(dropped.bytes);
    dropped.name = {};
    if (--commonest->count == 0) names.erase(commonest);
  }
  report_.events_dropped +=
      std::erase_if(queue, [](const QueuedEvent& event) { return event.name.is_null(); });
}

}  // namespace brainyard
