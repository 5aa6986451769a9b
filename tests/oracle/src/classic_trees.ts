// Random classic trees over every node of behavior3js, clear of the differences in docs/reference/differences.md.

import type { Vars } from "./mailbox";
import type { Random } from "./random";
import type { Subject } from "./scenario";

interface ClassicNode {
  id: string;
  name: string;
  properties: Vars;
  children?: string[];
  child?: string;
}

export class ClassicSubject implements Subject {
  readonly file: object;
  readonly kinds = new Set<string>();
  readonly events: string[] = [];
  private readonly nodes: Record<string, ClassicNode> = {};
  private count = 0;

  constructor(private readonly random: Random) {
    this.file = {
      title: "A behavior tree",
      root: this.branch(random.between(2, 5), true),
      nodes: this.nodes,
    };
  }

  perceive(tick: number): Vars {
    const changed = ["a", "b"].filter(() => tick === 0 || this.random.percent(35));
    return Object.fromEntries(changed.map((key) => [key, this.random.below(10)]));
  }

  private node(
    name: string,
    properties: Vars = {},
    links: Pick<ClassicNode, "child" | "children"> = {},
  ): string {
    const id = `node-${++this.count}`;
    this.kinds.add(name);
    this.nodes[id] = { id, name, properties, ...links };
    return id;
  }

  private command(awaited: boolean): string {
    return this.node("Command", { action: `c${this.count + 1}`, await: awaited });
  }

  private wait(): string {
    return this.node(
      "Wait",
      this.random.pick([{}, { milliseconds: 500 }, { milliseconds: 750 }, { milliseconds: 1500 }]),
    );
  }

  /** The error status passes up through everything; a fault's failure does so only through sequences. */
  private any(depth: number, onlySequencesAbove: boolean): string {
    const { random } = this;
    if (depth > 0 && !random.percent(25)) return this.branch(depth, onlySequencesAbove);
    if (onlySequencesAbove && random.percent(5)) return this.node("Error");
    const value = `${random.pick(["a", "b"])} ${random.pick(["<", ">="])} ${random.between(2, 7)}`;
    return random.pick([
      ...Array<() => string>(3).fill(() => this.node("Check", { value })),
      ...Array<() => string>(4).fill(() => this.command(random.percent(50))),
      () => this.wait(),
      () => this.node(random.pick(["Succeeder", "Succeeder", "Failer", "Failer", "Runner"])),
    ])();
  }

  private branch(depth: number, onlySequencesAbove: boolean): string {
    const { random } = this;
    const composite = (name: string) => {
      const below = onlySequencesAbove && name.endsWith("Sequence");
      return this.node(name, {}, { children: random.list(1, 4, () => this.any(depth - 1, below)) });
    };
    const decorator = (name: string, properties: Vars = {}) =>
      this.node(name, properties, { child: this.any(depth - 1, false) });
    const loop = () => random.pick(["Repeater", "RepeatUntilFailure", "RepeatUntilSuccess"]);
    // An endless loop hangs behavior3js unless every turn waits.
    const endlessLoop = () => {
      const children = [random.percent(50) ? this.wait() : this.command(true), this.any(depth - 1, false)];
      return this.node(loop(), random.pick([{}, { maxLoop: -1 }]), {
        child: this.node("MemSequence", {}, { children }),
      });
    };
    return random.pick([
      ...["Sequence", "Priority", "MemSequence", "MemPriority", "Sequence", "Priority"].map(
        (name) => () => composite(name),
      ),
      () => decorator("Inverter"),
      () => decorator(loop(), { maxLoop: random.between(1, 3) }),
      () => decorator("Limiter", { maxLoop: random.between(1, 6) }),
      () => decorator("MaxTime", { maxTime: random.pick([250, 750, 1500]) }),
      () => (random.percent(50) ? endlessLoop() : decorator(loop(), { maxLoop: 2 })),
    ])();
  }
}
