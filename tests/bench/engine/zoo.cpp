// zoo: many seeded random trees and Lua tasks, mixed in one world.
#include <fmt/format.h>

#include "tests/bench/common/skirmish.hpp"
#include "tests/bench/engine/scenario.hpp"
#include "tests/support/notation.hpp"

namespace brainyard::bench {
namespace {

constexpr std::size_t kZooTreeNodes = 100;
constexpr std::size_t kSenses = 8;  // sense0 and so on, which the game writes.
constexpr std::size_t kMoods = 4;   // mood0 and so on, which tasks write.

// A task's body in both languages. {a} and {b} are keys, {m} is a mood, {k} is 2 to 9, and {t} is 20 to 79.
struct TaskShape {
  const char* lua;
  const char* javascript;
};

constexpr TaskShape kTaskShapes[] = {
    {"return (bb:get('{a}') * {k} + bb:get('{b}')) % 100 < {t}",
     "return (bb.get('{a}') * {k} + bb.get('{b}')) % 100 < {t}"},
    {"local a, b = bb:get('{a}'), bb:get('{b}') if a > b then return a - b > {k} end return bb:get('{m}') < "
     "{t}",
     "const a = bb.get('{a}'), b = bb.get('{b}'); if (a > b) return a - b > {k}; return bb.get('{m}') < {t}"},
    {"local sum, a = 0, bb:get('{a}') for i = 1, {k} do sum = sum + a * i % {t} end return sum % 3 > 0",
     "let sum = 0; const a = bb.get('{a}'); for (let i = 1; i <= {k}; i++) sum += a * i % {t}; return sum % "
     "3 > 0"},
    {"return math.sqrt(bb:get('{a}') * bb:get('{b}') + {k}) < {t}",
     "return Math.sqrt(bb.get('{a}') * bb.get('{b}') + {k}) < {t}"},
    {"bb:set('{m}', (bb:get('{m}') * {k} + bb:get('{a}') + {t}) % 100) return true",
     "bb.set('{m}', (bb.get('{m}') * {k} + bb.get('{a}') + {t}) % 100); return true"},
    {"bb:emit('skill{k}', {{ power = math.min(bb:get('{a}'), {t}), aim = bb:get('{b}') }}) return true",
     "game.send('skill{k}', {{ power: Math.min(bb.get('{a}'), {t}), aim: bb.get('{b}') }}); return true"},
};

class ZooKeeper {
 public:
  explicit ZooKeeper(std::size_t tasks) : tasks_(tasks) {}

  void add_tasks(Scenario& zoo) {
    std::string script;
    for (std::size_t task = 0; task < tasks_; ++task) {
      const TaskShape& shape = kTaskShapes[task % std::size(kTaskShapes)];
      const std::string a = key(), b = key(), mood = fmt::format("mood{}", dice_.below(kMoods));
      const std::uint64_t small = 2 + dice_.below(8), threshold = 20 + dice_.below(60);
      const auto filled = [&](const char* body) {
        return fmt::format(fmt::runtime(body), fmt::arg("a", a), fmt::arg("b", b), fmt::arg("m", mood),
                           fmt::arg("k", small), fmt::arg("t", threshold));
      };
      script += fmt::format("brainyard.task('Task{}', function(bb) {} end)\n", task, filled(shape.lua));
      zoo.peer_tasks.push_back(
          {Value::string(fmt::format("Task{}", task)), Value::string(filled(shape.javascript))});
    }
    zoo.files.scripts.push_back({"zoo.lua", script});
  }

  // Exactly `nodes` nodes. Sequences and selectors alternate, as they do in trees that people write.
  std::string branch(std::size_t nodes, bool in_sequence) {
    if (nodes == 1) return leaf(in_sequence);
    if (nodes == 2 || dice_.percent(15)) {
      const std::string head = decorator();
      return head + "[" + branch(nodes - 1, in_sequence) + "]";
    }
    std::vector<std::size_t> sizes(std::min<std::size_t>(2 + dice_.below(4), nodes - 1), 1);
    // A sequence opens with a leaf, which is often its condition.
    const std::size_t first_to_grow = in_sequence ? 0 : 1;
    for (std::size_t left = nodes - 1 - sizes.size(); left > 0; --left) {
      ++sizes[first_to_grow + dice_.below(sizes.size() - first_to_grow)];
    }
    std::string text = in_sequence ? "Selector[" : "Sequence[";
    for (const std::size_t size : sizes) text += branch(size, !in_sequence) + ",";
    text.back() = ']';
    return text;
  }

 private:
  std::string key() {
    const std::uint64_t index = dice_.below(kSenses + kMoods);
    return index < kSenses ? fmt::format("sense{}", index) : fmt::format("mood{}", index - kSenses);
  }

  std::string condition(std::uint64_t least_chance) {
    const std::string name = key();
    return fmt::format("{{value: '{} < {}'}}", name, least_chance + dice_.below(30));
  }

  std::string decorator() {
    const std::uint64_t kind = dice_.below(10);
    if (kind < 4) return "Guard" + condition(65);
    if (kind < 7) return fmt::format("Cooldown{{duration: {}}}", 2 + dice_.below(5));
    return kind < 9 ? "Invert" : "AlwaysSuccess";
  }

  std::string leaf(bool in_sequence) {
    const std::uint64_t kind = dice_.below(100);
    if (kind < 45) return fmt::format("Task{}", dice_.below(tasks_));
    if (kind < 70) return "Check" + condition(in_sequence ? 50 : 10);
    if (kind < 94) return fmt::format("act{}", dice_.below(8));
    return kind < 98 ? "move_to!(sense0)" : fmt::format("Wait{{time: {}}}", 1 + dice_.below(2));
  }

  std::size_t tasks_;
  Dice dice_;
};

std::vector<std::string> numbered_keys(std::string_view stem, std::size_t count) {
  std::vector<std::string> keys(count);
  for (std::size_t index = 0; index < count; ++index) keys[index] = fmt::format("{}{}", stem, index);
  return keys;
}

}  // namespace

Figures zoo_workload(const Options& options) {
  Scenario zoo{.agents = options.size(10000, 100), .agreed_commands = options.size(465929, 3726)};
  const std::size_t trees = options.size(100, 10);
  ZooKeeper keeper(options.size(300, 30));
  keeper.add_tasks(zoo);
  for (std::size_t tree = 0; tree < trees; ++tree) {
    zoo.files.trees.push_back(
        {fmt::format("beast{}.json", tree), test::tree_file(keeper.branch(kZooTreeNodes, true))});
  }

  Dice dice;
  zoo.inputs.resize(25);
  TickInput& first = zoo.inputs.front();
  for (AgentId agent = 0; agent < zoo.agents; ++agent) {
    first.spawn.push_back({agent, first.names.intern(fmt::format("beast{}", dice.below(trees)))});
  }
  add_random_columns(first, first.columns, zoo.agents, numbered_keys("mood", kMoods), dice);
  for (std::size_t tick = 0; tick < zoo.inputs.size(); ++tick) {
    TickInput& input = zoo.inputs[tick];
    input.time = static_cast<Micros>(tick) * kSecond;
    add_random_columns(input, input.columns, zoo.agents, numbered_keys("sense", kSenses), dice);
  }
  return play(std::move(zoo), options);
}

}  // namespace brainyard::bench
