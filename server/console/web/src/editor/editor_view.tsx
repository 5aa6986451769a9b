import { type ReactNode, useEffect, useMemo } from "react";
import { route } from "../api/client";
import { usePoll } from "../api/polling";
import { useServer } from "../api/server";
import type { FileContent, FileEntry, NodeDefinition } from "../api/types";
import type { Params } from "../ui/address";
import { Empty } from "../ui/parts";
import { type Catalog, definitionFinder } from "./catalog";
import { FileEditor } from "./file_editor";
import { FileList } from "./file_list";
import { takeDraft } from "./kept_drafts";

function Blank({ fileList, children }: { fileList: ReactNode; children?: ReactNode }) {
  return (
    <>
      <aside className="side left" aria-label="Files and palette">
        {fileList}
      </aside>
      <div className="stage">{children}</div>
    </>
  );
}

interface OpenProps {
  path: string;
  params: Params;
  catalog: Catalog;
  fileList: ReactNode;
  onSaved: () => void;
}

function OpenFile({ path, params: { line, column }, ...rest }: OpenProps) {
  const { project } = rest.catalog;
  const kept = useMemo(() => takeDraft(project, path), [project, path]);
  const { data, error } = usePoll<FileContent>(kept ? undefined : route("file", { path }));
  const target = useMemo(
    () => (line ? { line: Number(line), column: Number(column ?? 1) } : undefined),
    [line, column],
  );
  const opened = kept?.base ?? data;
  if (!opened) {
    return (
      <Blank fileList={rest.fileList}>
        {error && (
          <Empty icon="warning" title={`${path} cannot be opened`}>
            {error.message}
          </Empty>
        )}
      </Blank>
    );
  }
  const entry = rest.catalog.files.find((file) => file.path === path);
  return <FileEditor path={path} opened={opened} entry={entry} target={target} {...rest} />;
}

const NO_NODES: NodeDefinition[] = [];

export function EditorView({ params }: { params: Params }) {
  const { status, totals } = useServer();
  const listing = usePoll<{ project: string; files: FileEntry[] }>(route("files"), 2000);
  const nodes = usePoll<{ nodes: NodeDefinition[] }>(route("nodes"));
  const { refresh } = nodes;
  // Scripts declare nodes too.
  useEffect(refresh, [status.files_version, refresh]);
  const definitions = nodes.data?.nodes ?? NO_NODES;
  const find = useMemo(() => definitionFinder(definitions), [definitions]);
  const files = listing.data?.files;
  const project = listing.data?.project ?? "";
  const catalog = useMemo(
    () => files && { project, definitions, files, find },
    [project, definitions, files, find],
  );

  const path = params.file;
  const fileList = <FileList project={project} files={files ?? []} open={path} mayWrite={totals.may_write} />;
  return (
    <main className="workspace">
      {path && catalog && (nodes.data ?? nodes.error) ? (
        <OpenFile
          key={`${project} ${path}`}
          path={path}
          params={params}
          catalog={catalog}
          fileList={fileList}
          onSaved={listing.refresh}
        />
      ) : (
        <Blank fileList={fileList}>
          {(listing.error ?? !path) && (
            <Empty icon="editor" title={listing.error?.message ?? "Choose a file"}>
              A saved change goes live at once, and running agents keep their variables.
            </Empty>
          )}
        </Blank>
      )}
    </main>
  );
}
