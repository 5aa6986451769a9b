// What a frame says about each node of its tree, and which failures put the agent where it is.
import type { Frame, Readings } from "../api/types";
import { toJson } from "../json/value";
import { type Look, type TreeNode, ancestors } from "../tree/model";
import type { LiveNode, LiveTree } from "../tree/running_tree";

export interface Reason extends Look {
  /** The earlier tick that the result or the values are from. */
  tick?: number;
  /** The note has what was read after the tick, not what the node read. */
  later?: boolean;
}

export type Reasons = Map<string, Reason>;

/** With every digit, since a rounded value can contradict the result beside it. */
export function valuesText({ values, from }: Readings): string {
  const pairs = Object.entries(values ?? {}).map(([name, value]) => {
    const place = from && Object.hasOwn(from, name) ? from[name] : undefined;
    const suffix = place === "shared" || place === "scoped" ? ` (${place})` : "";
    return (value === null ? `${name} unset` : `${name} = ${toJson(value)}`) + suffix;
  });
  return pairs.join(", ");
}

export function isTest({ kind, name, declared }: TreeNode): boolean {
  return (
    kind === "condition" ||
    declared?.role === "test" ||
    declared?.role === "transition" ||
    name === "WaitUntil"
  );
}

/**
 * The frame's own results, and those of earlier ticks that still hold. A condition with no values of its own shows
 * what it read after the tick, and says so: `now` while the view is live, and else `later`.
 */
export function reasonsOf(frame: Frame, live: boolean): Reasons {
  const reasons: Reasons = new Map();
  for (const mark of frame.earlier) {
    const stale = mark.status !== "running";
    reasons.set(String(mark.node), { status: mark.status, note: valuesText(mark), stale, tick: mark.tick });
  }
  for (const mark of frame.nodes) {
    const key = String(mark.node);
    if (reasons.get(key)?.status !== "running")
      reasons.set(key, { status: mark.status, note: valuesText(mark) });
  }
  for (const condition of frame.conditions ?? []) {
    const key = String(condition.node);
    const known = reasons.get(key);
    const text = valuesText(condition) || (known || condition.holds === null ? "" : String(condition.holds));
    if (text && !known?.note)
      reasons.set(key, { ...known, later: true, note: `${live ? "now" : "later:"} ${text}` });
  }
  for (const reason of reasons.values()) reason.note ||= reason.status;
  return reasons;
}

/**
 * One that went to sleep before the watch began has no results to show, so the conditions that it has passed over
 * stand in, if they are false now.
 */
export function failures(tree: LiveTree, frame: Frame, reasons: Reasons): LiveNode[] {
  const status = (node: TreeNode | undefined) => reasons.get(node?.key ?? "")?.status;
  const untrue = new Set(
    frame.conditions?.filter(({ holds }) => holds === false).map(({ node }) => String(node)),
  );
  const explained = new Set<TreeNode | undefined>();
  const isPassedOver = (node: LiveNode): boolean => {
    if (node.declared?.role === "transition") return status(node.parent) === "running";
    const above = ancestors(node);
    const fork = above.findIndex((each) => status(each) !== undefined);
    const chosen = above[fork]?.children.find((child) => status(child) === "running");
    const restsAtItsStart = reasons.get("0")?.status === undefined;
    if (
      !restsAtItsStart &&
      (!chosen || above[fork]?.kind === "state" || Number(node.key) > Number(chosen.key))
    )
      return false;
    const branch = (restsAtItsStart ? above.at(-2) : above[fork - 1]) ?? node;
    return !explained.has(branch) && Boolean(explained.add(branch));
  };
  return tree.nodes.filter((node) =>
    status(node) === undefined
      ? untrue.has(node.key) && isPassedOver(node)
      : status(node) === "failure" &&
        (isTest(node) || node.children.every((child) => status(child) !== "failure")),
  );
}
