// One chosen agent on the map: its radii, what it senses, and its targets.
import type { Point, Senses } from "../api/types";
import { brief } from "../json/value";
import type { Box } from "../tree/layout";
import { link } from "../ui/address";
import { count } from "../ui/format";
import { SERIES_COLOURS, colour } from "../ui/theme";
import type { Camera } from "./map_drawing";

const LISTED_THINGS = 8;
const MOST_LABELS = 30;

/** Not from the first colours, which the agents themselves have. */
function radiusColour(at: number): string {
  return `series-${(at + 2) % SERIES_COLOURS}`;
}

export function withRadii(box: Box, { radii }: Senses): Box {
  const span = (axis: 0 | 1, from: number, length: number): [number, number] => {
    const least = Math.min(from, ...radii.map((radius) => radius.centre[axis] - radius.length));
    const most = Math.max(from + length, ...radii.map((radius) => radius.centre[axis] + radius.length));
    return [least, most - least];
  };
  const [x, width] = span(0, box.x, box.width);
  const [y, height] = span(1, box.y, box.height);
  return { x, y, width, height };
}

/** `dot` is the size of an agent, in pixels. */
export function drawSenses(pen: CanvasRenderingContext2D, senses: Senses, camera: Camera, dot: number): void {
  const place = ([x, y]: Point): Point => [camera.x + x * camera.k, camera.y + y * camera.k];
  const circle = (centre: Point, size: number): void => {
    pen.beginPath();
    pen.arc(...place(centre), size, 0, 2 * Math.PI);
  };
  pen.save();
  pen.lineWidth = 1.5;
  // Dashed ones go on top, or a search of the same size would hide them.
  const radii = [...senses.radii.entries()].sort(
    ([, a], [, b]) => Number(a.found === null) - Number(b.found === null),
  );
  radii.forEach(([at, { centre, length, found, things }]) => {
    pen.strokeStyle = pen.fillStyle = colour(radiusColour(at));
    pen.setLineDash(found === null ? [5, 4] : []);
    circle(centre, length * camera.k);
    pen.stroke();
    pen.globalAlpha = 0.07;
    if (found !== null) pen.fill();
    pen.globalAlpha = 0.6;
    for (const thing of things) {
      if (!thing.at) continue;
      circle(thing.at, dot + 1);
      pen.fill();
    }
    pen.globalAlpha = 1;
  });
  pen.setLineDash([]);
  pen.strokeStyle = colour("failure");
  pen.lineWidth = 2;
  for (const { at } of senses.targets) {
    if (!at) continue;
    circle(at, dot + 5);
    if (senses.at) {
      pen.moveTo(...place(senses.at));
      pen.lineTo(...place(at));
    }
    pen.stroke();
  }
  pen.fillStyle = colour("text");
  pen.textAlign = "center";
  const named = [...senses.targets, ...senses.radii.flatMap((radius) => radius.things)].slice(0, MOST_LABELS);
  for (const [id, at] of new Map(named.map((thing) => [thing.id, thing.at]))) {
    if (at && id.length <= 6) pen.fillText(id, place(at)[0], place(at)[1] - dot - 8);
  }
  pen.restore();
}

export function SensesKey({ world, senses }: { world: string; senses: Senses }) {
  const { agent, tree, radii, targets } = senses;
  return (
    <section className="senses" aria-label="Chosen agent">
      <p className="clip">
        <a href={link("debugger", { world, agent })}>Agent {agent}</a> <span className="muted">{tree}</span>
      </p>
      <ul>
        {targets.map(({ id, reason }) => (
          <li key={id}>
            <i className="radius-key target" />
            <span>
              Target <b>{id}</b> <small>{reason}</small>
            </span>
          </li>
        ))}
        {radii.map(({ label, length, found, things }, at) => (
          <li key={at}>
            <i
              className={found === null ? "radius-key limit" : "radius-key"}
              style={{ color: `var(--${radiusColour(at)})` }}
            />
            <span>
              <b>{brief(length)}</b> <code>{label}</code>
              {found !== null && (
                <small>
                  senses{" "}
                  {things
                    .slice(0, LISTED_THINGS)
                    .map(({ id }) => id)
                    .join(", ") || "nothing"}
                  {found > LISTED_THINGS && ` and ${count(found - LISTED_THINGS)} more`}
                </small>
              )}
            </span>
          </li>
        ))}
      </ul>
      {radii.length + targets.length === 0 && <small>It has no radius and no target now.</small>}
    </section>
  );
}
