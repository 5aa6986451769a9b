// The editor's right side: the selected node, or else the tree itself.
import type { KeyboardEvent } from "react";
import { focusTree } from "../tree/tree_view";
import { plural } from "../ui/format";
import { Icon, type IconName } from "../ui/icon";
import { IconButton, Notice, Section } from "../ui/parts";
import type { NodeActions } from "./actions";
import { setTreeField, setTreeNames, treeField, treeNames } from "./changes";
import type { FileNode } from "./document";
import { Doc, Field } from "./field";
import { type FormProps, NodeForm } from "./node_form";
import type { PlacedProblem } from "./problems";

const BUTTONS: [keyof NodeActions, IconName, string, string][] = [
  ["up", "up", "Move up", "Alt+↑"],
  ["down", "down", "Move down", "Alt+↓"],
  ["outward", "back", "Move out of its parent", "Alt+←"],
  ["inward", "forward", "Move into the node above", "Alt+→"],
  ["duplicate", "subtree", "Duplicate", "Ctrl+D"],
  ["unwrap", "earlier", "Put its only child in its place", "U"],
  ["disable", "aborted", "Disable or enable", "D"],
  ["remove", "remove", "Remove", "Delete"],
];

interface Props extends Omit<FormProps, "node"> {
  node: FileNode | undefined;
  actions: NodeActions;
  problems: PlacedProblem[];
  readOnly: boolean;
}

function TreeForm({ document, apply }: Props) {
  const set = (field: string, json: string | undefined) =>
    apply({ text: setTreeField(document, field, json) }, `tree.${field}`);
  const names = (field: "input" | "output", label: string, help: string) => (
    <Field
      label={label}
      kind="with commas between"
      help={help}
      value={treeNames(document, field).join(", ")}
      onCommit={(typed) => {
        const list = typed
          .split(/[,，]/)
          .map((name) => name.trim())
          .filter(Boolean);
        return apply({ text: setTreeNames(document, field, list) }, `tree.${field}`);
      }}
    />
  );
  return (
    <Section title="Tree" aside={<small>{plural(document.nodes.size, "node")}</small>}>
      <Field
        label="Description"
        value={treeField(document, "desc")}
        lines
        prose
        onCommit={(typed) => set("desc", typed ? JSON.stringify(typed) : undefined)}
      />
      {names("input", "Parameters", "What a Subtree node passes in, if this tree is a fragment.")}
      {names("output", "Results", "What it gets back.")}
      <p className="muted">
        Select a node to change it. Drag nodes to move them, or from the palette to add them. <kbd>?</kbd>{" "}
        lists the keys.
      </p>
    </Section>
  );
}

export function focusForm(): void {
  document.querySelector<HTMLElement>(".inspector :is(input, textarea, select)")?.focus();
}

export function Inspector(props: Props) {
  const { catalog, node, actions, apply, problems, readOnly } = props;
  const leave = (event: KeyboardEvent): void => {
    if (event.key === "Escape" && !event.nativeEvent.isComposing) focusTree();
  };
  const run = (name: keyof NodeActions): void => {
    const change = actions[name]?.();
    if (change) apply(change);
  };
  return (
    <aside className="side right inspector" aria-label="Details" onKeyDown={leave}>
      <fieldset disabled={readOnly}>
        {node ? (
          <>
            <div className="section">
              <h3 className={`node-title kind-${node.kind}`}>
                <Icon name={node.kind} />
                <span>{node.name}</span>
                <small>{node.id && `#${node.id}`}</small>
              </h3>
              <p className="muted">
                <Doc
                  text={
                    node.path ? "Another tree stands in this place." : (catalog.find(node.name)?.doc ?? "")
                  }
                />
              </p>
              <div className="node-buttons" role="toolbar" aria-label="Node">
                {BUTTONS.map(([name, icon, label, keys]) => (
                  <IconButton
                    key={name}
                    icon={icon}
                    label={label}
                    keys={keys}
                    disabled={!actions[name]}
                    onClick={() => run(name)}
                  />
                ))}
              </div>
              {problems
                .filter((problem) => problem.key === node.key)
                .map((problem, at) => (
                  <Notice key={at} tone={problem.severity === "note" ? "info" : problem.severity}>
                    <span>
                      <Doc text={problem.message} />
                    </span>
                  </Notice>
                ))}
            </div>
            <NodeForm key={`${node.key} ${node.id}`} {...props} node={node} />
          </>
        ) : (
          <TreeForm {...props} />
        )}
      </fieldset>
    </aside>
  );
}
