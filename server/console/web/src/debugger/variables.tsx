// An agent's own variables, those of its running scopes, and what it read from outside itself.
import { type ReactNode, useState } from "react";
import type { Frame, OutsideRead } from "../api/types";
import { type Value, type ValueMap, brief, toJson } from "../json/value";
import { argText, title } from "../tree/model";
import type { LiveTree } from "../tree/running_tree";
import { count } from "../ui/format";
import { classes } from "../ui/hooks";
import { More, Section, TextBox } from "../ui/parts";

const LISTED_VARIABLES = 200;

function own(map: ValueMap, name: string): Value | undefined {
  return Object.hasOwn(map, name) ? map[name] : undefined;
}

interface VariableProps {
  name: string;
  value: Value | undefined;
  /** Given only if it has changed. */
  was?: Value;
  children?: ReactNode;
}

function Variable({ name, value, was, children }: VariableProps) {
  return (
    <div className={classes(was !== undefined && "changed")} title={toJson(value ?? null).slice(0, 2000)}>
      <dt>{name}</dt>
      <dd>
        <span>{brief(value)}</span>
        {was !== undefined && <del className="clip">{brief(was)}</del>}
        {children}
      </dd>
    </div>
  );
}

export function Blackboard({ frame }: { frame: Frame }) {
  const [filter, setFilter] = useState("");
  const all = [...new Set([...Object.keys(frame.vars), ...frame.changed])].sort();
  const names = all.filter((name) => name.toLowerCase().includes(filter.toLowerCase()));
  const search = (all.length > 12 || filter) && (
    <TextBox label="Filter variables" placeholder="Filter" value={filter} onType={setFilter} />
  );
  return (
    <Section title="Blackboard" aside={search}>
      {all.length === 0 && <small>No variable is set.</small>}
      <dl className="facts variables">
        {names.slice(0, LISTED_VARIABLES).map((name) => (
          <Variable key={name} name={name} value={own(frame.vars, name)} was={own(frame.was, name)} />
        ))}
      </dl>
      <More left={names.length - LISTED_VARIABLES} />
      {frame.group && <small>In the group {frame.group}</small>}
    </Section>
  );
}

export function ScopedVariables({ tree, frame }: { tree: LiveTree; frame: Frame }) {
  return (
    <>
      {frame.scopes.map(({ node: index, vars }) => {
        const node = tree.nodes[index];
        return (
          node && (
            <Section
              key={index}
              title={`In ${title(node)} #${node.id}`}
              aside={<small className="clip">{argText(node, "path")}</small>}
            >
              <dl className="facts variables">
                {Object.entries(vars).map(([name, value]) => (
                  <Variable key={name} name={name} value={value} />
                ))}
              </dl>
            </Section>
          )
        );
      })}
    </>
  );
}

/** This tick's reads, and then those of the earlier results that still hold. */
export function OutsideValues({ frame }: { frame: Frame }) {
  const reads = new Map<string, OutsideRead & { tick?: number }>(
    frame.outside.map((read) => [read.name, read]),
  );
  for (const { tick, values, from } of [...frame.earlier].sort((a, b) => (b.tick ?? 0) - (a.tick ?? 0))) {
    for (const [name, place] of Object.entries(from ?? {})) {
      if (place !== "scoped" && !reads.has(name))
        reads.set(name, { name, from: place, value: values?.[name] ?? null, tick });
    }
  }
  if (reads.size === 0) return null;
  return (
    <Section title="Read from the world">
      <dl className="facts variables">
        {[...reads.values()].map(({ name, from, value, was, tick }) => (
          <Variable key={name} name={name} value={value} was={was}>
            <small>{tick === undefined ? from : `${from}, in tick ${count(tick)}`}</small>
          </Variable>
        ))}
      </dl>
    </Section>
  );
}
