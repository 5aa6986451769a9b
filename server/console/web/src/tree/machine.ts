// Lays a state machine out as a row of states. Arrows that lead on pass above it, and those that lead back
// below, each on a lane of its own, so that no label hides another.
import { type TreeNode, argText } from "./model";

export const STATE_HEIGHT = 36;
const LANE = 21;
const MARGIN = 10;
const GAP = 46;

export interface StateBox {
  /** The machine itself stands for "any state". */
  node: TreeNode;
  name: string;
  initial: boolean;
  x: number;
}

export interface Arrow {
  node: TreeNode;
  label: string;
  points: [number, number][];
  middle: { x: number; y: number; width: number };
}

export interface MachineLayout {
  states: StateBox[];
  arrows: Arrow[];
  stateWidth: number;
  /** The top of the row of states. */
  top: number;
  width: number;
  height: number;
}

export function trigger(transition: TreeNode): string {
  const part = (arg: string, words: (text: string) => string): string[] =>
    argText(transition, arg) ? [words(argText(transition, arg))] : [];
  const parts = [
    ...part("on", (event) => `on ${event}`),
    ...part("when", (condition) => condition),
    ...part("after", (seconds) => `after ${seconds} s`),
    ...part("done", (result) => (result === "any" ? "when done" : `on ${result}`)),
  ];
  return parts.join(", ") || "at once";
}

function named(parent: TreeNode, name: string): TreeNode[] {
  return parent.children.filter((node) => node.name === name && !node.disabled);
}

export function layOutMachine(machine: TreeNode, room: number): MachineLayout {
  const nodes = named(machine, "State");
  const initial = argText(machine, "initial") || (nodes[0] && argText(nodes[0], "state"));
  if (named(machine, "Transition").length > 0) nodes.unshift(machine);
  const pitch = Math.max(136, Math.min(270, (room - 2 * MARGIN) / Math.max(nodes.length, 1)));
  const stateWidth = Math.min(pitch - GAP, 130);
  const states = nodes.map((node, at) => {
    const name = node === machine ? "any state" : argText(node, "state");
    return {
      node,
      name,
      initial: node !== machine && name === initial,
      x: (at + 0.5) * pitch - stateWidth / 2,
    };
  });

  const links = states
    .flatMap((source, from) =>
      named(source.node, "Transition").map((node) => {
        const to = states.findIndex((state) => state.node !== machine && state.name === argText(node, "to"));
        return {
          node,
          from,
          to,
          above: to > from,
          low: Math.min(from, to),
          high: Math.max(from, to),
          lane: 1,
        };
      }),
    )
    .filter((link) => link.to >= 0)
    .sort((a, b) => a.high - a.low - (b.high - b.low));
  type Link = (typeof links)[number];
  const overlap = (a: Link, b: Link): boolean =>
    a.low === a.high || b.low === b.high
      ? a.low <= b.high && b.low <= a.high
      : a.low < b.high && b.low < a.high;
  links.forEach((link, at) => {
    const inner = links.slice(0, at).filter((other) => other.above === link.above && overlap(link, other));
    link.lane = Math.max(0, ...inner.map((other) => other.lane)) + 1;
  });

  const lanes = (above: boolean): number =>
    Math.max(0, ...links.filter((link) => link.above === above).map((link) => link.lane));
  const top = MARGIN + lanes(true) * LANE + 6;
  // Outer lanes meet a state nearer its middle, so nested arrows do not cross.
  const port = (link: Link, state: number, side: number): number => {
    const beside = links.filter(
      (other) => other.above === link.above && (side > 0 ? other.low : other.high) === state,
    );
    const step = Math.min(10, (stateWidth / 2 - 20) / beside.length);
    const offset = 6 + step * beside.filter((other) => other.lane > link.lane).length;
    return (state + 0.5) * pitch + side * offset;
  };
  const arrows = links.map((link): Arrow => {
    const direction = link.above ? 1 : -1;
    const edge = link.above ? top : top + STATE_HEIGHT;
    const y = edge - direction * link.lane * LANE;
    const [start, end] = [port(link, link.from, direction), port(link, link.to, -direction)];
    return {
      node: link.node,
      label: trigger(link.node),
      points: [
        [start, edge],
        [start, y],
        [end, y],
        [end, edge - direction * 2],
      ],
      middle: { x: (start + end) / 2, y, width: Math.max(Math.abs(end - start) - 18, 90) },
    };
  });
  const height = top + STATE_HEIGHT + lanes(false) * LANE + MARGIN + 6;
  return { states, arrows, stateWidth, top, width: states.length * pitch, height };
}
