#include "server/recording/differences.hpp"

#include <algorithm>
#include <map>

#include "base/text/json_fields.hpp"
#include "server/worlds/agent_trace.hpp"

namespace brainyard {
namespace {

struct SentCommand {
  const TickOutput* output;
  const CommandBatch* batch;
  Command command;

  std::string_view text(Word word) const { return output->text_of(*batch, word); }

  bool operator==(const SentCommand& other) const {
    if (command.agent != other.command.agent || batch->id_of(command) != other.batch->id_of(other.command))
      return false;
    if (command.action == kCancel || other.command.action == kCancel)
      return command.action == other.command.action;
    const std::span<const Argument> mine = batch->arguments_of(command);
    const std::span<const Argument> theirs = other.batch->arguments_of(other.command);
    return text(command.action) == other.text(other.command.action) &&
           std::equal(mine.begin(), mine.end(), theirs.begin(), theirs.end(),
                      [&](const Argument& a, const Argument& b) {
                        return text(a.name) == other.text(b.name) && a.value == b.value;
                      });
  }
};

std::vector<SentCommand> sent_commands(const TickOutput& output) {
  std::vector<SentCommand> all;
  all.reserve(output.command_count());
  for (const CommandBatch& batch : output.batches) {
    for (const Command& command : batch.commands) all.push_back({&output, &batch, command});
  }
  return all;
}

std::vector<SentCommand> commands_by_agent(const TickOutput& output) {
  std::vector<SentCommand> all = sent_commands(output);
  std::stable_sort(all.begin(), all.end(), [](const SentCommand& a, const SentCommand& b) {
    return a.command.agent < b.command.agent;
  });
  return all;
}

// Takes the agent's commands off the front of `rest`.
std::span<const SentCommand> take_commands_of(AgentId agent, std::span<const SentCommand>& rest) {
  std::size_t count = 0;
  while (count < rest.size() && rest[count].command.agent == agent) ++count;
  return std::exchange(rest, rest.subspan(count)).first(count);
}

void add_agents_with_other_commands(const TickOutput& a, const TickOutput& b, std::vector<AgentId>& agents) {
  const std::vector<SentCommand> all_a = commands_by_agent(a);
  const std::vector<SentCommand> all_b = commands_by_agent(b);
  const auto next_agent = [](std::span<const SentCommand> rest) {
    return rest.empty() ? UINT64_MAX : rest.front().command.agent;
  };
  for (std::span<const SentCommand> rest_a = all_a, rest_b = all_b; !rest_a.empty() || !rest_b.empty();) {
    const AgentId agent = std::min(next_agent(rest_a), next_agent(rest_b));
    const std::span<const SentCommand> of_a = take_commands_of(agent, rest_a);
    const std::span<const SentCommand> of_b = take_commands_of(agent, rest_b);
    if (!std::equal(of_a.begin(), of_a.end(), of_b.begin(), of_b.end())) agents.push_back(agent);
  }
}

void add_agents_with_other_errors(const TickReport& a, const TickReport& b, Likeness likeness,
                                  std::vector<AgentId>& agents) {
  using Errors = std::vector<std::pair<ErrorCode, std::string_view>>;
  std::map<AgentId, std::pair<Errors, Errors>> by_agent;
  for (const TickReport* report : {&a, &b}) {
    for (const TickError& error : report->errors) {
      if (!error.agent) continue;
      auto& [of_a, of_b] = by_agent[*error.agent];
      (report == &a ? of_a : of_b)
          .emplace_back(error.code, likeness == Likeness::kExact ? error.message : std::string_view());
    }
  }
  for (const auto& [agent, errors] : by_agent) {
    if (errors.first != errors.second) agents.push_back(agent);
  }
}

}  // namespace

std::optional<AgentId> first_misplaced_agent(const TickOutput& a, const TickOutput& b) {
  const std::vector<SentCommand> of_a = sent_commands(a);
  const std::vector<SentCommand> of_b = sent_commands(b);
  const auto [in_a, in_b] = std::mismatch(of_a.begin(), of_a.end(), of_b.begin(), of_b.end());
  if (in_a != of_a.end()) return in_a->command.agent;
  return in_b == of_b.end() ? std::nullopt : std::optional(in_b->command.agent);
}

bool same_outputs(const TickOutput& a, const TickOutput& b) {
  const auto same_error = [](const TickError& x, const TickError& y) {
    return x.code == y.code && x.agent == y.agent && x.message == y.message;
  };
  return a.report.errors_left_out == b.report.errors_left_out &&
         std::equal(a.report.errors.begin(), a.report.errors.end(), b.report.errors.begin(),
                    b.report.errors.end(), same_error) &&
         a.command_count() == b.command_count() && !first_misplaced_agent(a, b);
}

std::vector<AgentId> differing_agents(const TickOutput& a, const TickOutput& b, Likeness likeness) {
  std::vector<AgentId> agents;
  add_agents_with_other_commands(a, b, agents);
  if (likeness == Likeness::kExact || (a.report.errors_left_out == 0 && b.report.errors_left_out == 0))
    add_agents_with_other_errors(a.report, b.report, likeness, agents);
  std::sort(agents.begin(), agents.end());
  agents.erase(std::unique(agents.begin(), agents.end()), agents.end());
  return agents;
}

Value agent_output(const TickOutput& output, std::optional<AgentId> agent) {
  std::vector<Value> commands;
  for (const SentCommand& sent : sent_commands(output)) {
    if (sent.command.agent == agent) commands.push_back(traced_command(output, *sent.batch, sent.command));
  }
  std::vector<Value> errors;
  for (const TickError& error : output.report.errors) {
    if (error.agent == agent)
      errors.push_back(json_object({{"code", name_of(error.code)}, {"message", error.message}}));
  }
  return json_object({{"commands", commands}, {"errors", errors}});
}

}  // namespace brainyard
