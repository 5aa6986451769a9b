// A file being edited: its undo history, its copy in the browser, and the version on disk that it started from.
import { useEffect, useState } from "react";
import { get, route } from "../api/client";
import type { FileContent, FileKind } from "../api/types";
import { useStable } from "../ui/hooks";
import { keepDraft, takeDraft } from "./kept_drafts";
import { merge } from "./merge";

/** The revision of a file that is not on disk. */
export const NEW_FILE = "new";
const UNDO_STEPS = 300;
const CARRIED_STEPS = 20;

interface Step {
  text: string;
  select?: string;
}

interface State {
  base: FileContent;
  past: Step[];
  present: Step;
  future: Step[];
  /** Changes in a row from one field are one step. */
  field?: string;
  /** Goes up when the text changes by other means than typing, so that fields drop what they hold. */
  generation: number;
}

export interface Draft extends Step {
  base: FileContent;
  dirty: boolean;
  generation: number;
  /** What the disk holds, if that is no longer the base. */
  newer?: FileContent;
  change: (step: Step, field?: string) => void;
  choose: (key: string | undefined) => void;
  undo?: () => void;
  redo?: () => void;
  /** Takes another version as the base, and with `text`, which is a change to it, replaces the draft too. */
  rebase: (base: FileContent, text?: string) => void;
  sawNewer: (content: FileContent) => void;
  /** Drops the copy in the browser. */
  forget: () => void;
}

// By project and path, so that undo goes on after a visit to another view or file.
const histories = new Map<string, State>();

/** My earlier steps, as changes to somebody else's newer file, so that undo never takes back their work. */
function carriedOver({ base, past, present }: State, newer: FileContent): Step[] {
  const steps = [...past, present].slice(-CARRIED_STEPS);
  const texts = steps.map((step) => merge(base.text, step.text, newer.text).text);
  return texts.filter((text, at) => text !== texts[at - 1]).map((text) => ({ text }));
}

function stepped(state: State, present: Step, field?: string): State {
  if (present.text === state.present.text) return { ...state, present };
  const continues = field !== undefined && field === state.field;
  const past = continues ? state.past : [...state.past, state.present].slice(-UNDO_STEPS);
  return { ...state, past, present, future: [], field, generation: state.generation + (field ? 0 : 1) };
}

function travelled(state: State, from: "past" | "future", to: "past" | "future"): State {
  const present = state[from].at(-1);
  if (!present) return state;
  const moved = { [from]: state[from].slice(0, -1), [to]: [...state[to], state.present] };
  return { ...state, ...moved, present, field: undefined, generation: state.generation + 1 };
}

/** `listed` is the file's entry in the last list of files. Each list counts, as a file may go back to what it was. */
export function useDraft(
  project: string,
  kind: FileKind,
  path: string,
  opened: FileContent,
  listed: { revision: string | null } | undefined,
): Draft {
  const [state, setState] = useState((): State => {
    const { base, text } = takeDraft(project, path) ?? { base: opened, text: opened.text };
    const history = histories.get(`${project} ${path}`);
    if (history?.base.revision === base.revision && history.present.text === text) return history;
    return { base, past: [], present: { text }, future: [], generation: 0 };
  });
  const [newer, setNewer] = useState<FileContent>();
  const { base, present } = state;
  const dirty = present.text !== base.text || base.revision === NEW_FILE;

  const { text } = present;
  useEffect(
    () => keepDraft(project, path, dirty ? { base, text } : undefined),
    [project, path, dirty, base, text],
  );
  useEffect(() => void histories.set(`${project} ${path}`, state), [project, path, state]);

  const rebase = (next: FileContent, replacement?: string): void => {
    setNewer(undefined);
    setState((old) => {
      if (replacement === undefined) return { ...old, base: next, field: undefined };
      const past = carriedOver(old, next);
      if (past.at(-1)?.text === replacement) past.pop();
      return { base: next, past, present: { text: replacement }, future: [], generation: old.generation + 1 };
    });
  };
  const sawNewer = useStable((content: FileContent) => {
    if (content.revision === base.revision) return setNewer(undefined);
    if (content.revision === newer?.revision) return;
    if (content.text === text || content.revision === NEW_FILE) return rebase(content);
    if (dirty) return setNewer(content);
    // Undoing from here would quietly take back somebody else's change.
    setState((old) => ({
      base: content,
      past: [],
      present: { ...old.present, text: content.text },
      future: [],
      generation: old.generation + 1,
    }));
  });
  useEffect(() => {
    if (!listed?.revision || listed.revision === (newer?.revision ?? base.revision)) return;
    const control = new AbortController();
    get<FileContent>(route("file", { kind, path }), control.signal).then(
      ({ revision, text: found }) => sawNewer({ revision, text: found }),
      // A save finds out for itself what has become of the file.
      () => undefined,
    );
    return () => control.abort();
  }, [kind, path, listed, base.revision, newer, sawNewer]);

  return {
    ...present,
    ...{ base, dirty, newer, rebase, sawNewer },
    generation: state.generation,
    forget: () => keepDraft(project, path, undefined),
    change: (step, field) => setState((old) => stepped(old, step, field)),
    choose: (select) =>
      setState((old) => ({ ...old, present: { ...old.present, select }, field: undefined })),
    undo: state.past.length > 0 ? () => setState((old) => travelled(old, "past", "future")) : undefined,
    redo: state.future.length > 0 ? () => setState((old) => travelled(old, "future", "past")) : undefined,
  };
}
