#include "server/scenario/play.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "core/debug/agent_states.hpp"
#include "core/debug/explanation_text.hpp"
#include "core/debug/follower.hpp"
#include "core/value/text.hpp"
#include "server/scenario/counts.hpp"

namespace brainyard::scenario {
namespace {

// A step's commands and errors are kept until it is judged.
constexpr std::size_t kMostRecorded = 1000000;

using CountJudges = std::vector<std::vector<CountJudge>>;  // By step.

std::string step_title(const Scenario& scenario, std::size_t index) {
  const std::string& note = scenario.steps[index].note;
  return fmt::format("step {}{}", index + 1, note.empty() ? "" : " (" + note + ")");
}

std::optional<Failure> judge_all_means(const Scenario& scenario, const CountJudges& counts) {
  for (std::size_t step = 0; step < counts.size(); ++step) {
    for (const CountJudge& count : counts[step]) {
      std::optional<Failure> failure = count.judge_means();
      if (!failure) continue;
      failure->message = step_title(scenario, step) + ": " + failure->message;
      return failure;
    }
  }
  return std::nullopt;
}

// Plays a scenario once.
class Player {
 public:
  Player(const Scenario& scenario, World& world, Workspace& workspace, const Trace& trace,
         const PlayOptions& options)
      : scenario_(scenario),
        world_(world),
        workspace_(workspace),
        trace_(trace),
        options_(options),
        answers_(scenario.answers) {}

  std::optional<Failure> play(CountJudges& counts) {
    for (std::size_t index = 0; index < scenario_.steps.size(); ++index) {
      const std::string title = step_title(scenario_, index);
      if (trace_) trace_(title);
      std::optional<Failure> failure = play_step(scenario_.steps[index], counts[index]);
      if (!failure) continue;
      failure->message = title + ": " + failure->message;
      failure->tick = failure->tick.value_or(world_.tick_number());
      if (!failure->agent) failure->agent = only_agent();
      add_state(*failure);
      return failure;
    }
    return std::nullopt;
  }

  // In place of play(). Plays up to that tick and judges nothing, to see what the agent's nodes read.
  debug::Lines explain(AgentId agent, TickNumber tick) {
    debug::Follower follower(world_, agent, workspace_.state().index + 1);
    for (const Step& step : scenario_.steps) {
      StepRecord record;
      for (std::uint64_t at = 0; at < step.ticks && world_.tick_number() < tick; ++at) {
        TickInput input;
        if (prepare_tick(step, at, input)) return {};
        run_tick(input, record);
        follower.after_tick(input, output_);
      }
    }
    const debug::Present now = follower.watch()->now(world_.state());
    if (!now.frame) return {};
    debug::Lines lines = debug::explain_history(follower.watch()->path().plan(), *now.frame);
    if (lines.empty()) return lines;
    for (std::string& line : lines) line.insert(0, "  ");
    lines.insert(lines.begin(), fmt::format("agent {} in tick {}, at {}:", agent, tick, describe_time(now_)));
    return lines;
  }

 private:
  struct Awaited {
    std::string action;
    Answer answer;
    Micros sent;
  };
  using Awaiting = std::map<std::pair<AgentId, CommandId>, Awaited>;
  // A command on its way to the game.
  struct InTransit {
    SentCommand command;
    CommandId id;
    bool agent_is_gone = false;
  };

  std::optional<Failure> play_step(const Step& step, std::vector<CountJudge>& counts) {
    StepRecord record{.first_tick = now_ + scenario_.tick_length};
    for (std::uint64_t at = 0; at < step.ticks; ++at) {
      TickInput input;
      if (std::optional<Failure> failure = prepare_tick(step, at, input)) return failure;
      if (std::optional<Failure> failure = run_tick(input, record)) return failure;
      if (record.commands.size() + record.errors.size() + in_transit_.size() > kMostRecorded) {
        return Failure{step.position,
                       fmt::format("more than {} commands and errors in one step", kMostRecorded)};
      }
    }
    record.last_tick = now_;
    std::optional<Failure> failure = judge_step(step, record, scenario_.ignored, world_);
    for (auto count = counts.begin(); count != counts.end() && !failure; ++count)
      failure = count->judge(record);
    return failure;
  }

  // `at` counts the step's ticks from 0.
  std::optional<Failure> prepare_tick(const Step& step, std::uint64_t at, TickInput& input) {
    if (options_.before_tick) options_.before_tick();
    if (at == 0) {
      for (const auto& [action, answer] : step.answers) answers_[action] = answer;
      input = step.changes;
    }
    input.time = now_ += scenario_.tick_length;
    for (const AgentId gone : input.despawn) forget(gone);
    for (const Result& result : at == 0 ? std::span(step.results) : std::span<const Result>()) {
      if (give(result, input)) continue;
      return Failure{result.position, fmt::format("agent {} is not awaiting {}", result.agent, result.action),
                     result.agent};
    }
    answer_what_is_due(input);
    return std::nullopt;
  }

  std::optional<Failure> run_tick(const TickInput& input, StepRecord& record) {
    world_.tick(input, output_, workspace_);
    take_commands();
    if (std::optional<Failure> failure = receive_commands(record)) return failure;
    take_report(record);
    return std::nullopt;
  }

  // Whom a failure that names nobody must be about.
  std::optional<AgentId> only_agent() const {
    const auto& spawned = scenario_.steps.front().changes.spawn;
    return spawned.size() == 1 && world_.agent_count() == 1 ? std::optional(spawned.front().agent)
                                                            : std::nullopt;
  }

  void forget(AgentId agent) {
    awaiting_.erase(awaiting_.lower_bound({agent, 0}), awaiting_.upper_bound({agent, UINT64_MAX}));
    for (InTransit& one : in_transit_) one.agent_is_gone |= one.command.agent == agent;
  }

  bool give(const Result& result, TickInput& input) {
    for (auto one = awaiting_.lower_bound({result.agent, 0});
         one != awaiting_.end() && one->first.first == result.agent; ++one) {
      if (one->second.action != result.action) continue;
      end_command(one, result.answer, input);
      return true;
    }
    return false;
  }

  void answer_what_is_due(TickInput& input) {
    for (auto one = awaiting_.begin(); one != awaiting_.end();) {
      const Awaited& awaited = one->second;
      one = now_ - awaited.sent >= awaited.answer.after ? end_command(one, awaited.answer, input)
                                                        : std::next(one);
    }
  }

  Awaiting::iterator end_command(Awaiting::iterator command, const Answer& answer, TickInput& input) {
    const auto [agent, id] = command->first;
    note(agent, fmt::format("({} {})", command->second.action, answer.success ? "succeeds" : "fails"));
    input.results.push_back({agent, id, answer.success, answer.values});
    const AssignmentRange range{static_cast<std::uint32_t>(input.assignments.size()),
                                static_cast<std::uint32_t>(answer.set.as_map().size())};
    for (const MapEntry& entry : answer.set.as_map()) {
      input.assignments.push_back({input.names.intern(to_text(entry.key)), entry.value});
    }
    // First, so that what the step itself sets has the last word.
    if (range.count > 0) input.set.insert(input.set.begin(), {agent, range});
    if (scenario_.reply_delay > 0) answered_[command->first] = command->second.action;
    return awaiting_.erase(command);
  }

  Answer answer_for(const SentCommand& sent) const {
    for (const std::string& action : {sent.action, std::string("*")}) {
      const auto choices = answers_.find(action);
      if (choices == answers_.end()) continue;
      for (const Answer& answer : choices->second) {
        if (has_arguments(answer.args, sent)) return answer;
      }
    }
    return {.after = kNever};
  }

  std::optional<Failure> await(const SentCommand& sent, CommandId id) {
    Answer answer = answer_for(sent);
    if (!answer.after_argument.empty()) {
      const std::optional<Micros> after =
          micros_from_seconds(sent.args.field(answer.after_argument).to_double());
      if (!after) {
        return Failure{answer.position,
                       fmt::format("{} has no number of seconds in '{}'",
                                   describe_command(false, sent.action, sent.args), answer.after_argument),
                       sent.agent};
      }
      answer.after = *after;
    }
    awaiting_[{sent.agent, id}] = {sent.action, std::move(answer), now_};
    return std::nullopt;
  }

  std::string cancel(AgentId agent, CommandId id) {
    if (auto cancelled = awaiting_.extract({agent, id})) return std::move(cancelled.mapped().action);
    const auto answered = answered_.find({agent, id});
    return answered == answered_.end() ? std::to_string(id) : answered->second;
  }

  // The game gets the commands whose delay is over.
  std::optional<Failure> receive_commands(StepRecord& record) {
    for (; !in_transit_.empty() && now_ - in_transit_.front().command.time >= scenario_.reply_delay;
         in_transit_.pop_front()) {
      const InTransit& arrived = in_transit_.front();
      SentCommand& sent = record.commands.emplace_back(arrived.command);
      sent.time = now_;
      if (sent.cancels) sent.action = cancel(sent.agent, arrived.id);
      if (trace_) note(sent.agent, describe_command(sent.cancels, sent.action, sent.args));
      if (sent.cancels || arrived.id == 0 || arrived.agent_is_gone) continue;
      if (std::optional<Failure> failure = await(sent, arrived.id)) return failure;
    }
    return std::nullopt;
  }

  SentCommand as_sent(const CommandBatch& batch, const Command& command) const {
    if (command.action == kCancel) return {now_, command.agent, true, {}, {}, output_.tick};
    return {now_,
            command.agent,
            false,
            output_.text_of(batch, command.action),
            output_.argument_map(batch, command),
            output_.tick};
  }

  void take_commands() {
    for (const CommandBatch& batch : output_.batches) {
      for (const Command& command : batch.commands)
        in_transit_.push_back({as_sent(batch, command), batch.id_of(command)});
    }
  }

  void take_report(StepRecord& record) const {
    for (const LogLine& line : output_.report.log) note(line.agent, "log: " + line.text);
    for (const TickError& error : output_.report.errors) {
      note(error.agent, fmt::format("{}: {}", name_of(error.code), error.message));
      record.errors.push_back({error, output_.tick});
    }
  }

  void note(std::optional<AgentId> agent, const std::string& text) const {
    if (!trace_) return;
    trace_(fmt::format("{:>9}  {}{}", describe_time(now_), agent ? fmt::format("agent {}: ", *agent) : "",
                       text));
  }

  void add_state(Failure& failure) const {
    const std::optional<AgentDetails> agent = failure.agent ? world_.inspect(*failure.agent) : std::nullopt;
    if (!agent) return;
    std::string awaiting;
    for (const AwaitedCommand& command : agent->awaiting) {
      awaiting += (awaiting.empty() ? "" : ", ") + describe_command(false, command.action, command.args);
    }
    if (const std::vector<std::string> states = debug::states_of(world_, agent->id); !states.empty())
      failure.details.push_back(fmt::format("state:    {}", fmt::join(states, ", ")));
    if (!awaiting.empty()) failure.details.push_back("awaiting: " + awaiting);
    failure.details.push_back("vars:     " + to_json(agent->vars));
  }

  const Scenario& scenario_;
  World& world_;
  Workspace& workspace_;
  const Trace& trace_;
  const PlayOptions& options_;
  Answers answers_;
  Awaiting awaiting_;
  std::deque<InTransit> in_transit_;
  // The action of each answered command, for naming a cancellation that comes after the answer.
  std::map<std::pair<AgentId, CommandId>, std::string> answered_;
  TickOutput output_;
  Micros now_ = 0;
};

}  // namespace

std::optional<Failure> play(const Scenario& scenario, const std::shared_ptr<const Library>& library,
                            Workspace& workspace, const Trace& trace, const PlayOptions& options) {
  CountJudges counts;
  for (const Step& step : scenario.steps) counts.emplace_back(step.counts.begin(), step.counts.end());
  const bool picks_one = scenario.seeds > 1 && options.only_seed;
  for (std::uint64_t played = 0; played < (picks_one ? 1 : scenario.seeds); ++played) {
    const std::uint64_t seed = picks_one ? *options.only_seed : scenario.seed + played;
    if (trace && scenario.seeds > 1) trace(fmt::format("seed {}", seed));
    World world(library, seed);
    world.set_probe(options.probe);
    std::optional<Failure> failure = Player(scenario, world, workspace, trace, options).play(counts);
    if (!failure) continue;
    if (failure->agent) {
      World again(library, seed);
      for (std::string& line :
           Player(scenario, again, workspace, {}, options).explain(*failure->agent, *failure->tick))
        failure->details.push_back(std::move(line));
    }
    if (scenario.seeds > 1) {
      failure->message = fmt::format("seed {}, {}", seed, failure->message);
      if (!picks_one) failure->details.push_back(fmt::format("to see it: --only-seed {} --trace", seed));
    }
    return failure;
  }
  return picks_one ? std::nullopt : judge_all_means(scenario, counts);
}

}  // namespace brainyard::scenario
