// Making, renaming and removing files.
import { type FormEvent, useEffect, useState } from "react";
import { asApiError, get, post, route } from "../api/client";
import type { Checked, FileContent, FileEdit, FileKind, Saved } from "../api/types";
import { go } from "../ui/address";
import { useSettled, useStable } from "../ui/hooks";
import { Check, Choice, Dialog, Notice, TextBox } from "../ui/parts";
import { type Catalog, kindIn, listedFile, scenarioBeside } from "./catalog";
import { NEW_FILE } from "./draft";
import { KINDS, extensionOf, pathFault, withoutExtension } from "./file_kinds";
import { keepDraft, takeDraft } from "./kept_drafts";
import { ProblemList } from "./problems";
import { checkEdits, planRenaming } from "./renaming";
import { DownloadButton } from "./save_dialogs";

const TYPING_PAUSE_MS = 300;

interface Props {
  catalog: Catalog;
  /** The paths of all files and drafts. */
  taken: string[];
  onClose: () => void;
}

interface ChangeProps extends Props {
  path: string;
  /** Nothing was saved if the file was only a draft. */
  onDone: (next: string | undefined, saved?: Saved) => void;
}

function withExtension(kind: FileKind, name: string, usual: string = KINDS[kind].extensions[0]): string {
  return extensionOf(kind, name) ? name : name + usual;
}

export function NewFileDialog({ catalog, taken, onClose }: Props) {
  const [kind, setKind] = useState<FileKind>("tree");
  const [refusal, setRefusal] = useState<string>();
  const hasGame = taken.some((path) => kindIn(catalog, path) === "game");
  const offered = Object.entries(KINDS).filter(([each]) => each !== "game" || !hasGame);
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const path = withExtension(kind, String(new FormData(event.currentTarget).get("name")).trim());
    const fault = pathFault(kind, path, taken);
    if (fault) return setRefusal(fault);
    const text = KINDS[kind].newText(withoutExtension(kind, path).split("/").at(-1) ?? path);
    keepDraft(catalog.project, path, { base: { revision: NEW_FILE, text: "" }, text });
    go("editor", { file: path });
    onClose();
  };
  return (
    <Dialog title="New file" onClose={onClose}>
      <form onSubmit={submit}>
        <div className="dialog-body">
          <Choice<string>
            label="Kind of file"
            options={Object.fromEntries(offered.map(([each, { title }]) => [each, title]))}
            value={kind}
            onChange={(picked) => setKind(picked as FileKind)}
          />
          <input
            name="name"
            aria-label="Name"
            placeholder={KINDS[kind].example}
            autoComplete="off"
            required
            data-first
          />
          {refusal ? (
            <Notice tone="error">{refusal}</Notice>
          ) : (
            <small>The file is made when you save it.</small>
          )}
        </div>
        <footer>
          <button className="primary">Start</button>
        </footer>
      </form>
    </Dialog>
  );
}

interface Plan {
  key: string;
  edits: FileEdit[];
  checked?: Checked;
  refusal?: string;
}

/** The edits for `key` with the server's verdict on them, once both have come, and the way to make them. */
function usePlan(key: string | undefined, make: (signal: AbortSignal) => Promise<FileEdit[]>) {
  const [last, setPlan] = useState<Plan>();
  const makeEdits = useStable(make);
  useEffect(() => {
    if (key === undefined) return;
    const control = new AbortController();
    const { signal } = control;
    makeEdits(signal)
      .then(async (edits) => setPlan({ key, edits, checked: await checkEdits(edits, signal) }))
      .catch((error) => signal.aborted || setPlan({ key, edits: [], refusal: asApiError(error).message }));
    return () => control.abort();
  }, [key, makeEdits]);
  const plan = last?.key === key ? last : undefined;
  const carryOut = async (): Promise<Saved | undefined> => {
    if (!plan) return undefined;
    setPlan({ ...plan, checked: undefined });
    try {
      return await post<Saved>(route("change"), JSON.stringify({ changes: plan.edits }));
    } catch (error) {
      return void setPlan({ ...plan, checked: undefined, refusal: asApiError(error).message });
    }
  };
  return { plan, carryOut };
}

function PlanView({ plan }: { plan: Plan | undefined }) {
  if (!plan) return null;
  const { edits, checked, refusal } = plan;
  const errors = checked?.problems.filter(({ severity }) => severity === "error") ?? [];
  return (
    <>
      {edits.length > 1 && (
        <ul aria-label="Other files that change">
          {edits.slice(1).map(({ path, to }) => (
            <li key={path}>
              <code>{path}</code> {to ? `becomes ${to}` : "is changed to use the new name"}
            </li>
          ))}
        </ul>
      )}
      {checked && !checked.ok && (
        <>
          <Notice tone="error">This cannot be done, as the project would then have errors.</Notice>
          <ProblemList
            verdict={{ current: true, ok: false, problems: errors.map((each) => ({ ...each, own: false })) }}
          />
        </>
      )}
      {refusal && <Notice tone="error">{refusal}</Notice>}
    </>
  );
}

async function readEdit(catalog: Catalog, path: string, signal: AbortSignal): Promise<FileEdit> {
  const kind = kindIn(catalog, path);
  // A file in an unknown encoding cannot be read, but is listed.
  const revision =
    listedFile(catalog, path)?.revision ??
    (await get<FileContent>(route("file", { kind, path }), signal)).revision;
  return { kind, path, revision };
}

export function RenameDialog({ catalog, taken, path, onDone, onClose }: ChangeProps) {
  const kind = kindIn(catalog, path);
  const [name, setName] = useState(path);
  const to = withExtension(kind, name.trim(), extensionOf(kind, path));
  const fault = to === path ? undefined : pathFault(kind, to, taken);
  const onDisk = listedFile(catalog, path) !== undefined;
  const settled = useSettled(to, TYPING_PAUSE_MS) === to;
  const { plan, carryOut } = usePlan(
    onDisk && settled && to !== path && !fault ? to : undefined,
    async (signal) => planRenaming(catalog, { ...(await readEdit(catalog, path, signal)), to }, signal),
  );
  const ready = onDisk ? plan?.checked?.ok : to !== path && !fault;
  const submit = async (event: FormEvent): Promise<void> => {
    event.preventDefault();
    const saved = onDisk ? await carryOut() : undefined;
    if (onDisk && !saved) return;
    for (const edit of plan?.edits ?? [{ path, to }]) {
      if (!edit.to) continue;
      keepDraft(catalog.project, edit.to, takeDraft(catalog.project, edit.path));
      keepDraft(catalog.project, edit.path, undefined);
    }
    onDone(to, saved);
  };
  return (
    <Dialog title={`Rename ${path}`} onClose={onClose}>
      <form onSubmit={submit}>
        <div className="dialog-body">
          <TextBox label="New name" value={name} autoComplete="off" data-first onType={setName} />
          {fault && <Notice tone="error">{fault}</Notice>}
          <PlanView plan={plan} />
          {kind === "tree" && <small>A game that spawns agents with this tree must use its new name.</small>}
        </div>
        <footer>
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button className="primary" disabled={!ready}>
            Rename
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

export function RemoveDialog({ catalog, path, onDone, onClose }: ChangeProps) {
  const onDisk = listedFile(catalog, path) !== undefined;
  const beside = kindIn(catalog, path) === "tree" ? scenarioBeside(catalog, path) : undefined;
  const [withScenario, setWithScenario] = useState(false);
  const paths = beside && withScenario ? [path, beside] : [path];
  const { plan, carryOut } = usePlan(onDisk ? paths.join("\n") : undefined, (signal) =>
    Promise.all(paths.map(async (each) => ({ ...(await readEdit(catalog, each, signal)), remove: true }))),
  );
  const draft = takeDraft(catalog.project, path);
  const remove = async (): Promise<void> => {
    const saved = onDisk ? await carryOut() : undefined;
    if (onDisk && !saved) return;
    for (const each of paths) keepDraft(catalog.project, each, undefined);
    onDone(undefined, saved);
  };
  return (
    <Dialog title={`Remove ${path}?`} onClose={onClose}>
      <div className="dialog-body">
        <p>
          {onDisk ? "This deletes it from the server's disk. " : "It is not on the server. "}
          {draft && "Your unsaved draft goes too."}
        </p>
        {onDisk && beside && (
          <Check
            label={`Remove its scenario, ${beside}`}
            on={withScenario}
            onToggle={() => setWithScenario(!withScenario)}
          />
        )}
        <PlanView plan={plan && { ...plan, edits: [] }} />
      </div>
      <footer>
        {draft && <DownloadButton path={path} text={draft.text} />}
        <button data-first onClick={onClose}>
          Cancel
        </button>
        <button className="primary" disabled={onDisk && !plan?.checked?.ok} onClick={remove}>
          Remove
        </button>
      </footer>
    </Dialog>
  );
}
