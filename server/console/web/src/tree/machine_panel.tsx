import { useMemo, useRef, useState } from "react";
import { classes, useSize } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { IconButton, Mark } from "../ui/parts";
import { type Arrow, STATE_HEIGHT, layOutMachine } from "./machine";
import { type Looks, type TreeNode, ancestors, argText, flatten } from "./model";

interface Props {
  root: TreeNode;
  looks: Looks;
  selected: TreeNode | undefined;
  onSelect: (node: TreeNode) => void;
  onConnect?: (from: TreeNode, to: TreeNode) => void;
}

function arrowPath({ points }: Arrow): string {
  const [[x0, y0] = [0, 0], [, y] = [0, 0], [x1] = [0, 0], [, y1] = [0, 0]] = points;
  const [across, out] = [Math.sign(x1 - x0) * 7, Math.sign(y - y0) * 7];
  const line = `M${x0} ${y0}V${y - out}Q${x0} ${y} ${x0 + across} ${y}H${x1 - across}Q${x1} ${y} ${x1} ${y - out}V${y1}`;
  return `${line}M${x1 - 4} ${y1 + out * 0.8}L${x1} ${y1}L${x1 + 4} ${y1 + out * 0.8}`;
}

function Diagram({ machine, looks, selected, onSelect, onConnect }: Props & { machine: TreeNode }) {
  const frame = useRef<HTMLDivElement>(null);
  const { width: room } = useSize(frame);
  const layout = useMemo(() => layOutMachine(machine, room), [machine, room]);
  const source = useRef<TreeNode>();
  const tone = (node: TreeNode): string => {
    const look = looks.get(node.key);
    const taken = look?.status === "success" && !look.stale;
    return classes(node === selected && "selected", taken && "taken", look?.unreached && "unreached");
  };
  return (
    <div ref={frame} className="machine-frame">
      <div className="machine" style={{ width: layout.width, height: layout.height }}>
        <svg aria-hidden="true">
          {layout.arrows.map((arrow) => (
            <path key={arrow.node.key} className={tone(arrow.node)} d={arrowPath(arrow)} />
          ))}
        </svg>
        {layout.states.map(({ node, name, initial, x }) => {
          const look = node === machine ? undefined : looks.get(node.key);
          const active = look?.status === "running";
          return (
            <button
              key={node.key}
              type="button"
              className={classes(
                "state",
                node === machine ? "any" : tone(node),
                initial && "initial",
                argText(node, "final") !== "" && "final",
              )}
              aria-current={active}
              style={{ left: x, top: layout.top, width: layout.stateWidth, height: STATE_HEIGHT }}
              title={[name, initial && "The first state", node.desc].filter(Boolean).join("\n")}
              onClick={() => onSelect(node)}
              draggable={onConnect !== undefined}
              onDragStart={(event) => {
                event.dataTransfer.setData("text/plain", name);
                source.current = node;
              }}
              onDragEnd={() => (source.current = undefined)}
              onDragOver={(event) => source.current && node !== machine && event.preventDefault()}
              onDrop={(event) => {
                event.preventDefault();
                if (source.current) onConnect?.(source.current, node);
              }}
            >
              {active && <Mark status="running" />}
              <span className="clip">{name}</span>
              {look?.badge && <span className="card-badge">{look.badge}</span>}
            </button>
          );
        })}
        {layout.arrows.map(({ node, label, middle }) => (
          <button
            key={node.key}
            type="button"
            className={classes("arrow-label clip", tone(node))}
            style={{ left: middle.x, top: middle.y, maxWidth: middle.width }}
            title={[label, node.desc, looks.get(node.key)?.note].filter(Boolean).join("\n")}
            onClick={() => onSelect(node)}
          >
            {label}
          </button>
        ))}
      </div>
    </div>
  );
}

function machineName(machine: TreeNode): string {
  const states = ancestors(machine).filter((node) => node.name === "State");
  const place = states.map((state) => argText(state, "state")).reverse();
  return [`#${machine.id}`, place.length > 0 && `in ${place.join(" › ")}`, machine.desc]
    .filter(Boolean)
    .join(" ");
}

/** Draws the machine that holds the selection, or else the one picked, or else the outermost that runs. */
export function MachinePanel(props: Props) {
  const { root, looks, selected } = props;
  const machines = useMemo(() => flatten(root).filter((node) => node.name === "StateMachine"), [root]);
  const [picked, setPicked] = useState<string>();
  const [open, setOpen] = useState(true);
  const machine =
    (selected && [selected, ...ancestors(selected)].find((node) => node.name === "StateMachine")) ??
    machines.find((node) => node.key === picked) ??
    machines.find((node) => looks.get(node.key)?.status === "running") ??
    machines[0];
  if (!machine) return null;
  return (
    <section className="machine-panel" aria-label="State machine">
      <header>
        <Icon name="state" />
        <h2>State machine</h2>
        {machines.length > 1 && (
          <select
            aria-label="Machine"
            value={machine.key}
            onChange={({ target }) => {
              setPicked(target.value);
              props.onSelect(machines[target.selectedIndex] ?? machine);
            }}
          >
            {machines.map((each) => (
              <option key={each.key} value={each.key}>
                {machineName(each)}
              </option>
            ))}
          </select>
        )}
        <small className="grow clip">
          {props.onConnect && "Drag one state onto another to add a transition"}
        </small>
        <IconButton
          icon={open ? "fold" : "unfold"}
          label={open ? "Hide the diagram" : "Show the diagram"}
          onClick={() => setOpen(!open)}
        />
      </header>
      {open && <Diagram {...props} machine={machine} />}
    </section>
  );
}
