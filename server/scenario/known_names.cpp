#include "server/scenario/known_names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/game/game_file.hpp"
#include "core/load/project.hpp"
#include "core/value/text.hpp"

namespace brainyard::scenario {
namespace {

// Every string in a value, and every key.
void add_strings(const Value& value, KnownNames::Names& names) {
  if (value.is_string()) names.emplace(value.as_string());
  for (const Value& item : value.as_list()) add_strings(item, names);
  for (const MapEntry& entry : value.as_map()) {
    add_strings(entry.key, names);
    add_strings(entry.value, names);
  }
}

bool any_file_holds(const std::vector<SourceFile>& files, std::string_view text) {
  return std::any_of(files.begin(), files.end(), [&](const SourceFile& file) {
    return !is_scenario_file(file.path) && file.bytes.find(text) != std::string::npos;
  });
}

std::string hint_among(std::string_view name, const KnownNames::Names& names) {
  const std::vector<std::string_view> candidates(names.begin(), names.end());
  return did_you_mean(name, candidates, '\'');
}

}  // namespace

// Goes through one scenario, and keeps the first thing that it finds.
class KnownNames::Search {
 public:
  Search(const KnownNames& known, const Scenario& scenario) : known_(known) {
    add_answers(scenario.answers);
    for (const Step& step : scenario.steps) add_inputs(step);
    for (const Step& step : scenario.steps) check(step);
  }

  std::optional<Failure> found;

 private:
  void add_answer(const Answer& answer) {
    add_strings(answer.values, given_);
    add_strings(answer.set, given_);
  }
  void add_answers(const Answers& answers) {
    for (const auto& action : answers) {
      for (const Answer& answer : action.second) add_answer(answer);
    }
  }

  void add_inputs(const Step& step) {
    const TickInput& changes = step.changes;
    for (const std::string& name : changes.names.names()) {
      given_.insert(name);
      runs_scripts_ |= known_.trees_with_scripts_.contains(name);
    }
    for (const Assignment& item : changes.assignments) add_strings(item.value, given_);
    for (const EventInput& event : changes.events) add_strings(event.data, given_);
    for (const auto* blocks : {&changes.entities, &changes.columns}) {
      for (const ColumnBlock& block : *blocks) {
        for (const Column& column : block.columns) add_strings(Value::list(column.values), given_);
      }
    }
    for (const Spawn& spawn : changes.spawn) {
      agents_.insert(spawn.agent);
      runs_scripts_ |= !spawn.brain.is_null() && !known_.trees_with_scripts_.empty();
    }
    for (const Result& result : step.results) add_answer(result.answer);
    add_answers(step.answers);
  }

  void report(const Position& position, std::string message) {
    if (!found) found = Failure{position, std::move(message)};
  }

  void check_agent(const Position& position, AgentId agent) {
    if (!agents_.contains(agent)) report(position, fmt::format("this scenario has no agent {}", agent));
  }

  // A script may put a name together, so with scripts only a near miss is an error.
  void check_name(const Position& position, const std::string& name, const Names& names,
                  std::string_view problem) {
    if (found || names.contains(name)) return;
    const std::string hint = hint_among(name, names);
    if (runs_scripts_ &&
        (hint.empty() || given_.contains(name) || any_file_holds(known_.library_.files->scripts, name)))
      return;
    report(position, fmt::format("{} '{}'{}", problem, name, hint));
  }

  // So may an expression put a value together.
  void check_text(const Position& position, const Value& value) {
    const std::string_view text = value.as_string();
    if (found || text.empty() || known_.texts_.contains(text) || given_.contains(text)) return;
    const ProjectFiles& files = *known_.library_.files;
    if (any_file_holds(files.trees, text) || any_file_holds(files.scripts, text)) return;
    if (const std::string hint = hint_among(text, known_.texts_); !hint.empty())
      report(position,
             fmt::format("nothing in the project or the scenario has the value '{}'{}", text, hint));
  }

  void check(const CommandPattern& command) {
    if (command.agent) check_agent(command.position, *command.agent);
    check_name(command.position, command.action, known_.words_, "no tree or script sends");
    for (const MapEntry& argument : command.args.as_map())
      check_name(command.position, to_text(argument.key), known_.words_, "no command has an argument");
  }

  // An expectation of an absent command passes whatever value it asks for.
  void check_absent(const CommandPattern& command) {
    check(command);
    for (const MapEntry& argument : command.args.as_map()) check_text(command.position, argument.value);
  }

  void check(const Step& step) {
    for (const auto& [agent, expected] : step.expected) {
      if (!step.expects_no_others || !expected.commands.empty()) check_agent(expected.position, agent);
      for (const CommandPattern& command : expected.commands) check(command);
    }
    for (const CommandPattern& command : step.included) check(command);
    for (const CommandPattern& command : step.excluded) check_absent(command);
    for (const ExpectedCount& count : step.counts) {
      const bool allows_none =
          (count.count && count.count->least <= 0) || (count.mean_count && count.mean_count->least <= 0);
      allows_none ? check_absent(count.command) : check(count.command);
    }
    for (const ExpectedState& expected : step.states) {
      if (!known_.states_.contains(expected.state))
        report(expected.position, fmt::format("no machine has a state '{}'{}", expected.state,
                                              hint_among(expected.state, known_.states_)));
    }
    for (const ExpectedVariable& expected : step.variables) {
      if (expected.value.is_null() && !given_.contains(expected.key))
        check_name(expected.position, expected.key, known_.variables_, "nothing sets a variable");
    }
  }

  const KnownNames& known_;
  Names given_;  // Each key and string that the scenario gives the world.
  std::set<AgentId> agents_;
  bool runs_scripts_ = false;
};

KnownNames::KnownNames(const Library& library)
    : library_(library),
      words_(library.words->names().begin(), library.words->names().end()),
      variables_(library.keys.names().begin(), library.keys.names().end()) {
  for (const TreeSource& tree : *library.sources) add_tree(tree.name, tree.root);
  for (const auto& program : library.programs) {
    if (program->nodes.size() > program->root().end)
      trees_with_scripts_.insert(program->name);  // It has watchers.
  }
  if (library.game && library.game->commands) {
    for (const GameCommand& command : *library.game->commands) {
      words_.insert(command.name);
      for (const GameField& argument : command.args) words_.insert(argument.name);
    }
  }
  if (library.game && library.game->vars) {
    for (const GameField& variable : *library.game->vars) variables_.insert(variable.name);
  }
}

void KnownNames::add_tree(const std::string& tree, const NodeSource& node) {
  if (node.spec->scripted) trees_with_scripts_.insert(tree);
  if (node.spec->role == Role::kState) states_.emplace(node.args.field(node.spec->subject).as_string());
  for (const MapEntry& argument : node.args.as_map()) add_strings(argument.value, texts_);
  for (const NodeSource& child : node.children) add_tree(tree, child);
}

std::optional<Failure> KnownNames::find_impossible(const Scenario& scenario) const {
  return Search(*this, scenario).found;
}

}  // namespace brainyard::scenario
