import { useEffect, useState } from "react";
import { query, route } from "../api/client";
import { usePoll } from "../api/polling";
import { useScanPause, useWorlds } from "../api/server";
import type { Frame, RecordingList, TreeList } from "../api/types";
import { useLiveTree } from "../tree/running_tree";
import { type Params, amend, go } from "../ui/address";
import { Empty, Section } from "../ui/parts";
import { AgentFinder } from "./agent_finder";
import { AgentStage } from "./agent_stage";
import { BreakpointList, newBreakpoint, useBreakpoints } from "./breakpoints";
import type { Source } from "./frames";
import { RecordingSearch } from "./recording_search";
import { type Breaking, Stage } from "./stage";

interface PickerProps {
  source: Source;
  worlds: string[];
  recordings: string[];
  onSeek: (tick: number) => void;
}

function SourcePicker({ source, worlds, recordings, onSeek }: PickerProps) {
  const options = (label: string, kind: "world" | "recording", names: string[]) => (
    <optgroup label={label}>
      {[...new Set(names.concat(source[kind] ?? []))].map((name) => (
        <option key={name} value={query({ [kind]: name })}>
          {name}
        </option>
      ))}
    </optgroup>
  );
  return (
    <Section title="World or recording">
      <select
        aria-label="World or recording"
        value={query({ ...source, tick: undefined })}
        onChange={({ target }) => go("debugger", Object.fromEntries(new URLSearchParams(target.value)))}
      >
        {options("Worlds", "world", worlds)}
        {(recordings.length > 0 || source.recording) && options("Recordings", "recording", recordings)}
      </select>
      {source.recording && (
        <label className="row">
          <span>From tick</span>
          <input
            key={source.tick}
            type="number"
            min={0}
            defaultValue={source.tick}
            placeholder="The first"
            onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
            onBlur={({ target }) => onSeek(target.valueAsNumber)}
          />
        </label>
      )}
    </Section>
  );
}

interface BareProps {
  source: Source;
  name: string;
  version: string;
  breaking?: Breaking;
}

function TreeStage({ source, name, version, breaking }: BareProps) {
  const { tree } = useLiveTree({ name, ...(source.recording ? source : { version }) });
  return (
    <Stage tree={tree} breaking={breaking} head={<h1 className="clip">{name}</h1>}>
      <Empty icon="debugger" title="Choose an agent">
        Pick one from the list{breaking && ", or set a breakpoint on a node and let one come to you"}.
      </Empty>
    </Stage>
  );
}

export function DebuggerView({ params }: { params: Params }) {
  const worlds = useWorlds()?.map((each) => each.world);
  const pauseMs = useScanPause(2000);
  const listed = usePoll<RecordingList>(route("recordings"), 5000).data?.recordings ?? [];
  const recordings = listed.map((each) => each.recording);
  const world = params.recording ? undefined : (params.world ?? worlds?.[0]);
  const recording = world === undefined && worlds ? (params.recording ?? recordings[0]) : params.recording;
  const source: Source = recording ? { recording, tick: params.tick } : { world };
  const hasSource = (world ?? recording) !== undefined;
  const trees = usePoll<TreeList>(
    hasSource ? route("trees", { ...source }) : undefined,
    recording ? undefined : pauseMs,
  ).data;
  const [all, update] = useBreakpoints();
  const [capture, setCapture] = useState<{ hit: Frame }>();
  useEffect(() => setCapture((old) => (old?.hit.agent === params.agent ? old : undefined)), [params.agent]);

  if (!hasSource) {
    return (
      <main className="workspace">
        {worlds && (
          <Empty icon="debugger" title="There is nothing to debug yet">
            No world is open, and the server has no recordings.
          </Empty>
        )}
      </main>
    );
  }

  const breakpoints = all.filter((each) => each.world === world);
  const breaking: Breaking | undefined =
    world === undefined
      ? undefined
      : {
          breakpoints,
          toggle(tree, node, trigger) {
            const made = newBreakpoint(world, tree, node, trigger);
            const fields = ["tree", "version", "node", "trigger"] as const;
            const same = breakpoints.find((each) => fields.every((field) => each[field] === made[field]));
            update((old) => (same ? old.filter((each) => each.key !== same.key) : [...old, made]));
          },
        };
  const open = (hit: Frame): void => {
    go("debugger", { ...params, world, agent: hit.agent });
    setCapture({ hit });
  };
  const seek = (tick: number): void =>
    amend("debugger", { ...params, recording, tick: Number.isInteger(tick) ? tick : undefined });
  const busiest = trees && [...trees.trees].sort((a, b) => b.agents - a.agents)[0]?.name;
  const treeName = params.tree ?? busiest;

  return (
    <main className="workspace">
      <aside className="side left" aria-label="Agents and breakpoints">
        <SourcePicker source={source} worlds={worlds ?? []} recordings={recordings} onSeek={seek} />
        {recording && <RecordingSearch key={`search ${recording}`} recording={recording} onSeek={seek} />}
        <AgentFinder key={world ?? recording} source={source} params={params} trees={trees?.trees ?? []} />
        {breaking && <BreakpointList breakpoints={breakpoints} update={update} onOpen={open} />}
      </aside>
      {params.agent ? (
        <AgentStage
          key={query({ ...source, agent: params.agent })}
          source={source}
          agent={params.agent}
          capture={capture?.hit.agent === params.agent ? capture : undefined}
          breaking={breaking}
          firstTick={listed.find((each) => each.recording === recording)?.first_tick}
          onSeek={seek}
        />
      ) : (
        trees &&
        treeName && <TreeStage source={source} name={treeName} version={trees.version} breaking={breaking} />
      )}
    </main>
  );
}
