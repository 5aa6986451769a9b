#include "server/worlds/pending_changes.hpp"

#include <algorithm>
#include <iterator>

namespace brainyard {
namespace {

// `is_gone` is given an id and the index of its block.
template <class Test>
void erase_rows(std::vector<ColumnBlock>& blocks, const Test& is_gone) {
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    ColumnBlock& block = blocks[index];
    std::size_t kept = 0;
    for (std::size_t row = 0; row < block.ids.size(); ++row) {
      if (is_gone(block.ids[row], index)) continue;
      block.ids[kept] = block.ids[row];
      for (Column& column : block.columns) std::swap(column.values[kept], column.values[row]);
      ++kept;
    }
    block.ids.resize(kept);
    for (Column& column : block.columns) column.values.resize(kept);
  }
}

bool is_for_one_agent(const EventInput& event) { return event.to == EventInput::To::kAgent; }
bool is_for_one_agent(const auto& /*change*/) { return true; }

template <class Item>
void move_items(std::vector<Item>& from, std::vector<Item>& to) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

// Makes an input's names and ranges refer to those of `joined`, to which its assignments will be appended.
void renumber_for(TickInput& joined, TickInput& input) {
  std::vector<InputName> numbers;
  for (const std::string& name : input.names.names()) numbers.push_back(joined.names.intern(name));
  const auto rename = [&numbers](InputName& name) { name = numbers[name]; };
  const auto offset = static_cast<std::uint32_t>(joined.assignments.size());

  for (Assignment& assignment : input.assignments) rename(assignment.key);
  for (Spawn& spawn : input.spawn) {
    if (spawn.brain.is_null()) rename(spawn.tree);
    if (spawn.group) rename(*spawn.group);
    spawn.vars.first += offset;
  }
  for (Control& control : input.control) {
    if (control.tree) rename(*control.tree);
    if (control.group) rename(*control.group);
  }
  for (AgentVars& set : input.set) set.vars.first += offset;
  for (std::vector<ColumnBlock>* blocks : {&input.entities, &input.columns}) {
    for (ColumnBlock& block : *blocks) {
      for (Column& column : block.columns) rename(column.key);
    }
  }
  for (EventInput& event : input.events) {
    rename(event.name);
    if (event.to == EventInput::To::kGroup) rename(event.group);
  }
}

// The update's own store serves the next request, so its views must point elsewhere.
void move_views_to(ValueStore& store, TickInput& input) {
  const auto move_view = [&store](Value& value) {
    if (value.is_view()) value = store.copy(value);
  };
  for (Assignment& assignment : input.assignments) move_view(assignment.value);
  for (std::vector<ColumnBlock>* blocks : {&input.entities, &input.columns}) {
    for (ColumnBlock& block : *blocks) {
      for (Column& column : block.columns)
        std::for_each(column.values.begin(), column.values.end(), move_view);
    }
  }
  for (CommandResult& result : input.results) move_view(result.values);
  for (EventInput& event : input.events) move_view(event.data);
}

}  // namespace

// An input applies its kinds of change in a fixed order. Where that would put a later update's change before
// an earlier one's, the earlier one is marked as void, or becomes a change of a kind that applies sooner.
void PendingChanges::add(TickInput& update, std::uint64_t bytes, const AgentTest& exists) {
  if (!update.set.empty()) turn_columns_into_sets();
  note_comings_and_goings(update, exists);
  for (const EntityId entity : update.forget) forgotten_[entity] = joined_.entities.size();
  append(update);
  bytes_ += std::max<std::uint64_t>(bytes, 1);
}

void PendingChanges::note_comings_and_goings(const TickInput& update, const AgentTest& exists) {
  const Mark now{joined_.spawn.size(),   joined_.control.size(),
                 joined_.set.size(),     columns_turned_ + joined_.columns.size(),
                 joined_.results.size(), joined_.events.size()};
  const auto tenancy_of = [&](AgentId agent) -> Tenancy& {
    const bool in_world = exists(agent);
    return tenancies_.try_emplace(agent, Tenancy{in_world, in_world}).first->second;
  };
  for (const AgentId agent : update.despawn) {
    Tenancy& tenancy = tenancy_of(agent);
    // The world never hears of an agent that comes and goes between two ticks.
    if (tenancy.first_holder_stays || !tenancy.held) joined_.despawn.push_back(agent);
    tenancy = {false, false, now};
  }
  for (const Spawn& spawn : update.spawn) {
    Tenancy& tenancy = tenancy_of(spawn.agent);
    if (!tenancy.held) tenancy = {false, true, now};
  }
}

bool PendingChanges::is_void(AgentId agent, std::size_t Mark::*kind, std::size_t index) const {
  const auto found = tenancies_.find(agent);
  return found != tenancies_.end() && index < found->second.since.*kind;
}

template <class Item>
void PendingChanges::drop_void(std::vector<Item>& items, std::size_t Mark::*kind) const {
  std::size_t kept = 0;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (is_for_one_agent(items[index]) && is_void(items[index].agent, kind, index)) continue;
    std::swap(items[kept++], items[index]);
  }
  items.resize(kept);
}

void PendingChanges::drop_void_rows() {
  if (tenancies_.empty()) return;
  erase_rows(joined_.columns, [this](AgentId agent, std::size_t block) {
    return is_void(agent, &Mark::columns, columns_turned_ + block);
  });
}

void PendingChanges::turn_columns_into_sets() {
  drop_void_rows();
  columns_turned_ += joined_.columns.size();
  for (ColumnBlock& block : joined_.columns) {
    for (std::size_t row = 0; row < block.ids.size(); ++row) {
      joined_.set.push_back({block.ids[row],
                             {static_cast<std::uint32_t>(joined_.assignments.size()),
                              static_cast<std::uint32_t>(block.columns.size())}});
      for (Column& column : block.columns)
        joined_.assignments.push_back({column.key, std::move(column.values[row])});
    }
  }
  joined_.columns.clear();
}

void PendingChanges::append(TickInput& update) {
  renumber_for(joined_, update);
  move_views_to(joined_.store, update);
  const std::span<const Assignment> shared = update.vars(update.shared);
  shared_.insert(shared_.end(), shared.begin(), shared.end());
  move_items(update.assignments, joined_.assignments);
  move_items(update.spawn, joined_.spawn);
  move_items(update.control, joined_.control);
  move_items(update.forget, joined_.forget);
  move_items(update.entities, joined_.entities);
  move_items(update.set, joined_.set);
  move_items(update.columns, joined_.columns);
  move_items(update.results, joined_.results);
  move_items(update.events, joined_.events);
}

TickInput PendingChanges::take() {
  if (empty()) return {};
  drop_void(joined_.spawn, &Mark::spawn);
  drop_void(joined_.control, &Mark::control);
  drop_void(joined_.set, &Mark::set);
  drop_void(joined_.results, &Mark::results);
  drop_void(joined_.events, &Mark::events);
  drop_void_rows();
  erase_rows(joined_.entities, [this](EntityId entity, std::size_t block) {
    const auto found = forgotten_.find(entity);
    return found != forgotten_.end() && block < found->second;
  });
  joined_.shared = {static_cast<std::uint32_t>(joined_.assignments.size()),
                    static_cast<std::uint32_t>(shared_.size())};
  move_items(shared_, joined_.assignments);
  return std::exchange(*this, {}).joined_;
}

}  // namespace brainyard
