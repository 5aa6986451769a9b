// A table as rows and columns, a page at a time.
import { type KeyboardEvent, useEffect, useId, useRef, useState } from "react";
import type { Position } from "../json/syntax";
import { count, plural } from "../ui/format";
import { useStable } from "../ui/hooks";
import { IconButton, TextBox } from "../ui/parts";
import { type Row, type Sheet, addRow, headingKey, removeRow, setCell } from "./csv";
import type { Name } from "./game_names";
import type { Shown } from "./source_text";

const PAGE_ROWS = 50;

interface Props extends Shown {
  sheet: Sheet;
  /** Those that the game file declares. */
  columns: Name[];
}

export function TableGrid({ sheet, columns, problems, caret, readOnly, onChange }: Props) {
  const id = useId();
  const body = useRef<HTMLTableSectionElement>(null);
  const [filter, setFilter] = useState("");
  const [wantedPage, setPage] = useState(0);
  // By row number. The row stays in view while it is edited, whatever the filter says.
  const [focus, setFocus] = useState<{ row: number; column: number }>();
  const [edited, setEdited] = useState<number>();
  const fits = (row: Row): boolean =>
    row.number === edited ||
    sheet.text.slice(row.start, row.end).toLowerCase().includes(filter.toLowerCase());
  const rows = filter ? sheet.rows.filter(fits) : sheet.rows;
  const lastPage = Math.max(Math.ceil(rows.length / PAGE_ROWS) - 1, 0);
  const page = Math.min(wantedPage, lastPage);
  const shown = rows.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS);
  const width = Math.max(...[sheet.header, ...shown].map((row) => row.cells.length));
  const headings = Array.from({ length: width }, (_, at) => sheet.header.cells[at]?.value ?? "");
  const declared = headings.map((heading) =>
    columns.find(({ name }) => headingKey(name) === headingKey(heading)),
  );

  const goTo = (row: number, column: number): void => {
    setFilter("");
    setPage(Math.max(Math.floor((row - sheet.header.number - 1) / PAGE_ROWS), 0));
    setFocus({ row, column });
  };
  const show = useStable(({ line, column }: Position) => {
    const row = sheet.rows.find((each) => each.line === line);
    if (row) goTo(row.number, column - 1);
  });
  useEffect(() => caret && show(caret), [caret, show]);
  useEffect(() => {
    body.current?.querySelector<HTMLElement>(`[data-cell="${focus?.row} ${focus?.column}"]`)?.focus();
  }, [focus]);
  const move = (event: KeyboardEvent, row: Row, column: number): void => {
    const step = event.key === "Enter" && !event.ctrlKey ? (event.shiftKey ? -1 : 1) : 0;
    const at = rows.indexOf(row) + (step || ({ ArrowDown: 1, ArrowUp: -1 }[event.key] ?? 0));
    const next = rows[at];
    if (!next || next === row || event.nativeEvent.isComposing) return;
    event.preventDefault();
    setPage(Math.floor(at / PAGE_ROWS));
    setFocus({ row: next.number, column });
  };

  const cell = (row: Row, column: number) => {
    const problem = problems.find((each) => each.own && each.line === row.line && each.column === column + 1);
    const value = row.cells[column]?.value ?? "";
    // An input would drop the line breaks of a cell that has some.
    const Input = /[\r\n]/.test(value) ? "textarea" : "input";
    return (
      <td key={column}>
        <Input
          aria-label={`Row ${row.number}, ${headings[column] || `column ${column + 1}`}`}
          aria-invalid={problem?.severity === "error"}
          title={problem?.message}
          data-cell={`${row.number} ${column}`}
          list={declared[column]?.choices && `${id}-${column}`}
          value={value}
          readOnly={readOnly}
          spellCheck={false}
          autoComplete="off"
          onFocus={() => setEdited(row.number)}
          onKeyDown={(event) => Input === "input" && move(event, row, column)}
          onChange={({ target }) =>
            onChange(setCell(sheet, row, column, target.value), `${row.number} ${column}`)
          }
        />
      </td>
    );
  };
  const add = (): void => {
    onChange(addRow(sheet));
    goTo(sheet.header.number + sheet.rows.length + 1, 0);
  };
  return (
    <div className="sheet">
      <div className="bar">
        <TextBox
          label="Filter rows"
          placeholder="Filter"
          value={filter}
          onFocus={() => setEdited(undefined)}
          onType={setFilter}
        />
        <small className="grow">
          {lastPage > 0 && `${count(page * PAGE_ROWS + 1)} to ${count(page * PAGE_ROWS + shown.length)} of `}
          {plural(rows.length, "row")}
        </small>
        <IconButton
          icon="back"
          label="Previous rows"
          disabled={page === 0}
          onClick={() => setPage(page - 1)}
        />
        <IconButton
          icon="forward"
          label="Next rows"
          disabled={page === lastPage}
          onClick={() => setPage(page + 1)}
        />
        <button disabled={readOnly} onClick={add}>
          Add a row
        </button>
      </div>
      <div className="scroll">
        <table>
          <thead>
            <tr>
              <th />
              {headings.map((heading, at) => (
                <th key={at}>
                  <b>{heading}</b> {declared[at]?.detail ?? (columns.length > 0 && "not read")}
                  <datalist id={`${id}-${at}`}>
                    {declared[at]?.choices?.map((choice) => (
                      <option key={choice} value={choice} />
                    ))}
                  </datalist>
                </th>
              ))}
              <th />
            </tr>
          </thead>
          <tbody ref={body}>
            {shown.map((row) => (
              <tr key={row.number}>
                <td className="number muted">{row.number}</td>
                {headings.map((_, column) => cell(row, column))}
                <td>
                  <IconButton
                    icon="remove"
                    label={`Remove row ${row.number}`}
                    disabled={readOnly}
                    onClick={() => onChange(removeRow(sheet, row))}
                  />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
