import { useCallback, useEffect, useState } from "react";
import { useStable } from "../ui/hooks";
import { type ApiError, asApiError, get } from "./client";

const RETRY_MS = 1000;

/**
 * Runs `step` until it returns false, with a pause after each run, and gives the function that ends it sooner.
 * A hidden tab asks for nothing, so that its watches lapse and cost the server nothing.
 */
export function repeat(step: (signal: AbortSignal) => Promise<boolean>, pauseMs: () => number): () => void {
  const control = new AbortController();
  const { signal } = control;
  const run = async (): Promise<void> => {
    if (signal.aborted) return;
    if (document.hidden) document.addEventListener("visibilitychange", run, { once: true, signal });
    else if (await step(signal)) setTimeout(run, pauseMs());
  };
  void run();
  return () => control.abort();
}

export interface Polled<Answer> {
  /** The last good answer from this address. */
  data?: Answer;
  error?: ApiError;
  refresh: () => void;
}

/** Without `pauseMs` it asks until it has one answer. With `keep`, an old address's answer stands in. */
export function usePoll<Answer>(url: string | undefined, pauseMs?: number, keep = false): Polled<Answer> {
  const [state, setState] = useState<{ url?: string; data?: Answer; error?: ApiError }>({});
  const [round, setRound] = useState(0);
  const pause = useStable(() => pauseMs ?? 0);
  const repeats = pauseMs !== undefined;
  useEffect(() => {
    if (url === undefined) return;
    const step = async (signal: AbortSignal): Promise<boolean> => {
      try {
        const data = await get<Answer>(url, signal);
        if (!signal.aborted) setState({ url, data });
        return repeats;
      } catch (caught) {
        const error = asApiError(caught);
        if (!signal.aborted)
          setState((old) => ({ url, data: old.url === url ? old.data : undefined, error }));
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        return true;
      }
    };
    return repeat(step, pause);
  }, [url, repeats, pause, round]);
  const refresh = useCallback(() => setRound((last) => last + 1), []);
  const current = state.url === url || (keep && url !== undefined);
  return current ? { data: state.data, error: state.error, refresh } : { refresh };
}
