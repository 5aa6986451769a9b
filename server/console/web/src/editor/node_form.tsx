// The form for one node, made from its definition.
import { useId, useState } from "react";
import type { ArgDefinition } from "../api/types";
import { JsonError, member } from "../json/syntax";
import { brief } from "../json/value";
import { ancestors, argText } from "../tree/model";
import { link } from "../ui/address";
import { Check, Section } from "../ui/parts";
import { typedJson, typedText } from "./arguments";
import { type Catalog, calledFile, subtreePaths } from "./catalog";
import { type Change, renameState, setArg, setField, setFlag, setSlot, stateNameFault } from "./changes";
import type { FileNode, NestedDocument } from "./document";
import { Doc, Field } from "./field";
import { type Completer, completeExpression, completeJson } from "./game_names";

export interface FormProps {
  document: NestedDocument;
  catalog: Catalog;
  node: FileNode;
  /** Changes from one `field` in a row are undone together. */
  apply: (change: Change, field?: string) => undefined;
}

const KINDS: Partial<Record<string, string>> = {
  int: "whole number",
  float: "number",
  string: "text",
  expr: "expression",
  json: "JSON",
};

function variablesIn({ nodes }: NestedDocument, ...sides: ("input" | "output")[]): string[] {
  return [...nodes.values()].flatMap((each) => sides.flatMap((side) => each[side])).filter(Boolean);
}

function completerFor({ catalog, document }: FormProps, type: string): Completer | undefined {
  const complete = type.startsWith("json")
    ? completeJson
    : /^(expr|int|float)/.test(type) && completeExpression;
  return complete ? (before) => complete(catalog.game, before, variablesIn(document, "output")) : undefined;
}

function suggestionsFor({ catalog, node }: FormProps, arg: string): string[] | undefined {
  if (node.name === "Subtree" && arg === "path") return catalog.files.flatMap(subtreePaths);
  const namesState =
    (node.name === "Transition" && arg === "to") || (node.name === "StateMachine" && arg === "initial");
  const machine = namesState
    ? [node, ...ancestors(node)].find((each) => each.name === "StateMachine")
    : undefined;
  return machine?.children.filter((each) => each.name === "State").map((state) => argText(state, "state"));
}

function ArgField(props: FormProps & { arg: ArgDefinition }) {
  const { document, node, arg, apply } = props;
  const id = useId();
  const text = typedText(document.text, member(member(node.syntax, "args"), arg.name), arg.type);
  const set = (json: string | undefined, field?: string) =>
    apply(setArg(document, node, arg.name, json), field);
  const help = <Doc text={arg.doc} />;
  const fallback =
    arg.default === undefined
      ? undefined
      : typeof arg.default === "string"
        ? arg.default
        : brief(arg.default);

  if (arg.type === "bool") {
    const byDefault = arg.default === true;
    const on = text === "" ? byDefault : /^(true|yes|on|1)$/i.test(text);
    return (
      <div className="field">
        <Check
          label={arg.name}
          on={on}
          onToggle={() => set(on && !byDefault && !arg.required ? undefined : String(!on))}
        />
        <small>{help}</small>
      </div>
    );
  }
  if (arg.options && !arg.type.endsWith("[]")) {
    return (
      <div className="field">
        <label htmlFor={id}>{arg.name}</label>
        <select
          id={id}
          value={text}
          onChange={({ target }) => set(typedJson(target.value, arg.type)?.toString())}
        >
          <option value="">{fallback ? `${fallback}, by default` : "Not set"}</option>
          {[...new Set([...arg.options.map(String), text])].filter(Boolean).map((option) => (
            <option key={option}>{option}</option>
          ))}
        </select>
        <small>{help}</small>
      </div>
    );
  }

  const isList = arg.type.endsWith("[]");
  const needed = arg.required && arg.default === undefined && arg.or_input === undefined;
  const namesState = node.name === "State" && arg.name === "state";
  const commit = (typed: string): string | undefined => {
    if (namesState) {
      const fault = stateNameFault(node, typed);
      return fault ? `Not taken: ${fault}.` : apply(renameState(document, node, typed));
    }
    const json = typedJson(typed, arg.type);
    return json instanceof JsonError ? `Not taken: ${json.message}.` : set(json, `args.${arg.name}`);
  };
  return (
    <Field
      label={arg.name}
      kind={[KINDS[arg.type.replace("[]", "")], isList && "one a line", needed && "required"]
        .filter(Boolean)
        .join(", ")}
      value={text}
      help={help}
      placeholder={fallback}
      lines={isList || arg.type === "json"}
      suggestions={arg.suggestions ?? suggestionsFor(props, arg.name)}
      complete={completerFor(props, arg.type)}
      lazy={namesState}
      onCommit={commit}
    />
  );
}

function Arguments(props: FormProps) {
  const { catalog, node } = props;
  const definition = catalog.find(node.name);
  const declared = definition?.args ?? [];
  // An argument that is emptied keeps its field, so that another value can be typed.
  const [named, setNamed] = useState(Object.keys(node.args));
  const others = [...new Set([...named, ...Object.keys(node.args)])]
    .filter((name) => !declared.some((arg) => arg.name === name))
    .map((name) => ({
      name,
      type: "json",
      required: false,
      doc: "Not in the node's definition. Empty it to remove it.",
    }));
  const takesAny = !definition || definition.lua || definition.command;
  if (declared.length + others.length === 0 && !takesAny) return null;
  const add = (name: string): undefined => void (name && setNamed([...named, name]));
  return (
    <Section title="Arguments">
      {[...declared, ...others].map((arg) => (
        <ArgField key={arg.name} {...props} arg={arg} />
      ))}
      {takesAny && <Field label="Another argument" placeholder="Its name" value="" lazy onCommit={add} />}
    </Section>
  );
}

function Slots({ document, catalog, node, apply, side }: FormProps & { side: "input" | "output" }) {
  const definition = catalog.find(node.name);
  const declared = calledFile(catalog, node)?.[side] ?? definition?.[side] ?? [`${side}...`];
  const last = declared.at(-1) ?? "";
  const repeats = last.endsWith("...");
  const length = Math.max(declared.length, node[side].length + (repeats ? 1 : 0));
  if (length === 0) return null;
  const variables = [
    ...catalog.game.variables.map(({ name }) => name),
    ...variablesIn(document, "input", "output"),
  ];
  const label = (slot: number): string =>
    repeats && slot >= declared.length - 1
      ? `${last.slice(0, -3)} ${slot - declared.length + 2}`
      : (declared[slot]?.replace(/\?$/, "") ?? `${side} ${slot + 1}`);
  return (
    <Section title={side === "input" ? "Inputs" : "Outputs"}>
      {Array.from({ length }, (_, slot) => (
        <Field
          key={slot}
          label={label(slot)}
          placeholder="A variable"
          value={node[side][slot] ?? ""}
          suggestions={variables}
          onCommit={(typed) => apply(setSlot(document, node, side, slot, typed.trim()), `${side}.${slot}`)}
        />
      ))}
    </Section>
  );
}

const SHOWN_FIELDS = [
  "id",
  "uuid",
  "$id",
  "name",
  "desc",
  "args",
  "input",
  "output",
  "children",
  "path",
  "debug",
  "disabled",
];

export function NodeForm(props: FormProps) {
  const { document, catalog, node, apply } = props;
  const setText = (field: string, optional: boolean) => (typed: string) =>
    typed || optional
      ? apply(setField(document, node, field, typed ? JSON.stringify(typed) : undefined), field)
      : undefined;
  const flag = (name: "disabled" | "debug", label: string) => (
    <Check
      label={label}
      on={Boolean(node[name])}
      onToggle={() => apply(setFlag(document, node, name, !node[name]))}
    />
  );
  const called = calledFile(catalog, node);
  const unknown = node.syntax.entries.map((entry) => entry.key).filter((key) => !SHOWN_FIELDS.includes(key));
  return (
    <>
      {node.path ? (
        <Section title="Subtree">
          <Field
            label="path"
            value={node.path}
            suggestions={catalog.files.flatMap(subtreePaths)}
            lazy
            onCommit={setText("path", false)}
          />
        </Section>
      ) : (
        <>
          <Arguments key={node.name} {...props} />
          <Slots {...props} side="input" />
          <Slots {...props} side="output" />
        </>
      )}
      <Section
        title="About"
        aside={called && <a href={link("editor", { file: called.path })}>Open the subtree</a>}
      >
        <Field label="Description" value={node.desc} lines prose onCommit={setText("desc", true)} />
        {!node.path && (
          <Field
            label="Kind of node"
            value={node.name}
            suggestions={catalog.definitions.map((each) => each.name)}
            lazy
            onCommit={setText("name", false)}
          />
        )}
        {node.parent && flag("disabled", "Disabled: the tree runs without it")}
        {flag("debug", "Log each of its results")}
        {unknown.length > 0 && <small>Other fields are kept as they are: {unknown.join(", ")}.</small>}
      </Section>
    </>
  );
}
