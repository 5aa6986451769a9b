import type { Crowd, NodeCounts } from "../api/types";
import { type TreeNode, flatten, summary, title } from "../tree/model";
import { Facts, NodeFacts } from "../tree/node_facts";
import type { LiveNode, LiveTree } from "../tree/running_tree";
import { link } from "../ui/address";
import { compact, count, duration, percent, plural } from "../ui/format";
import { More, Section } from "../ui/parts";
import { amount, costShare, successRate } from "./counts";

const RANKINGS = {
  agents: "Where they stand",
  failures: "Most failures",
  cost: "Most costly",
};
const RANKED = 5;
const LISTED_BRANCHES = 200;

interface Props {
  tree: LiveTree;
  crowd: Crowd;
  /** Where links to the debugger look, if no agent runs the node. */
  world: string | undefined;
  selected: LiveNode | undefined;
  onSelect: (node: TreeNode) => void;
}

function facts(crowd: Crowd, counts: NodeCounts): [string, string][] {
  const rate = successRate(counts);
  return [
    ["running it", count(counts.running)],
    ["standing at it", count(counts.standing)],
    ["entered", count(counts.entered)],
    ["succeeded", `${count(counts.succeeded)}${rate === undefined ? "" : ` (${percent(rate)})`}`],
    ["failed", count(counts.failed)],
    [
      "cost a tick",
      `${duration(counts.seconds / Math.max(crowd.ticks, 1))} (${percent(costShare(crowd, counts))})`,
    ],
  ];
}

export function CrowdPanel({ tree, crowd, world, selected, onSelect }: Props) {
  const countsOf = (node: TreeNode | undefined): NodeCounts | undefined =>
    node && crowd.nodes[Number(node.key)];
  const unreached = tree.nodes.filter(
    (node) => !countsOf(node)?.reached && (countsOf(node.parent)?.reached ?? true),
  );
  const own = countsOf(selected);

  const row = (node: TreeNode, figure: string, share = 0) => (
    <li key={node.key}>
      <button className="rank" onClick={() => onSelect(node)}>
        <span className="rank-bar" style={{ width: `${share * 100}%` }} />
        <span className="grow clip">
          {title(node)}{" "}
          <small>
            #{node.id} {node.desc || summary(node)[0]}
          </small>
        </span>
        <b>{figure}</b>
      </button>
    </li>
  );
  const ranking = (measure: keyof typeof RANKINGS) => {
    const ranked = crowd.nodes
      .filter((counts) => amount(counts, measure) > 0)
      .sort((a, b) => amount(b, measure) - amount(a, measure))
      .slice(0, RANKED);
    const most = ranked[0] ? amount(ranked[0], measure) : 1;
    return (
      <Section title={RANKINGS[measure]}>
        {ranked.length === 0 && <small>None.</small>}
        <ul>
          {ranked.map((counts) => {
            const node = tree.nodes[counts.node];
            const figure =
              measure === "cost" ? percent(costShare(crowd, counts)) : compact(amount(counts, measure));
            return node && row(node, figure, amount(counts, measure) / most);
          })}
        </ul>
      </Section>
    );
  };
  return (
    <>
      {selected && own && (
        <NodeFacts node={selected}>
          <Facts rows={facts(crowd, own)} />
          <a
            href={link("debugger", {
              world: own.world ?? world,
              tree: tree.name,
              version: tree.version,
              node: selected.key,
              label: `${title(selected)} #${selected.id}`,
            })}
          >
            Find the agents here in {own.world ?? world}
          </a>
        </NodeFacts>
      )}
      {ranking("agents")}
      <Section title="Never reached" aside={<small>in {plural(crowd.ticks, "tick")}</small>}>
        {unreached.length === 0 && <small>Agents have been to every node.</small>}
        <ul>
          {unreached
            .slice(0, LISTED_BRANCHES)
            .map((node) => row(node, plural(flatten<TreeNode>(node).length, "node")))}
        </ul>
        <More left={unreached.length - LISTED_BRANCHES} />
      </Section>
      {ranking("cost")}
      {ranking("failures")}
      {crowd.faults.length > 0 && (
        <Section title="Latest faults">
          <ul>
            {[...crowd.faults].reverse().map((fault, at) => (
              <li key={at} className="fault-entry">
                <a href={link("debugger", { world: fault.world, agent: fault.agent })}>Agent {fault.agent}</a>{" "}
                <small>
                  in {fault.world} at tick {count(fault.tick)}
                </small>
                <code>{fault.message}</code>
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}
