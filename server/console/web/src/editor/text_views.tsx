// A file that is not drawn as a tree: a table as a grid, and anything as text.
import { useMemo } from "react";
import type { FileKind } from "../api/types";
import { readSheet } from "./csv";
import { type GameNames, completeJson, completeLua } from "./game_names";
import { type Shown, SourceText } from "./source_text";
import { TableGrid } from "./table_grid";

interface Props extends Shown {
  kind: FileKind;
  path: string;
  text: string;
  game: GameNames;
  asGrid: boolean;
}

export function TextView({ kind, path, text, game, asGrid, onChange, ...shared }: Props) {
  const columns = useMemo(
    () =>
      game.tables
        .filter((table) => table.path.toLowerCase() === path.toLowerCase())
        .flatMap((table) => table.columns),
    [game, path],
  );
  const sheet = useMemo(
    () =>
      asGrid
        ? readSheet(
            text,
            columns.map(({ name }) => name),
          )
        : undefined,
    [asGrid, text, columns],
  );
  if (sheet) return <TableGrid sheet={sheet} columns={columns} onChange={onChange} {...shared} />;
  const complete =
    kind === "script" ? completeLua : kind === "tree" || kind === "scenario" ? completeJson : undefined;
  return (
    <SourceText
      text={text}
      language={kind === "script" ? "lua" : kind === "table" ? "plain" : "json"}
      complete={(before) => complete?.(game, before)}
      // Typing within a line is one step to undo.
      onChange={(typed) => onChange(typed, `text ${typed.split("\n").length}`)}
      {...shared}
    />
  );
}
