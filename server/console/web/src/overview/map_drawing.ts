// Draws a world's agents on a canvas.
import type { Senses, WorldMap } from "../api/types";
import type { Value } from "../json/value";
import type { Box } from "../tree/layout";
import type { Size } from "../ui/hooks";
import { SERIES_COLOURS, colour } from "../ui/theme";
import { drawSenses } from "./map_senses";

export interface Camera {
  x: number;
  y: number;
  k: number;
}

export interface Dot {
  id: string;
  x: number;
  y: number;
  /** Chooses its colour and shape; -1 is grey. */
  series: number;
  /** From 0 to 1, in the place of a series. */
  level?: number;
}

function numbers(value: Value | undefined): number[] {
  return Array.isArray(value) ? value.map(Number).filter(Number.isFinite) : [];
}

/** The world's own bounds; else a box that only grows, so that the picture does not breathe. */
export function extent(map: WorldMap, last: Box | undefined): Box {
  const [left = 0, top = 0, right = 0, bottom = 0] = numbers(map.bounds);
  if (right > left && bottom > top) return { x: left, y: top, width: right - left, height: bottom - top };
  const range = (values: number[], from?: number, length = 0): [number, number] => {
    const all = from === undefined ? values : [...values, from, from + length];
    const least = all.reduce((a, b) => Math.min(a, b), Infinity);
    return [least, Math.max(all.reduce((a, b) => Math.max(a, b), -Infinity) - least, 1)];
  };
  const [x, width] = range(map.x.concat(map.entities?.x ?? []), last?.x, last?.width);
  const [y, height] = range(map.y.concat(map.entities?.y ?? []), last?.y, last?.height);
  return { x, y, width, height };
}

export function cameraFor(box: Box, { width, height }: Size, zoom: Camera): Camera {
  const k = Math.max(Math.min((width - 36) / box.width, (height - 36) / box.height), 1e-9);
  const x = (width - box.width * k) / 2 - box.x * k;
  const y = (height - box.height * k) / 2 - box.y * k;
  return { x: zoom.x + x * zoom.k, y: zoom.y + y * zoom.k, k: k * zoom.k };
}

/** Series differ in shape too, for those who cannot tell their colours apart. */
export const SHAPES = [
  "M1 0A1 1 0 1 1 -1 0A1 1 0 1 1 1 0",
  "M0 -1.2L1.15 .85H-1.15z",
  "M-.88 -.88H.88V.88H-.88z",
  "M0 -1.25L1.25 0L0 1.25L-1.25 0z",
  "M0 1.2L1.15 -.85H-1.15z",
];

export function seriesColour(series: number): string {
  return series < 0 ? "faint" : `series-${series % SERIES_COLOURS}`;
}

export function seriesShape(series: number): string {
  return SHAPES[Math.max(series, 0) % SHAPES.length] ?? "";
}

function drawGround(pen: CanvasRenderingContext2D, map: WorldMap, box: Box, { x, y, k }: Camera): void {
  const area = [x + box.x * k, y + box.y * k, box.width * k, box.height * k] as const;
  pen.fillStyle = colour("panel");
  pen.fillRect(...area);
  pen.strokeStyle = colour("line");
  pen.beginPath();
  const step = 2 ** Math.ceil(Math.log2(Math.max(box.width, box.height) / 20));
  const lines = (from: number, length: number): number[] =>
    Array.from({ length: Math.floor(length / step) }, (_, at) => (Math.floor(from / step) + at + 1) * step);
  for (const line of lines(box.x, box.width)) pen.rect(Math.round(x + line * k) + 0.5, area[1], 0, area[3]);
  for (const line of lines(box.y, box.height)) pen.rect(area[0], Math.round(y + line * k) + 0.5, area[2], 0);
  pen.globalAlpha = 0.55;
  pen.stroke();
  pen.globalAlpha = 1;
  pen.strokeRect(...area);
  pen.fillStyle = colour("edge");
  for (const wall of Array.isArray(map.walls) ? map.walls : []) {
    const [left = 0, top = 0, width = 0, height = 0] = numbers(wall);
    pen.fillRect(x + left * k, y + top * k, width * k, height * k);
  }
}

const MOST_LABELS = 80;

export interface Scene {
  map: WorldMap;
  box: Box;
  camera: Camera;
  dots: Dot[];
  zoom: number;
  hovered?: string;
  senses?: Senses;
}

export function drawMap(canvas: HTMLCanvasElement, size: Size, scene: Scene): void {
  const { map, camera, dots } = scene;
  canvas.width = size.width * devicePixelRatio;
  canvas.height = size.height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  if (!pen) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  drawGround(pen, map, scene.box, camera);

  const radius = Math.max(1.8, Math.min(6.5, (70 * scene.zoom) / Math.sqrt(dots.length)));
  const ring = (x: number, y: number, size: number): void => {
    pen.beginPath();
    pen.arc(camera.x + x * camera.k, camera.y + y * camera.k, size, 0, 2 * Math.PI);
    pen.stroke();
  };
  pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
  if (scene.senses) drawSenses(pen, scene.senses, camera, radius);
  pen.strokeStyle = colour("text");
  pen.lineWidth = Math.min(2, radius / 3);
  map.entities?.x.forEach((x, at) => ring(x, map.entities?.y[at] ?? 0, radius + 1));

  const styles = new Map<number, [string, Path2D]>();
  for (const { series, level, x, y } of dots) {
    const style = styles.get(series) ?? [colour(seriesColour(series)), new Path2D(seriesShape(series))];
    styles.set(series, style);
    pen.save();
    pen.translate(camera.x + x * camera.k, camera.y + y * camera.k);
    pen.scale(radius, radius);
    pen.globalAlpha = level === undefined ? 1 : 0.2 + 0.8 * level;
    pen.fillStyle = style[0];
    pen.fill(style[1]);
    pen.restore();
  }
  pen.fillStyle = colour("muted");
  for (const { id, x, y } of dots) {
    if (id === scene.hovered || id === scene.senses?.agent) ring(x, y, radius + 5);
    if (dots.length > MOST_LABELS || id.length > 6) continue;
    const covers = (other: Dot): boolean =>
      other.id !== id &&
      Math.abs(other.y - y) * camera.k < 13 &&
      other.x >= x &&
      (other.x - x) * camera.k < 2 * radius + 4 + 7 * id.length;
    if (dots.some(covers)) continue;
    pen.fillText(id, camera.x + x * camera.k + radius + 4, camera.y + y * camera.k + 4);
  }
}
