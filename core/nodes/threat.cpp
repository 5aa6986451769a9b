// AddThreat, ScaleThreat, DropThreat, Taunt and ChooseVictim. A threat table is a plain variable: a map from
// ids to numbers.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/game/game_file.hpp"
#include "core/nodes/forgetting.hpp"
#include "core/value/point.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

// These two are empty after a fault, which has been reported. An unset table is an empty one.
std::optional<Value> threat_table(const Agent& agent) {
  const Value& table = agent.input(0);
  const auto is_entry = [](const MapEntry& entry) {
    return entry.key.to_unsigned() && std::isfinite(entry.value.to_double());
  };
  agent.charge_if_looping(table.as_map().size());
  if (table.is_null() || table == Value::list({})) return Value::map({});
  if (table.is_map() && std::all_of(table.as_map().begin(), table.as_map().end(), is_entry)) return table;
  agent.report(ErrorCode::kScriptError, "its input must be a threat table: a map from ids to numbers");
  return std::nullopt;
}

std::optional<Value> threat_id(const Agent& agent, const Expression& who) {
  std::optional<Value> id = agent.evaluate(who);
  if (!id || id->to_unsigned()) return id;
  agent.report(ErrorCode::kScriptError, fmt::format("'who' must be an id, but is {}", describe_type(*id)));
  return std::nullopt;
}

double threat_of(const Value& table, const Value& id) {
  return table.field(id).is_null() ? 0 : table.field(id).to_double();
}

// Threat is never negative, and stays finite so that the table can be sent.
Value as_threat(double number) { return Value::number(number > 0 ? std::min(number, 1e300) : 0); }

Next store_threat(const Agent& agent, const Value& table) {
  return agent.end(agent.set(agent.node().inputs.front(), table));
}

// How far the agent is from an entity, by the key that the game file's `space` names, or else `pos`.
class Distances {
 public:
  explicit Distances(NodeBuilder& builder)
      : key(builder.game() && builder.game()->space ? builder.game()->space->position_key : "pos"),
        own_(builder.variable(key)) {
    builder.reads_entities();
  }

  // Infinite if either has no position.
  double to(const Agent& agent, const Value& id) const {
    const std::optional<Position3> here = finite_point(agent.get(own_));
    const std::optional<Position3> there = finite_point(agent.entity(*id.to_unsigned(), key));
    return here && there ? distance_apart(*here, *there) : HUGE_VAL;
  }

  std::string key;

 private:
  Variable own_;
};

// Who has taunted, and until when. All nodes of a tree that name one table share it.
class ThreatTaunt : public SharesMemory {
 public:
  explicit ThreatTaunt(NodeBuilder& builder)
      : by_(builder.shared_word("taunter of " + table_name(builder))),
        until_(builder.shared_word("taunt of " + table_name(builder), Unit::kTime, kNotYet)) {}

  void forget_shared(const Agent& agent) const override { agent[until_] = kNotYet; }

 protected:
  ~ThreatTaunt() = default;

  void start_taunt(const Agent& agent, const Value& id, Micros length) const {
    agent[by_] = static_cast<std::int64_t>(*id.to_unsigned());
    agent[until_] = agent.now() + length;
  }
  Value taunter(const Agent& agent) const {
    return agent.now() < agent[until_] ? Value::unsigned_integer(static_cast<std::uint64_t>(agent[by_]))
                                       : Value();
  }

 private:
  static std::string table_name(const NodeBuilder& builder) {
    return builder.source().input.empty() ? "" : builder.source().input.front();
  }

  WordCell by_;
  WordCell until_;
};

struct AddThreat : Steps<AddThreat> {
  explicit AddThreat(NodeBuilder& builder)
      : who(optional_expression(builder, "who")), amount(builder, "amount") {}

  Next enter(Agent agent) const {
    const std::optional<Value> table = threat_table(agent);
    const std::optional<Value> id = table ? threat_id(agent, *who) : std::nullopt;
    const std::optional<double> more = id ? amount.get(agent) : std::nullopt;
    if (!more) return agent.give_up();
    return store_threat(agent, table->with_field(*id, as_threat(threat_of(*table, *id) + *more)));
  }

  std::optional<Expression> who;
  NumberArg amount;
};

struct ScaleThreat : Steps<ScaleThreat> {
  explicit ScaleThreat(NodeBuilder& builder)
      : who(optional_expression(builder, "who")), factor(builder, "factor") {}

  Next enter(Agent agent) const {
    const std::optional<Value> table = threat_table(agent);
    const std::optional<Value> id = !table ? std::nullopt : who ? threat_id(agent, *who) : Value();
    const std::optional<double> times = id ? factor.get(agent) : std::nullopt;
    if (!times) return agent.give_up();
    std::vector<MapEntry> entries(table->as_map().begin(), table->as_map().end());
    for (MapEntry& entry : entries) {
      if (!who || entry.key == *id) entry.value = as_threat(entry.value.to_double() * *times);
    }
    return store_threat(agent, Value::map(std::move(entries)));
  }

  std::optional<Expression> who;
  NumberArg factor;
};

class DropThreat : public Steps<DropThreat> {
 public:
  explicit DropThreat(NodeBuilder& builder)
      : who_(optional_expression(builder, "who")),
        beyond_(builder, "beyond"),
        distances_(builder),
        needs_(builder.arg("needs").as_string()) {
    if (who_ && (beyond_.given() || !needs_.empty()))
      builder.error("with 'who', it takes no 'beyond' or 'needs'");
    if (needs_.empty()) needs_ = distances_.key;
  }

  Next enter(Agent agent) const {
    const std::optional<Value> table = threat_table(agent);
    const std::optional<Value> id = !table ? std::nullopt : who_ ? threat_id(agent, *who_) : Value();
    const std::optional<double> reach = id ? beyond_.get(agent, HUGE_VAL) : std::nullopt;
    if (!reach) return agent.give_up();
    std::vector<MapEntry> entries(table->as_map().begin(), table->as_map().end());
    const std::size_t dropped = std::erase_if(entries, [&](const MapEntry& entry) {
      return who_ ? entry.key == *id : is_gone(agent, entry.key) || distances_.to(agent, entry.key) > *reach;
    });
    return dropped == 0 ? agent.end(true) : store_threat(agent, Value::map(std::move(entries)));
  }

 private:
  bool is_gone(const Agent& agent, const Value& id) const {
    const Value& fact = agent.entity(*id.to_unsigned(), needs_);
    return !fact.is_true() || fact.to_double() <= 0;
  }

  std::optional<Expression> who_;
  NumberArg beyond_;
  Distances distances_;
  std::string needs_;
};

struct Taunt final : Steps<Taunt>, ThreatTaunt {
  explicit Taunt(NodeBuilder& builder)
      : ThreatTaunt(builder), who(optional_expression(builder, "who")), time(builder, "time") {}

  Next enter(Agent agent) const {
    const std::optional<Value> table = threat_table(agent);
    const std::optional<Value> id = table ? threat_id(agent, *who) : std::nullopt;
    const std::optional<Micros> length = id ? time.span(agent) : std::nullopt;
    if (!length) return agent.give_up();
    double highest = 0;
    for (const MapEntry& entry : table->as_map()) highest = std::max(highest, entry.value.to_double());
    start_taunt(agent, *id, *length);
    return store_threat(agent, table->with_field(*id, as_threat(highest)));
  }

  std::optional<Expression> who;
  NumberArg time;
};

class ChooseVictim final : public Steps<ChooseVictim>, public ThreatTaunt {
 public:
  explicit ChooseVictim(NodeBuilder& builder)
      : ThreatTaunt(builder),
        victim_(builder.variable(builder.source().output.empty() ? "" : builder.source().output.front())),
        melee_(builder, "melee"),
        melee_lead_(builder, "meleeLead"),
        ranged_lead_(builder, "rangedLead"),
        distances_(builder) {
    traits.writes_outputs = true;
  }

  Next enter(Agent agent) const {
    const std::optional<Value> table = threat_table(agent);
    const std::optional<double> melee = table ? melee_.get(agent) : std::nullopt;
    const std::optional<double> melee_lead = melee ? melee_lead_.get(agent) : std::nullopt;
    const std::optional<double> ranged_lead = melee_lead ? ranged_lead_.get(agent) : std::nullopt;
    if (!ranged_lead) return agent.give_up();
    const auto is_listed = [&](const Value& id) { return id.to_unsigned() && !table->field(id).is_null(); };
    if (const Value forced = taunter(agent); is_listed(forced)) return agent.end(true, forced);

    const Value current = is_listed(agent.get(victim_)) ? agent.get(victim_) : Value();
    Value chosen = current;
    // Entries are in order of id, so the lower id wins a tie.
    for (const MapEntry& entry : table->as_map()) {
      const double threat = entry.value.to_double();
      if (!chosen.is_null() && threat <= threat_of(*table, chosen)) continue;
      const double lead = distances_.to(agent, entry.key) <= *melee ? *melee_lead : *ranged_lead;
      if (current.is_null() || threat > threat_of(*table, current) * lead) chosen = entry.key;
    }
    return agent.end(!chosen.is_null(), chosen);
  }

 private:
  Variable victim_;
  NumberArg melee_;
  NumberArg melee_lead_;
  NumberArg ranged_lead_;
  Distances distances_;
};

}  // namespace

void add_threat_nodes(std::vector<NodeKind>& kinds) {
  using enum ArgType;
  declare<AddThreat>(kinds, Category::kAction, "AddThreat",
                     "Adds to an id's threat, which never falls below 0. The table is a map from ids to "
                     "numbers, and may be unset.")
      .arg("who", kExpression, "The id.")
      .required()
      .arg("amount", kFloat, "How much. With 0, it only joins the table.")
      .required()
      .input({"table"}, {Holds::kChangedMap});
  declare<ScaleThreat>(kinds, Category::kAction, "ScaleThreat",
                       "Multiplies threat. Under an Every, it makes threat decay.")
      .arg("factor", kFloat, "0 wipes the threat, but keeps the id in the table.")
      .required()
      .arg("who", kExpression, "The id; everyone, if not given.")
      .input({"table"}, {Holds::kChangedMap});
  declare<DropThreat>(
      kinds, Category::kAction, "DropThreat",
      "Takes one id out of a threat table, or else all who are gone or out of reach. It succeeds.")
      .arg("who", kExpression, "The id.")
      .arg("needs", kString,
           "An entity fact, such as `hp`. One whose fact is unset, false or at most 0 is gone. The position, "
           "if not given.")
      .arg("beyond", kFloat, "The distance past which one is out of reach.")
      .input({"table"}, {Holds::kChangedMap});
  declare<Taunt>(
      kinds, Category::kAction, "Taunt",
      "Raises an id's threat to the highest in the table, and makes ChooseVictim choose that id for a time.")
      .arg("who", kExpression, "The id.")
      .required()
      .arg("time", kFloat, "Seconds.")
      .required()
      .input({"table"}, {Holds::kChangedMap});
  declare<ChooseVictim>(
      kinds, Category::kAction, "ChooseVictim",
      "Outputs whom to attack: a taunter, or else the id with the most threat. The victim that the output "
      "already holds is kept until another passes it by a lead. Fails if the table is empty.")
      .arg("melee", kFloat, "The distance within which `meleeLead` applies.")
      .fallback(Value::number(5))
      .arg("meleeLead", kFloat, "How many times the victim's threat one in melee must pass.")
      .fallback(Value::number(1.1))
      .arg("rangedLead", kFloat, "The same for any other.")
      .fallback(Value::number(1.3))
      .input({"table"}, {Holds::kMap})
      .output({"victim"}, {Holds::kNumber});
}

}  // namespace brainyard
