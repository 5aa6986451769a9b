// Nodes for lists and maps. Given anything else, they fail. Values never alias, so those that change one
// write the result back to their input's variable.
#include <algorithm>
#include <array>

#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

constexpr Behavior::Traits kLooksUp{.repeatable = true, .writes_outputs = true};

Value joined(std::span<const Value> first, std::span<const Value> second) {
  std::vector<Value> items;
  items.reserve(first.size() + second.size());
  items.insert(items.end(), first.begin(), first.end());
  items.insert(items.end(), second.begin(), second.end());
  return Value::list(std::move(items));
}

const Value& item_at(const Value& list, double index) {
  const std::span<const Value> items = list.as_list();
  if (!(index >= 0 && index < static_cast<double>(items.size()))) return Value::null();
  const auto whole = static_cast<std::size_t>(index);
  return static_cast<double>(whole) == index ? items[whole] : Value::null();
}

// ForEach and Filter. The list is read again when the loop goes on in a later tick.
class EachItem : public Steps<EachItem> {
 public:
  EachItem(NodeBuilder& builder, bool filters)
      : list_(builder.value("list")),
        index_(builder.word("index")),
        read_tick_(builder.word("read", Unit::kTick)) {
    traits = {.takes_steps = true, .writes_outputs = true};
    if (filters) kept_ = builder.value("kept");
  }

  Next enter(Agent agent) const {
    if (!read(agent)) return agent.give_up();
    agent[index_] = 0;
    return visit(agent);
  }

  Next child_ended(Agent agent, std::size_t, bool succeeded) const {
    if (!kept_ && !succeeded) return agent.give_up();
    if (kept_ && succeeded && !keep(agent, item_at(agent[list_], static_cast<double>(agent[index_]))))
      return agent.give_up();
    if (agent[read_tick_] != agent.tick() && !read(agent)) return agent.give_up();
    agent[index_] += agent[index_] != INT64_MAX;
    return visit(agent);
  }

 private:
  // What Filter has kept so far is a list of pieces, each at least as long as the next, so that
  // keeping n items copies n log n of them and not n squared.
  bool keep(Agent agent, const Value& item) const {
    std::vector<Value> pieces(agent[*kept_].as_list().begin(), agent[*kept_].as_list().end());
    Value last = Value::list({item});
    for (; !pieces.empty() && pieces.back().as_list().size() <= last.as_list().size(); pieces.pop_back()) {
      last = joined(pieces.back().as_list(), last.as_list());
    }
    pieces.push_back(std::move(last));
    return agent.store(*kept_, Value::list(std::move(pieces)));
  }

  bool read(Agent agent) const {
    agent[read_tick_] = agent.tick();
    const Value& list = agent.input(0);
    return (kept_ ? !list.as_list().empty() : list.is_list()) && agent.store(list_, list);
  }

  Next visit(Agent agent) const {
    const auto index = static_cast<std::size_t>(agent[index_]);
    if (index >= agent[list_].as_list().size()) return finish(agent);
    if (!agent.take_step()) return agent.halt();
    const std::vector<Variable>& outputs = agent.node().outputs;
    if (!outputs.empty() && !agent.set(outputs[0], agent[list_].as_list()[index])) return agent.give_up();
    if (!kept_ && outputs.size() > 1 && !agent.set(outputs[1], Value::integer(agent[index_])))
      return agent.give_up();
    return agent.enter_child(0);
  }

  Next finish(Agent agent) const {
    if (!kept_) return agent.end(true, std::span<const Value>());
    std::vector<Value> items;
    for (const Value& piece : agent[*kept_].as_list())
      items.insert(items.end(), piece.as_list().begin(), piece.as_list().end());
    return agent.end(true, std::array{Value(), Value::list(std::move(items))});
  }

  ValueCell list_;
  WordCell index_;
  WordCell read_tick_;
  std::optional<ValueCell> kept_;
};

struct Index : Steps<Index> {
  explicit Index(NodeBuilder& builder) : index(builder, "index", 1) { traits = kLooksUp; }
  Next enter(Agent agent) const {
    const std::optional<double> at = agent.input(0).is_list() ? index.get(agent) : std::nullopt;
    const Value item = at ? item_at(agent.input(0), *at) : Value();
    return agent.end(!item.is_null(), item);
  }

  NumberArg index;
};

struct RandomIndex : Steps<RandomIndex> {
  explicit RandomIndex(NodeBuilder&) { traits.writes_outputs = true; }
  Next enter(Agent agent) const {
    const std::span<const Value> items = agent.input(0).as_list();
    if (items.empty()) return agent.give_up();
    const auto index = static_cast<std::size_t>(agent.random() * static_cast<double>(items.size()));
    if (items[index].is_null()) return agent.give_up();
    return agent.end(true, std::array{items[index], Value::unsigned_integer(index)});
  }
};

struct Includes : Steps<Includes> {
  explicit Includes(NodeBuilder&) { traits.repeatable = true; }
  Next enter(Agent agent) const {
    const std::span<const Value> items = agent.input(0).as_list();
    const Value& wanted = agent.input(1);
    agent.charge_if_looping(items.size());
    return agent.end(!wanted.is_null() && std::find(items.begin(), items.end(), wanted) != items.end());
  }
};

struct Push : Steps<Push> {
  explicit Push(NodeBuilder&) {}
  Next enter(Agent agent) const {
    const Value& list = agent.input(0);
    if (!list.is_list() || agent.input(1).is_null()) return agent.end(list.is_list());
    return agent.end(agent.append(agent.node().inputs[0], agent.input(1)));
  }
};

struct Concat : Steps<Concat> {
  explicit Concat(NodeBuilder&) { traits.writes_outputs = true; }
  Next enter(Agent agent) const {
    if (!agent.input(0).is_list() || !agent.input(1).is_list()) return agent.give_up();
    agent.charge_if_looping(price::of(agent.input(0)) + price::of(agent.input(1)));
    return agent.end(true, joined(agent.input(0).as_list(), agent.input(1).as_list()));
  }
};

struct GetField : Steps<GetField> {
  explicit GetField(NodeBuilder& builder) : field(builder.arg("field")) { traits = kLooksUp; }
  Next enter(Agent agent) const {
    const Value value = agent.input(0).field(input_or(agent, 1, field));
    return agent.end(!value.is_null(), value);
  }

  Value field;
};

struct SetField : Steps<SetField> {
  explicit SetField(NodeBuilder& builder) : field(builder.arg("field")), value(builder.arg("value")) {}
  Next enter(Agent agent) const {
    const Value& map = agent.input(0);
    const Value& key = input_or(agent, 1, field);
    // Lua cannot tell an empty map from an empty list.
    const bool is_map = map.is_map() || (map.is_list() && map.as_list().empty());
    return agent.end(is_map && key.is_key() &&
                     agent.set(agent.node().inputs[0], map.with_field(key, input_or(agent, 2, value))));
  }

  Value field;
  Value value;
};

}  // namespace

void add_collection_nodes(std::vector<NodeKind>& kinds) {
  using enum Category;
  declare<EachItem>(
      kinds, kDecorator, "ForEach",
      "Runs its child for each item of a list, within the tick, and fails at the first failure. The "
      "outputs hold the item and its index, from 0, until it ends.",
      false)
      .input({"list"}, {Holds::kList})
      .output({"item", "index?"}, {Holds::kItem, Holds::kNumber});
  declare<EachItem>(kinds, kDecorator, "Filter",
                    "Outputs the items of a list for which its child succeeds. Fails on an empty list.", true)
      .input({"list"}, {Holds::kList})
      .output({"item", "kept"}, {Holds::kItem, Holds::kSomeItems});
  declare<Index>(kinds, kAction, "Index", "Outputs one item of a list. Fails if there is none there.")
      .arg("index", ArgType::kInt, "From 0.")
      .required()
      .or_input(1)
      .input({"list", "index?"}, {Holds::kList, Holds::kNumber})
      .output({"item"}, {Holds::kItem});
  declare<RandomIndex>(kinds, kAction, "RandomIndex",
                       "Outputs a random item of a list. Fails on an empty one.")
      .input({"list"}, {Holds::kList})
      .output({"item", "index?"}, {Holds::kItem, Holds::kNumber});
  declare<Includes>(kinds, kCondition, "Includes", "Succeeds if a list holds an equal value.")
      .input({"list", "item"}, {Holds::kList});
  declare<Push>(kinds, kAction, "Push",
                "Adds an item to the end of the list in a variable. Fails if that holds no list.")
      .input({"list", "item"}, {Holds::kChangedList});
  declare<Concat>(kinds, kAction, "Concat", "Outputs one list followed by another.")
      .input({"first", "second"}, {Holds::kList, Holds::kList})
      .output({"list"}, {Holds::kList});
  declare<GetField>(kinds, kAction, "GetField", "Outputs one field of a map. Fails if it is unset.")
      .arg("field", ArgType::kString, "The key.")
      .required()
      .or_input(1)
      .input({"map", "field?"}, {Holds::kMap})
      .output({"value"}, {Holds::kField});
  declare<SetField>(kinds, kAction, "SetField",
                    "Sets one field of the map in a variable; with no value, removes it.")
      .arg("field", ArgType::kString, "The key.")
      .required()
      .or_input(1)
      .arg("value", ArgType::kJson, "The value.")
      .or_input(2)
      .input({"map", "field?", "value?"}, {Holds::kChangedMap});
}

}  // namespace brainyard
