// The project's files and this tab's drafts, by kind.
import { Fragment, useState } from "react";
import type { Saved } from "../api/types";
import { link } from "../ui/address";
import { IconButton, TextBox } from "../ui/parts";
import { type Catalog, kindIn } from "./catalog";
import { NewFileDialog, RemoveDialog, RenameDialog } from "./file_dialogs";
import { KINDS } from "./file_kinds";
import { draftPaths } from "./kept_drafts";

interface Props {
  catalog: Catalog;
  open?: string;
  mayWrite: boolean;
  /** The open file has been renamed to `next`, or removed. */
  onChanged: (next: string | undefined, saved?: Saved) => void;
}

export function FileList({ catalog, open, mayWrite, onChanged }: Props) {
  const [filter, setFilter] = useState("");
  const [dialog, setDialog] = useState<"new" | "rename" | "remove">();
  const drafts = draftPaths(catalog.project);
  const paths = [
    ...new Set([...[...catalog.files, ...catalog.others].map((file) => file.path), ...drafts]),
  ].sort();
  const fitting = paths.filter((path) => path.toLowerCase().includes(filter.toLowerCase()));
  const kinds = fitting.map((path) => kindIn(catalog, path));
  const shared = { catalog, taken: paths, onClose: () => setDialog(undefined) };
  const onDone = (next: string | undefined, saved?: Saved): void => {
    setDialog(undefined);
    onChanged(next, saved);
  };
  const hasOpen = open !== undefined && paths.includes(open);
  return (
    <section className="files" aria-label="Files">
      <div className="list-head">
        <TextBox label="Filter files" placeholder="Files" value={filter} onType={setFilter} />
        {mayWrite && (
          <>
            <IconButton icon="plus" label="New file" onClick={() => setDialog("new")} />
            <IconButton
              icon="editor"
              label="Rename the file"
              disabled={!hasOpen}
              onClick={() => setDialog("rename")}
            />
            <IconButton
              icon="remove"
              label="Remove the file"
              disabled={!hasOpen}
              onClick={() => setDialog("remove")}
            />
          </>
        )}
      </div>
      <nav className="list" aria-label="Files">
        {Object.entries(KINDS).map(([kind, { group }]) => (
          <Fragment key={kind}>
            {kinds.some((each) => each === kind) && <h3>{group}</h3>}
            {fitting
              .filter((_, at) => kinds[at] === kind)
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
          </Fragment>
        ))}
      </nav>
      {dialog === "new" && <NewFileDialog {...shared} />}
      {dialog === "rename" && open && <RenameDialog {...shared} path={open} onDone={onDone} />}
      {dialog === "remove" && open && <RemoveDialog {...shared} path={open} onDone={onDone} />}
    </section>
  );
}

function bringIn(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}
