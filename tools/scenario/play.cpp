#include "tools/scenario/play.hpp"

#include <fmt/core.h>

#include "core/value/text.hpp"

namespace brainyard::scenario {
namespace {

// A step's commands and errors are kept until it is judged.
constexpr std::size_t kMostRecorded = 1000000;

class Player {
 public:
  Player(const Scenario& scenario, std::shared_ptr<const Library> library, Workspace& workspace,
         const Trace& trace)
      : scenario_(scenario),
        world_(std::move(library), scenario.seed),
        workspace_(workspace),
        trace_(trace),
        answers_(scenario.answers) {}

  std::optional<Failure> play() {
    std::size_t number = 0;
    for (const Step& step : scenario_.steps) {
      const std::string title =
          fmt::format("step {}{}", ++number, step.note.empty() ? "" : " (" + step.note + ")");
      if (trace_) trace_(title);
      std::optional<Failure> failure = play_step(step);
      if (!failure) continue;
      failure->message = title + ": " + failure->message;
      add_state(*failure);
      return failure;
    }
    return std::nullopt;
  }

 private:
  struct Awaited {
    std::string action;
    Answer answer;
    Micros sent;
  };
  using Awaiting = std::map<std::pair<AgentId, CommandId>, Awaited>;

  std::optional<Failure> play_step(const Step& step) {
    for (const auto& [action, answer] : step.answers) answers_[action] = answer;
    StepRecord record;
    for (std::uint64_t tick = 0; tick < step.ticks; ++tick) {
      TickInput input = tick == 0 ? step.changes : TickInput();
      input.time = now_ += scenario_.tick_length;
      for (const AgentId gone : input.despawn) {
        awaiting_.erase(awaiting_.lower_bound({gone, 0}), awaiting_.upper_bound({gone, UINT64_MAX}));
      }
      for (const Result& result : tick == 0 ? std::span(step.results) : std::span<const Result>()) {
        if (give(result, input)) continue;
        return Failure{result.position,
                       fmt::format("agent {} is not awaiting {}", result.agent, result.action), result.agent};
      }
      answer_what_is_due(input);
      world_.tick(input, output_, workspace_);
      take_output(record);
      if (record.commands.size() + record.errors.size() > kMostRecorded) {
        return Failure{step.position,
                       fmt::format("more than {} commands and errors in one step", kMostRecorded)};
      }
    }
    return judge_step(step, record, scenario_.ignored, world_);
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
    return awaiting_.erase(command);
  }

  Answer answer_for(const std::string& action) const {
    auto found = answers_.find(action);
    if (found == answers_.end()) found = answers_.find("*");
    return found == answers_.end() ? Answer{.after = kNever} : found->second;
  }

  SentCommand take_command(const CommandBatch& batch, const Command& command) {
    const CommandId id = batch.id_of(command);
    if (command.action == kCancel) {
      const auto cancelled = awaiting_.extract({command.agent, id});
      return {now_, command.agent, true, cancelled ? cancelled.mapped().action : std::to_string(id)};
    }
    const std::string& action = output_.text_of(batch, command.action);
    if (id != 0) awaiting_[{command.agent, id}] = {action, answer_for(action), now_};
    std::vector<MapEntry> args;
    for (const Argument& argument : batch.arguments_of(command)) {
      args.push_back({Value::string(output_.text_of(batch, argument.name)), argument.value});
    }
    return {now_, command.agent, false, action, Value::map(std::move(args))};
  }

  void take_output(StepRecord& record) {
    for (const CommandBatch& batch : output_.batches) {
      for (const Command& command : batch.commands) {
        const SentCommand& sent = record.commands.emplace_back(take_command(batch, command));
        if (trace_) note(sent.agent, describe_command(sent.cancels, sent.action, sent.args));
      }
    }
    for (const LogLine& line : output_.report.log) note(line.agent, "log: " + line.text);
    for (const TickError& error : output_.report.errors) {
      note(error.agent, fmt::format("{}: {}", name_of(error.code), error.message));
      record.errors.push_back(error);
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
    std::string running, awaiting;
    for (const Value& node : agent->running) running += (running.empty() ? "nodes " : " > ") + to_text(node);
    for (const AwaitedCommand& command : agent->awaiting) {
      awaiting += (awaiting.empty() ? "" : ", ") + describe_command(false, command.action, command.args);
    }
    if (!running.empty()) failure.details.push_back("running:  " + running);
    if (!awaiting.empty()) failure.details.push_back("awaiting: " + awaiting);
    failure.details.push_back("vars:     " + to_json(agent->vars));
  }

  const Scenario& scenario_;
  World world_;
  Workspace& workspace_;
  const Trace& trace_;
  Answers answers_;
  Awaiting awaiting_;
  TickOutput output_;
  Micros now_ = 0;
};

}  // namespace

std::optional<Failure> play(const Scenario& scenario, std::shared_ptr<const Library> library,
                            Workspace& workspace, const Trace& trace) {
  return Player(scenario, std::move(library), workspace, trace).play();
}

}  // namespace brainyard::scenario
