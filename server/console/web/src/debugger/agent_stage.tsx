import { useEffect, useState } from "react";
import type { Frame } from "../api/types";
import { editorLink, useLiveTree } from "../tree/running_tree";
import { link } from "../ui/address";
import { shortVersion } from "../ui/format";
import { useStable } from "../ui/hooks";
import { Empty, Notice } from "../ui/parts";
import { Traffic } from "./agent_panel";
import { KEPT_FRAMES, type Source, breakBefore, useFrames } from "./frames";
import { Packets } from "./packets";
import { type Breaking, Stage } from "./stage";
import { Timeline } from "./timeline";
import { Blackboard, OutsideValues } from "./variables";

interface Props {
  source: Source;
  agent: string;
  /** A breakpoint's tick to show, anew for each object. */
  capture?: { hit: Frame };
  breaking?: Breaking;
  /** A recording's. */
  firstTick?: number;
  onSeek: (tick: number) => void;
}

/** While the view is paused its frames stand still, and the watch goes on behind them. */
interface Held {
  frames: Frame[];
  cursor: number;
}

/** Ends with the agent as it stands, whose conditions have been read after its last tick. */
function withPresent(frames: Frame[], now: Frame | null | undefined): Frame[] {
  const last = frames.at(-1);
  if (!now) return frames;
  if (last?.tick !== now.tick) return [...frames, now];
  return [...frames.slice(0, -1), { ...last, conditions: now.conditions, wakes_on: now.wakes_on }];
}

export function AgentStage({ source, agent, capture, breaking, firstTick, onSeek }: Props) {
  const followed = useFrames(source, agent);
  const [paused, setPaused] = useState<Held>();
  const showCapture = useStable((hit: Frame) => {
    // A watch that saw the same tick knows more, such as what led up to it.
    const watched = followed.frames.find(({ tick }) => tick === hit.tick);
    const shown = watched ? { ...watched, conditions: hit.conditions } : hit;
    const frames = [...followed.frames.filter((each) => each !== watched), shown].sort(
      (a, b) => a.tick - b.tick,
    );
    setPaused({ frames, cursor: frames.indexOf(shown) });
  });
  useEffect(() => capture && showCapture(capture.hit), [capture, showCapture]);

  // A capture is opened before the watch has answered, so the ticks since then join it later.
  const afterCapture = useStable(() => paused?.frames.length === 1 && capture && showCapture(capture.hit));
  const hasFrames = followed.frames.length > 0;
  useEffect(() => {
    if (hasFrames) afterCapture();
  }, [hasFrames, afterCapture]);

  const held = paused ?? (source.recording ? { frames: followed.frames, cursor: 0 } : undefined);
  const frames = held?.frames ?? withPresent(followed.frames, followed.now);
  const at = held?.cursor ?? frames.length - 1;
  const frame = frames[at];
  // A recording gives its trees by tick; asking by one tick for each version saves a request for each step.
  const [versionTick, setVersionTick] = useState<{ version?: string; tick?: number }>({});
  if (frame && frame.version !== versionTick.version)
    setVersionTick({ version: frame.version, tick: frame.tick });
  const { tree, error: treeError } = useLiveTree(
    frame && {
      name: frame.tree,
      ...(source.recording ? { ...source, tick: versionTick.tick } : { version: frame.version }),
    },
  );

  const { continuesAfter, error = treeError } = followed;
  const onLater = continuesAfter === undefined ? undefined : () => onSeek(continuesAfter + 1);
  const start = Number(source.tick ?? firstTick);
  const onEarlier =
    firstTick !== undefined && start > firstTick
      ? () => onSeek(Math.max(start - KEPT_FRAMES, firstTick))
      : undefined;
  if (!frame) {
    if (!error && followed.now === undefined) return <div className="stage" />;
    return (
      <div className="stage">
        <Empty
          icon="search"
          title={`Agent ${agent} ${error && error.status !== 404 ? "cannot be watched" : "is not here"}`}
        >
          {error?.message ?? "It has not been spawned, or it has gone."}
        </Empty>
        {(onEarlier ?? onLater) && (
          <footer className="timeline">
            {onEarlier && <button onClick={onEarlier}>Earlier ticks</button>}{" "}
            {onLater && <button onClick={onLater}>Later ticks</button>}
          </footer>
        )}
      </div>
    );
  }
  const interruption = breakBefore(frame, frames[at - 1]);
  const edit = tree && editorLink(tree.root);
  return (
    <Stage
      tree={tree}
      frame={frame}
      live={!held && Boolean(followed.now)}
      breaking={breaking}
      head={
        <>
          <h1 className="clip">Agent {agent}</h1>
          <span className="clip muted" title={`Version ${shortVersion(frame.version)}`}>
            {frame.tree}
          </span>
          {source.recording && <span className="pill">recorded</span>}
          {!source.recording && followed.now === null && <span className="pill failure">gone</span>}
          {!source.recording && followed.now && (
            <span className={held ? "pill running" : "pill success"}>{held ? "view paused" : "live"}</span>
          )}
          {!source.recording && <a href={link("crowd", { world: source.world, tree: frame.tree })}>Crowd</a>}
          {!source.recording && <a href={link("overview", { world: source.world, agent })}>Map</a>}
          {edit && <a href={edit}>Edit tree</a>}
        </>
      }
      foot={
        <>
          {error && <Notice tone="warning">{error.message}</Notice>}
          {typeof followed.differsAt === "number" && (
            <Notice tone="warning">
              From tick {followed.differsAt} this server does not do what was recorded.
            </Notice>
          )}
          {interruption && (
            <Notice tone={interruption.kind === "gap" ? "warning" : "info"}>{interruption.text}</Notice>
          )}
          <Timeline
            frames={frames}
            tree={tree}
            cursor={held?.cursor}
            onCursor={(cursor) => setPaused({ frames, cursor })}
            onLive={source.recording ? undefined : () => setPaused(undefined)}
            onEarlier={onEarlier}
            onLater={onLater}
          />
        </>
      }
    >
      <Blackboard frame={frame} />
      <OutsideValues frame={frame} />
      {!source.recording && <Packets agent={agent} />}
      <Traffic frame={frame} frames={frames.slice(0, at + 1)} />
    </Stage>
  );
}
