// Finds which node of an edited tree is which node of the tree that it was edited from.
import { member } from "../json/syntax";
import { toJson, toValue } from "../json/value";
import { type FileNode, type NestedDocument, textOf } from "./document";

/** What a node says, without its children or its id, which behavior3editor renumbers as it saves. */
function ownContent(node: FileNode): string {
  const fields = node.syntax.entries.filter(({ key }) => key !== "children" && key !== "id");
  return toJson(fields.map(({ key, value }) => [key, toValue(value)]));
}

function branchContent(node: FileNode): string {
  return `${ownContent(node)}(${node.children.map(branchContent).join()})`;
}

function uuidOf(node: FileNode): string {
  return textOf(member(node.syntax, "uuid") ?? member(node.syntax, "$id"));
}

type Trait = (node: FileNode) => string;

/** The pairs that alone in their lists have some trait. An empty trait pairs nothing. */
function uniquePairs(old: FileNode[], edited: FileNode[], trait: Trait): [FileNode, FileNode][] {
  const alone = (nodes: FileNode[]): Map<string, FileNode | undefined> => {
    const found = new Map<string, FileNode | undefined>();
    for (const node of nodes) {
      const key = trait(node);
      if (key) found.set(key, found.has(key) ? undefined : node);
    }
    return found;
  };
  const olds = alone(old);
  return [...alone(edited)].flatMap(([key, node]) => {
    const match = olds.get(key);
    return node && match ? [[match, node]] : [];
  });
}

/** False if ids were renumbered, which shows in nodes that are plainly the same and have another id. */
function keepsIds(old: FileNode[], edited: FileNode[]): boolean {
  const renumbered = uniquePairs(old, edited, ownContent).filter(([a, b]) => a.id !== b.id);
  const ids = new Set(old.map((node) => node.id));
  return !renumbered.some(([, node]) => ids.has(node.id));
}

/** From each node of `edited` to the node of `base` that it was. New nodes have no entry. */
export function matchNodes(base: NestedDocument, edited: NestedDocument): Map<FileNode, FileNode> {
  const origins = new Map<FileNode, FileNode>();
  const taken = new Set<FileNode>();
  const pair = (old: FileNode, node: FileNode): void => {
    const differ = uuidOf(old) && uuidOf(node) && uuidOf(old) !== uuidOf(node);
    if (taken.has(old) || origins.has(node) || differ) return;
    origins.set(node, old);
    taken.add(old);
  };
  const olds = [...base.nodes.values()];
  const nodes = [...edited.nodes.values()];
  const pairUnique = (trait: Trait): void => {
    const left = [olds.filter((old) => !taken.has(old)), nodes.filter((node) => !origins.has(node))] as const;
    for (const [old, node] of uniquePairs(...left, trait)) pair(old, node);
  };

  pairUnique(uuidOf);
  const byId = keepsIds(olds, nodes) && uniquePairs(olds, nodes, (node) => node.id).length > 0;
  if (byId) pairUnique((node) => node.id && `${node.id} ${node.name}`);
  const weaker =
    (trait: Trait): Trait =>
    (node) =>
      byId && node.id ? "" : trait(node);
  pairUnique(weaker(branchContent));
  pairUnique(weaker(ownContent));
  pair(base.root, edited.root);

  // Parents come first, so each one is settled before its children are looked at.
  const siblingTraits = [...[branchContent, ownContent, (node: FileNode) => node.name].map(weaker)];
  if (byId) siblingTraits.push((node) => node.id);
  for (const parent of nodes) {
    for (const trait of siblingTraits) {
      for (const node of parent.children.filter((child) => !origins.has(child) && trait(child))) {
        const wanted = trait(node);
        const old = origins.get(parent)?.children.find((each) => !taken.has(each) && trait(each) === wanted);
        if (old) pair(old, node);
      }
    }
  }
  return origins;
}
