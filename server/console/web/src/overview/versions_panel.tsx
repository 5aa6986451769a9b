import { useState } from "react";
import { type Parameters, asApiError, post, route } from "../api/client";
import { usePoll } from "../api/polling";
import { useServer } from "../api/server";
import type { Release, VersionList } from "../api/types";
import { duration, shortVersion } from "../ui/format";
import { Icon } from "../ui/icon";
import { Dialog, Notice } from "../ui/parts";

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
  const [asking, setAsking] = useState<{ to?: string }>();

  const release = async (action: string, parameters: Parameters = {}): Promise<void> => {
    setAsking(undefined);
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
  const hasEarlier = status.canary !== null || versions.some((each) => each.state === "earlier");
  const held = versions.some((each) => each.version === status.files_version && each.state === "rolled_back");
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
        <button disabled={locked || !hasEarlier} onClick={() => setAsking({})}>
          <Icon name="undo" /> Roll back
        </button>
      </header>
      {result && <Notice tone={result.tone}>{result.text}</Notice>}
      {held && (
        <Notice tone="warning">
          <span className="grow">The files still hold the version that was rolled back.</span>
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
                    <button className="link" disabled={locked} onClick={() => setAsking({ to: version })}>
                      Go back to this
                    </button>
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {asking && (
        <Dialog title="Roll back?" onClose={() => setAsking(undefined)}>
          <p className="dialog-body">
            Every world on this server goes back to{" "}
            {asking.to ? shortVersion(asking.to) : "the version before"}. Agents keep their variables, and the
            files stay as they are.
          </p>
          <footer>
            <button onClick={() => setAsking(undefined)}>Cancel</button>
            <button className="primary" data-first onClick={() => release("rollback", asking)}>
              Roll back
            </button>
          </footer>
        </Dialog>
      )}
    </section>
  );
}
