// What stands beside the tree: why the agent does what it does, and its commands.
import { Fragment } from "react";
import type { Command, Frame } from "../api/types";
import { brief } from "../json/value";
import { type TreeNode, summary, title } from "../tree/model";
import { count } from "../ui/format";
import { classes } from "../ui/hooks";
import { Mark, Notice, Section } from "../ui/parts";
import { type PanelProps, seconds } from "./encounter_panels";
import { breakBefore, runningLeaves } from "./frames";
import { failures, valuesText } from "./reasons";

const LISTED_FAILURES = 12;
const LISTED_COMMANDS = 8;

function standing(frame: Frame): string {
  if (!frame.enabled) return "The game has disabled this agent.";
  if (frame.paused) return "The game has paused this agent.";
  const awaited = frame.awaiting.map((command) => command.action).join(", ");
  const waits = [
    awaited && `the game to finish ${awaited}`,
    frame.asleep &&
      frame.wakes_at !== null &&
      `a timer, due in ${seconds(Math.max(frame.wakes_at - frame.time, 0))}`,
  ].filter(Boolean);
  const looks =
    frame.asleep && frame.wakes_on?.length
      ? ` It looks again on a change in ${frame.wakes_on.join(", ")}.`
      : "";
  if (waits.length > 0) return `It waits for ${waits.join(", or for ")}.${looks}`;
  if (frame.asleep) return `It sleeps until something happens to it.${looks}`;
  const root = frame.nodes.find(({ node }) => node === 0)?.status;
  if (frame.running.length === 0 && root)
    return `Its tree ended in ${root}, and starts afresh on its next tick.`;
  return frame.every > 1 ? `It runs once in ${frame.every} ticks.` : "It runs on every tick.";
}

export function Why({ tree, frame, reasons, onSelect }: PanelProps) {
  const failed = failures(tree, frame, reasons);
  const row = (node: TreeNode, status: "running" | "failure") => {
    const look = reasons.get(node.key);
    return (
      <li key={node.key}>
        <button className="reason" onClick={() => onSelect(node)}>
          <Mark status={status} />
          <span className="grow">
            {title(node)} <small>#{node.id}</small>{" "}
            {status === "failure" && <code className="test">{summary(node).join(", ")}</code>}
            {look?.note && look.note !== look.status && (
              <code className="values">
                {look.note}
                {look.tick !== undefined && !look.later && <small> in tick {count(look.tick)}</small>}
              </code>
            )}
          </span>
        </button>
      </li>
    );
  };
  return (
    <Section title="Why">
      <p className="standing">{standing(frame)}</p>
      {frame.errors.map(({ code, message }, at) => (
        <Notice key={at} tone="error">
          {code}: {message}
        </Notice>
      ))}
      <ul aria-label="Running">{runningLeaves(tree, frame).map((node) => row(node, "running"))}</ul>
      <ul aria-label="Failed">{failed.slice(-LISTED_FAILURES).map((node) => row(node, "failure"))}</ul>
      {failed.length > LISTED_FAILURES && (
        <small>and {failed.length - LISTED_FAILURES} that failed before these</small>
      )}
    </Section>
  );
}

function Entry({ label, now, name, detail }: { label: string; now: boolean; name: string; detail: string }) {
  return (
    <li className={classes("entry", now && "now")}>
      <small>{label}</small>
      <span className="grow">
        <b>{name}</b> <code>{detail}</code>
      </span>
    </li>
  );
}

/** `frames` ends with the tick that is shown. */
export function Traffic({ frame, frames: all }: { frame: Frame; frames: Frame[] }) {
  // What came before its spawn was another agent's.
  const frames = all.slice(Math.max(all.map(({ spawned }) => spawned).lastIndexOf(true), 0));
  const sent = frames.flatMap(({ tick, commands }) => commands.map((command) => ({ tick, command })));
  const gaps = frames.filter((each, at) => breakBefore(each, frames[at - 1])?.kind === "gap");
  const listed = sent.slice(-LISTED_COMMANDS).reverse();
  const hasGapAfter = (tick: number, newer = frame.tick) =>
    gaps.some((gap) => gap.tick > tick && gap.tick <= newer);
  const entry = (key: number, label: string, now: boolean, { action, args, cancel }: Command) => {
    const cancelled = cancel && (sent.find(({ command }) => command.id === cancel)?.command.action ?? cancel);
    return (
      <Entry
        key={key}
        label={label}
        now={now}
        name={action ?? "cancel"}
        detail={cancelled ?? valuesText({ values: args }).replaceAll(" = ", "=")}
      />
    );
  };
  const logged = frames.flatMap(({ tick, log }) => log.map((line) => ({ tick, line })));
  return (
    <>
      <Section title="Commands">
        {sent.length + frame.awaiting.length === 0 && <small>None in these ticks.</small>}
        <ul>{frame.awaiting.map((command, at) => entry(at, "awaits", true, command))}</ul>
        <ul>
          {listed.map(({ tick, command }, at) => (
            <Fragment key={at}>
              {hasGapAfter(tick, listed[at - 1]?.tick) && (
                <li className="entry gap">ticks that were not watched</li>
              )}
              {entry(at, count(tick), tick === frame.tick, command)}
            </Fragment>
          ))}
        </ul>
      </Section>
      {frame.events.length > 0 && (
        <Section title="Waiting events">
          <ul>
            {frame.events.map(({ name, data }, at) => (
              <Entry
                key={at}
                label={String(at + 1)}
                now
                name={name}
                detail={(data ?? null) === null ? "" : brief(data)}
              />
            ))}
          </ul>
        </Section>
      )}
      {logged.length > 0 && (
        <Section title="Log">
          <ul>
            {logged
              .slice(-LISTED_COMMANDS)
              .reverse()
              .map(({ tick, line }, at) => (
                <Entry key={at} label={count(tick)} now={tick === frame.tick} name="" detail={line} />
              ))}
          </ul>
        </Section>
      )}
    </>
  );
}
