import { type KeyboardEvent, type RefObject, useEffect, useState } from "react";
import { focusTree } from "../tree/tree_view";
import { Icon } from "../ui/icon";
import { Choice } from "../ui/parts";
import { PLACINGS, type Placing } from "./actions";
import { GROUP_ORDER, type PaletteItem, undefinedLeaf } from "./catalog";

interface Props {
  items: PaletteItem[];
  placing: Placing;
  search: RefObject<HTMLInputElement>;
  onPlacing: (placing: Placing) => void;
  onAdd: (item: PaletteItem) => void;
  onDrag: (item: PaletteItem | undefined) => void;
}

/** Lower is better: the whole name, its start, any part of it, and then its description. */
function rank(item: PaletteItem, wanted: string): number {
  const label = item.label.toLowerCase();
  const tests = [
    label === wanted,
    label.startsWith(wanted),
    label.includes(wanted),
    item.doc.toLowerCase().includes(wanted),
  ];
  return tests.indexOf(true);
}

export function Palette({ items, placing, search, onPlacing, onAdd, onDrag }: Props) {
  const [query, setQuery] = useState("");
  const [active, setActive] = useState(0);
  const wanted = query.trim().toLowerCase();
  const order = (item: PaletteItem): number =>
    wanted ? rank(item, wanted) : GROUP_ORDER.indexOf(item.group);
  const shown = items
    .filter((item) => order(item) >= 0 && (placing !== "around" || item.wraps))
    .sort((a, b) => order(a) - order(b));
  if (wanted && placing !== "around" && shown.length === 0) shown.push(undefinedLeaf(query.trim()));
  const current = shown[active];

  useEffect(() => {
    if (document.activeElement !== search.current) return;
    document.getElementById(`palette-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active, wanted, search]);

  const add = (item: PaletteItem): void => {
    setQuery("");
    setActive(0);
    onAdd(item);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "ArrowDown") setActive(Math.min(active + 1, shown.length - 1));
    else if (event.key === "ArrowUp") setActive(Math.max(active - 1, 0));
    else if (event.key === "Enter" && current) add(current);
    else if (event.key === "Escape") focusTree();
    else return;
    event.preventDefault();
  };

  return (
    <section className="palette" aria-label="Palette">
      <div className="section">
        <header>
          <h2>Add</h2>
          <Choice label="Where to add" options={PLACINGS} value={placing} onChange={onPlacing} />
        </header>
        <label className="search">
          <Icon name="search" />
          <input
            ref={search}
            role="combobox"
            aria-label="Node or fragment"
            aria-expanded
            aria-controls="palette"
            aria-activedescendant={current && `palette-${active}`}
            placeholder="Node or fragment"
            value={query}
            onChange={(event) => {
              setQuery(event.target.value);
              setActive(0);
            }}
            onKeyDown={onKeyDown}
          />
          <kbd>A</kbd>
        </label>
      </div>
      <div id="palette" className="list grow" role="listbox" aria-label="Nodes and fragments" tabIndex={-1}>
        {!shown.some((item) => item.group) && <p className="more">No definition matches.</p>}
        {shown.map((item, at) => [
          !wanted && item.group !== shown[at - 1]?.group && <h3 key={item.group}>{item.group}</h3>,
          <div
            key={`${item.group} ${item.label}`}
            id={`palette-${at}`}
            role="option"
            aria-selected={at === active}
            className={`kind-${item.kind}`}
            title={item.doc}
            draggable
            onClick={() => add(item)}
            onDragStart={(event) => {
              event.dataTransfer.setData("text/plain", item.label);
              onDrag(item);
            }}
            onDragEnd={() => onDrag(undefined)}
          >
            <Icon name={item.kind} />
            <span className="clip">{item.label}</span>
          </div>,
        ])}
      </div>
    </section>
  );
}
