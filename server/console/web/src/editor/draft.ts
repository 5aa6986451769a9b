// A file being edited: its undo history, its copy in the browser, and the version on disk that it started from.
import { useEffect, useState } from "react";
import { get, route } from "../api/client";
import type { FileContent, FileEntry } from "../api/types";
import { useStable } from "../ui/hooks";
import { store, stored, storedKeys } from "../ui/storage";

/** The revision of a file that is not on disk. */
export const NEW_FILE = "new";
const UNDO_STEPS = 300;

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
  /** Takes another version as the base, and with `text` replaces the draft too. */
  rebase: (base: FileContent, text?: string) => void;
  sawNewer: (content: FileContent) => void;
}

interface Kept {
  base: FileContent;
  text: string;
}

// For drafts that the browser's storage will not take.
const inMemory = new Map<string, Kept>();
addEventListener("beforeunload", (event) => inMemory.size > 0 && event.preventDefault());

export function keptDraft(path: string): Kept | undefined {
  try {
    const kept =
      inMemory.get(path) ?? (JSON.parse(stored("lasting", `draft.${path}`) ?? "{}") as Partial<Kept>);
    return typeof kept.text === "string" && typeof kept.base?.text === "string" ? (kept as Kept) : undefined;
  } catch {
    return undefined;
  }
}

export function draftPaths(): string[] {
  return [...inMemory.keys(), ...storedKeys("draft.")];
}

export function keepDraft(path: string, kept: Kept | undefined): void {
  inMemory.delete(path);
  if (store("lasting", `draft.${path}`, kept && JSON.stringify(kept)) || !kept) return;
  store("lasting", `draft.${path}`, undefined);
  inMemory.set(path, kept);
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

/** `listed` is the file as the list of files last gave it, if it is there. */
export function useDraft(path: string, opened: FileContent, listed: FileEntry | undefined): Draft {
  const [state, setState] = useState((): State => {
    const { base, text } = keptDraft(path) ?? { base: opened, text: opened.text };
    return { base, past: [], present: { text }, future: [], generation: 0 };
  });
  const [newer, setNewer] = useState<FileContent>();
  const { base, present } = state;
  const dirty = present.text !== base.text || base.revision === NEW_FILE;

  const { text } = present;
  const [touched, setTouched] = useState(dirty);
  if (dirty && !touched) setTouched(true);
  // A tab that only looks must not drop the draft that another tab keeps.
  useEffect(() => {
    if (touched) keepDraft(path, dirty ? { base, text } : undefined);
  }, [path, touched, dirty, base, text, newer]);

  const rebase = (next: FileContent, replacement?: string): void => {
    setNewer(undefined);
    setState((old) => ({
      ...(replacement === undefined ? old : stepped(old, { ...old.present, text: replacement })),
      base: next,
      field: undefined,
    }));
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
    if (!listed || listed.revision === (newer?.revision ?? base.revision)) return;
    const control = new AbortController();
    get<FileContent>(route("file", { path }), control.signal).then(
      ({ revision, text: found }) => sawNewer({ revision, text: found }),
      // A save finds out for itself what has become of the file.
      () => undefined,
    );
    return () => control.abort();
  }, [path, listed, base.revision, newer, sawNewer]);

  return {
    ...present,
    ...{ base, dirty, newer, rebase, sawNewer },
    generation: state.generation,
    change: (step, field) => setState((old) => stepped(old, step, field)),
    choose: (select) =>
      setState((old) => ({ ...old, present: { ...old.present, select }, field: undefined })),
    undo: state.past.length > 0 ? () => setState((old) => travelled(old, "past", "future")) : undefined,
    redo: state.future.length > 0 ? () => setState((old) => travelled(old, "future", "past")) : undefined,
  };
}
