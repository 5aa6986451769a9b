export function count(number: number): string {
  return Math.round(number).toLocaleString("en-US");
}

const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

export function compact(number: number): string {
  return COMPACT.format(number);
}

export function plural(number: number, noun: string): string {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** Never rounds a share to none or all. */
export function percent(share: number): string {
  if (share > 0 && share < 0.01) return "<1%";
  return share > 0.99 && share < 1 ? ">99%" : `${Math.round(share * 100)}%`;
}

const UNITS = [
  [86400, "days"],
  [3600, "h"],
  [60, "min"],
  [1, "s"],
  [1e-3, "ms"],
  [1e-6, "µs"],
] as const;

export function duration(seconds: number): string {
  if (seconds === 0) return "0";
  const [size, unit] = UNITS.find(([least]) => seconds >= least) ?? [1e-9, "ns"];
  const amount = seconds / size;
  return `${Number(amount.toPrecision(amount < 10 ? 2 : 3))} ${unit}`;
}

export function shortVersion(version: string): string {
  return version.slice(0, 8);
}
