// A file as text, in CodeMirror, with each problem under its line. The draft keeps the undo history.
import CodeMirror, { type Editor, type Hints } from "codemirror";
import "codemirror/addon/comment/comment";
import "codemirror/addon/dialog/dialog";
import "codemirror/addon/edit/matchbrackets";
import "codemirror/addon/hint/show-hint";
import "codemirror/addon/search/search";
import "codemirror/mode/javascript/javascript";
import "codemirror/mode/lua/lua";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { changedSpan, fromTyped, toTyped } from "../json/edit";
import type { Position } from "../json/syntax";
import { useSize, useStable } from "../ui/hooks";
import type { Completer } from "./game_names";
import type { PlacedProblem } from "./problems";

const MODES = { lua: "lua", json: { name: "javascript", json: true }, plain: "null" };

const KEYS: CodeMirror.KeyMap = {
  "Ctrl-Space": "autocomplete",
  "Shift-Tab": "indentLess",
  Tab: (editor) =>
    editor.getOption("indentWithTabs") && !editor.somethingSelected()
      ? editor.execCommand("insertTab")
      : editor.execCommand("indentMore"),
  // Tab indents, so this is the keyboard's way out.
  Esc: (editor) => editor.getInputField().blur(),
};
for (const control of ["Ctrl", "Cmd"]) {
  KEYS[`${control}-/`] = "toggleComment";
  KEYS[`${control}-F`] = "findPersistent";
  // These go on to the page.
  for (const keys of [`${control}-Z`, `${control}-Y`, `Shift-${control}-Z`]) KEYS[keys] = false;
}

/** Columns count characters, and CodeMirror counts halves of some. */
function placeOf(editor: Editor, { line, column }: Position): CodeMirror.Position {
  const row = Math.min(Math.max(line, 1), editor.lineCount()) - 1;
  return { line: row, ch: [...editor.getLine(row)].slice(0, column - 1).join("").length };
}

function element(tag: string, className: string, text: string): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** Gives the function that takes the marks away. */
function mark(editor: Editor, { severity, line, column, message }: PlacedProblem): () => void {
  const place = placeOf(editor, { line: line ?? 1, column: column ?? 1 });
  const row = editor.addLineClass(place.line, "background", `line-${severity}`);
  const widget = editor.addLineWidget(place.line, element("div", `in-place ${severity}`, message));
  return () => {
    editor.removeLineClass(row, "background");
    widget.clear();
  };
}

function hintsAt(editor: Editor, complete: Completer): Hints | undefined {
  const to = editor.getCursor();
  const found = complete(editor.getLine(to.line).slice(0, to.ch));
  if (!found) return undefined;
  const list = found.names.map(({ name, detail }) => ({
    text: name,
    render: (item: HTMLElement) => item.append(`${name} `, element("small", "", detail)),
  }));
  return { list, from: { line: to.line, ch: to.ch - found.word.length }, to };
}

/** What a file is shown with, as text or as a grid. */
export interface Shown {
  problems: PlacedProblem[];
  /** Where to put the caret, anew for each object. In a table, a position's column counts cells. */
  caret: Position | undefined;
  readOnly: boolean;
  /** Changes from one `field` in a row are undone together. */
  onChange: (text: string, field?: string) => void;
}

interface Props extends Shown {
  text: string;
  language: keyof typeof MODES;
  complete: Completer;
}

export function SourceText({ text, language, problems, caret, readOnly, complete, onChange }: Props) {
  const holder = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<Editor>();
  const typed = useMemo(() => toTyped(text), [text]);
  const current = useStable(() => typed);
  const changed = useStable((value: string) => value !== typed && onChange(fromTyped(text, value)));
  const hint = useStable((made: Editor) => hintsAt(made, complete));

  useLayoutEffect(() => {
    const parent = holder.current as HTMLElement;
    const value = current();
    const made = CodeMirror(parent, {
      value,
      mode: MODES[language],
      lineNumbers: true,
      matchBrackets: true,
      undoDepth: 0,
      // The Lua mode would indent the body of `task("Name", function(bb)` twice.
      smartIndent: language !== "lua",
      indentWithTabs: language === "plain" || /^\t/m.test(value),
      indentUnit: /^\t/m.test(value) ? 4 : (/^ {2,4}(?=\S)/m.exec(value)?.[0].length ?? 2),
      screenReaderLabel: "The file's text",
      extraKeys: KEYS,
      hintOptions: { hint, completeSingle: false, closeCharacters: /$^/ },
    });
    made.on("changes", () => changed(made.getValue()));
    made.on(
      "inputRead",
      (_, { origin }) => origin === "paste" || made.state.completionActive || made.showHint(),
    );
    setEditor(made);
    return () => {
      made.closeHint();
      parent.replaceChildren();
    };
  }, [language, current, changed, hint]);

  // Undo and merges set the text from outside. Only what differs is replaced, so the view stays where it is.
  useLayoutEffect(() => {
    const shown = editor?.getValue();
    if (!editor || shown === undefined || shown === typed) return;
    const { start, end, replacement } = changedSpan(shown, typed);
    editor.replaceRange(replacement, editor.posFromIndex(start), editor.posFromIndex(end));
    if (editor.hasFocus()) editor.setCursor(editor.posFromIndex(start + replacement.length));
  }, [editor, typed]);

  const { width, height } = useSize(holder);
  useEffect(() => editor?.refresh(), [editor, width, height]);
  useEffect(() => editor?.setOption("readOnly", readOnly), [editor, readOnly]);
  useEffect(() => {
    if (!editor || !caret) return;
    editor.focus();
    editor.setCursor(placeOf(editor, caret));
    editor.scrollIntoView(null, editor.getScrollInfo().clientHeight / 3);
  }, [editor, caret]);
  useEffect(() => {
    if (!editor) return;
    const marks = editor.operation(() => problems.filter(({ own }) => own).map((each) => mark(editor, each)));
    return () => editor.operation(() => marks.forEach((clear) => clear()));
  }, [editor, problems]);

  return <div ref={holder} className="source" />;
}
