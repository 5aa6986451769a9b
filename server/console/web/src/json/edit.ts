// Changes JSON text in place, in the layout that it has. Whatever an edit does not name keeps its bytes.
import { type Container, type Entry, type Span, type Syntax, memberIndex, parseSyntax } from "./syntax";

export function splice(text: string, span: Span, replacement: string): string {
  return text.slice(0, span.start) + replacement + text.slice(span.end);
}

function insertAt(text: string, offset: number, addition: string): string {
  return splice(text, { start: offset, end: offset }, addition);
}

export function lineEnd(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}

function indentUnit(text: string): string {
  return /\n([ \t]+)"/.exec(text)?.[1] ?? "  ";
}

function lineBefore(text: string, offset: number): string {
  return text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset);
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(lineBefore(text, offset))?.[0] ?? "";
}

function startsLine(text: string, offset: number): boolean {
  return /^[ \t]*$/.test(lineBefore(text, offset));
}

/** A part of the text, with plain line ends and without the indentation of its place. */
export function lift(text: string, span: Span): string {
  const indent = indentAt(text, span.start);
  const lines = text.slice(span.start, span.end).split(/\r?\n/);
  return lines.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line)).join("\n");
}

function settle(text: string, lifted: string, indent: string): string {
  return lifted.replaceAll("\n", lineEnd(text) + indent);
}

/** Puts lifted text in the place of a value. */
export function replaceValue(text: string, old: Span, lifted: string): string {
  return splice(text, old, settle(text, lifted, indentAt(text, old.start)));
}

/** Whether an object has a line for each member, as behavior3editor writes them. */
export function isSpread(text: string, object: Container): boolean {
  const first = object.entries[0];
  return first !== undefined && startsLine(text, first.start);
}

/** Lays JSON out like the object `model`, ready to be inserted into the text. */
export function formatLike(text: string, model: Container, json: string): string {
  const spread = isSpread(text, model);
  const padding = text[model.start + 1] === " " ? " " : "";
  const unit = indentUnit(text);
  const format = (syntax: Syntax): string => {
    if (syntax.kind !== "object" && syntax.kind !== "list") return json.slice(syntax.start, syntax.end);
    const isObject = syntax.kind === "object";
    const [open, close, pad] = isObject ? ["{", "}", padding] : ["[", "]", ""];
    const parts = syntax.entries.map(
      (entry) => (isObject ? `${JSON.stringify(entry.key)}: ` : "") + format(entry.value),
    );
    if (parts.length === 0) return open + close;
    if (!spread) return open + pad + parts.join(", ") + pad + close;
    return `${open}${`\n${parts.join(",\n")}`.replaceAll("\n", `\n${unit}`)}\n${close}`;
  };
  return format(parseSyntax(json));
}

/** Past a comment that ends the line, which belongs to what stands before it. */
function pastComment(text: string, offset: number): number {
  const comment = /[ \t]*(?:\/\/[^\r\n]*|\/\*(?:(?!\*\/).)*\*\/[ \t]*(?=\r?\n))/y;
  comment.lastIndex = offset;
  return offset + (comment.exec(text)?.[0].length ?? 0);
}

function fillEmpty(text: string, container: Container, lifted: string, ownLine: boolean): string {
  const inside = { start: container.start + 1, end: container.end - 1 };
  const comments = text.slice(inside.start, inside.end).trimEnd();
  if (!ownLine && !comments) return splice(text, inside, lifted);
  const outer = indentAt(text, container.start);
  const inner = outer + indentUnit(text);
  return splice(text, inside, comments + settle(text, `\n${lifted}`, inner) + lineEnd(text) + outer);
}

/** `ownLine` says how to lay out the first entry; later ones follow their neighbour. */
export function insertEntry(
  text: string,
  container: Container,
  index: number,
  lifted: string,
  ownLine: boolean,
): string {
  const previous = container.entries[index - 1];
  const neighbour = previous ?? container.entries[0];
  if (!neighbour) return fillEmpty(text, container, lifted, ownLine);

  const indent = indentAt(text, neighbour.start);
  const entry = settle(text, lifted, indent);
  const next = container.entries[index] ?? neighbour;
  if (!startsLine(text, neighbour.start) || !startsLine(text, next.start)) {
    const firstComma = container.entries[0]?.comma;
    const comma = firstComma === undefined || /\s/.test(text.charAt(firstComma + 1)) ? ", " : ",";
    return previous
      ? insertAt(text, previous.end, comma + entry)
      : insertAt(text, neighbour.start, entry + comma);
  }
  const line = lineEnd(text) + indent + entry;
  if (previous && previous.comma === undefined) {
    return insertAt(insertAt(text, pastComment(text, previous.end), line), previous.end, ",");
  }
  return insertAt(text, pastComment(text, (previous?.comma ?? container.start) + 1), `${line},`);
}

function spanToRemove(text: string, container: Container, entry: Entry, index: number): Span {
  const end = entry.comma === undefined ? entry.end : entry.comma + 1;
  const next = container.entries[index + 1];
  if (next && /^[ \t]*$/.test(text.slice(end, next.start))) return { start: entry.start, end: next.start };

  const gapStart = (container.entries[index - 1]?.comma ?? container.start) + 1;
  const gap = text.slice(gapStart, entry.start);
  // Joining the rest of the line onto a line comment would comment it out.
  const mustKeepBreak = gap.includes("//") && !/^\r?\n/.test(text.slice(end, end + 2));
  return { start: mustKeepBreak ? entry.start : gapStart + gap.trimEnd().length, end };
}

export function removeEntry(text: string, container: Container, index: number): string {
  const entry = container.entries[index];
  if (!entry) return text;
  const span = spanToRemove(text, container, entry, index);
  const inside = { start: container.start + 1, end: container.end - 1 };
  if (!(text.slice(inside.start, span.start) + text.slice(span.end, inside.end)).trim()) {
    return splice(text, inside, "");
  }
  const removed = splice(text, span, "");
  const comma = entry.comma === undefined ? container.entries[index - 1]?.comma : undefined;
  return comma === undefined ? removed : splice(removed, { start: comma, end: comma + 1 }, "");
}

/** Sets a member to lifted text, or removes it. A new one goes last, but before the member `before`. */
export function setMember(
  text: string,
  object: Container,
  key: string,
  lifted: string | undefined,
  { before = "", ownLine = false } = {},
): string {
  const index = memberIndex(object, key);
  if (lifted === undefined) return removeEntry(text, object, index);
  const old = object.entries[index];
  if (old) return replaceValue(text, old.value, lifted);
  const place = object.entries.length - (before && object.entries.at(-1)?.key === before ? 1 : 0);
  return insertEntry(text, object, place, `${JSON.stringify(key)}: ${lifted}`, ownLine);
}

/** What a text area shows: it has no BOM, and knows only plain line ends. */
export function toTyped(text: string): string {
  return text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
}

/** The one stretch of `old` that differs in `changed`, and what it is there. */
export function changedSpan(old: string, changed: string): Span & { replacement: string } {
  const shorter = Math.min(old.length, changed.length);
  let head = 0;
  while (head < shorter && old[head] === changed[head]) head++;
  let tail = 0;
  while (tail < shorter - head && old[old.length - 1 - tail] === changed[changed.length - 1 - tail]) tail++;
  return { start: head, end: old.length - tail, replacement: changed.slice(head, changed.length - tail) };
}

/** Carries a change in a text area over to the file's text, so that other lines keep their ends. */
export function fromTyped(text: string, typed: string): string {
  const { start, end, replacement } = changedSpan(toTyped(text), typed);
  const inFile = (count: number): number => {
    let offset = text.startsWith("\ufeff") ? 1 : 0;
    for (let passed = 0; passed < count; passed++) offset += text.startsWith("\r\n", offset) ? 2 : 1;
    return offset;
  };
  return splice(text, { start: inFile(start), end: inFile(end) }, settle(text, replacement, ""));
}
