#include "server/scenario/expectations.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/value/text.hpp"

namespace brainyard::scenario {
namespace {

class ExpectationReader {
 public:
  ExpectationReader(const StrictFields& fields, Step& step) : fields_(fields), step_(step) {}

  void read(const Json& json, AgentId agent) {
    const Json& expect = json["expect"];
    if (expect.is_object() && expect["action"].is_null() && expect["cancel"].is_null()) {
      for (const Json& own : expect.items) add_expected(own, id_in_key(fields_, own));
    } else if (!expect.is_null()) {
      add_expected(expect, agent);
      step_.expects_no_others = place(expect);
    }
    const auto only = json["agent"].is_null() ? std::nullopt : std::optional(agent);
    for (const Json& item : list(json["expect_some"])) step_.included.push_back(pattern(item, only));
    for (const Json& item : list(json["expect_never"])) step_.excluded.push_back(pattern(item, only));
    for (const Json& item : list(json["expect_counts"])) step_.counts.push_back(count(item, only));
    if (const Json& states = json["expect_state"]; states.is_object()) {
      for (const Json& own : states.items) add_states(own, id_in_key(fields_, own));
    } else if (!states.is_null()) {
      add_states(states, agent);
    }
    for (const Json& one : fields_.members(json["expect_vars"]))
      step_.variables.push_back({place(one), agent, to_text(one.key), one.to_value()});
    for (const Json& item : list(json["expect_errors"]))
      step_.errors.push_back({place(item), fields_.text(item)});
  }

 private:
  static std::span<const Json> list(const Json& json) { return StrictFields::list(json); }
  Position place(const Json& json) const { return json.position(fields_.file()); }

  // `known` lists the fields that it may have besides a command's.
  CommandPattern pattern(const Json& json, std::optional<AgentId> agent,
                         std::vector<std::string_view> known = {}) const {
    if (json.scalar.is_string()) return {place(json), agent, false, fields_.text(json)};
    if (!json.is_object())
      fields_.refuse(json, "a command is an action's name, or an object with 'action' or 'cancel'");
    const bool cancels = !json["cancel"].is_null();
    known.insert(known.begin(), {"agent", "cancel"});
    if (!cancels) known.insert(known.begin() + 1, {"action", "args"});
    fields_.allow_only(json, cancels ? "a cancellation" : "a command", known);
    if (!cancels && json["action"].is_null()) fields_.refuse(json, "a command needs 'action' or 'cancel'");
    if (cancels && !json["cancel"].scalar.is_string())
      fields_.refuse_value(json["cancel"], "the name of an action");
    if (!json["agent"].is_null()) agent = fields_.whole(json["agent"], 0, UINT64_MAX);
    return {place(json), agent, cancels, fields_.text(json[cancels ? "cancel" : "action"]),
            fields_.members(json["args"]).empty() ? Value() : json["args"].to_value()};
  }

  void add_expected(const Json& json, AgentId agent) {
    step_.expected.try_emplace(agent, ExpectedCommands{place(json)});
    for (const Json& item : list(json)) {
      CommandPattern command = pattern(item, agent);
      const auto own = step_.expected.try_emplace(*command.agent, ExpectedCommands{place(json)}).first;
      own->second.commands.push_back(std::move(command));
    }
  }

  void add_states(const Json& json, AgentId agent) {
    if (list(json).empty()) fields_.refuse_value(json, "a state's name, or a list of them");
    for (const Json& item : list(json)) step_.states.push_back({place(item), agent, fields_.text(item)});
  }

  std::optional<Range> range(const Json& json) const {
    if (json.is_null()) return std::nullopt;
    constexpr std::string_view kWanted = "a number, or [least, most] with null for an open end";
    const std::span<const Json> ends = list(json);
    if (json.is_list() && (ends.size() != 2 || (ends[0].is_null() && ends[1].is_null())))
      fields_.refuse_value(json, kWanted);
    constexpr double kLargest = 1e18;
    const Range range{fields_.number(ends.front(), -kLargest, kLargest, -HUGE_VAL),
                      fields_.number(ends.back(), -kLargest, kLargest, HUGE_VAL)};
    if (range.least > range.most) fields_.refuse_value(json, kWanted);
    return range;
  }

  ExpectedCount count(const Json& json, std::optional<AgentId> agent) const {
    ExpectedCount count{
        pattern(json, agent, {"count", "first", "gap", "mean_count", "mean_gap", "mean_args"}),
        range(json["count"]),
        range(json["first"]),
        range(json["gap"]),
        range(json["mean_count"]),
        range(json["mean_gap"])};
    for (const Json& arg : fields_.members(json["mean_args"])) {
      if (const std::optional<Range> mean = range(arg)) count.mean_args[to_text(arg.key)] = *mean;
    }
    if (!count.count && !count.first && !count.gap && !count.mean_count && !count.mean_gap &&
        count.mean_args.empty())
      fields_.refuse(json, "this needs 'count', 'first', 'gap', 'mean_count', 'mean_gap' or 'mean_args'");
    return count;
  }

  const StrictFields& fields_;
  Step& step_;
};

}  // namespace

void read_expectations(const StrictFields& fields, const Json& json, AgentId agent, Step& step) {
  ExpectationReader(fields, step).read(json, agent);
}

std::uint64_t id_in_key(const StrictFields& fields, const Json& member) {
  const std::optional<std::uint64_t> id = member.key.as_key().to_unsigned();
  if (!id)
    fields.refuse(member, fmt::format("the keys here are ids, and '{}' is not one", to_text(member.key)));
  return *id;
}

}  // namespace brainyard::scenario
