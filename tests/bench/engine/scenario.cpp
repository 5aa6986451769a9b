#include "tests/bench/engine/scenario.hpp"

#include <fstream>
#include <set>
#include <stdexcept>

#include "core/engine/random.hpp"
#include "core/value/text.hpp"

namespace brainyard::bench {
namespace {

// Not timed, for either contender: they spawn the agents and warm the JIT compilers.
constexpr std::size_t kWarmUpTicks = 5;

Value object_of(std::initializer_list<std::pair<std::string_view, Value>> fields) {
  std::vector<MapEntry> entries;
  for (const auto& [name, value] : fields) entries.push_back({Value::string(name), value});
  return Value::map(std::move(entries));
}

template <class Items, class Convert>
Value list_of(const Items& items, Convert convert) {
  std::vector<Value> values;
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(convert(item));
  return Value::list(std::move(values));
}

// As JSON lines would carry it.
Value recorded_tick(const TickInput& input) {
  const auto id = Value::unsigned_integer;
  const auto name = [&](InputName index) { return Value::string(input.names[index]); };
  const auto vars = [&](AssignmentRange range) {
    std::vector<MapEntry> entries;
    for (const Assignment& one : input.vars(range)) entries.push_back({name(one.key), one.value});
    return Value::map(std::move(entries));
  };
  const auto block = [&](const ColumnBlock& one) {
    std::vector<MapEntry> entries;
    for (const Column& column : one.columns)
      entries.push_back({name(column.key), Value::list(column.values)});
    return object_of({{"ids", list_of(one.ids, id)}, {"vars", Value::map(std::move(entries))}});
  };
  const auto spawn = [&](const Spawn& one) {
    return object_of({{"agent", id(one.agent)}, {"tree", name(one.tree)}, {"vars", vars(one.vars)}});
  };
  const auto result = [&](const CommandResult& one) {
    const Value status = Value::string(one.success ? "success" : "failure");
    return object_of({{"agent", id(one.agent)}, {"id", id(one.id)}, {"status", status}});
  };
  const auto event = [&](const EventInput& one) {
    return object_of({{"agent", id(one.agent)}, {"name", name(one.name)}, {"data", one.data}});
  };
  return object_of({{"time", Value::number(seconds_from_micros(input.time))},
                    {"spawn", list_of(input.spawn, spawn)},
                    {"entities", list_of(input.entities, block)},
                    {"columns", list_of(input.columns, block)},
                    {"results", list_of(input.results, result)},
                    {"events", list_of(input.events, event)}});
}

void record(const Scenario& scenario, const Counts& counts, const std::string& path) {
  std::vector<MapEntry> trees, commands;
  for (const SourceFile& file : scenario.files.trees) {
    trees.push_back({Value::string(file.path), Value::string(file.bytes)});
  }
  for (const auto& [action, count] : counts) {
    commands.push_back({Value::string(action), Value::unsigned_integer(count)});
  }
  std::ofstream file(path);
  file << to_json(object_of({{"trees", Value::map(std::move(trees))},
                             {"tasks", Value::map(scenario.peer_tasks)},
                             {"ticks", list_of(scenario.inputs, recorded_tick)},
                             {"warmUpTicks", Value::unsigned_integer(kWarmUpTicks)},
                             {"counts", Value::map(std::move(commands))}}));
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

// Plays the game's side: each awaited command gets its result one or two ticks later, cancelled or not.
// Returns the least share of agents that sent a command in a tick.
double rehearse(Scenario& scenario, Match& match) {
  std::size_t fewest_acting = scenario.agents;
  for (std::size_t tick = 0; tick < scenario.inputs.size(); ++tick) {
    match.tick(scenario.inputs[tick]);
    std::set<AgentId> acting;
    for (const CommandBatch& batch : match.output.batches) {
      for (const Command& command : batch.commands) {
        if (command.action == kCancel) continue;
        acting.insert(command.agent);
        const CommandId id = batch.id_of(command);
        const std::uint64_t luck = scramble(scramble(command.agent) + id);
        const std::size_t due = tick + 1 + luck % 2;
        if (id == 0 || due >= scenario.inputs.size()) continue;
        scenario.inputs[due].results.push_back({command.agent, id, luck / 2 % 10 != 0});
      }
    }
    fewest_acting = std::min(fewest_acting, acting.size());
  }
  return static_cast<double>(fewest_acting) / static_cast<double>(scenario.agents);
}

}  // namespace

std::uint64_t Dice::below(std::uint64_t bound) { return scramble(++rolls_) % bound; }

void add_random_columns(TickInput& input, std::vector<ColumnBlock>& blocks, std::size_t count,
                        const std::vector<std::string>& keys, Dice& dice) {
  ColumnBlock& block = blocks.emplace_back();
  for (std::uint64_t id = 0; id < count; ++id) block.ids.push_back(id);
  for (const std::string& key : keys) {
    Column& column = block.columns.emplace_back(Column{input.names.intern(key), std::vector<Value>(count)});
    for (Value& value : column.values) value = Value::unsigned_integer(dice.below(100));
  }
}

Figures play(Scenario scenario, const Options& options) {
  const std::shared_ptr<const Library> library = load(scenario.files);
  Match rehearsal(library);
  const double acting_share = rehearse(scenario, rehearsal);
  if (!options.recording.empty()) record(scenario, rehearsal.counts, options.recording);
  std::uint64_t commands = 0;
  for (const auto& [action, count] : rehearsal.counts) commands += count;
  expect_counts("the engine", {{"commands", commands}}, {{"commands", scenario.agreed_commands}});

  const auto agent_ticks = static_cast<double>(scenario.agents * (scenario.inputs.size() - kWarmUpTicks));
  return median_of_rounds(options, [&] {
    Match match(library);
    double nanoseconds = 0;
    for (std::size_t tick = 0; tick < scenario.inputs.size(); ++tick) {
      const double spent = match.tick(scenario.inputs[tick]);
      if (tick >= kWarmUpTicks) nanoseconds += spent;
    }
    expect_counts("the engine", match.counts, rehearsal.counts);
    return Figures{{"engine_ns", nanoseconds / agent_ticks}, {"least_acting_share", acting_share}};
  });
}

}  // namespace brainyard::bench
