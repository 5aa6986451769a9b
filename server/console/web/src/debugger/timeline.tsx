import type { Frame } from "../api/types";
import { toJson } from "../json/value";
import { subject } from "../tree/model";
import type { LiveNode, LiveTree } from "../tree/running_tree";
import { count } from "../ui/format";
import { chord, isTyping, useKeys } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { IconButton } from "../ui/parts";
import { SERIES_COLOURS } from "../ui/theme";
import { activeNode, breakBefore, describes, runningLeaves } from "./frames";

interface Props {
  frames: Frame[];
  tree: LiveTree | undefined;
  /** An index into the frames, or none while the view is live. */
  cursor: number | undefined;
  onCursor: (cursor: number) => void;
  /** Absent for a recording. */
  onLive?: () => void;
  onEarlier?: () => void;
  onLater?: () => void;
}

interface Stretch {
  start: number;
  length: number;
  frame: Frame;
}

/** Runs of ticks that left the agent in the same place, sending the same commands or none. */
function stretchesOf(frames: Frame[]): Stretch[] {
  const place = (frame: Frame): string =>
    [
      frame.version,
      frame.tree,
      ...(frame.running.length > 0
        ? frame.running
        : ["ended", (frame.nodes.at(-1) ?? frame.earlier.at(-1))?.node]),
    ].join();
  const stretches: Stretch[] = [];
  let lastSent = "";
  frames.forEach((frame, at) => {
    const last = stretches.at(-1);
    const sent = frame.commands.map(({ action, args }) => `${action} ${toJson(args ?? {})}`).join();
    const sendsOther = sent !== "" && sent !== lastSent;
    lastSent = sent || lastSent;
    if (last && place(last.frame) === place(frame) && !sendsOther && !breakBefore(frame, frames[at - 1]))
      last.length++;
    else stretches.push({ start: at, length: 1, frame });
  });
  return stretches;
}

/** All the parallel branches, since a boss's first one may never change. */
function leavesOf(tree: LiveTree, frame: Frame): LiveNode[] {
  const running = runningLeaves(tree, frame);
  const last = activeNode(tree, frame);
  return running.length > 0 || !last ? running : [last];
}

export function Timeline({ frames, tree, cursor, onCursor, onLive, onEarlier, onLater }: Props) {
  const last = frames.length - 1;
  const at = cursor ?? last;
  const stretches = stretchesOf(frames);
  const changes = stretches.map((stretch) => stretch.start);
  const moveTo = (index: number) => () => last >= 0 && onCursor(Math.max(0, Math.min(last, index)));
  const steps = {
    "<": moveTo(changes.filter((start) => start < at).at(-1) ?? 0),
    ",": moveTo(at - 1),
    ".": moveTo(at + 1),
    ">": moveTo(changes.find((start) => start > at) ?? last),
    L: cursor === undefined ? moveTo(last) : onLive,
  };
  useKeys((event) => {
    const onSlider = event.target instanceof HTMLInputElement && event.target.type === "range";
    const step = isTyping(event) && !onSlider ? undefined : steps[chord(event) as keyof typeof steps];
    step?.();
    return step !== undefined;
  });

  const share = (ticks: number): string => `${(100 * ticks) / frames.length}%`;
  const marks = (has: (frame: Frame) => boolean): string =>
    frames.map((frame, index) => (has(frame) ? `M${index + 0.5} 0v1` : "")).join("");
  const shown = frames[at];
  return (
    <section className="timeline" aria-label="Timeline">
      <header>
        {onLive && (
          <button className={cursor === undefined ? "" : "primary"} disabled={last < 0} onClick={steps.L}>
            <Icon name={cursor === undefined ? "pause" : "running"} />
            {cursor === undefined ? "Pause view" : "Go live"}
          </button>
        )}
        <IconButton icon="earlier" label="Previous change" keys="<" disabled={at <= 0} onClick={steps["<"]} />
        <IconButton icon="back" label="Previous tick" keys="," disabled={at <= 0} onClick={steps[","]} />
        <IconButton icon="forward" label="Next tick" keys="." disabled={at >= last} onClick={steps["."]} />
        <IconButton icon="later" label="Next change" keys=">" disabled={at >= last} onClick={steps[">"]} />
        <output className="grow clip" aria-live="off">
          {shown ? (
            <>
              <b>Tick {count(shown.tick)}</b> <small>at {shown.time.toFixed(2)} s</small>
            </>
          ) : (
            <small>No tick to show</small>
          )}
        </output>
        <div className="legend">
          <span>
            <i className="swatch tick" /> command
          </span>
          <span>
            <i className="swatch tick fault" /> fault
          </span>
        </div>
        {onEarlier && <button onClick={onEarlier}>Earlier ticks</button>}
        {onLater && <button onClick={onLater}>Later ticks</button>}
      </header>
      <div className="track">
        {stretches.map(({ start, length, frame }) => {
          const leaves = describes(tree, frame) ? leavesOf(tree, frame) : [];
          const label = leaves.map((leaf) => subject(leaf) || `${leaf.name} #${leaf.id}`).join(", ");
          const series = leaves.reduce((sum, leaf) => sum + Number(leaf.key), 0) % SERIES_COLOURS;
          const other = describes(tree, frame) ? "nothing running" : "another version or tree";
          const tint = label ? `var(--series-${series})` : "var(--faint)";
          return (
            <span
              key={start}
              className="stretch"
              style={{ left: share(start), width: share(length), color: tint }}
            >
              {length / frames.length > 0.04 && <span className="clip">{label || other}</span>}
            </span>
          );
        })}
        {stretches.map(({ start, frame }) => {
          const before = breakBefore(frame, frames[start - 1]);
          return (
            before && (
              <span
                key={start}
                className={`break ${before.kind}`}
                role="img"
                aria-label={before.text}
                style={{ left: share(start) }}
              />
            )
          );
        })}
        <svg viewBox={`0 0 ${frames.length || 1} 1`} preserveAspectRatio="none" aria-hidden="true">
          <path d={marks((frame) => frame.commands.length > 0)} />
          <path className="fault" d={marks((frame) => frame.errors.length > 0)} />
        </svg>
        <input
          type="range"
          aria-label="Tick"
          aria-valuetext={shown && `Tick ${shown.tick}`}
          min={0}
          max={Math.max(last, 0)}
          value={Math.max(at, 0)}
          disabled={last < 0}
          onChange={(event) => onCursor(event.target.valueAsNumber)}
        />
        {shown && <span className="playhead" style={{ left: share(at + 0.5) }} />}
      </div>
    </section>
  );
}
