// Works out what else must change with a file's name: the trees that call it, its scenarios, or the game file.
import { get, post, route } from "../api/client";
import type { Checked, FileContent, FileEdit, FileKind } from "../api/types";
import { splice } from "../json/edit";
import { type Syntax, JsonError, trySyntax } from "../json/syntax";
import { type Catalog, kindIn, scenarioBeside } from "./catalog";
import { fileOf, withoutExtension } from "./file_kinds";
import { tablePath } from "./game_names";

/** Gives the new value of a string that names the file. */
type Follow = (value: string) => string | undefined;

// In a scenario these hold the game's own data, where a "tree" is no name of ours.
const GAME_DATA = /^(vars|set|shared|entities|data|values|expect.*)$/;

/** Changes the strings that are the values of `key`, at any depth. */
export function withFollowed(text: string, key: string, follow: Follow): string {
  const found: [Syntax, string][] = [];
  const search = (syntax: Syntax): void => {
    if (syntax.kind !== "object" && syntax.kind !== "list") return;
    for (const { key: name, value } of syntax.entries) {
      const next = name === key && value.kind === "string" ? follow(value.value) : undefined;
      if (next !== undefined) found.push([value, JSON.stringify(next)]);
      else if (key !== "tree" || !GAME_DATA.test(name)) search(value);
    }
  };
  const top = trySyntax(text);
  if (!(top instanceof JsonError)) search(top);
  return found.reduceRight((changed, [span, json]) => splice(changed, span, json), text);
}

/** A call keeps its spelling: from the workspace or the trees folder, and with or without the extension. */
export function followTree(from: string, to: string, subtreePath = from): Follow {
  const workspace = from.endsWith(subtreePath) ? from.slice(0, -subtreePath.length) : undefined;
  const called =
    workspace === undefined
      ? subtreePath.slice(0, -from.length) + to
      : to.slice(to.startsWith(workspace) ? workspace.length : 0);
  const bare = (path: string): string => withoutExtension("tree", path);
  const spellings = new Map([
    [from, to],
    [bare(from), bare(to)],
    [subtreePath, called],
    [bare(subtreePath), bare(called)],
  ]);
  return (value) => spellings.get(value.replaceAll("\\", "/"));
}

function followTable(game: string, from: string, to: string): Follow {
  const folder = game.slice(0, game.lastIndexOf("/") + 1);
  const file = to.startsWith(folder) ? to.slice(folder.length) : folder.replace(/[^/]+/g, "..") + to;
  return (value) => (tablePath(game, value).toLowerCase() === from.toLowerCase() ? file : undefined);
}

function readFile(kind: FileKind, path: string, signal: AbortSignal): Promise<FileContent> {
  return get(route("file", { kind, path }), signal);
}

export function checkEdits(changes: FileEdit[], signal: AbortSignal): Promise<Checked> {
  return post(route("change", { check: true }), JSON.stringify({ changes }), signal);
}

/** The first edit is the renaming itself. */
export async function planRenaming(catalog: Catalog, own: FileEdit & { to: string }, signal: AbortSignal) {
  const { kind, path: from, to } = own;
  const edits: FileEdit[] = [own];
  const change = async (path: string, key: string, follow: Follow, movesTo?: string): Promise<void> => {
    const itsKind = kindIn(catalog, path);
    const { revision, text: old } = await readFile(itsKind, path, signal);
    const text = withFollowed(old, key, follow);
    if (text !== old || movesTo) edits.push({ kind: itsKind, path, revision, text, to: movesTo });
  };
  const pathsOf = (wanted: FileKind) =>
    catalog.others.filter((each) => each.kind === wanted).map(({ path }) => path);

  if (kind === "table") {
    for (const game of pathsOf("game")) await change(game, "file", followTable(game, from, to));
  } else if (kind === "tree") {
    // The callers are the files that the renaming alone would break.
    const broken = new Set((await checkEdits(edits, signal)).problems.map(fileOf));
    const follow = followTree(from, to, catalog.files.find(({ path }) => path === from)?.subtree_path);
    for (const { path } of catalog.files)
      if (path !== from && broken.has(path)) await change(path, "path", follow);
    const beside = scenarioBeside(catalog, from);
    for (const path of pathsOf("scenario")) {
      const movesTo = path === beside ? `${withoutExtension("tree", to)}.test.json` : undefined;
      await change(path, "tree", followTree(from, to), movesTo);
    }
  }
  return edits;
}
