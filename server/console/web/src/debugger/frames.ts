// An agent's ticks: fetching them, and reading what they say about its tree.
import { useEffect, useState } from "react";
import { type ApiError, asApiError, get, route } from "../api/client";
import { repeat } from "../api/polling";
import type { Frame, Watch } from "../api/types";
import { type ValueMap, brief } from "../json/value";
import { type Look, type Looks, type TreeNode, ancestors } from "../tree/model";
import type { LiveNode, LiveTree } from "../tree/running_tree";

/** A running world, or a recording from a tick on. */
export interface Source {
  world?: string;
  recording?: string;
  tick?: string;
}

export interface Followed {
  frames: Frame[];
  /** The agent as it stands; null once it has gone. */
  now?: Frame | null;
  /** The tick after which a recording goes on. */
  continuesAfter?: number;
  /** The first tick at which a recording, run again, sent other commands. */
  differsAt?: number | null;
  error?: ApiError;
}

const KEPT_FRAMES = 600;
const WATCH_PAUSE_MS = 150;

export function useFrames({ world, recording, tick }: Source, agent: string): Followed {
  const [followed, setFollowed] = useState<Followed>({ frames: [] });
  useEffect(() => {
    const control = new AbortController();
    const { signal } = control;
    let frames: Frame[] = [];
    const step = async (): Promise<boolean> => {
      const last = frames.at(-1)?.tick;
      const url = recording
        ? route("recording", {
            recording,
            agent,
            after: tick && Math.max(Number(tick) - 1, 0),
            limit: KEPT_FRAMES,
          })
        : route("watch", { world, agent, after: last });
      try {
        const watch = await get<Watch>(url, signal);
        // A world that was opened again counts from the start.
        frames = watch.tick < (last ?? 0) ? [] : frames.concat(watch.ticks).slice(-KEPT_FRAMES);
        const continuesAfter = watch.more ? watch.tick : undefined;
        if (!signal.aborted)
          setFollowed({ frames, now: watch.now, continuesAfter, differsAt: watch.differs_at });
      } catch (error) {
        if (!signal.aborted) setFollowed({ frames, error: asApiError(error) });
        await new Promise((resolve) => setTimeout(resolve, 1000));
      }
      return !recording;
    };
    repeat(step, () => WATCH_PAUSE_MS, signal);
    return () => control.abort();
  }, [world, recording, tick, agent]);
  return followed;
}

export function describes(tree: LiveTree | undefined, frame: Frame): tree is LiveTree {
  return tree?.name === frame.tree && tree.version === frame.version;
}

export function valuesText(values: ValueMap | undefined): string {
  const pairs = Object.entries(values ?? {});
  return pairs
    .map(([name, value]) => (value === null ? `${name} unset` : `${name} = ${brief(value)}`))
    .join(", ");
}

/** The running nodes with nothing running below them. */
export function runningLeaves(tree: LiveTree, frame: Frame): LiveNode[] {
  const running = frame.running.flatMap((index) => tree.nodes[index] ?? []);
  return running.filter((node) => !running.some((other) => other.parent === node));
}

/** Where the tick left the agent: its first running leaf, or else the last node that it got to. */
export function activeNode(tree: LiveTree, frame: Frame): LiveNode | undefined {
  const ended = frame.nodes.filter(({ status }) => status !== "aborted").map(({ node }) => node);
  return runningLeaves(tree, frame)[0] ?? tree.nodes[Math.max(-1, ...ended)];
}

export function isTest({ kind, declared }: TreeNode): boolean {
  return kind === "condition" || declared?.role === "test" || declared?.role === "transition";
}

/**
 * The frame's own results; and, marked stale, those of earlier ticks in the same run of the tree, which are why
 * it stands where it does. Other conditions show what they would read now.
 */
export function looksOf(tree: LiveTree, frame: Frame, earlier: Frame[]): Map<string, Look> {
  const looks = new Map<string, Look>();
  const add = (index: number, look: Look): void => {
    if (!looks.has(String(index))) looks.set(String(index), look);
  };
  const note = (values: ValueMap | undefined, otherwise: string): string => valuesText(values) || otherwise;
  for (const { node, status, values } of frame.nodes) add(node, { status, note: note(values, status) });
  for (const node of frame.running) add(node, { status: "running", note: "running" });

  // What ran under a node before that node's latest result belongs to an earlier run of it.
  const settled = new Set<TreeNode | undefined>();
  const settle = ({ nodes }: Frame): void =>
    nodes.forEach(({ node, status }) => status !== "running" && settled.add(tree.nodes[node]));
  settle(frame);
  for (const past of [...earlier].reverse()) {
    if (!describes(tree, past) || (past.ran && past.running.length === 0)) break;
    for (const { node, status, values } of past.nodes) {
      const drawn = tree.nodes[node];
      if (status === "running" || !drawn || ancestors(drawn).some((above) => settled.has(above))) continue;
      add(node, { status, note: note(values, status), stale: true });
    }
    settle(past);
  }
  for (const { node, holds, values } of frame.conditions ?? []) {
    if (holds !== null) add(node, { note: `now ${note(values, String(holds))}` });
  }
  return looks;
}

/**
 * The nodes whose failure put the agent where it is. One that went to sleep before the watch began has no results
 * to show, so the conditions that it has passed over stand in, if they are false now.
 */
export function failures(tree: LiveTree, frame: Frame, looks: Looks): LiveNode[] {
  const status = (node: TreeNode | undefined) => looks.get(node?.key ?? "")?.status;
  const untrue = new Set(
    frame.conditions?.filter(({ holds }) => holds === false).map(({ node }) => String(node)),
  );
  const explained = new Set<TreeNode | undefined>();
  const isPassedOver = (node: LiveNode): boolean => {
    if (node.declared?.role === "transition") return status(node.parent) === "running";
    const above = ancestors(node);
    const fork = above.findIndex((each) => status(each) !== undefined);
    const chosen = above[fork]?.children.find((child) => status(child) === "running");
    if (!chosen || above[fork]?.kind === "state" || Number(node.key) > Number(chosen.key)) return false;
    const branch = above[fork - 1] ?? node;
    return !explained.has(branch) && Boolean(explained.add(branch));
  };
  return tree.nodes.filter((node) =>
    status(node) === undefined
      ? untrue.has(node.key) && isPassedOver(node)
      : status(node) === "failure" &&
        (isTest(node) || node.children.every((child) => status(child) !== "failure")),
  );
}
