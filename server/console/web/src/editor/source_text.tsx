// The file as text: a clear text area over a coloured copy of what it holds.
import { memo, useEffect, useLayoutEffect, useMemo, useRef } from "react";
import { fromTyped, toTyped } from "../json/edit";
import { type Position, offsetAt } from "../json/syntax";
import { useStable } from "../ui/hooks";
import type { PlacedProblem } from "./problems";

const TOKEN = /("(?:[^"\\]|\\.)*"(?:\s*:)?|\/\/.*|-?\d[\d.eE+-]*|\b(?:true|false|null)\b)/;
const LONGEST_COLOURED = 2000;

function tokenClass(token: string): string {
  if (token.startsWith('"')) return token.endsWith(":") ? "key" : "string";
  return token.startsWith("//") ? "comment" : "literal";
}

const Line = memo(function Line({ text, severity }: { text: string; severity?: string }) {
  const parts = text.length > LONGEST_COLOURED ? [text] : text.split(TOKEN);
  return (
    <div className={severity}>
      {parts.map((part, at) =>
        at % 2 ? (
          <span key={at} className={tokenClass(part)}>
            {part}
          </span>
        ) : (
          part
        ),
      )}
    </div>
  );
});

interface Props {
  text: string;
  problems: PlacedProblem[];
  /** Where to put the caret, anew for each object. */
  caret: Position | undefined;
  readOnly: boolean;
  onChange: (text: string) => void;
}

export function SourceText({ text, problems, caret, readOnly, onChange }: Props) {
  const area = useRef<HTMLTextAreaElement>(null);
  const copy = useRef<HTMLDivElement>(null);
  const typed = useMemo(() => toTyped(text), [text]);
  const show = useStable((position: Position) => {
    const offset = offsetAt(typed, position);
    area.current?.focus({ preventScroll: true });
    area.current?.setSelectionRange(offset, offset);
    copy.current?.children[position.line - 1]?.scrollIntoView({ block: "center", inline: "start" });
  });
  useEffect(() => caret && show(caret), [caret, show]);

  // Undo sets the text from outside, which would throw the caret to the end.
  const lastTyped = useRef(typed);
  useLayoutEffect(() => {
    const before = lastTyped.current;
    lastTyped.current = typed;
    if (before === typed || document.activeElement !== area.current) return;
    let same = 0;
    while (same < typed.length && before[same] === typed[same]) same++;
    area.current?.setSelectionRange(same, same);
  }, [typed]);

  const severities = new Map<number | null, string>();
  for (const { own, line, severity } of problems) {
    if (own && severities.get(line) !== "error") severities.set(line, severity);
  }
  return (
    <div className="source">
      <div className="source-sheet">
        <div ref={copy} className="source-copy" aria-hidden="true">
          {typed.split("\n").map((line, at) => (
            <Line key={at} text={line} severity={severities.get(at + 1)} />
          ))}
        </div>
        <textarea
          ref={area}
          aria-label="The file's text"
          wrap="off"
          spellCheck={false}
          readOnly={readOnly}
          value={typed}
          onChange={({ target }) => {
            lastTyped.current = target.value;
            onChange(fromTyped(text, target.value));
          }}
          onScroll={({ currentTarget }) => currentTarget.scrollTo(0, 0)}
        />
      </div>
    </div>
  );
}
