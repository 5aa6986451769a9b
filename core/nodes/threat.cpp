// AddThreat, ScaleThreat, DropThreat, Taunt and ChooseVictim. A threat table is a plain variable: a map from
// ids to numbers.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/engine/search.hpp"
#include "core/game/game_file.hpp"
#include "core/nodes/forgetting.hpp"
#include "core/value/point.hpp"
#include "core/value/prefetch.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

// Ids are mostly large, and Value::to_unsigned() is too long to be inlined.
[[gnu::always_inline]] inline std::uint64_t id_of(const MapEntry& entry) {
  return entry.key.is_big_int() ? *entry.key.view_words() : static_cast<std::int64_t>(entry.key.as_number());
}

// These two are empty after a fault, which has been reported. An unset table is an empty one. It lasts until
// the agent's next write.
const Value* threat_table(const Agent& agent) {
  const Value& table = agent.input(0);
  // Negative keys come first, and strings last.
  const std::span<const MapEntry> entries = table.as_map();
  const bool has_ids =
      entries.empty() || (entries.front().key.to_unsigned() && !entries.back().key.is_string());
  const auto has_number = [](const MapEntry& entry) { return std::isfinite(entry.value.to_double()); };
  agent.charge_if_looping(table.as_map().size());
  if (table.is_map() && has_ids && std::ranges::all_of(entries, has_number)) return &table;
  if (table.is_null() || (table.is_list() && table.as_list().empty())) return &Value::null();
  agent.report(ErrorCode::kScriptError, "its input must be a threat table: a map from ids to numbers");
  return nullptr;
}

std::optional<Value> threat_id(const Agent& agent, const Expression& who) {
  std::optional<Value> id = agent.evaluate(who);
  if (!id || id->to_unsigned()) return id;
  agent.report(ErrorCode::kScriptError, fmt::format("'who' must be an id, but is {}", describe_type(*id)));
  return std::nullopt;
}

// Null if the id is not in the table.
const MapEntry* entry_of(const Value& table, std::optional<std::uint64_t> id) {
  const std::span<const MapEntry> entries = table.as_map();
  const auto found =
      id ? std::ranges::lower_bound(entries, *id, {}, [](const MapEntry& entry) { return id_of(entry); })
         : entries.end();
  return found != entries.end() && id_of(*found) == id ? &*found : nullptr;
}

// Threat is never negative, and stays finite so that the table can be sent.
Value as_threat(double number) { return Value::number(number > 0 ? std::min(number, 1e300) : 0); }

Next store_threat(const Agent& agent, const Value& table) {
  return agent.end(agent.set(agent.node().inputs.front(), table));
}

// Asking for a whole queue's tables lets the cache misses overlap.
template <class Self>
struct ThreatSteps : Steps<Self> {
  void run(const Point& point, std::span<const Row> rows, ChunkRun& run) const override {
    for (const Row row : rows) prefetch_contents(brainyard::Agent(run, *point.node, row).input(0));
    Steps<Self>::run(point, rows, run);
  }
};

// How far the agent is from an entity, by the key that the game file's `space` names, or else `pos`.
class Distances {
 public:
  explicit Distances(NodeBuilder& builder)
      : key(builder.game() && builder.game()->space ? builder.game()->space->position_key : "pos"),
        own_(builder.variable(key)) {
    builder.reads_entities();
  }

  // Infinite if either has no position.
  double to(const Agent& agent, std::uint64_t id) const {
    const std::optional<Position3> here = position_of(agent, agent.get(own_));
    const std::optional<Position3> there = finite_point(agent.entity(id, key, slot()));
    return here && there ? distance_apart(*here, *there) : HUGE_VAL;
  }

  Slot slot() const { return own_.slot; }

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
  std::optional<std::uint64_t> taunter(const Agent& agent) const {
    return agent.now() < agent[until_] ? std::optional(static_cast<std::uint64_t>(agent[by_])) : std::nullopt;
  }

 private:
  static std::string table_name(const NodeBuilder& builder) {
    return builder.source().input.empty() ? "" : builder.source().input.front();
  }

  WordCell by_;
  WordCell until_;
};

struct AddThreat : ThreatSteps<AddThreat> {
  explicit AddThreat(NodeBuilder& builder)
      : who(optional_expression(builder, "who")), amount(builder, "amount") {}

  Next enter(Agent agent) const {
    const Value* const table = threat_table(agent);
    const std::optional<Value> id = table ? threat_id(agent, *who) : std::nullopt;
    const std::optional<double> more = id ? amount.get(agent) : std::nullopt;
    if (!more) return agent.give_up();
    const MapEntry* const known = entry_of(*table, id->to_unsigned());
    const Value threat = as_threat((known ? known->value.to_double() : 0) + *more);
    return store_threat(agent, table->with_field(known ? known->key : *id, threat));
  }

  std::optional<Expression> who;
  NumberArg amount;
};

struct ScaleThreat : Steps<ScaleThreat> {
  explicit ScaleThreat(NodeBuilder& builder)
      : who(optional_expression(builder, "who")), factor(builder, "factor") {}

  Next enter(Agent agent) const {
    const Value* const table = threat_table(agent);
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

class DropThreat : public ThreatSteps<DropThreat> {
 public:
  explicit DropThreat(NodeBuilder& builder)
      : who_(optional_expression(builder, "who")),
        beyond_(builder, "beyond"),
        distances_(builder),
        needs_(builder.arg("needs").as_string()) {
    if (who_ && (beyond_.given() || !needs_.empty()))
      builder.error("with 'who', it takes no 'beyond' or 'needs'");
    if (needs_.empty()) needs_ = distances_.key;
    if (needs_ == distances_.key) needs_slot_ = distances_.slot();
  }

  Next enter(Agent agent) const {
    const Value* const table = threat_table(agent);
    const std::optional<Value> id = !table ? std::nullopt : who_ ? threat_id(agent, *who_) : Value();
    const std::optional<double> reach = id ? beyond_.get(agent, HUGE_VAL) : std::nullopt;
    if (!reach) return agent.give_up();
    const auto must_go = [&](const MapEntry& entry) {
      if (who_) return entry.key == *id;
      return is_gone(agent, id_of(entry)) || (beyond_.given() && distances_.to(agent, id_of(entry)) > *reach);
    };
    if (std::ranges::none_of(table->as_map(), must_go)) return agent.end(true);
    std::vector<MapEntry> entries(table->as_map().begin(), table->as_map().end());
    std::erase_if(entries, must_go);
    return store_threat(agent, Value::map(std::move(entries)));
  }

 private:
  bool is_gone(const Agent& agent, std::uint64_t id) const {
    const Value& fact = agent.entity(id, needs_, needs_slot_);
    return !fact.is_true() || fact.to_double() <= 0;
  }

  std::optional<Expression> who_;
  NumberArg beyond_;
  Distances distances_;
  std::string needs_;
  Slot needs_slot_ = kNoSlot;
};

struct Taunt final : Steps<Taunt>, ThreatTaunt {
  explicit Taunt(NodeBuilder& builder)
      : ThreatTaunt(builder), who(optional_expression(builder, "who")), time(builder, "time") {}

  Next enter(Agent agent) const {
    const Value* const table = threat_table(agent);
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
    const Value* const table = threat_table(agent);
    const std::optional<double> melee = table ? melee_.get(agent) : std::nullopt;
    const std::optional<double> melee_lead = melee ? melee_lead_.get(agent) : std::nullopt;
    const std::optional<double> ranged_lead = melee_lead ? ranged_lead_.get(agent) : std::nullopt;
    if (!ranged_lead) return agent.give_up();
    if (const MapEntry* forced = entry_of(*table, taunter(agent))) return agent.end(true, Value(forced->key));

    const MapEntry* const current = entry_of(*table, agent.get(victim_).to_unsigned());
    const double to_pass = current ? current->value.to_double() : 0;
    const auto has_the_lead = [&](const MapEntry& entry) {
      const bool in_melee = entry.value.to_double() > to_pass * *melee_lead;
      const bool at_range = entry.value.to_double() > to_pass * *ranged_lead;
      return in_melee == at_range || distances_.to(agent, id_of(entry)) <= *melee ? in_melee : at_range;
    };
    const MapEntry* chosen = current;
    // Entries are in order of id, so the lower id wins a tie.
    for (const MapEntry& entry : table->as_map()) {
      if (chosen && entry.value.to_double() <= chosen->value.to_double()) continue;
      if (!current || has_the_lead(entry)) chosen = &entry;
    }
    if (current && chosen == current && is_own_victim(agent)) return agent.end(true);
    return agent.end(chosen != nullptr, chosen ? Value(chosen->key) : Value());
  }

 private:
  // Then it need not be written again.
  bool is_own_victim(const Agent& agent) const {
    return victim_.place == Variable::Place::kAgent &&
           !agent.run().chunk.vars[victim_.slot][agent.row()].is_null();
  }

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
