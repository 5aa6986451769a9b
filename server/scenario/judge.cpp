#include "server/scenario/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/debug/agent_states.hpp"
#include "core/value/text.hpp"

namespace brainyard::scenario {
namespace {

using Sent = std::vector<const SentCommand*>;

// A designer writes 0.3 where the tree works out 0.1 + 0.2. Whole numbers, which may be ids, must be equal.
bool is_as_expected(const Value& expected, const Value& actual) {
  constexpr double kTolerance = 1e-9;
  if (expected.is_number() && actual.is_number() && !(expected.is_integer() && actual.is_integer())) {
    const double wanted = expected.as_number();
    return std::fabs(wanted - actual.as_number()) <= kTolerance * std::max(1.0, std::fabs(wanted));
  }
  if (expected.is_list() && actual.is_list()) {
    const auto a = expected.as_list(), b = actual.as_list();
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), is_as_expected);
  }
  if (expected.is_map() && actual.is_map()) {
    const auto a = expected.as_map(), b = actual.as_map();
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const MapEntry& x, const MapEntry& y) {
      return x.key == y.key && is_as_expected(x.value, y.value);
    });
  }
  return expected == actual;
}

std::string shown_value(const Value& value) { return value.is_null() ? "unset" : to_json(value); }
std::string shown(const CommandPattern& pattern) {
  return describe_command(pattern.cancels, pattern.action, pattern.args);
}
std::string shown(const SentCommand* sent) {
  return describe_command(sent->cancels, sent->action, sent->args);
}

// Long lists are shown from a little before `focus`.
template <class Commands>
std::string shown_list(const Commands& commands, std::size_t focus = 0) {
  constexpr std::size_t kBefore = 4, kMost = 10;
  if (commands.empty()) return "nothing";
  const std::size_t first = commands.size() > kMost ? focus - std::min(focus, kBefore) : 0;
  const std::size_t end = std::min(commands.size(), first + kMost);
  std::string text = first > 0 ? fmt::format("({} before) ", first) : "";
  for (std::size_t at = first; at < end; ++at) text += (at > first ? ", " : "") + shown(commands[at]);
  return end < commands.size() ? fmt::format("{} ({} more)", text, commands.size() - end) : text;
}

// Empty if the command fits the pattern, whoever sent it.
std::string difference(const CommandPattern& pattern, const SentCommand& sent) {
  if (pattern.cancels != sent.cancels || pattern.action != sent.action) {
    return fmt::format("sent {} instead of {}", shown(&sent), shown(pattern));
  }
  for (const MapEntry& argument : pattern.args.as_map()) {
    const Value& actual = sent.args.field(argument.key);
    if (is_as_expected(argument.value, actual)) continue;
    return fmt::format("sent {} with '{}' {} instead of {}", sent.action, to_text(argument.key),
                       shown_value(actual), shown_value(argument.value));
  }
  return {};
}

std::optional<Failure> judge_errors(const Step& step, const StepRecord& record) {
  const auto is_meant = [](const ExpectedError& expected, const TickError& error) {
    return expected.text == name_of(error.code) || error.message.find(expected.text) != std::string::npos;
  };
  for (const SeenError& error : record.errors) {
    if (std::none_of(step.errors.begin(), step.errors.end(),
                     [&](const auto& one) { return is_meant(one, error); })) {
      return Failure{step.position,
                     fmt::format("{}: {}", name_of(error.code), error.message),
                     error.agent,
                     {},
                     error.tick};
    }
  }
  for (const ExpectedError& expected : step.errors) {
    if (std::none_of(record.errors.begin(), record.errors.end(),
                     [&](const auto& one) { return is_meant(expected, one); })) {
      return Failure{expected.position, fmt::format("there was no error with '{}'", expected.text)};
    }
  }
  return std::nullopt;
}

std::optional<Failure> judge_agent(AgentId agent, const ExpectedCommands& expected, const Sent& sent) {
  const std::vector<CommandPattern>& wanted = expected.commands;
  for (std::size_t at = 0; at < std::max(wanted.size(), sent.size()); ++at) {
    std::string what = at == sent.size()     ? "did not send " + shown(wanted[at])
                       : at == wanted.size() ? "sent an unexpected " + shown(sent[at])
                                             : difference(wanted[at], *sent[at]);
    if (what.empty()) continue;
    if (at < sent.size()) what += ", at " + describe_time(sent[at]->time);
    return Failure{at < wanted.size() ? wanted[at].position : expected.position,
                   fmt::format("agent {} {}", agent, what),
                   agent,
                   {"expected: " + shown_list(wanted, at), "sent:     " + shown_list(sent, at)},
                   at < sent.size() ? std::optional(sent[at]->tick) : std::nullopt};
  }
  return std::nullopt;
}

std::optional<Failure> judge_commands(const Step& step, const StepRecord& record,
                                      const std::vector<std::string>& ignored) {
  std::map<AgentId, Sent> by_agent;
  for (const auto& entry : step.expected) by_agent[entry.first];
  for (const SentCommand& sent : record.commands) {
    if (std::find(ignored.begin(), ignored.end(), sent.action) == ignored.end())
      by_agent[sent.agent].push_back(&sent);
  }
  for (const auto& [agent, sent] : by_agent) {
    std::optional<Failure> failure;
    if (const auto expected = step.expected.find(agent); expected != step.expected.end()) {
      failure = judge_agent(agent, expected->second, sent);
    } else if (step.expects_no_others) {
      failure = judge_agent(agent, {*step.expects_no_others}, sent);
    }
    if (failure) return failure;
  }
  return std::nullopt;
}

std::size_t times_listed(const CommandPattern& pattern, const std::vector<CommandPattern>& patterns) {
  return std::count_if(patterns.begin(), patterns.end(), [&](const CommandPattern& other) {
    return other.action == pattern.action && other.agent == pattern.agent &&
           other.cancels == pattern.cancels && other.args == pattern.args;
  });
}

std::optional<Failure> judge_presence(const Step& step, const StepRecord& record) {
  for (const CommandPattern& pattern : step.included) {
    const std::size_t wanted = times_listed(pattern, step.included);
    const std::size_t found = std::count_if(record.commands.begin(), record.commands.end(),
                                            [&](const SentCommand& one) { return matches(pattern, one); });
    if (found >= wanted) continue;
    Sent sent;
    for (const SentCommand& one : record.commands) {
      if (pattern.agent.value_or(one.agent) == one.agent) sent.push_back(&one);
    }
    const std::string who =
        pattern.agent ? fmt::format("agent {} did not send", *pattern.agent) : "no agent sent";
    const std::string message = found == 0 ? who + " " + shown(pattern)
                                           : fmt::format("{} is listed {} times, but was sent {}",
                                                         shown(pattern), wanted, counted(found, "time"));
    return Failure{pattern.position, message, pattern.agent, {"sent:     " + shown_list(sent)}};
  }
  for (const CommandPattern& pattern : step.excluded) {
    for (const SentCommand& sent : record.commands) {
      if (!matches(pattern, sent)) continue;
      const std::string message =
          fmt::format("agent {} sent {}, at {}", sent.agent, shown(&sent), describe_time(sent.time));
      return Failure{pattern.position, message, sent.agent, {}, sent.tick};
    }
  }
  return std::nullopt;
}

std::optional<Failure> judge_states(const Step& step, const World& world) {
  for (const ExpectedState& expected : step.states) {
    if (!world.has_agent(expected.agent))
      return Failure{expected.position, fmt::format("there is no agent {}", expected.agent)};
    const std::vector<std::string> states = debug::states_of(world, expected.agent);
    if (std::find(states.begin(), states.end(), expected.state) != states.end()) continue;
    const std::string actual = states.empty() ? "no state" : fmt::format("{}", fmt::join(states, ", "));
    return Failure{expected.position,
                   fmt::format("agent {} is in {} instead of {}", expected.agent, actual, expected.state),
                   expected.agent};
  }
  return std::nullopt;
}

std::optional<Failure> judge_variables(const Step& step, const World& world) {
  for (const ExpectedVariable& expected : step.variables) {
    const std::optional<AgentDetails> agent = world.inspect(expected.agent);
    if (!agent) return Failure{expected.position, fmt::format("there is no agent {}", expected.agent)};
    const Value& actual = agent->vars.field(expected.key);
    if (is_as_expected(expected.value, actual)) continue;
    return Failure{expected.position,
                   fmt::format("agent {} has '{}' {} instead of {}", expected.agent, expected.key,
                               shown_value(actual), shown_value(expected.value)),
                   expected.agent};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Failure> judge_step(const Step& step, const StepRecord& record,
                                  const std::vector<std::string>& ignored, const World& world) {
  // An error comes first, since it is the likely cause of any other difference.
  if (auto failure = judge_errors(step, record)) return failure;
  if (auto failure = judge_states(step, world)) return failure;
  if (auto failure = judge_commands(step, record, ignored)) return failure;
  if (auto failure = judge_presence(step, record)) return failure;
  return judge_variables(step, world);
}

bool has_arguments(const Value& wanted, const SentCommand& sent) {
  return std::all_of(wanted.as_map().begin(), wanted.as_map().end(), [&](const MapEntry& argument) {
    return is_as_expected(argument.value, sent.args.field(argument.key));
  });
}

bool matches(const CommandPattern& pattern, const SentCommand& sent) {
  return pattern.agent.value_or(sent.agent) == sent.agent && pattern.cancels == sent.cancels &&
         pattern.action == sent.action && has_arguments(pattern.args, sent);
}

std::string describe_command(bool cancels, const std::string& action, const Value& args) {
  if (cancels) return "cancel " + action;
  return args.as_map().empty() ? action : action + " " + to_json(args);
}

std::string describe_time(Micros time) { return to_json(Value::number(seconds_from_micros(time))) + " s"; }

}  // namespace brainyard::scenario
