import type { ReactNode } from "react";
import { Icon } from "../ui/icon";
import { Section } from "../ui/parts";
import { argText } from "./model";
import { type LiveNode, editorLink } from "./running_tree";

export function Facts({ rows }: { rows: [string, ReactNode][] }) {
  return (
    <dl className="facts">
      {rows.map(([name, value], at) => (
        <div key={at}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** All of a running node, which its card may have had to cut short. */
export function NodeFacts({ node, children }: { node: LiveNode; children: ReactNode }) {
  const edit = editorLink(node);
  const rows = Object.keys(node.args).map((name): [string, string] => [name, argText(node, name)]);
  if (node.input.some(Boolean)) rows.push(["input", node.input.join(", ")]);
  if (node.output.some(Boolean)) rows.push(["output", node.output.join(", ")]);
  return (
    <Section title="Node" aside={edit && <a href={edit}>Edit this node</a>}>
      <h3 className={`node-title kind-${node.kind}`}>
        <Icon name={node.kind} />
        <span>{node.name}</span>
        <small>
          #{node.id}
          {node.source.file !== null && ` · ${node.source.file}:${node.source.line}`}
        </small>
      </h3>
      {node.desc && <p className="muted">{node.desc}</p>}
      {rows.length > 0 && <Facts rows={rows} />}
      {children}
    </Section>
  );
}
