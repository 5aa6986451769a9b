// Which branches are open. A large tree starts folded, and opens wherever there is something to see.
import { useMemo, useState } from "react";
import { type TreeNode, ancestors, flatten } from "./model";

const SMALL_TREE = 80;
const FIRST_VIEW = 24;
// Beyond this the browser takes seconds to draw the cards.
const MOST_UNFOLDED = 3000;

function foldKey(node: TreeNode): string {
  return node.lasting ?? node.key;
}

/** Opens whole levels while they fit, and always the root. */
function foldedToFit(root: TreeNode, cards: number): Set<string> {
  let level = root.children;
  for (let shown = 1 + level.length; level.length > 0;) {
    const next = level.flatMap((node) => node.children);
    if ((shown += next.length) > cards) break;
    level = next;
  }
  const below = level.flatMap((node) => flatten(node));
  return new Set(below.filter((node) => node.children.length > 0).map(foldKey));
}

function foldedAtFirst(root: TreeNode): Set<string> {
  const nodes = flatten(root);
  if (nodes.length > SMALL_TREE) return foldedToFit(root, FIRST_VIEW);
  const calls = nodes.filter((node) => node.kind === "subtree" && node.children.length > 0);
  return new Set(nodes.length > FIRST_VIEW ? calls.map(foldKey) : []);
}

export interface Folding {
  isOpen: (node: TreeNode) => boolean;
  toggle: (node: TreeNode) => void;
  reveal: (nodes: TreeNode[]) => void;
  foldAll: () => void;
  unfoldAll: () => void;
}

export function useFolding(root: TreeNode): Folding {
  const [folded, setFolded] = useState(() => foldedAtFirst(root));
  return useMemo(
    () => ({
      isOpen: (node) => !folded.has(foldKey(node)),
      toggle(node) {
        const next = new Set(folded);
        if (!next.delete(foldKey(node)) && node.children.length > 0) next.add(foldKey(node));
        setFolded(next);
      },
      reveal(nodes) {
        const above = new Set(nodes.flatMap(ancestors).map(foldKey));
        if (![...above].some((key) => folded.has(key))) return;
        setFolded((old) => new Set([...old].filter((key) => !above.has(key))));
      },
      foldAll: () => setFolded(foldedToFit(root, 0)),
      unfoldAll: () => setFolded(foldedToFit(root, MOST_UNFOLDED)),
    }),
    [root, folded],
  );
}
