// Joins two sets of changes to the fields of one JSON object.
import { lift } from "../json/edit";
import { type Container, type Syntax, member } from "../json/syntax";
import { toJson, toValue } from "../json/value";

export type Side = "mine" | "theirs";

/** Something that both sides changed, with what each made of it. `line` is in the text that both began from. */
export interface Clash {
  key: string;
  what: string;
  line: number;
  mine: string;
  theirs: string;
}

/** Reports a clash, and gives the side to keep. */
export type Settle = (clash: Clash) => Side;

/** An object in one version of a file. */
export interface Written {
  text: string;
  syntax: Container;
}

/** A field such as ["desc"] or ["args", "time"], and its text in my version. Without that it is removed. */
export interface FieldChange {
  path: string[];
  lifted?: string;
}

function canonical(syntax: Syntax | undefined): string | undefined {
  if (syntax?.kind !== "object") return syntax && toJson(toValue(syntax));
  const members = syntax.entries.map(({ key, value }) => `${JSON.stringify(key)}:${canonical(value)}`);
  return `{${members.sort().join()}}`;
}

/** The fields in which two objects differ, but for those in `skipped`. */
export function changedFields(a: Syntax | undefined, b: Syntax | undefined, skipped: string[]): string[] {
  const keys = [a, b].flatMap((each) => (each?.kind === "object" ? each.entries.map(({ key }) => key) : []));
  return [...new Set(keys)].filter(
    (key) => !skipped.includes(key) && canonical(member(a, key)) !== canonical(member(b, key)),
  );
}

/** What must be done to their object to bring in my changes. Arguments count as fields of their own. */
export function mergeFields(
  [base, mine, theirs]: [Written, Written, Written],
  skipped: string[],
  settle: (path: string[], mine: string, theirs: string) => Side,
): FieldChange[] {
  const at = ({ syntax }: Written, path: string[]): Syntax | undefined =>
    path.reduce<Syntax | undefined>(member, syntax);
  const lifted = (version: Written, path: string[]): string | undefined => {
    const value = at(version, path);
    return value && lift(version.text, value);
  };
  const mergeAt = (path: string[]): FieldChange[] => {
    const [old, own, other] = [base, mine, theirs].map((version) => at(version, path));
    if (canonical(own) === canonical(other)) return [];
    const change = { path, lifted: lifted(mine, path) };
    const areObjects = [old, own, other].every((each) => !each || each.kind === "object");
    const bothChanged = canonical(old) !== canonical(other);
    if (areObjects && path.length === 1 && (bothChanged || (own && other))) {
      return changedFields(old, own, []).flatMap((key) => mergeAt([...path, key]));
    }
    return !bothChanged || settle(path, change.lifted ?? "", lifted(theirs, path) ?? "") === "mine"
      ? [change]
      : [];
  };
  return changedFields(base.syntax, mine.syntax, skipped).flatMap((key) => mergeAt([key]));
}
