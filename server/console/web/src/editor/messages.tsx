// What the editor last said, such as the outcome of a save.
import type { HistoryEntry } from "../api/history";
import { route } from "../api/client";
import { usePoll } from "../api/polling";
import type { Saved } from "../api/types";
import { shortVersion } from "../ui/format";
import { IconButton, Notice } from "../ui/parts";

export interface Message {
  tone: "good" | "warning" | "error";
  text: string;
  version?: string;
}

export function savedMessage({ outcome, version }: Saved): Message {
  if (outcome === "saved") return { tone: "good", text: "Saved. The live version is unchanged." };
  if (outcome === "refused")
    return { tone: "warning", text: "Saved, but not live: it does not load with the other files." };
  if (outcome === "canary")
    return { tone: "good", text: "Saved. It runs as a canary until it is promoted.", version };
  return { tone: "good", text: `Saved. Version ${shortVersion(version)} is live.`, version };
}

/** What a save said stops being true when its version is rolled back. */
function asOfNow(message: Message, history: HistoryEntry[]): Message {
  const last = history.find(({ version, before }) => [version, before].includes(message.version ?? ""));
  if (!last || last.action !== "rollback" || last.before !== message.version) return message;
  const why = last.via === "trial" ? `by the server, as ${last.note}` : `by ${last.user ?? "somebody"}`;
  return { tone: "error", text: `Saved, but version ${shortVersion(last.before)} was rolled back ${why}.` };
}

export function MessageBar({ said, onClose }: { said: Message; onClose: () => void }) {
  const history = usePoll<{ changes: HistoryEntry[] }>(said.version && route("history"), 1000).data;
  const { tone, text } = asOfNow(said, history?.changes ?? []);
  return (
    <Notice tone={tone}>
      <span className="grow">{text}</span>
      <IconButton icon="failure" label="Dismiss" onClick={onClose} />
    </Notice>
  );
}
