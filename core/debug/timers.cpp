#include "core/debug/timers.hpp"

#include <algorithm>

namespace brainyard::debug {
namespace {

const CellInfo* find_cell(const std::vector<CellInfo>& cells, std::string_view name) {
  const auto found = std::ranges::find(cells, name, &CellInfo::name);
  return found == cells.end() ? nullptr : &*found;
}

// Nothing if there is no such cell, or it holds kNotYet.
std::optional<std::int64_t> word_named(const Agent& agent, const std::vector<CellInfo>& cells,
                                       std::string_view name) {
  const CellInfo* cell = find_cell(cells, name);
  if (!cell || agent[WordCell{cell->index}] == kNotYet) return std::nullopt;
  // An imported brain may hold anything, and times are added and subtracted here.
  const std::int64_t word = agent[WordCell{cell->index}];
  return cell->unit == Unit::kTime ? std::clamp(word, -4 * kLatestTime, 4 * kLatestTime) : word;
}

// A paused agent's timers stand still under rules 2.
Micros timer_clock(const Agent& agent) {
  return word_named(agent, agent.run().program.shared_cells, "paused at").value_or(agent.now());
}

std::optional<Micros> last_success_of(const TreePlan& plan, const Agent& agent) {
  const std::string key(plan.source(agent.node()).args.field("key").as_string());
  return key.empty() ? word_named(agent, agent.node().cells, "last success")
                     : word_named(agent, agent.run().program.shared_cells, "cooldown " + key);
}

// See WaitLength, which draws a wait's numbers at the first attempt after it began.
std::optional<Micros> length_of_wait(NodeReader& reader, const Agent& agent, std::string_view arg,
                                     std::optional<Micros> began) {
  const Value& args = reader.plan().source(agent.node()).args;
  const std::string key(args.field("key").as_string());
  const auto kept = [&](const std::string& name) {
    return key.empty() ? word_named(agent, agent.node().cells, name)
                       : word_named(agent, agent.run().program.shared_cells, name + " of " + key);
  };
  const std::optional<std::uint64_t> stream =
      began && kept("time of draw") == began ? kept("draw") : std::nullopt;
  const std::optional<Value> seconds = reader.work_out(agent, args.field(arg), nullptr, stream);
  return seconds ? micros_from_seconds(seconds->as_number()) : std::nullopt;
}

class TimerList {
 public:
  TimerList(NodeReader& reader, const Agent& at_root, const std::vector<bool>& running)
      : reader_(reader),
        plan_(reader.plan()),
        root_(at_root),
        running_(running),
        now_(timer_clock(at_root)) {}

  void add(const Node& node) {
    const bool parent_runs = node.parent && running_[node.parent->index];
    if (plan_.is(node, Role::kCooldown)) {
      if (!plan_.source(node).args.field("per").is_null()) return add_cooldowns_by_value(node);
      add_wait(node, "duration", last_success_of(plan_, Agent(root_.run(), node, root_.row())));
    } else if (plan_.is(node, "Throttle")) {
      if (!running_[node.index]) add_wait(node, "interval", word(node, "last began"));
    } else if (running_[node.index] && plan_.is(node, "ThinkEvery")) {
      if (const std::optional<Micros> due = word(node, "due"); due && *due > now_)
        timers.push_back({node.index, Timer::State::kRunning, time_left(*due, now_)});
    } else if (parent_runs && plan_.is(node, Role::kTransition)) {
      add_transition(node);
    } else if (parent_runs && plan_.is(node, "Every")) {
      add_every(node);
    } else if (running_[node.index] && plan_.is(node, "WaitUntil")) {
      timers.push_back({node.index, Timer::State::kUntil});
    } else if (const auto deadline = running_[node.index] ? word(node, "deadline") : std::nullopt) {
      timers.push_back({node.index, Timer::State::kCounting, time_left(*deadline, now_)});
    }
  }

  std::vector<Timer> timers;

 private:
  static std::optional<Micros> time_left(Micros due, Micros now) {
    return due > kLatestTime ? std::nullopt : std::optional(due - now);
  }

  std::optional<std::int64_t> word(const Node& node, std::string_view name) const {
    return word_named(root_, node.cells, name);
  }

  void add_every(const Node& node) {
    const std::optional<Micros> due = word(node, "due"), frozen_since = word(*node.parent, "frozen since");
    if (!due) return;
    const std::optional<Micros> left = time_left(*due, frozen_since.value_or(now_));
    const Timer::State state = running_[node.index] ? Timer::State::kRunning
                               : !left              ? Timer::State::kOver
                               : frozen_since       ? Timer::State::kFrozen
                               : *left <= 0         ? Timer::State::kDue
                                                    : Timer::State::kCounting;
    timers.push_back({node.index, state, left});
  }

  void add_transition(const Node& node) {
    const Value& after = plan_.source(node).args.field("after");
    const std::optional<Micros> length =
        after.is_string() ? word(node, "after") : micros_from_seconds(after.as_number());
    if (!length || *length < 0 || *length > kLatestTime) return;
    const std::optional<Micros> began = timer_start(node);
    if (began && *began + *length > now_)
      timers.push_back({node.index, Timer::State::kCounting, time_left(*began + *length, now_)});
  }

  std::optional<Micros> timer_start(const Node& transition) const {
    if (const auto taken = word(transition, "taken"))
      return *taken ? std::nullopt : word(*transition.parent, "started time");
    if (plan_.is(*transition.parent, Role::kState)) return word(*transition.parent, "entered time");
    const std::string_view target = plan_.label(transition);
    for (const Node* state : transition.parent->children) {
      if (running_[state->index] && plan_.label(*state) != target) return word(*state, "entered time");
    }
    return std::nullopt;
  }

  void add_wait(const Node& node, std::string_view arg, std::optional<Micros> began) {
    if (!began) return;
    const Agent agent(root_.run(), node, root_.row());
    const bool readable = plan_.source(node).args.field(arg).is_number() || has_its_variables(node, running_);
    const std::optional<Micros> length = readable ? length_of_wait(reader_, agent, arg, began) : std::nullopt;
    const Micros since = now_ - *began;
    if (!length || *length > since)
      timers.push_back(
          {node.index, Timer::State::kCounting, length ? std::optional(*length - since) : length});
  }

  // Each is a list: the last success, the value, and the length that the wait had then.
  void add_cooldowns_by_value(const Node& node) {
    const CellInfo* cell = find_cell(node.cells, "timers");
    if (!cell) return;
    const Value all = root_[ValueCell{static_cast<std::uint32_t>(cell->index)}];
    for (const Value& timer : all.as_list()) {
      const std::span<const Value> parts = timer.as_list();
      if (parts.size() < 3) continue;
      const double left = parts[0].as_number() + parts[2].as_number() - static_cast<double>(now_);
      if (left > 0 && left < static_cast<double>(kLatestTime))
        timers.push_back({node.index, Timer::State::kCounting, static_cast<Micros>(left), parts[1]});
    }
  }

  NodeReader& reader_;
  const TreePlan& plan_;
  const Agent& root_;
  const std::vector<bool>& running_;
  const Micros now_;
};

bool is_threat_node(const TreePlan& plan, const Node& node) {
  const NodeSpec& spec = *plan.source(node).spec;
  return node.inputs.size() == 1 && !spec.scripted &&
         (spec.name.ends_with("Threat") || spec.name == "Taunt" || spec.name == "ChooseVictim");
}

ThreatTable read_threat_table(const Agent& agent, const std::string& variable) {
  ThreatTable table{variable, agent.input(0)};
  const std::vector<CellInfo>& shared = agent.run().program.shared_cells;
  const std::optional<Micros> until = word_named(agent, shared, "taunt of " + variable);
  const std::optional<std::int64_t> taunter = word_named(agent, shared, "taunter of " + variable);
  if (until && taunter && *until > timer_clock(agent)) {
    table.taunter = Value::unsigned_integer(static_cast<std::uint64_t>(*taunter));
    table.taunt_left = *until - timer_clock(agent);
  }
  return table;
}

}  // namespace

std::string_view word_for(Timer::State state) {
  constexpr std::string_view kWords[] = {"counting", "due", "running", "frozen", "over", "until"};
  return kWords[static_cast<std::size_t>(state)];
}

std::vector<Timer> timers_of(NodeReader& reader, ChunkRun& run, Row row, const std::vector<bool>& running) {
  const Agent at_root(run, run.program.root(), row);
  TimerList list(reader, at_root, running);
  for (const Node& node : reader.plan().nodes()) list.add(node);
  return std::move(list.timers);
}

std::optional<Micros> time_since_success(const TreePlan& plan, const Agent& agent) {
  const std::optional<Micros> last = last_success_of(plan, agent);
  return last ? std::optional(timer_clock(agent) - *last) : std::nullopt;
}

std::optional<Micros> cooldown_length(NodeReader& reader, const Agent& agent) {
  return length_of_wait(reader, agent, "duration", last_success_of(reader.plan(), agent));
}

std::vector<ThreatTable> threat_tables_of(const TreePlan& plan, ChunkRun& run, Row row,
                                          const std::vector<bool>& running) {
  std::vector<ThreatTable> tables;
  for (const Node& node : plan.nodes()) {
    if (!is_threat_node(plan, node)) continue;
    const Agent agent(run, node, row);
    const auto in_sight = [&](const Variable& variable) {
      return variable.used() &&
             (variable.place != Variable::Place::kLocal || has_its_variables(node, running));
    };
    if (!in_sight(node.inputs.front())) continue;
    const std::string& variable = plan.source(node).input.front();
    auto table = std::ranges::find(tables, variable, &ThreatTable::variable);
    if (table == tables.end()) table = tables.insert(table, read_threat_table(agent, variable));
    if (table->victim.is_null() && !node.outputs.empty() && in_sight(node.outputs.front()))
      table->victim = agent.get(node.outputs.front());
  }
  return tables;
}

}  // namespace brainyard::debug
