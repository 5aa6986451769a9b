// A tree as a version of the server runs it, with its subtrees in place.
import { useMemo } from "react";
import { type ApiError, type Parameters, route } from "../api/client";
import { usePoll } from "../api/polling";
import type { RunningNode, RunningTree } from "../api/types";
import { link } from "../ui/address";
import { type TreeNode, kindOf } from "./model";

/** A node's key is its index, by which the server's answers name it. */
export interface LiveNode extends TreeNode {
  source: RunningNode;
}

export interface LiveTree {
  name: string;
  version: string;
  root: LiveNode;
  nodes: LiveNode[];
}

function build({ name, version, nodes: flat }: RunningTree): LiveTree | undefined {
  const nodes: LiveNode[] = [];
  for (const source of flat) {
    const parent = source.parent === null ? undefined : nodes[source.parent];
    const { desc, args, input, output } = source;
    const kind = kindOf(source);
    const node: LiveNode = {
      key: String(source.node),
      // The classic editor's ids are UUIDs.
      id: String(source.id ?? "").replace(/^([\da-f]{8})-[\da-f-]{27}$/i, "$1"),
      // The diagram and the cards know these by their meaning, however a dialect spells them.
      name: kind === "state" ? source.kind : source.name,
      children: [],
      declared: source,
      ...{ kind, desc, args, input, output, parent, source },
    };
    parent?.children.push(node);
    nodes.push(node);
  }
  return nodes[0] && { name, version, root: nodes[0], nodes };
}

/** While another version loads, the last one stands in; compare `version` before using node indexes. */
export function useLiveTree(parameters: Parameters | undefined): { tree?: LiveTree; error?: ApiError } {
  const { data, error } = usePoll<RunningTree>(parameters && route("tree", parameters), undefined, true);
  return { tree: useMemo(() => data && build(data), [data]), error };
}

export function editorLink({ source }: LiveNode): string | undefined {
  const { file, line, column } = source;
  return file === null ? undefined : link("editor", { file, line, column });
}
