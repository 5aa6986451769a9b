#include "tests/sim/shrink.hpp"

#include <stdexcept>

namespace brainyard::sim {
namespace {

class Shrinker {
 public:
  Shrinker(Scenario& scenario, const Check& check) : scenario_(scenario), check_(check) {}

  void run() {
    do {
      progressed_ = false;
      while (scenario_.ticks.size() > 1 && attempt(scenario_.ticks, without_last_quarter(scenario_.ticks))) {
      }
      for (auto tree = scenario_.trees.rbegin(); tree != scenario_.trees.rend(); ++tree) shrink(tree->second);
      for (std::size_t i = scenario_.ticks.size(); i-- > 1;)
        attempt(scenario_.ticks, without(scenario_.ticks, i));
      for (ScriptedTick& tick : scenario_.ticks) shrink(tick.changes);
    } while (progressed_);
  }

 private:
  template <class T>
  static std::vector<T> without(std::vector<T> items, std::size_t index) {
    items.erase(items.begin() + static_cast<std::ptrdiff_t>(index));
    return items;
  }

  static std::vector<ScriptedTick> without_last_quarter(std::vector<ScriptedTick> ticks) {
    ticks.resize(ticks.size() * 3 / 4);
    return ticks;
  }

  bool still_fails() {
    try {
      return check_(scenario_).has_value();
    } catch (const std::runtime_error&) {
      return false;  // The smaller trees do not load.
    }
  }

  // Keeps the change if the scenario still fails.
  template <class T>
  bool attempt(T& part, T smaller) {
    if (attempts_left_ == 0) return false;
    --attempts_left_;
    std::swap(part, smaller);
    if (still_fails()) return progressed_ = true;
    std::swap(part, smaller);
    return false;
  }

  void shrink(Sketch& sketch) {
    if (sketch.head == "ok" || attempt(sketch, Sketch{"ok"})) return;
    for (std::size_t i = 0; i < sketch.children.size(); ++i) {
      if (attempt(sketch, sketch.children[i])) return shrink(sketch);
    }
    for (std::size_t i = sketch.children.size(); i-- > 0;)
      attempt(sketch.children, without(sketch.children, i));
    for (Sketch& child : sketch.children) shrink(child);
  }

  void shrink(Value& changes) {
    const Value original = changes;
    for (const MapEntry& field : original.as_map()) {
      if (field.key.as_string() == "time" || attempt(changes, changes.with_field(field.key, {}))) continue;
      for (std::size_t i = field.value.as_list().size(); i-- > 0;) {
        const auto items = changes.field(field.key).as_list();
        if (items.size() == 1) break;
        attempt(changes,
                changes.with_field(field.key, Value::list(without<Value>({items.begin(), items.end()}, i))));
      }
    }
  }

  Scenario& scenario_;
  const Check& check_;
  int attempts_left_ = 600;
  bool progressed_ = false;
};

}  // namespace

std::string shrink_and_describe(Scenario failing, const Check& check) {
  Shrinker(failing, check).run();
  const Limits& limits = failing.options.limits;
  std::string text = "seed " + std::to_string(failing.seed) + ", with limits of " +
                     std::to_string(limits.agent_steps) + " steps, " + std::to_string(limits.agent_commands) +
                     " commands and " + std::to_string(limits.agent_events) + " events\n";
  for (const auto& [name, root] : failing.trees) text += name + ": " + root.notation() + '\n';
  return text + check(failing).value_or("It passed when run again.");
}

}  // namespace brainyard::sim
