import { select } from "d3-selection";
import { zoom as zoomBehaviour, zoomTransform } from "d3-zoom";
import { type MouseEvent, useEffect, useMemo, useRef, useState } from "react";
import { route } from "../api/client";
import { usePoll } from "../api/polling";
import type { WorldMap } from "../api/types";
import { brief } from "../json/value";
import type { Box } from "../tree/layout";
import { amend, go, useAddress } from "../ui/address";
import { count, plural } from "../ui/format";
import { useSettled, useSize } from "../ui/hooks";
import { Choice, Empty, TextBox } from "../ui/parts";
import { useTheme } from "../ui/theme";
import { type Camera, type Dot, cameraFor, drawMap, extent, seriesColour, seriesShape } from "./map_drawing";
import { SensesKey, withRadii } from "./map_senses";

const COLOURINGS = { doing: "Activity", tree: "Tree", value: "Variable" };
type Colouring = keyof typeof COLOURINGS;
const REACH_PIXELS = 16;
const LEGEND_ITEMS = 10;

interface Marks {
  dots: Dot[];
  legend: { label: string; series: number; agents?: number }[];
}

/** `known` gives each label its series for good, so that colours hold while labels come and go. */
function marksOf(map: WorldMap, colouring: Colouring, known: Map<string, number>): Marks {
  const values = colouring === "value" ? (map.values ?? []) : [];
  const place = (id: string, at: number) => ({ id, x: map.x[at] ?? 0, y: map.y[at] ?? 0 });
  const numbers = values.filter((value) => typeof value === "number");
  if (numbers.length > 0) {
    const [least, most] = [Math.min(...numbers), Math.max(...numbers)];
    const dots = map.id.map((id, at): Dot => {
      const value = values[at];
      if (typeof value !== "number") return { ...place(id, at), series: -1 };
      return { ...place(id, at), series: 0, level: most > least ? (value - least) / (most - least) : 1 };
    });
    return { dots, legend: [{ label: `${brief(least)} (faint) to ${brief(most)} (full)`, series: 0 }] };
  }
  const labelOf = (at: number): string | undefined => {
    if (colouring === "doing") return map.activities[map.doing[at] ?? -1];
    if (colouring === "tree") return map.trees[map.tree[at] ?? -1];
    return (values[at] ?? null) === null ? undefined : brief(values[at]);
  };
  const legend = new Map<number, Required<Marks["legend"][number]>>();
  const dots = map.id.map((id, at): Dot => {
    const label = labelOf(at);
    if (label !== undefined && !known.has(label)) known.set(label, known.size);
    const series = label === undefined ? -1 : (known.get(label) ?? -1);
    const agents = (legend.get(series)?.agents ?? 0) + 1;
    legend.set(series, {
      label: label ?? (colouring === "doing" ? "nothing running" : "unset"),
      series,
      agents,
    });
    return { ...place(id, at), series };
  });
  const commonest = [...legend.values()].sort((a, b) => b.agents - a.agents).slice(0, LEGEND_ITEMS);
  return { dots, legend: commonest.sort((a, b) => a.series - b.series) };
}

export function MapPanel({ world, agents }: { world: string; agents: number }) {
  const [colouring, setColouring] = useState<Colouring>("doing");
  const [variable, setVariable] = useState("hp");
  const show = useSettled(colouring === "value" ? variable : "", 250);
  const pauseMs = Math.min(100 + agents / 5, 1000);
  const [hovered, setHovered] = useState<string>();
  const { agent: typed = "" } = useAddress().params;
  const pinned = /^\d+$/.test(typed) ? typed : undefined;
  const pointedAt = useSettled(hovered, 120);
  const agent = pinned ?? pointedAt;
  const pin = (id: string): void => amend("overview", { world, agent: id });
  const { data: map, error } = usePoll<WorldMap>(route("map", { world, show, agent }), pauseMs, true);
  const senses = map?.chosen && map.chosen.agent === agent ? map.chosen : undefined;
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const idField = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (idField.current && document.activeElement !== idField.current) idField.current.value = typed;
  }, [typed]);
  const size = useSize(frame);
  const theme = useTheme();
  const [zoom, setZoom] = useState<Camera>({ x: 0, y: 0, k: 1 });
  const box = useRef<Box>();
  const [known] = useState(() => new Map<string, Map<string, number>>());

  useEffect(() => {
    const element = canvas.current;
    if (!element) return;
    const behaviour = zoomBehaviour<HTMLCanvasElement, unknown>().scaleExtent([1, 200]).clickDistance(4);
    behaviour.translateExtent([
      [0, 0],
      [size.width, size.height],
    ]);
    select(element).call(behaviour.on("zoom", () => setZoom(zoomTransform(element))));
  }, [size]);

  const scene = useMemo(() => {
    if (!map || map.id.length === 0) return undefined;
    box.current = extent(map, box.current);
    const series = known.get(colouring + show) ?? new Map<string, number>();
    known.set(colouring + show, series);
    const view = senses && pinned ? withRadii(box.current, senses) : box.current;
    const camera = cameraFor(view, size, zoom);
    const ground = map.bounds ? box.current : view;
    return { map, senses, box: ground, camera, zoom: zoom.k, ...marksOf(map, colouring, series) };
  }, [map, senses, pinned, colouring, show, known, size, zoom]);

  useEffect(() => {
    if (canvas.current && scene) drawMap(canvas.current, size, { ...scene, hovered });
  }, [scene, size, hovered, theme]);

  const agentAt = ({ nativeEvent: { offsetX, offsetY } }: MouseEvent): string | undefined => {
    if (!scene) return undefined;
    const { x, y, k } = scene.camera;
    let nearest: [number, string?] = [REACH_PIXELS];
    for (const dot of scene.dots) {
      const distance = Math.hypot(x + dot.x * k - offsetX, y + dot.y * k - offsetY);
      if (distance < nearest[0]) nearest = [distance, dot.id];
    }
    return nearest[1];
  };
  const at = map && hovered !== undefined ? map.id.indexOf(hovered) : -1;

  return (
    <section className="panel map" aria-label="Map">
      <header>
        <h2 className="clip">{world}</h2>
        <small className="grow">
          {map && `tick ${count(map.tick)}`}
          {pinned && map && !senses && ` · no agent ${pinned}`}
          {map?.sampled && ` · a sample of ${count(map.id.length)} from ${plural(map.agents, "agent")}`}
        </small>
        {colouring === "value" && <TextBox label="Variable" value={variable} onType={setVariable} />}
        <input
          className="choose-agent"
          aria-label="Show the senses of agent"
          placeholder="Agent id"
          defaultValue={typed}
          ref={idField}
          onChange={({ target }) => pin(target.value.trim())}
        />
        <Choice label="Colour by" options={COLOURINGS} value={colouring} onChange={setColouring} />
      </header>
      <div className={pinned ? "map-body" : "map-body passing"}>
        <div ref={frame} className="map-frame">
          <canvas
            ref={canvas}
            hidden={!scene}
            className={at >= 0 ? "pointing" : undefined}
            role="img"
            aria-label={`A map of ${plural(map?.id.length ?? 0, "agent")}`}
            onMouseMove={(event) => setHovered(agentAt(event))}
            onMouseLeave={() => setHovered(undefined)}
            onClick={(event) => {
              const clicked = agentAt(event) ?? hovered;
              if (event.shiftKey) pin(clicked ?? "");
              else if (clicked !== undefined) go("debugger", { world, agent: clicked });
            }}
          />
          {(map ?? error) && !scene && (
            <Empty icon="overview" title={error?.message ?? "No agent here has a position"}>
              The map shows agents that have <code>x</code> and <code>y</code>, or <code>pos</code>.
            </Empty>
          )}
          {map && at >= 0 && (
            <div className="map-tip">
              <strong>Agent {hovered}</strong> {map.trees[map.tree[at] ?? -1]} ·{" "}
              {map.activities[map.doing[at] ?? -1] ?? "nothing running"}
              {show && ` · ${show} = ${brief(map.values?.[at])}`}
            </div>
          )}
        </div>
        {senses && <SensesKey world={world} senses={senses} />}
      </div>
      <footer className="legend">
        {scene?.legend.map(({ label, series, agents }) => (
          <span key={series}>
            <svg className="shape" viewBox="-1.3 -1.3 2.6 2.6" aria-hidden="true">
              <path d={seriesShape(series)} fill={`var(--${seriesColour(series)})`} />
            </svg>
            <span className="clip">{label}</span>
            {agents !== undefined && <b>{count(agents)}</b>}
          </span>
        ))}
        {Boolean(scene?.map.entities?.id.length) && (
          <span>
            <i className="swatch ring" /> entities
          </span>
        )}
        {scene && <small className="push">Click an agent to debug it; Shift keeps its senses</small>}
      </footer>
    </section>
  );
}
