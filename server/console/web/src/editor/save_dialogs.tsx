import { useMemo, useState } from "react";
import { asApiError, post, route } from "../api/client";
import type { FileContent, FileKind, Problem, Saved } from "../api/types";
import { go } from "../ui/address";
import { FileChanges } from "../ui/file_changes";
import { Icon } from "../ui/icon";
import { Check, Dialog, Notice, TextBox } from "../ui/parts";
import { DiffView } from "./diff_view";
import { type Draft, NEW_FILE } from "./draft";
import { projectPath } from "./file_kinds";
import { merge } from "./merge";
import type { Clash, Side } from "./merge_fields";
import { ProblemList, type Verdict } from "./problems";
import { useUnpublished } from "./unpublished";

interface Props {
  path: string;
  draft: Draft;
  onClose: () => void;
}

export function DownloadButton({ path, text }: { path: string; text: string }) {
  const download = (): void => {
    const anchor = document.createElement("a");
    anchor.href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
    anchor.download = path.split("/").at(-1) ?? path;
    anchor.click();
    URL.revokeObjectURL(anchor.href);
  };
  return (
    <button onClick={download}>
      <Icon name="download" /> Download my draft
    </button>
  );
}

export function SaveDialog({
  kind,
  path,
  draft,
  verdict,
  onSaved,
  onClose,
}: Props & { kind: FileKind; verdict: Verdict; onSaved: (saved: Saved) => void }) {
  const [busy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState<string>();
  const [note, setNote] = useState("");
  // The hash of the files as they were when the box was ticked, so that no later change goes live unseen.
  const [withFiles, setWithFiles] = useState<string>();
  // A scenario is no part of a version.
  const publishes = kind !== "scenario";
  const { data: onDisk, refresh } = useUnpublished(publishes);
  const others = onDisk?.files.filter((file) => file.path !== projectPath(kind, path)) ?? [];
  const includes = withFiles !== undefined && withFiles === onDisk?.to;
  const { base, text } = draft;
  const save = async (): Promise<void> => {
    setBusy(true);
    try {
      const saved = await post<Saved>(
        route("save", { kind, path, revision: base.revision, files: includes ? withFiles : undefined, note }),
        text,
      );
      draft.rebase({ revision: saved.revision, text });
      onSaved(saved);
    } catch (caught) {
      const { status, body, message } = asApiError(caught);
      const problems = (body.problems ?? []) as unknown as Problem[];
      const reasons = problems.filter((each) => each.severity === "error").map((each) => each.message);
      setRefusal([message, ...reasons].join("\n"));
      if (status === 409 && typeof body.revision === "string" && typeof body.text === "string") {
        draft.sawNewer({ revision: body.revision, text: body.text });
      } else if (status === 409 && body.revision === null) {
        draft.sawNewer({ revision: NEW_FILE, text: "" });
        setRefusal("Somebody has removed this file. Save again to bring it back.");
      } else if (status === 409) {
        refresh();
      }
    }
    setBusy(false);
  };
  const blocked = verdict.current && !verdict.ok;
  return (
    <Dialog title={`Save ${path}`} wide onClose={onClose}>
      <div className="dialog-body">
        {draft.dirty ? (
          <DiffView label="Changes" before={base.text} after={text} />
        ) : (
          <p>Nothing has changed.</p>
        )}
        {verdict.problems.length > 0 && <ProblemList verdict={verdict} />}
        {others.length > 0 && (
          <>
            <h3>These other files on disk are not live</h3>
            <FileChanges files={others} />
            <Check
              label="Publish them too"
              on={includes}
              onToggle={() => setWithFiles(includes ? undefined : onDisk?.to)}
            />
          </>
        )}
        <TextBox
          hidden={!publishes}
          label="Note"
          placeholder="Why? For the history"
          value={note}
          onType={setNote}
        />
        {refusal && <Notice tone="error">{refusal}</Notice>}
      </div>
      <footer>
        <DownloadButton path={path} text={text} />
        <small className="grow">
          {blocked && "Mend the errors first. The running version is untouched."}
        </small>
        <button onClick={onClose}>Cancel</button>
        <button className="primary" data-first disabled={busy || blocked || !draft.dirty} onClick={save}>
          {publishes ? "Save and go live" : "Save"}
        </button>
      </footer>
    </Dialog>
  );
}

function outdented(lines: string): string {
  const indents = lines.match(/^[ \t]*(?=\S)/gm) ?? [];
  const least = indents.reduce(
    (shortest, indent) => Math.min(shortest, indent.length),
    indents[0]?.length ?? 0,
  );
  return lines.replace(new RegExp(`^[ \\t]{${least}}`, "gm"), "");
}

/** Joins the draft with a newer file. Nothing is written: the result is a draft of that newer file. */
export function MergeDialog({ path, draft, newer, onClose }: Props & { newer: FileContent }) {
  const { base, text } = draft;
  const [picks, setPicks] = useState(new Map<string, Side>());
  const merged = useMemo(() => merge(base.text, text, newer.text, picks), [base, text, newer, picks]);
  const { clashes } = merged;
  const join = (): void => draft.rebase(newer, merged.text);
  const option = (clash: Clash, side: Side) => (
    <label>
      <span className="check">
        <input
          type="radio"
          name={`clash-${clashes.indexOf(clash)}`}
          aria-label={`Keep ${side} at line ${clash.line}`}
          checked={picks.get(clash.key) === side}
          onChange={() => setPicks(new Map(picks).set(clash.key, side))}
        />
        Keep {side}
      </span>
      <pre>{outdented(clash[side]) || "(removed)"}</pre>
    </label>
  );
  return (
    <Dialog title={`Somebody else has changed ${path}`} wide onClose={onClose}>
      <div className="dialog-body">
        <h3>Their change</h3>
        <DiffView label="Their change" before={base.text} after={newer.text} />
        {clashes.length === 0 && (
          <Notice tone="good">It clashes with none of your changes, so both can be kept.</Notice>
        )}
        {clashes.map((clash, at) => (
          <div key={at} className="clash">
            <h3>
              You both changed {clash.what}, at line {clash.line}
            </h3>
            {option(clash, "mine")}
            {option(clash, "theirs")}
          </div>
        ))}
      </div>
      <footer>
        <DownloadButton path={path} text={text} />
        <small className="grow">You see the result before it is saved.</small>
        <button onClick={onClose}>Cancel</button>
        <button
          className="primary"
          data-first
          disabled={clashes.some((clash) => !picks.has(clash.key))}
          onClick={join}
        >
          Merge
        </button>
      </footer>
    </Dialog>
  );
}

/** Discarding a file that is not on disk is the one change that cannot be undone. */
export function DropDialog({ path, draft, onClose }: Props) {
  const drop = (): void => {
    draft.forget();
    go("editor", {});
  };
  return (
    <Dialog title={`Discard ${path}?`} onClose={onClose}>
      <p className="dialog-body">It is not on the server, so nothing will be left of it.</p>
      <footer>
        <DownloadButton path={path} text={draft.text} />
        <button data-first onClick={onClose}>
          Cancel
        </button>
        <button className="primary" onClick={drop}>
          Discard
        </button>
      </footer>
    </Dialog>
  );
}
