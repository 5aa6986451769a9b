// What a crowd's counts say about each node.
import type { Crowd, NodeCounts } from "../api/types";
import type { Look, TreeNode } from "../tree/model";
import { compact, percent } from "../ui/format";

export const MEASURES = { agents: "Agents", visits: "Visits", failures: "Failures", cost: "Cost" };
export type Measure = keyof typeof MEASURES;

export function amount(counts: NodeCounts, measure: Measure): number {
  return { agents: counts.standing, visits: counts.entered, failures: counts.failed, cost: counts.seconds }[
    measure
  ];
}

export function successRate({ succeeded, failed }: NodeCounts): number | undefined {
  return succeeded + failed > 0 ? succeeded / (succeeded + failed) : undefined;
}

export function costShare(crowd: Crowd, counts: NodeCounts): number {
  return crowd.seconds > 0 ? Math.min(counts.seconds / crowd.seconds, 1) : 0;
}

function note(crowd: Crowd, counts: NodeCounts, node: TreeNode | undefined): string {
  if (!counts.reached) return "never reached";
  if (node?.declared?.role === "transition") return "tested by its machine";
  const rate = successRate(counts);
  const share = costShare(crowd, counts);
  return [
    `${compact(counts.entered)} ${counts.entered === 1 ? "visit" : "visits"}`,
    rate !== undefined && `${percent(rate)} ✓`,
    share > 0 && `${percent(share)} cost`,
  ]
    .filter(Boolean)
    .join(", ");
}

export function crowdLooks(crowd: Crowd, nodes: TreeNode[], measure: Measure): Map<string, Look> {
  const most = crowd.nodes.reduce((top, counts) => Math.max(top, amount(counts, measure)), 0);
  return new Map(
    crowd.nodes.map((counts) => [
      String(counts.node),
      {
        note: note(crowd, counts, nodes[counts.node]),
        badge: counts.running > 0 ? compact(counts.running) : undefined,
        heat: amount(counts, measure) > 0 ? 0.15 + (0.85 * amount(counts, measure)) / most : undefined,
        rate: successRate(counts),
        unreached: !counts.reached,
      },
    ]),
  );
}
