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
  agent_rows_.drop(agent);
  if (const auto place = control_places_.find(agent); place != control_places_.end()) {
    controls_.erase(place->second);
    control_places_.erase(place);
  }
  if (!items_.empty()) void_before_[agent] = items_.size();
  // Agents that come and go during an outage must not pile up.
  if (void_before_.size() > (items_.size() + item_block_rows_) / 8) drop_void_items();
  if (newcomers_.erase(agent) != 0) return false;
  despawned_.add(agent);
  return true;
}

void Notes::drop_void_items() {
  if (void_before_.empty()) return;
  std::size_t kept = 0, from = 0, to = 0;
  auto block = item_blocks_.begin();
  for (std::size_t index = 0; index < items_.size(); ++index) {
    const Item item = items_[index];
    const auto stays = [&](AgentId agent) {
      const auto mark = void_before_.find(agent);
      return mark == void_before_.end() || index >= mark->second;
    };
    if (item.size == 0) {
      const std::size_t before = block->ids.size();
      block->filter(stays);
      const std::size_t dropped = before - (block++)->ids.size();
      item_block_rows_ -= dropped;
      if (item.field == protobuf::ChangesField::kEvents) events_ -= dropped;
    }
    if (!item.agent || stays(*item.agent)) {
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
  entity_rows_.drop(id);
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

void Notes::name_columns(Block& block) {
  for (BlockColumn& column : block.columns) column.name = names_[column.key];
}

void Notes::set_many(protobuf::ChangesField field, bulk::Ids ids, std::span<const bulk::Column> columns) {
  Block block(field, ids, columns);
  if (block.ids.empty() || columns.empty()) return;
  name_columns(block);
  const bool of_agents = field == protobuf::ChangesField::kColumns;
  for (const BlockColumn& column : block.columns)
    (of_agents ? agents : entities).replace_in_bulk(column.key, block.ids);
  (of_agents ? agent_rows_ : entity_rows_).add(std::move(block));
}

void Notes::add_item_block(Block block) {
  if (block.ids.empty()) return;
  items_.push_back({block.field, std::nullopt, 0});
  item_block_rows_ += block.ids.size();
  item_blocks_.push_back(std::move(block));
}

void Notes::result_many(bulk::Ids agent_ids, bulk::Ids ids, const bulk::AnyArray& successes,
                        std::span<const bulk::Column> values) {
  Block block(protobuf::ChangesField::kResults, agent_ids, values);
  block.command_ids = copy_ids(ids, agent_ids.size, "ids");
  block.successes = copy_flags(successes, agent_ids.size, "successes");
  add_item_block(std::move(block));
}

bool Notes::emit_many(std::string_view name, bulk::Ids agent_ids, std::span<const bulk::Column> data) {
  check_text(name, "an event's name");
  Block block(protobuf::ChangesField::kEvents, agent_ids, data);
  for (const BlockColumn& column : block.columns) {
    for (const Value& value : column.values) check_inner_value(value);
  }
  if (events_ + agent_ids.size > max_events_) drop_void_items();
  if (events_ + agent_ids.size > max_events_) return false;
  events_ += agent_ids.size;
  block.event_name = names_[name];
  name_columns(block);
  add_item_block(std::move(block));
  return true;
}

// Values given in bulk go first, since those that set() has left unsent are newer.
void Notes::take_blocks(std::vector<Block>& out) {
  entity_rows_.take(out);
  agent_rows_.take(out);
  std::size_t place = names_.fields().size();
  for (Block& block : out) block.place = place;
  auto block = item_blocks_.begin();
  for (auto item = items_.begin(); block != item_blocks_.end(); place += (item++)->size) {
    if (item->size == 0) out.emplace_back(std::move(*block++)).place = place;
  }
  item_blocks_.clear();
  item_block_rows_ = 0;
}

TickChanges Notes::take() {
  using enum protobuf::ChangesField;
  drop_void_items();
  despawned_.take(fields_, kDespawn);
  forgotten_.take(fields_, kForget);
  for (const auto& entry : controls_) write_control(entry.second.first, entry.second.second);
  shared.write_vars(fields_, kShared, names_);
  entities.write_blocks(fields_, kEntities, names_);
  agents.write_blocks(fields_, kColumns, names_);
  TickChanges changes;
  changes.fields.reserve(names_.fields().size() + fields_.size());
  changes.fields.append(names_.fields()).append(fields_);
  take_blocks(changes.blocks);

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
