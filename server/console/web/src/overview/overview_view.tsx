import { useState } from "react";
import { route } from "../api/client";
import { usePoll } from "../api/polling";
import { useServer, useWorlds } from "../api/server";
import type { FileEntry, OtherFile, World } from "../api/types";
import { type Params, link } from "../ui/address";
import { compact, count, duration, plural, shortVersion } from "../ui/format";
import { Empty, Notice, TextBox, Tile } from "../ui/parts";
import { MapPanel } from "./map_panel";
import { Plot, type Series } from "./plot";
import { meanTick, perSecond, tickQuantile } from "./rates";
import { SwarmPanel } from "./swarm_panel";
import { VersionsPanel } from "./versions_panel";

const LATENCY: Series[] = [
  { label: "mean", colour: "series-0", value: meanTick },
  { label: "99% under", colour: "series-4", value: (before, after) => tickQuantile(before, after, 0.99) },
];
const WORK: Series[] = [
  { label: "agents run", colour: "series-0", value: perSecond("agents_run") },
  { label: "commands", colour: "series-2", value: perSecond("commands") },
];
const TROUBLE: Series[] = [
  { label: "faults", colour: "failure", value: perSecond("faults") },
  { label: "missed ticks", colour: "series-1", value: perSecond("missed_ticks") },
];
const LISTED_WORLDS = 100;

function Tiles() {
  const { status, totals, history } = useServer();
  const before = history.slice(0, -1).at(-10) ?? history[0];
  const recent = before && before.uptime < totals.uptime ? before : undefined;
  const mean = recent && meanTick(recent, totals);
  const slowest = recent && tickQuantile(recent, totals, 0.99);
  const faults = recent ? perSecond("faults")(recent, totals) : 0;
  return (
    <div className="tiles">
      <Tile label="Worlds" value={count(totals.worlds)} note={plural(status.connections, "connection")} />
      <Tile label="Agents" value={count(totals.agents)} note={`${count(totals.agents_awake)} awake`} />
      <Tile
        label="Mean tick"
        value={mean === undefined ? "–" : duration(mean)}
        note={slowest === undefined ? "no ticks lately" : `99% under ${duration(slowest)}`}
      />
      <Tile
        label="Commands a second"
        value={recent ? compact(perSecond("commands")(recent, totals)) : "–"}
        note={`${compact(totals.commands)} in all`}
      />
      <Tile
        label="Faults"
        value={count(totals.faults)}
        note={faults > 0 ? `${compact(faults)} a second` : "none lately"}
        bad={faults > 0}
      />
      <Tile label="Up for" value={duration(Math.ceil(totals.uptime))} note={`brainyard ${status.server}`} />
    </div>
  );
}

function ReloadErrors({ errors }: { errors: string[] }) {
  const listed = usePoll<{ files: FileEntry[]; others: OtherFile[] }>(route("files"), 2000).data;
  const files = listed ? [...listed.files, ...listed.others] : [];
  const target = (error: string): string | undefined => {
    const [, place, line, column] = /^(.*?):(\d+):(\d+): /.exec(error) ?? [];
    const paths = files.map((file) => file.path).filter((path) => `/${place}`.endsWith(`/${path}`));
    const [file] = paths.sort((a, b) => b.length - a.length);
    return file && link("editor", { file, line, column });
  };
  return (
    <Notice tone="error">
      <div className="grow reload-errors">
        <strong>The files do not load, so the last good version still runs.</strong>
        {errors.map((error, at) => (
          <a key={at} href={target(error)}>
            <code>{error}</code>
          </a>
        ))}
      </div>
    </Notice>
  );
}

function WorldsPanel({ worlds, shown }: { worlds: World[]; shown?: World }) {
  const [filter, setFilter] = useState("");
  const matching = worlds.filter(({ world }) => world.toLowerCase().includes(filter.toLowerCase()));
  return (
    <section className="panel worlds" aria-label="Worlds">
      <header>
        <h2 className="grow">Worlds</h2>
        {(worlds.length > 8 || filter) && (
          <TextBox label="Filter" placeholder="Filter" value={filter} onType={setFilter} />
        )}
      </header>
      <div className="scroll">
        <table>
          <thead>
            <tr>
              <th>Name</th>
              <th className="number">Agents</th>
              <th className="number">Tick</th>
              <th className="number">Tick time</th>
              <th>Version</th>
            </tr>
          </thead>
          <tbody>
            {matching.slice(0, LISTED_WORLDS).map((each) => (
              <tr key={each.world} aria-current={each === shown}>
                <td className="clip wide" title={each.world}>
                  <a href={link("overview", { world: each.world })}>{each.world}</a>
                  {!each.peer && <small> no game</small>}
                </td>
                <td className="number" title={`${count(each.awake)} awake`}>
                  {count(each.agents)}
                </td>
                <td className="number">{count(each.tick)}</td>
                <td className="number">{each.tick > 0 ? duration(each.tick_seconds) : "–"}</td>
                <td>
                  <code>{shortVersion(each.version)}</code>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
        {matching.length > LISTED_WORLDS && (
          <p className="more">and {count(matching.length - LISTED_WORLDS)} more</p>
        )}
      </div>
    </section>
  );
}

export function OverviewView({ params }: { params: Params }) {
  const { status, history } = useServer();
  const worlds = useWorlds();
  const shown = worlds?.find(({ world }) => world === params.world) ?? worlds?.[0];
  return (
    <main className="overview">
      {!status.files_held && status.reload_errors.length > 0 && (
        <ReloadErrors errors={status.reload_errors} />
      )}
      <SwarmPanel />
      <Tiles />
      <div className="overview-middle">
        {shown ? (
          <MapPanel key={shown.world} world={shown.world} agents={shown.agents} />
        ) : (
          <div className="panel map">
            {worlds && (
              <Empty icon="overview" title="No world is open">
                A world appears here when a game opens it. <code>brainyard demo</code> runs one to try.
              </Empty>
            )}
          </div>
        )}
        <WorldsPanel worlds={worlds ?? []} shown={shown} />
        <VersionsPanel />
      </div>
      <div className="plots">
        <Plot title="Tick time" history={history} series={LATENCY} format={duration} least={1e-5} />
        <Plot title="Work a second" history={history} series={WORK} format={compact} least={1} />
        <Plot title="Trouble a second" history={history} series={TROUBLE} format={compact} least={1} />
      </div>
    </main>
  );
}
