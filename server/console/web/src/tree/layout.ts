// Places a tree's cards from left to right, so that siblings read downwards in the order that they run.
import { hierarchy, tree } from "d3-hierarchy";
import { curveBasis, line } from "d3-shape";
import { type TreeNode, summary } from "./model";

// These match style/card.css.
export const CARD_WIDTH = 192;
const HEAD_HEIGHT = 30;
const LINE_HEIGHT = 17;
const NOTE_HEIGHT = 21;
const COLUMN = CARD_WIDTH + 36;
const CHARACTERS_IN_LINE = 28;

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Card extends Box {
  node: TreeNode;
  lines: string[];
  descLines: number;
  hasNote: boolean;
  /** The path of the line from its parent. */
  edge: string;
}

export interface Layout {
  cards: Map<string, Card>;
  bounds: Box;
}

function descLines(desc: string): number {
  const wide = desc.match(/[\u2e80-\uffef]/g)?.length ?? 0;
  return Math.min(Math.ceil((desc.length + wide) / CHARACTERS_IN_LINE), 2);
}

const rounded = line().curve(curveBasis);

/** Siblings share a trunk, which stays one line however many they are. */
function elbow(left: number, from: number, right: number, to: number): string {
  const trunk = (left + right) / 2;
  const bend = Math.max(-10, Math.min(10, (to - from) / 2));
  const points: [number, number][] = [
    [left, from],
    [trunk - 10, from],
    [trunk, from],
    [trunk, from + bend],
    [trunk, to - bend],
    [trunk, to],
    [trunk + 10, to],
    [right, to],
  ];
  return rounded(points) ?? "";
}

export function layOut(
  root: TreeNode,
  isOpen: (node: TreeNode) => boolean,
  hasNote: (node: TreeNode) => boolean,
): Layout {
  const measure = (node: TreeNode): Card => {
    const card = { node, lines: summary(node), descLines: descLines(node.desc), hasNote: hasNote(node) };
    const rows = card.lines.length + card.descLines;
    const height = HEAD_HEIGHT + (rows > 0 ? rows * LINE_HEIGHT + 4 : 0) + (card.hasNote ? NOTE_HEIGHT : 0);
    return { ...card, x: 0, y: 0, width: CARD_WIDTH, height, edge: "" };
  };
  const placed = tree<Card>()
    .nodeSize([1, COLUMN])
    .separation((a, b) => (a.data.height + b.data.height) / 2 + (a.parent === b.parent ? 10 : 22))(
    hierarchy(measure(root), ({ node }) => (isOpen(node) ? node.children.map(measure) : null)),
  );

  const cards = new Map<string, Card>();
  let [top, bottom, right] = [0, 0, 0];
  placed.eachBefore(({ data: card, x: middle, y: left, parent }) => {
    card.x = left;
    card.y = Math.round(middle - card.height / 2);
    if (parent) card.edge = elbow(parent.y + CARD_WIDTH, parent.x, left, middle);
    cards.set(card.node.key, card);
    top = Math.min(top, card.y);
    bottom = Math.max(bottom, card.y + card.height);
    right = Math.max(right, left + CARD_WIDTH);
  });
  return { cards, bounds: { x: 0, y: top, width: right, height: bottom - top } };
}
