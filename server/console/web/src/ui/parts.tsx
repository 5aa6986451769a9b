// The small parts that every view is made of.
import {
  type ButtonHTMLAttributes,
  type InputHTMLAttributes,
  type ReactNode,
  useLayoutEffect,
  useRef,
} from "react";
import type { Status } from "../tree/model";
import { count } from "./format";
import { Icon, type IconName } from "./icon";

type ButtonProps = ButtonHTMLAttributes<HTMLButtonElement>;

export function IconButton({
  icon,
  label,
  keys,
  ...rest
}: { icon: IconName; label: string; keys?: string } & ButtonProps) {
  return (
    <button
      type="button"
      className="plain"
      aria-label={label}
      title={keys ? `${label} (${keys})` : label}
      {...rest}
    >
      <Icon name={icon} />
    </button>
  );
}

export function Mark({ status }: { status: Status }) {
  return (
    <span className={`mark ${status}`} role="img" aria-label={status} title={status}>
      <Icon name={status} />
    </span>
  );
}

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section className="section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Notice({
  tone,
  children,
}: {
  tone: "info" | "good" | "warning" | "error";
  children: ReactNode;
}) {
  return (
    <div className={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
      {tone !== "info" && <Icon name={tone === "good" ? "success" : "warning"} />}
      {children}
    </div>
  );
}

interface ChoiceProps<Option extends string> {
  label: string;
  options: Record<Option, string>;
  value: Option;
  onChange: (value: Option) => void;
}

export function Choice<Option extends string>({ label, options, value, onChange }: ChoiceProps<Option>) {
  return (
    <div className="choice" role="group" aria-label={label}>
      {(Object.keys(options) as Option[]).map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {options[option]}
        </button>
      ))}
    </div>
  );
}

export function Tile({
  label,
  value,
  note,
  bad,
}: {
  label: string;
  value: string;
  note?: string;
  bad?: boolean;
}) {
  return (
    <div className={bad ? "tile bad" : "tile"} role="group" aria-label={label}>
      <span>{label}</span>
      <strong>{value}</strong>
      {note && <small>{note}</small>}
    </div>
  );
}

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** The element marked `data-first` gets the focus. */
export function Dialog({ title, wide, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>("[data-first]")?.focus();
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} className={wide ? "wide" : undefined} aria-label={title} onCancel={onClose}>
      <header>
        <h2>{title}</h2>
        <IconButton icon="failure" label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}

type InputProps = Omit<InputHTMLAttributes<HTMLInputElement>, "onChange">;

export function TextBox({
  label,
  onType,
  ...rest
}: { label: string; onType: (text: string) => void } & InputProps) {
  return <input aria-label={label} onChange={({ target }) => onType(target.value)} {...rest} />;
}

export function Check({ label, on, onToggle }: { label: string; on: boolean; onToggle: () => void }) {
  return (
    <label className="check">
      <input type="checkbox" checked={on} onChange={onToggle} />
      {label}
    </label>
  );
}

/** Ends a list that was cut short. */
export function More({ left }: { left: number }) {
  return left > 0 && <small>and {count(left)} more</small>;
}
