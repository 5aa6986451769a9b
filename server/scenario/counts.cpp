#include "server/scenario/counts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/value/text.hpp"

namespace brainyard::scenario {
namespace {

constexpr double kSlack = 1e-9;

bool is_above(double number, const Range& range) { return number > range.most + kSlack; }
bool is_within(double number, const Range& range) {
  return number >= range.least - kSlack && !is_above(number, range);
}

std::string describe_range(const Range& range) {
  if (range.least == range.most) return fmt::format("{}", range.least);
  if (std::isinf(range.least)) return fmt::format("at most {}", range.most);
  if (std::isinf(range.most)) return fmt::format("at least {}", range.least);
  return fmt::format("{} to {}", range.least, range.most);
}

std::string describe_times(const std::vector<Micros>& times) {
  constexpr std::size_t kMostShown = 20;
  std::string text = "sent at:  ";
  for (std::size_t at = 0; at < std::min(times.size(), kMostShown); ++at)
    text += (at ? ", " : "") + describe_time(times[at]);
  return times.size() > kMostShown ? fmt::format("{} ({} more)", text, times.size() - kMostShown) : text;
}

}  // namespace

Failure CountJudge::failure(const std::string& what, std::optional<AgentId> agent) const {
  const CommandPattern& command = expected_.command;
  return {command.position, describe_command(command.cancels, command.action, command.args) + " " + what,
          agent ? agent : command.agent};
}

std::optional<Failure> CountJudge::judge(const StepRecord& record) {
  std::vector<Micros> times;
  std::map<AgentId, std::vector<Micros>> by_agent;
  for (const SentCommand& sent : record.commands) {
    if (!matches(expected_.command, sent)) continue;
    times.push_back(sent.time);
    by_agent[sent.agent].push_back(sent.time);
    for (const auto& [name, range] : expected_.mean_args) {
      const double number = sent.args.field(name).to_double();
      if (std::isnan(number))
        return failure(fmt::format("has no number for '{}', at {}", name, describe_time(sent.time)),
                       sent.agent);
      args_[name].add(number);
    }
  }
  const auto count = static_cast<double>(times.size());
  count_.add(count);
  if (expected_.count && !is_within(count, *expected_.count)) {
    Failure wrong = failure(fmt::format("was sent {} instead of {}", counted(times.size(), "time"),
                                        describe_range(*expected_.count)));
    if (!times.empty()) wrong.details.push_back(describe_times(times));
    return wrong;
  }
  if (times.empty() && (expected_.first || expected_.gap)) return failure("was never sent");
  for (const auto& [agent, own] : by_agent) {
    std::optional<Failure> wrong = judge_times(agent, own, record);
    if (!wrong) continue;
    wrong->details.push_back(describe_times(own));
    return wrong;
  }
  return std::nullopt;
}

std::optional<Failure> CountJudge::judge_times(AgentId agent, const std::vector<Micros>& times,
                                               const StepRecord& record) {
  const double first = seconds_from_micros(times.front() - record.first_tick);
  if (expected_.first && !is_within(first, *expected_.first))
    return failure(fmt::format("was first sent {} s into the step instead of {}", first,
                               describe_range(*expected_.first)),
                   agent);
  for (std::size_t at = 1; at < times.size(); ++at) {
    const double gap = seconds_from_micros(times[at] - times[at - 1]);
    gap_.add(gap);
    if (!expected_.gap || is_within(gap, *expected_.gap)) continue;
    return failure(fmt::format("came after a gap of {} s instead of {}, at {}", gap,
                               describe_range(*expected_.gap), describe_time(times[at])),
                   agent);
  }
  if (!expected_.gap) return std::nullopt;
  // "Every 10 to 20 s" is also broken by starting late or stopping early.
  if (!expected_.first && is_above(first, *expected_.gap))
    return failure(fmt::format("was not sent in the first {} s of the step", first), agent);
  const double silence = seconds_from_micros(record.last_tick - times.back());
  if (is_above(silence, *expected_.gap))
    return failure(fmt::format("was not sent in the last {} s of the step", silence), agent);
  return std::nullopt;
}

std::optional<Failure> CountJudge::judge_mean(std::string_view what, const Mean& mean,
                                              const std::optional<Range>& range) const {
  if (!range) return std::nullopt;
  if (mean.samples == 0) return failure(fmt::format("was sent too seldom to have a mean {}", what));
  const double value = mean.sum / static_cast<double>(mean.samples);
  if (is_within(value, *range)) return std::nullopt;
  return failure(fmt::format("has a mean {} of {:.4g} instead of {}, from {}", what, value,
                             describe_range(*range), counted(mean.samples, "sample")));
}

std::optional<Failure> CountJudge::judge_means() const {
  if (expected_.gap && gap_.samples == 0)
    return failure("was never sent twice by one agent, so there is no gap to check");
  if (auto wrong = judge_mean("count", count_, expected_.mean_count)) return wrong;
  if (auto wrong = judge_mean("gap", gap_, expected_.mean_gap)) return wrong;
  for (const auto& [name, range] : expected_.mean_args) {
    const auto seen = args_.find(name);
    if (auto wrong = judge_mean("'" + name + "'", seen == args_.end() ? Mean() : seen->second, range))
      return wrong;
  }
  return std::nullopt;
}

}  // namespace brainyard::scenario
