// Drawn, not taken from a font, so that a status has the same shape on every machine.
const RING = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2z";

const PATHS = {
  success: "M3.5 8.5l3 3 6-7",
  failure: "M4 4l8 8M12 4l-8 8",
  running: "M5.5 3.5v9l7-4.5z",
  aborted: `${RING}M4 12l8-8`,
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  note: `${RING}M8 7.5V11M8 5v.1`,
  composite: "M2 8h4M6 3.5v9M6 3.5h8M6 8h8M6 12.5h8",
  decorator: "M8 2l6 6-6 6-6-6z",
  condition: "M5.2 5.5a2.8 2.8 0 1 1 4.2 2.4C8.5 8.5 8 9 8 10M8 13v.1",
  action: "M9 2L3.5 9H8l-1 5 5.5-7H8z",
  subtree: "M2.5 5.5h8v8h-8zM5.5 5.5v-3h8v8h-3",
  state: `${RING}M8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3z`,
  unknown: "M3 3h10v10H3z",
  overview: "M2.5 2.5h4.5v6h-4.5zM9.5 2.5h4v3h-4zM9.5 8h4v5.5h-4zM2.5 11h4.5v2.5h-4.5z",
  debugger: "M8 3.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM8 1v4M8 11v4M1 8h4M11 8h4",
  crowd: "M3 13.5v-5M6.3 13.5v-11M9.7 13.5V6M13 13.5v-3",
  editor: "M2.5 13.5l.8-3.3 7.7-7.7 2.5 2.5-7.7 7.7zM9.5 4l2.5 2.5",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5l3.5 3.5",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  unfold: "M5 5.5l3-3 3 3M5 10.5l3 3 3-3",
  fold: "M5 3l3 3 3-3M5 13l3-3 3 3",
  undo: "M5.5 3L2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7",
  redo: "M10.5 3l3 3-3 3M13.5 6h-7a3.5 3.5 0 0 0 0 7H9",
  reload: "M13.5 2.5V6H10M13.2 6A5.5 5.5 0 1 0 13 10.5",
  remove: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  up: "M8 13V3M4 7l4-4 4 4",
  down: "M8 3v10M4 9l4 4 4-4",
  back: "M10 3.5L5.5 8l4.5 4.5",
  forward: "M6 3.5L10.5 8 6 12.5",
  earlier: "M12 3.5L7.5 8l4.5 4.5M4 3.5v9",
  later: "M4 3.5L8.5 8 4 12.5M12 3.5v9",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  asleep: "M13 9.5A5.5 5.5 0 0 1 6.5 3 5.5 5.5 0 1 0 13 9.5z",
  sun: "M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
  lock: "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5",
  keyboard: "M1.5 4h13v8h-13zM5 9.5h6M4.5 6.7v.1M8 6.7v.1M11.5 6.7v.1",
  breakpoint: "M8 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8z",
  download: "M8 2.5v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
