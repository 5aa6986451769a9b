// Grows trees from a table of patterns.
//
// The game sets a and b (numbers, now and then unset or text), k (1 to 3), flag, Armed, the list xs, target
// (an entity) and world.alarm. It also sets pos, prey (often a 64-bit id) and mood (a string), which now and
// then change type, and odd, which always may. Trees keep n, the list bag, the map box and group.focus, and
// scribble on x and y.
#include <algorithm>

#include "tests/sim/scenario.hpp"

namespace brainyard::sim {
namespace {

std::string_view tree_placeholder(char letter) {
  switch (letter) {
    case 'd':
      return "0;1;2;3;4;5;6;7;8";
    case 'r':
      return "1;2;3";
    case 't':
      return "0;0.5;1;2;3;5;8;15;'k * 2'";
    case 'W':
      return "$t;$t;'math.random(1, 6)';'k + 3 * math.random()'";
    case 'E':
      return "$t;$r;[1, 4];[0, $r]";
    case 'm':
      return "250;1000;2500;9000";
    case 'v':
      return "a;a;b;n;x;k;group.focus";
    case 'w':
      return "x;x;y;n;a;group.focus";
    case 'e':
      return "'hit';'seen';'heard'";
    case 'k':
      return "'spell';'melee'";
    case 'l':
      return "xs;xs;bag;y";
    case 'o':
      return "<;<=;>;>=;==;!=";
    case 'a':
      return "go;hit;look;roar;rest;dig;call;hide";
    case 'i':
      return ";;a;n;x, y;item, k;group.focus;bag, box";
    case 'N':
      return "$v;(a or 0) - (b or 0);((n or 0) + $r) % 9;a + b;len(xs);entity(target).hp or 0";
    case 'S':
      return "'a or 0';'b or 0';'n or 0';'$d';'k * 2';'a'";
    // Transitions take only these: an outer machine may look at an inner one's before its turn.
    case 'P':
      return "$v $o $d;$v $o $d;a $o $d;flag;not flag;world.alarm;event.hit;entity(target).hp > $d;a < $d "
             "and b > 2;$R;$R";
    case 'Q':
      return "pos;pos;prey;mood;odd;x;entity(prey).pos;entity(prey).odd";
    case 'R':
      return R"(distance(pos, entity(prey).pos) $o $d;distance(pos, entity(prey).pos) $o $d;distance($Q, $Q) < $d;)"
             R"(mood == "brave";a < 5 and mood != "calm";$Q == $Q;$Q != $Q;$Q;prey == 9007199254740993;)"
             R"(pos.x $o $d;pos[1] $o $d;$Q $o $d)";
    case 'I':
      return "pos;prey;mood;odd;pos, prey;mood, odd, x";
    case 'C':
      return "$P;$P;$P;$P;$P;$P or $P;a + b $o $d;math.random() < 0.8";
    case 'T':
      return "on: $e;on: $e;when: '$P';after: $t;after: $r;done: $D;on: $e, when: '$P';done: $D, after: "
             "$r;when: '$P', after: $r";
    case 'D':
      return "'success';'failure';'any'";
    case 'F':
      return "'abs';'ceil';'floor';'round';'sign';'sin';'cos';'tan';'sqrt'";
    case 'G':
      return "'min';'max';'sum';'average';'product';'pow';'atan2';'randInt';'randFloat'";
    case 'V':
      return "{n: $d};{x: 1, y: 2};{a: $d, n: 0};{x: null, bag: []}";
    case 'B':
      return "'treeBeforeTicked';'treeAfterTicked';'treeTickedSuccess';'treeTickedFailure'";
    default:
      return "";
  }
}

enum class Shape : std::uint8_t {
  kLeaf,
  kOne,
  kOneStepless,
  kThree,
  kSeveral,
  kCases,
  kMachine,
  kCall,
  kSchedule,
  kFinally
};

struct Pattern {
  std::size_t weight;
  Shape shape;
  std::string_view heads;
  bool takes_steps = false;
};

constexpr Pattern kPatterns[] = {
    {12, Shape::kLeaf, "$a($i);$a;$a{params: {power: 3}, bind: {sum: '$N'}}"},
    {10, Shape::kLeaf,
     "$a!;$a!($i -> $w, y);$a!{timeout: $t}($i);$a!{restartOnChange: true}($v);"
     "$a!{restartOnChange: true, timeout: 8, bind: {near: '$P'}}"},
    {8, Shape::kLeaf,
     "$a($I);$a{bind: {at: '$Q'}};$a{params: {skill: 'bite'}, bind: {far: '$R'}}($I);$a!($I -> odd);"
     "$a!{restartOnChange: true}($I)"},
    {4, Shape::kLeaf,
     "Calculate{value: '$Q'}(-> x);Calculate{value: '$Q'}(-> pos);Calculate{value: '[$Q or 0, $Q or 0]'}(-> "
     "odd);"
     "Let(pos -> group.focus);Let(odd -> prey);Index{index: 1}(pos -> pos);SendEvent{name: $e, to: "
     "'agent'}(k, pos)"},
    {10, Shape::kLeaf, "Check{value: '$C'}"},
    {8, Shape::kLeaf, "Wait{time: $t};Wait{time: $t};Wait{time: 4, random: 3};Wait(k);Wait{time: 2}(b)"},
    {3, Shape::kLeaf, "WaitMilliseconds{milliseconds: $m};WaitForCount{tick: $d};Runner"},
    {5, Shape::kLeaf,
     "Calculate{value: '$N'}(-> $w);Let{value: $d}(-> $w);Let($v -> $w);Clear(-> x, y);Now(-> y)"},
    {2, Shape::kLeaf,
     "Cmp{gt: $d}($v);Cmp{value: '$N', le: $d};Cmp{value: 'k', ge: 2, lt: 1}(x);Cmp{eq: $r}(k);Cmp{lt: "
     "$d}(a)"},
    {2, Shape::kLeaf, "IsNull($v);NotNull($v);Includes($l, $v)"},
    {3, Shape::kLeaf,
     "Index{index: $r}($l -> x);Index($l, k -> x);RandomIndex($l -> x, n);Push(bag, k);Concat(xs, bag -> y);"
     "GetField{field: 'hp'}(box -> $w);SetField{field: 'hp', value: $d}(box);SetField{field: 'hp'}(box, _, "
     "a)"},
    {2, Shape::kLeaf,
     "Math{op: $F}($v -> x);Math{op: $G}(a, b -> x);Math{op: $G, value2: $r}(k -> x);Math{op: 'random'}(-> "
     "x);"
     "Math{op: 'log'}(k -> x);Random{min: 1, max: 9, floor: true}(-> $w);Random{max: 9}(k -> x)"},
    {2, Shape::kLeaf, "JustSuccess;JustFailure;Succeeder;Failer;Error;Log{message: 'here'}(a)"},
    {4, Shape::kLeaf, "Event{name: $e}(-> $w);Event{name: $e, within: $r};Event{name: $e, all: true}(-> x)"},
    {3, Shape::kLeaf, "WaitForEvent{event: $e};WaitForEvent{event: $e}(-> $w)"},
    {2, Shape::kLeaf,
     "SendEvent{name: $e, to: 'agent'}(k, a);SendEvent{name: $e, to: 'group'}(_, n);SendEvent{name: $e, to: "
     "'world'}"},
    {3, Shape::kLeaf, "WaitUntil{value: '$C'}"},
    {2, Shape::kLeaf,
     "Pick{from: 'xs', where: 'it.hp > 0'}(-> x);Pick{from: '[1, 2, 3]', highest: 'it.hp', skip: 1}(-> $w);"
     "Pick{from: 'xs', random: true, count: 2}(-> y)"},
    {1, Shape::kLeaf, "Restart", true},
    {4, Shape::kLeaf,
     "AddThreat{who: 'k', amount: 'a'}(threat);AddThreat{who: '$r', amount: $d}(threat);ChooseVictim(threat "
     "-> victim);"
     "ChooseVictim(threat -> victim);ScaleThreat{factor: 0.5}(threat);ScaleThreat{who: 'target', factor: "
     "$r}(threat);"
     "DropThreat{needs: 'hp'}(threat);DropThreat{who: 'n'}(threat);Taunt{who: 'k', time: $t}(threat)"},
    {2, Shape::kLeaf,
     "Sense{notice: 'flag ? [k] : []', keep: '[1, 2]', onNotice: $e, onLose: $e}(-> sensed);"
     "Sense{notice: 'xs', onLose: $e}(-> sensed)"},
    {2, Shape::kLeaf,
     "Increase(-> tally);Increase{by: 'k'}(-> group.tally);Increase(-> group.tally);$a(tally, group.tally)"},
    {1, Shape::kLeaf, "ResetCooldown{key: $k}"},
    {5, Shape::kLeaf, "Travel{speed: $r}(a -> x);Travel{speed: 1};Shout(n);Armed"},
    {6, Shape::kLeaf,
     "LuaBelow{limit: $d};LuaRoll($v -> y);LuaStroll{strides: $r};LuaFetch(k -> x);LuaHunt;LuaRoll(odd -> y)",
     true},
    {3, Shape::kCall,
     "Subtree{path: '%'}($v, k -> $w);Subtree{path: '%', vars: {b: $d}}(_, a -> y);Subtree{path: '%'}", true},

    {24, Shape::kSeveral, "Sequence;Selector"},
    {10, Shape::kSeveral, "ReactiveSequence;ReactiveSelector"},
    {7, Shape::kSeveral,
     "Parallel;Parallel{policy: 'requireAll'};Parallel{policy: 'requireOne'};Parallel{policy: "
     "'majority'};Race"},
    {2, Shape::kSeveral, "RandomSequence;RandomSelector"},
    {1, Shape::kThree, "RandomSequence{weights: [$r, 5, $r]};RandomSelector{weights: [0.5, $r, $r]}"},
    {3, Shape::kThree,
     "UtilitySelector{scores: [$S, $S, $S]};UtilitySelector{scores: [$S, $S, $S], reactive: true};"
     "UtilitySelector{scores: [$S, $S, $S], reactive: true, margin: $r}"},
    {1, Shape::kThree, "Policy{model: 'choice.model.json', inputs: ['a', 'b or flag']}"},
    {3, Shape::kThree, "IfElse;Watchdog"},
    {4, Shape::kSchedule,
     "Schedule;Schedule{hold: '$C'};Schedule{freeze: '$P'};Schedule{hold: '$P', freeze: '$C'}"},
    {3, Shape::kFinally, "Finally"},
    {1, Shape::kOne, "Cooldown{duration: $W, per: 'k'};Cooldown{duration: $W, per: '$N'}"},
    {2, Shape::kCases, "Switch"},
    {6, Shape::kMachine, "StateMachine{initial: 's0'}"},
    {6, Shape::kOne, "Not;Not;AlwaysSuccess;AlwaysFail;Assert{message: 'no'}"},
    {5, Shape::kOne, "Guard{value: '$C'}"},
    {4, Shape::kOne, "Timeout{time: $t};Timeout{time: $t};Timeout(k);MaxTime{maxTime: $m}"},
    {4, Shape::kOne, "Cooldown{duration: $W};Cooldown{duration: $W, key: $k};Once;Limiter{maxLoop: $r}"},
    {3, Shape::kOne, "Throttle{interval: $W};Cached;Cached{keys: ['flag', 'b']}"},
    {3, Shape::kOne, "ThinkEvery{time: $t};ThinkEvery{time: $W, while: '$C'};Branch"},
    {3, Shape::kOne, "Scope{vars: $V}"},
    {3, Shape::kOne, "Repeat{count: $r};Repeat{count: 'k - 1'};Repeat(k);Repeat{count: 1000}", true},
    {3, Shape::kOne,
     "RepeatUntilSuccess{maxLoop: $r};RepeatUntilFailure{count: $r};RepeatUntilSuccess;RepeatUntilFailure(k)",
     true},
    {2, Shape::kOne, "AlwaysRunning;RepeatFor{time: $t}", true},
    {2, Shape::kOne,
     "Repeater{maxLoop: $r};Repeater;LoopUntilSuccess{maxLoop: $r};LoopUntilFailure{maxLoop: "
     "$r};LoopUntilFailure",
     true},
    {2, Shape::kOne, "ForEach($l -> item, x);Filter(xs -> item, y)", true},
    {3, Shape::kOne, "Listen{event: $e}(-> _, $w);Listen{event: $e}(k -> y, x);Listen{event: $B}"},
    {1, Shape::kOneStepless, "Listen{event: 'treeInterrupted'}"},
    {2, Shape::kOne, "Delay{delay: $t};Delay{cacheVars: ['a', 'x']}(k)"},
};

bool is_leaf(const Pattern& pattern) {
  return pattern.shape == Shape::kLeaf || pattern.shape == Shape::kCall;
}

class TreeGrower {
 public:
  // Each scenario uses only some of the patterns, so that rare ones meet each other often.
  explicit TreeGrower(Dice& dice) : dice_(dice) {
    const std::size_t share = dice.between(20, 90);
    for (const Pattern& pattern : kPatterns) {
      if (pattern.weight >= 12 || dice.percent(share + 4 * pattern.weight)) in_use_.push_back(&pattern);
    }
  }

  // `routines` is how many of them the tree may call.
  Sketch grow(std::size_t depth, std::size_t routines) {
    routines_ = routines;
    return node_from(choose(false, false), depth, false);
  }

 private:
  std::string expand(std::string_view choices) { return dice_.expand(choices, tree_placeholder); }

  const Pattern& choose(bool leaf, bool stepless) {
    while (true) {
      const Pattern& pattern = *in_use_[dice_.below(in_use_.size())];
      const bool allowed =
          !(stepless && pattern.takes_steps) && (pattern.shape != Shape::kCall || routines_ > 0);
      if (allowed && is_leaf(pattern) == leaf && dice_.below(24) < pattern.weight) return pattern;
    }
  }

  // What runs during an abort is `stepless`: no rule says what a second spent budget does there.
  Sketch node(std::size_t depth, bool stepless) {
    return node_from(choose(depth == 0 || dice_.percent(25), stepless), depth, stepless);
  }

  Sketch node_from(const Pattern& pattern, std::size_t depth, bool stepless) {
    Sketch sketch{expand(pattern.heads)};
    const auto add_children = [&](std::size_t count, bool without_steps) {
      while (count-- > 0) sketch.children.push_back(node(depth - 1, without_steps));
    };
    switch (pattern.shape) {
      case Shape::kLeaf:
        break;
      case Shape::kOne:
        add_children(1, stepless);
        break;
      case Shape::kOneStepless:
        add_children(1, true);
        break;
      case Shape::kThree:
        add_children(3, stepless);
        break;
      case Shape::kSeveral:
        add_children(dice_.between(2, 4), stepless);
        break;
      case Shape::kFinally:
        add_children(1, stepless);
        add_children(1, true);
        break;
      case Shape::kSchedule:
        for (std::size_t timers = dice_.between(1, 3); timers > 0; --timers) {
          sketch.children.push_back(
              {expand("Every{then: $E};Every{first: $E};Every{first: $E, then: $E, retry: $E}"),
               {node(depth - 1, stepless)}});
        }
        break;
      case Shape::kMachine:
        sketch = machine(depth, stepless);
        break;
      case Shape::kCall:
        sketch.head.replace(sketch.head.find('%'), 1,
                            "routine" + std::to_string(dice_.below(routines_)) + ".json");
        break;
      case Shape::kCases:
        for (std::size_t cases = dice_.between(1, 3); cases > 0; --cases) {
          sketch.children.push_back({"Case", {node(depth / 2, stepless), node(depth - 1, stepless)}});
        }
        break;
    }
    return sketch;
  }

  Sketch transition(std::size_t states) {
    const std::string target = std::to_string(dice_.below(states));
    const std::string rest = expand("$T};$T};on: $e}(-> $w)");
    return {"Transition{to: 's" + target + "', " + rest};
  }

  Sketch handler(const char* kind, bool stepless) {
    return {kind, {dice_.percent(60) ? Sketch{expand("$a($i)")} : node(1, stepless)}};
  }

  Sketch machine(std::size_t depth, bool stepless) {
    Sketch sketch{"StateMachine{initial: 's0'}"};
    const std::size_t states = dice_.between(2, 3);
    if (dice_.percent(40)) sketch.children.push_back(transition(states));
    for (std::size_t i = 0; i < states; ++i) {
      const bool final = i + 1 == states && dice_.percent(50);
      Sketch state{"State{state: 's" + std::to_string(i) + "'"};
      state.head +=
          final ? dice_.pick(", final: 'success'};, final: 'failure'}") : dice_.pick("};};, fresh: true}");
      if (dice_.percent(50)) state.children.push_back(handler("OnEnter", stepless));
      if (!final) {
        if (dice_.percent(50)) state.children.push_back(handler("OnExit", true));
        for (std::size_t n = dice_.between(1, 2); n > 0; --n) state.children.push_back(transition(states));
        if (depth > 1 && dice_.percent(25)) {
          state.children.push_back(machine(depth - 1, stepless));
        } else if (dice_.percent(85)) {
          state.children.push_back(node(depth - 1, stepless));
        }
      }
      sketch.children.push_back(std::move(state));
    }
    return sketch;
  }

  Dice& dice_;
  std::vector<const Pattern*> in_use_;
  std::size_t routines_ = 0;
};

}  // namespace

std::map<std::string, Sketch> random_trees(Dice& dice) {
  TreeGrower grower(dice);
  std::map<std::string, Sketch> trees;
  trees["routine0"] = grower.grow(dice.between(1, 2), 0);
  trees["routine1"] = grower.grow(dice.between(1, 2), 1);
  trees["tree0"] = grower.grow(dice.between(3, 5), 2);
  trees["tree1"] = grower.grow(dice.between(2, 3), 2);
  return trees;
}

}  // namespace brainyard::sim
