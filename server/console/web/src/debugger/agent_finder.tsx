import { useState } from "react";
import { route } from "../api/client";
import { usePoll } from "../api/polling";
import { useScanPause } from "../api/server";
import type { AgentList, TreeList } from "../api/types";
import { type Params, amend, link } from "../ui/address";
import { plural } from "../ui/format";
import { useSettled } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { IconButton, Notice, Section } from "../ui/parts";
import type { Source } from "./frames";
import { Elsewhere } from "./recording_search";

interface Props {
  source: Source;
  params: Params;
  trees: TreeList["trees"];
}

const ANY_NODE = { node: undefined, version: undefined, label: undefined };

export function AgentFinder({ source, params, trees }: Props) {
  const [typed, setTyped] = useState({ id: "", where: "", running: "" });
  const filters = {
    ...useSettled(typed, 250),
    tree: params.tree,
    node: params.node,
    version: params.version,
  };
  const search = route("agents", { ...source, ...filters });
  const [paging, setPaging] = useState({ search, afters: [] as string[] });
  const afters = paging.search === search ? paging.afters : [];
  const url = route("agents", { ...source, ...filters, after: afters.at(-1) });
  const pauseMs = useScanPause(1500);
  const { data, error } = usePoll<AgentList>(url, source.recording ? undefined : pauseMs, true);

  const field = (name: keyof typeof typed, label: string, example: string) => (
    <label className="row">
      <span>{label}</span>
      <input
        value={typed[name]}
        placeholder={example}
        spellCheck={false}
        onChange={({ target }) =>
          setTyped({ ...typed, [name]: name === "id" ? target.value.trim() : target.value })
        }
      />
    </label>
  );
  const turnTo = (next: string[]) => () => setPaging({ search, afters: next });
  return (
    <>
      <Section title="Find an agent">
        {field("id", "Id", "7")}
        <label className="row">
          <span>Tree</span>
          <select
            value={params.tree ?? ""}
            onChange={({ target }) => amend("debugger", { ...params, tree: target.value, ...ANY_NODE })}
          >
            <option value="">Any</option>
            {trees
              .filter((tree) => tree.agents > 0 || tree.name === params.tree)
              .map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
          </select>
        </label>
        {field("where", "Where", "hp < 30")}
        {field("running", "Running", "Node or action")}
        {params.node && (
          <p className="pill removable">
            <span className="clip">At {params.label ?? `node ${params.node}`}</span>
            <IconButton
              icon="failure"
              label="At any node"
              onClick={() => amend("debugger", { ...params, ...ANY_NODE })}
            />
          </p>
        )}
      </Section>
      {error ? (
        <Notice tone="warning">
          {error.status === 409
            ? "The tree has changed since this node was chosen. Choose it again in the crowd view."
            : error.message}
        </Notice>
      ) : (
        <div className="list-head">
          <small className="grow">{data && plural(data.total, "agent")}</small>
          {(afters.length > 0 || data?.next) && (
            <>
              <IconButton
                icon="back"
                label="Previous page"
                disabled={!afters.length}
                onClick={turnTo(afters.slice(0, -1))}
              />
              <IconButton
                icon="forward"
                label="Next page"
                disabled={!data?.next}
                onClick={turnTo([...afters, data?.next ?? ""])}
              />
            </>
          )}
        </div>
      )}
      {!error && data && data.faults > 0 && (
        <Notice tone="warning">
          The expression has no answer for {plural(data.faults, "agent")}, such as {data.first_fault}
        </Notice>
      )}
      {source.recording && filters.id && data?.total === 0 && (
        <Elsewhere recording={source.recording} agent={filters.id} />
      )}
      <nav className="list grow" aria-label="Agents">
        {!error &&
          data?.agents.map(({ agent, tree, asleep, running }) => (
            <a
              key={agent}
              href={link("debugger", { ...params, ...source, agent })}
              aria-label={`Agent ${agent}`}
              aria-current={agent === params.agent}
              title={[tree, ...running].join(" › ")}
            >
              <b>{agent}</b>
              <span className="clip">{tree}</span>
              <small className="clip push">{running.at(-1)}</small>
              {asleep && <Icon name="asleep" />}
            </a>
          ))}
      </nav>
    </>
  );
}
