#include "tests/sim/random_space.hpp"

#include "tests/support/notation.hpp"

namespace brainyard::sim {
namespace {

// Positions are in `spot`. They lie on a lattice, so ties and things exactly at the radius are common.
std::string_view space_placeholder(char letter) {
  switch (letter) {
    case 'd':
      return "0;1;2;3;4;5;6;7;8;9";
    case 'p':
      return "[$d, $d];[$d, $d];[$d, $d];[$d, $d];[$d, 0, $d];{x: $d, y: $d};$u";
    case 'u':
      return "null;'here';[1e18, $d];[4$d, -4$d]";
    case 'F':
      return "spot: $p;spot: $p;spot: $p;hp: $d;hp: 0;spot: $p, hp: $d";
    case 'G':
      return "spot: [$p];spot: [$p];spot: [$p];hp: [$d];hp: [0];spot: [$p], hp: [$d]";
    case 'r':
      return "0;2;3;5;5;8;k * 2;a;math.huge";
    case 'f':
      return ";, it.hp > 0;, it.hp != k and it.n <= a;, it.hp > 3 and it.n != n;, it.hp >= k;, it.distance > "
             "2 or flag;, it.id != "
             "target;"
             ", it.hp + b > 6;, #near_point(it.spot, 3) > 1;, in_view(spot, it.spot, k, 2)";
    case 'S':
      return "near($r$f);near($r$f);near_point([$d, $d], $r$f);near_point(entity(target).spot, $r$f)";
    case 'C':
      return "nearest($r$f);not nearest($r$f);count_near($r$f) > 1;#$S == 1;entity(nearest($r$f)).hp > 4;"
             "(distance(spot, entity(target).spot) or 9) < 5;#members() > 1;nearest($r) == target or flag";
    case 'e':
      return "'hit';'seen'";
    case 'L':
      return "WaitUntil{value: '$C'};Check{value: '$C'};Calculate{value: 'nearest($r$f)'}(-> foe);"
             "look!{restartOnChange: true, bind: {at: '$S'}};look!{restartOnChange: true, bind: {at: "
             "'nearest($r$f)'}};"
             "Sense{notice: 'near(3$f)', keep: 'near(6)', onNotice: $e, onLose: $e}(-> sensed);"
             "Sense{notice: '[1, 2, 21]', keep: 'near(3)', onLose: $e}(-> sensed);"
             "Pick{from: '$S', highest: 'it.hp'}(-> foe);Pick{from: '$S', where: 'it.hp > 0', random: "
             "true}(-> foe);"
             "Pick{from: 'members()', lowest: 'it.distance', skip: 1}(-> foe);Pick{from: '[1, 2, 21]', "
             "lowest: 'it.distance'}(-> foe);"
             "AddThreat{who: 'nearest($r$f) or k', amount: $d}(threat);ChooseVictim(threat -> victim);"
             "DropThreat{needs: 'hp', beyond: 6}(threat);Calculate{value: 'toward(spot, [$d, $d], 1)'}(-> "
             "spot);"
             "go(foe, sensed, victim);go{bind: {to: 'away_from(spot, entity(foe).spot, 2)', me: 'self()'}};"
             "go{bind: {urge: 'curve(count_near($r), 0, 1, 3, 0)', of: 'members()'}}";
    default:
      return "";
  }
}

class SpaceAdder {
 public:
  SpaceAdder(std::uint64_t seed, Scale scale, std::size_t apart)
      : dice_(~seed), scale_(scale), apart_(apart) {}

  void add_to(Scenario& scenario) {
    scenario.space = made_of("{position: 'spot'};{position: 'spot', agents: ['hp', 'n']}");
    for (auto& tree : scenario.trees) add_searches(tree.second);
    // A reactive node's earlier children are what must wake a sleeper.
    Sketch& root = scenario.trees["tree1"];
    root = {"ReactiveSequence",
            {{"AlwaysSuccess", {{expand("$L")}}}, {expand("Guard{value: '$C or k'}"), {root}}}};
    for (ScriptedTick& tick : scenario.ticks) {
      const std::size_t most = &tick == scenario.ticks.data() ? 4 * scale_.agents : scale_.agents / 2;
      if (most > scale_.agents || dice_.percent(60)) move_things(tick.changes, dice_.between(most / 2, most));
    }
  }

 private:
  std::string expand(std::string_view choices) { return dice_.expand(choices, space_placeholder); }
  Value made_of(std::string_view choices) { return test::value_of(expand(choices)); }

  void add_searches(Sketch& node) {
    for (Sketch& child : node.children) add_searches(child);
    if (node.head.starts_with("State{") || !dice_.percent(50)) return;
    if (node.head.starts_with("Transition")) {
      if (node.head.find("when") == std::string::npos && node.head.find("done") == std::string::npos)
        node.head.insert(node.head.find('{') + 1, expand("when: '$C', "));
    } else if (node.head.starts_with("Guard") || node.head.starts_with("ThinkEvery")) {
      node.head = expand("Guard{value: '$C'};ThinkEvery{time: 3, while: '$C'}");
    } else if (node.head.starts_with("Schedule")) {
      node.head = expand("Schedule{hold: '$C'};Schedule{freeze: '$C'}");
    } else if (node.children.empty()) {
      node.head = expand("$L");
    }
  }

  static void append(Value& changes, std::string_view field, const Value& item) {
    Value items = changes.field(field).is_null() ? Value::list({}) : changes.field(field);
    items.append(item);
    changes = changes.with_field(Value::string(field), items);
  }

  // Some entities have agents' ids.
  void move_things(Value& changes, std::size_t count) {
    while (count-- > 0) {
      const std::string id(dice_.pick("1;2;3;21;22;23;24;18446744073709551001"));
      if (dice_.percent(8)) {
        append(changes, "forget", test::value_of(id));
      } else if (dice_.percent(45)) {
        append(changes, "entities", made_of("{ids: [" + id + "], vars: {$G}}"));
      } else {
        const std::string agent = std::to_string(1 + dice_.below(scale_.agents) * apart_);
        append(changes, "set",
               made_of("{agent: " + (agent == "5" ? "18446744073709551000" : agent) + ", vars: {$F}}"));
      }
    }
  }

  Dice dice_;
  Scale scale_;
  std::size_t apart_;
};

}  // namespace

void add_space(Scenario& scenario, Scale scale, std::size_t apart) {
  SpaceAdder(scenario.seed, scale, apart).add_to(scenario);
}

}  // namespace brainyard::sim
