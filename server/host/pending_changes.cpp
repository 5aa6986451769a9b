#include "server/host/pending_changes.hpp"

#include <algorithm>
#include <iterator>
#include <unordered_set>

namespace brainyard {
namespace {

using IdSet = std::unordered_set<std::uint64_t>;

void erase_rows(std::vector<ColumnBlock>& blocks, const IdSet& gone) {
  for (ColumnBlock& block : blocks) {
    std::size_t kept = 0;
    for (std::size_t row = 0; row < block.ids.size(); ++row) {
      if (gone.contains(block.ids[row])) continue;
      block.ids[kept] = block.ids[row];
      for (Column& column : block.columns) std::swap(column.values[kept], column.values[row]);
      ++kept;
    }
    block.ids.resize(kept);
    for (Column& column : block.columns) column.values.resize(kept);
  }
}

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

}  // namespace

void PendingChanges::add(TickInput& update, std::uint64_t bytes, const AgentTest& exists) {
  // An input applies its kinds of change in a fixed order, so what would come too early is settled here.
  if (!update.despawn.empty()) despawn(update.despawn, exists);
  if (!update.forget.empty()) forget(update.forget);
  if (!update.set.empty()) turn_columns_into_sets();
  append(update);
  bytes_ += std::max<std::uint64_t>(bytes, 1);
}

void PendingChanges::despawn(const std::vector<AgentId>& agents, const AgentTest& exists) {
  const IdSet gone(agents.begin(), agents.end());
  const IdSet already_gone(joined_.despawn.begin(), joined_.despawn.end());
  IdSet never_ran;
  for (const Spawn& spawn : joined_.spawn) {
    const bool is_new =
        gone.contains(spawn.agent) && (!exists(spawn.agent) || already_gone.contains(spawn.agent));
    if (is_new) never_ran.insert(spawn.agent);
  }
  for (const AgentId agent : agents) {
    if (!never_ran.contains(agent)) joined_.despawn.push_back(agent);
  }
  const auto is_gone = [&gone](const auto& item) { return gone.contains(item.agent); };
  std::erase_if(joined_.spawn, is_gone);
  std::erase_if(joined_.control, is_gone);
  std::erase_if(joined_.set, is_gone);
  std::erase_if(joined_.results, is_gone);
  std::erase_if(joined_.events, [&](const EventInput& event) {
    return event.to == EventInput::To::kAgent && is_gone(event);
  });
  erase_rows(joined_.columns, gone);
}

void PendingChanges::forget(const std::vector<EntityId>& entities) {
  erase_rows(joined_.entities, IdSet(entities.begin(), entities.end()));
  joined_.forget.insert(joined_.forget.end(), entities.begin(), entities.end());
}

void PendingChanges::turn_columns_into_sets() {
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
  const std::span<const Assignment> shared = update.vars(update.shared);
  shared_.insert(shared_.end(), shared.begin(), shared.end());
  move_items(update.assignments, joined_.assignments);
  move_items(update.spawn, joined_.spawn);
  move_items(update.control, joined_.control);
  move_items(update.entities, joined_.entities);
  move_items(update.set, joined_.set);
  move_items(update.columns, joined_.columns);
  move_items(update.results, joined_.results);
  move_items(update.events, joined_.events);
}

TickInput PendingChanges::take() {
  joined_.shared = {static_cast<std::uint32_t>(joined_.assignments.size()),
                    static_cast<std::uint32_t>(shared_.size())};
  move_items(shared_, joined_.assignments);
  shared_.clear();
  bytes_ = 0;
  return std::exchange(joined_, {});
}

}  // namespace brainyard
