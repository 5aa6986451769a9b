#include "tests/sim/checks.hpp"

#include "core/engine/snapshot.hpp"
#include "core/value/text.hpp"
#include "tests/sim/engine_run.hpp"
#include "tests/sim/reference/kinds.hpp"
#include "tests/sim/reference/world.hpp"
#include "tests/sim/responder.hpp"
#include "tests/support/game.hpp"
#include "tests/support/ticks.hpp"

namespace brainyard::sim {
namespace {

std::optional<std::string> state_difference(const World& engine, const reference::World& plain,
                                            Sleep& sleep) {
  if (engine.agent_count() != plain.agents.size()) return "the counts of agents differ";
  for (const auto& [id, agent] : plain.agents) {
    const std::optional<AgentDetails> details = engine.inspect(id);
    if (!details) return "the engine lacks agent " + std::to_string(id);
    ++sleep.agent_ticks;
    sleep.asleep += details->asleep && agent.enabled && !agent.paused_since && agent.every == 1;
    const Value ours = Value::list({details->vars, Value::list(details->running)});
    const Value theirs = Value::list({plain.variables_of(id), plain.running_nodes_of(id)});
    if (ours == theirs) continue;
    return "the variables and running nodes of agent " + std::to_string(id) + '\n' +
           first_difference("   engine", to_json(ours), "reference", to_json(theirs));
  }
  return std::nullopt;
}

}  // namespace

reference::World reference_for(const Scenario& scenario) {
  reference::TreeFiles files;
  for (const SourceFile& file : scenario.all_files()) {
    if (file.path.ends_with(".json")) files[file.path] = test::value_of(file.bytes);
  }
  return {.files = std::move(files),
          .seed = scenario.seed,
          .limits = scenario.options.limits,
          .rules = scenario.rules,
          .space = {scenario.space}};
}

Scenario with_ballast(Scenario scenario) {
  const Sketch ballast{"Sequence", std::vector<Sketch>(150, {"JustSuccess"})};
  for (const char* name : {"tree0", "tree1"}) {
    scenario.trees[name] = {"IfElse", {{"JustSuccess"}, scenario.trees[name], ballast}};
  }
  return scenario;
}

std::optional<std::string> differs_from_reference(const Scenario& scenario, Sleep& sleep) {
  LoadOptions options = scenario.options;
  options.limits.reply_errors = UINT32_MAX;
  EngineRun engine(test::library_of(scenario.all_files(), options), scenario.seed);
  reference::World plain = reference_for(scenario);

  Responder responder(scenario.seed);
  Story story;
  for (const ScriptedTick& tick : scenario.ticks) {
    const Value changes = responder.complete(tick);
    engine.tick(test::tick_input_of(changes));
    responder.observe(engine.output);
    story.add(changes, engine.output);
    const std::string ours = lines_of(test::outcome_by_agent(engine.output));
    const std::string theirs = lines_of(plain.tick(changes));
    if (ours != theirs) return story.ending_in(first_difference("   engine", ours, "reference", theirs));
    if (const auto difference = state_difference(engine.world, plain, sleep))
      return story.ending_in(*difference);
  }
  return std::nullopt;
}

std::set<std::string> kinds_run_in(const Scenario& scenario) {
  reference::World plain = reference_for(scenario);
  for (const ScriptedTick& tick : scenario.ticks) plain.tick(tick.changes);
  std::set<std::string> names;
  for (const auto& [name, kind] : reference::all_kinds()) {
    if (plain.kinds_run.contains(&kind)) names.insert(name);
  }
  return names;
}

std::optional<std::string> differs_when_restored(const Scenario& scenario) {
  const std::shared_ptr<const Library> library = test::library_of(scenario.all_files(), scenario.options);
  EngineRun steady(library, scenario.seed);
  EngineRun restarted(library, scenario.seed);
  Responder responder(scenario.seed);
  Story story;
  for (const ScriptedTick& tick : scenario.ticks) {
    const Value changes = responder.complete(tick);
    const TickInput input = test::tick_input_of(changes);
    steady.tick(input);
    restarted.tick(input);
    responder.observe(steady.output);
    story.add(changes, steady.output);
    const std::string wanted = steady.reply() + steady.outcomes_and_variables();
    const std::string got = restarted.reply() + restarted.outcomes_and_variables();
    if (got != wanted) return story.ending_in(first_difference("   steady", wanted, "restarted", got));
    // Only after some ticks, so that a restored world also has time to fall asleep.
    if (Dice(scenario.seed + changes.field("time").bits()).percent(50)) continue;
    RestoredWorld restored = restore_world(save_world(restarted.world), library);
    if (!restored.world) return story.ending_in("the snapshot was refused: " + restored.error);
    restarted.world = std::move(*restored.world);
  }
  return std::nullopt;
}

std::optional<std::string> differs_across_threads(const Scenario& scenario, std::size_t& most_jobs) {
  LoadOptions options = scenario.options;
  options.workers = 4;
  const std::shared_ptr<const Library> library =
      test::library_of(with_ballast(scenario).all_files(), options);
  EngineRun alone(library, scenario.seed);
  EngineRun shared[] = {{library, scenario.seed, 2}, {library, scenario.seed, 4}};
  Responder responder(scenario.seed);
  for (const ScriptedTick& tick : scenario.ticks) {
    const TickInput input = test::tick_input_of(responder.complete(tick));
    alone.tick(input);
    responder.observe(alone.output);
    const std::string wanted = alone.reply();
    for (EngineRun& run : shared) {
      most_jobs = std::max(most_jobs, run.tick(input));
      if (run.reply() == wanted) continue;
      return "tick " + std::to_string(run.output.tick) + '\n' +
             first_difference("one thread", wanted, "several", run.reply());
    }
  }
  const std::string snapshot = save_world(alone.world);
  for (const EngineRun& run : shared) {
    if (save_world(run.world) != snapshot) return "the final snapshots differ";
  }
  return std::nullopt;
}

}  // namespace brainyard::sim
