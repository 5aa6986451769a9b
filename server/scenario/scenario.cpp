#include "server/scenario/scenario.hpp"

#include <fmt/core.h>

#include "core/load/fields.hpp"
#include "core/load/strict_fields.hpp"
#include "core/value/text.hpp"
#include "proto/codec.hpp"
#include "server/scenario/expectations.hpp"

namespace brainyard::scenario {
namespace {

using FieldNames = std::vector<std::string_view>;

// These are a tick's own fields, which the protocol's decoder reads.
const FieldNames kChangeFields = {"despawn",  "spawn", "control", "shared", "forget",
                                  "entities", "set",   "columns", "events"};
const FieldNames kStepFields = {
    "note",        "agent",        "ticks",       "seconds",       "results",      "answer",       "expect",
    "expect_some", "expect_never", "expect_vars", "expect_errors", "expect_state", "expect_counts"};
// A file's scenarios inherit these from it.
const FieldNames kSetupFields = {"$schema", "desc",   "tree",   "vars",  "agents",     "seed",
                                 "dt",      "answer", "ignore", "seeds", "reply_delay"};

FieldNames joined_fields(FieldNames first, const FieldNames& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Value with_member(const Value& map, std::string_view key, const Value& value) {
  return map.with_field(Value::string(key), value);
}

class ScenarioReader : StrictFields {
 public:
  ScenarioReader(const std::string& file, std::string_view bytes, const std::string& tree,
                 const Limits& limits, const std::function<void()>& now_and_then)
      : StrictFields(file, bytes),
        tree_(tree),
        now_and_then_(now_and_then),
        wire_limits_{.value_depth = limits.value_depth} {}

  std::vector<Scenario> read() {
    const Json& file = root();
    if (file["scenarios"].is_null()) return {scenario(Json::object(), file)};
    allow_only(file, "a file of scenarios", joined_fields(kSetupFields, {"scenarios"}));
    std::vector<Scenario> scenarios;
    for (const Json& one : list(file["scenarios"])) {
      scenarios.push_back(scenario(file, one));
      if (scenarios.back().name.empty()) scenarios.back().name = fmt::format("scenario {}", scenarios.size());
    }
    if (scenarios.empty()) refuse(file["scenarios"], "'scenarios' is empty");
    return scenarios;
  }

 private:
  Value map(const Json& json) const { return members(json).empty() ? Value() : json.to_value(); }

  std::uint64_t whole_number(const Json& json, std::uint64_t fallback) const {
    return whole(json, 0, UINT64_MAX, fallback);
  }

  Micros seconds(const Json& json, Micros fallback) const {
    const std::optional<Micros> span =
        json.is_null() ? fallback
                       : micros_from_seconds(loose_number(json.scalar).value_or(Value()).as_number());
    if (!span || *span < 0) refuse_value(json, "a number of seconds, from 0");
    return *span;
  }

  Scenario scenario(const Json& file, const Json& own) {
    allow_only(own, "a scenario", joined_fields(kSetupFields, {"name", "steps", "scenarios"}));
    if (!own["scenarios"].is_null()) refuse(own["scenarios"], "a scenario cannot hold others");
    const auto setting = [&](std::string_view name) -> const Json& {
      return own[name].is_null() ? file[name] : own[name];
    };
    Scenario scenario{text(own["name"]), whole_number(setting("seed"), 0)};
    scenario.tick_length = seconds(setting("dt"), scenario.tick_length);
    if (scenario.tick_length == 0) refuse_value(setting("dt"), "more than 0 seconds");
    scenario.seeds = whole(setting("seeds"), 1, kMostSeeds, 1);
    scenario.reply_delay = seconds(setting("reply_delay"), 0);
    Value vars;
    for (const Json* level : {&file, &own}) {
      add_answers((*level)["answer"], scenario.answers);
      for (const Json& action : list((*level)["ignore"])) scenario.ignored.push_back(text(action));
      for (const Json& one : members((*level)["vars"])) vars = vars.with_field(one.key, one.to_value());
    }
    std::vector<Value> spawns = cast(setting("agents"), setting("tree"), vars, own);
    Micros time_left = kLatestTime;
    for (const Json& json : list(own["steps"])) {
      scenario.steps.push_back(step(json, scenario.tick_length, std::exchange(spawns, {})));
      const auto ticks = static_cast<Micros>(scenario.steps.back().ticks);
      if (time_left / scenario.tick_length < ticks)
        refuse(json, "this step ends beyond the latest game time");
      time_left -= ticks * scenario.tick_length;
    }
    if (scenario.steps.empty()) refuse(own, "a scenario needs 'steps', a list with at least one step");
    return scenario;
  }

  std::vector<Value> cast(const Json& agents, const Json& tree, const Value& vars, const Json& scenario) {
    tree_in_use_ = Value::string(tree.is_null() ? tree_ : text(tree));
    const Json alone = Json::from_value(parse_json_value(R"({"agent": 1})"), scenario.line, scenario.column);
    std::vector<Value> spawns;
    for (const Json& agent : list(agents.is_null() ? alone : agents)) {
      Value own_vars = vars;
      for (const Json& one : members(agent["vars"])) own_vars = own_vars.with_field(one.key, one.to_value());
      spawns.push_back(with_member(spawn(agent), "vars", own_vars));
      const TickInput decoded = decode(agent, with_member({}, "spawn", Value::list({spawns.back()})));
      if (spawns.size() == 1) first_agent_ = decoded.spawn.front().agent;
    }
    return spawns;
  }

  Value spawn(const Json& agent) const {
    const bool has_brain = !agent["tree"].is_null() || !agent["brain"].is_null();
    return has_brain ? map(agent) : with_member(map(agent), "tree", tree_in_use_);
  }

  TickInput decode(const Json& place, Value fields) const {
    if (now_and_then_) now_and_then_();
    const Value envelope = parse_json_value(R"({"op": "tick", "world": "test", "tick": 1, "time": 0})");
    for (const MapEntry& entry : envelope.as_map()) fields = fields.with_field(entry.key, entry.value);
    Request request;
    if (const auto refusal = decode_request(Encoding::kJson, to_json(fields), wire_limits_, request)) {
      refuse(place, refusal->message);
    }
    return std::move(request.changes);
  }

  // Turns a scenario's short forms into the protocol's.
  Value wire_form(std::string_view field, const Json& json, AgentId agent) const {
    const Value for_agent = with_member({}, "agent", Value::unsigned_integer(agent));
    if (field == "shared") return json.to_value();
    if (field == "set" && json.is_object())
      return Value::list({with_member(for_agent, "vars", json.to_value())});
    std::vector<Value> items;
    if (field == "entities" && json.is_object()) {
      for (const Json& entity : json.items) items.push_back(entity_block(entity));
      return Value::list(std::move(items));
    }
    for (const Json& item : list(json)) {
      if (field == "spawn") {
        items.push_back(spawn(item));
      } else if (field == "events" && item.scalar.is_string()) {
        items.push_back(with_member(for_agent, "name", item.scalar));
      } else if (field == "control" && item.is_object() && item["agent"].is_null()) {
        items.push_back(with_member(item.to_value(), "agent", Value::unsigned_integer(agent)));
      } else {
        items.push_back(item.to_value());
      }
    }
    return Value::list(std::move(items));
  }

  Value entity_block(const Json& entity) const {
    Value vars = Value::map({});
    for (const Json& fact : members(entity)) vars = vars.with_field(fact.key, Value::list({fact.to_value()}));
    return with_member(with_member({}, "vars", vars), "ids",
                       Value::list({Value::unsigned_integer(id_in_key(*this, entity))}));
  }

  TickInput changes(const Json& step, AgentId agent, std::vector<Value> spawns) const {
    Value fields;
    for (const std::string_view field : kChangeFields) {
      if (step[field].is_null()) continue;
      const Value value = wire_form(field, step[field], agent);
      // Each field is decoded alone first, so that an error has that field's place.
      decode(step[field], with_member({}, field, value));
      fields = with_member(fields, field, value);
    }
    for (const Value& later : fields.field("spawn").as_list()) spawns.push_back(later);
    return decode(step, with_member(fields, "spawn", Value::list(std::move(spawns))));
  }

  Answer answer(const Json& json, bool automatic) const {
    if (json.is_object()) {
      allow_only(json, automatic ? "an answer" : "a result",
                 joined_fields({"status", "values", "set"},
                               automatic ? FieldNames{"after", "args"} : FieldNames{"agent"}));
    }
    const Json& status = json.is_object() ? json["status"] : json;
    const bool never = automatic && status.text() == "never";
    if (!never && !status.is_null() && status.text() != "success" && status.text() != "failure") {
      refuse_value(status, automatic ? R"("success", "failure" or "never")" : R"("success" or "failure")");
    }
    if (!json["values"].is_null() && !json["values"].is_list()) refuse_value(json["values"], "a list");
    Answer answer{.success = status.text() != "failure",
                  .values = json["values"].to_value(),
                  .set = map(json["set"]),
                  .args = map(json["args"]),
                  .position = json.position(file())};
    if (const Json& after = json["after"]; never) {
      answer.after = kNever;
    } else if (after.is_object()) {
      allow_only(after, "a time from an argument", {"arg"});
      answer.after_argument = text(required(after, "arg"));
    } else {
      answer.after = seconds(after, 0);
    }
    if (answer.values.depth() > wire_limits_.value_depth || answer.set.depth() > wire_limits_.value_depth) {
      refuse(json, "a value here is nested deeper than --max-value-depth allows");
    }
    return answer;
  }

  void add_answers(const Json& json, Answers& answers) const {
    for (const Json& action : members(json)) {
      std::vector<Answer>& choices = answers[to_text(action.key)] = {};
      for (const Json& one : action.is_list() ? list(action) : std::span(&action, 1))
        choices.push_back(answer(one, true));
    }
  }

  std::uint64_t tick_count(const Json& json, Micros tick_length) const {
    const Json &ticks = json["ticks"], &span = json["seconds"];
    if (!ticks.is_null() && !span.is_null()) refuse(span, "a step takes 'ticks' or 'seconds', not both");
    const auto covering =
        static_cast<std::uint64_t>((seconds(span, tick_length) + tick_length - 1) / tick_length);
    const std::uint64_t count = whole_number(ticks, covering);
    if (count == 0 || count > kMostStepTicks) {
      refuse(ticks.is_null() ? span : ticks,
             fmt::format("a step must last from 1 to {} ticks", kMostStepTicks));
    }
    return count;
  }

  Step step(const Json& json, Micros tick_length, std::vector<Value> spawns) const {
    allow_only(json, "a step", joined_fields(kStepFields, kChangeFields));
    const AgentId agent = whole_number(json["agent"], first_agent_);
    Step step{json.position(StrictFields::file()), text(json["note"]), tick_count(json, tick_length),
              changes(json, agent, std::move(spawns))};
    for (const Json& results : list(json["results"])) {
      for (const Json& one : members(results)) {
        step.results.push_back({one.position(StrictFields::file()), whole_number(one["agent"], agent),
                                to_text(one.key), answer(one, false)});
      }
    }
    add_answers(json["answer"], step.answers);
    read_expectations(*this, json, agent, step);
    return step;
  }

  const std::string& tree_;
  const std::function<void()>& now_and_then_;
  WireLimits wire_limits_;
  Value tree_in_use_;
  AgentId first_agent_ = 1;
};

}  // namespace

std::vector<Scenario> read_scenarios(std::string_view bytes, const std::string& file, const std::string& tree,
                                     const Limits& limits, Diagnostics& diagnostics,
                                     const std::function<void()>& now_and_then) {
  try {
    return ScenarioReader(file, bytes, tree, limits, now_and_then).read();
  } catch (const FieldError& error) {
    diagnostics.push_back(error.diagnostic);
    return {};
  }
}

}  // namespace brainyard::scenario
