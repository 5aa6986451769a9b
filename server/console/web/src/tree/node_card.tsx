import { memo } from "react";
import { classes } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { Mark } from "../ui/parts";
import type { Card } from "./layout";
import { type Look, type TreeNode, ancestors, flatten, subject, title } from "./model";

export type DropZone = "before" | "into" | "after";

interface Props extends Look {
  card: Card;
  selected: boolean;
  folded: boolean;
  found: boolean;
  draggable: boolean;
  dropZone?: DropZone;
  onSelect: (node: TreeNode) => void;
  onToggle: (node: TreeNode) => void;
}

export function cardId(key: string): string {
  return `node-${key}`;
}

export const NodeCard = memo(function NodeCard(props: Props) {
  const { card, selected, folded, status, note, badge, heat, rate, problem, dropZone } = props;
  const { node } = card;
  const above = ancestors(node);
  const hasChildren = node.children.length > 0;
  const foldButton = hasChildren && (
    <button
      type="button"
      className={classes("card-fold", folded && "folded")}
      tabIndex={-1}
      aria-label={folded ? "Unfold" : "Fold"}
      onDoubleClick={(event) => event.stopPropagation()}
      onMouseDown={(event) => event.preventDefault()}
      onClick={(event) => {
        event.stopPropagation();
        props.onToggle(node);
      }}
    >
      {folded ? `+${flatten(node).length - 1}` : "−"}
    </button>
  );
  return (
    <div
      id={cardId(node.key)}
      role="treeitem"
      aria-label={`${title(node)}${node.id && ` #${node.id}`}`}
      aria-level={above.length + 1}
      aria-selected={selected}
      aria-expanded={hasChildren ? !folded : undefined}
      data-key={node.key}
      data-status={props.stale ? undefined : status}
      className={classes(
        `card kind-${node.kind}`,
        props.stale && "stale",
        props.unreached && "unreached",
        props.found && "found",
        [node, ...above].some((each) => each.disabled && each.parent) && "disabled",
        problem && `has-${problem}`,
        dropZone && `drop-${dropZone}`,
      )}
      style={{ left: card.x, top: card.y, height: card.height }}
      title={[title(node), node.desc, ...card.lines, note].filter(Boolean).join("\n")}
      draggable={props.draggable}
      onClick={() => props.onSelect(node)}
      onDoubleClick={() => props.onToggle(node)}
    >
      {heat !== undefined && <span className="heat" style={{ opacity: heat }} />}
      {props.breakpoint && <span className="breakpoint-dot" role="img" aria-label="breakpoint" />}
      <div className="card-head">
        <Icon name={node.kind} />
        <span className="card-name clip">
          {node.name} <em>{subject(node)}</em>
        </span>
        {problem && <Icon name="warning" />}
        {badge ? (
          <span className="card-badge">{badge}</span>
        ) : (
          !folded && <span className="card-id clip">{node.id}</span>
        )}
        {foldButton}
        {status && <Mark status={status} />}
      </div>
      {card.descLines > 0 && <div className={`card-desc lines-${card.descLines}`}>{node.desc}</div>}
      {card.lines.map((line, at) => (
        <div key={at} className="card-line clip">
          {line}
        </div>
      ))}
      {card.hasNote && (
        <div className={classes("card-note clip", !note && "blank")}>{note ?? "not tested"}</div>
      )}
      {rate !== undefined && (
        <span className="rate">
          <span style={{ width: `${rate * 100}%` }} />
        </span>
      )}
    </div>
  );
});
