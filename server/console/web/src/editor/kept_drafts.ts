// Unsaved drafts in the browser's storage. Each belongs to one project and one tab, until that tab closes.
import type { FileContent } from "../api/types";
import { store, stored, storedKeys } from "../ui/storage";

export interface Kept {
  base: FileContent;
  text: string;
}

// A hidden tab's timers may fire only once a minute, and a tab that crashes never says that it has gone.
const HEARTBEAT_MS = 20_000;
const GONE_AFTER_MS = 180_000;

// New at each load, since a duplicated tab inherits its session's storage.
const TAB = crypto.getRandomValues(new Uint32Array(2)).join("-");
const tabBeforeReload = stored("session", "tab");
store("session", "tab", TAB);

const beat = (): void => void store("lasting", `tab.${TAB}`, String(Date.now()));
setInterval(beat, HEARTBEAT_MS);
addEventListener("pageshow", beat);
addEventListener("pagehide", () => store("lasting", `tab.${TAB}`, undefined));

function isOpen(tab: string): boolean {
  return Date.now() - Number(stored("lasting", `tab.${tab}`) ?? 0) < GONE_AFTER_MS;
}

// For drafts that the browser's storage will not take, by storage key.
const inMemory = new Map<string, Kept>();
addEventListener("beforeunload", (event) => inMemory.size > 0 && event.preventDefault());

interface Stored {
  key: string;
  path: string;
  tab: string;
}

function ownKey(project: string, path: string): string {
  return `drafts.${project}.${TAB}.${path}`;
}

/** This tab's drafts, and then those that it may take over. */
function available(project: string): Stored[] {
  const prefix = `drafts.${project}.`;
  const remembered = [...inMemory.keys()].filter((key) => key.startsWith(prefix));
  const drafts = [...remembered.map((key) => key.slice(prefix.length)), ...storedKeys(prefix)].map((rest) => {
    const [tab = "", ...path] = rest.split(".");
    return { key: prefix + rest, path: path.join("."), tab };
  });
  const rank = ({ tab }: Stored): number => (tab === TAB ? 0 : tab === tabBeforeReload ? 1 : 2);
  // The first release kept drafts by path alone.
  const unowned = storedKeys("draft.").map((path) => ({ key: `draft.${path}`, path, tab: "" }));
  return [
    ...drafts.filter(({ tab }) => tab === TAB || !isOpen(tab)).sort((a, b) => rank(a) - rank(b)),
    ...unowned,
  ];
}

function read(key: string): Kept | undefined {
  try {
    const kept = inMemory.get(key) ?? (JSON.parse(stored("lasting", key) ?? "{}") as Partial<Kept>);
    return typeof kept.text === "string" && typeof kept.base?.text === "string" ? (kept as Kept) : undefined;
  } catch {
    return undefined;
  }
}

export function draftPaths(project: string): string[] {
  return available(project).map(({ path }) => path);
}

export function ownDrafts(project: string): [string, Kept][] {
  return available(project).flatMap(({ key, path, tab }): [string, Kept][] => {
    const kept = tab === TAB || tab === tabBeforeReload ? read(key) : undefined;
    return kept ? [[path, kept]] : [];
  });
}

/** A draft that a closed tab left becomes this tab's. */
export function takeDraft(project: string, path: string): Kept | undefined {
  const found = available(project).find((draft) => draft.path === path);
  const kept = found && read(found.key);
  if (kept && found.tab !== TAB) {
    store("lasting", found.key, undefined);
    keepDraft(project, path, kept);
  }
  return kept;
}

export function keepDraft(project: string, path: string, kept: Kept | undefined): void {
  const key = ownKey(project, path);
  beat();
  inMemory.delete(key);
  if (store("lasting", key, kept && JSON.stringify(kept)) || !kept) return;
  store("lasting", key, undefined);
  inMemory.set(key, kept);
}
