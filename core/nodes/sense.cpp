// Sense: remembers whom the agent has noticed, and where, and sends it an event when one comes or goes.
#include <set>

#include "core/game/game_file.hpp"
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

class Sense : public Steps<Sense> {
 public:
  explicit Sense(NodeBuilder& builder)
      : notice_(optional_expression(builder, "notice")),
        keep_(optional_expression(builder, "keep")),
        on_notice_(builder.arg("onNotice")),
        on_lose_(builder.arg("onLose")),
        sensed_(builder.variable(builder.source().output.empty() ? "" : builder.source().output.front())),
        position_key_(position_key_of(builder.game())) {
    // A thing that a search found wakes the agent already when it moves.
    const auto is_search = [](const std::optional<Expression>& one) {
      return !one || one->world_reads().only_searches;
    };
    reads_entities_ = !is_search(notice_) || !is_search(keep_);
    if (reads_entities_) builder.reads_entities();
    // Like a loop, it may send many events, so they must be counted.
    traits = {.repeatable = true, .takes_steps = true, .writes_outputs = true};
  }

  Next enter(Agent agent) const {
    Ids noticed, kept;
    if (!read_ids(agent, notice_, noticed) || !read_ids(agent, keep_, kept)) return agent.give_up();
    const Value& before = agent.get(sensed_);
    agent.charge(price::kThing * before.as_map().size());
    Changes changes;
    for (const MapEntry& entry : before.as_map()) {
      const std::optional<std::uint64_t> id = entry.key.to_unsigned();
      if (id && (noticed.erase(*id) != 0 || kept.contains(*id))) {
        changes.sensed.push_back({entry.key, position_or(agent, *id, entry.value)});
      } else if (!announce(agent, on_lose_, entry, changes)) {
        changes.sensed.push_back(entry);
      }
    }
    for (const std::uint64_t id : noticed) {
      const MapEntry entry{Value::unsigned_integer(id), position_or(agent, id, Value::boolean(true))};
      if (announce(agent, on_notice_, entry, changes)) changes.sensed.push_back(entry);
    }
    if (changes.refused) return agent.give_up();
    if (changes.sensed.empty()) return agent.end(false, Value());
    return agent.end(true, Value::map(std::move(changes.sensed)));
  }

 private:
  // A crowd must not overflow the agent's queue of events. The rest come or go in the next ticks.
  static constexpr int kMostEvents = 16;

  using Ids = std::set<std::uint64_t>;
  struct Changes {
    std::vector<MapEntry> sensed;
    int events = 0;
    bool refused = false;  // An event passed a limit, which has been reported.
  };

  // False after a fault, which has been reported.
  static bool read_ids(const Agent& agent, const std::optional<Expression>& from, Ids& ids) {
    const std::optional<Value> list = from ? agent.evaluate(*from) : Value();
    if (!list) return false;
    bool right = list->is_null() || list->is_list();
    agent.charge(price::kThing * list->as_list().size());
    for (const Value& item : list->as_list()) {
      const std::optional<std::uint64_t> id = item.to_unsigned();
      right = right && id;
      if (id) ids.insert(*id);
    }
    if (!right) agent.report(ErrorCode::kScriptError, "'notice' and 'keep' must give lists of ids");
    return right;
  }

  Value position_or(const Agent& agent, std::uint64_t id, const Value& otherwise) const {
    const Value& position =
        reads_entities_ ? agent.entity(id, position_key_) : agent.run().world.entity(id, position_key_);
    return position.is_null() ? otherwise : position;
  }

  // False if the change must wait.
  static bool announce(const Agent& agent, const Value& event, const MapEntry& entry, Changes& changes) {
    if (event.is_null()) return true;
    if (changes.events == kMostEvents || changes.refused) return false;
    ++changes.events;
    Value data = Value::map({{Value::string("id"), entry.key}});
    if (entry.value.is_list() || entry.value.is_map())
      data = data.with_field(Value::string("pos"), entry.value);
    changes.refused = !agent.send_event(EventInput::To::kAgent, agent.id(), event, data);
    return true;
  }

  std::optional<Expression> notice_;
  std::optional<Expression> keep_;
  Value on_notice_;
  Value on_lose_;
  Variable sensed_;
  std::string position_key_;
  bool reads_entities_ = false;
};

}  // namespace

void add_sense_nodes(std::vector<NodeKind>& kinds) {
  using enum ArgType;
  declare<Sense>(kinds, Category::kAction, "Sense",
                 "Keeps a map from the ids that the agent senses to their positions. Fails, and unsets the "
                 "map, if there are none. Its events arrive on the next tick, with the data `id` and `pos`.")
      .arg("notice", kExpression, "The ids that it notices, such as `near(10)`.")
      .required()
      .arg("keep", kExpression,
           "More ids that it does not lose once it has noticed them, such as `near(15)`.")
      .arg("onNotice", kString, "An event for each id that it notices.")
      .names(Named::kSentEvent)
      .arg("onLose", kString, "An event for each id that it loses. `pos` is where that was last sensed.")
      .names(Named::kSentEvent)
      .output({"sensed"});
}

}  // namespace brainyard
