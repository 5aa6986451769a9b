import { useState } from "react";
import { type Parameters, asApiError, post, route } from "../api/client";
import { usePoll } from "../api/polling";
import { useServer } from "../api/server";
import type { Release, VersionList } from "../api/types";
import { duration, shortVersion } from "../ui/format";
import { Icon } from "../ui/icon";
import { Dialog, IconButton, Notice, TextBox } from "../ui/parts";
import { HistoryDialog, RestoreDialog } from "./history_dialogs";

const OUTCOMES: Record<Release["outcome"], (version: string) => string> = {
  unchanged: (version) => `Nothing changed: ${version} is still live.`,
  live: (version) => `Version ${version} is live.`,
  canary: () => "The files run as a canary.",
  rolled_back: (version) => `Rolled back to ${version}.`,
};
const TONES = { live: "success", canary: "running", earlier: "", rolled_back: "failure" };

export function VersionsPanel() {
  const { status, totals, refresh: refreshStatus } = useServer();
  const { data, refresh } = usePoll<VersionList>(route("versions"), 2000);
  const [result, setResult] = useState<{ tone: "good" | "error"; text: string }>();
  const [busy, setBusy] = useState(false);
  const [asking, setAsking] = useState<{ from: string; to: string }>();
  const [note, setNote] = useState("");
  const [restoring, setRestoring] = useState<string>();
  const [showsHistory, setShowsHistory] = useState(false);

  const release = async (action: string, parameters: Parameters = {}): Promise<void> => {
    setAsking(undefined);
    setRestoring(undefined);
    setNote("");
    setBusy(true);
    try {
      const { outcome, version } = await post<Release>(route(action, parameters));
      setResult({ tone: "good", text: OUTCOMES[outcome](shortVersion(version)) });
    } catch (error) {
      setResult({ tone: "error", text: asApiError(error).message });
    }
    setBusy(false);
    refresh();
    refreshStatus();
  };

  const versions = data?.versions ?? [];
  const locked = busy || !totals.may_write;
  // A rollback names both versions, so that it does nothing if somebody else has been first.
  const from = versions[0]?.version ?? status.version;
  const before = versions.slice(1).find((each) => each.state !== "rolled_back")?.version;
  return (
    <section className="panel versions" aria-label="Versions">
      <header>
        <h2 className="grow">Versions</h2>
        {status.canary !== null && (
          <button className="primary" disabled={locked} onClick={() => release("promote")}>
            Promote
          </button>
        )}
        <button disabled={locked} onClick={() => release("reload")}>
          <Icon name="reload" /> Reload
        </button>
        <button disabled={locked || !before} onClick={() => before && setAsking({ from, to: before })}>
          <Icon name="undo" /> Roll back
        </button>
      </header>
      {result && <Notice tone={result.tone}>{result.text}</Notice>}
      {status.rollback_reason && (
        <Notice tone="error">The server rolled back by itself, as {status.rollback_reason}.</Notice>
      )}
      {status.files_held && (
        <Notice tone="warning">
          <span className="grow">The files on disk still have what was rolled back.</span>
          <button disabled={locked} onClick={() => release("reload", { force: true })}>
            Load it again
          </button>
        </Notice>
      )}
      <div className="scroll">
        <table>
          <tbody>
            {versions.map(({ version, state, live_since: since }) => (
              <tr key={version}>
                <td>
                  <code title={version}>{shortVersion(version)}</code>
                </td>
                <td>
                  <span className={`pill ${TONES[state]}`}>{state.replace("_", " ")}</span>
                </td>
                <td className="muted" title={since ? new Date(since * 1000).toLocaleString() : undefined}>
                  {since ? `${duration(Math.max(Math.round(Date.now() / 1000 - since), 1))} ago` : ""}
                </td>
                <td className="number">
                  {state === "earlier" && (
                    <button
                      className="link"
                      disabled={locked}
                      onClick={() => setAsking({ from, to: version })}
                    >
                      Go back to this
                    </button>
                  )}
                  {version !== status.files_version && (
                    <IconButton
                      icon="download"
                      label="Restore its files"
                      disabled={locked}
                      onClick={() => setRestoring(version)}
                    />
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <footer>
        <button className="link" onClick={() => setShowsHistory(true)}>
          History
        </button>
      </footer>
      {showsHistory && <HistoryDialog onClose={() => setShowsHistory(false)} />}
      {restoring && (
        <RestoreDialog
          version={restoring}
          onRestore={(parameters) => release("restore", parameters)}
          onClose={() => setRestoring(undefined)}
        />
      )}
      {asking && (
        <Dialog title="Roll back?" onClose={() => setAsking(undefined)}>
          <div className="dialog-body">
            <p>
              Every world on this server goes back to {shortVersion(asking.to)}. Agents keep their variables,
              and the files stay as they are.
            </p>
            <TextBox label="Note" placeholder="Why? For the history" value={note} onType={setNote} />
          </div>
          <footer>
            <button onClick={() => setAsking(undefined)}>Cancel</button>
            <button className="primary" data-first onClick={() => release("rollback", { ...asking, note })}>
              Roll back
            </button>
          </footer>
        </Dialog>
      )}
    </section>
  );
}
