// The view and what it shows are in the address, so that any of them can be bookmarked or sent to somebody.
import { useMemo, useSyncExternalStore } from "react";
import { type Parameters, query } from "../api/client";

export const VIEWS = ["overview", "debugger", "crowd", "editor"] as const;
export type View = (typeof VIEWS)[number];
export type Params = Partial<Record<string, string>>;

export function link(view: View, parameters: Parameters = {}): string {
  return `#/${view}${query(parameters)}`;
}

export function go(view: View, parameters: Parameters): void {
  location.hash = link(view, parameters);
}

/** Without an entry in the browser's history. */
export function amend(view: View, parameters: Parameters): void {
  location.replace(link(view, parameters));
}

function subscribe(changed: () => void): () => void {
  addEventListener("hashchange", changed);
  return () => removeEventListener("hashchange", changed);
}

export function useAddress(): { view: View; params: Params } {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => {
    const [, name, rest] = /^#\/(\w*)\??(.*)/.exec(hash) ?? [];
    const view = VIEWS.find((each) => each === name) ?? "overview";
    return { view, params: Object.fromEntries(new URLSearchParams(rest)) };
  }, [hash]);
}
