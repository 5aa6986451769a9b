// The debugger's tree and what stands beside it, with or without an agent on it.
import { type ReactNode, useState } from "react";
import type { Frame } from "../api/types";
import type { TreeNode } from "../tree/model";
import { NodeFacts } from "../tree/node_facts";
import type { LiveNode, LiveTree } from "../tree/running_tree";
import { TreeView } from "../tree/tree_view";
import { count } from "../ui/format";
import { chord, isTyping, useKeys } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { Mark } from "../ui/parts";
import { Why } from "./agent_panel";
import { type Breakpoint, TRIGGERS, type Trigger } from "./breakpoints";
import { EncounterPanels } from "./encounter_panels";
import { activeNode, describes } from "./frames";
import { type Reasons, isTest, reasonsOf } from "./reasons";
import { ScopedVariables } from "./variables";

export interface Breaking {
  breakpoints: Breakpoint[];
  toggle: (tree: LiveTree, node: LiveNode, trigger: Trigger) => void;
}

interface Props {
  tree: LiveTree | undefined;
  frame?: Frame;
  /** The frame is the agent as it stands at this moment. */
  live?: boolean;
  /** Absent for a recording. */
  breaking?: Breaking;
  head: ReactNode;
  foot?: ReactNode;
  children: ReactNode;
}

const LEGEND = (["running", "success", "failure", "aborted"] as const).map((status) => (
  <span key={status}>
    <Mark status={status} /> {status}
  </span>
));

export function Stage({ tree, frame, live = false, breaking, head, foot, children }: Props) {
  const [chosen, setChosen] = useState<TreeNode>();
  const [follows, setFollows] = useState(true);
  const selected = tree?.nodes.find((node) => node === chosen);
  const shown = frame && describes(tree, frame) ? frame : undefined;
  const looks: Reasons = shown ? reasonsOf(shown, live) : new Map();
  const here =
    breaking?.breakpoints.filter((each) => each.tree === tree?.name && each.version === tree.version) ?? [];
  for (const { node } of here) looks.set(node, { ...looks.get(node), breakpoint: true });

  // A transition is tested, never entered.
  const breakable = selected?.declared?.role === "transition" ? undefined : breaking;
  useKeys((event) => {
    if (chord(event) !== "B" || isTyping(event) || !tree || !selected) return false;
    breakable?.toggle(tree, selected, "reach");
    return true;
  });

  const active = tree && shown && activeNode(tree, shown);
  const note = selected && looks.get(selected.key);
  return (
    <>
      <div className="stage">
        <header className="bar wraps">
          {head}
          {frame && (
            <label className="check push" title="Keep the running node in sight while none is selected">
              <input type="checkbox" checked={follows} onChange={() => setFollows(!follows)} /> Follow
            </label>
          )}
        </header>
        {tree ? (
          <TreeView
            key={tree.name}
            root={tree.root}
            looks={looks}
            selected={selected}
            onSelect={setChosen}
            hasNote={frame && isTest}
            follow={follows ? active : undefined}
            legend={frame && LEGEND}
          />
        ) : (
          <div className="tree-view" />
        )}
        {foot}
      </div>
      <aside className="side right" aria-label="Details">
        {tree && selected && (
          <NodeFacts node={selected}>
            {note?.status && (
              <p className="result">
                <Mark status={note.status} />
                <code>{note.note}</code>
                {note.tick !== undefined && !note.later && <small>in tick {count(note.tick)}</small>}
              </p>
            )}
            {breakable && (
              <div className="break-buttons" role="group" aria-label="Breakpoint">
                <small>
                  <Icon name="breakpoint" /> Catch the next agent that
                </small>
                {(Object.keys(TRIGGERS) as Trigger[]).map((trigger) => (
                  <button
                    key={trigger}
                    aria-pressed={here.some((each) => each.node === selected.key && each.trigger === trigger)}
                    onClick={() => breakable.toggle(tree, selected, trigger)}
                  >
                    {TRIGGERS[trigger]}
                  </button>
                ))}
              </div>
            )}
          </NodeFacts>
        )}
        {tree && shown && (
          <>
            <Why tree={tree} frame={shown} reasons={looks} onSelect={setChosen} />
            <EncounterPanels tree={tree} frame={shown} reasons={looks} onSelect={setChosen} />
            <ScopedVariables tree={tree} frame={shown} />
          </>
        )}
        {children}
      </aside>
    </>
  );
}
