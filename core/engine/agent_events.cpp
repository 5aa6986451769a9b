// The events that an agent takes and sends.
#include "core/engine/agent.hpp"
#include "core/engine/blackboard.hpp"

namespace brainyard {

QueuedEvent* Agent::find_event(std::string_view name, std::int64_t after_tick) const {
  for (QueuedEvent& event : events()) {
    if (event.tick > after_tick && event.name.as_string() == name) return &event;
  }
  return nullptr;
}

Value Agent::consume(QueuedEvent& event) const {
  stay_awake();  // A guard that has been checked may read `event.NAME`.
  Value data = std::move(event.data);
  run_.room().give_back(event.bytes);
  if (run_.chunk.new_events.find(row_)) {
    run_.chunk.new_events.remove(row_);
  } else {
    std::vector<QueuedEvent>& queue = run_.chunk.extras(row_).events;
    queue.erase(queue.begin() + (&event - queue.data()));
  }
  return data;
}

[[gnu::flatten]] Next Agent::end_with(QueuedEvent& event) const {
  Value data = consume(event);
  return node_.outputs.size() == 1 && move_into(node_.outputs.front(), data) ? end(true) : end(true, data);
}

// As set(), for an agent that is sure to stay awake, so the old value need not be compared. False, with
// nothing changed or reported, unless it is a small map for the agent's own column that stays within every
// limit.
bool Agent::move_into(const Variable& variable, Value& map) const {
  if (variable.place != Variable::Place::kAgent || !map.is_map() || !map.is_counted() ||
      price::of(map) > price::kScriptNode || map.depth() > run_.limits.value_depth)
    return false;
  Value& old = run_.chunk.vars.writable(variable.slot)[row_];
  if (Variables::refused(count_replacement(run_.chunk, row_, old, map, run_.limits, run_.room())))
    return false;
  run_.check_growth();
  old = std::move(map);
  return true;
}

bool Agent::send_event(EventInput::To to, AgentId agent, const Value& name, const Value& data) const {
  if (!fits(data) || !count_send() || !pay_for_mail(name.as_string(), data)) return false;
  const Group* own = group();
  if (to == EventInput::To::kGroup && !own) {
    // An agent in no group is a group of one.
    to = EventInput::To::kAgent;
    agent = id();
  }
  run_.mail.events.push_back({id(), to, agent, to == EventInput::To::kGroup ? own->name : "", name, data});
  return true;
}

}  // namespace brainyard
