// Dragging onto the cards of a tree: before one, after it, or into it.
import { type DragEvent, type HTMLAttributes, useState } from "react";
import type { Layout } from "./layout";
import type { TreeNode } from "./model";
import type { DropZone } from "./node_card";

export interface Dragging {
  start: (node: TreeNode) => void;
  /** Where the thing in hand may go at this node. */
  zones: (target: TreeNode) => DropZone[];
  drop: (target: TreeNode, zone: DropZone) => void;
  end: () => void;
}

interface Target {
  node: TreeNode;
  zone: DropZone;
}

export function useDropping(
  layout: Layout,
  dragging: Dragging | undefined,
): [Target | undefined, HTMLAttributes<HTMLElement>] {
  const [over, setOver] = useState<Target>();
  if (!dragging) return [undefined, {}];

  const cardAt = (event: DragEvent) => {
    const element = event.target instanceof Element ? event.target.closest<HTMLElement>("[data-key]") : null;
    const node = layout.cards.get(element?.dataset.key ?? "")?.node;
    return element && node ? { element, node } : undefined;
  };
  const targetAt = (event: DragEvent): Target | undefined => {
    const card = cardAt(event);
    if (!card) return undefined;
    const zones = dragging.zones(card.node);
    const { top, height } = card.element.getBoundingClientRect();
    const depth = (event.clientY - top) / height;
    const side = depth < 0.5 ? "before" : "after";
    const preferred: DropZone[] = Math.abs(depth - 0.5) < 0.25 ? ["into", side] : [side, "into"];
    const zone = preferred.find((each) => zones.includes(each));
    return zone && { node: card.node, zone };
  };
  const hover = (event: DragEvent): void => {
    const target = targetAt(event);
    if (target) event.preventDefault();
    if (target?.node !== over?.node || target?.zone !== over?.zone) setOver(target);
  };
  return [
    over,
    {
      onDragStart(event) {
        const node = cardAt(event)?.node;
        if (!node) return;
        event.dataTransfer.setData("text/plain", node.name);
        dragging.start(node);
      },
      onDragEnter: hover,
      onDragOver: hover,
      onDragLeave(event) {
        if (!event.currentTarget.contains(event.relatedTarget as Node | null)) setOver(undefined);
      },
      onDrop(event) {
        event.preventDefault();
        const target = targetAt(event);
        setOver(undefined);
        if (target) dragging.drop(target.node, target.zone);
        dragging.end();
      },
      onDragEnd() {
        setOver(undefined);
        dragging.end();
      },
    },
  ];
}
