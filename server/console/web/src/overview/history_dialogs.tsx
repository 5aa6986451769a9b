// Who changed the version, when and why; and putting a version's files back on disk.
import { useState } from "react";
import { type Parameters, route } from "../api/client";
import type { HistoryEntry, VersionDiff } from "../api/history";
import { usePoll } from "../api/polling";
import { FileChanges } from "../ui/file_changes";
import { shortVersion } from "../ui/format";
import { Dialog, Notice } from "../ui/parts";

const WAYS: Partial<Record<string, string>> = {
  start: "at start",
  files: "from the files",
  signal: "by a signal",
  admin: "on the admin port",
  console: "in the editor",
  trial: "by the server",
};

function Changes({ from, to }: { from: string; to: string }) {
  const { data, error } = usePoll<VersionDiff>(route("diff", { from, to }));
  if (error) return <Notice tone="error">{error.message}</Notice>;
  return data?.files.length === 0 ? <p>No file differs.</p> : <FileChanges files={data?.files ?? []} />;
}

export function HistoryDialog({ onClose }: { onClose: () => void }) {
  const { data } = usePoll<{ changes: HistoryEntry[] }>(route("history"), 2000);
  const [shown, setShown] = useState<{ from: string; to: string }>();
  return (
    <Dialog title="History" wide onClose={onClose}>
      <div className="dialog-body">
        <div className="scroll">
          <table>
            <tbody>
              {data?.changes.map(({ time, action, version, before, via, user, peer, commit, note }, at) => (
                <tr key={at} aria-current={shown?.from === before && shown.to === version}>
                  <td className="muted">{new Date(time * 1000).toLocaleString()}</td>
                  <td>
                    {action} <code title={version}>{shortVersion(version)}</code>
                  </td>
                  <td title={peer ?? undefined}>
                    {user && <b>{user}</b>} {WAYS[via] ?? via}
                  </td>
                  <td className="history-note">
                    {commit && <code>{commit}</code>} {note}
                  </td>
                  <td className="number">
                    {before && (
                      <button className="link" onClick={() => setShown({ from: before, to: version })}>
                        Changes
                      </button>
                    )}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
        {shown && (
          <>
            <h3>
              From {shortVersion(shown.from)} to {shortVersion(shown.to)}
            </h3>
            <Changes key={shown.from + shown.to} {...shown} />
          </>
        )}
      </div>
    </Dialog>
  );
}

interface RestoreProps {
  version: string;
  onRestore: (parameters: Parameters) => void;
  onClose: () => void;
}

export function RestoreDialog({ version, onRestore, onClose }: RestoreProps) {
  const { data, error } = usePoll<VersionDiff>(route("diff", { from: "files", to: version }));
  return (
    <Dialog title={`Restore the files of ${shortVersion(version)}?`} wide onClose={onClose}>
      <div className="dialog-body">
        <p>The files on disk change as below, and go live. Edits that never went live are lost.</p>
        {error && <Notice tone="error">{error.message}</Notice>}
        <FileChanges files={data?.files ?? []} />
      </div>
      <footer>
        <button data-first onClick={onClose}>
          Cancel
        </button>
        <button
          className="primary"
          disabled={!data}
          onClick={() => onRestore({ version, files: data?.from })}
        >
          Restore
        </button>
      </footer>
    </Dialog>
  );
}
