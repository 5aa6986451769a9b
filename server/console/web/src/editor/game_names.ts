// The names that the game file declares, and which of them fit where the caret is.
import { type Syntax, JsonError, member, trySyntax } from "../json/syntax";
import { textOf } from "./document";

export interface Name {
  name: string;
  /** Its type, or what it is. */
  detail: string;
  /** The strings that it may hold, if it is a choice. */
  choices?: string[];
}

export interface Table extends Name {
  /** From the trees folder. */
  path: string;
  columns: Name[];
}

export interface GameNames {
  /** The agents' and the world's. */
  variables: Name[];
  facts: Name[];
  events: Name[];
  commands: Name[];
  /** Of commands and events. */
  fields: Name[];
  tables: Table[];
}

export interface Completion {
  /** What has been typed of the name, just before the caret. */
  word: string;
  names: Name[];
}

export type Completer = (beforeCaret: string) => Completion | undefined;

function entries(syntax: Syntax | undefined) {
  return syntax?.kind === "object" ? syntax.entries : [];
}

function typedNames(section: Syntax | undefined, prefix = ""): Name[] {
  return entries(section).map(({ key, value }) => {
    if (value.kind !== "list") return { name: key, detail: prefix + textOf(value) };
    const choices = value.entries.map((entry) => textOf(entry.value)).filter(Boolean);
    return { name: key, detail: `${prefix}choice`, choices };
  });
}

/** A table's `file`, which starts from the game file's folder, as a path from the trees folder. */
export function tablePath(gamePath: string, file: string): string {
  const parts = gamePath.split("/").slice(0, -1);
  for (const part of file.split(/[/\\]/)) {
    if (part === "..") parts.pop();
    else if (part !== "." && part !== "") parts.push(part);
  }
  return parts.join("/");
}

/** A text that does not parse has no names. */
export function readGameNames(path: string, text: string): GameNames {
  const parsed = trySyntax(text);
  const section = (name: string) => (parsed instanceof JsonError ? undefined : member(parsed, name));
  const [events, commands] = [entries(section("events")), entries(section("commands"))];
  return {
    variables: [...typedNames(section("vars")), ...typedNames(section("shared"), "shared ")],
    facts: typedNames(section("entities")),
    events: events.map(({ key }) => ({ name: key, detail: "event" })),
    commands: commands.map(({ key }) => ({ name: key, detail: "command" })),
    fields: [
      ...commands.flatMap(({ value }) => typedNames(member(value, "args"))),
      ...events.flatMap(({ value }) => typedNames(value)),
    ],
    tables: entries(section("tables")).map(({ key, value }) => ({
      name: key,
      detail: "table",
      path: tablePath(path, textOf(member(value, "file"))),
      columns: typedNames(member(value, "columns")),
    })),
  };
}

const MOST_OFFERED = 50;
// Enough for any one call or expression, so that a long line costs no more.
const LOOKED_BACK = 300;

/** Those that start with the word come first. Nothing is offered for a name that is already whole. */
function offer(word: string, names: Name[]): Completion | undefined {
  if (names.some(({ name }) => name === word)) return undefined;
  const place = ({ name }: Name): number => name.toLowerCase().indexOf(word.toLowerCase());
  const once = [...new Map(names.map((each) => [each.name, each])).values()];
  const fitting = [...once.filter((each) => place(each) === 0), ...once.filter((each) => place(each) > 0)];
  return fitting.length > 0 ? { word, names: fitting.slice(0, MOST_OFFERED) } : undefined;
}

/** `others` are the variables that the tree itself names. */
export function completeExpression(game: GameNames, before: string, others: string[] = []) {
  const text = before.slice(-LOOKED_BACK);
  const [, owner, field = ""] = /([\p{L}\w]+)(?:\([^()]*\)|\[[^[\]]*\])\.([\p{L}\w]*)$/u.exec(text) ?? [];
  if (owner === "entity") return offer(field, game.facts);
  if (owner) return offer(field, game.tables.find(({ name }) => name === owner)?.columns ?? []);
  const word = /(?<![\p{L}\w.'])[\p{L}_][\p{L}\w.]*$/u.exec(text)?.[0];
  if (word?.startsWith("event.")) return offer(word.slice("event.".length), game.events);
  if (!word || /^(and|or|not|nil|null|true|false)$/.test(word)) return undefined;
  const own = others.map((name) => ({ name, detail: "" }));
  return offer(word, [...own, ...game.variables, ...game.tables]);
}

const LUA_PLACES: [RegExp, (game: GameNames) => Name[]][] = [
  [/(:(get|set|setLocal)|\.watch)\s*\(?\s*$/, (game) => game.variables],
  [/:(emit|request)\s*\(?\s*$/, (game) => game.commands],
  [/(:events\s*\(?|:send\s*\(.*,)\s*$/, (game) => game.events],
  [/:row\s*\(\s*$/, (game) => game.tables],
  [/:entity\s*\(.*,\s*$/, (game) => game.facts],
];

/** Within the string that names a key, command, event, table or fact in a call. */
export function completeLua(game: GameNames, before: string) {
  const [, head = "", word = ""] = /^(.*)["']([^"']*)$/.exec(before.slice(-LOOKED_BACK)) ?? [];
  const [, names] = LUA_PLACES.find(([place]) => place.test(head)) ?? [];
  return names && offer(word, names(game));
}

/** Within a string of a tree, a scenario or a node's JSON argument, which may be any name or an expression. */
export function completeJson(game: GameNames, before: string, others: string[] = []) {
  const parts = before
    .slice(before.lastIndexOf("\n") + 1)
    .replaceAll('\\"', "")
    .split('"');
  const string = parts.length % 2 === 0 ? parts.at(-1) : undefined;
  if (!string) return undefined;
  if (!/^[\p{L}\w]+$/u.test(string)) return completeExpression(game, string, others);
  const { variables, facts, events, commands, fields, tables } = game;
  const choices = [...variables, ...fields].flatMap(({ name, choices = [] }) =>
    choices.map((choice) => ({ name: choice, detail: name })),
  );
  const own = others.map((name) => ({ name, detail: "" }));
  return offer(string, [
    ...own,
    ...commands,
    ...events,
    ...fields,
    ...facts,
    ...variables,
    ...tables,
    ...choices,
  ]);
}
