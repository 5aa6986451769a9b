// JSON values whose integers keep every digit, since ids take 64 bits.
import { parseSyntax, type Syntax } from "./syntax";

export type Value = null | boolean | number | bigint | string | Value[] | ValueMap;
export interface ValueMap {
  [key: string]: Value;
}

export function isMap(value: Value | undefined): value is ValueMap {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function toValue(syntax: Syntax): Value {
  switch (syntax.kind) {
    case "object":
      return Object.fromEntries(syntax.entries.map((entry) => [entry.key, toValue(entry.value)]));
    case "list":
      return syntax.entries.map((entry) => toValue(entry.value));
    case "string":
      return syntax.value;
    case "word":
      return syntax.text === "null" ? null : syntax.text === "true";
    case "number": {
      const number = Number(syntax.text);
      return Number.isSafeInteger(number) || !/^-?\d+$/.test(syntax.text) ? number : BigInt(syntax.text);
    }
  }
}

export function parseValue(text: string): Value {
  const mayLoseDigits = /[[:,\s]-?\d{16}/.test(text);
  return mayLoseDigits ? toValue(parseSyntax(text)) : (JSON.parse(text) as Value);
}

function write(value: Value, number: (value: number) => string, key: (name: string) => string): string {
  if (typeof value === "number") return number(value);
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return `[${value.map((item) => write(item, number, key)).join(", ")}]`;
  if (!isMap(value)) return JSON.stringify(value);
  const members = Object.entries(value).map(([name, item]) => `${key(name)}: ${write(item, number, key)}`);
  return `{${members.join(", ")}}`;
}

export function toJson(value: Value): string {
  return write(value, JSON.stringify, JSON.stringify);
}

function rounded(number: number): string {
  if (Number.isInteger(number)) return String(number);
  const near = Number(Math.abs(number) < 1 ? number.toPrecision(3) : number.toFixed(3));
  return near === number ? String(near) : `≈${near}`;
}

/** For reading: long fractions are rounded and marked as such, and keys lose their quotes. */
export function brief(value: Value | undefined): string {
  return value === undefined || value === null ? "unset" : write(value, rounded, String);
}
