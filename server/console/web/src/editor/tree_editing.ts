// Ties the keyboard, the clipboard, the palette and dragging to changes of a nested tree.
import { type RefObject, useEffect, useRef, useState } from "react";
import { toTyped } from "../json/edit";
import type { Dragging } from "../tree/dropping";
import type { TreeNode } from "../tree/model";
import { focusTree } from "../tree/tree_view";
import { chord, isTyping, useKeys, useStable } from "../ui/hooks";
import {
  ACTION_KEYS,
  type InHand,
  type NodeActions,
  type Placing,
  addItem,
  connect,
  drop,
  dropZones,
  nodeActions,
} from "./actions";
import { type Catalog, type PaletteItem, placeNear } from "./catalog";
import { type Change, copyNode, pasteNode } from "./changes";
import type { FileNode, NestedDocument } from "./document";
import { focusForm } from "./inspector";

export interface TreeEditing {
  actions: NodeActions;
  placing: Placing;
  setPlacing: (placing: Placing) => void;
  search: RefObject<HTMLInputElement>;
  add: (item: PaletteItem) => void;
  hold: (item: PaletteItem | undefined) => void;
  dragging: Dragging;
  connect: (from: TreeNode, to: TreeNode) => void;
}

const PLACING_KEYS: Partial<Record<string, Placing>> = {
  A: "inside",
  Insert: "inside",
  "Shift+A": "after",
  W: "around",
};
const NO_ROOM = "No node here takes another child. Wrap one in a Sequence first: select it and press W.";

/** Without a document, nothing can be changed. */
export function useTreeEditing(
  tree: NestedDocument | undefined,
  catalog: Catalog,
  selected: FileNode | undefined,
  apply: (change: Change) => void,
  refuse: (reason: string) => void,
): TreeEditing {
  const [placing, setPlacing] = useState<Placing>("inside");
  const search = useRef<HTMLInputElement>(null);
  const held = useRef<InHand>();
  const lastCut = useRef<string>();
  const actions = tree && selected ? nodeActions(tree, catalog, selected) : {};
  const commit = (change: Change | undefined, otherwise?: string): void => {
    if (change) apply(change);
    else if (otherwise) refuse(otherwise);
    focusTree();
  };
  const inTree = (): boolean => document.activeElement?.role === "tree";

  useKeys((event) => {
    if (!tree || isTyping(event)) return false;
    const keys = chord(event);
    const wanted = PLACING_KEYS[keys];
    const action = ACTION_KEYS[keys];
    if (wanted) {
      setPlacing(wanted);
      search.current?.select();
      search.current?.focus();
    } else if (action && inTree()) commit(actions[action]?.());
    else if (keys === "Enter" && inTree()) focusForm();
    else return false;
    return true;
  });

  const onClipboard = useStable((event: ClipboardEvent) => {
    if (!tree || !inTree() || !event.clipboardData) return;
    event.preventDefault();
    if (event.type === "paste") {
      const place = placeNear(catalog, selected ?? tree.root, true);
      if (!place) return refuse(NO_ROOM);
      const copied = toTyped(event.clipboardData.getData("text/plain"));
      return commit(
        pasteNode(tree, place, copied, copied === lastCut.current),
        "The clipboard holds no node.",
      );
    }
    if (!selected) return;
    const copied = copyNode(tree, selected);
    event.clipboardData.setData("text/plain", copied);
    lastCut.current = event.type === "cut" ? copied : undefined;
    if (event.type === "cut") commit(actions.remove?.());
  });
  useEffect(() => {
    const control = new AbortController();
    for (const type of ["cut", "copy", "paste"] as const) {
      document.addEventListener(type, onClipboard, { signal: control.signal });
    }
    return () => control.abort();
  }, [onClipboard]);

  const own = (node: TreeNode): FileNode | undefined => tree?.nodes.get(node.key);
  return {
    ...{ actions, placing, setPlacing, search },
    add(item) {
      if (tree) commit(addItem(tree, catalog, selected ?? tree.root, item, placing), NO_ROOM);
      setPlacing("inside");
    },
    hold: (item) => (held.current = item && { item }),
    dragging: {
      start(node) {
        const found = own(node);
        held.current = found && { node: found };
      },
      zones(node) {
        const target = own(node);
        return target && held.current ? dropZones(catalog, held.current, target) : [];
      },
      drop(node, zone) {
        const target = own(node);
        if (tree && target && held.current) commit(drop(tree, held.current, target, zone));
      },
      end: () => (held.current = undefined),
    },
    connect(from, to) {
      const state = own(from);
      if (tree && state) commit(connect(tree, state, to));
    },
  };
}
