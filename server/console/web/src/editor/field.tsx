import { type ChangeEvent, type ReactNode, createContext, useContext, useId, useRef, useState } from "react";
import { useCompletion } from "./completion_list";
import type { Completer } from "./game_names";

/** The draft's generation: see there. */
export const Generation = createContext(0);

interface Props {
  label: string;
  value: string;
  /** Returns why the text cannot be taken, if it cannot. */
  onCommit: (typed: string) => string | undefined;
  kind?: string;
  help?: ReactNode;
  placeholder?: string;
  /** Whole values. */
  suggestions?: string[];
  /** Names within the value. */
  complete?: Completer;
  lines?: boolean;
  prose?: boolean;
  /** Commits when the field is left, not on each key. */
  lazy?: boolean;
}

/** Holds what was typed, since the file may spell it otherwise, or it may not be whole yet. */
export function Field({
  label,
  value,
  onCommit,
  kind,
  help,
  placeholder,
  suggestions,
  complete,
  lines,
  prose,
  lazy,
}: Props) {
  const id = useId();
  const generation = useContext(Generation);
  const [held, setHeld] = useState<{ typed: string; generation: number; error?: string }>();
  const own = held?.generation === generation ? held : undefined;
  const text = own?.typed ?? value;
  // Each key is applied to the file as it was before the first, so an emptied field keeps its place in it.
  const run = useRef<{ commit: Props["onCommit"]; generation: number }>();
  const type = (typed: string): void => {
    if (run.current?.generation !== generation) run.current = { commit: onCommit, generation };
    setHeld({ typed, generation, error: lazy ? undefined : run.current.commit(typed) });
  };
  const completion = useCompletion(id, complete, type);
  const finish = (): void => {
    completion.close();
    run.current = undefined;
    if (own?.error) return;
    const error = lazy && text !== value ? onCommit(text) : undefined;
    setHeld(error ? { typed: text, generation, error } : undefined);
  };
  const shared = {
    id,
    placeholder,
    value: text,
    spellCheck: false,
    autoComplete: "off",
    className: prose ? undefined : "code",
    "aria-invalid": own?.error !== undefined,
    "aria-describedby": `${id}-help`,
    "aria-activedescendant": completion.activeId,
    onBlur: finish,
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => {
      type(target.value);
      completion.open(target);
    },
  };
  return (
    <div className="field">
      <div>
        <label htmlFor={id}>{label}</label>
        <small>{kind}</small>
      </div>
      <div className="completing">
        {lines || value.includes("\n") ? (
          <textarea
            {...shared}
            onKeyDown={completion.takesKey}
            rows={Math.min(Math.max(text.split("\n").length, 2), 10)}
          />
        ) : (
          <input
            {...shared}
            list={suggestions && `${id}-list`}
            onKeyDown={(event) => !completion.takesKey(event) && event.key === "Enter" && finish()}
          />
        )}
        {completion.list}
      </div>
      {suggestions && (
        <datalist id={`${id}-list`}>
          {[...new Set(suggestions)].map((each) => (
            <option key={each} value={each} />
          ))}
        </datalist>
      )}
      <small id={`${id}-help`} className={own?.error && "error"}>
        {own?.error ?? help}
      </small>
    </div>
  );
}

/** Text in which backticks mark code, as node definitions have it. */
export function Doc({ text }: { text: string }) {
  return <>{text.split("`").map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>;
}
