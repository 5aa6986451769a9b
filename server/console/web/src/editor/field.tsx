import { type ChangeEvent, type ReactNode, createContext, useContext, useId, useState } from "react";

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
  suggestions?: string[];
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
  lines,
  prose,
  lazy,
}: Props) {
  const id = useId();
  const generation = useContext(Generation);
  const [held, setHeld] = useState<{ typed: string; generation: number; error?: string }>();
  const own = held?.generation === generation ? held : undefined;
  const text = own?.typed ?? value;
  const finish = (): void => {
    if (own?.error) return;
    if (lazy && text !== value) onCommit(text);
    setHeld(undefined);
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
    onBlur: finish,
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
      setHeld({ typed: target.value, generation, error: lazy ? undefined : onCommit(target.value) }),
  };
  return (
    <div className="field">
      <div>
        <label htmlFor={id}>{label}</label>
        <small>{kind}</small>
      </div>
      {lines || value.includes("\n") ? (
        <textarea {...shared} rows={Math.min(Math.max(text.split("\n").length, 2), 10)} />
      ) : (
        <input
          {...shared}
          list={suggestions && `${id}-list`}
          onKeyDown={(event) => event.key === "Enter" && finish()}
        />
      )}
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
