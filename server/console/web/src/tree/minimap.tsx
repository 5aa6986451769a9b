import { type PointerEvent, useEffect, useMemo, useState } from "react";
import type { Box, Layout } from "./layout";
import type { Look, Looks } from "./model";
import type { Viewport } from "./viewport";

function tone(look: Look | undefined): string {
  if (look?.problem) return look.problem === "error" ? "failure" : "running";
  if (look?.status && !look.stale) return look.status;
  return look?.heat ? "warm" : "idle";
}

// Keeps the cards of a folded tree from being stretched tall.
const LEAST_HEIGHT = 6000;

/** The whole of a large tree, squeezed into a strip. */
export function Minimap({ layout, looks, viewport }: { layout: Layout; looks: Looks; viewport: Viewport }) {
  const [visible, setVisible] = useState<Box>();
  useEffect(() => {
    setVisible(viewport.visible());
    return viewport.onMove(() => setVisible(viewport.visible()));
  }, [viewport]);

  const shapes = useMemo(() => {
    const paths = new Map<string, string>([["idle", ""]]);
    for (const { node, x, y, width, height } of layout.cards.values()) {
      const name = tone(looks.get(node.key));
      paths.set(name, `${paths.get(name) ?? ""}M${x} ${y}h${width}v${height}h${-width}z`);
    }
    return [...paths].map(([name, path]) => <path key={name} className={name} d={path} />);
  }, [layout, looks]);

  const { bounds } = layout;
  const height = Math.max(bounds.height, LEAST_HEIGHT);

  const steer = (event: PointerEvent<SVGSVGElement>): void => {
    if (event.buttons !== 1) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const toTree = event.currentTarget.getScreenCTM()?.inverse();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toTree);
    viewport.centre(x, y);
  };
  return (
    <svg
      className="minimap"
      viewBox={`${bounds.x} ${bounds.y - (height - bounds.height) / 2} ${bounds.width} ${height}`}
      preserveAspectRatio="none"
      aria-hidden="true"
      onPointerDown={steer}
      onPointerMove={steer}
    >
      {shapes}
      {visible && <rect {...visible} />}
    </svg>
  );
}
