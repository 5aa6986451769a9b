// Finds a moment in a recording by clock time, agent and action.
import { useState } from "react";
import { route } from "../api/client";
import { usePoll } from "../api/polling";
import type { Deed, Finds } from "../api/types";
import { link } from "../ui/address";
import { count } from "../ui/format";
import { useSettled } from "../ui/hooks";
import { Notice, Section } from "../ui/parts";

function deedText({ kind, text }: Deed): string {
  if (kind === "spawn") return text ? `spawns as ${text}` : "spawns";
  return kind === "despawn" ? "despawns" : text;
}

function DeedLink({ recording, deed }: { recording: string; deed: Deed }) {
  const { agent, kind, clock } = deed;
  // In the tick of its despawn, the agent is no longer there to show.
  const tick = kind === "despawn" ? deed.tick - 1 : deed.tick;
  return (
    <a className="deed" href={link("debugger", { recording, agent, tick })} title={deedText(deed)}>
      <span>
        <b>{agent}</b> {deedText(deed)}
      </span>
      <small>
        tick {count(deed.tick)} · {new Date(clock * 1000).toLocaleTimeString("en-GB")}
      </small>
    </a>
  );
}

/** For an id that the tick in view lacks: where else in the recording it is. */
export function Elsewhere({ recording, agent }: { recording: string; agent: string }) {
  const deed = usePoll<Finds>(route("find", { recording, agent, limit: 1 })).data?.found[0];
  if (!deed) return null;
  return (
    <nav className="list finds" aria-label="At another tick">
      <DeedLink recording={recording} deed={deed} />
    </nav>
  );
}

/** The field gives the browser's own time zone. */
function inUtc(local: string): string | undefined {
  const time = new Date(local);
  return Number.isNaN(time.getTime()) ? undefined : time.toISOString().replace(/\.\d+Z$/, "Z");
}

export function RecordingSearch({
  recording,
  onSeek,
}: {
  recording: string;
  onSeek: (tick: number) => void;
}) {
  const [typed, setTyped] = useState({ from: "", agent: "", action: "" });
  const { from, agent, action } = useSettled(typed, 250);
  const terms = { recording, from: inUtc(from), agent: agent.trim(), action: action.trim() };
  const search = route("find", terms);
  const [paging, setPaging] = useState<{ search: string; after?: number }>({ search });
  const after = paging.search === search ? paging.after : undefined;
  const asked = Boolean(terms.from ?? (terms.agent || terms.action));
  const { data, error } = usePoll<Finds>(asked ? route("find", { ...terms, after }) : undefined);

  const field = (name: keyof typeof typed, label: string, more: object) => (
    <label className={name === "from" ? "row stacked" : "row"}>
      <span>{label}</span>
      <input
        value={typed[name]}
        spellCheck={false}
        onChange={({ target }) => setTyped({ ...typed, [name]: target.value })}
        {...more}
      />
    </label>
  );
  const firstTick = terms.from && after === undefined ? data?.first_tick : undefined;
  // The answer may end within a tick, which is then searched again unless it alone filled the answer.
  const goOn = ({ found, tick }: Finds) =>
    setPaging({ search, after: found.length > 0 && found[0]?.tick !== tick ? tick - 1 : tick });
  return (
    <>
      <Section title="Search the recording">
        {field("from", "From time", { type: "datetime-local", step: 1 })}
        {field("agent", "Agent", { placeholder: "Any" })}
        {field("action", "Action", { placeholder: "Such as Cast*" })}
        {firstTick ? (
          <button onClick={() => onSeek(firstTick)}>Go to tick {count(firstTick)}</button>
        ) : undefined}
        {data?.found.length === 0 && !data.more && <small>Nothing was found.</small>}
      </Section>
      {(error ?? data?.damage) && <Notice tone="warning">{error?.message ?? data?.damage}</Notice>}
      {data && (data.found.length > 0 || data.more) && (
        <nav className="list finds" aria-label="Finds">
          {data.found.map((deed, at) => (
            <DeedLink key={at} recording={recording} deed={deed} />
          ))}
          {data.more && (
            <button className="link" onClick={() => goOn(data)}>
              Search on
            </button>
          )}
        </nav>
      )}
    </>
  );
}
