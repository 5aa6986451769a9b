// Between what a designer types in a form and the JSON of an argument.
import { lift } from "../json/edit";
import { JsonError, type Syntax, trySyntax } from "../json/syntax";
import { textOf } from "./document";

function isNumber(typed: string): boolean {
  const syntax = trySyntax(typed);
  return !(syntax instanceof JsonError) && syntax.kind === "number" && syntax.text === typed;
}

/** Numbers keep their spelling. */
export function typedText(text: string, value: Syntax | undefined, type: string): string {
  if (!value || (value.kind === "word" && value.text === "null")) return "";
  if (type.startsWith("json")) return lift(text, value);
  const one = (item: Syntax): string => (item.kind === "string" ? textOf(item) : lift(text, item));
  return type.endsWith("[]") && value.kind === "list"
    ? value.entries.map((entry) => one(entry.value)).join("\n")
    : one(value);
}

/** Nothing for an empty field. Text in the place of a number is an expression. */
export function typedJson(typed: string, type: string): string | JsonError | undefined {
  if (typed.trim() === "") return undefined;
  if (type.startsWith("json")) {
    const syntax = trySyntax(typed);
    return syntax instanceof JsonError ? syntax : typed.slice(syntax.start, syntax.end);
  }
  const literal = (item: string): boolean =>
    /^(int|float)/.test(type) ? isNumber(item) : type.startsWith("bool") && /^(true|false)$/.test(item);
  const one = (item: string): string => (literal(item.trim()) ? item.trim() : JSON.stringify(item));
  if (!type.endsWith("[]")) return one(typed);
  const items = typed.split("\n").filter((line) => line.trim());
  return `[${items.map(one).join(", ")}]`;
}
