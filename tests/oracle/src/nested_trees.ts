// Random nested trees over every node of npm behavior3, clear of the differences in docs/reference/differences.md.
//
// The game sets a and b (0 to 9), k (1 to 3) and the list xs. The tree keeps the counter n, the list bag and
// the object box. Only those are read by expressions, which throw in behavior3 on anything unset; x, y, list
// and the loop variables come and go.

import type { NestedNode } from "./behavior3_context";
import type { Vars } from "./mailbox";
import type { Random } from "./random";
import type { Subject } from "./scenario";

/** What a node's ancestors allow it to be. */
interface Place {
  depth: number;
  /** It must end in the tick in which it starts. */
  instant?: boolean;
  /** It gets one step, after which behavior3 clears the main stack but no side stack or subscription. */
  oneStep?: boolean;
  /** No ancestor tells the error status from failure. */
  mayFault?: boolean;
}

type Fields = Omit<NestedNode, "id" | "name" | "children">;

const SHOWN = ["a", "n", "x", "y", "list", "bag", "box", "item", "index"];
const TREE_EVENTS = ["treeBeforeTicked", "treeAfterTicked", "treeTickedSuccess", "treeTickedFailure"];
const ONE_OPERAND = ["abs", "ceil", "floor", "round", "sign", "sin", "cos", "tan"];
const ANY_OPERANDS = ["min", "max", "sum", "average", "product"];

export class NestedSubject implements Subject {
  readonly file: { root: NestedNode };
  readonly kinds = new Set<string>();
  readonly events: string[] = [];
  private readonly unheardTreeEvents = [...TREE_EVENTS];
  private lastId = 0;
  private hasNodeBeforeTree = false;

  constructor(private readonly random: Random) {
    this.file = { root: this.branch({ depth: random.between(2, 5), mayFault: true }) };
  }

  perceive(tick: number): Vars {
    const { random } = this;
    const vars: Vars =
      tick === 0 ? { n: 0, bag: [1], box: { hp: 3 }, one: [7], pair: [{ hp: 1 }, { hp: 8 }] } : {};
    for (const key of ["a", "b"]) if (tick === 0 || random.percent(40)) vars[key] = random.below(10);
    if (tick === 0 || random.percent(15)) vars.k = random.between(1, 3);
    if (tick === 0 || random.percent(15)) vars.xs = random.list(0, 3, () => random.below(10));
    return vars;
  }

  private node(name: string, fields: Fields = {}, children?: NestedNode[]): NestedNode {
    this.kinds.add(name);
    return { id: String(++this.lastId), name, ...fields, children };
  }

  private any(place: Place): NestedNode {
    return place.depth <= 0 || this.random.percent(25) ? this.leaf(place) : this.branch(place);
  }

  private several(place: Place): NestedNode[] {
    const children = this.random.list(1, 4, () => this.any(place));
    if (this.random.percent(5)) children.unshift({ ...this.command(false), disabled: true });
    return children;
  }

  /** Each event has one taker, since a WaitForEvent that fires ends all subscriptions to its event. */
  private newEvent(): string {
    this.events.push(`event${this.events.length}`);
    return `event${this.events.length - 1}`;
  }

  private number(): string {
    const { random } = this;
    return random.pick([
      () => random.pick(["a", "b", "n", "k"]),
      () => `(a + n * ${random.between(1, 3)}) % 7`,
      () => "(a - b) / 2",

      () => random.pick(["(a & b)", "(a | k)", "(b >> 1)", "(k << 2)", "(a >>> 1)", "-b + 9"]),
      () => `pair[${random.below(2)}].hp`,
    ])();
  }

  private condition(): string {
    const { random } = this;
    const compare = () =>
      `${this.number()} ${random.pick(["<", "<=", ">", ">=", "==", "!="])} ${random.below(8)}`;
    return random.pick([
      compare,
      compare,
      () => `${compare()} && ${compare()}`,
      () => `!(${compare()}) || ${compare()}`,
    ])();
  }

  /** An argument, or the input that stands in for it. */
  private amount(name: string, values: number[]): Fields {
    return this.random.percent(25) ? { input: ["k"] } : { args: { [name]: this.random.pick(values) } };
  }

  private command(awaited: boolean): NestedNode {
    const { random } = this;
    const args = { action: `c${this.lastId + 1}`, await: awaited };
    const input = [...new Set(random.list(0, 3, () => random.pick(SHOWN)))];
    return this.node("Command", {
      args,
      input,
      output: awaited ? random.pick([[], ["x"], ["", "y"], ["x", "y"]]) : [],
    });
  }

  private math(): NestedNode {
    const { random } = this;
    const fields = random.pick<() => Fields>([
      () => ({ args: { op: random.pick(ONE_OPERAND) }, input: ["a"] }),
      () => ({ args: { op: random.pick(ONE_OPERAND), value1: random.pick([-2.5, -0.5, 0.5, 1.25, 2.5]) } }),
      () => ({ args: { op: random.pick(["sqrt", "log"]) }, input: ["k"] }),
      () => ({ args: { op: random.pick(["pow", "atan2"]), value2: 2 }, input: ["a", "b"] }),
      () => ({ args: { op: random.pick(ANY_OPERANDS) }, input: ["a", "unset", "k", "b"] }),
      () => ({ args: { op: random.pick(ANY_OPERANDS), value1: 4 }, input: ["a", "b"] }),
      () => ({ args: { op: random.pick(["randInt", "randFloat"]) }, input: ["a", "a"] }),
    ])();
    return this.node("Math", { ...fields, output: ["y"] });
  }

  private dataLeaf(): NestedNode {
    const { random } = this;
    const field = random.pick(["hp", "mp"]);
    const list = random.pick(["xs", "bag"]);
    return random.pick([
      () => this.node("Calculate", { args: { value: `(n + ${random.between(1, 3)}) % 10` }, output: ["n"] }),
      () => this.node("Calculate", { args: { value: `${this.number()} + 1` }, output: ["x"] }),
      () =>
        this.node("Let", { args: { value: random.pick([null, 0, "wolf", false, [1, 2]]) }, output: ["y"] }),
      () => this.node("Let", { input: [random.pick(["a", "x"])], output: ["y"] }),
      () => this.node("Now", { output: ["x"] }),
      () => this.node("Log", { args: { message: "hello", level: "debug" }, input: ["a"] }),
      () => this.node("Index", { args: { index: random.below(3) }, input: [list], output: ["x"] }),
      () => this.node("Index", { input: [list, "k"], output: ["x"] }),
      () => this.node("GetField", { args: { field }, input: ["box"], output: ["x"] }),
      () => this.node("SetField", { args: { field, value: random.pick([null, 5, "high"]) }, input: ["box"] }),
      () => this.node("SetField", { args: { field }, input: ["box", "", "b"] }),
      () => this.node("Once", {}, [this.node("Push", { input: ["bag", "a"] })]),
      () => this.node("Concat", { input: ["xs", "bag"], output: ["list"] }),
      () => this.node("RandomIndex", { input: ["one"], output: ["x", "y"] }),
      () => this.node("Includes", { input: [list, random.pick(["a", "x"])] }),
      () => this.node(random.pick(["IsNull", "NotNull"]), { input: [random.pick(["x", "y", "item"])] }),
      () => this.node(random.pick(["JustSuccess", "JustFailure"])),
      () => this.math(),
    ])();
  }

  private leaf(place: Place): NestedNode {
    const { random } = this;
    if (place.mayFault && random.percent(2)) {
      return this.node("Math", { args: { op: "sqrt", value1: -1 }, output: ["x"] });
    }
    const check = () => this.node("Check", { args: { value: this.condition() } });
    const choices = [
      check,
      check,
      () => this.command(false),
      () => this.command(false),
      () => this.dataLeaf(),
    ];
    choices.push(() => this.dataLeaf());
    if (place.instant) return random.pick(choices)();
    choices.push(
      () => this.command(true),
      () => this.command(true),
    );
    choices.push(() => this.node("Wait", this.amount("time", [0, 0.5, 0.75, 2])));
    if (!place.oneStep && random.percent(40)) {
      choices.push(() => this.node("WaitForEvent", { args: { event: this.newEvent() } }));
    }
    return random.pick(choices)();
  }

  /** Under Once, because behavior3 subscribes again on every entry. */
  private listen(place: Place, fields: Fields): NestedNode {
    return this.node("Once", {}, [this.node("Listen", fields, [this.any(place)])]);
  }

  /** Nodes that one moment wakes run in tree order in brainyard, so a tree has only one for each moment. */
  private outsideTheStack(place: Place): NestedNode {
    const { random } = this;
    if (this.hasNodeBeforeTree || random.percent(25)) {
      const [event] = this.unheardTreeEvents.splice(random.below(TREE_EVENTS.length), 1);
      return event ? this.listen(place, { args: { event } }) : this.leaf(place);
    }
    this.hasNodeBeforeTree = true;
    if (random.percent(50))
      return this.listen(place, { args: { event: this.newEvent() }, output: ["", "x"] });
    const args = { delay: random.pick([0, 0.5, 2]), cacheVars: random.pick([[], ["a"], ["n", "x"]]) };
    return this.node("Delay", { args }, [this.any(place)]);
  }

  private branch(outer: Place): NestedNode {
    const { random } = this;
    const place = { ...outer, depth: outer.depth - 1 };
    const faultless = { ...place, mayFault: false };
    const one = (name: string, fields: Fields = {}, within = place) =>
      this.node(name, fields, [this.any(within)]);
    const ordered = () => this.node(random.pick(["Sequence", "Selector"]), {}, this.several(place));
    const choices = [
      ...Array<() => NestedNode>(6).fill(ordered),
      () => one(random.pick(["AlwaysSuccess", "AlwaysFailure", "Once"])),
      () => one("Invert", {}, faultless),
      () => one("Repeat", this.amount("count", [0, 1, 2, 3])),
      () => one("ForEach", { input: ["xs"], output: ["item", "index"] }),
      () => this.node("IfElse", {}, [this.any(faultless), this.any(place), this.any(place)]),
      () =>
        this.node(
          "Switch",
          {},
          random.list(1, 3, () => this.node("Case", {}, [this.any(place), this.any(place)])),
        ),
      () => this.node("Assert", { args: { message: "never" } }, [one("AlwaysSuccess")]),
      // The runtimes disagree on the result of a Filter that keeps nothing.
      () =>
        this.node("AlwaysSuccess", {}, [
          one("Filter", { input: ["xs"], output: ["item", "list"] }, { ...place, instant: true }),
        ]),
    ];
    if (!place.instant) {
      const retry = () => random.pick(["RetryUntilSuccess", "RetryUntilFailure"]);
      choices.push(() => one(retry(), random.percent(20) ? {} : this.amount("count", [1, 2, 3]), faultless));
      if (random.percent(25)) choices.push(() => one("AlwaysRunning"));
    }
    if (!place.oneStep) {
      const step = { ...place, oneStep: true };

      choices.push(
        () => this.node("Parallel", {}, this.several(place)),
        () => this.node("Race", {}, this.several(place)),
        () => one("Timeout", this.amount("time", [0, 0.75, 1, 3])),
        () =>
          this.node("Watchdog", {}, [
            this.any({ ...faultless, instant: true }),
            this.any(place),
            this.any(step),
          ]),
        () => this.outsideTheStack(step),
      );
    }
    return random.pick(choices)();
  }
}
