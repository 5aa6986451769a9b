// The nodes and fragments that can be added, and where each may go.
import type { FileEntry, FileKind, NodeDefinition, OtherFile } from "../api/types";
import type { ValueMap } from "../json/value";
import { type NodeKind, kindOf } from "../tree/model";
import type { Place, Template } from "./changes";
import { type FileNode, indexIn } from "./document";
import { kindByName, withoutExtension } from "./file_kinds";
import type { GameNames } from "./game_names";

export interface PaletteItem {
  label: string;
  group: string;
  kind: NodeKind;
  doc: string;
  template: Template;
  wraps: boolean;
}

export interface Catalog {
  /** Tells this project from another that was served at the same address. */
  project: string;
  definitions: NodeDefinition[];
  /** The trees. */
  files: FileEntry[];
  others: OtherFile[];
  game: GameNames;
  find: (name: string) => NodeDefinition | undefined;
}

export function listedFile({ files, others }: Catalog, path: string): FileEntry | OtherFile | undefined {
  return files.find((file) => file.path === path) ?? others.find((file) => file.path === path);
}

export function kindIn({ files }: Catalog, path: string): FileKind {
  const kind = kindByName(path);
  // A tree may have a game file's name.
  return kind === "game" && files.some((file) => file.path === path) ? "tree" : kind;
}

export function scenarioBeside({ others }: Catalog, treePath: string): string | undefined {
  const name = withoutExtension("tree", treePath);
  return others.find(({ kind, path }) => kind === "scenario" && withoutExtension(kind, path) === name)?.path;
}

export function definitionFinder(definitions: NodeDefinition[]): Catalog["find"] {
  const byName = new Map<string, NodeDefinition>();
  for (const each of definitions) each.aliases.forEach((alias) => byName.set(alias, each));
  for (const each of definitions) byName.set(each.name, each);
  return (name) => byName.get(name);
}

/** What a `path` calls each tree of a file. */
export function subtreePaths(file: FileEntry): string[] {
  return file.dialect === "classic" ? file.trees : [file.subtree_path ?? file.path];
}

export function calledFile({ files }: Catalog, node: FileNode): FileEntry | undefined {
  const path = node.path || (node.name === "Subtree" && node.args.path);
  if (typeof path !== "string") return undefined;
  const bare = (text: string): string => text.replaceAll("\\", "/").replace(/\.(json|b3)$/, "");
  return files.find((file) => subtreePaths(file).some((each) => bare(each) === bare(path)));
}

const GROUPS: Record<NodeKind, string> = {
  composite: "Composites",
  decorator: "Decorators",
  condition: "Conditions",
  action: "Actions",
  state: "State machines",
  subtree: "Actions",
  unknown: "Actions",
};
const OWN = "Your nodes";
const FRAGMENTS = "Fragments";
export const GROUP_ORDER = [...new Set([OWN, ...Object.values(GROUPS), FRAGMENTS])];

function templateOf({ name }: NodeDefinition): Template {
  if (name !== "StateMachine") return { fields: { name } };
  const first = { fields: { name: "State", args: { state: "idle" } } };
  return { fields: { name, args: { initial: "idle" } }, children: [first] };
}

export function paletteItems({ definitions, files }: Catalog, editedPath: string): PaletteItem[] {
  const nodes = definitions.map((definition): PaletteItem => {
    const kind = kindOf(definition);
    const group = definition.lua || definition.command ? OWN : GROUPS[kind];
    const wraps = definition.max_children !== 0;
    return {
      label: definition.name,
      group,
      kind,
      doc: definition.doc,
      template: templateOf(definition),
      wraps,
    };
  });
  const fragments = files
    .filter((file) => file.path !== editedPath && file.dialect !== null)
    .flatMap((file) =>
      subtreePaths(file).map((path): PaletteItem => {
        const fields: ValueMap = { name: "Subtree", args: { path } };
        if (file.input.length > 0) fields.input = file.input;
        if (file.output.length > 0) fields.output = file.output;
        const label = path.replace(/\.(json|b3)$/, "");
        return {
          label,
          group: FRAGMENTS,
          kind: "subtree",
          doc: file.desc,
          template: { fields },
          wraps: file.branches > 0,
        };
      }),
    );
  return [...nodes, ...fragments];
}

/** For servers that run with `--unknown-leaves command`. */
export function undefinedLeaf(name: string): PaletteItem {
  const doc = "A leaf that nothing defines.";
  return { label: name, group: "", kind: "unknown", doc, template: { fields: { name } }, wraps: false };
}

/** Whether a node takes one more child. One of its own that moves is not one more. */
export function hasRoom(catalog: Catalog, node: FileNode, moving?: FileNode): boolean {
  if (moving?.parent === node) return true;
  // A disabled child of a call keeps its place among the fragment's branches.
  if (node.name === "Subtree" && !node.path)
    return node.children.length < (calledFile(catalog, node)?.branches ?? 0);
  const most = catalog.find(node.name)?.max_children;
  if (node.path || most === undefined) return !node.path && node.children.length > 0;
  return most === null || node.children.filter((child) => !child.disabled).length < most;
}

/** Last inside the node if that is wanted and it has room; else after it, or after the nearest above that fits. */
export function placeNear(catalog: Catalog, node: FileNode, inside: boolean): Place | undefined {
  if (inside && hasRoom(catalog, node)) return { parent: node, index: node.children.length };
  if (!node.parent) return hasRoom(catalog, node) ? { parent: node, index: node.children.length } : undefined;
  if (hasRoom(catalog, node.parent)) return { parent: node.parent, index: indexIn(node) + 1 };
  return placeNear(catalog, node.parent, false);
}
