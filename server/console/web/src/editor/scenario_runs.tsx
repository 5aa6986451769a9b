// Runs scenarios on the server with this tab's unsaved drafts, and shows how they went.
import { useRef, useState } from "react";
import { asApiError, post, route } from "../api/client";
import type { Problem, ScenarioResult, Tested } from "../api/types";
import { count } from "../ui/format";
import { IconButton, Mark, Notice } from "../ui/parts";
import { type Catalog, kindIn } from "./catalog";
import { fileOf } from "./file_kinds";
import { ownDrafts } from "./kept_drafts";
import { type PlacedProblem, ProblemLine } from "./problems";

interface Run {
  /** The drafts that it used, by path. */
  texts: Map<string, string>;
  tested?: Tested;
  /** Why nothing was run. */
  refusal?: { message: string; problems: Problem[] };
  traced?: { result: ScenarioResult; lines: string[] };
}

export interface ScenarioRuns {
  busy: boolean;
  last?: Run;
  /** One file's scenarios, or else all. */
  run: (path?: string) => void;
  trace: (result: ScenarioResult) => void;
  close: () => void;
}

export function useScenarioRuns(catalog: Catalog | undefined): ScenarioRuns {
  const [last, setLast] = useState<Run>();
  const [busy, setBusy] = useState(false);
  const running = useRef(false);
  const ask = async (path: string | undefined, traced?: ScenarioResult): Promise<void> => {
    if (!catalog || running.current) return;
    setBusy((running.current = true));
    const texts = new Map(ownDrafts(catalog.project).map(([file, { text }]) => [file, text]));
    const changes = [...texts].map(([file, text]) => ({ kind: kindIn(catalog, file), path: file, text }));
    try {
      const address = route("test", { path, only: traced?.index });
      const tested = await post<Tested>(address, JSON.stringify({ changes }));
      const leftOut = tested.trace_left_out > 0 ? [`(${count(tested.trace_left_out)} earlier lines)`] : [];
      const lines = [...leftOut, ...tested.trace];
      setLast((old) => (traced ? old && { ...old, traced: { result: traced, lines } } : { texts, tested }));
    } catch (caught) {
      const { message, body } = asApiError(caught);
      setLast({ texts, refusal: { message, problems: (body.problems ?? []) as unknown as Problem[] } });
    }
    setBusy((running.current = false));
  };
  return {
    ...{ busy, last },
    run: (path) => void ask(path),
    trace(result) {
      if (last?.traced?.result === result) setLast({ ...last, traced: undefined });
      else void ask(result.file, result);
    },
    close: () => setLast(undefined),
  };
}

function placed(problem: Problem, path: string): PlacedProblem {
  return { ...problem, own: fileOf(problem) === path };
}

/** The failures that lie in a file. */
export function failuresIn({ tested }: Run, path: string): PlacedProblem[] {
  const failures = tested?.results.flatMap((result) => result.failures) ?? [];
  return failures.map((failure) => placed(failure, path)).filter(({ own }) => own);
}

function summary({ passed, failed, results }: Tested): string {
  if (results.length === 0) return "There is no scenario yet. Make one with + above the list of files.";
  const stopped = results.some(({ outcome }) => outcome === "stopped");
  const rest = stopped ? ". Then time ran out: run long scenarios with brainyard test" : "";
  return `${count(passed)} passed, ${count(failed)} failed${rest}`;
}

const MARKS = { passed: "success", failed: "failure", stopped: "aborted" } as const;

interface Props {
  runs: ScenarioRuns;
  /** The open file, and whether it has changed since the run. */
  path: string;
  stale: boolean;
  onPick: (problem: PlacedProblem) => void;
}

export function ScenarioResults({ runs, path, stale, onPick }: Props) {
  if (!runs.last) return null;
  const { tested, refusal, traced } = runs.last;
  const results = tested?.results ?? [];
  const worstFirst = [...results].sort(
    (a, b) => Number(a.outcome === "passed") - Number(b.outcome === "passed"),
  );
  return (
    <section className="problems runs" aria-label="Scenarios" aria-busy={runs.busy || stale}>
      <header>
        <span className="grow clip" role="status">
          {tested ? summary(tested) : "Not run"}
          {stale && ", before your last change"}
        </span>
        <button className="link" disabled={runs.busy} onClick={() => runs.run()}>
          Run all
        </button>
        <IconButton icon="failure" label="Close the results" onClick={runs.close} />
      </header>
      {refusal && <Notice tone="error">{refusal.message}</Notice>}
      <ul>
        {refusal?.problems.map((problem, at) => (
          <li key={at}>
            <ProblemLine problem={placed(problem, path)} onPick={onPick} />
          </li>
        ))}
        {worstFirst.map((result) => (
          <li key={`${result.file} ${result.index}`}>
            <div className="result">
              <Mark status={MARKS[result.outcome]} />
              <span className="grow clip">{result.name || result.file}</span>
              <small className="clip">{result.name && result.file}</small>
              <button
                className="link"
                aria-pressed={traced?.result === result}
                onClick={() => runs.trace(result)}
              >
                Trace
              </button>
            </div>
            {result.failures.map((failure, at) => (
              <div key={at}>
                <ProblemLine problem={placed(failure, path)} onPick={onPick} />
                {failure.details.length > 0 && <pre>{failure.details.join("\n")}</pre>}
              </div>
            ))}
            {traced?.result === result && <pre aria-label="Trace">{traced.lines.join("\n")}</pre>}
          </li>
        ))}
      </ul>
    </section>
  );
}
