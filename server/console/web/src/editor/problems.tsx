// The server's verdict on a draft, asked for whenever typing pauses.
import { type ReactNode, useEffect, useState } from "react";
import { asApiError, post, route } from "../api/client";
import type { Checked, FileKind, Problem } from "../api/types";
import { offsetAt } from "../json/syntax";
import { plural } from "../ui/format";
import { Icon } from "../ui/icon";
import { nodeAt, readDocument } from "./document";
import { Doc } from "./field";
import { fileOf } from "./file_kinds";

export interface PlacedProblem extends Problem {
  /** Whether it lies in the draft, and then in which node. */
  own: boolean;
  key?: string;
}

export interface Verdict {
  /** False while the problems are those of an earlier text. */
  current: boolean;
  ok: boolean;
  problems: PlacedProblem[];
  failure?: string;
}

const TYPING_PAUSE_MS = 250;
const RETRY_MS = 2000;

function place(path: string, text: string, problems: Problem[]): PlacedProblem[] {
  const document = readDocument(text);
  return problems
    .filter((problem) => fileOf(problem) === path || problem.severity === "error")
    .map((problem) => {
      const own = fileOf(problem) === path;
      const offset = offsetAt(text, { line: problem.line ?? 1, column: problem.column ?? 1 });
      return {
        ...problem,
        own,
        key: own && document.form === "nested" ? nodeAt(document.root, offset)?.key : undefined,
      };
    });
}

/** `version` is that of the other files, on which the verdict depends too. */
export function useVerdict(
  kind: FileKind,
  path: string,
  text: string,
  version: string,
  enabled: boolean,
): Verdict {
  const [last, setLast] = useState<Omit<Verdict, "current"> & { text?: string }>({ ok: true, problems: [] });
  useEffect(() => {
    if (!enabled) return;
    const control = new AbortController();
    const check = async (): Promise<void> => {
      try {
        const { ok, problems } = await post<Checked>(route("check", { kind, path }), text, control.signal);
        setLast({ text, ok, problems: place(path, text, problems) });
      } catch (error) {
        if (control.signal.aborted) return;
        setLast({ text, ok: true, problems: [], failure: asApiError(error).message });
        timer = setTimeout(check, RETRY_MS);
      }
    };
    let timer = setTimeout(check, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      control.abort();
    };
  }, [kind, path, text, version, enabled]);
  return { ...last, current: last.text === text };
}

const ICONS = { error: "aborted", warning: "warning", note: "note" } as const;

type OnPick = (problem: PlacedProblem) => void;

export function ProblemLine({ problem, onPick }: { problem: PlacedProblem; onPick?: OnPick }) {
  return (
    <button type="button" className={`problem ${problem.severity}`} onClick={() => onPick?.(problem)}>
      <Icon name={ICONS[problem.severity]} />
      <span className="grow">
        {problem.name && <b>{problem.name}: </b>}
        <Doc text={problem.message} />
      </span>
      <small>
        {problem.own ? `line ${problem.line}` : [fileOf(problem), problem.line].filter(Boolean).join(":")}
      </small>
    </button>
  );
}

export function ProblemList({
  verdict,
  aside,
  onPick,
}: {
  verdict: Verdict;
  aside?: ReactNode;
  onPick?: OnPick;
}) {
  const { problems, current, failure } = verdict;
  const counts = (["error", "warning", "note"] as const).map((severity) => {
    const count = problems.filter((problem) => problem.severity === severity).length;
    return count > 0 && plural(count, severity);
  });
  const clean = current && problems.length === 0 && !failure;
  return (
    <section className="problems" aria-label="Problems" aria-busy={!current}>
      <header className={clean ? "clean" : undefined}>
        {clean && <Icon name="success" />}
        <span className="grow clip" role="status">
          {failure
            ? `Not checked: ${failure}`
            : counts.filter(Boolean).join(", ") || (current ? "No problems" : "Checking…")}
        </span>
        {aside}
      </header>
      <ul>
        {problems.map((problem, at) => (
          <li key={at}>
            <ProblemLine problem={problem} onPick={onPick} />
          </li>
        ))}
      </ul>
    </section>
  );
}
