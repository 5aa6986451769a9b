// Turns the server's running totals into rates and quantiles.
import type { Totals } from "../api/types";

type Counter = "ticks" | "commands" | "agents_run" | "faults" | "missed_ticks";

export function perSecond(counter: Counter): (before: Totals, after: Totals) => number {
  return (before, after) => (after[counter] - before[counter]) / (after.uptime - before.uptime);
}

export function meanTick(before: Totals, after: Totals): number | undefined {
  const ticks = after.ticks - before.ticks;
  return ticks > 0 ? (after.tick_seconds - before.tick_seconds) / ticks : undefined;
}

/** The bound of the bucket that holds this share of the ticks; past the last bound, that bound. */
export function tickQuantile(before: Totals, after: Totals, share: number): number | undefined {
  const counts = after.tick_buckets.map((bucket, at) => bucket.ticks - (before.tick_buckets[at]?.ticks ?? 0));
  let wanted = share * counts.reduce((a, b) => a + b, 0);
  if (wanted <= 0) return undefined;
  const bucket = counts.findIndex((ticks) => (wanted -= ticks) <= 0);
  return after.tick_buckets[bucket]?.up_to ?? after.tick_buckets.at(-2)?.up_to ?? undefined;
}
