// The kinds of file in a project. A script's path starts from the scripts folder, and any other from the trees folder.
import type { FileKind, Problem } from "../api/types";
import { newTreeText } from "./changes";

interface About {
  title: string;
  group: string;
  /** The ends that its name may have. A new file gets the first. */
  extensions: [string, ...string[]];
  example: string;
  newText: (name: string) => string;
}

const lines = (...parts: string[]): string => `${parts.join("\n")}\n`;

export const KINDS: Record<FileKind, About> = {
  tree: {
    title: "Tree",
    group: "Trees",
    extensions: [".json", ".b3"],
    example: "monsters/bear",
    newText: newTreeText,
  },
  scenario: {
    title: "Scenario",
    group: "Scenarios",
    extensions: [".test.json"],
    example: "The name of the tree that it tests",
    newText: () =>
      lines(
        "{",
        '  "vars": {},',
        '  "steps": [',
        '    {"note": "It does nothing at first", "expect": []}',
        "  ]",
        "}",
      ),
  },
  script: {
    title: "Script",
    group: "Scripts",
    extensions: [".lua"],
    example: "howl",
    newText: (name) =>
      lines(
        `brainyard.task(${JSON.stringify(name.charAt(0).toUpperCase() + name.slice(1))}, function(bb, args)`,
        '  return "success"',
        "end)",
      ),
  },
  game: {
    title: "Game file",
    group: "Game",
    extensions: [".game.json"],
    example: "my",
    newText: () => lines("{", '  "rules": 1', "}"),
  },
  table: {
    title: "Table",
    group: "Tables",
    extensions: [".csv", ".tsv", ".txt"],
    example: "mobs",
    newText: () => lines("id,name"),
  },
};

export function extensionOf(kind: FileKind, path: string): string | undefined {
  return KINDS[kind].extensions.find((extension) => path.toLowerCase().endsWith(extension));
}

export function withoutExtension(kind: FileKind, path: string): string {
  return path.slice(0, path.length - (extensionOf(kind, path)?.length ?? 0));
}

export function kindByName(path: string): FileKind {
  const special = ["script", "scenario", "game", "table"] as const;
  return special.find((kind) => extensionOf(kind, path)) ?? "tree";
}

/** As versions' diffs name it. */
export function projectPath(kind: FileKind, path: string): string {
  return `${kind === "script" ? "scripts" : "trees"}/${path}`;
}

export function fileOf(problem: Problem): string | null {
  return problem.script ?? problem.file;
}

/** Why a file of this kind cannot have the path, if it cannot. */
export function pathFault(kind: FileKind, path: string, taken: string[]): string | undefined {
  if (path.split("/").some((part) => part === "" || part.startsWith(".") || part.includes("\\"))) {
    const folder = kind === "script" ? "scripts" : "trees";
    return `The name must lie inside the ${folder} folder, and no part of it may start with a dot.`;
  }
  const seeming = kindByName(path);
  if (seeming !== kind) return `That is the name of a ${KINDS[seeming].title.toLowerCase()}.`;
  return taken.includes(path) ? `There is a ${path} already.` : undefined;
}
