// The drawing of a tree that the debugger, the crowd view and the editor share.
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useMemo, useRef, useState } from "react";
import { chord, isTyping, useKeys, useStable } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { IconButton } from "../ui/parts";
import { type Dragging, useDropping } from "./dropping";
import { useFolding } from "./folding";
import { type Card, layOut } from "./layout";
import { MachinePanel } from "./machine_panel";
import { Minimap } from "./minimap";
import { type Looks, type TreeNode, flatten, matches } from "./model";
import { NodeCard, cardId } from "./node_card";
import { useViewport } from "./viewport";

interface Props {
  root: TreeNode;
  looks: Looks;
  selected: TreeNode | undefined;
  onSelect: (node: TreeNode | undefined) => void;
  /** Which cards keep a line for a note. It must not change between renders. */
  hasNote?: (node: TreeNode) => boolean;
  /** A node to keep in sight, while none is selected. */
  follow?: TreeNode;
  dragging?: Dragging;
  /** Called when one state is dragged onto another. */
  onConnect?: (from: TreeNode, to: TreeNode) => void;
  legend?: ReactNode;
}

const never = (): boolean => false;
const LARGE_TREE = 40;
const READABLE_SCALE = 0.76;

export function focusTree(): void {
  document.querySelector<HTMLElement>("[role=tree]")?.focus();
}

export function TreeView(props: Props) {
  const { root, looks, selected, hasNote = never, dragging } = props;
  const frame = useRef<HTMLDivElement>(null);
  const sheet = useRef<HTMLDivElement>(null);
  const search = useRef<HTMLInputElement>(null);
  const viewport = useViewport(frame, sheet);
  const folding = useFolding(root);
  const { isOpen } = folding;
  const layout = useMemo(() => layOut(root, isOpen, hasNote), [root, isOpen, hasNote]);
  const [dropTarget, dropHandlers] = useDropping(layout, dragging);
  const isLarge = useMemo(() => flatten(root).length > LARGE_TREE, [root]);
  const [query, setQuery] = useState("");
  const found = useMemo(
    () => new Set(query.trim() ? flatten(root).filter((node) => matches(node, query)) : []),
    [root, query],
  );

  // After a new layout, the card that was folded stays where it was, or else the view is fitted if that is due.
  const anchor = useRef<Card | "fit" | undefined>("fit");
  useLayoutEffect(() => {
    const before = anchor.current;
    anchor.current = undefined;
    if (before === "fit") return viewport.fit(layout.bounds, READABLE_SCALE);
    const after = before && layout.cards.get(before.node.key);
    if (before && after) viewport.shift(0, after.y - before.y);
  }, [layout, viewport]);

  const wanted = selected ?? props.follow;
  const pending = useRef(false);
  const reveal = useStable(() => wanted && folding.reveal([wanted]));
  useLayoutEffect(() => {
    pending.current = true;
    reveal();
  }, [wanted, reveal]);
  useLayoutEffect(() => {
    const card = wanted && layout.cards.get(wanted.key);
    if (!card || !pending.current) return;
    pending.current = false;
    viewport.bringIn(card);
  }, [wanted, layout, viewport]);

  const select = useStable((node: TreeNode) => {
    props.onSelect(node);
    frame.current?.focus({ preventScroll: true });
  });
  const toggle = useStable((node: TreeNode) => {
    anchor.current = layout.cards.get(node.key);
    folding.toggle(node);
  });
  const refold = (change: () => void): void => {
    anchor.current = "fit";
    change();
  };

  const neighbour = (from: TreeNode, step: number): TreeNode | undefined => {
    const x = layout.cards.get(from.key)?.x;
    const column = [...layout.cards.values()].filter((card) => card.x === x).map((card) => card.node);
    return column[column.indexOf(from) + step];
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const move = (to: (from: TreeNode) => TreeNode | undefined) => () =>
      props.onSelect(selected ? (to(selected) ?? selected) : root);
    const actions: Partial<Record<string, () => void>> = {
      ArrowUp: move((from) => neighbour(from, -1)),
      ArrowDown: move((from) => neighbour(from, 1)),
      ArrowLeft: move((from) => from.parent),
      ArrowRight: move((from) => from.children[0]),
      Home: move(() => root),
      Escape: () => props.onSelect(undefined),
      " ": () => selected && toggle(selected),
      "+": () => viewport.zoomBy(1.25),
      "=": () => viewport.zoomBy(1.25),
      "-": () => viewport.zoomBy(0.8),
      "0": () => viewport.fit(layout.bounds),
    };
    const action = actions[chord(event)];
    if (action) event.preventDefault();
    action?.();
  };
  useKeys((event) => {
    if (event.key !== "/" || isTyping(event)) return false;
    search.current?.select();
    return true;
  });
  const onSearchKey = (event: KeyboardEvent): void => {
    if (event.key === "Escape") frame.current?.focus();
    if (event.key !== "Enter" || event.nativeEvent.isComposing || found.size === 0) return;
    const list = [...found];
    const at = selected ? list.indexOf(selected) : -1;
    props.onSelect(list.at(event.shiftKey ? Math.max(at, 0) - 1 : (at + 1) % list.length));
  };

  const cards = [...layout.cards.values()];
  const edges = (keep: (card: Card) => boolean): string =>
    cards
      .filter(keep)
      .map((card) => card.edge)
      .join("");
  const isRunning = ({ node }: Card): boolean => looks.get(node.key)?.status === "running";
  const isWarm = ({ node }: Card): boolean => looks.get(node.key)?.badge !== undefined;
  const isCut = ({ node }: Card): boolean => Boolean(node.disabled || looks.get(node.key)?.unreached);

  return (
    <div className="tree-view">
      <MachinePanel
        root={root}
        looks={looks}
        selected={selected}
        onSelect={select}
        onConnect={props.onConnect}
      />
      <div className="tree-area">
        <div
          ref={frame}
          className="tree-frame"
          role="tree"
          aria-label="Tree"
          aria-activedescendant={selected && cardId(selected.key)}
          tabIndex={0}
          onKeyDown={onKeyDown}
          onClick={(event) => {
            if (event.target === event.currentTarget) props.onSelect(undefined);
          }}
          {...dropHandlers}
        >
          <div ref={sheet} className="tree-sheet">
            <svg className="edges" aria-hidden="true">
              <path d={edges((card) => !isCut(card))} />
              <path className="cut" d={edges(isCut)} />
              <path className="warm" d={edges(isWarm)} />
              <path className="running" d={edges(isRunning)} />
            </svg>
            {cards.map((card) => (
              <NodeCard
                key={card.node.key}
                {...looks.get(card.node.key)}
                card={card}
                selected={card.node === selected}
                folded={!isOpen(card.node)}
                found={found.has(card.node)}
                draggable={dragging !== undefined && card.node !== root}
                dropZone={dropTarget?.node === card.node ? dropTarget.zone : undefined}
                onSelect={select}
                onToggle={toggle}
              />
            ))}
          </div>
        </div>
        {isLarge && <Minimap layout={layout} looks={looks} viewport={viewport} />}
      </div>
      <div className="tree-tools">
        <label className="search">
          <Icon name="search" />
          <input
            ref={search}
            aria-label="Find a node"
            placeholder="Find a node"
            value={query}
            onChange={(event) => setQuery(event.target.value)}
            onKeyDown={onSearchKey}
          />
          {query.trim() && <small>{found.size}</small>}
        </label>
        <div className="legend">{props.legend}</div>
        <IconButton icon="unfold" label="Unfold all" onClick={() => refold(folding.unfoldAll)} />
        <IconButton icon="fold" label="Fold all" onClick={() => refold(folding.foldAll)} />
        <IconButton icon="minus" label="Zoom out" keys="-" onClick={() => viewport.zoomBy(0.8)} />
        <IconButton icon="plus" label="Zoom in" keys="+" onClick={() => viewport.zoomBy(1.25)} />
        <IconButton icon="fit" label="Fit" keys="0" onClick={() => viewport.fit(layout.bounds)} />
      </div>
    </div>
  );
}
