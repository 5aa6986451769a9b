import { type ReactNode, useMemo } from "react";
import { hunks, splitLines } from "./merge_lines";

const CONTEXT = 3;
const MOST_ROWS = 3000;

interface Row {
  kind: "same" | "removed" | "added" | "gap";
  line?: number;
  text: string;
  /** The line that this one replaces, or that replaces it. */
  other?: string;
}

function rowsOf(before: string, after: string): Row[] {
  const old = splitLines(before);
  const rows: Row[] = [];
  let [done, shift] = [0, 0];
  const same = (end: number): void => {
    for (; done < Math.min(end, old.length); done++)
      rows.push({ kind: "same", line: done + shift + 1, text: old[done] ?? "" });
  };
  for (const { start, end, lines } of hunks(old, splitLines(after))) {
    if (rows.length > 0) same(Math.min(done + CONTEXT, start));
    if (start - CONTEXT > done) {
      if (rows.length > 0) rows.push({ kind: "gap", text: "⋯" });
      done = start - CONTEXT;
    }
    same(start);
    const paired = lines.length === end - start;
    old
      .slice(start, end)
      .forEach((text, at) => rows.push({ kind: "removed", text, other: paired ? lines[at] : undefined }));
    lines.forEach((text, at) =>
      rows.push({
        kind: "added",
        line: start + shift + at + 1,
        text,
        other: paired ? old[start + at] : undefined,
      }),
    );
    shift += lines.length - (end - start);
    done = end;
  }
  if (rows.length > 0) same(done + CONTEXT);
  return rows;
}

/** Marks the words between what a line shares with its other version at each end. */
function marked({ text, other }: Row): ReactNode {
  const words = (line: string): string[] => line.trimEnd().match(/\w+|[^]/gu) ?? [];
  if (other === undefined) return text.trimEnd();
  const [own, theirs] = [words(text), words(other)];
  const shorter = Math.min(own.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < shorter && own[head] === theirs[head]) head++;
  while (tail < shorter - head && own.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  return (
    <>
      {own.slice(0, head).join("")}
      <mark>{own.slice(head, own.length - tail).join("")}</mark>
      {own.slice(own.length - tail).join("")}
    </>
  );
}

const SIGNS = { same: "", gap: "", removed: "−", added: "+" };

export function DiffView({ before, after, label }: { before: string; after: string; label: string }) {
  const rows = useMemo(() => rowsOf(before, after), [before, after]);
  return (
    <div className="diff" role="group" aria-label={label} tabIndex={0}>
      {rows.slice(0, MOST_ROWS).map((row, at) => (
        <div key={at} className={row.kind}>
          <small>{row.line}</small>
          <b>{SIGNS[row.kind]}</b>
          <code>{marked(row)}</code>
        </div>
      ))}
      {rows.length > MOST_ROWS && <p className="more">and {rows.length - MOST_ROWS} more lines</p>}
    </div>
  );
}
