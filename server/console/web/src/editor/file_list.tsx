import { type FormEvent, useState } from "react";
import type { FileEntry } from "../api/types";
import { go, link } from "../ui/address";
import { Dialog, IconButton, Notice } from "../ui/parts";
import { newTreeText } from "./changes";
import { NEW_FILE } from "./draft";
import { draftPaths, keepDraft } from "./kept_drafts";

function NewTreeDialog({
  project,
  taken,
  onClose,
}: {
  project: string;
  taken: string[];
  onClose: () => void;
}) {
  const [refusal, setRefusal] = useState<string>();
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const name = String(new FormData(event.currentTarget).get("name"))
      .trim()
      .replace(/\.json$/, "");
    const path = `${name}.json`;
    const parts = name.split("/");
    if (parts.some((part) => part === "" || part.startsWith(".") || part.includes("\\"))) {
      return setRefusal("The name must lie inside the trees folder, and no part of it may start with a dot.");
    }
    if (taken.includes(path)) return setRefusal(`There is a ${path} already.`);
    keepDraft(project, path, {
      base: { revision: NEW_FILE, text: "" },
      text: newTreeText(parts.at(-1) ?? name),
    });
    go("editor", { file: path });
    onClose();
  };
  return (
    <Dialog title="New tree" onClose={onClose}>
      <form onSubmit={submit}>
        <div className="dialog-body">
          <input
            name="name"
            aria-label="Name"
            placeholder="monsters/bear"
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

export function FileList({
  project,
  files,
  open,
  mayWrite,
}: {
  project: string;
  files: FileEntry[];
  open?: string;
  mayWrite: boolean;
}) {
  const [filter, setFilter] = useState("");
  const [naming, setNaming] = useState(false);
  const drafts = draftPaths(project);
  const paths = [...new Set([...files.map((file) => file.path), ...drafts])].sort();
  return (
    <section className="files" aria-label="Files">
      <div className="list-head">
        <h2 className="grow">Files</h2>
        {(paths.length > 6 || filter) && (
          <input
            aria-label="Filter files"
            placeholder="Filter"
            value={filter}
            onChange={(e) => setFilter(e.target.value)}
          />
        )}
        {mayWrite && <IconButton icon="plus" label="New tree" onClick={() => setNaming(true)} />}
      </div>
      <nav className="list" aria-label="Files">
        {paths
          .filter((path) => path.toLowerCase().includes(filter.toLowerCase()))
          .map((path) => (
            <a
              key={path}
              ref={path === open ? bringIn : undefined}
              href={link("editor", { file: path })}
              aria-current={path === open}
              title={path}
            >
              <span className="grow clip">{path}</span>
              {path !== open && drafts.includes(path) && <span className="pill running">unsaved</span>}
            </a>
          ))}
      </nav>
      {naming && <NewTreeDialog project={project} taken={paths} onClose={() => setNaming(false)} />}
    </section>
  );
}

function bringIn(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}
