#include "tests/sim/engine_run.hpp"

#include <atomic>
#include <thread>

#include "core/value/text.hpp"
#include "tests/support/ticks.hpp"

namespace brainyard::sim {

EngineRun::EngineRun(std::shared_ptr<const Library> library, std::uint64_t seed, std::size_t threads)
    : world(std::move(library), seed) {
  for (std::size_t i = 0; i < threads; ++i) workers_.emplace_back(i);
}

std::size_t EngineRun::tick(const TickInput& input) {
  jobs_ = 0;
  // As in a server, a thread's worlds use one workspace. Whatever one leaves there would show in another.
  thread_local Workspace shared;
  workers_.size() > 1 ? world.tick(input, output, workers_.front(), this) : world.tick(input, output, shared);
  return jobs_;
}

void EngineRun::share(std::size_t count, const Job& job) {
  jobs_ += count;
  std::atomic<std::size_t> taken = 0;
  const auto work = [&](Workspace& workspace) {
    for (std::size_t i = taken++; i < count; i = taken++) job(count - 1 - i, workspace);
  };
  std::vector<std::thread> helpers;
  for (std::size_t i = 1; i < workers_.size(); ++i) helpers.emplace_back(work, std::ref(workers_[i]));
  work(workers_.front());
  for (std::thread& helper : helpers) helper.join();
}

std::string EngineRun::reply() const {
  std::string text;
  for (const CommandBatch& batch : output.batches) {
    for (const Command& command : batch.commands) {
      text += std::to_string(command.agent) + ": ";
      text += test::command_text(command.action == kCancel ? "cancel" : output.text_of(batch, command.action),
                                 batch.id_of(command), {});
      for (const Argument& argument : batch.arguments_of(command)) {
        text += ' ' + output.text_of(batch, argument.name) + '=' + to_json(argument.value);
      }
      text += '\n';
    }
  }
  for (const TickError& error : output.report.errors) {
    text += std::to_string(error.agent.value_or(0)) + ": " + std::string(name_of(error.code)) + ' ' +
            error.message + '\n';
  }
  return text + std::to_string(output.report.errors_left_out) + " errors left out\n";
}

std::string EngineRun::outcomes_and_variables() const {
  std::string text = lines_of(test::outcome_by_agent(output));
  for (const AgentSummary& agent : world.list()) {
    text += std::to_string(agent.id) + " has " + to_json(world.inspect(agent.id).value().vars) + '\n';
  }
  return text;
}

void Story::add(const Value& changes, const TickOutput& output) {
  ticks_.push_back({changes, test::outcome_text(output)});
}

std::string Story::ending_in(const std::string& difference) const {
  std::string text;
  for (const auto& [changes, outcome] : ticks_) text += to_json(changes) + "\n    => " + outcome + '\n';
  return text + difference;
}

std::string lines_of(const std::map<AgentId, std::string>& outcomes) {
  std::string text;
  for (const auto& [agent, outcome] : outcomes) text += std::to_string(agent) + ": " + outcome + '\n';
  return text;
}

std::string first_difference(const char* name, const std::string& text, const char* other_name,
                             const std::string& other) {
  std::size_t at = 0;
  while (at < text.size() && at < other.size() && text[at] == other[at]) ++at;
  const std::size_t start = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
  const auto line = [start](const std::string& whole) {
    return whole.substr(start, whole.find('\n', start) - start);
  };
  return std::string(name) + ": " + line(text) + '\n' + other_name + ": " + line(other);
}

}  // namespace brainyard::sim
