// What keys, buttons and dragging do to the selected node. An action that cannot be done there is absent.
import type { TreeNode } from "../tree/model";
import type { DropZone } from "../tree/node_card";
import { type Catalog, type PaletteItem, hasRoom, placeNear } from "./catalog";
import {
  type Change,
  type Place,
  addNode,
  canMove,
  copyNode,
  moveNode,
  pasteNode,
  removeNode,
  setFlag,
  unwrapNode,
  wrapNode,
} from "./changes";
import { type FileNode, type NestedDocument, indexIn } from "./document";

export type Action = () => Change | undefined;
export type NodeActions = Partial<
  Record<"up" | "down" | "outward" | "inward" | "disable" | "remove" | "duplicate" | "unwrap", Action>
>;

export const ACTION_KEYS: Partial<Record<string, keyof NodeActions>> = {
  "Alt+ArrowUp": "up",
  "Alt+ArrowDown": "down",
  "Alt+ArrowLeft": "outward",
  "Alt+ArrowRight": "inward",
  D: "disable",
  U: "unwrap",
  Delete: "remove",
  Backspace: "remove",
  "Ctrl+D": "duplicate",
};

export function nodeActions(document: NestedDocument, catalog: Catalog, node: FileNode): NodeActions {
  const unwrap = node.children.length === 1 ? () => unwrapNode(document, node) : undefined;
  const { parent } = node;
  if (!parent) return { unwrap };
  const index = indexIn(node);
  const moveTo = (to: FileNode | undefined, at: number): Action | undefined =>
    to && at >= 0 && at <= to.children.length && hasRoom(catalog, to, node)
      ? () => moveNode(document, node, { parent: to, index: at })
      : undefined;
  const above = parent.children[index - 1];
  const outside = parent.parent && placeNear(catalog, parent, false);
  const beside = placeNear(catalog, node, false);
  return {
    unwrap,
    up: moveTo(parent, index - 1),
    down: moveTo(parent, index + 2),
    outward: outside && moveTo(outside.parent, outside.index),
    inward: above && moveTo(above, above.children.length),
    disable: () => setFlag(document, node, "disabled", !node.disabled),
    remove: () => removeNode(document, node),
    duplicate: beside && (() => pasteNode(document, beside, copyNode(document, node))),
  };
}

export const PLACINGS = { inside: "Inside", after: "After", around: "Around" };
export type Placing = keyof typeof PLACINGS;

export function addItem(
  document: NestedDocument,
  catalog: Catalog,
  node: FileNode,
  item: PaletteItem,
  placing: Placing,
): Change | undefined {
  if (placing === "around") return wrapNode(document, node, item.template);
  const place = placeNear(catalog, node, placing === "inside");
  return place && addNode(document, place, item.template);
}

export type InHand = { node: FileNode } | { item: PaletteItem };

export function dropZones(catalog: Catalog, held: InHand, target: FileNode): DropZone[] {
  const moving = "node" in held ? held.node : undefined;
  if (moving && !canMove(moving, target)) return [];
  const beside: DropZone[] =
    target.parent && hasRoom(catalog, target.parent, moving) ? ["before", "after"] : [];
  return hasRoom(catalog, target, moving) ? [...beside, "into"] : beside;
}

export function drop(
  document: NestedDocument,
  held: InHand,
  target: FileNode,
  zone: DropZone,
): Change | undefined {
  const place: Place =
    zone === "into" || !target.parent
      ? { parent: target, index: target.children.length }
      : { parent: target.parent, index: indexIn(target) + (zone === "after" ? 1 : 0) };
  return "node" in held ? moveNode(document, held.node, place) : addNode(document, place, held.item.template);
}

/** A new transition goes after those that its state has, since they are checked in order. */
export function connect(document: NestedDocument, from: FileNode, to: TreeNode): Change {
  const index = from.children.map((child) => child.name).lastIndexOf("Transition") + 1;
  const args = { to: to.args.state ?? "", ...(from.name === "State" ? { done: "any" } : { when: "false" }) };
  return addNode(document, { parent: from, index }, { fields: { name: "Transition", args } });
}
