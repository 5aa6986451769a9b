import { Chart, Filler, LineController, LineElement, LinearScale, PointElement, Tooltip } from "chart.js";
import { useEffect, useRef } from "react";
import type { Totals } from "../api/types";
import { colour, useTheme } from "../ui/theme";

Chart.register(Filler, LineController, LineElement, LinearScale, PointElement, Tooltip);

export interface Series {
  label: string;
  /** The name of one of the style sheet's colours. */
  colour: string;
  value: (before: Totals, after: Totals) => number | undefined;
}

interface Props {
  title: string;
  history: Totals[];
  series: Series[];
  format: (value: number) => string;
  /** The axis reaches at least this high. */
  least?: number;
}

function ago(seconds: number): string {
  return seconds > -0.5 ? "now" : `${Math.round(seconds)} s`;
}

export function Plot({ title, history, series, format, least }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const chart = useRef<Chart<"line">>();
  const theme = useTheme();

  useEffect(() => {
    if (!canvas.current) return;
    const font = { size: 11, family: getComputedStyle(document.body).fontFamily };
    const ticks = { color: colour("muted"), font, maxRotation: 0, padding: 6 };
    const grid = { color: colour("line"), drawBorder: false, drawTicks: false };
    const made = new Chart(canvas.current, {
      type: "line",
      data: { datasets: [] },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "index", intersect: false },
        elements: { point: { radius: 0 }, line: { borderWidth: 1.6 } },
        scales: {
          x: {
            type: "linear",
            max: 0,
            grid: { ...grid, display: false },
            ticks: { ...ticks, maxTicksLimit: 5, callback: (value) => ago(Number(value)) },
          },
          y: {
            min: 0,
            suggestedMax: least,
            grid,
            ticks: { ...ticks, maxTicksLimit: 4, callback: (value) => format(Number(value)) },
          },
        },
        plugins: {
          tooltip: {
            callbacks: {
              title: ([item]) => ago(item?.parsed.x ?? 0),
              label: (item) => `${item.dataset.label}: ${format(item.parsed.y)}`,
            },
          },
        },
      },
    });
    chart.current = made;
    return () => made.destroy();
  }, [theme, format, least]);

  useEffect(() => {
    const plot = chart.current;
    if (!plot) return;
    const now = history.at(-1)?.uptime ?? 0;
    const span = now - (history[0]?.uptime ?? 0);
    if (plot.options.scales?.x)
      plot.options.scales.x.min = -([15, 30, 60].find((each) => each >= span) ?? 120);
    plot.data.datasets = series.map((each) => ({
      label: each.label,
      borderColor: colour(each.colour),
      backgroundColor: `${colour(each.colour)}1c`,
      fill: true,
      data: history.flatMap((after, at) => {
        const before = history[at - 1];
        return before ? { x: after.uptime - now, y: each.value(before, after) ?? NaN } : [];
      }),
    }));
    plot.update();
  }, [theme, history, series]);

  return (
    <section className="panel plot" aria-label={title}>
      <header>
        <h2 className="grow">{title}</h2>
        {series.map((each) => (
          <small key={each.label}>
            <i className="swatch" style={{ background: `var(--${each.colour})` }} /> {each.label}
          </small>
        ))}
      </header>
      <div>
        <canvas ref={canvas} role="img" aria-label={`A plot of ${title.toLowerCase()}`} />
      </div>
    </section>
  );
}
