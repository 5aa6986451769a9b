// An agent's threat tables, its timers, and what each Pick made of its candidates.
import type { Candidate, Frame, NodeResult, ThreatTable, Timer } from "../api/types";
import { brief, toJson } from "../json/value";
import { type TreeNode, argText, flatten, title } from "../tree/model";
import type { LiveTree } from "../tree/running_tree";
import { count, percent } from "../ui/format";
import { classes } from "../ui/hooks";
import { More, Section } from "../ui/parts";
import { type Reasons, valuesText } from "./reasons";

const LISTED_THREATS = 12;
const LISTED_TIMERS = 40;

export interface PanelProps {
  tree: LiveTree;
  frame: Frame;
  reasons: Reasons;
  onSelect: (node: TreeNode) => void;
}

/** Rounded up, so that a timer that still runs never reads 0. */
export function seconds(amount: number): string {
  const tenths = Math.ceil(Math.round(amount * 1e6) / 1e5) / 10;
  return `${tenths.toLocaleString("en-US")} s`;
}

function Threats({ table }: { table: ThreatTable }) {
  const entries = Object.entries(table.threats)
    .map(([id, threat]) => ({ id, threat, amount: Number(threat) || 0 }))
    .sort((a, b) => b.amount - a.amount);
  const most = entries[0]?.amount || 1;
  const victims = entries.find(({ id }) => id === table.victim)?.amount;
  const listed = entries.filter(({ id }, at) => at < LISTED_THREATS || id === table.victim);
  return (
    <Section title="Threat" aside={<code className="muted clip">{table.variable}</code>}>
      {entries.length === 0 && <small>Nobody is on it.</small>}
      <ul>
        {listed.map(({ id, threat, amount }) => (
          <li key={id} className="rank threat">
            <span className="rank-bar" style={{ width: `${(100 * amount) / most}%` }} />
            <b className="clip">{id}</b>
            {id === table.victim && <span className="pill failure">victim</span>}
            {id === table.taunter && <span className="pill running">taunt {seconds(table.taunt_left)}</span>}
            <span className="push">{brief(threat)}</span>
            {victims ? <small title="Of the victim's threat">{percent(amount / victims)}</small> : undefined}
          </li>
        ))}
      </ul>
      <More left={entries.length - listed.length} />
    </Section>
  );
}

/** A timer's own node says little, so it goes by the last thing that it leads to. */
function purposeOf(node: TreeNode): string {
  if (node.desc) return node.desc;
  if (node.name === "WaitUntil") return argText(node, "value");
  const action = flatten(node)
    .slice(1)
    .filter(({ kind }) => kind === "action" || kind === "subtree")
    .at(-1);
  if (!action) return node.parent?.desc ?? "";
  const [name] = Object.entries(action.args).find(([, value]) => typeof value === "string") ?? [];
  return name && name !== action.declared?.subject
    ? `${title(action)} ${argText(action, name)}`
    : title(action);
}

function timerText({ state, left }: Timer): string {
  if (state === "until") return "waits";
  if (state === "over") return "done";
  if (left === null) return state === "running" ? "runs" : "unknown";
  if (state === "frozen") return `frozen at ${seconds(Math.max(left, 0))}`;
  if (state === "running") return left > 0 ? `runs; next in ${seconds(left)}` : "runs; due again";
  if (state === "due") return left < 0 ? `overdue ${seconds(-left)}` : "due";
  return seconds(Math.max(left, 0));
}

function Timers({ tree, frame, reasons, onSelect }: PanelProps) {
  const row = (timer: Timer, at: number) => {
    const node = tree.nodes[timer.node];
    // An Every that is due waits for its Schedule, whose values say whether it is held.
    const waitsFor = timer.state === "until" ? node : timer.state === "due" ? node?.parent : undefined;
    const reason = waitsFor && reasons.get(waitsFor.key);
    return (
      node && (
        <li key={at}>
          <button className="reason timer" onClick={() => onSelect(node)}>
            <span className="grow">
              {title(node)} <small>#{node.id}</small>{" "}
              {timer.per !== undefined && <code>{toJson(timer.per)} </code>}
              <span className="muted purpose">{purposeOf(node)}</span>
              {reason && reason.note !== reason.status && <code className="values">{reason.note}</code>}
            </span>
            <b className={timer.state}>{timerText(timer)}</b>
          </button>
        </li>
      )
    );
  };
  return (
    <Section title="Timers">
      <ul>{frame.timers.slice(0, LISTED_TIMERS).map(row)}</ul>
      <More left={frame.timers.length - LISTED_TIMERS} />
    </Section>
  );
}

const VERDICTS: Record<Candidate["verdict"], string> = {
  picked: "picked",
  refused: "fails where",
  faulted: "an expression faulted",
  no_score: "has no score",
  skipped: "passed over by skip",
  outranked: "ranked behind",
  not_drawn: "not drawn",
};

function Choice({ node, mark }: { node: TreeNode; mark: NodeResult }) {
  const candidates = mark.candidates ?? [];
  const rules = ["from", "where", "lowest", "highest", "weight"].filter((name) => node.args[name]);
  return (
    <Section
      title={`Pick #${node.id}`}
      aside={mark.tick !== undefined && <small>in tick {count(mark.tick)}</small>}
    >
      <p className="rules">
        {rules.map((name) => (
          <code key={name}>
            <span className="muted">{name}</span> {argText(node, name)}
          </code>
        ))}
        {mark.values && <code className="muted">read {valuesText(mark)}</code>}
      </p>
      {candidates.length === 0 && <small>It had no candidate.</small>}
      <ul>
        {candidates.map((candidate, at) => (
          <li key={at} className={classes("candidate", candidate.verdict)}>
            <b>{toJson(candidate.item)}</b> <span>{VERDICTS[candidate.verdict]}</span>{" "}
            <code className="muted">
              {[candidate.score !== null && `score ${toJson(candidate.score)}`, valuesText(candidate)]
                .filter(Boolean)
                .join(", ")}
            </code>
          </li>
        ))}
      </ul>
      <More left={(mark.candidate_count ?? 0) - candidates.length} />
    </Section>
  );
}

export function EncounterPanels(props: PanelProps) {
  const { tree, frame } = props;
  const picks = [...frame.nodes, ...frame.earlier]
    .filter((mark) => mark.candidates)
    .sort((a, b) => a.node - b.node);
  return (
    <>
      {frame.threats.map((table) => (
        <Threats key={table.variable} table={table} />
      ))}
      {frame.timers.length > 0 && <Timers {...props} />}
      {picks.map((mark) => {
        const node = tree.nodes[mark.node];
        return node && <Choice key={mark.node} node={node} mark={mark} />;
      })}
    </>
  );
}
