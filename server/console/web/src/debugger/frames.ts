// An agent's ticks: fetching them, and telling where one does not follow from the last.
import { useEffect, useState } from "react";
import { type ApiError, asApiError, get, route } from "../api/client";
import { repeat } from "../api/polling";
import type { Frame, Watch } from "../api/types";
import type { LiveNode, LiveTree } from "../tree/running_tree";
import { count, shortVersion } from "../ui/format";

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

export const KEPT_FRAMES = 600;
const WATCH_PAUSE_MS = 150;

/** An agent that sleeps as a page of a recording begins is shown as it stood then. */
function withStart({ before, ticks }: Watch): Frame[] {
  const [first, ...rest] = ticks;
  if (!before || first?.tick === before.tick + 1) return ticks;
  return first ? [before, { ...first, previous: before.tick }, ...rest] : [before];
}

export function useFrames({ world, recording, tick }: Source, agent: string): Followed {
  const [followed, setFollowed] = useState<Followed>({ frames: [] });
  useEffect(() => {
    let frames: Frame[] = [];
    const step = async (signal: AbortSignal): Promise<boolean> => {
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
        if (recording) frames = withStart(watch);
        const continuesAfter = watch.more ? watch.tick : undefined;
        if (!signal.aborted)
          setFollowed({ frames, now: watch.now, continuesAfter, differsAt: watch.differs_at });
      } catch (error) {
        if (!signal.aborted) setFollowed({ frames, error: asApiError(error) });
        await new Promise((resolve) => setTimeout(resolve, 1000));
      }
      return !recording;
    };
    return repeat(step, () => WATCH_PAUSE_MS);
  }, [world, recording, tick, agent]);
  return followed;
}

export function describes(tree: LiveTree | undefined, frame: Frame): tree is LiveTree {
  return tree?.name === frame.tree && tree.version === frame.version;
}

/** The running nodes with nothing running below them. */
export function runningLeaves(tree: LiveTree, frame: Frame): LiveNode[] {
  const running = frame.running.flatMap((index) => tree.nodes[index] ?? []);
  return running.filter((node) => !running.some((other) => other.parent === node));
}

/** Where the tick left the agent: its first running leaf, or else the last node that it got to. */
export function activeNode(tree: LiveTree, frame: Frame): LiveNode | undefined {
  const ended = (frame.ran ? frame.nodes : frame.earlier)
    .filter(({ status }) => status !== "aborted")
    .map(({ node }) => node);
  return runningLeaves(tree, frame)[0] ?? tree.nodes[Math.max(-1, ...ended)];
}

/** What lies between two frames, if the second does not simply follow from the first. */
export interface Break {
  kind: "gap" | "spawn" | "reload";
  text: string;
}

export function breakBefore(frame: Frame, before: Frame | undefined): Break | undefined {
  const tick = count(frame.tick);
  if (before && frame.spawned) return { kind: "spawn", text: `Another agent took this id in tick ${tick}.` };
  if (before && frame.previous !== before.tick)
    return {
      kind: "gap",
      text: `A gap: the agent was not watched all the way from tick ${count(before.tick)} to ${tick}.`,
    };
  if (!frame.reloaded_from) return undefined;
  const [from, to] = [frame.reloaded_from, frame.version].map(shortVersion);
  return { kind: "reload", text: `Reloaded in tick ${tick}: version ${to} took over from ${from}.` };
}
