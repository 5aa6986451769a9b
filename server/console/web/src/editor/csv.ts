// Reads a table's text into cells that know their place in it, so that an edit changes nothing else.
import { lineEnd, splice } from "../json/edit";
import type { Span } from "../json/syntax";

export interface Cell extends Span {
  value: string;
}

/** Its span leaves out its line end. */
export interface Row extends Span {
  /** As a spreadsheet counts, from 1. */
  number: number;
  line: number;
  cells: Cell[];
}

export interface Sheet {
  text: string;
  separator: string;
  header: Row;
  /** Those below the header. */
  rows: Row[];
}

const SEPARATORS = [",", ";", "\t", "|"];
const MOST_ROWS_ABOVE_HEADER = 100;

function readRows(text: string, separator: string, most = Infinity): Row[] {
  const pattern = new RegExp(
    ` *"([^"]*(?:""[^"]*)*)" *(?![^${separator}\\r\\n])|[^${separator}\\r\\n]*`,
    "y",
  );
  const rows: Row[] = [];
  for (let [at, line] = [0, 1]; at < text.length && rows.length < most; line++) {
    const row: Row = { number: rows.length + 1, line, start: at, end: at, cells: [] };
    do {
      pattern.lastIndex = at;
      const [written = "", quoted] = pattern.exec(text) ?? [];
      row.end = at + written.length;
      row.cells.push({ start: at, end: row.end, value: quoted?.replaceAll('""', '"') ?? written.trim() });
      line += quoted?.match(/\r\n?|\n/g)?.length ?? 0;
      at = row.end + 1;
    } while (text[row.end] === separator);
    if (text.startsWith("\r\n", row.end)) at++;
    rows.push(row);
  }
  return rows;
}

/** "Max HP" heads the column max_hp. */
export function headingKey(heading: string): string {
  return heading.normalize("NFKC").replace(/[\s_]/g, "").toLowerCase();
}

/** The header is the first row that names the most of `columns`, as the server finds it. Nothing for no text. */
export function readSheet(text: string, columns: string[]): Sheet | undefined {
  const wanted = new Set(columns.map(headingKey));
  const candidates = SEPARATORS.flatMap((separator) =>
    readRows(text, separator, wanted.size > 0 ? MOST_ROWS_ABOVE_HEADER + 1 : 1).map((header) => {
      const named = header.cells.filter(({ value }) => wanted.has(headingKey(value))).length;
      return { separator, header, named };
    }),
  );
  const [best] = candidates.sort(
    (a, b) =>
      b.named - a.named || a.header.number - b.header.number || b.header.cells.length - a.header.cells.length,
  );
  if (!best) return undefined;
  const { separator, header } = best;
  return { text, separator, header, rows: readRows(text, separator).slice(header.number) };
}

export function setCell({ text, separator }: Sheet, row: Row, column: number, value: string): string {
  const needsQuotes = value.includes(separator) || /["\r\n]|^\s|\s$/.test(value);
  const written = needsQuotes ? `"${value.replaceAll('"', '""')}"` : value;
  const cell = row.cells[column];
  if (cell) return splice(text, cell, written);
  return splice(
    text,
    { start: row.end, end: row.end },
    separator.repeat(column - row.cells.length + 1) + written,
  );
}

export function addRow({ text, separator, header }: Sheet): string {
  const ending = lineEnd(text);
  return text + (/[\r\n]$/.test(text) ? "" : ending) + separator.repeat(header.cells.length - 1) + ending;
}

export function removeRow({ text }: Sheet, row: Row): string {
  return splice(text, { start: row.start, end: row.end + (text.startsWith("\r\n", row.end) ? 2 : 1) }, "");
}
