// Parses JSON as tree files have it (a BOM, comments, trailing commas), and keeps where each part lies.

export interface Span {
  start: number;
  end: number;
}

/** A member of an object, from its key on, or an item of a list. */
export interface Entry extends Span {
  key: string;
  value: Syntax;
  comma?: number;
}

export interface Container extends Span {
  kind: "object" | "list";
  entries: Entry[];
}

export type Syntax =
  Container | (Span & { kind: "string"; value: string }) | (Span & { kind: "number" | "word"; text: string });

export class JsonError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

// The server's deepest tree has 1,000 levels of an object and a list each, and then its arguments.
const MAX_DEPTH = 2200;
const BLANK = /(?:[ \t\r\n]+|\/\/[^\n]*|\/\*[^]*?\*\/)*/y;
const STRING = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"/y;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const WORD = /true|false|null/y;

export function parseSyntax(text: string): Syntax {
  let at = text.startsWith("\ufeff") ? 1 : 0;

  function take(pattern: RegExp): string | undefined {
    pattern.lastIndex = at;
    const found = pattern.exec(text)?.[0];
    at += found?.length ?? 0;
    return found;
  }

  function expected(what: string): never {
    throw new JsonError(`expected ${what}${at < text.length ? "" : ", but the text ends"}`, at);
  }

  function string(what: string): string {
    const start = at;
    const literal = take(STRING) ?? expected(text[at] === '"' ? "this text to have a closing quote" : what);
    try {
      return JSON.parse(literal) as string;
    } catch {
      throw new JsonError("this text holds a bad escape or a control character", start);
    }
  }

  function container(kind: Container["kind"], close: string, depth: number): Container {
    if (depth > MAX_DEPTH) throw new JsonError("nested too deeply", at);
    const start = at++;
    const entries: Entry[] = [];
    for (take(BLANK); text[at] !== close; take(BLANK)) {
      if (entries.length > 0 && entries.at(-1)?.comma === undefined) expected(`"," or "${close}"`);
      const entryStart = at;
      let key = "";
      if (kind === "object") {
        key = string("a name in quotes");
        take(BLANK);
        if (text[at] !== ":") expected('":"');
        at++;
      }
      const inner = value(depth + 1);
      take(BLANK);
      const comma = text[at] === "," ? at++ : undefined;
      entries.push({ key, value: inner, start: entryStart, end: inner.end, comma });
    }
    return { kind, entries, start, end: ++at };
  }

  function value(depth: number): Syntax {
    take(BLANK);
    const start = at;
    if (text[at] === "{") return container("object", "}", depth);
    if (text[at] === "[") return container("list", "]", depth);
    const number = take(NUMBER);
    if (number !== undefined) return { kind: "number", text: number, start, end: at };
    const word = take(WORD);
    if (word !== undefined) return { kind: "word", text: word, start, end: at };
    return { kind: "string", value: string("a value"), start, end: at };
  }

  const top = value(0);
  take(BLANK);
  if (at < text.length) expected("the end of the text");
  return top;
}

export function trySyntax(text: string): Syntax | JsonError {
  try {
    return parseSyntax(text);
  } catch (error) {
    if (error instanceof JsonError) return error;
    throw error;
  }
}

/** Of repeated keys the last counts. */
export function memberIndex(object: Container, key: string): number {
  return object.entries.map((entry) => entry.key).lastIndexOf(key);
}

export function member(object: Syntax | undefined, key: string): Syntax | undefined {
  return object?.kind === "object" ? object.entries[memberIndex(object, key)]?.value : undefined;
}

/** Lines and columns count from 1, and columns count characters, as in the server's problems. */
export interface Position {
  line: number;
  column: number;
}

export function positionAt(text: string, offset: number): Position {
  const lines = text.slice(text.startsWith("\ufeff") ? 1 : 0, offset).split("\n");
  return { line: lines.length, column: [...(lines.at(-1) ?? "")].length + 1 };
}

export function offsetAt(text: string, { line, column }: Position): number {
  let offset = text.startsWith("\ufeff") ? 1 : 0;
  for (let passed = 1; passed < line; passed++) {
    const next = text.indexOf("\n", offset);
    if (next < 0) return text.length;
    offset = next + 1;
  }
  for (let passed = 1; passed < column && offset < text.length; passed++) {
    offset += (text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1;
  }
  return offset;
}
