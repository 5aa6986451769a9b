#include "tests/projects/random_field.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tests/support/notation.hpp"

namespace brainyard::sim {
namespace {

// $L is a leaf, $C a condition, $P a point, $I an id, $N a number and $F a search's filter.
std::string_view hunter_placeholder(char letter, bool careless) {
  switch (letter) {
    case 'd':
      return "0;1;2;3;5;8";
    case 'r':
      return careless ? "0;2;4.5;7;12;hp;-1;1e9" : "0;2;4.5;7;12;(hp or 3)";
    case 'o':
      return "<;<=;>;>=;==;!=";
    case 's':
      return "\"wolf\";\"bear\";\"狼\";kind;entity(foe).kind";
    case 'F':
      return ";, it.team != team;, it.team != team and it.hp > $d;, it.kind == $s;, it.distance > 1;"
             ", it.id != foe;, it.hp $o hp;, in_view(pos, it.pos, $d, 2)";
    case 'I':
      return "foe;foe;victim;self();nearest($r$F);near($r$F)[0];18446744073709551000;1";
    case 'P':
      return "pos;pos;home;entity($I).pos;entity(foe).pos;[$d, $d];toward(pos, entity(foe).pos, $d);"
             "away_from(pos, home, 2);around(pos, $d, 1)";
    case 'N':
      return "hp;$d;distance($P, $P);distance(pos, entity(foe).pos);entity($I).hp;count_near($r$F);"
             "#near_point($P, $r$F);pos[0];pos.y;math.min(hp or 0, $d)";
    case 'C':
      return "$N $o $N;$N $o $d;kind == $s;kind != $s;$I == $I;$I;$P == $P;entity(foe).team != team;"
             "$I and $N < $d;$N > $d or kind == $s";
    case 'L':
      return "Check{value: '$C'};Check{value: '$C'};WaitUntil{value: '$C'};Wait{time: $d};"
             "Calculate{value: '$I'}(-> foe);Calculate{value: '$P'}(-> home);Calculate{value: '$P'}(-> pos);"
             "Calculate{value: '$C ? $s : $N'}(-> mood);Calculate{value: '$P'}(-> group.rally);Let(foe -> "
             "victim);"
             "move(pos, foe, kind);move{bind: {to: '$P', at: '$I', far: '$N'}};say(mood, home, group.rally);"
             "chase!{restartOnChange: true, bind: {at: '$I', to: '$P'}};cast!(foe -> hit);"
             "Pick{from: 'near($r$F)', lowest: 'it.hp'}(-> foe);Pick{from: 'near($r)', weight: 'it.hp'}(-> "
             "foe);"
             "Pick{from: 'members()', highest: 'it.distance', count: 2}(-> friends);"
             "Sense{notice: 'near($r$F)', keep: 'near(9)', onNotice: 'seen', onLose: 'lost'}(-> sensed);"
             "Event{name: 'seen'}(-> sighting);SendEvent{name: 'seen', to: 'agent'}(foe, pos);"
             "AddThreat{who: '$I', amount: $d}(threat);ChooseVictim(threat -> victim);"
             "DropThreat{beyond: $d}(threat);Taunt{who: 'foe', time: $d}(threat);Random0;Random1";
    case 'D':
      return "Guard{value: '$C'};ThinkEvery{time: 2, while: '$C'};Cooldown{duration: 2, per: '$I'};"
             "Scope{vars: {home: [1, 2]}};AlwaysSuccess;AlwaysSuccess";
    default:
      return "";
  }
}

Sketch hunter_branch(Dice& dice, bool careless, int depth) {
  const auto expand = [&](std::string_view choices) {
    return dice.expand(choices, [&](char letter) { return hunter_placeholder(letter, careless); });
  };
  if (depth == 0) return {expand("$L")};
  if (dice.percent(25)) return {expand("$D"), {hunter_branch(dice, careless, depth - 1)}};
  Sketch branch{expand("Sequence;Sequence;Selector;ReactiveSequence;ReactiveSelector;Parallel")};
  for (std::size_t count = dice.between(2, 4); count > 0; --count)
    branch.children.push_back(hunter_branch(dice, careless, dice.percent(40) ? 0 : depth - 1));
  return branch;
}

class FieldWriter {
 public:
  FieldWriter(Dice& dice, Scale scale)
      : dice_(dice),
        side_(4 * static_cast<std::size_t>(std::sqrt(scale.agents))),
        point_form_(dice.pick("[$x, $x];[$x, $x];[$x, $x, $d];{x: $x, y: $x};{x: $x, y: $x, z: $d};$m")),
        odd_chance_(dice.percent(50) ? 0 : 3) {
    // They differ only in their high bits, only in their low bits, or lie either side of 2^53.
    const std::size_t kind = dice.below(3);
    const std::uint64_t step = kind == 0 ? 1ULL << 48 : 1;
    const std::uint64_t first = kind == 2 ? (1ULL << 53) - scale.agents / 2 : 1ULL << 63;
    for (std::size_t index = 0; index < scale.agents; ++index) {
      agents_.push_back(index + 1);
      hunters_.push_back(first + index * step);
      // Some are agents too.
      entities_.push_back(index % 4 == 0 ? index + 1 : first + (scale.agents * (index % 2) + index) * step);
    }
  }

  void extend(Value& changes, bool first) {
    const auto add = [&](std::string_view field, std::string_view items) {
      const std::span<const Value> before = changes.field(field).as_list();
      Value all = Value::list({before.begin(), before.end()});
      const Value more = test::value_of(fmt::format("[{}]", items));
      for (const Value& item : more.as_list()) all.append(item);
      changes = changes.with_field(Value::string(field), all);
    };
    if (first) add("spawn", spawns());
    if (first || dice_.percent(50)) add("columns", block("agents", agents_, first));
    if (first || dice_.percent(60)) add("columns", block("agents", hunters_, first));
    if (first || dice_.percent(60)) add("entities", block("ids", entities_, first));
    if (first) return;
    if (dice_.percent(30)) add("forget", std::to_string(any_of(entities_)));
    if (dice_.percent(20)) add("despawn", std::to_string(any_of(hunters_)));
    if (dice_.percent(40))
      add("set", fmt::format("{{agent: {}, vars: {{pos: {}}}}}", any_of(hunters_), value_for("pos")));
    if (dice_.percent(30)) add("events", fmt::format("{{name: 'seen', data: {}}}", value_for("pos")));
  }

 private:
  using Ids = std::vector<std::uint64_t>;

  std::uint64_t any_of(const Ids& ids) { return ids[dice_.below(ids.size())]; }

  std::string spawns() {
    std::vector<std::string> items;
    for (const std::uint64_t id : hunters_)
      items.push_back(fmt::format("{{agent: {}, tree: 'hunter', group: 'pack{}'}}", id, items.size() / 6));
    return fmt::to_string(fmt::join(items, ", "));
  }

  // Later blocks may leave out keys and ids.
  std::string block(std::string_view id_field, Ids ids, bool whole) {
    if (!whole && dice_.percent(40)) std::erase_if(ids, [&](std::uint64_t) { return dice_.percent(70); });
    std::vector<std::string> columns;
    for (const std::string_view key : {"pos", "hp", "team", "kind", "foe"}) {
      if (!whole && dice_.percent(key == "pos" ? 20 : 60)) continue;
      std::vector<std::string> values(ids.size());
      for (std::string& value : values) value = value_for(key);
      columns.push_back(fmt::format("{}: [{}]", key, fmt::join(values, ", ")));
    }
    return fmt::format("{{{}: [{}], vars: {{{}}}}}", id_field, fmt::join(ids, ", "),
                       fmt::join(columns, ", "));
  }

  std::string value_for(std::string_view key) {
    if (dice_.percent(odd_chance_))
      return std::string(
          dice_.pick("null;null;'here';7;[1];[1, 2, 3, 4];[1e300, 0];{x: 1};-9007199254740995"));
    if (key == "foe") return std::to_string(any_of(dice_.percent(70) ? entities_ : hunters_));
    if (key == "kind")
      return std::string(
          dice_.pick("'wolf';'wolf';'bear';'狼';'elk';'a name that is too long to be a lasting one'"));
    if (key != "pos") return std::to_string(dice_.below(key == "team" ? 2 : 10));
    std::string coordinate;
    return dice_.expand(point_form_, [&](char letter) -> std::string_view {
      if (letter == 'm') return "[$x, $x];[$x, $x, $d];{x: $x, y: $x}";
      if (letter == 'd') return "0;1;2";
      coordinate = fmt::format("{0};{0}.5;-{0}.25", dice_.below(side_));
      return coordinate;
    });
  }

  Dice& dice_;
  std::size_t side_;
  std::string_view point_form_;
  std::size_t odd_chance_;  // Of a value of the wrong kind.
  Ids agents_, hunters_, entities_;
};

}  // namespace

void add_field(Dice& dice, Scale scale, bool careless, Scenario& scenario) {
  scenario.trees["hunter"] = hunter_branch(dice, careless, 3);
  FieldWriter writer(dice, scale);
  for (ScriptedTick& tick : scenario.ticks) writer.extend(tick.changes, &tick == &scenario.ticks.front());
  scenario.space =
      test::value_of(dice.pick("{position: 'pos'};{position: 'pos', agents: ['hp', 'team', 'kind']}"));
}

void unbox(TickInput& input) {
  const auto replace = [&](Value& value) {
    if (const std::uint64_t shape = value.view_shape()) {
      value = input.store.copy(Value::view(shape, value.view_words()));
    } else if (value.is_string()) {
      value = Value::repeated_string(value.as_string());
    }
  };
  for (Assignment& assignment : input.assignments) replace(assignment.value);
  for (EventInput& event : input.events) replace(event.data);
  for (std::vector<ColumnBlock>* blocks : {&input.entities, &input.columns}) {
    for (ColumnBlock& block : *blocks) {
      for (Column& column : block.columns) std::for_each(column.values.begin(), column.values.end(), replace);
    }
  }
}

}  // namespace brainyard::sim
