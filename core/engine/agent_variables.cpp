// An agent's reads and writes: scopes, then its group or its own blackboard, then the world.
#include <fmt/core.h>

#include <algorithm>

#include "core/engine/agent.hpp"
#include "core/engine/blackboard.hpp"
#include "core/engine/check_input.hpp"

namespace brainyard {
namespace {

const Scope::Local* find_local(const Scope& scope, Slot slot) {
  for (const Scope::Local& local : scope.locals) {
    if (local.slot == slot) return &local;
  }
  return nullptr;
}

// Writing a small value is part of the price of its node or script.
bool is_costly(const Value& value) { return value.is_boxed() && price::of(value) > price::kScriptNode; }

}  // namespace

bool Agent::fits(const Value& value) const {
  const Limits& limits = run_.limits;
  if (value.depth() > limits.value_depth) {
    report(ErrorCode::kLimit,
           fmt::format("a value is nested past the limit value_depth ({})", limits.value_depth));
    return false;
  }
  if (value.bytes() > limits.blackboard_bytes) {
    report(ErrorCode::kLimit,
           fmt::format("a value is larger than the limit blackboard_bytes ({})", limits.blackboard_bytes));
    return false;
  }
  return true;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it may be a part of what the cell holds now.
bool Agent::store(ValueCell cell, Value value) const {
  if (value.is_boxed() && !fits(value)) return false;
  const Value& old = (*this)[cell];
  if (value.bits() == old.bits()) return true;
  if (is_costly(value) && (is_looping() || value != old) && !spend(price::of(value))) return false;
  if ((old.is_boxed() || value.is_boxed()) &&
      !replace_bytes(old.footprint(), value.footprint(), "a node's memory"))
    return false;
  run_.chunk.cells.put(cell.index, row_, value);
  return true;
}

[[gnu::noinline]] void Agent::clear_passing_values() const {
  for (const ValueCell cell : node_.passing_values) store(cell, {});
}

const Value& Agent::get_elsewhere(const Variable& variable) const {
  switch (variable.place) {
    case Variable::Place::kLocal:
      return (*this)[ValueCell{variable.index}];
    case Variable::Place::kGroup:
      return get_unscoped(run_.world.key_of(variable.slot), variable.slot);
    case Variable::Place::kSearched:
      return search(variable.index, run_.world.key_of(variable.slot), variable.slot);
    default:
      return Value::null();
  }
}

const Value& Agent::search(std::uint32_t scope, std::string_view key, Slot slot) const {
  for (; scope != kNoScope; scope = run_.program.scopes[scope].parent) {
    const Scope& here = run_.program.scopes[scope];
    if (const Scope::Local* local = find_local(here, slot)) return (*this)[local->cell];
    if (!here.added) continue;
    if (const Value& added = (*this)[*here.added].field(key); !added.is_null()) return added;
  }
  return get_unscoped(key, slot);
}

const Value& Agent::get_unscoped(std::string_view key, Slot slot) const {
  const AgentExtras* extras = run_.chunk.find_extras(row_);
  const Value* own = &Value::null();
  if (extras && extras->group && is_group_key(key)) {
    own = &extras->group->vars.get(key);
  } else if (slot != kNoSlot) {
    own = &run_.chunk.vars[slot][row_];
  } else if (extras) {
    own = &extras->unslotted.get(key);
  }
  if (!own->is_null()) return *own;
  return slot < run_.world.library->keys.size() ? run_.world.shared_at(slot) : run_.world.shared.get(key);
}

bool Agent::set_with_checks(const Variable& variable, Value value) const {
  switch (variable.place) {
    case Variable::Place::kUnused:
      return true;
    case Variable::Place::kLocal:
      return set_in_scope({variable.index}, variable.slot, std::move(value));
    case Variable::Place::kSearched:
      return assign(variable.index, run_.world.key_of(variable.slot), variable.slot, std::move(value));
    default:
      return set_unscoped(run_.world.key_of(variable.slot), variable.slot, std::move(value));
  }
}

[[gnu::noinline]] bool Agent::write_each_output(std::span<const Value> values) const {
  bool written = true;
  for (std::size_t index = 0; index < node_.outputs.size(); ++index) {
    written &= set(node_.outputs[index], index < values.size() ? values[index] : Value::null());
  }
  return written;
}

bool Agent::assign(std::uint32_t scope, std::string_view key, Slot slot, Value value) const {
  for (; scope != kNoScope; scope = run_.program.scopes[scope].parent) {
    const Scope& here = run_.program.scopes[scope];
    if (const Scope::Local* local = find_local(here, slot))
      return set_in_scope(local->cell, slot, std::move(value));
    if (here.added && !(*this)[*here.added].field(key).is_null()) return add_to_scope(here, key, slot, value);
  }
  return set_unscoped(key, slot, std::move(value));
}

bool Agent::set_local(std::string_view key, Value value) const {
  if (node_.scope == kNoScope) return set(key, std::move(value));
  const Scope& scope = run_.program.scopes[node_.scope];
  const Slot slot = run_.world.find_slot(key);
  if (const Scope::Local* local = find_local(scope, slot))
    return set_in_scope(local->cell, slot, std::move(value));
  if (scope.added) return add_to_scope(scope, key, slot, value);
  report(ErrorCode::kScriptError,
         fmt::format("the scope has no variable '{}': add it to the Scope's vars", key));
  return false;
}

bool Agent::set_in_scope(ValueCell cell, Slot slot, Value value) const {
  const Value& old = (*this)[cell];
  if (run_.program.watches(slot) && (old.is_view() ? value != old : value.bits() != old.bits())) stay_awake();
  return store(cell, std::move(value));
}

bool Agent::add_to_scope(const Scope& scope, std::string_view key, Slot slot, const Value& value) const {
  return set_in_scope(*scope.added, slot, (*this)[*scope.added].with_field(Value::string(key), value));
}

bool Agent::set_unscoped(std::string_view key, Slot slot, Value value) const {
  if (value.is_list() && run_.world.library->game)
    value = as_declared(*run_.world.library, key, std::move(value));
  if (value.is_boxed() && !fits(value)) return false;
  if (const Group* own = is_group_key(key) ? group() : nullptr) {
    if (!pay_for_mail(key, value)) return false;
    run_.mail.group_writes.push_back({id(), own->name, std::string(key), std::move(value)});
    return true;
  }
  // Writing the same again is how an agent waits, and is free.
  if (is_costly(value) && (is_looping() || value != get_unscoped(key, slot)) && !spend(price::of(value)))
    return false;
  const Variables::Outcome outcome =
      write_variable(run_.chunk, row_, slot, key, value, run_.limits, run_.room());
  run_.check_growth();
  if (outcome == Variables::Outcome::kChanged && run_.program.watches(slot)) stay_awake();
  if (Variables::refused(outcome)) report(ErrorCode::kLimit, blackboard_refusal(outcome, key, run_.limits));
  return !Variables::refused(outcome);
}

bool Agent::append(const Variable& variable, const Value& item) const {
  if (append_in_place(variable, item)) return true;
  Value longer = get(variable);
  longer.append(item);
  return set(variable, longer);
}

// False, with nothing changed or reported, unless the list is the agent's own and stays within every limit.
bool Agent::append_in_place(const Variable& variable, const Value& item) const {
  const Value& list = get(variable);
  if (list.as_list().empty()) return false;  // It may stand for an empty map, which set() knows.
  const Chunk& chunk = run_.chunk;
  const bool in_blackboard = &list == &chunk.vars[variable.slot][row_];
  const auto holds_it = [&](std::uint32_t cell) { return &list == &chunk.cells[cell][row_]; };
  if (!in_blackboard &&
      std::none_of(chunk.cells.allocated().begin(), chunk.cells.allocated().end(), holds_it))
    return false;
  std::uint32_t* const counted = in_blackboard ? run_.chunk.variable_bytes() + row_ : nullptr;
  const std::uint64_t more = sizeof item + item.bytes();
  const std::uint64_t held = counted ? *counted : list.bytes();
  if (item.depth() >= run_.limits.value_depth || held + more > run_.limits.blackboard_bytes ||
      !run_.replace_bytes(0, sizeof item + item.footprint())) {
    return false;
  }
  if (counted) *counted += more;
  const_cast<Value&>(list).append(item);
  if (run_.program.watches(variable.slot)) stay_awake();
  return true;
}

}  // namespace brainyard
