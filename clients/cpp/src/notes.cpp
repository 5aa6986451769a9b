#include "clients/cpp/src/notes.hpp"

#include <cstring>

namespace brainyard::game {
namespace {

constexpr std::uint64_t kTicksBetweenSweeps = 256;

void check_every(std::uint32_t every) {
  if (every == 0) throw std::invalid_argument("`every` must be at least 1");
}

// Emptying a large hash table takes as long each time, until its memory is given back.
template <class Hashed>
void empty_out(Hashed& hashed) {
  if (!hashed.empty()) hashed = Hashed();
}

}  // namespace

void Notes::IdList::add(std::uint64_t id) {
  if (members.insert(id).second) protozero::add_varint_to_buffer(&packed, id);
}

void Notes::IdList::take(std::string& out, protobuf::Tag field) {
  if (!packed.empty()) put_bytes(out, field, packed);
  packed.clear();
  empty_out(members);
}

template <class Write>
void Notes::add_item(protobuf::ChangesField field, std::optional<AgentId> agent, Write write) {
  const std::size_t start = fields_.size();
  put_nested(fields_, field, write);
  items_.push_back({field, agent, fields_.size() - start});
}

void Notes::spawn(AgentId agent, protobuf::SpawnField source, std::string_view text, const Spawn& details) {
  using enum protobuf::SpawnField;
  check_text(text, source == kTree ? "a tree's name" : "a brain");
  check_text(details.group, "a group's name");
  check_every(details.every);
  if (source == kBrain && text.empty()) throw std::invalid_argument("a brain cannot be empty");
  for (const auto& [key, value] : details.vars) {
    check_text(key, "a key");
    check_value(value);
  }
  add_item(protobuf::ChangesField::kSpawn, agent, [&] {
    put_uint64(fields_, kAgent, agent);
    source == kTree ? put_uint64(fields_, kTree, names_[text]) : put_bytes(fields_, kBrain, text);
    if (!details.group.empty()) put_uint64(fields_, kGroup, names_[details.group]);
    if (details.every != 1) put_uint64(fields_, kEvery, details.every);
  });
  if (agents.renew(agent)) newcomers_.insert(agent);
  for (const auto& [key, value] : details.vars) agents.set(agent, agents.column(key), value, false);
}

bool Notes::despawn(AgentId agent) {
  agents.erase(agent);
  if (const auto place = control_places_.find(agent); place != control_places_.end()) {
    controls_.erase(place->second);
    control_places_.erase(place);
  }
  if (!items_.empty()) void_before_[agent] = items_.size();
  // Agents that come and go during an outage must not pile up.
  if (void_before_.size() > items_.size() / 8) drop_void_items();
  if (newcomers_.erase(agent) != 0) return false;
  despawned_.add(agent);
  return true;
}

void Notes::drop_void_items() {
  if (void_before_.empty()) return;
  std::size_t kept = 0, from = 0, to = 0;
  for (std::size_t index = 0; index < items_.size(); ++index) {
    const Item item = items_[index];
    const auto mark = item.agent ? void_before_.find(*item.agent) : void_before_.end();
    if (mark == void_before_.end() || index >= mark->second) {
      std::memmove(&fields_[to], &fields_[from], item.size);
      to += item.size;
      items_[kept++] = item;
    } else if (item.field == protobuf::ChangesField::kEvents) {
      --events_;
    }
    from += item.size;
  }
  items_.resize(kept);
  fields_.resize(to);
  empty_out(void_before_);
}

void Notes::control(AgentId agent, const Control& change) {
  if (change.tree) check_text(*change.tree, "a tree's name");
  if (change.group) check_text(*change.group, "a group's name");
  if (change.every) check_every(*change.every);
  Control& merged = controls_
                        .try_emplace(control_places_.try_emplace(agent, next_control_place_++).first->second,
                                     agent, Control{})
                        .first->second.second;
  // Off and on again still aborts what was running.
  merged.reset = merged.reset || change.reset || (merged.enabled == false && change.enabled == true);
  if (change.tree) merged.tree = change.tree;
  if (change.enabled) merged.enabled = change.enabled;
  if (change.paused) merged.paused = change.paused;
  if (change.group) merged.group = change.group;
  if (change.every) merged.every = change.every;
}

void Notes::write_control(AgentId agent, const Control& change) {
  using enum protobuf::ControlField;
  put_nested(fields_, protobuf::ChangesField::kControl, [&] {
    put_uint64(fields_, kAgent, agent);
    if (change.enabled) put_uint64(fields_, kEnabled, *change.enabled);
    if (change.tree) put_uint64(fields_, kTree, names_[*change.tree]);
    if (change.reset) put_uint64(fields_, kReset, 1);
    if (change.group) put_uint64(fields_, kGroup, names_[*change.group]);
    if (change.paused) put_uint64(fields_, kPaused, *change.paused);
    if (change.every) put_uint64(fields_, kEvery, *change.every);
  });
}

void Notes::forget(EntityId id) {
  entities.erase(id);
  forgotten_.add(id);
}

void Notes::result(AgentId agent, CommandId id, bool success, const std::vector<Value>& values) {
  using enum protobuf::ResultField;
  for (const Value& value : values) check_value(value);
  add_item(protobuf::ChangesField::kResults, agent, [&] {
    put_uint64(fields_, kAgent, agent);
    put_uint64(fields_, kId, id);
    put_uint64(fields_, kSuccess, success);
    for (const Value& value : values) write_value(fields_, kValues, value);
  });
}

bool Notes::emit(std::optional<AgentId> agent, std::optional<std::string_view> group, std::string_view name,
                 const Value& data) {
  using enum protobuf::EventField;
  check_text(name, "an event's name");
  check_text(group.value_or(""), "a group's name");
  check_value(data);
  if (events_ >= max_events_) drop_void_items();
  if (events_ >= max_events_) return false;
  ++events_;
  add_item(protobuf::ChangesField::kEvents, agent, [&] {
    if (agent) put_uint64(fields_, kAgent, *agent);
    if (group) put_uint64(fields_, kGroup, names_[*group]);
    put_uint64(fields_, kName, names_[name]);
    if (!data.is_null()) write_value(fields_, kData, data);
  });
  return true;
}

std::string Notes::take() {
  using enum protobuf::ChangesField;
  drop_void_items();
  despawned_.take(fields_, kDespawn);
  forgotten_.take(fields_, kForget);
  for (const auto& entry : controls_) write_control(entry.second.first, entry.second.second);
  shared.write_vars(fields_, kShared, names_);
  entities.write_blocks(fields_, kEntities, names_);
  agents.write_blocks(fields_, kColumns, names_);
  std::string changes;
  changes.reserve(names_.fields().size() + fields_.size());
  changes.append(names_.fields()).append(fields_);

  names_.clear();
  fields_.clear();
  items_.clear();
  controls_.clear();
  empty_out(control_places_);
  empty_out(newcomers_);
  events_ = 0;
  if (++ticks_ % kTicksBetweenSweeps == 0) {
    for (Table* table : {&agents, &entities, &shared}) table->sweep();
  }
  return changes;
}

}  // namespace brainyard::game
