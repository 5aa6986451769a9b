// One open file: as a tree, a table or text, with its problems, and the way to saving it.
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { flushSync } from "react-dom";
import { asApiError, post, route } from "../api/client";
import { useServer } from "../api/server";
import type { FileContent } from "../api/types";
import { lineEnd, toTyped } from "../json/edit";
import { type Position, offsetAt, positionAt } from "../json/syntax";
import type { Look } from "../tree/model";
import { TreeView } from "../tree/tree_view";
import { go, link } from "../ui/address";
import { chord, useKeys, useStable } from "../ui/hooks";
import { Choice, IconButton, Notice } from "../ui/parts";
import { type Catalog, kindIn, listedFile, paletteItems, scenarioBeside } from "./catalog";
import type { Change } from "./changes";
import { type TreeDocument, nodeAt, readDocument } from "./document";
import { NEW_FILE, useDraft } from "./draft";
import { Generation } from "./field";
import { fileOf, projectPath } from "./file_kinds";
import { Inspector } from "./inspector";
import { type Message, MessageBar, savedMessage } from "./messages";
import { Palette } from "./palette";
import { type PlacedProblem, ProblemList, useVerdict } from "./problems";
import { DropDialog, MergeDialog, SaveDialog } from "./save_dialogs";
import { ScenarioResults, type ScenarioRuns, failuresIn } from "./scenario_runs";
import { TextView } from "./text_views";
import { useTreeEditing } from "./tree_editing";
import { useUnpublished } from "./unpublished";

export interface FileEditorProps {
  path: string;
  opened: FileContent;
  catalog: Catalog;
  runs: ScenarioRuns;
  /** Where a link points, anew for each object. */
  target: Position | undefined;
  fileList: ReactNode;
  /** What to say at first. */
  greeting: Message | undefined;
  onSaved: () => void;
}

function problemLooks(document: TreeDocument, problems: PlacedProblem[]): Map<string, Look> {
  const looks = new Map<string, Look>();
  for (const { key, severity } of problems) {
    const node = document.form === "nested" ? document.nodes.get(key ?? "") : undefined;
    if (node && severity !== "note" && looks.get(node.key)?.problem !== "error")
      looks.set(node.key, { problem: severity });
  }
  return looks;
}

export function FileEditor({
  path,
  opened,
  catalog,
  runs,
  target,
  fileList,
  greeting,
  onSaved,
}: FileEditorProps) {
  const { status, totals, refresh } = useServer();
  const readOnly = !totals.may_write || opened.read_only === true;
  const kind = kindIn(catalog, path);
  const draft = useDraft(catalog.project, kind, path, opened, listedFile(catalog, path));
  const { text } = draft;
  const { find } = catalog;
  const parsed = useMemo(
    (): TreeDocument => (kind === "tree" ? readDocument(text, find) : { form: "other", text }),
    [kind, text, find],
  );
  const verdict = useVerdict(
    kind,
    path,
    text,
    `${status.files_version} ${status.reload_errors.join()}`,
    !readOnly,
  );
  const unpublished = useUnpublished(status.files_version !== (status.canary ?? status.version)).data;
  const [wantsText, setWantsText] = useState(parsed.form !== "nested" && kind !== "table");
  const [caret, setCaret] = useState<Position>();
  const [saving, setSaving] = useState(false);
  const [dropping, setDropping] = useState(false);
  const [message, setMessage] = useState(greeting);

  const tree = parsed.form === "nested" && !wantsText ? parsed : undefined;
  const selected = tree?.nodes.get(draft.select ?? "");
  const apply = (change: Change, field?: string): undefined => {
    setMessage(undefined);
    draft.change(change, field);
  };
  const refuse = (reason: string): void => setMessage({ tone: "warning", text: reason });
  const editing = useTreeEditing(readOnly ? undefined : tree, catalog, selected, apply, refuse);
  const items = useMemo(() => paletteItems(catalog, path), [catalog, path]);
  const looks = useMemo(() => problemLooks(parsed, verdict.problems), [parsed, verdict.problems]);
  const lastRun = runs.last;
  const ranAsItIs = (lastRun?.texts.get(path) ?? draft.base.text) === text;
  const problems = useMemo(
    () => [...verdict.problems, ...(lastRun && ranAsItIs ? failuresIn(lastRun, path) : [])],
    [verdict.problems, lastRun, ranAsItIs, path],
  );
  const runScenarios = (): void =>
    runs.run(kind === "scenario" ? path : kind === "tree" ? scenarioBeside(catalog, path) : undefined);

  const show = useStable((position: Position) => {
    const node = tree && nodeAt(tree.root, offsetAt(text, position));
    if (node) return draft.choose(node.key);
    if (kind !== "table") setWantsText(true);
    setCaret({ ...position });
  });
  useEffect(() => target && show(target), [target, show]);
  const pick = (problem: PlacedProblem): void => {
    const { own, line, column } = problem;
    const file = fileOf(problem) ?? "";
    if (own) show({ line: line ?? 1, column: column ?? 1 });
    else if (listedFile(catalog, file)) go("editor", { file, line, column });
  };
  const switchMode = (mode: "drawn" | "text"): void => {
    setWantsText(mode === "text" || (parsed.form !== "nested" && kind !== "table"));
    setCaret(selected && positionAt(text, selected.syntax.start));
    if (mode === "drawn" && parsed.form === "broken") {
      refuse(`It cannot be drawn: ${parsed.error.message}.`);
      setCaret(positionAt(text, parsed.error.offset));
    }
  };

  const convert = async (): Promise<void> => {
    try {
      const converted = await post<{ text: string | null }>(route("convert", { path }), text);
      if (converted.text === null) return refuse("It cannot be converted until its errors are mended.");
      apply({ text: toTyped(converted.text).replaceAll("\n", lineEnd(text)) });
      setWantsText(false);
    } catch (error) {
      setMessage({ tone: "error", text: asApiError(error).message });
    }
  };
  const discard = (): void => {
    if (draft.newer) draft.rebase(draft.newer, draft.newer.text);
    else if (draft.base.revision === NEW_FILE) setDropping(true);
    else apply({ text: draft.base.text });
  };
  const review = (): void => {
    // A field that commits when it is left must do so first.
    if (document.activeElement?.matches(".inspector *"))
      flushSync(() => (document.activeElement as HTMLElement).blur());
    const refused = document.querySelector<HTMLElement>('.inspector [aria-invalid="true"]');
    if (!refused) return setSaving(true);
    refuse("This field was not taken. Mend it before you save.");
    refused.focus();
  };
  useKeys((event) => {
    const keys = chord(event);
    const inSearch = event.target instanceof Element && event.target.matches(".search input");
    if (readOnly || (inSearch && keys !== "Ctrl+S")) return false;
    if (keys === "Ctrl+S") review();
    else if (keys === "Ctrl+Enter") runScenarios();
    else if (keys === "Ctrl+Z") draft.undo?.();
    else if (keys === "Ctrl+Y" || keys === "Ctrl+Shift+Z") draft.redo?.();
    else return false;
    return true;
  });

  const isForeign = parsed.form === "task" || parsed.form === "classic";
  const asGrid = kind === "table" && !wantsText;
  const treeCount = catalog.files.find((file) => file.path === path)?.trees.length ?? 0;
  const close = (): void => setSaving(false);
  return (
    <Generation.Provider value={draft.generation}>
      <aside className="side left" aria-label="Files and palette">
        {fileList}
        {tree && !readOnly && (
          <Palette
            items={items}
            placing={editing.placing}
            search={editing.search}
            onPlacing={editing.setPlacing}
            onAdd={editing.add}
            onDrag={editing.hold}
          />
        )}
      </aside>
      <div className="stage">
        <header className="bar wraps file-bar">
          <div className="file-title">
            <h1 className="clip" title={path}>
              {path}
            </h1>
            {draft.dirty && <span className="pill running">unsaved</span>}
            {unpublished?.files.some((file) => file.path === projectPath(kind, path)) && (
              <a
                className="pill failure"
                href={link("overview")}
                title="This file on disk differs from the live version"
              >
                not live
              </a>
            )}
          </div>
          {(kind === "table" || (kind === "tree" && !isForeign)) && (
            <Choice
              label="Show as"
              options={{ drawn: kind === "table" ? "Table" : "Tree", text: "Text" }}
              value={tree || asGrid ? "drawn" : "text"}
              onChange={switchMode}
            />
          )}
          <IconButton icon="undo" label="Undo" keys="Ctrl+Z" disabled={!draft.undo} onClick={draft.undo} />
          <IconButton icon="redo" label="Redo" keys="Ctrl+Y" disabled={!draft.redo} onClick={draft.redo} />
          <button disabled={!draft.dirty} onClick={discard}>
            Discard
          </button>
          <button className="primary" title="Ctrl+S" disabled={readOnly || !draft.dirty} onClick={review}>
            Save…
          </button>
        </header>
        {readOnly && (
          <Notice tone="info">
            {totals.may_write ? "The server may not write this file" : "This token may only read"}, so nothing
            can be changed here.
          </Notice>
        )}
        {draft.newer && (
          <Notice tone="warning">
            <span className="grow">Somebody else has changed this file since you began.</span>
            <button onClick={review}>Merge…</button>
          </Notice>
        )}
        {isForeign && !readOnly && (
          <Notice tone="info">
            <span className="grow">
              This file is in the {parsed.form} dialect, so it opens as text.
              {treeCount > 1 && " The command brainyard convert makes a nested file of each of its trees."}
            </span>
            {treeCount <= 1 && <button onClick={convert}>Convert it to edit as a tree</button>}
          </Notice>
        )}
        {message && <MessageBar said={message} onClose={() => setMessage(undefined)} />}
        {tree ? (
          <TreeView
            root={tree.root}
            looks={looks}
            selected={selected}
            onSelect={(node) => draft.choose(node?.key)}
            dragging={readOnly ? undefined : editing.dragging}
            onConnect={readOnly ? undefined : editing.connect}
          />
        ) : (
          <TextView
            {...{ kind, path, text, asGrid, problems, caret, readOnly }}
            game={catalog.game}
            onChange={(typed, field) => {
              setWantsText(!asGrid);
              apply({ text: typed, select: draft.select }, field);
            }}
          />
        )}
        <ScenarioResults runs={runs} path={path} stale={!ranAsItIs} onPick={pick} />
        {!readOnly && (
          <ProblemList
            verdict={verdict}
            onPick={pick}
            aside={
              <button className="link" title="Ctrl+Enter" disabled={runs.busy} onClick={runScenarios}>
                {runs.busy ? "Running…" : "Run scenarios"}
              </button>
            }
          />
        )}
      </div>
      {tree && (
        <Inspector
          document={tree}
          catalog={catalog}
          node={selected}
          actions={editing.actions}
          problems={verdict.problems}
          readOnly={readOnly}
          apply={apply}
        />
      )}
      {dropping && <DropDialog path={path} draft={draft} onClose={() => setDropping(false)} />}
      {saving && draft.newer && <MergeDialog path={path} draft={draft} newer={draft.newer} onClose={close} />}
      {saving && !draft.newer && (
        <SaveDialog
          kind={kind}
          path={path}
          draft={draft}
          verdict={verdict}
          onClose={close}
          onSaved={(saved) => {
            close();
            setMessage(savedMessage(saved));
            refresh();
            onSaved();
          }}
        />
      )}
    </Generation.Provider>
  );
}
