// Offers names under a form's field, for the word at its caret.
import { type KeyboardEvent, type ReactNode, useState } from "react";
import type { Completer, Completion } from "./game_names";

type Input = HTMLInputElement | HTMLTextAreaElement;

interface Completing {
  /** Call after each change to the input. */
  open: (input: Input) => void;
  close: () => void;
  /** True if the list has used the key. */
  takesKey: (event: KeyboardEvent) => boolean;
  /** For the input's aria-activedescendant. */
  activeId: string | undefined;
  list: ReactNode;
}

export function useCompletion(
  id: string,
  complete: Completer | undefined,
  onType: (text: string) => void,
): Completing {
  const [shown, setShown] = useState<Completion & { input: Input; active: number }>();
  const close = (): void => setShown(undefined);
  const accept = (at: number): void => {
    if (!shown) return;
    const { input, word, names } = shown;
    const caret = input.selectionStart ?? 0;
    input.setRangeText(names[at]?.name ?? word, caret - word.length, caret, "end");
    onType(input.value);
    close();
  };
  return {
    close,
    open(input) {
      const found = complete?.(input.value.slice(0, input.selectionStart ?? 0));
      setShown(found && { ...found, input, active: 0 });
    },
    takesKey(event) {
      if (!shown || event.nativeEvent.isComposing) return false;
      const { active, names } = shown;
      const step = { ArrowDown: 1, ArrowUp: names.length - 1 }[event.key];
      if (step !== undefined) setShown({ ...shown, active: (active + step) % names.length });
      else if (event.key === "Enter") accept(active);
      else close();
      if (step === undefined && event.key !== "Enter" && event.key !== "Escape") return false;
      event.preventDefault();
      event.stopPropagation();
      return true;
    },
    activeId: shown && `${id}-name-${shown.active}`,
    list: shown && (
      <ul
        className="completions"
        role="listbox"
        aria-label="Names"
        onMouseDown={(event) => event.preventDefault()}
      >
        {shown.names.map(({ name, detail }, at) => (
          <li
            key={name}
            id={`${id}-name-${at}`}
            role="option"
            aria-selected={at === shown.active}
            ref={at === shown.active ? (item) => item?.scrollIntoView({ block: "nearest" }) : undefined}
            onClick={() => accept(at)}
          >
            {name} <small>{detail}</small>
          </li>
        ))}
      </ul>
    ),
  };
}
