import { type ReactNode, useEffect, useMemo, useState } from "react";
import { route } from "../api/client";
import { usePoll } from "../api/polling";
import { useServer } from "../api/server";
import type { FileContent, FileEntry, NodeDefinition, OtherFile, Saved } from "../api/types";
import { type Params, go } from "../ui/address";
import { Empty } from "../ui/parts";
import { definitionFinder, kindIn } from "./catalog";
import { FileEditor, type FileEditorProps } from "./file_editor";
import { FileList } from "./file_list";
import { type GameNames, readGameNames } from "./game_names";
import { takeDraft } from "./kept_drafts";
import { type Message, MessageBar, savedMessage } from "./messages";
import { useScenarioRuns } from "./scenario_runs";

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

type OpenProps = Omit<FileEditorProps, "opened" | "target"> & { params: Params };

function OpenFile({ path, params: { line, column }, ...rest }: OpenProps) {
  const { project } = rest.catalog;
  const kept = useMemo(() => takeDraft(project, path), [project, path]);
  const { data, error } = usePoll<FileContent>(
    kept ? undefined : route("file", { kind: kindIn(rest.catalog, path), path }),
  );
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
  return <FileEditor path={path} opened={opened} target={target} {...rest} />;
}

const NO_NODES: NodeDefinition[] = [];

function useGameNames(file: OtherFile | undefined): GameNames {
  const { path, revision } = file ?? {};
  const { data, refresh } = usePoll<FileContent>(path && route("file", { kind: "game", path }));
  const outdated = data !== undefined && data.revision !== revision;
  useEffect(() => void (outdated && refresh()), [outdated, revision, refresh]);
  return useMemo(() => readGameNames(path ?? "", data?.text ?? "{}"), [path, data]);
}

export function EditorView({ params }: { params: Params }) {
  const { status, totals } = useServer();
  const listing = usePoll<{ project: string; files: FileEntry[]; others: OtherFile[] }>(route("files"), 2000);
  const path = params.file;
  // Setting files in different folders may define one name differently.
  const folder = path?.slice(0, path.lastIndexOf("/") + 1);
  const nodes = usePoll<{ nodes: NodeDefinition[] }>(route("nodes", { folder }));
  const { refresh } = nodes;
  // Scripts declare nodes too.
  useEffect(refresh, [status.files_version, refresh]);
  const definitions = nodes.data?.nodes ?? NO_NODES;
  const find = useMemo(() => definitionFinder(definitions), [definitions]);
  const listed = listing.data;
  const game = useGameNames(listed?.others.find(({ kind }) => kind === "game"));
  const catalog = useMemo(
    () => listed && { ...listed, definitions, find, game },
    [listed, definitions, find, game],
  );
  const runs = useScenarioRuns(catalog);

  // What a renaming or removal said, for the page that it leads to.
  const [said, setSaid] = useState<{ message: Message; path?: string }>();
  const greeting = said?.path === path ? said?.message : undefined;
  useEffect(() => setSaid((old) => (old?.path === path ? old : undefined)), [path]);
  const onChanged = (next: string | undefined, saved?: Saved): void => {
    setSaid(saved && { message: savedMessage(saved), path: next });
    listing.refresh();
    go("editor", { file: next });
  };
  const fileList = catalog && (
    <FileList catalog={catalog} open={path} mayWrite={totals.may_write} onChanged={onChanged} />
  );
  return (
    <main className="workspace">
      {path && catalog && (nodes.data ?? nodes.error) ? (
        <OpenFile
          key={`${catalog.project} ${path}`}
          path={path}
          params={params}
          catalog={catalog}
          runs={runs}
          greeting={greeting}
          fileList={fileList}
          onSaved={listing.refresh}
        />
      ) : (
        <Blank fileList={fileList}>
          {greeting && <MessageBar said={greeting} onClose={() => setSaid(undefined)} />}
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
