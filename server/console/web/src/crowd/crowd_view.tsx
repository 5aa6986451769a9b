import { useMemo, useState } from "react";
import { route } from "../api/client";
import { usePoll } from "../api/polling";
import { useScanPause, useWorlds } from "../api/server";
import type { Crowd, TreeList } from "../api/types";
import type { Look, TreeNode } from "../tree/model";
import { editorLink, useLiveTree } from "../tree/running_tree";
import { TreeView } from "../tree/tree_view";
import { type Params, amend, link } from "../ui/address";
import { compact, count, duration, plural } from "../ui/format";
import { Choice, Empty, Notice, Section } from "../ui/parts";
import { MEASURES, type Measure, crowdLooks } from "./counts";
import { CrowdPanel } from "./crowd_panel";

const always = (): boolean => true;

const LEGEND = (
  <>
    <span>
      <span className="card-badge">n</span> agents now
    </span>
    <span>✓ successes among its results</span>
  </>
);

function CrowdStage({ name, world, firstWorld }: { name: string; world?: string; firstWorld?: string }) {
  const { data, error } = usePoll<Crowd>(route("crowd", { world, tree: name }), 1000);
  const { tree } = useLiveTree(data && { name, version: data.version });
  const crowd = data?.version === tree?.version ? data : undefined;
  const [measure, setMeasure] = useState<Measure>("agents");
  const [chosen, setChosen] = useState<TreeNode>();
  const selected = tree?.nodes.find((node) => node === chosen);
  const looks = useMemo(
    () => (crowd && tree ? crowdLooks(crowd, tree.nodes, measure) : new Map<string, Look>()),
    [crowd, tree, measure],
  );
  const edit = tree && editorLink(tree.root);
  return (
    <>
      <div className="stage">
        <header className="bar wraps">
          <h1 className="clip">{name}</h1>
          {crowd && (
            <span className="muted clip" role="status">
              {plural(crowd.agents, "agent")}, {count(crowd.asleep)} asleep
              {crowd.seconds > 0 && ` · ${duration(crowd.seconds / Math.max(crowd.ticks, 1))} a tick`}
            </span>
          )}
          {edit && <a href={edit}>Edit tree</a>}
          <div className="tinting push">
            <small>Tint by</small>
            <Choice label="Tint by" options={MEASURES} value={measure} onChange={setMeasure} />
          </div>
        </header>
        {error && <Notice tone="warning">{error.message}</Notice>}
        {tree && (
          <TreeView
            root={tree.root}
            looks={looks}
            selected={selected}
            onSelect={setChosen}
            hasNote={always}
            legend={LEGEND}
          />
        )}
      </div>
      <aside className="side right" aria-label="Details">
        {tree && crowd && (
          <CrowdPanel
            tree={tree}
            crowd={crowd}
            world={world ?? firstWorld}
            selected={selected}
            onSelect={setChosen}
          />
        )}
      </aside>
    </>
  );
}

export function CrowdView({ params }: { params: Params }) {
  const { world } = params;
  const worlds = useWorlds()?.map((each) => each.world) ?? [];
  const { data, error } = usePoll<TreeList>(route("trees", { world }), useScanPause(2000));
  const trees = [...(data?.trees ?? [])].sort((a, b) => Math.sign(b.agents) - Math.sign(a.agents));
  const [first, setFirst] = useState<string>();
  if (first === undefined && trees.length > 0)
    setFirst([...trees].sort((a, b) => b.agents - a.agents)[0]?.name);
  const name = params.tree ?? first;
  return (
    <main className="workspace">
      <aside className="side left" aria-label="Worlds and trees">
        <Section title="World">
          <select
            aria-label="World"
            value={world ?? ""}
            onChange={({ target }) => amend("crowd", { tree: name, world: target.value })}
          >
            <option value="">All worlds</option>
            {[...new Set(worlds.concat(world ?? []))].map((each) => (
              <option key={each}>{each}</option>
            ))}
          </select>
        </Section>
        {error && <Notice tone="warning">{error.message}</Notice>}
        <div className="list-head">
          <h2 className="grow">Trees</h2>
          <small>agents</small>
        </div>
        <nav className="list grow" aria-label="Trees">
          {trees.map((tree) => (
            <a
              key={tree.name}
              href={link("crowd", { world, tree: tree.name })}
              aria-current={tree.name === name}
            >
              <span className={tree.agents > 0 ? "grow clip" : "grow clip muted"} title={tree.name}>
                {tree.name}
              </span>
              {tree.agents > 0 && <b>{compact(tree.agents)}</b>}
            </a>
          ))}
        </nav>
      </aside>
      {name !== undefined && (
        <CrowdStage key={`${world} ${name}`} name={name} world={world} firstWorld={worlds[0]} />
      )}
      {data && name === undefined && <Empty icon="crowd" title="The server has no trees" />}
    </main>
  );
}
