// Event, WaitForEvent and SendEvent: taking events from the queue, and sending them.
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

// Most rows have it unset already, so only the others are visited.
void unset(const Variable& variable, const Node& node, std::span<const Row> rows, ChunkRun& run) {
  std::array<Row, kChunkRows> holders;
  if (variable.place == Variable::Place::kAgent) {
    const Value* column = run.chunk.vars[variable.slot];
    std::size_t count = 0;
    for (const Row row : rows) {
      holders[count] = row;
      count += !column[row].is_null();
    }
    rows = {holders.data(), count};
  }
  for (const Row row : rows) Agent(run, node, row).set(variable, Value::null());
}

class Event : public Steps<Event> {
 public:
  explicit Event(NodeBuilder& builder)
      : name_(lasting(builder.arg("name"))),  // So that the game's events share their name.
        within_(builder, "within"),
        takes_all_(builder.arg("all").is_true()) {
    traits = {.repeatable = true, .writes_outputs = true};
    if (const std::string_view key = builder.arg("variable").as_string(); !key.empty())
      variable_ = builder.variable(key);
  }

  // Most agents have no event at all. They are sorted out first, without a branch.
  void run(const Point& point, std::span<const Row> rows, ChunkRun& run) const override {
    if (!within_.is_constant() || variable_) return Steps::run(point, rows, run);
    const Node& node = *point.node;
    Row* const with_events = run.workspace.spare_rows.data();
    Row* const without = run.queues.tail(node.on_failure);
    for (const Row row : run.chunk.has_extras() ? rows : std::span<const Row>()) {
      if (const AgentExtras* extras = run.chunk.find_extras(row)) __builtin_prefetch(&extras->events);
    }
    std::size_t count = 0;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      with_events[count] = without[at - count] = rows[at];
      count += !run.chunk.events(rows[at]).empty();
    }
    run.queues.advance(node.on_failure, rows.size() - count);
    for (const Variable& output : node.outputs) unset(output, node, {without, rows.size() - count}, run);
    for (const Row row : std::span(with_events, run.chunk.has_extras() ? count : 0))
      __builtin_prefetch(run.chunk.events(row).data());
    if (within_.given() || takes_all_) return Steps::run(point, {with_events, count}, run);
    for_each_agent_until_paused(point, {with_events, count}, run, [this](Agent agent) {
      QueuedEvent& oldest = agent.events().front();
      QueuedEvent* const event =
          oldest.name.bits() == name_.bits() ? &oldest : agent.find_event(name_.as_string());
      return event ? agent.end_with(*event) : agent.give_up();
    });
  }

  Next enter(Agent agent) const {
    const std::optional<Micros> within = within_.span(agent);
    if (!within) return agent.give_up();
    std::optional<Value> data;
    while (QueuedEvent* event = data && !takes_all_ ? nullptr : agent.find_event(name_.as_string())) {
      const bool stale = within_.given() && agent.now() - event->time > *within;
      Value taken = agent.consume(*event);
      if (!stale && !data) data = std::move(taken);
    }
    if (variable_ && (!data || takes_all_) && agent.get(*variable_).is_true()) {
      if (!data) data = agent.get(*variable_);
      if (!agent.set(*variable_, Value())) return agent.give_up();
    }
    return agent.end(data.has_value(), data ? *data : Value::null());
  }

 private:
  Value name_;
  NumberArg within_;
  bool takes_all_;
  std::optional<Variable> variable_;
};

class WaitForEvent : public Steps<WaitForEvent> {
 public:
  explicit WaitForEvent(NodeBuilder& builder)
      : name_(builder.arg("event").as_string()),
        entered_(builder.word("entered", Unit::kTick)),
        takes_at_once_(builder.rules() >= 2) {
    traits.writes_outputs = true;
  }

  Next enter(Agent agent) const {
    agent[entered_] = agent.tick();
    return takes_at_once_ ? take_after(agent, agent.tick() - 1) : agent.waiting();
  }
  Next resume(Agent agent) const { return take_after(agent, agent[entered_]); }

 private:
  Next take_after(Agent agent, std::int64_t tick) const {
    QueuedEvent* event = agent.find_event(name_, tick);
    return event ? agent.end_with(*event) : agent.waiting();
  }

  std::string name_;
  WordCell entered_;
  bool takes_at_once_;
};

class SendEvent : public Steps<SendEvent> {
 public:
  explicit SendEvent(NodeBuilder& builder) : name_(builder.arg("name")) {
    const std::string_view to = builder.arg("to").as_string();
    to_ = to == "world"   ? EventInput::To::kWorld
          : to == "group" ? EventInput::To::kGroup
                          : EventInput::To::kAgent;
    const std::vector<Variable>& inputs = builder.node().inputs;
    addressed_ = to_ == EventInput::To::kAgent && !inputs.empty() && inputs.front().used();
  }

  Next enter(Agent agent) const {
    const std::optional<AgentId> receiver = addressed_ ? agent.input(0).to_unsigned() : agent.id();
    if (!receiver)
      return agent.fault("its first input is " + std::string(describe_type(agent.input(0))) +
                         ", which is no agent's id");
    return agent.end(agent.send_event(to_, *receiver, name_, agent.input(1)));
  }

 private:
  Value name_;
  EventInput::To to_;
  bool addressed_;
};

}  // namespace

void add_event_nodes(std::vector<NodeKind>& kinds) {
  declare<Event>(kinds, Category::kCondition, "Event",
                 "Takes the oldest queued event of a name and outputs its data. Fails if there is none.")
      .arg("name", ArgType::kString, "The event's name.")
      .required()
      .names(Named::kEvent)
      .arg("within", ArgType::kFloat, "Drop such events that are older than this many seconds.")
      .arg("all", ArgType::kBool, "Take every event of the name.")
      .arg("variable", ArgType::kString,
           "A variable that counts as such an event while it is true. Taking it unsets it.")
      .output({"data?"}, {Holds::kEventData});
  declare<WaitForEvent>(kinds, Category::kAction, "WaitForEvent",
                        "Runs until an event of that name arrives, then takes it and succeeds. One that came "
                        "since the agent's previous tick is taken at once; older ones stay in the queue.")
      .arg("event", ArgType::kString, "The event's name.")
      .required()
      .names(Named::kEvent)
      .output({"data?"}, {Holds::kEventData})
      .outcomes(outcomes::succeeds_later)
      .role(Role::kWaitForEvent);
  declare<SendEvent>(kinds, Category::kAction, "SendEvent",
                     "Sends an event, which arrives on the next tick, and succeeds.")
      .arg("name", ArgType::kString, "The event's name.")
      .required()
      .names(Named::kSentEvent)
      .arg("to", ArgType::kString,
           "The agent in the first input (with none named, the sender), or all of the sender's group or "
           "world.")
      .options({"agent", "group", "world"})
      .fallback(Value::string("agent"))
      .input({"agent?", "data?"}, {Holds::kNumber});
}

}  // namespace brainyard
