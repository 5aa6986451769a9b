#include "tests/support/game.hpp"

#include <stdexcept>

#include "core/library/load_library.hpp"
#include "core/value/text.hpp"
#include "tests/support/ticks.hpp"

namespace brainyard::test {
namespace {

std::string lines_of(const Diagnostics& diagnostics) {
  std::string lines;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity != Severity::kNote) lines += to_string(diagnostic) + '\n';
  }
  return lines;
}

}  // namespace

std::shared_ptr<const Library> library_of(const Files& files, const LoadOptions& options) {
  const LoadResult loaded = load_library(project_of(files), options);
  if (!loaded.library) throw std::runtime_error("the files did not load:\n" + lines_of(loaded.diagnostics));
  return loaded.library;
}

std::string load_problems(const Files& files, const LoadOptions& options) {
  return lines_of(load_library(project_of(files), options).diagnostics);
}

Game::Game(const Files& files, const LoadOptions& options, std::uint64_t seed)
    : options_(options), world_(library_of(files, options), seed) {}

Game Game::with_agent(std::string_view notation, Files other_files, const LoadOptions& options) {
  other_files.push_back({"t.json", tree_file(notation)});
  Game game(other_files, options);
  game.spawn_pending_ = true;
  return game;
}

std::string Game::tick(std::string_view changes) {
  Value request = value_of(changes);
  if (request.field("time").is_null()) {
    request = request.with_field(Value::string("time"), Value::unsigned_integer(world_.tick_number() + 1));
  }
  TickInput input = tick_input_of(request);
  if (std::exchange(spawn_pending_, false)) {
    input.spawn.insert(input.spawn.begin(), Spawn{.agent = 1, .tree = input.names.intern("t")});
  }
  world_.tick(input, output_, workspace_);
  return outcome_text(output_);
}

std::string Game::set(std::string_view vars) {
  return tick("{set: [{agent: 1, vars: " + std::string(vars) + "}]}");
}

std::string Game::answer(CommandId id, bool success, std::string_view values) {
  return tick("{results: [{agent: 1, id: " + std::to_string(id) + ", status: '" +
              (success ? "success" : "failure") + "', values: " + std::string(values) + "}]}");
}

std::string Game::event(std::string_view name, std::string_view data) {
  return tick("{events: [{agent: 1, name: '" + std::string(name) + "', data: " + std::string(data) + "}]}");
}

std::string Game::idle(int ticks) {
  std::string outcomes;
  for (int i = 0; i < ticks; ++i) outcomes += (i == 0 ? "" : "|") + tick();
  return outcomes;
}

AgentDetails Game::details(AgentId agent) const {
  std::optional<AgentDetails> found = world_.inspect(agent);
  if (!found) throw std::out_of_range("there is no agent " + std::to_string(agent));
  return std::move(*found);
}

std::string Game::vars(AgentId agent) const { return to_json(details(agent).vars); }

std::string Game::running(AgentId agent) const { return to_json(Value::list(details(agent).running)); }

std::string Game::error_messages() const {
  std::string lines;
  for (const TickError& error : output_.report.errors) lines += error.message + '\n';
  return lines;
}

std::string Game::log() const {
  std::string lines;
  for (const LogLine& line : output_.report.log) lines += line.text + '\n';
  return lines;
}

bool Game::reload(const Files& files) { return world_.adopt(library_of(files, options_)); }

}  // namespace brainyard::test
