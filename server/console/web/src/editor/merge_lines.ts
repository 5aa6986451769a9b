// Compares versions of a file by lines, and joins two sets of changes to one version.
import { diffArrays } from "diff";

/** Lines `start` up to `end` of the old text become `lines`. */
export interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

// The search takes the square of the lines that differ, so a larger rewrite is shown as one hunk.
const MAX_COMPARED_PAIRS = 4_000_000;

function countMissing(lines: string[], from: string[]): number {
  const known = new Set(from);
  return lines.filter((line) => !known.has(line)).length;
}

export function hunks(old: string[], changed: string[]): Hunk[] {
  if ((countMissing(old, changed) + countMissing(changed, old)) ** 2 > MAX_COMPARED_PAIRS) {
    return [{ start: 0, end: old.length, lines: changed }];
  }
  const found: Hunk[] = [];
  let at = 0;
  let open: Hunk | undefined;
  for (const part of diffArrays(old, changed)) {
    if (!part.added) at += part.value.length;
    if (!part.added && !part.removed) {
      open = undefined;
      continue;
    }
    if (!open) found.push((open = { start: part.removed ? at - part.value.length : at, end: at, lines: [] }));
    if (part.added) open.lines = open.lines.concat(part.value);
    open.end = at;
  }
  return found;
}

export interface Clash {
  line: number;
  mine: string;
  theirs: string;
}

/** Settled text, and the places where both sides changed the same lines. */
export type Merged = (string | Clash)[];

export function merge(baseText: string, mineText: string, theirText: string): Merged {
  const base = splitLines(baseText);
  const waiting = [mineText, theirText]
    .flatMap((text, side) => hunks(base, splitLines(text)).map((hunk) => ({ ...hunk, mine: side === 0 })))
    .sort((a, b) => a.start - b.start || a.end - b.end);

  const merged: Merged = [];
  let done = 0;
  for (let first = waiting.shift(); first; first = waiting.shift()) {
    const group = [first];
    const { start } = first;
    let { end } = first;
    for (let next = waiting[0]; next && (next.start < end || next.end === start); next = waiting[0]) {
      group.push(...waiting.splice(0, 1));
      end = Math.max(end, next.end);
    }
    const version = (mine: boolean): string => {
      let text = "";
      let at = start;
      for (const hunk of group.filter((each) => each.mine === mine)) {
        text += base.slice(at, hunk.start).join("") + hunk.lines.join("");
        at = hunk.end;
      }
      return text + base.slice(at, end).join("");
    };
    const clash = { line: start + 1, mine: version(true), theirs: version(false) };
    merged.push(base.slice(done, start).join(""));
    merged.push(group.length === 1 || clash.mine === clash.theirs ? version(first.mine) : clash);
    done = end;
  }
  merged.push(base.slice(done).join(""));
  return merged;
}
