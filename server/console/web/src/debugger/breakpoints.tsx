import { useEffect, useState } from "react";
import { route } from "../api/client";
import { usePoll } from "../api/polling";
import type { BreakpointState, Frame } from "../api/types";
import { title } from "../tree/model";
import type { LiveNode, LiveTree } from "../tree/running_tree";
import { count } from "../ui/format";
import { useStable } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { IconButton, Section } from "../ui/parts";

export const TRIGGERS = { reach: "reaches it", success: "succeeds", failure: "fails" };
export type Trigger = keyof typeof TRIGGERS;

export interface Breakpoint {
  key: string;
  world: string;
  tree: string;
  version: string;
  node: string;
  label: string;
  trigger: Trigger;
  /** Set once it waits no more. */
  outcome?: Frame | "stale";
}

function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

export function newBreakpoint(world: string, tree: LiveTree, node: LiveNode, trigger: Trigger): Breakpoint {
  const label = `${title(node)} #${node.id}`;
  return { key: newKey(), world, tree: tree.name, version: tree.version, node: node.key, label, trigger };
}

type Update = (change: (old: Breakpoint[]) => Breakpoint[]) => void;

// What was captured outlasts a visit to the editor.
let kept: Breakpoint[] = [];

export function useBreakpoints(): [Breakpoint[], Update] {
  const [breakpoints, update] = useState(kept);
  useEffect(() => {
    kept = breakpoints;
  }, [breakpoints]);
  return [breakpoints, update];
}

interface RowProps {
  breakpoint: Breakpoint;
  replace: (next: Breakpoint[]) => void;
  onOpen: (hit: Frame) => void;
}

function Row({ breakpoint, replace, onOpen }: RowProps) {
  const { key, world, tree, version, node, trigger, outcome } = breakpoint;
  const on = trigger === "reach" ? undefined : trigger;
  const url = outcome ? undefined : route("breakpoint", { world, tree, version, node, on, key });
  const { data, error } = usePoll<BreakpointState>(url, 300);
  const settle = useStable((state: BreakpointState) => {
    const result = state.state === "stale" ? "stale" : state.hit;
    if (result) replace([{ ...breakpoint, outcome: result }]);
  });
  useEffect(() => data && settle(data), [data, settle]);

  return (
    <li className="breakpoint">
      <Icon name="breakpoint" />
      <div className="grow">
        <div className="clip" title={`${breakpoint.label} in ${tree}`}>
          {breakpoint.label}
        </div>
        {typeof outcome === "object" ? (
          <button className="link" onClick={() => onOpen(outcome)}>
            Agent {outcome.agent} at tick {count(outcome.tick)}
          </button>
        ) : (
          <small>
            {outcome
              ? "The tree has changed"
              : (error?.message ?? `Waits until an agent ${TRIGGERS[trigger]}`)}
          </small>
        )}
      </div>
      {typeof outcome === "object" && (
        <IconButton
          icon="reload"
          label="Catch another"
          onClick={() => replace([{ ...breakpoint, key: newKey(), outcome: undefined }])}
        />
      )}
      <IconButton icon="failure" label="Remove the breakpoint" onClick={() => replace([])} />
    </li>
  );
}

interface ListProps {
  breakpoints: Breakpoint[];
  update: Update;
  onOpen: (hit: Frame) => void;
}

export function BreakpointList({ breakpoints, update, onOpen }: ListProps) {
  return (
    <Section title="Breakpoints">
      {breakpoints.length === 0 && (
        <small>
          Select a node and press <kbd>B</kbd> to catch the next agent that reaches it. The world does not
          pause.
        </small>
      )}
      <ul>
        {breakpoints.map((each) => (
          <Row
            key={each.key}
            breakpoint={each}
            replace={(next) =>
              update((old) => old.flatMap((other) => (other.key === each.key ? next : other)))
            }
            onOpen={onOpen}
          />
        ))}
      </ul>
    </Section>
  );
}
