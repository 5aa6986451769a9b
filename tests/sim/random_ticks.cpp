// A game that is busy for some ticks and then quiet for some, so that agents fall asleep and are woken.
#include <algorithm>

#include "tests/sim/scenario.hpp"
#include "tests/support/notation.hpp"

namespace brainyard::sim {
namespace {

std::string_view input_placeholder(char letter) {
  switch (letter) {
    case 'd':
      return "0;1;2;3;4;5;6;7;8;9";
    case 'n':
      return "$d;$d;$d;$d;$d;$d;$d;$d;$d;$d.5;$d.5;$u";
    case 'u':
      return "null;null;null;'wolf'";
    case 'b':
      return "true;false";
    case 'k':
      return "1;2;3";
    case 'l':
      return "[];[$d];[$d, $d];[$d, $d, $d]";
    case 'p':
      return "[$d, $d, $d];[$d, $d, $d];[$d, $d, $d];[$d.5, $d];{x: $d, y: $d};{x: $d, y: $d, z: $d};[$d, "
             "$d, $d, $d]";
    case 'i':
      return "1;3;18446744073709551001;18446744073709551001;9007199254740993;9007199254740993";
    case 'm':
      return "'brave';'calm';'brave';'';'spelt by no tree';'a string that is too long to be a lasting one'";
    case 'z':
      return "$p;$p;$i;$m;$d;$b;null;null;[$d];[$d, 'wolf'];{x: $d};{x: $d, y: true};-9007199254740993";
    case 'R':
      return "pos: $p;pos: $p;pos: $z;prey: $i;prey: $z;mood: $m;mood: $z;odd: $z";
    case 't':
      return "'tree0';'tree0';'tree1'";
    case 'g':
      return "'red';'blue'";
    case 'e':
      return "name: 'hit';name: 'seen', data: $d;name: 'heard', data: $d;name: 'hit', data: $d";
    case 'V':
      return "a: $n;a: $n;b: $n;a: $n, b: $n;flag: $b;flag: $b;k: $k;xs: $l;target: $k;Armed: $b;n: "
             "$d;$R;$R;$R";
    case 'S':
      return "vars: {a: $n, b: $n, k: $k, n: 0, flag: $b, xs: $l, bag: [], box: {hp: 1}, target: $k, pos: "
             "$p, prey: $i, mood: $m}";
    case 'O':
      return ";;, group: $g;, group: $g;, group: $g, every: $k";
    case 'C':
      return "enabled: false;enabled: true;paused: true;paused: false;enabled: true, paused: false;"
             "enabled: true, paused: false;reset: true;reset: true;tree: $t;tree: $t;every: $k;every: 1;"
             "group: $g;group: '';tree: 'missing'";
    case 'W':
      return "world.alarm: $b;world.alarm: $b;a: $n;b: $n;x: $n;group.focus: $n;$R";
    default:
      return "";
  }
}

class TickWriter {
 public:
  TickWriter(Dice& dice, std::size_t agents) : dice_(dice), agents_(agents) {}

  Value opening() {
    for (std::size_t i = 0; i < agents_; ++i) add("spawn", "agent: " + id(i), "tree: $t, $S$O");
    add("entities", "ids: [1, 2]", "vars: {hp: [$d, $d]}");
    add("entities", "ids: [1, 9007199254740993, 18446744073709551001]", "vars: {pos: [$p, $p, $p]}");
    return finish();
  }

  Value quiet() { return finish(); }

  Value busy() {
    const std::size_t scale = (agents_ + 4) / 5;
    const auto sometimes = [&](std::size_t chance, const auto& change) {
      for (std::size_t i = 0; i < scale; ++i) {
        if (dice_.percent(chance)) change();
      }
    };
    sometimes(6, [&] { replace_agent(); });
    sometimes(4, [&] { add("spawn", any_agent(), "tree: $t, $S$O;tree: $t, $S$O;tree: 'missing'"); });
    sometimes(20, [&] { add("control", any_agent(), "$C"); });
    for (int round = 0; round < 2; ++round) {
      sometimes(45, [&] { add("set", any_agent(), "vars: {$V}"); });
      sometimes(30, [&] { add("events", any_agent(), "$e"); });
    }
    if (dice_.percent(20)) add("events", "", "$e;group: $g, $e");
    if (dice_.percent(15)) fields_["shared"] = test::value_of(expand("{$W}"));
    if (dice_.percent(15)) add("entities", "", "ids: [$k], vars: {hp: [$d]}");
    if (dice_.percent(25))
      add("entities", "", "ids: [$i], vars: {pos: [$p]};ids: [$i], vars: {pos: [$z], odd: [$z]}");
    if (dice_.percent(4)) fields_["forget"] = test::value_of(expand("[$k];[$i]"));
    if (dice_.percent(25)) add_column(expand("a;b"), "$n");
    if (dice_.percent(20)) add_column("pos", dice_.pick("[$d, $d, $d];[$d, $d];$p;$z"));
    if (dice_.percent(10)) add_column("prey", dice_.pick("$i;$z"));
    if (dice_.percent(10)) add_column("mood", dice_.pick("$m;$z"));
    if (dice_.percent(10)) add_column("odd", dice_.pick("$p;$i;$m;$n;$z"));
    return finish();
  }

 private:
  std::string expand(std::string_view choices) { return dice_.expand(choices, input_placeholder); }
  // One id is too big for a double.
  std::string id(std::size_t index) const {
    return index == 4 ? "18446744073709551000" : std::to_string(index + 1);
  }
  std::string any_agent() { return "agent: " + id(dice_.below(agents_)); }

  void add(const std::string& field, const std::string& first, std::string_view rest) {
    lists_[field].push_back(test::value_of('{' + first + (first.empty() ? "" : ", ") + expand(rest) + '}'));
  }

  void replace_agent() {
    const std::string leaver = id(dice_.below(agents_));
    lists_["despawn"].push_back(test::value_of(leaver));
    if (dice_.percent(75)) add("spawn", "agent: " + leaver, "tree: $t, $S$O");
  }

  // For all the agents in order, or for some in any order.
  void add_column(const std::string& key, std::string_view value) {
    const bool in_order = dice_.percent(60);
    std::string ids;
    std::string values;
    for (std::size_t i = 0; i < agents_; ++i) {
      ids += (i == 0 ? "" : ", ") + id(in_order ? i : dice_.below(agents_));
      values += (i == 0 ? "" : ", ") + expand(value);
    }
    add("columns", "agents: [" + ids + ']', "vars: {" + key + ": [" + values + "]}");
  }

  Value finish() {
    seconds_ += test::value_of(dice_.pick("1;1;0.5;0.5;0.1;0.25;0;3")).as_number();
    std::vector<MapEntry> entries = {{Value::string("time"), Value::number(seconds_)}};
    for (const auto& [name, value] : std::exchange(fields_, {}))
      entries.push_back({Value::string(name), value});
    for (const auto& [name, items] : std::exchange(lists_, {})) {
      entries.push_back({Value::string(name), Value::list(items)});
    }
    return Value::map(std::move(entries));
  }

  Dice& dice_;
  std::size_t agents_;
  double seconds_ = 0;
  std::map<std::string, Value> fields_;
  std::map<std::string, std::vector<Value>> lists_;
};

}  // namespace

std::vector<ScriptedTick> random_ticks(Dice& dice, Scale scale) {
  TickWriter writer(dice, scale.agents);
  std::vector<ScriptedTick> ticks = {{writer.opening()}};
  for (bool busy = true; ticks.size() < scale.ticks;) {
    ticks.push_back({busy ? writer.busy() : writer.quiet(), dice.percent(busy ? 70 : 10)});
    if (dice.percent(busy ? 20 : 30)) busy = !busy;
  }
  return ticks;
}

}  // namespace brainyard::sim
